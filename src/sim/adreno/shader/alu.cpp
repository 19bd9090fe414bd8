// Categories 2 to 4. Sources are widened to 32 bits, so one piece of arithmetic serves both widths.
#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "sim/adreno/shader/issue.h"
#include "sim/adreno/shader/numbers.h"

namespace tepui::sim::adreno {
namespace {

using namespace hw::adreno;

uint32_t reverse_bits(uint32_t bits) {
    bits = __builtin_bswap32(bits);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    return (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
}

bool is_multiply_add(Opcode opcode) { return opcode >= Opcode::mad_u16 && opcode <= Opcode::mad_f32; }

// One repetition of an instruction.
class Alu {
public:
    Alu(Issue& issue, unsigned step)
        : issue_(issue),
          i_(issue.instruction),
          info_(info(i_.opcode)),
          step_(step),
          half_(i_.src[info_.form == Form::shift_mask].half),
          width_(half_ ? 16 : 32) {}

    void run() {
        issue_.begin(info_.category == Category::special ? Completion::ss : Completion::slots);
        if (info_.form == Form::varying) {
            varying();
        } else if (i_.opcode >= Opcode::sel_b16 && i_.opcode <= Opcode::sel_f32) {
            select();
        } else {
            for (unsigned n = 0; n < info_.sources; ++n) fetch(n);
            if (info_.form == Form::compare)
                compare();
            else if (info_.kind == Kind::floating)
                floating();
            else
                integer();
        }
        issue_.write(i_.dst, step_, result_);
    }

private:
    template <class Function>
    static void change(Lanes& values, Function function) {
        for (uint32_t& value : values) value = function(value);
    }

    void fetch(unsigned n) {
        const Operand& operand = i_.src[n];
        Lanes& values = sources_[n];
        const unsigned late = n == 2 && is_multiply_add(i_.opcode) ? 2 : 0;
        const Lanes& raw = issue_.read(operand, operand.advances ? step_ : 0, values, late);
        if (&raw != &values) values = raw;
        info_.kind == Kind::floating ? prepare_floats(operand, values) : prepare_integers(operand, values);
    }

    void prepare_floats(const Operand& operand, Lanes& values) const {
        if (operand.file == File::immediate) {
            values.fill(as_bits(static_cast<float>(as_int(values[0]))));
        } else if (half_ && (operand.file == File::gpr || operand.file == File::relative_gpr)) {
            change(values, widen_half);
        } else if (half_) {
            // A half constant is the whole word, converted.
            const auto demoted = [](uint32_t bits) { return widen_half(narrow_to_half(bits, Rounding::even)); };
            operand.file == File::relative_constant ? change(values, demoted) : values.fill(demoted(values[0]));
        }
        const uint32_t kept = operand.absolute ? ~sign_bit : ~0U, flipped = operand.negate ? sign_bit : 0;
        change(values, [=](uint32_t bits) { return (flush_denormal(bits) & kept) ^ flipped; });
    }

    void prepare_integers(const Operand& operand, Lanes& values) const {
        const bool is_signed = info_.kind == Kind::signed_int || i_.opcode == Opcode::ashr_b;
        if (half_ && is_signed) change(values, [](uint32_t bits) { return sign_extend(bits, 16); });
        if (operand.absolute) change(values, [](uint32_t bits) { return as_int(bits) < 0 ? -bits : bits; });
        if (operand.negate)
            change(values, [bitwise = info_.kind == Kind::bits](uint32_t bits) { return ~bits + !bitwise; });
        if (half_ && !is_signed) change(values, [](uint32_t bits) { return bits & 0xffff; });
    }

    // Over all lanes, which vectorises.
    template <class T, class Function>
    void every_lane(Function function) {
        for (unsigned lane = 0; lane < wave_lanes; ++lane) result_[lane] = in_lane<T>(function, lane);
    }

    // Over those that run, for what is costly.
    template <class T, class Function>
    void each_lane(Function function) {
        result_.fill(0);
        for (const unsigned lane : SetBits(issue_.lanes)) result_[lane] = in_lane<T>(function, lane);
    }

    template <class T, class Function>
    uint32_t in_lane(Function& function, unsigned lane) const {
        const auto source = [&](unsigned n) { return std::bit_cast<T>(sources_[n][lane]); };
        const auto bits = [](auto value) {
            if constexpr (std::is_same_v<decltype(value), float>)
                return as_bits(value);
            else
                return static_cast<uint32_t>(value);
        };
        if constexpr (std::is_invocable_v<Function, T>)
            return bits(function(source(0)));
        else if constexpr (std::is_invocable_v<Function, T, T>)
            return bits(function(source(0), source(1)));
        else
            return bits(function(source(0), source(1), source(2)));
    }

    template <class T>
    void compare_as() {
        switch (i_.condition) {
        case Condition::lt: return every_lane<T>(std::less<T>());
        case Condition::le: return every_lane<T>(std::less_equal<T>());
        case Condition::gt: return every_lane<T>(std::greater<T>());
        case Condition::ge: return every_lane<T>(std::greater_equal<T>());
        case Condition::eq: return every_lane<T>(std::equal_to<T>());
        case Condition::ne: return every_lane<T>(std::not_equal_to<T>());
        }
    }

    void compare() {
        if (i_.saturate || i_.opcode == Opcode::cmpv_f || i_.opcode == Opcode::cmpv_u || i_.opcode == Opcode::cmpv_s)
            unknown();
        if (info_.kind == Kind::floating) return compare_as<float>();
        info_.kind == Kind::signed_int ? compare_as<int32_t>() : compare_as<uint32_t>();
    }

    // The result is defined where the condition and the chosen source are.
    void select() {
        std::array<LaneMask, 3> defined{};
        for (unsigned n = 0; n < 3; ++n) {
            issue_.set_defined(~LaneMask{0});
            fetch(n);
            defined[n] = issue_.defined();
        }
        if (info_.kind == Kind::floating)
            change(sources_[1], [](uint32_t bits) { return as_float(bits) >= 0; });
        else if (info_.kind == Kind::signed_int)
            change(sources_[1], [](uint32_t bits) { return as_int(bits) >= 0; });
        every_lane<uint32_t>([](uint32_t a, uint32_t condition, uint32_t b) { return condition ? a : b; });

        LaneMask first = 0;
        if (defined[0] != defined[2])
            for (const unsigned lane : SetBits(issue_.lanes)) first |= LaneMask{sources_[1][lane] != 0} << lane;
        issue_.set_defined(defined[1] & ((defined[0] & first) | (defined[2] & ~first)));
        if (info_.kind == Kind::floating) finish_floats();
    }

    void varying() {
        WaveState& wave = issue_.wave;
        if (!wave.launch.varyings) fault("only a fragment shader has varyings");
        if (wave.varyings_released) fault("it reads a varying after (ei) has released them");
        if (i_.src[0].file != File::immediate) unknown();
        const unsigned location = i_.src[0].value + (i_.src[0].advances ? step_ : 0);
        if (i_.dst.value >= no_register) {
            result_.fill(0);  // only there to carry (ei)
        } else if (i_.opcode == Opcode::flat_b) {
            wave.launch.varyings->flat(location, result_);
        } else {
            // With a repeat, Mesa leaves j one slot less.
            const Lanes& j = issue_.read(i_.src[1], 1, sources_[1], i_.repeat != 0);
            wave.launch.varyings->interpolate(location, issue_.read(i_.src[1], 0, sources_[0]), j, result_);
        }
        if (i_.saturate) change(result_, [](uint32_t bits) { return as_bits(saturate(as_float(bits))); });
        if (i_.dst.half) narrow(Rounding::zero);
        if (!i_.ei || step_ != i_.repeat) return;
        if (wave.varying_load_pending) fault("missing (ss): (ei) releases varyings that ldlv is still reading");
        wave.varyings_released = true;
    }

    void floating() {
        switch (i_.opcode) {
        case Opcode::add_f: every_lane<float>(std::plus<float>()); break;
        case Opcode::mul_f: every_lane<float>(std::multiplies<float>()); break;
        case Opcode::min_f: every_lane<float>([](float a, float b) { return a < b || b != b ? a : b; }); break;
        case Opcode::max_f: every_lane<float>([](float a, float b) { return a > b || b != b ? a : b; }); break;
        case Opcode::sign_f: every_lane<float>([](float a) { return a > 0 ? 1.0F : a < 0 ? -1.0F : 0.0F; }); break;
        case Opcode::absneg_f: result_ = sources_[0]; break;
        case Opcode::floor_f: each_lane<float>([](float a) { return std::floor(a); }); break;
        case Opcode::ceil_f: each_lane<float>([](float a) { return std::ceil(a); }); break;
        case Opcode::rndne_f: each_lane<float>([](float a) { return std::nearbyint(a); }); break;
        case Opcode::rndaz_f: each_lane<float>([](float a) { return std::round(a); }); break;
        case Opcode::trunc_f: each_lane<float>([](float a) { return std::trunc(a); }); break;
        // The product is rounded.
        case Opcode::mad_f32:
            every_lane<float>([](float a, float b, float c) { return as_float(flush_denormal(as_bits(a * b))) + c; });
            break;
        case Opcode::mad_f16:
            each_lane<float>([](float a, float b, float c) {
                return as_float(widen_half(narrow_to_half(as_bits(a * b), Rounding::even))) + c;
            });
            break;
        case Opcode::rcp: every_lane<float>([](float a) { return 1 / a; }); break;
        case Opcode::sqrt: every_lane<float>([](float a) { return std::sqrt(a); }); break;
        case Opcode::rsq:
        case Opcode::hrsq:
            each_lane<float>([](float a) { return static_cast<float>(1 / std::sqrt(double{a})); });
            break;
        case Opcode::log2:
        case Opcode::hlog2: each_lane<float>([](float a) { return std::log2(a); }); break;
        case Opcode::exp2:
        case Opcode::hexp2: each_lane<float>([](float a) { return std::exp2(a); }); break;
        case Opcode::sin: each_lane<float>([](float a) { return std::sin(a); }); break;
        case Opcode::cos: each_lane<float>([](float a) { return std::cos(a); }); break;
        default: unknown();
        }
        finish_floats();
    }

    void narrow(Rounding rounding) {
        for (const unsigned lane : SetBits(issue_.lanes)) result_[lane] = narrow_to_half(result_[lane], rounding);
    }

    // A result of another width than its sources is converted as a plain `cov` would.
    void finish_floats() {
        if (i_.saturate) change(result_, [](uint32_t bits) { return as_bits(saturate(as_float(bits))); });
        change(result_, flush_denormal);
        if (half_ || i_.dst.half) narrow(half_ ? Rounding::even : Rounding::zero);
        if (half_ && !i_.dst.half) change(result_, widen_half);
    }

    // (sat) clamps the exact sum, and (ei) halves it.
    void add_exactly(int sign) {
        const bool is_signed = info_.kind == Kind::signed_int;
        const int64_t least = is_signed ? -(int64_t{1} << (width_ - 1)) : 0, most = least + low_bits(width_);
        each_lane<uint32_t>([&](uint32_t a, uint32_t b) {
            const int64_t sum =
                is_signed ? int64_t{as_int(a)} + sign * int64_t{as_int(b)} : int64_t{a} + sign * int64_t{b};
            return i_.ei ? sum >> 1 : std::clamp(sum, least, most);
        });
    }

    void dot_product() {
        const unsigned first = i_.opcode == Opcode::dp2acc && i_.high_bytes ? 16 : 0;
        const unsigned end = i_.opcode == Opcode::dp2acc ? first + 16 : 32;
        each_lane<uint32_t>([&](uint32_t a, uint32_t b, uint32_t c) {
            int64_t sum = i_.mixed_signs ? int64_t{as_int(c)} : int64_t{c};
            for (unsigned low = first; low < end; low += 8)
                sum += (i_.mixed_signs ? as_int(sign_extend(a >> low, 8)) : as_int(a >> low & 0xff)) *
                       as_int(b >> low & 0xff);
            if (!i_.saturate) return sum;
            return i_.mixed_signs ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : std::min<int64_t>(sum, UINT32_MAX);
        });
    }

    // The result counts as a float.
    void saturate_bits() {
        plain_integer();
        change(result_, [](uint32_t bits) { return as_bits(saturate(as_float(bits))); });
    }

    void integer() {
        const bool adds = i_.opcode == Opcode::add_u || i_.opcode == Opcode::add_s;
        const bool subtracts = i_.opcode == Opcode::sub_u || i_.opcode == Opcode::sub_s;
        if (info_.form == Form::dot)
            dot_product();
        else if (!i_.saturate && !i_.ei)
            plain_integer();
        else if (info_.kind == Kind::bits && !i_.ei && !half_)
            saturate_bits();
        else if (adds || subtracts)
            add_exactly(adds ? 1 : -1);
        else
            unknown();

        // The 24-bit multiplier gives 32 bits whatever the width of its sources.
        if (!half_ || i_.opcode == Opcode::mul_u24 || i_.opcode == Opcode::mul_s24) return;
        change(result_, [is_signed = info_.kind == Kind::signed_int](uint32_t bits) {
            return is_signed ? sign_extend(bits, 16) : bits & 0xffff;
        });
    }

    void plain_integer() {
        using U = uint32_t;
        const U shifts = width_ - 1, spare = 32 - width_;
        const auto u24 = [](U a) { return a & 0xffffff; };
        const auto s24 = [](U a) { return sign_extend(a, 24); };
        const auto leading_zeros = [=](U a) { return a ? std::countl_zero(a) - spare : ~0U; };
        switch (i_.opcode) {
        case Opcode::add_u:
        case Opcode::add_s: return every_lane<U>(std::plus<U>());
        case Opcode::sub_u:
        case Opcode::sub_s: return every_lane<U>(std::minus<U>());
        case Opcode::min_u: return every_lane<U>([](U a, U b) { return std::min(a, b); });
        case Opcode::max_u: return every_lane<U>([](U a, U b) { return std::max(a, b); });
        case Opcode::min_s: return every_lane<int32_t>([](int32_t a, int32_t b) { return std::min(a, b); });
        case Opcode::max_s: return every_lane<int32_t>([](int32_t a, int32_t b) { return std::max(a, b); });
        case Opcode::absneg_s: return every_lane<U>([](U a) { return a; });
        case Opcode::and_b: return every_lane<U>(std::bit_and<U>());
        case Opcode::or_b: return every_lane<U>(std::bit_or<U>());
        case Opcode::xor_b: return every_lane<U>(std::bit_xor<U>());
        case Opcode::not_b: return every_lane<U>(std::bit_not<U>());
        case Opcode::mul_u24: return every_lane<U>([=](U a, U b) { return u24(a) * u24(b); });
        case Opcode::mul_s24: return every_lane<U>([=](U a, U b) { return s24(a) * s24(b); });
        case Opcode::mull_u: return every_lane<U>([](U a, U b) { return (a & 0xffff) * (b & 0xffff); });
        case Opcode::bfrev_b: return each_lane<U>([=](U a) { return reverse_bits(a) >> spare; });
        case Opcode::clz_b: return each_lane<U>(leading_zeros);
        case Opcode::clz_s: return each_lane<U>([=](U a) { return leading_zeros(as_int(a) < 0 ? ~a : a); });
        // From a5xx on it counts 16 bits.
        case Opcode::cbits_b: return each_lane<U>([](U a) { return std::popcount(a & 0xffff); });
        case Opcode::shl_b: return each_lane<U>([=](U a, U b) { return a << (b & shifts); });
        case Opcode::shr_b: return each_lane<U>([=](U a, U b) { return a >> (b & shifts); });
        case Opcode::ashr_b: return each_lane<U>([=](U a, U b) { return as_int(a) >> (b & shifts); });
        case Opcode::getbit_b: return each_lane<U>([=](U a, U b) { return a >> (b & shifts) & 1; });
        case Opcode::mad_u16:
        case Opcode::mad_s16: return every_lane<U>([](U a, U b, U c) { return a * b + c; });
        case Opcode::madsh_m16: return every_lane<U>([](U a, U b, U c) { return (a & 0xffff) * (b & 0xffff0000) + c; });
        case Opcode::mad_u24: return every_lane<U>([=](U a, U b, U c) { return u24(a) * u24(b) + c; });
        case Opcode::mad_s24: return every_lane<U>([=](U a, U b, U c) { return s24(a) * s24(b) + c; });
        case Opcode::sad_s16:
        case Opcode::sad_s32: return every_lane<U>([](U a, U b, U c) { return a + b + c; });
        case Opcode::shrm: return each_lane<U>([=](U a, U b, U c) { return b >> (a & shifts) & c; });
        case Opcode::shlm: return each_lane<U>([=](U a, U b, U c) { return b << (a & shifts) & c; });
        case Opcode::shrg: return each_lane<U>([=](U a, U b, U c) { return b >> (a & shifts) | c; });
        case Opcode::shlg: return each_lane<U>([=](U a, U b, U c) { return b << (a & shifts) | c; });
        case Opcode::andg: return every_lane<U>([](U a, U b, U c) { return (b & a) | c; });
        default: unknown();
        }
    }

    [[noreturn]] void unknown() const { fault("the simulator does not have this instruction"); }

    Issue& issue_;
    const Instruction& i_;
    const OpcodeInfo& info_;
    unsigned step_;
    bool half_;
    unsigned width_;
    std::array<Lanes, 3> sources_;
    Lanes result_;
};

}  // namespace

void run_alu(Issue& issue) {
    const Instruction& instruction = issue.instruction;
    for (unsigned step = 0; step <= instruction.repeat; ++step, ++issue.wave.slot) {
        Alu(issue, step).run();
        if (info(instruction.opcode).category == Category::special) issue.hold_sources();
    }
}

}  // namespace tepui::sim::adreno
