// A wave's ends in the graphics pipeline: interpolation brings values in, and exports take them out.
#include <cmath>

#include "sim/amd/shader/step.h"
#include "sim/node/fault.h"
#include "sim/reference/texel.h"

namespace tepui::sim::amd {

using namespace hw::amd;

void run_interpolation(Wave& wave, const Step& step) {
    const Modifiers& mods = step.mods;
    if (mods.attribute >= wave.interpolant_count) fault("the wave has only {} attributes", wave.interpolant_count);
    if (wave.require(reg::m0, Type::s32, "the primitive mask") != wave.primitive_mask)
        fault("M0 does not hold the wave's primitive mask");

    const bool moves = step.opcode == Opcode::v_interp_mov_f32, second = step.opcode == Opcode::v_interp_p2_f32;
    if (moves && mods.offset > static_cast<int>(Parameter::p0)) fault("there is no parameter {}", mods.offset);
    uint64_t undefined = (moves ? 0 : wave.undefined(step.src[0])) | (second ? wave.undefined(step.dst[0]) : 0);
    Lanes result{};
    for (unsigned first = 0; first < wave_size; first += 4) {
        if (!wave.interpolants[first / 4]) {
            undefined |= uint64_t{15} << first;
            continue;
        }
        const Interpolant& attribute = wave.interpolants[first / 4][mods.attribute];
        const uint32_t parameters[] = {attribute.p10[mods.channel], attribute.p20[mods.channel],
                                       attribute.p0[mods.channel]};
        for (unsigned lane = first; lane < first + 4; ++lane) {
            if (moves) {
                result[lane] = parameters[mods.offset];
                continue;
            }
            const double base = as_float(second ? wave.lanes(step.dst[0])[lane] : parameters[2]);
            const double weight = as_float(wave.lanes(step.src[0])[lane]);
            result[lane] = as_bits(static_cast<float>(base + weight * as_float(parameters[second])));
        }
    }
    wave.write_lanes(step.dst[0], result, wave.exec(), undefined);
}

void run_export(Wave& wave, const Step& step) {
    const Modifiers& mods = step.mods;
    Export data{mods.target, mods.dmask, mods.compressed, mods.done, mods.valid_mask, wave.exec()};
    for (unsigned index = 0; index < 4; ++index) {
        if (step.src[index] == reg::none) continue;
        data.data[index] = &wave.lanes(step.src[index]);
        data.undefined[index] = wave.undefined(step.src[index]) & data.exec;
    }
    wave.group.bus.receive_export(wave.index, data);
}

}  // namespace tepui::sim::amd
