"""Writes GL's types, enums and extensions: names.py gl.xml registry.h registry.cpp"""

import sys
from pathlib import Path

from registry import Registry, load, write_if_changed


def header(registry: Registry) -> list[str]:
    return [
        "#pragma once",
        "#include <cstdint>",
        *registry.types,
        *(f"#define {name} {value}" for name, value in registry.enums.items()),
        "namespace tepui::gl {",
        "enum class Ext : uint16_t {",
        *(f"    {name}," for name in ["none", *registry.extensions, "count"]),
        "};",
        "}",
    ]


def source(registry: Registry) -> list[str]:
    names: dict[int, str] = {}
    for name in registry.core_enums:
        text = registry.enums[name]
        # Small numbers and bits have many names, none of which would help in a message.
        if text.startswith("0x") and len(text) == 6 and int(text, 16) >= 0x100 and "_BIT" not in name[-4:]:
            names.setdefault(int(text, 16), name)
    return [
        '#include "gl/dispatch.h"',
        "namespace tepui::gl {",
        "std::span<const EnumName> enum_names() {",
        "    static constexpr EnumName names[] = {",
        *(f'        {{{value:#x}, "{name}"}},' for value, name in sorted(names.items())),
        "    };",
        "    return names;",
        "}",
        "const char* extension_name(Ext extension) {",
        '    static constexpr const char* names[] = {"",',
        *(f'        "GL_{name}",' for name in registry.extensions),
        "    };",
        "    return names[static_cast<size_t>(extension)];",
        "}",
        "}",
    ]


def main() -> None:
    xml, header_path, source_path = map(Path, sys.argv[1:])
    registry = load(xml)
    write_if_changed(header_path, header(registry))
    write_if_changed(source_path, source(registry))


if __name__ == "__main__":
    main()
