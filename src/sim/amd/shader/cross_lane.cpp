// Instructions that move values between lanes, or between a lane and a scalar register.
#include <bit>

#include "sim/amd/shader/step.h"
#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

constexpr int no_lane = -1;

int dpp_source(uint16_t control, int lane) {
    const int row = lane & ~15, column = lane & 15, count = control & 15;
    const auto in_row = [&](int other) { return other >= 0 && other < 16 ? row + other : no_lane; };
    if (control < dpp::row_shl) return (lane & ~3) + (control >> lane % 4 * 2 & 3);
    if (count && control - count == dpp::row_shl) return in_row(column + count);
    if (count && control - count == dpp::row_shr) return in_row(column - count);
    if (count && control - count == dpp::row_ror) return row + ((column - count) & 15);
    switch (control) {
    case dpp::wave_shl: return lane < 63 ? lane + 1 : no_lane;
    case dpp::wave_rol: return (lane + 1) & 63;
    case dpp::wave_shr: return lane - 1;
    case dpp::wave_ror: return (lane - 1) & 63;
    case dpp::row_mirror: return lane ^ 15;
    case dpp::row_half_mirror: return lane ^ 7;
    case dpp::row_bcast15: return row - 1;
    case dpp::row_bcast31: return lane >= 32 ? 31 : no_lane;
    default: fault("there is no DPP control {:#x}", control);
    }
}

void read_lane(Wave& wave, const Step& step, unsigned lane) {
    wave.write(step.dst[0], 1, {wave.lanes(step.src[0])[lane], wave.undefined(step.src[0]) >> lane & 1 ? ~0u : 0});
}

unsigned selected_lane(const Wave& wave, const Step& step) {
    return wave.require(step.src[1], Type::s32, "the lane") % wave_size;
}

void run_readlane(Wave& wave, const Step& step) { read_lane(wave, step, selected_lane(wave, step)); }

void run_readfirstlane(Wave& wave, const Step& step) {
    read_lane(wave, step, std::countr_zero(wave.exec()) % wave_size);
}

// Lane masks are spilled this way, and may have bits that do not matter. A lane has one mark for all of its bits.
void run_writelane(Wave& wave, const Step& step) {
    const unsigned lane = selected_lane(wave, step);
    const Scalar value = wave.read(step.src[0], Type::s32);
    wave.lanes(step.dst[0])[lane] = value.value;
    wave.mark_written(step.dst[0], 1, lane_bit(lane), value.undefined == 0xffffffff ? all_lanes : 0);
}

void run_swap(Wave& wave, const Step& step) {
    const Lanes first = wave.lanes(step.dst[0]), second = wave.lanes(step.src[0]);
    const uint64_t first_undefined = wave.undefined(step.dst[0]);
    wave.write_lanes(step.dst[0], second, wave.exec(), wave.undefined(step.src[0]));
    wave.write_lanes(step.src[0], first, wave.exec(), first_undefined);
}

// A lane that is off reads as zero.
void pull(Wave& wave, const Step& step, Reg data, uint64_t undefined, auto source_of) {
    const uint64_t exec = wave.exec();
    Lanes result{};
    for (const unsigned lane : SetBits(exec)) {
        const unsigned source = source_of(lane) % wave_size;
        if (!(exec >> source & 1)) continue;
        result[lane] = wave.lanes(data)[source];
        undefined |= (wave.undefined(data) >> source & 1) << lane;
    }
    wave.write_lanes(step.dst[0], result, exec, undefined);
}

void run_swizzle(Wave& wave, const Step& step) {
    const unsigned pattern = step.mods.offset;
    if (pattern >= 0xc000) fault("the rotating and FFT swizzles are not simulated");
    pull(wave, step, step.src[0], 0, [&](unsigned lane) {
        if (pattern & 0x8000) return (lane & ~3u) + (pattern >> lane % 4 * 2 & 3);
        return (lane & 32) + ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
    });
}

void run_backward_permute(Wave& wave, const Step& step) {
    pull(wave, step, step.src[1], wave.undefined(step.src[0]),
         [&](unsigned lane) { return (wave.lanes(step.src[0])[lane] + step.mods.offset) / 4; });
}

void run_forward_permute(Wave& wave, const Step& step) {
    wave.require_lanes(step.src[0], 1, wave.exec(), "the address");
    Lanes result{};
    uint64_t undefined = 0;
    for (const unsigned lane : SetBits(wave.exec())) {
        const unsigned target = (wave.lanes(step.src[0])[lane] + step.mods.offset) / 4 % wave_size;
        result[target] = wave.lanes(step.src[1])[lane];
        undefined = (undefined & ~lane_bit(target)) | (wave.undefined(step.src[1]) >> lane & 1) << target;
    }
    wave.write_lanes(step.dst[0], result, wave.exec(), undefined);
}

}  // namespace

uint64_t permute(const Modifiers& mods, Wave& wave, Reg from, Lanes& to, uint64_t& lanes) {
    const uint64_t exec = lanes, undefined_before = wave.undefined(from);
    uint64_t undefined = 0;
    to = {};
    for (const unsigned lane : SetBits(exec)) {
        const int source = dpp_source(mods.dpp_control, static_cast<int>(lane));
        const bool valid = source != no_lane && exec >> source & 1;
        const bool enabled = mods.row_mask >> lane / 16 & mods.bank_mask >> lane / 4 % 4 & 1;
        if (!enabled || (!valid && !mods.bound_ctrl)) lanes &= ~lane_bit(lane);
        if (!valid) continue;
        to[lane] = wave.lanes(from)[source];
        undefined |= (undefined_before >> source & 1) << lane;
    }
    return undefined;
}

Handler cross_lane_handler(Opcode opcode) {
    switch (opcode) {
    case Opcode::v_readlane_b32: return run_readlane;
    case Opcode::v_readfirstlane_b32: return run_readfirstlane;
    case Opcode::v_writelane_b32: return run_writelane;
    case Opcode::v_swap_b32: return run_swap;
    case Opcode::ds_swizzle_b32: return run_swizzle;
    case Opcode::ds_bpermute_b32: return run_backward_permute;
    case Opcode::ds_permute_b32: return run_forward_permute;
    default: return nullptr;
    }
}

}  // namespace tepui::sim::amd
