// The vocabulary in which forms.cpp describes each encoding once: for the encoder, the decoder, the disassembler and
// the assembler.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "hw/nvidia/instruction.h"

namespace tepui::hw::nvidia {

// A run of bits of the word, and perhaps a second that holds the value's upper bits.
struct Bits {
    uint8_t low = 0, width = 0;
    uint8_t upper_low = 0, upper_width = 0;

    constexpr unsigned size() const { return width + upper_width; }
    constexpr uint64_t place(uint64_t value) const {
        return (value & ones(width)) << low | (value >> width & ones(upper_width)) << upper_low;
    }
    constexpr uint64_t take(uint64_t word) const {
        return (word >> low & ones(width)) | (word >> upper_low & ones(upper_width)) << width;
    }
    constexpr uint64_t mask() const { return place(~uint64_t{0}); }
    explicit constexpr operator bool() const { return width != 0; }

    static constexpr uint64_t ones(unsigned count) { return (uint64_t{1} << count) - 1; }
};

struct Choice {
    const char* text = nullptr;  // null where the bits mean nothing
    Modifiers value;
};

// A piece of an instruction's text, in order, with its bits.
struct Field {
    enum class Kind : uint8_t {
        // The bits number one of `choices`. Without bits, a single choice is implied by the form, and one of several is
        // text for what a hidden field holds.
        suffix,
        keyword,  // stands among the operands
        hidden,
        // Operands.
        gpr,
        predicate,
        integer,
        real,
        constant,
        address,
        special,
        target,
        swizzle,
    };

    Kind kind = Kind::suffix;
    Bits bits;

    uint64_t covers = 0;  // the modifiers that the choices set
    std::vector<Choice> choices;

    uint8_t slot = 0;
    Bits index, bank;  // the register of an address or a constant
    Bits negate, absolute;
    Bits select;  // two bits number a byte, and one a half
    Bits sets_flags;
    uint8_t shift = 0;  // the bits hold value >> shift
    uint8_t bias = 0;   // or a register's number less this
    bool is_signed = false;
    bool is_bits = false;    // negation is written ~
    bool is_double = false;  // the value is the upper word of a double
    bool optional = false;   // left out of the text if it is `absent`
    uint8_t absent = 0;      // what File::none stands for
    std::string_view prefix;

    bool is_modifier() const { return kind <= Kind::hidden; }
    bool is_only_text() const { return !bits && choices.size() > 1; }
    File file() const;
};

struct Form {
    Opcode opcode;
    uint64_t pattern = 0, mask = 0;  // every bit that belongs to no field
    uint64_t never = 0;              // bits that mean something else when all are set
    bool guarded = true;
    std::vector<Field> fields;
};

std::span<const Form> all_forms();
std::span<const Form> forms_of(Opcode opcode);

struct SpecialName {
    Special special;
    std::string_view name;
};
std::span<const SpecialName> special_names();

// Of fswzadd: the signs of a and b.
constexpr std::array<std::string_view, 4> swizzle_names = {"PP", "NP", "PN", "ZP"};

}  // namespace tepui::hw::nvidia
