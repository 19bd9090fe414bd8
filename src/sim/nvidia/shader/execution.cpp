#include "sim/nvidia/shader/execution.h"

#include <utility>

#include "sim/node/fault.h"

namespace tepui::sim::nvidia {

Lanes& Execution::read(unsigned source, unsigned word) {
    const isa::Operand& operand = step.src[source];
    Lanes& values = sources_[source];
    if (operand.file == isa::File::immediate) {
        values.fill(operand.value);
    } else if (operand.file == isa::File::constant && step.opcode != isa::Opcode::ldc) {
        values.fill(context.constant(operand.bank, operand.value + 4 * word));
    } else {
        const Register& from = peek(source, word);
        defined &= from.defined;
        values = from.lanes;
    }
    return values;
}

void Execution::write(const Lanes& values, unsigned word, unsigned result) {
    if (step.dst[result].reg == isa::rz) return;
    Register& to = warp.registers[step.dst[result].reg + word];
    to.defined = (to.defined & ~lanes) | (defined & lanes);
    if (lanes == all_lanes)
        to.lanes = values;
    else
        for_each_lane(lanes, [&](unsigned lane) { to.lanes[lane] = values[lane]; });
}

void Execution::write_predicate(unsigned result, LaneMask value) {
    const isa::Operand& operand = step.dst[result];
    if (!operand || operand.reg == isa::pt) return;
    Predicate& to = warp.predicates[operand.reg];
    to = {(to.lanes & ~lanes) | (value & lanes), (to.defined & ~lanes) | (defined & lanes)};
}

void Execution::require_defined(const char* what) const {
    const LaneMask unsure = warp.active & ~warp.predicates[step.guard.reg].defined;
    if (const LaneMask bad = ((lanes & ~defined) | unsure) & ~warp.helpers)
        fault("in lane {}, {} depends on a register that nothing has written", std::countr_zero(bad), what);
}

void finish_comparison(Execution& run, LaneMask passed) {
    const isa::Logic combine = run[isa::mod::combine];
    const LaneMask other = run.test(run.step.src[2]), result = apply(combine, passed, other);
    if (run.step.dst[0].file == isa::File::predicate) {
        run.write_predicate(0, result);
        run.write_predicate(1, apply(combine, ~passed, other));
        return;
    }
    const uint32_t truth = run[isa::mod::as_float] ? std::bit_cast<uint32_t>(1.0F) : ~0U;
    run.compute([&](unsigned lane) { return has_lane(result, lane) ? truth : 0; });
}

void finish_selection(Execution& run, LaneMask first) {
    const LaneMask condition = std::exchange(run.defined, all_lanes);
    const Lanes& a = run.read(0);
    const LaneMask a_defined = std::exchange(run.defined, all_lanes);
    const Lanes& b = run.read(1);
    run.defined = condition & ((a_defined & first) | (run.defined & ~first));
    run.compute([&](unsigned lane) { return has_lane(first, lane) ? a[lane] : b[lane]; });
}

}  // namespace tepui::sim::nvidia
