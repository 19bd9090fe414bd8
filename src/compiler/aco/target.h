// GFX9 in the terms of the machine IR.
//
// An instruction lists the results and sources of its row in hw/amd/opcodes.inc, in that order, with undefined operands
// for those that are absent. What the row only implies comes after them: a tied operand, SCC, M0, EXEC.
#pragma once

#include "compiler/machine/operands.h"
#include "hw/amd/instruction.h"

namespace tepui::aco {

namespace amd = hw::amd;
using machine::Block;
using machine::Def;
using machine::Field;
using machine::Instr;
using machine::Operand;
using machine::Program;
using machine::Reg;
using machine::Type;
using machine::Value;

const machine::Target& target();

enum class Op : machine::Opcode {
    phi = machine::pseudo::phi,
    start = machine::pseudo::start,
    copy = machine::pseudo::parallel_copy,
    collect = machine::pseudo::collect,
    split = machine::pseudo::split,
    logical_start = machine::pseudo::logical_start,
    logical_end = machine::pseudo::logical_end,
    spill = machine::pseudo::spill,
    reload = machine::pseudo::reload,
    move = machine::pseudo::move,
    swap = machine::pseudo::swap,

    p_extract = machine::pseudo::count,  // value, index, 8 or 16 bits, whether signed
    p_exit_unless,                       // SCC. Ends a wave whose pixels are all discarded
#define OP(name, ...) name,
#include "hw/amd/opcodes.inc"
#undef OP
};

constexpr unsigned first_hardware_op = static_cast<unsigned>(Op::p_exit_unless) + 1;
constexpr bool is_hardware(Op op) { return static_cast<unsigned>(op) >= first_hardware_op; }
constexpr amd::Opcode to_amd(Op op) { return static_cast<amd::Opcode>(static_cast<unsigned>(op) - first_hardware_op); }
constexpr Op from_amd(amd::Opcode op) { return static_cast<Op>(static_cast<unsigned>(op) + first_hardware_op); }

inline Op op_of(const Instr& instr) { return static_cast<Op>(instr.op); }
inline void set_op(Instr& instr, Op op) { instr.op = static_cast<machine::Opcode>(op); }
inline const amd::OpcodeInfo& row_of(Op op) { return amd::info(to_amd(op)); }
inline bool is_valu(Op op) { return is_hardware(op) && amd::is_valu(row_of(op).encoding); }
inline bool is_salu(Op op) { return is_hardware(op) && amd::is_salu(row_of(op).encoding); }
// VOP1, VOP2 or VOPC.
inline bool has_short_form(Op op) { return is_valu(op) && row_of(op).encoding <= amd::Encoding::vopc; }

// Files, and their one kind each.
constexpr uint8_t scalar_file = 0, vector_file = 1;
constexpr Type sgprs(size_t count) { return {scalar_file, static_cast<uint8_t>(4 * count)}; }
constexpr Type vgprs(size_t count) { return {vector_file, static_cast<uint8_t>(4 * count)}; }
constexpr Type s1 = sgprs(1), s2 = sgprs(2), s4 = sgprs(4), v1 = vgprs(1), v2 = vgprs(2), v2b{vector_file, 2};

inline bool is_vector(const Operand& operand) { return operand.is_register() && operand.type.kind == vector_file; }
inline bool is_constant(const Operand& operand, uint32_t bits) { return operand.is_constant() && operand.id == bits; }
inline Operand constant(uint32_t bits) { return Operand::constant(bits); }
inline Operand real(float number) { return Operand::constant(__builtin_bit_cast(uint32_t, number)); }

// Special scalar registers. `live` and `temporary` are pairs that get their real place after allocation, above all the
// others, so they cost nothing where they are not used.
namespace special {
constexpr Reg vcc = 4 * amd::reg::vcc, m0 = 4 * amd::reg::m0, exec = 4 * amd::reg::exec, scc = m0 + 4;
constexpr Reg live = 4 * amd::reg::ttmp0;  // the lanes that are neither helpers nor discarded
constexpr Reg temporary = live + 8;        // holds nothing from one instruction of the machine IR to the next
}  // namespace special

inline Operand exec_mask() { return Operand::physical(s2, special::exec); }
inline Operand live_mask() { return Operand::physical(s2, special::live); }

namespace memory {
// Nothing writes `constant`. Reading it keeps a load that selection repeats on purpose from being shared.
enum : uint8_t { constant = 1, global = 2, shared = 4, scratch = 8 };
}  // namespace memory

// Of instructions. Most are those of amd::Modifiers.
namespace field {
constexpr Field offset{"offset", 0, 20}, clamp{"clamp", 20}, omod{"omod", 21, 2};
constexpr Field exact{"exact", 23};
constexpr Field dpp{"dpp", 24}, quad_perm{"quad_perm", 25, 8};
constexpr Field attribute{"attribute", 33, 6}, channel{"channel", 39, 2};
constexpr Field glc{"glc", 41}, slc{"slc", 42}, offen{"offen", 43}, idxen{"idxen", 44};
constexpr Field dmask{"dmask", 45, 4}, da{"da", 49}, unorm{"unorm", 50};
constexpr Field target{"target", 51, 6}, compressed{"compressed", 57}, done{"done", 58}, valid_mask{"valid_mask", 59};
constexpr Field live_only{"live_only", 60};  // it runs in the lanes of special::live alone, and overwrites SCC
}  // namespace field

// Of operands. They apply in the order: the byte or word, its extension, abs, neg.
namespace modifier {
using machine::signs::abs;
using machine::signs::neg;
constexpr Field sext{"sext", 2};
constexpr Field bytes{"bytes", 3, 2}, first_byte{"first_byte", 5, 2};  // SDWA, if `bytes` is not 0
}  // namespace modifier

}  // namespace tepui::aco
