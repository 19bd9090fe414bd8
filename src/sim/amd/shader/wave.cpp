#include "sim/amd/shader/wave.h"

#include <algorithm>
#include <bit>

#include "hw/amd/disassemble.h"
#include "sim/node/fault.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

// A table, because SSE2 cannot shift each lane by a count of its own.
constexpr auto bit_of = [] {
    std::array<uint32_t, 32> bits{};
    for (unsigned i = 0; i < 32; ++i) bits[i] = 1u << i;
    return bits;
}();

Scalar is_zero(Scalar mask) {
    const bool surely_not = (mask.value & ~mask.undefined) != 0;
    return {mask.value == 0, mask.undefined && !surely_not};
}

void blend(uint32_t* __restrict to, const Lanes& from, const Lanes& chosen) {
    for (unsigned lane = 0; lane < wave_size; ++lane) to[lane] ^= (to[lane] ^ from[lane]) & chosen[lane];
}

}  // namespace

void spread(uint64_t mask, Lanes& lanes) {
    const uint32_t low = mask, high = mask >> 32;
    for (unsigned i = 0; i < 32; ++i) lanes[i] = low & bit_of[i] ? ~0u : 0;
    for (unsigned i = 0; i < 32; ++i) lanes[32 + i] = high & bit_of[i] ? ~0u : 0;
}

uint64_t collect(const Lanes& lanes) {
    uint32_t low = 0, high = 0;
    for (unsigned i = 0; i < 32; ++i) low |= lanes[i] & bit_of[i];
    for (unsigned i = 0; i < 32; ++i) high |= lanes[32 + i] & bit_of[i];
    return low | uint64_t{high} << 32;
}

void Wave::reset() {
    traces = {};
    const Launch& launch = group.launch;
    state = State::running;
    pc = launch.address;
    mode.bits = launch.float_mode | (launch.dx10_clamp ? FloatMode::dx10_clamp_bit : 0) |
                (launch.ieee_mode ? FloatMode::ieee_bit : 0);
    scc = {0, 1};
    interpolants = {};
    interpolant_count = 0;
    hazards.reset(launch.xnack);
    sgprs.fill(poison);
    undefined_bits.fill(~0u);
    write(reg::exec, 2, {all_lanes});
    for (unsigned i = 0; i < launch.vgprs; ++i) vgprs[i].fill(poison);
    std::fill_n(undefined_lanes.begin(), launch.vgprs, all_lanes);
}

uint64_t Wave::undefined_in(Reg first, unsigned count) const {
    uint64_t lanes = 0;
    for (unsigned i = 0; i < count; ++i) lanes |= undefined_lanes[first - reg::vgpr0 + i];
    return lanes;
}

Scalar Wave::read(Reg operand, Type type, uint32_t literal) const {
    if (is_sgpr(operand)) {
        if (dwords_of(type) == 1) return {sgprs[operand], undefined_bits[operand]};
        return {sgprs[operand] | uint64_t{sgprs[operand + 1]} << 32,
                undefined_bits[operand] | uint64_t{undefined_bits[operand + 1]} << 32};
    }
    switch (operand) {
    case reg::literal: return {type == Type::f64 ? uint64_t{literal} << 32 : literal};
    case reg::scc: return scc;
    case reg::vccz: return is_zero(read(reg::vcc, Type::mask));
    case reg::execz: return {exec() == 0};
    default: return {value_of_inline_constant(operand, type)};
    }
}

void Wave::write(Reg first, unsigned dwords, Scalar scalar) {
    for (unsigned i = 0; i < dwords; ++i) {
        sgprs[first + i] = scalar.value >> 32 * i;
        undefined_bits[first + i] = scalar.undefined >> 32 * i;
    }
    if (first >= reg::exec && (undefined_bits[reg::exec] | undefined_bits[reg::exec_hi]))
        fault("EXEC depends on a register that nothing has written");
}

uint64_t Wave::require(Reg operand, Type type, const char* what) const {
    const Scalar scalar = read(operand, type);
    if (scalar.undefined)
        fault("{} in {} depends on a register that nothing has written", what, to_text(operand, dwords_of(type)));
    return scalar.value;
}

const uint32_t* Wave::require_descriptor(Reg first, unsigned dwords) const {
    for (unsigned i = 0; i < dwords; ++i) {
        if (undefined_bits[first + i]) require(first + i, Type::s32, "the descriptor");
    }
    return &sgprs[first];
}

void Wave::require_lanes(Reg first, unsigned count, uint64_t lanes, const char* what) const {
    for (unsigned i = 0; i < count; ++i) {
        if (const uint64_t bad = undefined_in(first + i, 1) & lanes)
            fault("{} in lane {} of {} depends on a register that nothing has written", what, std::countr_zero(bad),
                  to_text(first + i, 1));
    }
}

void Wave::write_lanes(Reg reg, const Lanes& values, uint64_t chosen, uint64_t undefined) {
    mark_written(reg, 1, chosen, undefined);
    if (chosen == all_lanes) {
        lanes(reg) = values;
        return;
    }
    Lanes mask;
    spread(chosen, mask);
    blend(lanes(reg).data(), values, mask);
}

void Wave::mark_written(Reg first, unsigned count, uint64_t lanes, uint64_t undefined) {
    for (unsigned i = 0; i < count; ++i) {
        uint64_t& mask = undefined_lanes[first - reg::vgpr0 + i];
        mask = (mask & ~lanes) | (undefined & lanes);
    }
}

}  // namespace tepui::sim::amd
