"""Writes the table of signatures.h: signatures.py gl.xml entry_points.cpp signatures.cpp GL_SOURCE..."""
import re
import sys
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

# In each table the first pattern that matches "command type name" counts.
TYPES = {
    r"userParam|attrib_list|GLDEBUGPROC|glShaderSource.* length$": "null",
    r"GLsync|GLeglImage| ptr$": "integer", r"const GLchar": "string", r"void|GLchar": "bytes",
    r"GLenum": "enumeration", r"GLbitfield": "bits", r"GLfloat|GLclampf": "f32", r"GLdouble|GLclampd": "f64",
    r"GLsizeiptr": "byte_count", r"GLintptr": "offset", r"GLsizei": "size", "": "integer",
}
ELEMENT_SIZES = {
    r"userParam|attrib_list| ptr$|glShaderSource.* length$|^[^*]*$|^\w+ const GLchar \* ": "0",
    r"\*.*\*|double|64 \*|ptr \*": "8", r"void|char|byte|boolean": "1", r"short": "2", "": "4",
}
RANGES = {
    r"Draw.* (first|base\w+)$|Draw\w*Elements.* type$|glArrayElement": "vertex",
    r" (\w*count|num_groups_.|[ij][12]|\w*stride|\w*order)$|glPixelStore": "small",
    "": "any",
}
BINDINGS = {
    r"const void \* pointer": "GL_ARRAY_BUFFER_BINDING", r"void.* indices": "GL_ELEMENT_ARRAY_BUFFER_BINDING",
    r"Dispatch.* indirect": "GL_DISPATCH_INDIRECT_BUFFER_BINDING", r" indirect$": "GL_DRAW_INDIRECT_BUFFER_BINDING",
    r"(Image|Pixels|Bitmap|Stipple)\w* const (void|GLubyte) \*|glPixelMap.*\*": "GL_PIXEL_UNPACK_BUFFER_BINDING",
    r"(Image|Pixels|Stipple)\w* (void|GLubyte) \*|glGetPixelMap.*\*": "GL_PIXEL_PACK_BUFFER_BINDING", "": "",
}
# The groups of the enums that glTexParameteri and its kin take as numbers.
SETTINGS = """TextureMinFilter TextureWrapMode TextureSwizzle TextureCompareMode DepthFunction DepthStencilTextureMode
    TextureEnvMode TextureEnvParameter TextureGenMode FogMode LightModelColorControl""".split()


def look_up(table: dict[str, str], text: str) -> str:
    return next(value for pattern, value in table.items() if re.search(pattern, text))


def read_groups(enums: list[Element], known: set[str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for enum in enums:
        if enum.attrib["name"] in known and re.fullmatch(r"0x\w{1,8}|\d+", enum.attrib["value"]):
            for group in filter(None, enum.get("group", "").split(",")):
                for name in [group] + ["Setting"] * (group in SETTINGS):
                    groups.setdefault(name, []).append(enum.attrib["value"])
    return groups


def describe(command: str, parameter: Element, all_of_them: list[Element], groups: dict[str, list[str]],
             values: dict[str, str]) -> str:
    name = parameter.findtext("name", "")
    text = f"{command} {''.join(parameter.itertext()).removesuffix(name).strip()} {name}"
    kind, binding = look_up(TYPES, text), look_up(BINDINGS, text)
    takes_memory = any("*" in "".join(each.itertext()) for each in all_of_them)
    limit = "small" if takes_memory and kind in ("size", "byte_count") else look_up(RANGES, text)
    group = "Setting" if name in ("param", "params") and limit == "any" else parameter.get("group", "")

    names = [each.findtext("name") for each in all_of_them]
    counted_by, elements = -1, "0"
    if (length := re.fullmatch(r"(\w+)(?:\*(\d+))?", parameter.get("len", ""))) and name != "indices":
        counted_by, elements = (names.index(length[1]), length[2] or "1") if length[1] in names else (-1, length[1])
    if "pname" in names and counted_by < 0:
        elements = "0"
    return (f"{{Type::{kind}, Range::{limit}, {group if group in groups else '{}'}, {look_up(ELEMENT_SIZES, text)}, "
            f"{str('const' not in text).lower()}, {counted_by}, {elements}, {values.get(binding, 0)}}}")


def main() -> None:
    xml, entry_points, output, *sources = map(Path, sys.argv[1:])
    root = ElementTree.parse(xml).getroot()
    enums = root.findall("enums/enum")
    known = {enum.attrib["name"] for enum in root.iterfind("feature/require/enum")}
    offered = {name for source in sources for name in re.findall(r"\bExt::(\w+)", source.read_text())}
    known |= {enum.attrib["name"] for extension in root.iterfind("extensions/extension")
              if extension.attrib["name"].removeprefix("GL_") in offered for enum in extension.iterfind("require/enum")}
    groups = read_groups(enums, known)
    values = {enum.attrib["name"]: enum.attrib["value"] for enum in enums}
    parameters = {each[0].findtext("name"): each.findall("param") for each in root.iterfind("commands/command")}
    commands = re.findall(r'^\{"(gl\w+)", invoke_', entry_points.read_text(), re.MULTILINE)
    rows = {name: [describe(name, each, parameters[name], groups, values) for each in parameters[name]]
            for name in commands}
    output.write_text("\n".join([
        '#include "signatures.h"', "namespace tepui::fuzzing {",
        *(f"[[maybe_unused]] constexpr uint32_t {name}[] = {{{', '.join(each)}}};" for name, each in groups.items()),
        *(f"constexpr Parameter {name}[] = {{{', '.join(row)}}};" for name, row in rows.items() if row),
        "constexpr std::span<const Parameter> table[] = {", *(f"{name if rows[name] else '{}'}," for name in commands),
        "};", "std::span<const std::span<const Parameter>> signatures() { return table; }", "}", ""]))


if __name__ == "__main__":
    main()
