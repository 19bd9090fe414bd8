"""The parts of Khronos's gl.xml that the generators use."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

NEVER = 0xFF
# Registered, but missing from gl.xml, as they add neither commands nor enums.
UNLISTED_EXTENSIONS = ["EXT_frag_depth", "OES_EGL_sync", "OES_depth_texture_cube_map"]


@dataclass
class Parameter:
    type: str
    name: str

    @property
    def is_pointer(self) -> bool:
        return "*" in self.type or bool(re.match(r"GLsync|GLDEBUGPROC|GLeglImage", self.type))


@dataclass
class Command:
    name: str
    result: str
    parameters: list[Parameter]
    alias: str | None
    gl: int = NEVER
    es: int = NEVER
    removed: bool = False
    extensions: set[str] = field(default_factory=set)


@dataclass
class Registry:
    types: list[str]
    enums: dict[str, str]
    core_enums: list[str]
    commands: dict[str, Command]
    extensions: list[str]


def _declaration(element: ElementTree.Element) -> Parameter:
    name = element.findtext("name", "")
    return Parameter("".join(element.itertext()).removesuffix(name).strip(), name)


def _names(element: ElementTree.Element, path: str) -> list[str]:
    return [child.attrib["name"] for child in element.iterfind(path)]


def _read_commands(root: ElementTree.Element) -> dict[str, Command]:
    commands = {}
    for element in root.iterfind("commands/command"):
        proto = _declaration(element[0])
        parameters = [_declaration(parameter) for parameter in element.iterfind("param")]
        commands[proto.name] = Command(proto.name, proto.type, parameters, next(iter(_names(element, "alias")), None))
    return commands


def _read_versions(root: ElementTree.Element, registry: Registry) -> None:
    for feature in root.iterfind("feature"):
        api, version = feature.attrib["api"], int(feature.attrib["number"].replace(".", ""))
        if api not in ("gl", "gles2"):
            continue
        registry.core_enums += _names(feature, "require/enum")
        for name in _names(feature, "require/command"):
            command = registry.commands[name]
            if api == "gl":
                command.gl = min(command.gl, version)
            else:
                command.es = min(command.es, version)
        for name in _names(feature, "remove/command") + _names(feature, "require[@profile='compatibility']/command"):
            registry.commands[name].removed = True


def load(path: Path) -> Registry:
    root = ElementTree.parse(path).getroot()
    registry = Registry(
        types=["".join(element.itertext()) for element in root.iterfind("types/type")],
        enums={element.attrib["name"]: element.attrib["value"] + element.get("type", "")
               for element in root.iterfind("enums/enum") if element.get("api", "gl") == "gl"},
        core_enums=[], commands=_read_commands(root), extensions=[])
    _read_versions(root, registry)
    for extension in root.iterfind("extensions/extension"):
        if {"gl", "glcore", "gles2"} & set(extension.attrib["supported"].split("|")):
            name = extension.attrib["name"].removeprefix("GL_")
            registry.extensions.append(name)
            for command in _names(extension, "require/command"):
                registry.commands[command].extensions.add(name)
    # An enumerator cannot begin with a digit, as the extensions of 3Dfx do.
    registry.extensions = sorted({name for name in registry.extensions + UNLISTED_EXTENSIONS if name[0].isalpha()})
    return registry


def write_if_changed(path: Path, lines: list[str]) -> None:
    """Leaves an up-to-date file alone, so that nothing is rebuilt."""
    text = "\n".join(["// Generated from Khronos's gl.xml.", *lines, ""])
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
