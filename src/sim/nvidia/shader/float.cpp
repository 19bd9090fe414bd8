// Arithmetic on floats and doubles, and conversions. The special functions are exact, where silicon's are close.
#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/node/fault.h"
#include "sim/nvidia/shader/execution.h"
#include "util/float16.h"

namespace tepui::sim::nvidia {
namespace {

using isa::Opcode;
using isa::Type;
namespace mod = isa::mod;

template <class T>
using Numbers = std::array<T, warp_lanes>;

constexpr uint32_t sign_bit = 0x80000000;

// RRO's result is a fixed-point number that only MUFU understands. Here it is the float in disguise, so that a missing
// RRO gives nonsense as it does on silicon.
constexpr uint32_t disguise(bool for_ex2) { return for_ex2 ? 0x15000000 : 0x2a000000; }

uint32_t flushed(uint32_t bits) { return (bits & 0x7f800000) == 0 ? bits & sign_bit : bits; }

void apply_sign(const isa::Operand& operand, Lanes& upper_words) {
    const uint32_t keep = operand.absolute ? ~sign_bit : ~0U, flip = operand.negate ? sign_bit : 0;
    for (uint32_t& bits : upper_words) bits = (bits & keep) ^ flip;
}

bool flushes(const Execution& run) {
    return run[mod::denormals] != isa::Denormals::keep || run.step.opcode == Opcode::mufu;
}

template <class T>
Numbers<T> read(Execution& run, unsigned source, uint32_t disguised = 0) {
    const isa::Operand& operand = run.step.src[source];
    if constexpr (sizeof(T) == 4) {
        Lanes& bits = run.read(source);
        apply_sign(operand, bits);
        if (flushes(run))
            for (uint32_t& value : bits) value = flushed(value ^ disguised);
        return std::bit_cast<Numbers<float>>(bits);
    } else {
        const Lanes lower = operand.file == isa::File::immediate ? Lanes{} : run.read(source);
        Lanes& upper = run.read(source, 1);
        apply_sign(operand, upper);
        Numbers<double> values;
        for (unsigned i = 0; i < warp_lanes; ++i)
            values[i] = std::bit_cast<double>(uint64_t{upper[i]} << 32 | lower[i]);
        return values;
    }
}

void write_wide(Execution& run, const Numbers<uint64_t>& values, unsigned bytes) {
    for (unsigned word = 0; word * 4 < bytes; ++word) {
        Lanes bits;
        for (unsigned i = 0; i < warp_lanes; ++i) bits[i] = static_cast<uint32_t>(values[i] >> 32 * word);
        run.write(bits, word);
    }
}

template <class T, class Function>
void compute(Execution& run, const Function& function) {
    Numbers<T> values;
    for (unsigned i = 0; i < warp_lanes; ++i) values[i] = function(i);
    if (run[mod::saturate])
        for (T& value : values) value = value > 0 ? (value < 1 ? value : 1) : 0;
    if constexpr (sizeof(T) == 4) {
        auto bits = std::bit_cast<Lanes>(values);
        if (flushes(run))
            for (uint32_t& value : bits) value = flushed(value);
        run.write(bits);
    } else {
        write_wide(run, std::bit_cast<Numbers<uint64_t>>(values), 8);
    }
}

template <class T>
LaneMask compare(isa::Compare how, const Numbers<T>& a, const Numbers<T>& b) {
    return lanes_where([&](unsigned i) {
        const unsigned outcome = a[i] < b[i] ? 1 : a[i] == b[i] ? 2 : a[i] > b[i] ? 4 : 8;
        return (static_cast<unsigned>(how) & outcome) != 0;
    });
}

template <class T>
void add(Execution& run) {
    const Numbers<T> a = read<T>(run, 0), b = read<T>(run, 1);
    compute<T>(run, [&](unsigned i) { return a[i] + b[i]; });
}

template <class T>
void multiply(Execution& run) {
    Numbers<T> a = read<T>(run, 0), b = read<T>(run, 1);
    if (run[mod::denormals] == isa::Denormals::flush_and_zero_wins) {
        for (unsigned i = 0; i < warp_lanes; ++i)
            if (a[i] == 0 || b[i] == 0) a[i] = b[i] = 0;
    }
    if (run.step.src[2]) {
        const Numbers<T> c = read<T>(run, 2);
        compute<T>(run, [&](unsigned i) { return std::fma(a[i], b[i], c[i]); });
    } else {
        constexpr T scales[] = {1, 0.5, 0.25, 0.125, 8, 4, 2};
        const T scale = scales[static_cast<unsigned>(run[mod::scale])];
        compute<T>(run, [&](unsigned i) { return a[i] * scale * b[i]; });
    }
}

// A NaN loses, and -0 is less than 0.
template <class T>
void min_max(Execution& run) {
    const Numbers<T> a = read<T>(run, 0), b = read<T>(run, 1);
    const LaneMask least = run.test(run.step.src[2]);
    compute<T>(run, [&](unsigned i) {
        if (std::isnan(a[i]) || std::isnan(b[i])) return std::isnan(a[i]) ? b[i] : a[i];
        const bool less = a[i] == b[i] ? std::signbit(a[i]) : a[i] < b[i];
        return less == has_lane(least, i) ? a[i] : b[i];
    });
}

template <class T>
void set(Execution& run) {
    const Numbers<T> a = read<T>(run, 0), b = read<T>(run, 1);
    finish_comparison(run, compare(run[mod::compare], a, b));
}

void swizzled_add(Execution& run) {
    const Numbers<float> a = read<float>(run, 0), b = read<float>(run, 1);
    compute<float>(run, [&](unsigned i) {
        switch (run.step.src[2].value >> 2 * (3 - i % 4) & 3) {
        case 0: return a[i] + b[i];
        case 1: return b[i] - a[i];
        case 2: return a[i] - b[i];
        default: return b[i];
        }
    });
}

void special_function(Execution& run) {
    using enum isa::Function;
    const isa::Function function = run[mod::function];
    if (function == sqrt && !run.context.state.has_sqrt) fault("this chip has no square root");
    const Numbers<float> a = read<float>(run, 0, function <= ex2 ? disguise(function == ex2) : 0);
    const auto each = [&](auto of) { compute<float>(run, [&](unsigned i) { return static_cast<float>(of(a[i])); }); };
    const auto upper_word = [&](auto of) {
        run.compute([&](unsigned i) {
            const auto value = std::bit_cast<double>(uint64_t{std::bit_cast<uint32_t>(a[i])} << 32);
            return static_cast<uint32_t>(std::bit_cast<uint64_t>(of(value)) >> 32);
        });
    };
    const auto reciprocal = [](auto x) { return 1 / x; };
    const auto reciprocal_root = [](double x) { return 1 / std::sqrt(x); };
    switch (function) {
    case cos: return each([](float x) { return std::cos(x); });
    case sin: return each([](float x) { return std::sin(x); });
    case ex2: return each([](float x) { return std::exp2(x); });
    case lg2: return each([](float x) { return std::log2(x); });
    case rcp: return each(reciprocal);
    case rsq: return each(reciprocal_root);
    case rcp64h: return upper_word(reciprocal);
    case rsq64h: return upper_word(reciprocal_root);
    case sqrt: return each([](float x) { return std::sqrt(x); });
    }
}

// ---- Conversions. Every float is a double, and every integer has 65 bits at most.

using Wide = __int128_t;

Numbers<double> read_floats(Execution& run) {
    const Type type = run[mod::source_type];
    if (type == Type::f64) return read<double>(run, 0);
    Numbers<double> values;
    if (type == Type::f32) {
        std::ranges::copy(read<float>(run, 0), values.begin());
        return values;
    }
    const isa::Operand& operand = run.step.src[0];
    const Lanes& bits = run.read(0);
    for (unsigned i = 0; i < warp_lanes; ++i) {
        const auto value =
            static_cast<double>(std::bit_cast<Float16>(static_cast<uint16_t>(bits[i] >> 8 * operand.select)));
        values[i] = (operand.absolute ? std::abs(value) : value) * (operand.negate ? -1 : 1);
    }
    return values;
}

Numbers<Wide> read_integers(Execution& run) {
    const isa::Operand& operand = run.step.src[0];
    const Type type = run[mod::source_type];
    const unsigned unused = 64 - 8 * bytes_of(type);
    const Lanes lower = run.read(0), upper = unused == 0 ? run.read(0, 1) : Lanes{};
    Numbers<Wide> values;
    for (unsigned i = 0; i < warp_lanes; ++i) {
        const uint64_t top = (uint64_t{upper[i]} << 32 | lower[i]) >> 8 * operand.select << unused;
        Wide value = is_signed(type) ? Wide{static_cast<int64_t>(top) >> unused} : Wide{top >> unused};
        if (operand.absolute && value < 0) value = -value;
        values[i] = operand.negate ? -value : value;
    }
    return values;
}

template <class T>
void write_floats(Execution& run, const Numbers<T>& values) {
    // Through the narrower integer where it fits, which is far quicker.
    const auto as = [&]<class U>(unsigned i, U) {
        if constexpr (std::is_same_v<T, Wide>) {
            if (values[i] == static_cast<int64_t>(values[i])) return static_cast<U>(static_cast<int64_t>(values[i]));
        }
        return static_cast<U>(values[i]);
    };
    switch (run[mod::type]) {
    case Type::f64: return compute<double>(run, [&](unsigned i) { return as(i, double{}); });
    case Type::f32: return compute<float>(run, [&](unsigned i) { return as(i, float{}); });
    default:
        return run.compute([&](unsigned i) {
            const double value = run[mod::saturate] ? std::fmin(std::fmax(as(i, double{}), 0), 1) : as(i, double{});
            return uint32_t{std::bit_cast<uint16_t>(static_cast<Float16>(value))};
        });
    }
}

void write_integers(Execution& run, const Numbers<Wide>& values, bool clamp) {
    const Type type = run[mod::type];
    const unsigned bits = 8 * bytes_of(type);
    const Wide least = is_signed(type) ? -(Wide{1} << (bits - 1)) : 0, most = least + (Wide{1} << bits) - 1;
    Numbers<uint64_t> results;
    for (unsigned i = 0; i < warp_lanes; ++i)
        results[i] = static_cast<uint64_t>(clamp ? std::clamp(values[i], least, most)
                                                 : ((values[i] - least) & (most - least)) + least);
    write_wide(run, results, bytes_of(type));
}

void round_all(Numbers<double>& values, isa::Rounding rounding) {
    for (double& value : values) {
        switch (rounding) {
        case isa::Rounding::even: value = std::nearbyint(value); break;
        case isa::Rounding::down: value = std::floor(value); break;
        case isa::Rounding::up: value = std::ceil(value); break;
        case isa::Rounding::zero: value = std::trunc(value); break;
        }
    }
}

}  // namespace

void execute_float(Execution& run) {
    switch (run.step.opcode) {
    case Opcode::fadd: return add<float>(run);
    case Opcode::dadd: return add<double>(run);
    case Opcode::fmul:
    case Opcode::ffma: return multiply<float>(run);
    case Opcode::dmul:
    case Opcode::dfma: return multiply<double>(run);
    case Opcode::fmnmx: return min_max<float>(run);
    case Opcode::dmnmx: return min_max<double>(run);
    case Opcode::fset:
    case Opcode::fsetp: return set<float>(run);
    case Opcode::dset:
    case Opcode::dsetp: return set<double>(run);
    case Opcode::fcmp: return finish_selection(run, compare(run[mod::compare], read<float>(run, 2), {}));
    case Opcode::fswzadd: return swizzled_add(run);
    case Opcode::rro: {
        const auto bits = std::bit_cast<Lanes>(read<float>(run, 0));
        return run.compute([&](unsigned i) { return bits[i] ^ disguise(run[mod::for_ex2]); });
    }
    default: return special_function(run);
    }
}

void execute_conversion(Execution& run) {
    const Opcode opcode = run.step.opcode;
    if (opcode == Opcode::i2f) return write_floats(run, read_integers(run));
    if (opcode == Opcode::i2i) return write_integers(run, read_integers(run), run[mod::saturate]);
    Numbers<double> values = read_floats(run);
    if (opcode == Opcode::f2i || run[mod::integral]) round_all(values, run[mod::rounding]);
    if (opcode == Opcode::f2f) return write_floats(run, values);
    Numbers<Wide> integers;
    for (unsigned i = 0; i < warp_lanes; ++i) {
        const double value = std::isnan(values[i]) ? 0 : std::clamp(values[i], -0x1p65, 0x1p65);
        integers[i] = std::abs(value) < 0x1p63 ? Wide{static_cast<int64_t>(value)} : static_cast<Wide>(value);
    }
    write_integers(run, integers, true);
}

}  // namespace tepui::sim::nvidia
