// The text of GFX9 instructions, which is LLVM's. The disassembler and the assembler both follow these tables.
#pragma once

#include <string_view>

#include "hw/amd/instruction.h"

namespace tepui::hw::amd {

// Stored text begins with a comment of these two.
constexpr std::string_view assembly_signature = "tepui gfx9 assembly ";
constexpr unsigned assembly_version = 1;

// What stands between two commas.
enum class Slot : uint8_t {
    dst0,
    dst1,
    src0,
    src1,
    src2,
    src3,
    number,             // `offset`, as it is
    target,             // of a branch
    hardware_register,  // hwreg(1, 0, 32)
    wait_counts,        // vmcnt(0) lgkmcnt(0)
    message,            // sendmsg(MSG_GS, GS_OP_EMIT, 0)
    scalar_offset,      // SMEM's register, or else its immediate
    parameter,          // p10
    attribute,          // attr0.x
};

// An atomic of flat memory has a result only with `glc`.
std::vector<Slot> slots_of(const Instruction& instruction);

// The words that follow the operands.
struct Suffix {
    enum class Kind : uint8_t {
        flag,         // glc
        decimal,      // offset:16
        hexadecimal,  // dmask:0xf
        bits,         // op_sel:[0,1]
        name,         // dst_sel:WORD_1
        scale,        // mul:2
        dpp_control,  // row_shl:1
        format,       // format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]
    };

    int32_t get(const Modifiers& mods) const;
    // False if the value does not fit.
    bool set(Modifiers& mods, int64_t value) const;

    std::string_view name;
    Kind kind;
    uint8_t member, size;  // in Modifiers
    bool always = false;   // it is printed with its default value too
    std::span<const std::string_view> names = {};
};

// Those that the instruction may have, in their order.
std::vector<Suffix> suffixes_of(const Instruction& instruction);
// What text with no suffix means.
Modifiers default_modifiers(const Instruction& instruction);
// How many bits a list has: one for each source, and in VOP3 one more, for the result.
unsigned list_length(const Instruction& instruction);
// The place in the mask of a list's entry.
unsigned list_bit(const Instruction& instruction, unsigned entry);
// Packed instructions have lists for `neg` and `abs`; others write them around a source.
bool is_packed(const OpcodeInfo& row);

// "_e64", or nothing for an opcode that has one form.
std::string_view form_suffix(Opcode opcode, Form form);

struct NamedRegister {
    std::string_view name;
    Reg first;
    unsigned dwords;  // 0: any
};
std::span<const NamedRegister> named_registers();

struct NamedNumber {
    std::string_view name;
    uint16_t first;
    uint16_t least = 0, count = 0;  // if `count`, a number from `least` on follows the name, and is added
};
std::span<const NamedNumber> dpp_controls();
std::span<const NamedNumber> export_targets();

// Indexed by value. An empty name has none.
extern const std::array<std::string_view, 9> inline_float_names;
extern const std::array<std::string_view, 4> scale_names, message_names, gs_operation_names;
extern const std::array<std::string_view, 3> parameter_names;
extern const std::array<std::string_view, 16> data_format_names;
extern const std::array<std::string_view, 8> number_format_names;
constexpr Reg first_inline_float = 240;

}  // namespace tepui::hw::amd
