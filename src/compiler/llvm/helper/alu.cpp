// The ALU opcodes, each defined for every input as the opcode table has it: nothing here may give LLVM's poison.
#include <cstdlib>

#include "compiler/llvm/helper/emitter.h"

namespace tepui::jit {
namespace {

using ir::Op;
using Kind = Target::Kind;

V math(Emitter& e, std::string_view name, std::vector<V> arguments) {
    const Type type = LLVMTypeOf(arguments[0]);
    return e.intrinsic(name, {type}, std::move(arguments));
}

V shift(Emitter& e, LLVMOpcode op, V value, V count) {
    if (LLVMTypeOf(value) == e.i64)
        return e.binary(op, value, e.binary(LLVMAnd, e.convert(LLVMZExt, count, e.i64), 63));
    return e.binary(op, value, e.binary(LLVMAnd, count, 31));
}

// No vector unit divides integers, but a double holds the quotient of two words closely enough.
V divide(Emitter& e, V a, V b) {
    const V by_zero = e.compare(LLVMIntEQ, b, e.constant_like(b, 0));
    const V divisor = e.select(by_zero, e.constant_like(b, 1), b);
    const auto real = [&](V word) { return e.convert(LLVMUIToFP, word, e.f64); };
    const V quotient = e.is_vector(a) && !LLVMIsConstant(b)
                           ? e.convert(LLVMFPToUI, e.binary(LLVMFDiv, real(a), real(divisor)), e.i32)
                           : e.binary(LLVMUDiv, a, divisor);
    return e.select(by_zero, LLVMConstAllOnes(LLVMTypeOf(a)), quotient);
}

V multiply_high(Emitter& e, V a, V b) {
    const Type element = e.is_vector(a) ? LLVMGetElementType(LLVMTypeOf(a)) : LLVMTypeOf(a);
    const unsigned bits = LLVMGetIntTypeWidth(element);
    const Type doubled = LLVMIntTypeInContext(e.context, 2 * bits);
    const V product = e.binary(LLVMMul, e.convert(LLVMZExt, a, doubled), e.convert(LLVMZExt, b, doubled));
    return e.convert(LLVMTrunc, e.binary(LLVMLShr, product, bits), element);
}

V to_int(Emitter& e, V a, bool nearest) {
    if (e.is_vector(a) && e.target.kind == Kind::avx512) {
        constexpr unsigned current_rounding = 4;
        return e.intrinsic(nearest ? "llvm.x86.avx512.mask.cvtps2dq.512" : "llvm.x86.avx512.mask.cvttps2dq.512", {},
                           {a, LLVMGetPoison(e.vector(e.i32)), LLVMConstAllOnes(e.i16), e.integer(current_rounding)});
    }
    if (e.is_vector(a) && e.target.kind == Kind::avx2) {
        return e.by_parts(2, [&](unsigned i) {
            return e.intrinsic(nearest ? "llvm.x86.avx.cvt.ps2dq.256" : "llvm.x86.avx.cvtt.ps2dq.256", {},
                               {e.slice(a, 8 * i, 8)});
        });
    }
    if (nearest) a = math(e, "llvm.roundeven", {a});
    const V truncated = e.convert(LLVMFPToSI, a, e.i32);
    const V limit = e.convert(LLVMUIToFP, e.constant_like(truncated, 1U << 31), e.f32);
    const V fits = e.compare(LLVMRealOLT, math(e, "llvm.fabs", {a}), limit);
    return e.select(fits, truncated, e.constant_like(truncated, 1U << 31));
}

// Applies a function to the 16-bit or 8-bit parts of two words, or of two vectors of them.
template <class Function>
V on_parts(Emitter& e, Type part, V a, V b, Function function) {
    const Type parts = e.vector(part, (e.is_vector(a) ? lanes : 1) * 32 / LLVMGetIntTypeWidth(part));
    return e.reinterpret(function(e.reinterpret(a, parts), e.reinterpret(b, parts)), LLVMTypeOf(a));
}

V multiply_q15(Emitter& e, V a, V b) {
    if (e.target.is_x86() && e.length(a) == 2 * lanes) {
        const unsigned count = 2 * e.target.register_lanes();
        const char* name =
            e.target.kind == Kind::avx512 ? "llvm.x86.avx512.pmul.hr.sw.512" : "llvm.x86.avx2.pmul.hr.sw";
        return e.by_parts(2 * lanes / count, [&](unsigned i) {
            return e.intrinsic(name, {}, {e.slice(a, i * count, count), e.slice(b, i * count, count)});
        });
    }
    const V product = e.binary(LLVMMul, e.convert(LLVMSExt, a, e.i32), e.convert(LLVMSExt, b, e.i32));
    return e.convert(LLVMTrunc, e.binary(LLVMAShr, e.binary(LLVMAdd, product, 0x4000), 15), e.i16);
}

V permute_bytes(Emitter& e, V a, V b) {
    const uint32_t selectors = LLVMConstIntGetZExtValue(e.is_vector(b) ? LLVMGetAggregateElement(b, 0) : b);
    return on_parts(e, e.i8, a, a, [&](V bytes, V) {
        const unsigned count = e.length(bytes);
        return e.shuffle(bytes, LLVMConstNull(LLVMTypeOf(bytes)), count, [&](unsigned i) {
            const uint32_t selector = selectors >> 8 * (i % 4);
            return selector & 0x80 ? count + i : i / 4 * 4 + selector % 4;
        });
    });
}

}  // namespace

V emit_alu(Emitter& e, Op op, std::span<const V> operands) {
    const V a = operands[0], b = operands[operands.size() > 1], c = operands.back();
    const auto test = [&](auto predicate) { return e.to_boolean(e.compare(predicate, a, b)); };
    const auto on_halves = [&](auto function) { return on_parts(e, e.i16, a, b, function); };
    const auto halves = [&](LLVMOpcode code) { return on_halves([&](V x, V y) { return e.binary(code, x, y); }); };

    switch (op) {
    case Op::fneg: return LLVMBuildFNeg(e, a, "");
    case Op::fabs: return math(e, "llvm.fabs", {a});
    case Op::fadd: return e.binary(LLVMFAdd, a, b);
    case Op::fsub: return e.binary(LLVMFSub, a, b);
    case Op::fmul: return e.binary(LLVMFMul, a, b);
    case Op::fdiv: return e.binary(LLVMFDiv, a, b);
    case Op::ffma: return math(e, "llvm.fma", {a, b, c});
    case Op::fsqrt: return math(e, "llvm.sqrt", {a});
    case Op::flesser: return e.select(e.compare(LLVMRealOLT, a, b), a, b);
    case Op::fgreater: return e.select(e.compare(LLVMRealOGT, a, b), a, b);
    case Op::ffloor: return math(e, "llvm.floor", {a});
    case Op::fceil: return math(e, "llvm.ceil", {a});
    case Op::ftrunc: return math(e, "llvm.trunc", {a});
    case Op::fround: return math(e, "llvm.roundeven", {a});
    case Op::feq: return test(LLVMRealOEQ);
    case Op::fne: return test(LLVMRealUNE);
    case Op::flt: return test(LLVMRealOLT);
    case Op::fge: return test(LLVMRealOGE);

    case Op::iadd: return e.binary(LLVMAdd, a, b);
    case Op::isub: return e.binary(LLVMSub, a, b);
    case Op::imul: return e.binary(LLVMMul, a, b);
    case Op::imin: return math(e, "llvm.smin", {a, b});
    case Op::imax: return math(e, "llvm.smax", {a, b});
    case Op::umin: return math(e, "llvm.umin", {a, b});
    case Op::umax: return math(e, "llvm.umax", {a, b});
    case Op::iabs: return math(e, "llvm.abs", {a, LLVMConstNull(e.i1)});
    case Op::udiv: return divide(e, a, b);
    case Op::umul_high: return multiply_high(e, a, b);
    case Op::ieq: return test(LLVMIntEQ);
    case Op::ine: return test(LLVMIntNE);
    case Op::ilt: return test(LLVMIntSLT);
    case Op::ige: return test(LLVMIntSGE);
    case Op::ult: return test(LLVMIntULT);
    case Op::uge: return test(LLVMIntUGE);

    case Op::inot: return LLVMBuildNot(e, a, "");
    case Op::iand: return e.binary(LLVMAnd, a, b);
    case Op::ior: return e.binary(LLVMOr, a, b);
    case Op::ixor: return e.binary(LLVMXor, a, b);
    case Op::select: return e.select(e.to_condition(a), b, c);
    case Op::ishl: return shift(e, LLVMShl, a, b);
    case Op::ishr: return shift(e, LLVMAShr, a, b);
    case Op::ushr: return shift(e, LLVMLShr, a, b);
    case Op::bit_count: return math(e, "llvm.ctpop", {a});

    case Op::i2f: return e.convert(LLVMSIToFP, a, e.f32);
    case Op::u2f: return e.convert(LLVMUIToFP, a, e.f32);
    case Op::f2i: return to_int(e, a, false);
    case Op::f2i_round: return to_int(e, a, true);
    case Op::f2half: return e.convert(LLVMZExt, e.convert(LLVMBitCast, e.convert(LLVMFPTrunc, a, e.f16), e.i16), e.i32);
    case Op::half2f: return e.convert(LLVMFPExt, e.convert(LLVMBitCast, e.convert(LLVMTrunc, a, e.i16), e.f16), e.f32);
    case Op::zero_extend: return e.convert(LLVMZExt, a, e.i64);
    case Op::sign_extend: return e.convert(LLVMSExt, a, e.i64);
    case Op::truncate: return e.convert(LLVMTrunc, a, e.i32);

    case Op::add_2x16: return halves(LLVMAdd);
    case Op::sub_2x16: return halves(LLVMSub);
    case Op::mul_2x16: return halves(LLVMMul);
    case Op::umul_high_2x16: return on_halves([&](V x, V y) { return multiply_high(e, x, y); });
    case Op::mul_q15_2x16: return on_halves([&](V x, V y) { return multiply_q15(e, x, y); });
    case Op::ushr_2x16: return on_halves([&](V x, V y) { return e.binary(LLVMLShr, x, e.binary(LLVMAnd, y, 15)); });
    case Op::add_sat_4x8: return on_parts(e, e.i8, a, b, [&](V x, V y) { return math(e, "llvm.uadd.sat", {x, y}); });
    case Op::permute_4x8: return permute_bytes(e, a, b);
    default: std::abort();
    }
}

}  // namespace tepui::jit
