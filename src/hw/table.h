// A GPU's registers and packets as data, for decoders and for messages. generate.py fills these in.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "hw/bits.h"

namespace tepui::hw {

struct Enumerator {
    const char* name;
    uint32_t value;
};

struct Field {
    enum Kind : uint8_t { number, signed_number, float_number };

    const char* name;
    uint16_t low;
    uint8_t bits, shift;
    Kind kind;
    std::span<const Enumerator> names;
};

struct Layout {
    const char* name;
    uint32_t number;  // a register's address in dwords, or a packet's opcode
    uint32_t count, stride;
    uint32_t dwords;
    std::span<const Field> fields;
};

// One dword of the register file.
struct RegisterWord {
    const Layout* layout;
    uint32_t index;  // in an array of registers
    uint32_t dword;  // of a register that has several
};

struct Table {
    std::span<const Layout> registers, packets, layouts;

    // These search: keep them off hot paths.
    std::optional<RegisterWord> find_register(uint32_t address) const;
    const Layout* find_packet(uint32_t opcode) const;
    const Layout* find_layout(std::string_view name) const;

    // "CB_COLOR_BASE[2]", "RB_DEPTH_BUFFER_BASE+1", or the address if there is no such register.
    std::string register_name(uint32_t address) const;
};

// "z_enable zfunc=less", without the fields that are zero, and with any bits that belong to no field. Dwords that are
// missing count as zeros, and those beyond the layout are left out.
std::string describe(const Layout& layout, std::span<const uint32_t> words);

}  // namespace tepui::hw
