// Runs the workgroups of a dispatch one after another.
#include <algorithm>

#include "hw/adreno/packet.h"
#include "sim/adreno/work.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint32_t most_invocations = 2048;
constexpr uint64_t most_waves = 1 << 26;
constexpr std::byte unwritten_byte{0xa5};

using LocalIds = std::array<Lanes, 3>;

std::vector<LocalIds> number_invocations(const std::array<uint32_t, 3>& size, uint32_t invocations) {
    std::vector<LocalIds> waves(divide_up(invocations, wave_lanes));
    for (uint32_t i = 0; i < invocations; ++i) {
        const uint32_t id[] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
        for (unsigned axis = 0; axis < 3; ++axis) waves[i / wave_lanes][axis][i % wave_lanes] = id[axis];
    }
    return waves;
}

}  // namespace

void dispatch(Machine& machine, const std::array<uint32_t, 3>& groups) {
    const StateRegisters& registers = machine.registers;
    const auto range = registers.get<SpCsNdrange0>();
    const auto inputs = registers.get<SpCsConstConfig0>();
    const std::array size{range.localsizex + 1, range.localsizey + 1, range.localsizez + 1};
    const uint32_t invocations = size[0] * size[1] * size[2];
    if (invocations > most_invocations) fault("a workgroup of {} invocations does not fit a core", invocations);
    if (inputs.wgsizeconstid != unused_register || inputs.wgoffsetconstid != unused_register ||
        registers.get<SpCsWgeCntl>().linearlocalidregid != unused_register)
        fault("the simulator gives a compute shader only its local and workgroup IDs");

    const std::vector<LocalIds> ids = number_invocations(size, invocations);
    const CheckedSize count = CheckedSize(groups[0]) * groups[1] * groups[2];
    if (!(count * ids.size()).at_most(most_waves))
        hang("{} by {} by {} workgroups outlast the timeout", groups[0], groups[1], groups[2]);

    machine.storing_unit = Unit::dispatch_store;
    Shader shader = machine.shader(machine.shader_state(StageKind::compute));
    const std::span<Wave> waves = machine.waves(StageKind::compute, ids.size());
    std::vector<std::byte> shared(size_t{registers.get<SpCsCntl1>().shared_size + 1} << 10);
    for (uint64_t group = 0; group < *count.value(); ++group) {
        const uint64_t row = group / groups[0];
        const std::array id{static_cast<uint32_t>(group % groups[0]), static_cast<uint32_t>(row % groups[1]),
                            static_cast<uint32_t>(row / groups[1])};
        WorkgroupTrace trace(id, size, wave_lanes);
        std::ranges::fill(shared, unwritten_byte);
        for (uint32_t i = 0; i < waves.size(); ++i) {
            shader.start(
                waves[i],
                {.lanes = hw::bit_mask(invocations - i * wave_lanes), .local = shared, .traces = trace.of_wave(i)});
            for (unsigned axis = 0; axis < 3; ++axis) {
                waves[i].set(inputs.wgidconstid + axis, all_lanes_of(id[axis]));
                waves[i].set(inputs.localidregid + axis, ids[i][axis]);
            }
        }
        shader.run(waves);
    }
    machine.counters.add(Statistic::compute_shaders, *count.value() * invocations);
    machine.caches.end_work();
}

}  // namespace tepui::sim::adreno
