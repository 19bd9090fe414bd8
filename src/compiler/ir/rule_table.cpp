// No rule may make a compound opcode out of others: functions are still simplified after lower_alu.
#include <bit>

#include "compiler/ir/rules.h"
#include "compiler/ir/signature.h"

namespace tepui::ir {
namespace {

bool power_of_two(uint64_t k, uint64_t, Width width) { return width == Width::b32 && std::has_single_bit(k); }
bool shifts_add_up(uint64_t k, uint64_t l, Width) { return k + l < 8; }
bool keeps_what_shift_leaves(uint64_t k, uint64_t l, Width width) {
    return width == Width::b32 && (k | ~(0xffffffffU >> l % 32)) == 0xffffffff;
}

// Dividing by such a number is multiplying by its reciprocal, to the bit.
bool float_power_of_two(uint64_t k, uint64_t, Width width) {
    const uint64_t exponent = k >> 23 & 0xff;
    return width == Width::b32 && (k & 0x7fffff) == 0 && exponent > 0 && exponent < 254;
}

// Their product is a normal number.
bool are_moderate(uint64_t k, uint64_t l, Width width) {
    const auto is_moderate = [](uint64_t bits) { return (bits >> 23 & 0xff) - (127 - 32) < 64; };
    return width == Width::b32 && is_moderate(k) && is_moderate(l);
}

constexpr Rule rules[] = {
    // Signs.
    {"fneg(fneg(a)) => a"},
    {"fneg(fmul(a, k)) => fmul(a, fneg(k))"},
    {"fabs(fabs(a)) => fabs(a)"},
    {"fabs(fneg(a)) => fabs(a)"},
    {"fabs(fsat(a)) => fsat(a)"},
    {"fadd(a, fneg(b)) => fsub(a, b)"},
    {"fsub(a, fneg(b)) => fadd(a, b)"},
    {"fmul(fneg(a), fneg(b)) => fmul(a, b)"},
    {"fmul(fneg(a), k) => fmul(a, fneg(k))"},
    {"fmul(fabs(a), fabs(a)) => fmul(a, a)"},
    {"ffma(fneg(a), fneg(b), c) => ffma(a, b, c)"},
    {"ffma(fneg(a), k, c) => ffma(a, fneg(k), c)"},
    {"fcos(fneg(a)) => fcos(a)"},

    // Float identities.
    {"fadd(a, -0.0) => a"},
    {"fadd(a, 0.0) ~> a"},
    {"fsub(a, k) => fadd(a, fneg(k))"},
    {"fsub(0.0, a) ~> fneg(a)"},
    {"fmul(a, 1.0) => a"},
    {"fmul(a, -1.0) => fneg(a)"},
    {"fmul(a, 0.0) ~> 0.0"},
    {"fmul(a, select(p, 1.0, 0.0)) ~> select(p, a, 0.0)"},
    {"fmul(a, select(p, 0.0, 1.0)) ~> select(p, 0.0, a)"},
    {"fdiv(a, k) => fmul(a, fdiv(1.0, k))", float_power_of_two},
    {"ffma(a, 1.0, c) => fadd(a, c)"},
    {"ffma(a, -1.0, c) => fsub(c, a)"},
    {"ffma(a, 0.0, c) ~> c"},
    {"ffma(a, b, -0.0) => fmul(a, b)"},
    {"ffma(a, b, 0.0) ~> fmul(a, b)"},
    {"ffma(k, l, c) ~> fadd(c, fmul(k, l))"},
    {"ffma(fmul(a, k), l, c) ~> ffma(a, fmul(k, l), c)", are_moderate},
    {"frcp(fsqrt(a)) ~> frsq(a)"},
    {"fpow(a, 1.0) ~> a"},
    {"fpow(a, 0.0) => 1.0"},
    {"fpow(2.0, a) ~> fexp2(a)"},

    // Bounds and rounding.
    {"fmin(a, a) => a"},
    {"fmax(a, a) => a"},
    {"flesser(a, a) => a"},
    {"fgreater(a, a) => a"},
    {"flesser(flesser(a, k), k) => flesser(a, k)"},
    {"fgreater(fgreater(a, k), k) => fgreater(a, k)"},
    {"fgreater(flesser(fgreater(a, 0.0), 1.0), 0.0) => flesser(fgreater(a, 0.0), 1.0)"},
    {"fmin(fmax(a, 0.0), 1.0) => fsat(a)"},
    {"fmax(fsat(a), 0.0) => fsat(a)"},
    {"fmin(fsat(a), 1.0) => fsat(a)"},
    {"fsat(fsat(a)) => fsat(a)"},
    {"fsat(fmax(a, 0.0)) => fsat(a)"},
    {"fsat(fgreater(a, 0.0)) => fsat(a)"},
    {"fsat(flesser(fgreater(a, 0.0), 1.0)) => fsat(a)"},
    {"ffloor(ffloor(a)) => ffloor(a)"},
    {"ffloor(i2f(a)) => i2f(a)"},
    {"f2i(ftrunc(a)) => f2i(a)"},
    {"f2i(fround(a)) => f2i_round(a)"},
    {"f2i_round(fround(a)) => f2i_round(a)"},
    {"truncate(zero_extend(a)) => a"},
    {"truncate(sign_extend(a)) => a"},

    // Integer arithmetic.
    {"iadd(a, 0) => a"},
    {"iadd(iadd(a, k), l) => iadd(a, iadd(k, l))"},
    {"iadd(a, isub(0, b)) => isub(a, b)"},
    {"iadd(isub(a, b), b) => a"},
    {"isub(a, a) => 0"},
    {"isub(a, k) => iadd(a, isub(0, k))"},
    {"isub(a, isub(0, b)) => iadd(a, b)"},
    {"isub(iadd(a, b), b) => a"},
    {"imul(a, 0) => 0"},
    {"imul(a, 1) => a"},
    {"imul(a, -1) => isub(0, a)"},
    {"imul(imul(a, k), l) => imul(a, imul(k, l))"},
    {"imul(a, k) => ishl(a, find_lsb(k))", power_of_two},
    {"udiv(a, k) => ushr(a, find_lsb(k))", power_of_two},
    {"umod(a, k) => iand(a, isub(k, 1))", power_of_two},
    {"idiv(a, 1) => a"},
    {"iabs(iabs(a)) => iabs(a)"},
    {"imin(a, a) => a"},
    {"imax(a, a) => a"},
    {"umin(a, a) => a"},
    {"umax(a, a) => a"},
    {"umin(a, 0) => 0"},
    {"umax(a, 0) => a"},
    {"imin(imin(a, k), l) => imin(a, imin(k, l))"},
    {"imax(imax(a, k), l) => imax(a, imax(k, l))"},
    {"umin(umin(a, k), l) => umin(a, umin(k, l))"},

    // Bits and booleans.
    {"inot(inot(a)) => a"},
    {"iand(a, a) => a"},
    {"iand(a, 0) => 0"},
    {"iand(a, -1) => a"},
    {"iand(a, inot(a)) => 0"},
    {"iand(iand(a, b), b) => iand(a, b)"},
    {"iand(iand(a, k), l) => iand(a, iand(k, l))"},
    {"iand(ushr(a, l), k) => ushr(a, l)", keeps_what_shift_leaves},
    {"ior(a, a) => a"},
    {"ior(a, 0) => a"},
    {"ior(a, -1) => -1"},
    {"ior(a, inot(a)) => -1"},
    {"ior(ior(a, b), b) => ior(a, b)"},
    {"ior(ior(a, k), l) => ior(a, ior(k, l))"},
    {"ixor(a, a) => 0"},
    {"ixor(a, 0) => a"},
    {"ixor(a, -1) => inot(a)"},
    {"ishl(a, 0) => a"},
    {"ishr(a, 0) => a"},
    {"ushr(a, 0) => a"},
    {"ishl(0, a) => 0"},
    {"ushr(0, a) => 0"},
    {"ishl(ishl(a, k), l) => ishl(a, iadd(k, l))", shifts_add_up},
    {"ushr(ushr(a, k), l) => ushr(a, iadd(k, l))", shifts_add_up},
    {"add_2x16(a, 0) => a"},
    {"sub_2x16(a, 0) => a"},
    {"mul_2x16(a, 0) => 0"},
    {"add_sat_4x8(a, 0) => a"},
    {"permute_4x8(a, 0x03020100) => a"},

    // Comparisons. Those of floats have no opposites but feq and fne, because of NaN.
    {"ieq(a, a) => true"},
    {"ine(a, a) => false"},
    {"ilt(a, a) => false"},
    {"ige(a, a) => true"},
    {"ult(a, a) => false"},
    {"uge(a, a) => true"},
    {"ult(a, 0) => false"},
    {"uge(a, 0) => true"},
    {"ieq(p, true) => p"},
    {"ieq(p, false) => inot(p)"},
    {"ine(p, false) => p"},
    {"ine(p, true) => inot(p)"},
    {"inot(ieq(a, b)) => ine(a, b)"},
    {"inot(ine(a, b)) => ieq(a, b)"},
    {"inot(ilt(a, b)) => ige(a, b)"},
    {"inot(ige(a, b)) => ilt(a, b)"},
    {"inot(ult(a, b)) => uge(a, b)"},
    {"inot(uge(a, b)) => ult(a, b)"},
    {"inot(feq(a, b)) => fne(a, b)"},
    {"inot(fne(a, b)) => feq(a, b)"},

    // Choices.
    {"select(true, a, b) => a"},
    {"select(false, a, b) => b"},
    {"select(p, a, a) => a"},
    {"select(inot(p), a, b) => select(p, b, a)"},
    {"select(p, select(p, a, b), c) => select(p, a, c)"},
    {"select(p, a, select(p, b, c)) => select(p, a, c)"},
    {"select(p, true, q) => ior(p, q)"},
    {"select(p, q, false) => iand(p, q)"},
    {"select(p, false, q) => iand(inot(p), q)"},
    {"select(p, q, true) => ior(inot(p), q)"},
    {"select(p, p, q) => ior(p, q)"},
    {"select(p, q, p) => iand(p, q)"},
    {"select(flt(a, b), a, b) => flesser(a, b)"},
    {"select(flt(b, a), a, b) => fgreater(a, b)"},
    {"select(ilt(a, b), a, b) => imin(a, b)"},
    {"select(ilt(b, a), a, b) => imax(a, b)"},
};

}  // namespace

std::span<const Rule> rule_table() { return rules; }

}  // namespace tepui::ir
