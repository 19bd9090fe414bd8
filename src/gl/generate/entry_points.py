"""Joins GL's commands to their definitions: entry_points.py gl.xml entry_points.cpp SOURCE...

A definition is a function in `namespace api` that starts in the first column, takes `Context&` first, and is named
as the command is, in snake case. It returns Status, Result<T>, T or void:

    Status tex_image_2d(Context& context, GLenum target, ...)        glTexImage2D

If its last parameter is an Input or an Output (values.h), it serves every command that adds sizes and types to its
name and has no definition of its own. A `GLsizei count` just before the Input is 1 for commands that lack it:

    Status color(Context& context, Input values)                     glColor3f, glColor4ubv, ...
    Status get_tex_parameter(Context& context, GLenum target, GLenum name, Output out)

glGetIntegerv and its kin are the family get_any, and glGetIntegeri_v and its kin get_any_i.

A parameter of type Subject (object.h) takes a target, or nothing where a command has none. Such a definition also
serves the command's twin in ARB_direct_state_access, which has a name in that place:

    Status buffer_data(Context& context, Subject target, ...)        glBufferData, glNamedBufferData

An extension's command goes to the definition of its alias, or of its name without the suffix. It exists if a source
names that extension as Ext::NAME.
"""

import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from registry import NEVER, Command, Parameter, Registry, load, write_if_changed

SCALARS = {
    "GLboolean": "boolean", "GLbyte": "i8", "GLubyte": "u8", "GLshort": "i16", "GLushort": "u16", "GLint": "i32",
    "GLuint": "u32", "GLint64": "i64", "GLuint64": "u64", "GLfloat": "f32", "GLdouble": "f64",
}
FAMILY_SUFFIX = re.compile(
    r"(?P<digit>[1-4])?(x(?P<rows>[2-4]))?(?P<normalized>N)?(?P<pure>I)?(u?(b|s|i64|i)|f|d)?v?")
TYPED_GET = re.compile(r"^Get(?:Boolean|Integer|Integer64|Float|Double)(?:(i)_)?v$")
VENDOR_SUFFIX = re.compile(r"(ARB|EXT|OES|KHR|NV|APPLE|ANGLE|MESA)$")
NEWEST_GL, NEWEST_ES = 33, 31

# From a command of ARB_direct_state_access to its twin that takes what is bound. The first rule that matches counts.
DIRECT = "ARB_direct_state_access"
TWINS = [
    (r"NamedFramebuffer(Draw|Read)", r"\1"), (r"ClearNamedFramebuffer", "ClearBuffer"),
    (r"NamedFramebuffer(Sub)?Data", r"\1Framebuffer"), (r"Named", ""), (r"TextureMipmap", "Mipmap"),
    (r"Texture", "Tex"), (r"ableVertexArrayAttrib", "ableVertexAttribArray"),
    (r"VertexArrayVertexBuffer", "BindVertexBuffer"), (r"VertexArray", "Vertex"),
]

# What a command returns when it fails, where that is not zero.
FAILURES = {
    "glClientWaitSync": "GL_WAIT_FAILED", "glGetAttribLocation": "-1", "glGetFragDataIndex": "-1",
    "glGetFragDataLocation": "-1", "glGetProgramResourceIndex": "GL_INVALID_INDEX",
    "glGetProgramResourceLocation": "-1", "glGetProgramResourceLocationIndex": "-1",
    "glGetSubroutineIndex": "GL_INVALID_INDEX", "glGetSubroutineUniformLocation": "-1",
    "glGetUniformBlockIndex": "GL_INVALID_INDEX", "glGetUniformLocation": "-1",
}
SURVIVE_RESET = {"glGetError", "glGetGraphicsResetStatus", "glGetSynciv", "glGetQueryObjectuiv"}


@dataclass
class Definition:
    name: str
    result: str
    parameters: list[str]

    @property
    def subjects(self) -> list[int]:
        return [i for i, parameter in enumerate(self.parameters[1:]) if parameter.startswith("Subject ")]

    @property
    def family(self) -> str | None:
        return next((kind for kind in ("Input", "Output") if self.parameters[-1].startswith(kind + " ")), None)


@dataclass
class EntryPoint:
    command: Command
    definition: Definition
    suffix: str
    direct: bool = False
    names: list[Command] = field(default_factory=list)


def find_definitions(text: str) -> list[Definition]:
    blocks = re.findall(r"^namespace (?:tepui::gl::)?api \{$(.*?)^\}  // namespace (?:tepui::gl::)?api$", text,
                        re.M | re.S)
    pattern = re.compile(r"^(?!static)(\w[^(){};\n]*?) (\w+)\(\s*((?:const )?Context&[^)]*)\)\s*\{", re.M)
    return [Definition(name, result, [" ".join(parameter.split()) for parameter in parameters.split(",")])
            for block in blocks for result, name, parameters in pattern.findall(block)]


def key(name: str) -> str:
    """Of underscores, only that of a final i_v is part of a command's name."""
    return re.sub("_(?!v$)", "", name).lower()


def match_definition(name: str, command: Command, definitions: dict[str, Definition]) -> EntryPoint | None:
    name = TYPED_GET.sub(r"GetAny\1", name.removeprefix("gl"))
    if (exact := definitions.get(key(name))) and not exact.family:
        return EntryPoint(command, exact, "")
    for split in range(len(name), 0, -1):
        definition = definitions.get(key(name[:split]))
        if definition and definition.family and (split == len(name) or FAMILY_SUFFIX.fullmatch(name[split:])):
            return EntryPoint(command, definition, name[split:])
    return None


def match_twin(command: Command, definitions: dict[str, Definition]) -> EntryPoint | None:
    twins = (re.sub(*rule, command.name) for rule in TWINS if re.search(rule[0], command.name))
    entry = match_definition(next(twins, ""), command, definitions)
    return EntryPoint(command, entry.definition, entry.suffix, True) if entry and entry.definition.subjects else None


def find_entry_points(registry: Registry, definitions: dict[str, Definition], extensions: set[str]) -> list[EntryPoint]:
    entries: dict[str, EntryPoint] = {}
    for command in registry.commands.values():
        if command.gl > NEWEST_GL and command.es > NEWEST_ES and not command.extensions & extensions:
            continue
        for name in filter(None, (command.name, command.alias, VENDOR_SUFFIX.sub("", command.name))):
            if entry := match_definition(name, registry.commands.get(name, command), definitions):
                entries.setdefault(name, entry).names.append(command)
                break
        else:
            if DIRECT in command.extensions and (entry := match_twin(command, definitions)):
                entries.setdefault(command.name, entry).names.append(command)
    return list(entries.values())


def member(parameter: Parameter) -> str:
    if parameter.is_pointer:
        return "pointer"
    return {"GLfloat": "f32", "GLclampf": "f32", "GLdouble": "f64", "GLclampd": "f64"}.get(parameter.type, "integer")


def scalar(parameter: Parameter) -> str:
    return "Scalar::" + SCALARS[parameter.type.removeprefix("const ").rstrip(" *")]


def family_arguments(entry: EntryPoint, arguments: list[str]) -> tuple[str, list[str]]:
    """The statements that come before the call, and its arguments with the last ones packed."""
    parameters, leading = entry.command.parameters, len(entry.definition.parameters) - 2
    suffix = match.groupdict() if (match := FAMILY_SUFFIX.fullmatch(entry.suffix)) else {}
    pure, normalized = (str(bool(suffix.get(flag))).lower() for flag in ("pure", "normalized"))
    last = parameters[-1]
    if entry.definition.family == "Output":
        return "", [*arguments[:leading], f"Output{{{arguments[-1]}, {scalar(last)}, {pure}}}"]

    implied = []
    if entry.definition.parameters[-2] == "GLsizei count" and not last.is_pointer:
        leading, implied = leading - 1, ["1"]
    size = suffix.get("digit") or (0 if last.is_pointer else len(parameters) - leading)
    columns = size if "Matrix" in entry.command.name and size else 1
    if last.is_pointer:
        setup = f"const void* data = {arguments[-1]}; if (!data) return {{}}; "
    else:
        setup = f"const {last.type} data[] = {{{', '.join(arguments[leading:])}}}; "
    packed = f"Input{{data, {scalar(last)}, {suffix.get('rows') or size}, {columns}, {normalized}, {pure}}}"
    return setup, [*arguments[:leading], *implied, packed]


def invoker(entry: EntryPoint) -> str:
    command, definition = entry.command, entry.definition
    arguments = [f"({parameter.type})w[{i}].{member(parameter)}" for i, parameter in enumerate(command.parameters)]
    untargeted = not entry.direct and len(arguments) < len(definition.parameters) - 1
    for i in definition.subjects:
        if untargeted:
            arguments.insert(i, "Subject{}")
        else:
            arguments[i] = f"Subject{{{arguments[i]}, {str(entry.direct).lower()}}}"
    setup, arguments = family_arguments(entry, arguments) if definition.family else ("", arguments)
    call = f"api::{definition.name}({', '.join(['c', *arguments])})"
    if command.result != "void":
        value = f"TRY({call})" if definition.result.startswith("Result<") else call
        call = f"w[{len(command.parameters)}].{member(Parameter(command.result, ''))} = {value}"
    body = f"return {call};" if definition.result == "Status" else f"{call}; return {{}};"
    return f"Status invoke_{command.name}(Context& c, [[maybe_unused]] Word* w) {{ {setup}{body} }}"


def stub(entry: EntryPoint, index: int) -> str:
    command = entry.command
    count = len(command.parameters)
    parameters = ", ".join(f"{parameter.type} a{i}" for i, parameter in enumerate(command.parameters))
    body = "".join(f"w[{i}].{member(parameter)} = {'(const void*)' * parameter.is_pointer}a{i}; "
                   for i, parameter in enumerate(command.parameters))
    body += f"w[{count}].integer = {FAILURES.get(command.name, 0)}; dispatch(table[{index}], w);"
    if command.result != "void":
        body += f" return ({command.result})w[{count}].{member(Parameter(command.result, ''))};"
    return f"{command.result} {command.name}({parameters}) {{ Word w[{count + 1}]; {body} }}"


def recording_fields(entry: EntryPoint) -> str:
    parameters = entry.command.parameters
    has_input = entry.definition.family == "Input" and parameters[-1].is_pointer
    plain = entry.command.result == "void" and sum(each.is_pointer for each in parameters) == has_input
    size, scalars = "0", 0
    if has_input:
        size = f"sizeof({parameters[-1].type.rstrip(' *')})"
        suffix = match.groupdict() if (match := FAMILY_SUFFIX.fullmatch(entry.suffix)) else {}
        scalars = int(suffix.get("digit") or 0)
        if "Matrix" in entry.command.name:
            scalars *= int(suffix.get("rows") or scalars)
    name = "direct" if DIRECT in entry.command.extensions else entry.definition.name
    return f'"{name}", {str(plain).lower()}, {size}, {scalars}'


def row(entry: EntryPoint, index: int, first_extension: int) -> str:
    gl, es = min(name.gl for name in entry.names), min(name.es for name in entry.names)
    flags = (gl != NEVER and entry.command.removed, entry.command.name in SURVIVE_RESET)
    return (f'{{"{entry.command.name}", invoke_{entry.command.name}, {index}, {len(entry.command.parameters)}, {gl}, '
            f"{es}, {', '.join(str(flag).lower() for flag in flags)}, {first_extension}, "
            f"{recording_fields(entry)}}},")


def source(entries: list[EntryPoint], extensions: set[str]) -> list[str]:
    rows, extension_lists = [], ["none"]
    for index, entry in enumerate(entries):
        brought_by = sorted({extension for name in entry.names for extension in name.extensions} & extensions)
        rows.append(row(entry, index, len(extension_lists) if brought_by else 0))
        extension_lists += [*brought_by, "none"] if brought_by else []
    definitions = [entry.definition for entry in entries]
    procs = sorted((name.name, entry.command.name) for entry in entries for name in entry.names)
    return [
        '#include "gl/dispatch.h"',
        "namespace tepui::gl {",
        "namespace api {",
        *sorted({f"{each.result} {each.name}({', '.join(each.parameters)});" for each in definitions}),
        "}",
        "namespace {",
        *map(invoker, entries),
        "constexpr EntryPoint table[] = {", *rows, "};",
        *(stub(entry, index) for index, entry in enumerate(entries)),
        "constexpr Ext extensions[] = {", *(f"Ext::{name}," for name in extension_lists), "};",
        "const ProcName procs[] = {", *(f'{{"{name}", (Proc){target}}},' for name, target in procs), "};",
        "}",
        "std::span<const EntryPoint> entry_points() { return table; }",
        "std::span<const Ext> entry_point_extensions() { return extensions; }",
        "std::span<const ProcName> proc_names() { return procs; }",
        "}",
    ]


def main() -> None:
    xml, output, *sources = map(Path, sys.argv[1:])
    text = "\n".join(path.read_text() for path in sources)
    definitions = {key(definition.name): definition for definition in find_definitions(text)}
    extensions = set(re.findall(r"\bExt::(\w+)", text))
    entries = find_entry_points(load(xml), definitions, extensions)
    if unused := {each.name for each in definitions.values()} - {entry.definition.name for entry in entries}:
        sys.exit(f"no command of our versions and extensions matches api::{', api::'.join(sorted(unused))}")
    write_if_changed(output, source(entries, extensions))


if __name__ == "__main__":
    main()
