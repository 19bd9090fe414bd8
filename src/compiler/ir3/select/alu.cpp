#include <bit>
#include <numbers>

#include "compiler/ir/signature.h"
#include "compiler/ir3/select/selector.h"

namespace tepui::ir3 {
namespace {

using I = ir::Op;
using isa::Condition;
using isa::Rounding;
using T = isa::Type;

struct Direct {
    I source;
    Op op;
    Condition condition = {};
};

// Those that are one instruction on the same operands.
constexpr Direct direct_ops[] = {
    {I::fadd, Op::add_f},
    {I::fmul, Op::mul_f},
    {I::fmin, Op::min_f},
    {I::fmax, Op::max_f},
    {I::ffloor, Op::floor_f},
    {I::fceil, Op::ceil_f},
    {I::ftrunc, Op::trunc_f},
    {I::fround, Op::rndne_f},
    {I::fsign, Op::sign_f},
    {I::frcp, Op::rcp},
    {I::fsqrt, Op::sqrt},
    {I::iadd, Op::add_u},
    {I::isub, Op::sub_u},
    {I::imin, Op::min_s},
    {I::imax, Op::max_s},
    {I::umin, Op::min_u},
    {I::umax, Op::max_u},
    {I::iand, Op::and_b},
    {I::ior, Op::or_b},
    {I::ixor, Op::xor_b},
    {I::ishl, Op::shl_b},
    {I::ishr, Op::ashr_b},
    {I::ushr, Op::shr_b},
    {I::bit_reverse, Op::bfrev_b},
    {I::feq, Op::cmps_f, Condition::eq},
    {I::fne, Op::cmps_f, Condition::ne},
    {I::flt, Op::cmps_f, Condition::lt},
    {I::fge, Op::cmps_f, Condition::ge},
    {I::ieq, Op::cmps_s, Condition::eq},
    {I::ine, Op::cmps_s, Condition::ne},
    {I::ilt, Op::cmps_s, Condition::lt},
    {I::ige, Op::cmps_s, Condition::ge},
    {I::ult, Op::cmps_u, Condition::lt},
    {I::uge, Op::cmps_u, Condition::ge},
};

constexpr auto direct_table = [] {
    EnumArray<I, Direct> table{};
    for (const Direct& row : direct_ops) table[row.source] = row;
    return table;
}();

bool is_comparison(I op) { return info(op).is(ir::OpInfo::alu) && info(op).types[0] == ir::AluType::B; }

}  // namespace

Operand Selector::select_alu(const ir::Instr& instr) {
    const ir::Value a = sources(instr)[0];
    if (is_comparison(instr.op)) return select_comparison(instr, full);
    if (info(instr.op).types[0] == ir::AluType::F) return select_float(instr);
    switch (instr.op) {
    case I::select: return select_choice(instr);
    case I::i2f: return convert(T::s32, T::f32, word(a), Rounding::even);
    case I::u2f: return convert(T::u32, T::f32, word(a), Rounding::even);
    case I::f2i: return convert(T::f32, T::s32, word(a));
    case I::f2u: return convert(T::f32, T::u32, word(a));
    case I::f2i_round: return convert(T::f32, T::s32, alu(Op::rndne_f, {float_at(a)}));
    case I::f2half: return convert(T::u16, T::u32, convert(T::f32, T::f16, word(a), Rounding::even));
    case I::half2f: return convert(T::f16, T::f32, convert(T::u32, T::u16, word(a)));
    default: return select_integer(instr);
    }
}

Operand Selector::select_float(const ir::Instr& instr) {
    const std::span<const ir::Value> from = sources(instr);
    if (instr.op == I::fneg) return negated(values_[index(from[0])]);
    if (instr.op == I::fabs) return absolute(values_[index(from[0])]);

    const bool narrow = runs_in_half(instr);
    std::array<Operand, 3> operands;
    for (size_t i = 0; i < from.size(); ++i) operands[i] = float_at(from[i], narrow);
    const auto& [a, b, c] = operands;
    switch (instr.op) {
    case I::fsub: return alu(Op::add_f, {a, negated(b)});
    case I::ffma: return alu(Op::add_f, {c, alu(Op::mul_f, {a, b})});
    case I::fsat: return alu(Op::max_f, {a, real(0, narrow)}).with(field::saturate, 1);
    case I::frsq: return alu(narrow ? Op::hrsq : Op::rsq, {a});
    case I::fexp2: return alu(narrow ? Op::hexp2 : Op::exp2, {a});
    case I::flog2: return alu(narrow ? Op::hlog2 : Op::log2, {a});
    case I::fsin: return periodic(Op::sin, a);
    case I::fcos: return periodic(Op::cos, a);
    case I::flesser:
    case I::fgreater: {
        const Operand first = compare(Op::cmps_f, instr.op == I::flesser ? Condition::lt : Condition::gt, full, a, b);
        return alu(Op::sel_b32, {plain(a), first, plain(b)});
    }
    default: return alu(direct_table[instr.op].op, std::span<const Operand>(operands).first(from.size()));
    }
}

// The hardware is exact enough for a full float only from -pi to pi.
Operand Selector::periodic(Op op, const Operand& angle) {
    if (is_half(angle)) return alu(op, {angle});
    constexpr float pi = std::numbers::pi_v<float>;
    const Operand turns = alu(Op::mul_f, {angle, real(0.5F / pi)});
    const Operand rest = alu(Op::add_f, {turns, negated(alu(Op::rndne_f, {turns}))});
    return alu(op, {alu(Op::mul_f, {rest, real(2 * pi)})});
}

Operand Selector::select_integer(const ir::Instr& instr) {
    const std::span<const ir::Value> from = sources(instr);
    const std::vector<Operand> operands = words_of(from);
    const Operand& a = operands[0];
    switch (instr.op) {
    case I::imul: return multiply(a, significant_bits(from[0]), operands[1], significant_bits(from[1]));
    case I::iabs: return alu(Op::absneg_s, {absolute(a)});
    case I::inot:
        return function_.width(from[0]) == ir::Width::b1 ? alu(Op::xor_b, {a, constant(1)}) : alu(Op::not_b, {a});
    case I::bit_count: {
        // It counts a half register.
        const auto count = [&](const Operand& bits) { return alu(Op::cbits_b, {convert(T::u32, T::u16, bits)}); };
        return convert(T::u16, T::u32, alu(Op::add_u, {count(a), count(alu(Op::shr_b, {a, constant(16)}))}));
    }
    case I::find_lsb: return alu(Op::clz_b, {alu(Op::bfrev_b, {a})});
    case I::ufind_msb:
    case I::ifind_msb: {
        // Without such a bit the count is -1, and so is the result.
        const Operand leading = alu(instr.op == I::ufind_msb ? Op::clz_b : Op::clz_s, {a});
        return alu(Op::min_s, {alu(Op::sub_u, {constant(31), leading}),
                               alu(Op::or_b, {alu(Op::ashr_b, {leading, constant(31)}), constant(31)})});
    }
    default: return alu(direct_table[instr.op].op, operands);
    }
}

// The multiplier has 24 bits. madsh.m16 adds the product of a low half and a high one.
Operand Selector::multiply(const Operand& a, unsigned a_bits, const Operand& b, unsigned b_bits) {
    if (a_bits <= 24 && b_bits <= 24) return alu(Op::mul_u24, {a, b});
    Operand product = alu(Op::mull_u, {a, b});
    if (b_bits > 16) product = alu(Op::madsh_m16, {a, b, product});
    if (a_bits > 16) product = alu(Op::madsh_m16, {b, a, product});
    return product;
}

// How many low bits may be set.
unsigned Selector::significant_bits(ir::Value value, unsigned depth) const {
    const ir::Instr& instr = function_.definition(value);
    if (instr.op == I::constant) return std::bit_width(instr.immediate);
    if (depth == 0) return 32;
    const auto of = [&](size_t operand) { return significant_bits(sources(instr)[operand], depth - 1); };
    switch (instr.op) {
    case I::iand:
    case I::umin: return std::min(of(0), of(1));
    case I::iadd: return std::min(std::max(of(0), of(1)) + 1, 32U);
    case I::imul: return std::min(of(0) + of(1), 32U);
    case I::ushr: return 32 - ir::constant_value(function_, sources(instr)[1]).value_or(0) % 32;
    case I::load_system: return instr.immediate >= static_cast<uint64_t>(ir::SystemValue::local_id_x) ? 16 : 32;
    default: return 32;
    }
}

// It is as wide as what it chooses from, since a select has no precision of its own.
Operand Selector::select_choice(const ir::Instr& instr) {
    const std::span<const ir::Value> from = sources(instr);
    const Operand &a = values_[index(from[1])], &b = values_[index(from[2])];
    if (a.is_constant() && b.is_constant() && a.id == 1 && b.id == 0) return word(from[0]);
    const bool narrow = is_half(a) && is_half(b);
    return alu(
        narrow ? Op::sel_b16 : Op::sel_b32,
        {plain(float_at(from[1], narrow)), condition(from[0], narrow ? half : full), plain(float_at(from[2], narrow))});
}

Operand Selector::select_comparison(const ir::Instr& instr, Type type) {
    const auto [source, op, how] = direct_table[instr.op];
    const ir::Value a = sources(instr)[0], b = sources(instr)[1];
    if (op != Op::cmps_f) return compare(op, how, type, word(a), word(b));
    const bool narrow = runs_in_half(instr);
    return compare(op, how, type, float_at(a, narrow), float_at(b, narrow));
}

// A boolean in a register of that type. A comparison can write any, so it is made again.
Operand Selector::condition(ir::Value value, Type type) {
    if (type == full) return word(value);
    const ir::Instr* instr = computation_of(value);
    if (instr != nullptr && is_comparison(instr->op)) return select_comparison(*instr, type);
    if (instr != nullptr && (instr->op == I::iand || instr->op == I::ior))
        return emit(direct_table[instr->op].op, type, words_of(sources(*instr)));
    if (instr != nullptr && instr->op == I::inot)
        return compare(Op::cmps_s, Condition::eq, type, word(sources(*instr)[0]), constant(0));
    return compare(Op::cmps_s, Condition::ne, type, word(value), constant(0));
}

}  // namespace tepui::ir3
