// The tree's operations, as scalar instructions.
#include "compiler/glsl/lower/lowering.h"
#include "compiler/ir/expression.h"

namespace tepui::glsl {
namespace {

using I = ir::Op;
using ir::BaseType;

// An operation that is one instruction, by the base type of its first operand. Booleans go with unsigned integers.
struct Direct {
    I floating = I::count, signed_integer = I::count, other = signed_integer;
};

constexpr auto direct = [] {
    EnumArray<Op, Direct> table{};
    table[Op::negate] = {I::fneg};
    table[Op::abs] = {I::fabs, I::iabs, I::count};
    table[Op::sign] = {I::fsign};
    table[Op::add] = {I::fadd, I::iadd};
    table[Op::subtract] = {I::fsub, I::isub};
    table[Op::multiply] = {I::fmul, I::imul};
    table[Op::divide] = {I::fdiv, I::idiv, I::udiv};
    table[Op::remainder] = {I::count, I::irem, I::umod};
    table[Op::min] = {I::fmin, I::imin, I::umin};
    table[Op::max] = {I::fmax, I::imax, I::umax};
    table[Op::fma] = {I::ffma};
    table[Op::csel] = {I::select, I::select};
    table[Op::floor] = {I::ffloor};
    table[Op::ceil] = {I::fceil};
    table[Op::trunc] = {I::ftrunc};
    table[Op::round_even] = {I::fround};
    table[Op::fract] = {I::ffract};
    table[Op::sqrt] = {I::fsqrt};
    table[Op::rsqrt] = {I::frsq};
    table[Op::exp2] = {I::fexp2};
    table[Op::log2] = {I::flog2};
    table[Op::pow] = {I::fpow};
    table[Op::sin] = {I::fsin};
    table[Op::cos] = {I::fcos};
    table[Op::ldexp] = {I::fldexp};
    table[Op::less] = table[Op::greater] = {I::flt, I::ilt, I::ult};
    table[Op::greater_equal] = table[Op::less_equal] = {I::fge, I::ige, I::uge};
    table[Op::equal] = {I::feq, I::ieq};
    table[Op::not_equal] = {I::fne, I::ine};
    table[Op::logical_not] = table[Op::bit_not] = {I::count, I::inot};
    table[Op::logical_and] = table[Op::bit_and] = {I::count, I::iand};
    table[Op::logical_or] = table[Op::bit_or] = {I::count, I::ior};
    table[Op::bit_xor] = {I::count, I::ixor};
    table[Op::shift_left] = {I::count, I::ishl};
    table[Op::shift_right] = {I::count, I::ishr, I::ushr};
    table[Op::bit_count] = {I::count, I::bit_count};
    table[Op::bit_reverse] = {I::count, I::bit_reverse};
    table[Op::find_lsb] = {I::count, I::find_lsb};
    table[Op::find_msb] = {I::count, I::ifind_msb, I::ufind_msb};
    table[Op::bitfield_extract] = {I::count, I::ibit_extract, I::ubit_extract};
    table[Op::bitfield_insert] = {I::count, I::bit_insert};
    table[Op::multiply_high] = {I::count, I::imul_high, I::umul_high};
    table[Op::to_float] = {I::count, I::i2f, I::u2f};
    table[Op::to_int] = {I::f2i};
    table[Op::to_uint] = {I::f2u};
    return table;
}();

Value compound(ir::Builder& builder, Op op, BaseType base, const std::array<Value, 4>& operands) {
    const ir::Int integer(builder, operands[0]);
    const ir::UInt a(builder, operands[0]), b(builder, operands[1]);
    const ir::Float x(builder, operands[0]), y(builder, operands[1]), t(builder, operands[2]);
    switch (op) {
    case Op::negate: return -integer;
    case Op::sign: return base == BaseType::int32 ? Value(clamp(integer, -1, 1)) : Value(min(a, 1U));
    case Op::lrp: {
        const ir::Float first = x * (1.0F - t);
        return first + y * t;
    }
    case Op::ddx: return builder.emit(I::ddx, {x})[0];
    case Op::ddy: return builder.emit(I::ddy, {x})[0];
    case Op::carry: return select(a + b < a, ir::UInt(builder, 1U), 0U);
    case Op::borrow: return select(a < b, ir::UInt(builder, 1U), 0U);
    case Op::to_bool:
        return base == BaseType::boolean ? a : base == BaseType::float32 ? Value(x != 0.0F) : Value(a != 0U);
    default: return operands[0];  // the same bits
    }
}

Value component(ir::Builder& builder, Op op, BaseType base, std::array<Value, 4> operands, size_t count) {
    if (base == BaseType::boolean && (op == Op::to_float || op == Op::to_int || op == Op::to_uint)) {
        const Value one = builder.constant(op == Op::to_float ? std::bit_cast<uint32_t>(1.0F) : 1);
        return builder.alu(I::select, {operands[0], one, builder.constant(0)});
    }
    const Direct& row = direct[op];
    const I opcode = base == BaseType::float32 ? row.floating
                     : base == BaseType::int32 ? row.signed_integer
                                               : row.other;
    if (opcode == I::count) return compound(builder, op, base, operands);
    if (op == Op::greater || op == Op::less_equal) std::swap(operands[0], operands[1]);
    return builder.alu(opcode, Scalars(operands.data(), count));
}

// The sum of a[i * stride] * b[i].
Value dot(ir::Builder& builder, Scalars a, size_t stride, Scalars b) {
    Value sum = builder.alu(I::fmul, {a[0], b[0]});
    for (size_t i = 1; i < b.size(); ++i)
        sum = builder.alu(I::fadd, {sum, builder.alu(I::fmul, {a[i * stride], b[i]})});
    return sum;
}

void multiply_matrices(ir::Builder& builder, const Type* left, Scalars a, Scalars b, std::span<Value> result) {
    // On the left, a vector is one row.
    const size_t rows = left->is_matrix() ? left->rows : 1, inner = a.size() / rows;
    for (size_t i = 0; i < result.size(); ++i)
        result[i] = dot(builder, a.subspan(i % rows), rows, b.subspan(i / rows * inner, inner));
}

}  // namespace

void lower_operation(ir::Builder& builder, const Operation& operation, std::span<const Scalars> operands,
                     std::span<Value> result) {
    const Type* first = operation.operands[0]->type;
    switch (operation.op) {
    case Op::matrix_multiply: return multiply_matrices(builder, first, operands[0], operands[1], result);
    case Op::dot: result[0] = dot(builder, operands[0], 1, operands[1]); return;
    case Op::pack_half_2x16: {
        const ir::UInt low(builder, builder.alu(I::f2half, {operands[0][0]}));
        const ir::UInt high(builder, builder.alu(I::f2half, {operands[0][1]}));
        result[0] = low | high << 16U;
        return;
    }
    case Op::unpack_half_2x16:
        result[0] = builder.alu(I::half2f, {operands[0][0]});
        result[1] = builder.alu(I::half2f, {ir::UInt(builder, operands[0][0]) >> 16U});
        return;
    default:
        for (size_t i = 0; i < result.size(); ++i) {
            std::array<Value, 4> scalars{};
            for (size_t k = 0; k < operands.size(); ++k) scalars[k] = operands[k][operands[k].size() == 1 ? 0 : i];
            result[i] = component(builder, operation.op, first->base, scalars, operands.size());
        }
    }
}

}  // namespace tepui::glsl
