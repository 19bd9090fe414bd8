// What TEPUI_TRACE shows of a wave.
#include "hw/amd/disassemble.h"
#include "sim/amd/shader/step.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

void show(Trace& trace, Wave& wave, Reg reg) {
    const bool is_vector = reg >= reg::vgpr0;
    if (is_vector ? wave.undefined(reg) >> trace.lane & 1 : reg >= wave.sgprs.size() || wave.undefined_bits[reg] == ~0U)
        return;
    trace.result(to_text(reg, 1), is_vector ? wave.lanes(reg)[trace.lane] : wave.sgprs[reg]);
}

}  // namespace

void trace_inputs(Wave& wave) {
    constexpr unsigned most_sgprs = 48;
    for (Trace& trace : wave.traces) {
        for (unsigned i = 0; i < most_sgprs; ++i) show(trace, wave, sgpr(i));
        for (unsigned i = 0; i < wave.group.launch.vgprs; ++i) show(trace, wave, reg::vgpr0 + i);
        trace.end_inputs();
    }
}

void trace_step(Wave& wave, const Step& step, uint64_t exec) {
    for (Trace& trace : wave.traces) {
        if (trace.is_full()) continue;
        for (unsigned result = 0; result < std::size(step.dst); ++result)
            for (unsigned i = 0; i < dst_dwords(step, result); ++i) show(trace, wave, step.dst[result] + i);
        const bool is_scalar = step.row.encoding <= Encoding::smem;
        trace.instruction(step.address - wave.group.launch.address, to_text(step), is_scalar || exec >> trace.lane & 1);
    }
}

}  // namespace tepui::sim::amd
