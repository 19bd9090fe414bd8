"""How to get Mesa's compiler for each chip to run without the chip, and what it then reports."""
import re
from collections.abc import Callable
from typing import NamedTuple

Figures = dict[str, int]  # by the names of `tepui compile --stats`
DEBUG_OUTPUT = "BENCH_DEBUG_OUTPUT"  # a variable for a peer that reports only through KHR_debug


class Peer(NamedTuple):
    renderer: str  # a part of GL_RENDERER
    environment: dict[str, str]
    reporting: dict[str, str]  # what is changed of it to get statistics on stderr; such a run is not timed
    read: Callable[[str], dict[str, Figures]]  # those of one program, by stage


def read_radeonsi(report: str) -> dict[str, Figures]:
    stages = {"Vertex Shader as VS": "vertex", "Pixel Shader": "fragment", "Geometry Shader": "geometry",
              "GS Copy Shader as VS": "copy"}
    shaders = {}
    for name, code, table in re.findall(rf"^({'|'.join(stages)}):$(.*?)^\*\*\* SHADER STATS(.*?)^\*\*\*\*", report,
                                        re.MULTILINE | re.DOTALL):
        numbers = {key: int(number) for key, number in re.findall(r"^([\w ]+): (\d+)", table, re.MULTILINE)}
        shaders[stages[name]] = {
            "instructions": len(re.findall(r"^\t\w.* ; [0-9a-f]{8}", code, re.MULTILINE)),
            "valu": len(re.findall(r"^\tv_.* ; [0-9a-f]{8}", code, re.MULTILINE)),
            "bytes": numbers["Code Size"], "vgprs": numbers["VGPRS"], "waves": numbers["Max Waves"],
            "spills": numbers["Spilled SGPRs"] + numbers["Spilled VGPRs"]}
    return shaders


def read_freedreno(report: str) -> dict[str, Figures]:
    stages = {"VERT": "vertex", "BVERT": "binning", "GEOM": "geometry", "FRAG": "fragment"}
    shaders = {}
    for name, text in re.findall(r"Native code for \w+ (\w+) shader GLSL(.*?max_waves)", report, re.DOTALL):
        lines = " ".join(re.findall(r"; \w+ prog \d+/\d+:(.*)", text))
        numbers = {key: int(number) for number, key in re.findall(r" (\d+) ([^ ,]+)", lines)}
        if name in stages:
            shaders[stages[name]] = {
                "instructions": numbers["instr"], "nops": numbers["nops"], "ss": numbers["(ss)"],
                "sy": numbers["(sy)"], "registers": numbers["full"], "waves": numbers["max_waves"]}
    return shaders


def read_nouveau(report: str) -> dict[str, Figures]:
    stages = {"0": "vertex", "3": "geometry", "4": "fragment"}
    return {stages[stage]: {"instructions": int(instructions), "bytes": int(size), "registers": int(registers),
                            "local": int(local)}
            for stage, local, registers, instructions, size in re.findall(
                r"type: (\d), local: (\d+), shared: \d+, gpr: (\d+), inst: (\d+), bytes: (\d+)", report)}


# With `mono`, radeonsi compiles whole shaders at a draw, as tepui does, and not parts that need prologs and epilogs.
# It must not inline uniforms, which are all zero here and would leave it little to compile.
PEERS = {
    "renoir": Peer("renoir, ACO",
                   {"LD_PRELOAD": "libamdgpu_noop_drm_shim.so", "AMDGPU_GPU_ID": "renoir", "AMD_DEBUG": "mono,useaco",
                    "radeonsi_inline_uniforms": "false"},
                   {"AMD_DEBUG": "mono,useaco,vs,gs,ps,asm,stats"}, read_radeonsi),
    "a630": Peer("FD630",
                 {"LD_PRELOAD": "libfreedreno_noop_drm_shim.so", "FD_GPU_ID": "630",
                  "MESA_LOADER_DRIVER_OVERRIDE": "msm"},
                 {"IR3_SHADER_DEBUG": "disasm", "FD_MESA_DEBUG": "serialc"}, read_freedreno),
    "gm107": Peer("NV117", {"LD_PRELOAD": "libnouveau_noop_drm_shim.so", "NOUVEAU_CHIPSET": "117"},
                  {DEBUG_OUTPUT: "1"}, read_nouveau),
}
