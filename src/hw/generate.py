"""Turns tables of registers and packets (see README.md) into C++ structs, and the data that decoders read.

    generate.py NAMESPACE HEADER SOURCE TABLE...
"""
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

NUMBER = r"(?:0x[0-9a-fA-F]+|\d+)"
ENUM = re.compile(r"enum (\w+):(.*)")
ENUMERATOR = re.compile(rf"(\w+)(?: ({NUMBER}))?")
LAYOUT = re.compile(rf"(register|packet|layout) (\w+)(?: ({NUMBER}))?"
                    rf"(?: x(\d+))?(?: \+({NUMBER}))?(?: /(\d+))?(?::(.*))?")
FIELD = re.compile(r"(\w+) (?:w(\d+):)?(\d+)(?:-(\d+))?(?: ([A-Za-z]\w*))?(?: <<(\d+))?(?: ([A-Za-z]\w*))?")
RESERVED = set("""and auto bool break case char class const continue default delete do double else enum export false
                  float for goto if inline int long new not or private public register return short signed static
                  switch true union unsigned void volatile xor linux unix""".split())


class TableError(Exception):
    pass


@dataclass
class Field:
    name: str
    low: int
    bits: int
    shift: int
    type: str  # an enum's name, "int", "float", "upper_first", or nothing

    def cpp_type(self) -> str:
        width = 64 if self.bits + self.shift > 32 else 32
        if self.type and self.type != "upper_first":
            return f"int{width}_t" if self.type == "int" else self.type
        return "bool" if self.bits + self.shift == 1 else f"uint{width}_t"

    def parts(self) -> list["Field"]:
        if self.type != "upper_first":
            return [self]
        return [Field(f"{self.name}_upper", self.low, 32, 0, ""), Field(self.name, self.low + 32, 32, 0, "")]

    def mask(self) -> int:
        return ((1 << self.bits) - 1) << self.low


@dataclass
class Layout:
    kind: str
    name: str
    number: int
    copies: int
    stride: int
    dwords: int
    fields: list[Field]

    def cpp_name(self) -> str:
        return "".join(word.capitalize() for word in self.name.split("_"))


Enums = dict[str, dict[str, int]]


def identifier(name: str) -> str:
    return "_" + name if name[0].isdigit() else name + "_" if name in RESERVED else name


def statements(path: Path) -> Iterator[tuple[int, str]]:
    """Each statement with the line that it starts on, without comments, its indented lines joined to it."""
    text = re.sub(r"#.*", "", path.read_text(encoding="utf-8-sig"))
    for match in re.finditer(r"^\S.*(?:\n(?:[ \t].*)?$)*", text, re.MULTILINE):
        yield text.count("\n", 0, match.start()) + 1, " ".join(match[0].split())


def items(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    for item in filter(None, map(str.strip, text.split(","))):
        match = pattern.fullmatch(item)
        if not match:
            raise TableError(f"cannot read '{item}'")
        yield match


def parse_enum(text: str) -> dict[str, int]:
    values: dict[str, int] = {}
    value = -1
    for item in items(ENUMERATOR, text):
        values[item[1]] = value = int(item[2], 0) if item[2] else value + 1
    return values


def parse_layout(match: re.Match[str]) -> Layout:
    kind, name, number, copies, stride, least, text = match.groups()
    if (number is None) != (kind == "layout"):
        raise TableError(f"{name}: a register or a packet has a number, and a layout has none")
    fields = [Field(item[1], 32 * int(item[2] or 0) + int(item[3]), int(item[4] or item[3]) - int(item[3]) + 1,
                    int(item[6] or 0), item[5] or item[7] or "") for item in items(FIELD, text or "")]
    for field in fields:
        if not 0 < field.bits <= 64 - field.shift:
            raise TableError(f"{name}.{field.name} must have 1 to 64 bits")
    if kind == "register" and not fields:
        fields = [Field("value", 0, 32, 0, "")]
    dwords = max([int(least or 0), *((field.low + field.bits + 31) // 32 for field in fields)])
    step = int(stride, 0) if stride else dwords
    return Layout(kind, name, int(number or "0", 0), int(copies or 1), step, dwords, fields)


def parse(paths: list[Path]) -> tuple[Enums, list[Layout]]:
    enums: Enums = {}
    layouts = []
    for path in paths:
        for line, statement in statements(path):
            try:
                if match := ENUM.fullmatch(statement):
                    enums[match[1]] = parse_enum(match[2])
                elif match := LAYOUT.fullmatch(statement):
                    layouts.append(parse_layout(match))
                else:
                    raise TableError("expected an enum, a register, a packet or a layout")
            except TableError as error:
                sys.exit(f"{path}:{line}: {error}")
    return enums, layouts


def struct(layout: Layout) -> Iterator[str]:
    name = layout.cpp_name()
    yield f"struct {name} {{"
    for field in layout.fields:
        yield f"    {field.cpp_type()} {identifier(field.name)}{{}};"
    if layout.kind == "register":
        yield f"    static constexpr uint32_t reg = {layout.number:#x};"
        yield f"    static constexpr uint32_t reg_count = {layout.copies}, reg_stride = {layout.stride};"
    if layout.kind == "packet":
        yield f"    static constexpr uint32_t packet_opcode = {layout.number:#x};"
    yield f'    static constexpr const char* layout_name = "{layout.name}";'
    yield f"    static constexpr uint32_t dwords = {layout.dwords};"

    single = layout.dwords == 1
    words = "uint32_t" if single else f"std::array<uint32_t, {layout.dwords}>"
    pointer = "&packed" if single else "packed.data()"
    known = 0
    for field in layout.fields:
        known |= field.mask()
    masks = ", ".join(hex(known >> 32 * i & 0xffffffff) for i in range(layout.dwords))
    yield f"    static constexpr {words} known_bits{{{masks}}};"

    yield f"    constexpr {words} pack() const {{"
    yield f"        {words} packed{{}};"
    for field in layout.fields:
        value = identifier(field.name)
        bits = f"__builtin_bit_cast(uint32_t, {value})" if field.type == "float" else f"static_cast<uint64_t>({value})"
        if field.type == "upper_first":
            bits = f"({value} << 32 | {value} >> 32)"
        yield f"        put_bits({pointer}, {field.low}, {field.bits}, {bits} >> {field.shift});"
    yield "        return packed;\n    }"

    yield f"    static constexpr {name} from([[maybe_unused]] const uint32_t* packed) {{\n        return {{"
    for field in layout.fields:
        bits = f"get_{'signed_' * (field.type == 'int')}bits(packed, {field.low}, {field.bits}) << {field.shift}"
        if field.type == "float":
            yield f"            __builtin_bit_cast(float, static_cast<uint32_t>({bits})),"
        elif field.type == "upper_first":
            yield f"            uint64_t{{packed[{field.low // 32}]}} << 32 | packed[{field.low // 32 + 1}],"
        else:
            yield f"            static_cast<{field.cpp_type()}>({bits.removesuffix(' << 0')}),"
    yield "        };\n    }"
    yield f"    static constexpr {name} unpack(const {words}& packed) {{ return from({pointer}); }}\n}};"


def header(namespace: str, enums: Enums, layouts: list[Layout]) -> Iterator[str]:
    yield '#pragma once\n#include <array>\n#include "hw/bits.h"'
    yield f"namespace tepui::hw {{ struct Table; }}\nnamespace {namespace} {{"
    for name, values in enums.items():
        rows = ", ".join(f"{identifier(key)} = {value}" for key, value in values.items())
        yield f"enum class {name} : uint32_t {{ {rows} }};"
    for layout in layouts:
        yield from struct(layout)
    yield "const Table& table();\n}"


def source(namespace: str, enums: Enums, layouts: list[Layout]) -> Iterator[str]:
    yield f'#include "hw/table.h"\nnamespace {namespace} {{\nnamespace {{'
    for name, values in enums.items():
        rows = ", ".join(f'{{"{key}", {value}}}' for key, value in values.items())
        yield f"[[maybe_unused]] constexpr Enumerator names_{name}[] = {{{rows}}};"
    for layout in filter(lambda layout: layout.fields, layouts):
        yield f"constexpr Field fields_{layout.name}[] = {{"
        for field in (part for whole in layout.fields for part in whole.parts()):
            kind = {"int": "signed_number", "float": "float_number"}.get(field.type, "number")
            names = f"names_{field.type}" if field.type in enums else "{}"
            yield f'    {{"{field.name}", {field.low}, {field.bits}, {field.shift}, Field::{kind}, {names}}},'
        yield "};"
    spans = []
    for kind in "register", "packet", "layout":
        chosen = sorted((layout for layout in layouts if layout.kind == kind), key=lambda layout: layout.number)
        spans.append(f"{kind}s" if chosen else "{}")
        if chosen:
            yield f"constexpr Layout {kind}s[] = {{"
            for each in chosen:
                fields = f"fields_{each.name}" if each.fields else "{}"
                yield f'    {{"{each.name}", {each.number:#x}, {each.copies}, {each.stride}, {each.dwords}, {fields}}},'
            yield "};"
    yield f"constexpr Table everything{{{', '.join(spans)}}};\n}}\nconst Table& table() {{ return everything; }}\n}}"


def main(namespace: str, header_path: str, source_path: str, *tables: str) -> None:
    enums, layouts = parse([Path(table) for table in tables])
    for path, write in (Path(header_path), header), (Path(source_path), source):
        text = "\n".join(["// Generated by src/hw/generate.py.", *write(namespace, enums, layouts), ""])
        if not path.exists() or path.read_text() != text:  # a new comment in a table rebuilds nothing
            path.write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
