#include "sim/nvidia/shader/shader.h"

#include <algorithm>
#include <utility>

#include "hw/nvidia/disassemble.h"
#include "sim/node/fault.h"
#include "sim/nvidia/shader/execution.h"

namespace tepui::sim::nvidia {
namespace {

using isa::Opcode;

// By the order of opcodes.inc.
void dispatch(Execution& run) {
    const Opcode opcode = run.step.opcode;
    if (opcode < Opcode::fadd) return execute_lanes(run);
    if (opcode < Opcode::f2f) return execute_float(run);
    if (opcode < Opcode::iadd) return execute_conversion(run);
    if (opcode < Opcode::shfl) return execute_integer(run);
    if (opcode < Opcode::ldc) return execute_lanes(run);
    if (opcode < Opcode::ald) return execute_memory(run);
    if (opcode < Opcode::tex) return execute_attribute(run);
    if (opcode < Opcode::suld) return execute_texture(run);
    if (opcode < Opcode::bra) return execute_surface(run);
    execute_flow(run);
}

void trace_step(const Context& context, const WarpState& warp, const Step& step, LaneMask lanes) {
    for (Trace& trace : warp.launch.traces) {
        if (trace.is_full()) continue;
        for (size_t result = 0; result < step.dst.size(); ++result) {
            const isa::Operand& to = step.dst[result];
            if (to.file == isa::File::predicate && to.reg != isa::pt)
                trace.result(fmt::format("P{}", to.reg), has_lane(warp.predicates[to.reg].lanes, trace.lane));
            for (unsigned i = 0; to.file == isa::File::gpr && to.reg != isa::rz && i < step.counts[result]; ++i)
                trace.result(fmt::format("R{}", to.reg + i), warp.registers[to.reg + i].lanes[trace.lane]);
        }
        const uint32_t offset = step.address - context.state.entry;
        trace.instruction(offset, isa::disassemble(step.word, offset), has_lane(lanes, trace.lane));
    }
}

void execute(Context& context, WarpState& warp, const Step& step) {
    if (++warp.executed > context.state.budget)
        hang("the warp has run {} instructions and not ended", context.state.budget);
    Execution run(context, warp, step);
    warp.scoreboard.issue(step, run.lanes);
    warp.next = step.address + 8;
    if (isa::is_flow(step.opcode)) run.require_defined("the branch");
    const LaneMask lanes = run.lanes;
    if (lanes != 0) dispatch(run);
    if (!warp.launch.traces.empty()) trace_step(context, warp, step, lanes);
}

// To its end, or to a barrier.
void advance(Context& context, WarpState& warp) {
    warp.at_barrier = false;
    while (warp.active != 0 && !warp.at_barrier) {
        for (const Step& step : context.block_at(warp.next))
            locate([&] { execute(context, warp, step); }, [&] { return context.describe(step.word, step.address); });
    }
}

}  // namespace

Warp::Warp() : state_(std::make_unique<WarpState>()) {}
Warp::Warp(Warp&&) noexcept = default;
Warp::~Warp() = default;

const Lanes& Warp::get(unsigned reg) const { return state_->registers.at(reg).lanes; }
LaneMask Warp::defined(unsigned reg) const {
    return reg < state_->register_count ? state_->registers.at(reg).defined : 0;
}
LaneMask Warp::survivors() const { return state_->launch.lanes & ~state_->helpers; }

Shader::Shader(ShaderMemory& memory, Textures& textures, const ShaderState& state)
    : context_(std::make_unique<Context>(memory, textures, state)) {
    if (state.entry % isa::group_bytes != 0)
        fault("a shader's code starts at {:#x}, which is not at a control word", state.entry);
}

Shader::~Shader() = default;

void Shader::start(Warp& warp, const Launch& launch) {
    const ShaderState& state = context_->state;
    WarpState& to = *warp.state_;
    Register unwritten{};
    unwritten.lanes.fill(poison);
    std::fill_n(to.registers.begin(), std::min<unsigned>(state.registers, isa::rz), unwritten);
    to.register_count = state.registers;
    to.registers[isa::rz] = {{}, all_lanes};
    to.predicates = {};
    to.predicates[isa::pt] = {all_lanes, all_lanes};
    to.flags_defined = 0;
    to.local.assign(state.local_bytes / 4, unwritten);

    to.launch = launch;
    to.next = state.entry;
    to.active = launch.lanes;
    to.helpers = launch.helpers;
    to.exited = to.executed = 0;
    to.waiting = {};
    to.emitted = {};
    to.before_quads.reset();
    to.stack.clear();
    to.scoreboard.reset(state.registers);
}

void Shader::run(Warp& warp) { run({&warp, 1}); }

void Shader::run(std::span<Warp> workgroup) {
    for (bool running = true; std::exchange(running, false);) {
        for (Warp& warp : workgroup) {
            advance(*context_, *warp.state_);
            running |= warp.state_->active != 0;
        }
    }
}

}  // namespace tepui::sim::nvidia
