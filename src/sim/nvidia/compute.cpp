#include "sim/nvidia/compute.h"

#include <algorithm>

#include "sim/nvidia/program.h"
#include "util/arithmetic.h"

namespace tepui::sim::nvidia {
namespace {

constexpr uint64_t most_threads = uint64_t{1} << 32;

void check_resources(const Machine& machine, const nv::LaunchDescriptor& launch, uint64_t threads) {
    if (threads == 0 || threads > 1024 || launch.threads_z > 64) fault("a workgroup cannot have {} threads", threads);
    const uint64_t registers = align_up<uint64_t>(threads, warp_lanes) * align_up(launch.registers, 8);
    if (registers > (machine.chip.compatible ? 32768 : 65536)) fault("a workgroup needs {} registers", registers);
    if (launch.shared_bytes % 256 != 0 || launch.shared_bytes > std::min(launch.l1_configuration, 3U) << 14)
        fault("{} bytes of shared memory do not suit the L1 configuration", launch.shared_bytes);
    if (launch.local_bytes == 0) return;
    const MethodState& methods = machine.methods;
    const uint64_t each =
        std::min(methods.get<nv::ComputeLocalMemoryPerSm>(0).size, methods.get<nv::ComputeLocalMemoryPerSm>(1).size);
    check_local_memory(machine, methods.get<nv::ComputeLocalMemory>().address, each * machine.chip.multiprocessors,
                       launch.local_bytes);
}

}  // namespace

void dispatch(Machine& machine) {
    const MethodState& methods = machine.methods;
    const auto words = machine.read<std::array<uint32_t, nv::LaunchDescriptor::dwords>>(
        Unit::front_end, methods.get<nv::ComputeDescriptor>().address);
    const auto launch = nv::LaunchDescriptor::unpack(words);
    machine.caches.pass(launch.invalidate_headers * step::headers | launch.invalidate_samplers * step::samplers |
                        launch.invalidate_textures * step::textures | launch.invalidate_constants * step::constants |
                        launch.invalidate_instructions * step::instructions);

    const uint64_t threads = uint64_t{launch.threads_x} * launch.threads_y * launch.threads_z;
    const uint64_t groups = uint64_t{launch.grid_x} * launch.grid_y * launch.grid_z;
    check_resources(machine, launch, threads);
    if (groups > most_threads / threads) hang("{} workgroups outlast the timeout", groups);

    ConstantBanks banks;
    for (const unsigned index : SetBits(launch.valid_banks)) {
        const auto bank = nv::LaunchBank::from(&words[nv::launch_banks_start + index * nv::LaunchBank::dwords]);
        if (bank.address % 256 != 0) fault("constant bank {} does not start at a multiple of 256", index);
        banks[index] = {bank.address, bank.size};
    }
    Program program(machine,
                    {.stage = Stage::compute,
                     .code_base = methods.get<nv::ComputeProgramRegion>().address,
                     .entry = launch.program_offset,
                     .registers = launch.registers,
                     .local_bytes = launch.local_bytes,
                     .texture_bank = methods.get<nv::ComputeBindlessTexture>().bank,
                     .has_sqrt = machine.chip.is_second_generation()},
                    banks);

    const size_t count = divide_up<uint64_t>(threads, warp_lanes);
    if (machine.warps.size() < count) machine.warps.resize(count);
    const auto warps = std::span(machine.warps).first(count);
    std::vector<std::byte> shared(launch.shared_bytes);
    for (uint64_t group = 0; group < groups; ++group) {
        const uint64_t row = group / launch.grid_x;
        const std::array id{static_cast<uint32_t>(group % launch.grid_x), static_cast<uint32_t>(row % launch.grid_y),
                            static_cast<uint32_t>(row / launch.grid_y)};
        const std::array size{launch.threads_x, launch.threads_y, launch.threads_z};
        WorkgroupTrace trace(id, size, warp_lanes);
        std::ranges::fill(shared, std::byte{0xcd});
        for (uint32_t first = 0; first < threads; first += warp_lanes)
            program.shader().start(warps[first / warp_lanes], {.lanes = low_bits(threads - first),
                                                               .shared = shared,
                                                               .workgroup = id,
                                                               .workgroup_size = size,
                                                               .first_thread = first,
                                                               .traces = trace.of_wave(first / warp_lanes)});
        program.shader().run(warps);
    }
}

}  // namespace tepui::sim::nvidia
