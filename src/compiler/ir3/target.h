// The a6xx in the terms of the machine IR.
//
// An instruction lists its sources as hw/adreno/instruction.h does. An external operand is a word of the constant file.
// Until fit_operands(), any operand may be external or constant, whatever the encoding allows.
#pragma once

#include "compiler/machine/operands.h"
#include "hw/adreno/instruction.h"

namespace tepui::ir3 {

namespace isa = hw::adreno;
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
    spill = machine::pseudo::spill,
    reload = machine::pseudo::reload,
    move = machine::pseudo::move,
    swap = machine::pseudo::swap,

    prefetched =
        machine::pseudo::count,  // its operand, in place: tells the scheduler that the texels are not there yet
#define OP(name, ...) name,
#include "hw/adreno/opcodes.inc"
#undef OP
};

constexpr unsigned first_hardware_op = static_cast<unsigned>(Op::prefetched) + 1;
constexpr bool is_hardware(Op op) { return static_cast<unsigned>(op) >= first_hardware_op; }
constexpr isa::Opcode to_isa(Op op) { return static_cast<isa::Opcode>(static_cast<unsigned>(op) - first_hardware_op); }

inline Op op_of(const Instr& instr) { return static_cast<Op>(instr.op); }
inline void set_op(Instr& instr, Op op) { instr.op = static_cast<machine::Opcode>(op); }
inline const isa::OpcodeInfo& row_of(Op op) { return isa::info(to_isa(op)); }

// Categories 1 to 3, whose results come after a fixed number of slots.
constexpr bool is_alu(isa::Category category) {
    return category >= isa::Category::move && category <= isa::Category::alu3;
}
constexpr bool is_multiply_add(isa::Opcode opcode) {
    return opcode >= isa::Opcode::mad_u16 && opcode <= isa::Opcode::mad_f32;
}

// Of the other units, those that (sy) waits for. (ss) waits for the rest.
constexpr bool completes_by_sy(isa::Form form) {
    using enum isa::Form;
    return category_of(form) == isa::Category::texture || form == load_private || form == load_uniform ||
           form == load_image || form == atomic_image;
}

// From the slot that issues an ALU instruction to the first that may read its result. Another unit takes longer, and
// so does reading at the other width. A multiply-add reads its third source late.
constexpr unsigned alu_latency = 4, long_latency = 7, addend_delay = 2;

// Half registers are the halves of r0 to r23. A boolean is 0 or 1, at either width or in a predicate.
constexpr uint8_t general_file = 0, predicate_file = 1;
constexpr uint8_t full_kind = 0, half_kind = 1, predicate_kind = 2;
constexpr Type words(size_t count) { return {full_kind, static_cast<uint8_t>(4 * count)}; }
constexpr Type halves(size_t count) { return {half_kind, static_cast<uint8_t>(2 * count)}; }
constexpr Type full = words(1), half = halves(1), predicate{predicate_kind, 4};
constexpr int vec4_bytes = 16, half_reach = 2 * isa::first_shared, predicate_bytes = 16;

inline bool is_half(const Operand& operand) {
    return operand.is_register() ? operand.type.kind == half_kind : operand.type.bytes == 2;
}
inline Operand constant(uint32_t bits) { return Operand::constant(bits); }

// A float constant or external of two bytes stands for the nearest half: the hardware demotes what it reads from the
// constant file.
Operand real(float number, bool as_half = false);
float number_of(const Operand& constant);

namespace memory {
// Nothing writes `unshared`. Reading it keeps a predicate near its use, for there are only four.
enum : uint8_t { global = 1, shared = 2, lane = 4, varyings = 8, unshared = 16 };
}  // namespace memory

// Of instructions: members of isa::Instruction.
namespace field {
constexpr Field saturate{"sat", 0}, condition{"condition", 1, 3};
constexpr Field type{"type", 4, 3}, source_type{"source_type", 7, 3}, rounding{"rounding", 10, 2};
constexpr Field count{"count", 12, 4}, offset{"offset", 16, 12}, dimensions{"dimensions", 28, 2}, typed{"typed", 30};
constexpr Field write_mask{"write_mask", 32, 4}, texture{"texture", 36, 5};
constexpr Field is_3d{"3d", 41}, is_array{"array", 42}, is_shadow{"shadow", 43}, has_offsets{"offsets", 44};
constexpr Field atomic{"atomic", 45, 4}, global{"global", 49};
constexpr Field output{"output", 50};  // of a collect that only `end` reads, which needs no delay slots
}  // namespace field

// Of operands. `neg` of a predicate is its complement.
namespace modifier {
using machine::signs::abs;
using machine::signs::neg;
}  // namespace modifier

using machine::signs::absolute;
using machine::signs::negated;

// Sets a field, so that calls chain.
struct Setter {
    Instr* instr;

    template <class T>
    Setter with(const Field& field, T to) const {
        instr->set(field, static_cast<uint32_t>(to));
        return *this;
    }
    Value result() const { return instr->defs[0].value(); }
    operator Operand() const { return result(); }
};

// A mov, in no block yet, that copies bits. Half of a constant word is its float, demoted.
Instr* create_move(Program& program, const Def& to, const Operand& from);

}  // namespace tepui::ir3
