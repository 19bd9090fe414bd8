// Maxwell in the terms of the machine IR.
//
// An instruction has the results and sources of hw/nvidia/opcodes.inc in their order, with undefined operands for those
// that are absent, and the hardware's modifiers as its first word of fields. The flags and the guard come last.
#pragma once

#include "compiler/machine/operands.h"
#include "compiler/nv50/allocate/rules.h"
#include "hw/nvidia/instruction.h"

namespace tepui::nv50 {

namespace isa = hw::nvidia;
namespace mod = isa::mod;

const machine::Target& target();
const RegisterRules& register_rules();

enum class Op : machine::Opcode {
    phi = machine::pseudo::phi,
    copy = machine::pseudo::parallel_copy,
    spill = machine::pseudo::spill,
    reload = machine::pseudo::reload,
    move = machine::pseudo::move,
    swap = machine::pseudo::swap,

    // Terminators, from which layout.cpp makes branches. field::join is the block after the construct.
    p_if = machine::pseudo::count,  // the condition; the successors start the two branches
    p_loop,
    p_break_if,  // the condition; the first successor leaves the loop
#define OP(name, timing) name,
#include "hw/nvidia/opcodes.inc"
#undef OP
};

constexpr unsigned first_hardware_op = static_cast<unsigned>(Op::p_break_if) + 1;
constexpr bool is_hardware(Op op) { return static_cast<unsigned>(op) >= first_hardware_op; }
constexpr isa::Opcode to_isa(Op op) { return static_cast<isa::Opcode>(static_cast<unsigned>(op) - first_hardware_op); }

inline Op op_of(const Instr& instr) { return static_cast<Op>(instr.op); }
inline void set_op(Instr& instr, Op op) { instr.op = static_cast<machine::Opcode>(op); }

inline isa::Modifiers modifiers_of(const Instr& instr) { return {instr.fields[0]}; }
template <class T>
void modify(Instr& instr, isa::Modifier<T> which, T value) {
    instr.fields[0] = (instr.fields[0] & ~which.mask()) | which(value).bits;
}

// What each source of an opcode can be, a letter each. Wherever a register can be, so can zero.
namespace accepts {
constexpr char reg = 'r';
constexpr char integer = 'x';    // a register, a constant or 20 bits with a sign
constexpr char real = 'f';       // a register, a constant or the upper 20 bits of a float
constexpr char half = 'h';       // a register or 16 bits
constexpr char last = 'c';       // a register, or a constant if the source before it is a register
constexpr char predicate = 'p';  // the constants 0 and 1 too
constexpr char immediate = 'i';
constexpr char address = 'm';  // a register, to which field::offset is added
constexpr char indexed = 'k';  // likewise, in field::bank
constexpr char special = 's';
}  // namespace accepts

std::string_view sources_of(Op op);
// Whether the last source may be any 32 bits.
bool has_long_form(const Instr& instr);
bool fits_short_form(char letter, uint32_t bits);

// Files, and their one kind each.
constexpr uint8_t gpr_file = 0, predicate_file = 1, flags_file = 2;
constexpr Type word{gpr_file, 4}, boolean{predicate_file, 4}, flags{flags_file, 4};

namespace memory {
// Nothing writes `carry`. Reading it keeps the upper halves of two different sums from being shared.
enum : uint8_t { global = 1, shared = 2, local = 4, carry = 8 };
}  // namespace memory

namespace field {
constexpr Field offset{"offset", 64, 24}, bank{"bank", 88, 5};
constexpr Field exact{"exact", 93};
constexpr Field guarded{"guarded", 94};  // by the last operand. Where that is false, results are zero unless tied
constexpr Field divergent{"divergent", 95}, join{"join", 96, 32};
}  // namespace field

// Of operands. `neg` complements bits and predicates.
namespace modifier {
using machine::signs::abs;
using machine::signs::neg;
constexpr Field upper{"upper", 2};
}  // namespace modifier

// What passes where a comparison fails, and what does with its sources exchanged.
constexpr isa::Compare opposite_of(isa::Compare how, bool of_floats) {
    return static_cast<isa::Compare>(static_cast<unsigned>(how) ^ (of_floats ? 15 : 7));
}
constexpr isa::Compare mirror_of(isa::Compare how) {
    const auto bits = static_cast<unsigned>(how);
    return static_cast<isa::Compare>((bits & 10) | (bits & 1) << 2 | (bits & 4) >> 2);
}

// The operands before the guard, and before what a guarded result is tied to.
inline std::span<Operand> hardware_sources(const Instr& instr) {
    const bool is_tied = !instr.defs.empty() && instr.defs[0].tied != Def::none;
    return instr.operands.first(instr.operands.size() - instr.get(field::guarded) - is_tied);
}

constexpr uint32_t sign_bit = 0x80000000;

inline Operand constant(uint32_t bits) { return Operand::constant(bits); }
inline Operand real(float number) { return Operand::constant(__builtin_bit_cast(uint32_t, number)); }
inline bool is_constant(const Operand& operand, uint32_t bits) { return operand.is_constant() && operand.id == bits; }

inline bool is_loaded_immediate(const Instr& instr) {
    return is_loaded_constant(instr) && instr.operands[0].is_constant();
}

// A word of a constant bank is external.
constexpr uint32_t bank_bytes = 1 << 16;
inline Operand banked(uint32_t bank, uint32_t offset) { return Operand::external((bank * bank_bytes + offset) / 4); }

inline Operand toggled(const Operand& operand) { return machine::signs::negated(operand); }

// Of floats. A constant has no modifiers, but for the sign of zero, which keeps it a register.
inline Operand negated(const Operand& operand) {
    return operand.is_constant() && operand.id != 0 ? constant(operand.id ^ sign_bit) : toggled(operand);
}

}  // namespace tepui::nv50
