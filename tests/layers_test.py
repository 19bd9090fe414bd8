"""Reads every #include under include/ and src/, and fails on an edge that docs/architecture.md does not allow."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# What each layer may include. Edges are transitive, and a sub-folder without a row belongs to its parent.
LAYERS = {
    "util": ["uapi"],
    "format": ["util"],
    "compiler/ir": ["util"],
    "compiler/glsl": ["compiler/ir"],
    "compiler/passes": ["compiler/ir"],
    "compiler/link": ["compiler/passes"],
    "compiler/interp": ["compiler/passes"],
    "compiler/llvm": ["compiler/passes"],
    "pipe": ["format", "compiler/ir"],
    "gallium/auxiliary": ["pipe", "compiler/passes"],
    "gallium/drivers/cpu": ["gallium/auxiliary", "compiler/interp", "compiler/llvm"],
    "uapi": [],
    "hw": ["util"],
    "hw/amd": ["hw"],
    "hw/adreno": ["hw"],
    "hw/nvidia": ["hw"],
    "compiler/machine": ["compiler/ir"],
    "compiler/aco": ["compiler/passes", "compiler/machine", "hw/amd"],
    "compiler/ir3": ["compiler/passes", "compiler/machine", "hw/adreno"],
    "compiler/nv50": ["compiler/passes", "compiler/machine", "hw/nvidia"],
    "gallium/drm": ["gallium/auxiliary", "hw"],
    "gallium/drivers/radeonsi": ["gallium/drm", "compiler/aco"],
    "gallium/drivers/freedreno": ["gallium/drm", "compiler/ir3"],
    "gallium/drivers/nouveau": ["gallium/drm", "compiler/nv50"],
    "sim": ["hw"],
    "sim/amd": ["sim", "hw/amd"],
    "sim/adreno": ["sim", "hw/adreno"],
    "sim/nvidia": ["sim", "hw/nvidia"],
    "gl": ["gallium/auxiliary", "compiler/glsl", "compiler/link"],
    "wsi": ["gallium/drm"],
    "egl": ["gl", "wsi"],
    "glx": ["egl"],
    "target": ["glx", "gallium/drivers/cpu", "gallium/drivers/radeonsi", "gallium/drivers/freedreno",
               "gallium/drivers/nouveau"],
}

# Outside headers that only some layers may see.
CONFINED = {
    r"(GL|GLES\d?)/": ["gl", "glx"],
    r"(EGL|glvnd)/": ["egl", "glx"],
    r"(X11|xcb)/": ["wsi", "glx"],
    r"wayland-|gbm\.h": ["wsi"],
    r"llvm(-c)?/": ["compiler/llvm"],
}


def layer_of(name):
    return next((str(folder) for folder in Path(name).parents if str(folder) in LAYERS), None)


def reach(layer):
    return {layer}.union(*map(reach, LAYERS[layer]))


def violations(name, text):
    layer = layer_of(name)
    if not layer:
        return [f"{name} is in no layer"]
    found = []
    for quote, header in re.findall(r'^\s*#\s*include\s*([<"])(.+?)[>"]', text, re.MULTILINE):
        if quote == '"' or layer_of(header):
            allowed = ".." not in header and layer_of(header) in reach(layer)
        else:
            allowed = all(layer in layers for pattern, layers in CONFINED.items() if re.match(pattern, header))
        if not allowed:
            found.append(f"{name} includes {header}")
    return found


class Layers(unittest.TestCase):
    maxDiff = None

    def test_the_tree_keeps_to_them(self):
        files = {path.relative_to(ROOT / top): path for top in ("include", "src") for path in (ROOT / top).rglob("*")
                 if path.suffix in (".h", ".cpp", ".inc", ".def")}
        self.assertIn(Path("pipe/device.h"), files)
        self.assertEqual([each for name, path in files.items() for each in violations(name, path.read_text())], [])

    def test_a_wrong_edge_is_found(self):
        for name, header in [("gl/draw.cpp", '"gallium/drivers/cpu/cpu.h"'), ("util/log.cpp", '"../gl/context.h"'),
                             ("compiler/glsl/tree.h", "<compiler/link/link.h>"), ("pipe/state.h", "<GL/gl.h>"),
                             ("elsewhere/file.cpp", "<vector>")]:
            self.assertEqual(len(violations(name, f"#include {header}\n")), 1, name)


if __name__ == "__main__":
    unittest.main()
