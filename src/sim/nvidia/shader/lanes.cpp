// Moves, special registers, and what passes between lanes.
#include "sim/node/fault.h"
#include "sim/nvidia/shader/execution.h"

namespace tepui::sim::nvidia {
namespace {

using isa::Opcode;
namespace mod = isa::mod;

uint32_t special(const Execution& run, isa::Special which, unsigned lane_index) {
    using enum isa::Special;
    const Launch& launch = run.warp.launch;
    const ShaderState& state = run.context.state;
    const uint32_t index = launch.first_thread + lane_index, row = index / launch.workgroup_size[0];
    const uint32_t x = index % launch.workgroup_size[0], y = row % launch.workgroup_size[1],
                   z = row / launch.workgroup_size[1];
    const uint32_t self = 1U << lane_index;
    switch (which) {
    case lane: return lane_index;
    case primitive_type: return state.vertices << 8;
    case invocation: return state.stage == Stage::control ? lane_index : launch.invocation;
    case y_direction: return std::bit_cast<uint32_t>(state.y_negated ? -1.0F : 1.0F);
    case helper: return has_lane(run.warp.helpers, lane_index) ? ~0U : 0;
    case invocation_info: return state.vertices << 16 | lane_index;
    case thread: return z << 26 | y << 16 | x;
    case thread_x: return x;
    case thread_y: return y;
    case thread_z: return z;
    case workgroup_x: return launch.workgroup[0];
    case workgroup_y: return launch.workgroup[1];
    case workgroup_z: return launch.workgroup[2];
    case lanes_equal: return self;
    case lanes_less: return self - 1;
    case lanes_less_equal: return self | (self - 1);
    case lanes_greater: return ~(self | (self - 1));
    case lanes_greater_equal: return ~(self - 1);
    case clock_low: return run.warp.scoreboard.cycle();
    case clock_high: return 0;
    }
    fault("this special register is unknown");
}

// The third source has the lanes' segment as a mask in bits 8 to 12, and its bound in bits 0 to 4.
void shuffle(Execution& run) {
    const Register& from = run.peek(0);
    const Lanes &b = run.read(1), &c = run.read(2);
    Lanes result;
    LaneMask in_range = 0, defined = 0;
    for (int i = 0; i < static_cast<int>(warp_lanes); ++i) {
        const int segment = static_cast<int>(c[i] >> 8 & 31), amount = static_cast<int>(b[i] & 31);
        const int first = i & segment, bound = first | (static_cast<int>(c[i] & 31) & ~segment);
        const std::array<int, 4> sources{first | (amount & ~segment), i - amount, i + amount, i ^ amount};
        const int wanted = sources[static_cast<unsigned>(run[mod::shuffle])];
        const bool valid = run[mod::shuffle] == isa::Shuffle::up ? wanted >= bound : wanted <= bound;
        const int source = valid ? wanted : i;
        result[i] = from.lanes[source];
        in_range |= static_cast<LaneMask>(valid) << i;
        defined |= (from.defined >> source & 1) << i;
    }
    run.write_predicate(1, in_range);
    run.defined &= defined;
    run.write(result);
}

void vote(Execution& run) {
    const LaneMask ayes = run.test(run.step.src[0]) & run.lanes;
    run.defined = (run.lanes & ~run.defined) == 0 ? all_lanes : 0;
    const std::array<bool, 3> verdicts{ayes == run.lanes, ayes != 0, ayes == run.lanes || ayes == 0};
    run.compute([&](unsigned) { return ayes; });
    run.write_predicate(1, verdicts[static_cast<unsigned>(run[mod::vote])] ? all_lanes : 0);
}

}  // namespace

void execute_lanes(Execution& run) {
    const Step& step = run.step;
    switch (step.opcode) {
    case Opcode::nop: return;
    case Opcode::mov: run.lanes &= step.src[1].value * 0x11111111; return run.write(run.read(0));
    case Opcode::sel: return finish_selection(run, run.test(step.src[2]));
    case Opcode::shfl: return shuffle(run);
    case Opcode::vote: return vote(run);
    default:
        return run.compute(
            [&](unsigned lane) { return special(run, static_cast<isa::Special>(step.src[0].value), lane); });
    }
}

}  // namespace tepui::sim::nvidia
