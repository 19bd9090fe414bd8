// What follows from an opcode's row: the widths of its values, and what its immediate means.
#pragma once

#include <optional>

#include "compiler/ir/function.h"

namespace tepui::ir {

constexpr uint32_t bit_size(Width width) { return width == Width::b1 ? 1 : 4U << static_cast<unsigned>(width); }
constexpr uint64_t all_ones(Width width) { return ~uint64_t{0} >> (64 - bit_size(width)); }

std::optional<Op> find_op(std::string_view name);

// Whether the type takes the instruction's width, where the others have their own.
constexpr bool is_generic(AluType type) { return type <= AluType::X; }
constexpr bool is_float(AluType type) { return type == AluType::F || type == AluType::F32; }

constexpr Width width_of(AluType type, Width generic) {
    if (is_generic(type)) return generic;
    return type == AluType::B ? Width::b1 : type == AluType::U64 ? Width::b64 : Width::b32;
}

// What evaluate() calls `width`.
Width alu_width(const Function& function, Op op, std::span<const Value> operands);

// For any opcode but control flow and constants.
Width result_width(const Function& function, Op op, std::span<const Value> operands, uint64_t immediate);

enum class Immediate : uint8_t { none, number, system_value, atomic_access, texture_access };

Immediate immediate_of(Op op);

// The bits of `number` as a float of 32 or 64 bits, and back.
uint64_t float_bits(double number, Width width);
double float_value(uint64_t bits, Width width);

inline std::optional<uint64_t> constant_value(const Function& function, Value value) {
    const Instr& instr = function.definition(value);
    return instr.op == Op::constant ? std::optional(instr.immediate) : std::nullopt;
}

// Adds an instruction as it is, without results. The operands must not be a view into the function.
Instr& append(Function& function, Op op, std::span<const Value> operands, uint64_t immediate = 0);
// Gives the last instruction one more.
Value append_result(Function& function, Width width);

}  // namespace tepui::ir
