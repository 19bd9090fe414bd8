// Arithmetic on integers, bits and predicates.
#include <algorithm>

#include "sim/nvidia/shader/execution.h"

namespace tepui::sim::nvidia {
namespace {

using isa::Opcode;
namespace mod = isa::mod;

// A negated operand is complemented; a sum adds the one itself.
const Lanes& read(Execution& run, unsigned source) {
    Lanes& values = run.read(source);
    if (run.step.src[source].negate)
        for (uint32_t& value : values) value = ~value;
    return values;
}

int64_t widen(uint32_t value, bool with_sign) {
    return with_sign ? int64_t{static_cast<int32_t>(value)} : int64_t{value};
}

uint32_t reversed(uint32_t value) {
    uint32_t result = 0;
    for (unsigned bit = 0; bit < 32; ++bit) result |= (value >> bit & 1) << (31 - bit);
    return result;
}

void set_flags(Execution& run, LaneMask carry, LaneMask zero, LaneMask sign) {
    WarpState& warp = run.warp;
    const auto set = [&](LaneMask& flag, LaneMask value) { flag = (flag & ~run.lanes) | (value & run.lanes); };
    set(warp.carry, carry);
    set(warp.zero, zero);
    set(warp.sign, sign);
    set(warp.flags_defined, run.defined);
}

// a + b + one, where .X takes the carry in the place of `one`.
void finish_sum(Execution& run, const Lanes& a, const Lanes& b, bool one) {
    const bool extended = run[mod::extended];
    const LaneMask carry = extended ? run.warp.carry : one ? all_lanes : 0;
    const auto sum = [&](unsigned i) { return uint64_t{a[i]} + b[i] + (carry >> i & 1); };
    if (run[mod::sets_flags]) {
        const LaneMask zero = lanes_where([&](unsigned i) { return sum(i) << 32 == 0; });
        set_flags(run, lanes_where([&](unsigned i) { return sum(i) >> 32; }), extended ? zero & run.warp.zero : zero,
                  lanes_where([&](unsigned i) { return sum(i) >> 31 & 1; }));
    }
    run.compute([&](unsigned i) { return static_cast<uint32_t>(sum(i)); });
}

void add(Execution& run) {
    const bool negates_a = run.step.src[0].negate;
    Lanes& a = run.read(0);
    const unsigned shift = run.step.src[2].value;  // of iscadd
    for (uint32_t& value : a) value = negates_a ? ~(value << shift) : value << shift;
    finish_sum(run, a, read(run, 1), negates_a || run.step.src[1].negate);
}

void multiply(Execution& run) {
    const bool negates = run.step.src[0].negate, high = run[mod::high];
    Lanes& a = run.read(0);
    const Lanes& b = run.read(1);
    for (unsigned i = 0; i < warp_lanes; ++i) {
        const uint64_t product = static_cast<uint64_t>(widen(a[i], is_signed(run[mod::type]))) *
                                 widen(b[i], is_signed(run[mod::source_type]));
        a[i] = static_cast<uint32_t>((negates ? -product : product) >> (high ? 32 : 0));
    }
    finish_sum(run, a, read(run, 2), run.step.src[2].negate);
}

void multiply_halves(Execution& run) {
    const Lanes &a = run.read(0), &b = run.read(1), &c = run.read(2);
    const auto half = [&](uint32_t value, unsigned source, isa::Type type) -> int32_t {
        value >>= 8 * run.step.src[source].select;
        return is_signed(type) ? static_cast<int16_t>(value) : static_cast<int32_t>(value & 0xffff);
    };
    run.compute([&](unsigned i) {
        const int32_t x = half(a[i], 0, run[mod::type]), y = half(b[i], 1, run[mod::source_type]);
        uint32_t sum = c[i];
        switch (run[mod::addend]) {
        case isa::Addend::whole: break;
        case isa::Addend::low: sum &= 0xffff; break;
        case isa::Addend::high: sum >>= 16; break;
        case isa::Addend::sign_fix: sum -= x != 0 && y != 0 ? ((x < 0) + (y < 0)) << 16 : 0; break;
        case isa::Addend::plus_b: sum += b[i] << 16; break;
        }
        sum += static_cast<uint32_t>(x) * static_cast<uint32_t>(y) << (run[mod::shift_product] ? 16 : 0);
        return run[mod::merge] ? (sum & 0xffff) | b[i] << 16 : sum;
    });
}

struct Order {
    LaneMask less, equal;
};

Order order(const Lanes& a, const Lanes& b, bool with_sign) {
    return {lanes_where([&](unsigned i) { return widen(a[i], with_sign) < widen(b[i], with_sign); }),
            lanes_where([&](unsigned i) { return a[i] == b[i]; })};
}

LaneMask passing(isa::Compare how, Order outcome) {
    const auto wants = [&](unsigned bit, LaneMask lanes) {
        return (static_cast<unsigned>(how) & bit) != 0 ? lanes : 0;
    };
    return wants(1, outcome.less) | wants(2, outcome.equal) | wants(4, ~(outcome.less | outcome.equal));
}

// With .X these are upper words, and the flags are those of the lower words' difference.
void compare(Execution& run) {
    Order outcome = order(run.read(0), run.read(1), is_signed(run[mod::type]));
    if (run[mod::extended]) outcome = {outcome.less | (outcome.equal & ~run.warp.carry), outcome.equal & run.warp.zero};
    finish_comparison(run, passing(run[mod::compare], outcome));
}

// Of several words, the upper ones go first and leave their order in the flags.
void min_max(Execution& run) {
    const Lanes &a = run.read(0), &b = run.read(1);
    const bool continues = isa::reads_flags(run.step);
    Order outcome = order(a, b, is_signed(run[mod::type]) && !continues);
    if (continues) outcome = {run.warp.sign | (run.warp.zero & outcome.less), run.warp.zero & outcome.equal};
    const LaneMask first = ~(outcome.less ^ run.test(run.step.src[2]));
    if (run[mod::sets_flags]) set_flags(run, ~outcome.less, outcome.equal, outcome.less);
    run.compute([&](unsigned i) { return has_lane(first, i) ? a[i] : b[i]; });
}

void logic(Execution& run) {
    const Lanes &a = read(run, 0), &b = read(run, 1);
    const auto result = [&](unsigned i) { return apply(run[mod::logic], a[i], b[i]); };
    if (run.step.dst[1] && run.step.dst[1].reg != isa::pt) {
        const LaneMask zero = lanes_where([&](unsigned i) { return result(i) == 0; });
        const std::array<LaneMask, 4> outcomes{0, all_lanes, zero, ~zero};
        run.write_predicate(1, outcomes[static_cast<unsigned>(run[mod::test])]);
    }
    run.compute(result);
}

uint32_t look_up(uint32_t table, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t result = 0;
    for (unsigned row = 0; row < 8; ++row)
        if ((table >> row & 1) != 0) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

uint32_t shift(const Execution& run, uint32_t a, uint32_t b, uint32_t c) {
    const isa::Type type = run[mod::type];
    const unsigned width = 8 * bytes_of(type), count = run[mod::wrap] ? b % width : std::min(b, width);
    if (run.step.opcode == Opcode::shl) return static_cast<uint32_t>(uint64_t{a} << count);
    if (run.step.opcode == Opcode::shr)
        return static_cast<uint32_t>(widen(run[mod::reverse] ? reversed(a) : a, is_signed(type)) >> count);
    const __int128_t pair = __int128_t{widen(c, is_signed(type))} << 32 | a;
    if (!run[mod::reverse]) return static_cast<uint32_t>(static_cast<__uint128_t>(pair) << count >> 32);
    return static_cast<uint32_t>(pair >> count >> (run[mod::high] ? 32 : 0));
}

uint32_t leading_one(const Execution& run, uint32_t value) {
    if (is_signed(run[mod::type]) && value >> 31 != 0) value = ~value;
    if (value == 0) return ~0U;
    return run[mod::reverse] ? std::countl_zero(value) : 31 - std::countl_zero(value);
}

// A field that runs past the top is cut there.
uint32_t extract(const Execution& run, uint32_t value, uint32_t field) {
    const unsigned position = std::min(field & 0xff, 32U), width = std::min(field >> 8 & 0xff, 32U);
    if (width == 0) return 0;
    const bool with_sign = is_signed(run[mod::type]);
    const auto top = static_cast<uint32_t>(widen(run[mod::reverse] ? reversed(value) : value, with_sign) >> position)
                     << (32 - width);
    return static_cast<uint32_t>(widen(top, with_sign) >> (32 - width));
}

uint32_t insert(uint32_t value, uint32_t field, uint32_t base) {
    const unsigned position = std::min(field & 0xff, 32U), width = std::min(field >> 8 & 0xff, 32U);
    const uint64_t mask = ((uint64_t{1} << width) - 1) << position;
    return static_cast<uint32_t>((base & ~mask) | (uint64_t{value} << position & mask));
}

// A nibble's top bit fills the byte with its sign.
uint32_t permute(uint32_t lower, uint32_t selectors, uint32_t upper) {
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; ++i, selectors >>= 4) {
        const auto byte = static_cast<int8_t>((uint64_t{upper} << 32 | lower) >> 8 * (selectors & 7));
        result |= static_cast<uint32_t>((selectors & 8 ? byte >> 7 : byte) & 0xff) << 8 * i;
    }
    return result;
}

template <class Function>
void each(Execution& run, const Function& function) {
    const Lanes &a = read(run, 0), &b = read(run, 1), &c = read(run, 2);
    run.compute([&](unsigned i) -> uint32_t { return function(a[i], b[i], c[i]); });
}

}  // namespace

void execute_integer(Execution& run) {
    using U = uint32_t;
    const Step& step = run.step;
    if (isa::reads_flags(step)) run.defined &= run.warp.flags_defined;
    switch (step.opcode) {
    case Opcode::iadd:
    case Opcode::iscadd: return add(run);
    case Opcode::iadd3:
        return each(run, [&](U a, U b, U c) {
            return a + b + c + step.src[0].negate + step.src[1].negate + step.src[2].negate;
        });
    case Opcode::imul:
    case Opcode::imad: return multiply(run);
    case Opcode::xmad: return multiply_halves(run);
    case Opcode::imnmx: return min_max(run);
    case Opcode::iset:
    case Opcode::isetp: return compare(run);
    case Opcode::icmp:
        return finish_selection(run, passing(run[mod::compare], order(run.read(2), {}, is_signed(run[mod::type]))));
    case Opcode::lop: return logic(run);
    case Opcode::lop3: return each(run, [&](U a, U b, U c) { return look_up(step.src[3].value, a, b, c); });
    case Opcode::shl:
    case Opcode::shr:
    case Opcode::shf: return each(run, [&](U a, U b, U c) { return shift(run, a, b, c); });
    case Opcode::popc: return each(run, [](U a, U, U) { return std::popcount(a); });
    case Opcode::flo: return each(run, [&](U a, U, U) { return leading_one(run, a); });
    case Opcode::bfe: return each(run, [&](U a, U b, U) { return extract(run, a, b); });
    case Opcode::bfi: return each(run, insert);
    case Opcode::prmt: return each(run, permute);
    default: return finish_comparison(run, apply(run[mod::logic], run.test(step.src[0]), run.test(step.src[1])));
    }
}

}  // namespace tepui::sim::nvidia
