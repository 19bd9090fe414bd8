// The text of instructions, described once for the disassembler and the assembler. The dialect is that of Mesa 26.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "hw/adreno/instruction.h"

namespace tepui::hw::adreno {

// The comment that opens a listing is this, followed by the version.
constexpr std::string_view assembly_signature = "tepui ir3 assembly version ";
constexpr unsigned assembly_version = 1;

// Either prints or reads. Each call is given what the instruction holds, and returns what the text says.
class Notation {
public:
    struct Flag {
        std::string_view text;
        bool& value;
    };
    struct Range {
        int64_t least, most;
    };

    virtual ~Notation() = default;

    virtual void text(std::string_view text) = 0;
    virtual bool optional(std::string_view text, bool present) = 0;
    // Whole words, which are read in any order.
    virtual void flags(std::initializer_list<Flag> flags) = 0;
    virtual unsigned choice(std::string_view what, std::span<const std::string_view> names, unsigned index) = 0;

    // Whether the text goes on with this, or with a number. Neither is consumed.
    virtual bool before(std::string_view text, bool present) = 0;
    virtual bool before_number(bool present) = 0;

    virtual int64_t integer(std::string_view what, int64_t value, Range range, bool hexadecimal) = 0;
    virtual float real(float value, bool half) = 0;
    virtual int32_t target(int32_t offset) = 0;
    // An element of an array that the text has declared.
    virtual bool array_element(Operand& operand) = 0;
};

// Walks over the text of an instruction whose opcode is set.
void notate(Notation& notation, Instruction& instruction);

// A register or constant, such as hr2.y.
void notate(Notation& notation, Operand& operand);

}  // namespace tepui::hw::adreno
