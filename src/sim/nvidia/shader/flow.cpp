// Branches, and the stack on which lanes that part wait for each other.
#include <algorithm>

#include "sim/node/fault.h"
#include "sim/nvidia/shader/execution.h"

namespace tepui::sim::nvidia {
namespace {

using isa::Opcode;
using Kind = Token::Kind;

constexpr size_t deepest_stack = 1024;

void push(WarpState& warp, Kind kind, uint32_t address, LaneMask lanes) {
    if (warp.stack.size() == deepest_stack) fault("the warp's stack has overflowed: something pushes and never pops");
    warp.stack.push_back({kind, address, lanes});
}

// Stops these lanes. If no others run, the stack says which go on.
void stop(WarpState& warp, LaneMask lanes) {
    warp.active &= ~lanes;
    while (warp.active == 0 && !warp.stack.empty()) {
        const Token token = warp.stack.back();
        warp.stack.pop_back();
        if (token.kind <= Kind::ret) warp.waiting[static_cast<unsigned>(token.kind)] &= ~token.lanes;
        warp.active = token.lanes & ~(warp.exited | warp.waiting[0] | warp.waiting[1] | warp.waiting[2]);
        warp.next = token.address;
    }
}

void wait_for(Execution& run, Kind kind, const char* pusher) {
    WarpState& warp = run.warp;
    const auto awaits = [&](const Token& token) { return token.kind == kind && (run.lanes & ~token.lanes) == 0; };
    if (std::none_of(warp.stack.rbegin(), warp.stack.rend(), awaits)) fault("no {} has given it a target", pusher);
    if (kind != Kind::sync) warp.waiting[static_cast<unsigned>(kind)] |= run.lanes;
    stop(warp, run.lanes);
}

void end(WarpState& warp, LaneMask lanes) {
    warp.exited |= lanes;
    stop(warp, lanes);
}

void check_last_vertex(const Execution& run) {
    for_each_lane(run.lanes, [&](unsigned lane) {
        if (run.warp.registers[0].lanes[lane] != run.warp.emitted[lane])
            fault("a geometry shader must end with what the last OUT gave in R0");
    });
}

}  // namespace

void execute_flow(Execution& run) {
    WarpState& warp = run.warp;
    const Step& step = run.step;
    const uint32_t following = warp.next, target = following + step.src[0].value;
    if (warp.before_quads && step.opcode != Opcode::ram) fault("control flow must not come between SAM and RAM");
    switch (step.opcode) {
    case Opcode::bra:
        if (run.lanes != warp.active) push(warp, Kind::branch, following, warp.active & ~run.lanes);
        warp.active = run.lanes;
        warp.next = target;
        return;
    case Opcode::ssy: return push(warp, Kind::sync, target, warp.active);
    case Opcode::pbk: return push(warp, Kind::brk, target, warp.active);
    case Opcode::pcnt: return push(warp, Kind::cont, target, warp.active);
    case Opcode::pret: return push(warp, Kind::ret, target, warp.active);
    case Opcode::cal:
    case Opcode::jcal:
        push(warp, Kind::ret, following, warp.active);
        warp.next = step.opcode == Opcode::cal ? target : step.src[0].value;
        return;
    case Opcode::sync: return wait_for(run, Kind::sync, "SSY");
    case Opcode::brk: return wait_for(run, Kind::brk, "PBK");
    case Opcode::cont: return wait_for(run, Kind::cont, "PCNT");
    case Opcode::ret: return wait_for(run, Kind::ret, "call");
    case Opcode::exit:
        if (run.context.state.stage == Stage::geometry) check_last_vertex(run);
        return end(warp, run.lanes);
    case Opcode::kil:
        if (run.context.state.stage != Stage::pixel || !run.context.state.may_kill)
            fault("only a pixel shader whose header says so may kill");
        // The lanes go on as helpers, for as long as their quad has another.
        warp.helpers |= run.lanes;
        return end(warp, ~whole_quads(warp.launch.lanes & ~warp.helpers));
    case Opcode::sam:
        warp.before_quads = warp.active;
        warp.active = whole_quads(warp.active);
        return;
    default:
        if (!warp.before_quads) fault("no SAM has come before it");
        warp.active = *warp.before_quads;
        warp.before_quads.reset();
    }
}

}  // namespace tepui::sim::nvidia
