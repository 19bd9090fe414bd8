#include <array>
#include <bit>

#include "compiler/glsl/fold/fold.h"
#include "compiler/ir/opcode.h"

namespace tepui::glsl {
namespace {

using ir::BaseType;
using Code = ir::Op;

constexpr uint32_t one = std::bit_cast<uint32_t>(1.0F);

uint32_t run(Code code, uint32_t a, uint32_t b = 0, uint32_t c = 0, uint32_t d = 0) {
    const uint64_t operands[] = {a, b, c, d};
    return ir::evaluate(code, ir::Width::b32, std::span(operands).first(ir::info(code).operands));
}

// `base` is that of the first operand.
uint32_t fold_component(Op op, BaseType base, const std::array<uint32_t, 4>& operands) {
    const auto [a, b, c, d] = operands;
    const bool is_float = base == BaseType::float32, is_signed = base == BaseType::int32;
    const auto pick = [&](Code floating, Code signed_code, Code unsigned_code) {
        return is_float ? floating : is_signed ? signed_code : unsigned_code;
    };
    switch (op) {
    case Op::negate: return is_float ? run(Code::fneg, a) : -a;
    case Op::abs: return is_float || is_signed ? run(is_float ? Code::fabs : Code::iabs, a) : a;
    case Op::sign: return is_float ? run(Code::fsign, a) : is_signed && a >> 31 ? ~0U : a != 0;
    case Op::add: return is_float ? run(Code::fadd, a, b) : a + b;
    case Op::subtract: return is_float ? run(Code::fsub, a, b) : a - b;
    case Op::multiply: return is_float ? run(Code::fmul, a, b) : a * b;
    case Op::divide: return run(pick(Code::fdiv, Code::idiv, Code::udiv), a, b);
    case Op::remainder: return run(is_signed ? Code::irem : Code::umod, a, b);
    case Op::min: return run(pick(Code::fmin, Code::imin, Code::umin), a, b);
    case Op::max: return run(pick(Code::fmax, Code::imax, Code::umax), a, b);
    case Op::fma: return run(Code::ffma, a, b, c);
    case Op::lrp: return run(Code::fadd, run(Code::fmul, a, run(Code::fsub, one, c)), run(Code::fmul, b, c));
    case Op::csel: return a ? b : c;
    case Op::floor: return run(Code::ffloor, a);
    case Op::ceil: return run(Code::fceil, a);
    case Op::trunc: return run(Code::ftrunc, a);
    case Op::round_even: return run(Code::fround, a);
    case Op::fract: return run(Code::ffract, a);
    case Op::sqrt: return run(Code::fsqrt, a);
    case Op::rsqrt: return run(Code::frsq, a);
    case Op::exp2: return run(Code::fexp2, a);
    case Op::log2: return run(Code::flog2, a);
    case Op::pow: return run(Code::fpow, a, b);
    case Op::sin: return run(Code::fsin, a);
    case Op::cos: return run(Code::fcos, a);
    case Op::ldexp: return run(Code::fldexp, a, b);
    case Op::less: return run(pick(Code::flt, Code::ilt, Code::ult), a, b);
    case Op::less_equal: return run(pick(Code::fge, Code::ige, Code::uge), b, a);
    case Op::greater: return run(pick(Code::flt, Code::ilt, Code::ult), b, a);
    case Op::greater_equal: return run(pick(Code::fge, Code::ige, Code::uge), a, b);
    case Op::equal: return is_float ? run(Code::feq, a, b) : a == b;
    case Op::not_equal: return is_float ? run(Code::fne, a, b) : a != b;
    case Op::logical_not: return !a;
    case Op::bit_not: return ~a;
    case Op::logical_and:
    case Op::bit_and: return a & b;
    case Op::logical_or:
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shift_left: return run(Code::ishl, a, b);
    case Op::shift_right: return run(is_signed ? Code::ishr : Code::ushr, a, b);
    case Op::bit_count: return run(Code::bit_count, a);
    case Op::bit_reverse: return run(Code::bit_reverse, a);
    case Op::find_lsb: return run(Code::find_lsb, a);
    case Op::find_msb: return run(is_signed ? Code::ifind_msb : Code::ufind_msb, a);
    case Op::bitfield_extract: return run(is_signed ? Code::ibit_extract : Code::ubit_extract, a, b, c);
    case Op::bitfield_insert: return run(Code::bit_insert, a, b, c, d);
    case Op::multiply_high: return run(is_signed ? Code::imul_high : Code::umul_high, a, b);
    case Op::carry: return a + b < a;
    case Op::borrow: return a < b;
    case Op::to_float: return is_float ? a : run(is_signed ? Code::i2f : Code::u2f, a);
    case Op::to_int: return is_float ? run(Code::f2i, a) : a;
    case Op::to_uint: return is_float ? run(Code::f2u, a) : a;
    case Op::to_bool: return is_float ? run(Code::fne, a, 0) : a != 0;
    case Op::float_bits_to_int:
    case Op::float_bits_to_uint:
    case Op::bits_to_float: return a;
    default: return 0;  // the derivative of a constant
    }
}

// Of `count` words of each, those of `a` being `stride` apart.
uint32_t dot(const uint32_t* a, uint32_t stride, const uint32_t* b, uint32_t count) {
    uint32_t sum = run(Code::fmul, a[0], b[0]);
    for (uint32_t i = 1; i < count; ++i) sum = run(Code::fadd, sum, run(Code::fmul, a[i * stride], b[i]));
    return sum;
}

void multiply_matrices(const Value& a, const Value& b, std::span<uint32_t> result) {
    const uint32_t rows = a.type->is_matrix() ? a.type->rows : 1, inner = b.type->rows;
    for (uint32_t i = 0; i < result.size(); ++i)
        result[i] = dot(&a.words[i % rows], rows, &b.words[i / rows * inner], inner);
}

bool all_equal(const Type& type, const uint32_t* a, const uint32_t* b) {
    const size_t parts = type.is_basic() ? type.scalars : type.is_array() ? type.length : type.members.size();
    for (size_t i = 0, offset = 0; i < parts; ++i) {
        if (type.is_basic()) {
            if (!fold_component(Op::equal, type.base, {a[i], b[i]})) return false;
            continue;
        }
        const Type& part = type.is_array() ? *type.element : *type.members[i].type;
        if (!all_equal(part, a + offset, b + offset)) return false;
        offset += part.scalars;
    }
    return true;
}

}  // namespace

void fold_operation(Op op, std::span<const Value> operands, std::span<uint32_t> result) {
    const Value &first = operands.front(), &last = operands.back();
    switch (op) {
    case Op::matrix_multiply: multiply_matrices(first, last, result); break;
    case Op::dot: result[0] = dot(first.words.data(), 1, last.words.data(), first.words.size()); break;
    case Op::all_equal:
    case Op::any_not_equal:
        result[0] = all_equal(*first.type, first.words.data(), last.words.data()) == (op == Op::all_equal);
        break;
    case Op::pack_half_2x16:
        result[0] = run(Code::f2half, first.words[0]) | run(Code::f2half, first.words[1]) << 16;
        break;
    case Op::unpack_half_2x16:
        result[0] = run(Code::half2f, first.words[0] & 0xffff);
        result[1] = run(Code::half2f, first.words[0] >> 16);
        break;
    default:
        for (size_t i = 0; i < result.size(); ++i) {
            std::array<uint32_t, 4> words{};
            for (size_t j = 0; j < operands.size(); ++j) words[j] = operands[j].words[i % operands[j].words.size()];
            result[i] = fold_component(op, first.type->base, words);
        }
    }
}

}  // namespace tepui::glsl
