#include "sim/amd/compute.h"

#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;
using Extent = std::array<uint32_t, 3>;

constexpr uint64_t most_threads = 1024, most_groups = 1 << 26;

class Dispatch final : WaveListener {
public:
    explicit Dispatch(Machine& machine)
        : machine_(machine), program_(machine, Stage::compute), resources_(machine.registers.get<ComputePgmRsrc2>()) {}

    void run_group(const Extent& group, const Extent& size) {
        if (size != size_) number_threads(size);
        const unsigned waves = thread_ids_.size();
        WorkgroupTrace trace(group, size, wave_size);
        machine_.launcher.begin(program_, waves, *this);
        for (unsigned i = 0; i < waves; ++i) {
            WaveSetup wave = machine_.launcher.wave(i);
            unsigned sgpr = program_.load_user_data(wave);
            if (resources_.tgid_x_en) wave.set_sgpr(sgpr++, group[0]);
            if (resources_.tgid_y_en) wave.set_sgpr(sgpr++, group[1]);
            if (resources_.tgid_z_en) wave.set_sgpr(sgpr++, group[2]);
            if (resources_.tg_size_en) wave.set_sgpr(sgpr++, waves | i << 6 | uint32_t{i == 0} << 31);
            program_.load_scratch_offset(wave, sgpr, i);
            const uint64_t lanes = first_lanes(threads_ - i * wave_size);
            for (unsigned axis = 0; axis <= std::min(resources_.tidig_comp_cnt, 2U); ++axis)
                wave.set_vgpr(axis, lanes) = thread_ids_[i][axis];
            wave.set_exec(lanes);
            wave.set_traces(trace.of_wave(i));
        }
        machine_.launcher.run();
        machine_.statistics.compute_invocations += threads_;
    }

private:
    void number_threads(const Extent& size) {
        size_ = size;
        threads_ = uint64_t{size[0]} * size[1] * size[2];
        if (threads_ == 0 || threads_ > most_threads)
            fault("a workgroup of {} by {} by {} threads", size[0], size[1], size[2]);
        thread_ids_.resize(divide_up(threads_, wave_size));
        for (uint32_t i = 0; i < threads_; ++i) {
            auto& ids = thread_ids_[i / wave_size];
            ids[0][i % wave_size] = i % size[0];
            ids[1][i % wave_size] = i / size[0] % size[1];
            ids[2][i % wave_size] = i / size[0] / size[1];
        }
    }

    Machine& machine_;
    Program program_;
    ComputePgmRsrc2 resources_;
    Extent size_{~0U};
    uint64_t threads_ = 0;
    std::vector<std::array<Lanes, 3>> thread_ids_;  // by wave
};

}  // namespace

void dispatch(Machine& machine, const DispatchDirect& packet) {
    const RegisterFile& registers = machine.registers;
    if (!packet.compute_shader_en) fault("compute_shader_en is not set");
    const Extent end{packet.x, packet.y, packet.z};
    Extent start{}, full{}, last{};
    CheckedSize groups = 1;
    for (unsigned axis = 0; axis < 3; ++axis) {
        if (!packet.force_start_at_000) start[axis] = registers.get<ComputeStart>(axis).value;
        if (start[axis] >= end[axis]) return;
        groups = groups * (end[axis] - start[axis]);
        const auto threads = registers.get<ComputeNumThread>(axis);
        full[axis] = threads.num_thread_full;
        last[axis] = packet.partial_tg_en ? threads.num_thread_partial : threads.num_thread_full;
    }
    if (!groups.at_most(most_groups)) hang("{} by {} by {} workgroups outlast the timeout", end[0], end[1], end[2]);
    if (!(registers.get<ComputeStaticThreadMgmtSe0>().sh0_cu_en & machine.chip.compute_units))
        hang("COMPUTE_STATIC_THREAD_MGMT_SE0 enables no compute unit");

    Dispatch work(machine);
    Extent group;
    const auto size = [&](unsigned axis) { return group[axis] + 1 == end[axis] ? last[axis] : full[axis]; };
    for (group[2] = start[2]; group[2] < end[2]; ++group[2])
        for (group[1] = start[1]; group[1] < end[1]; ++group[1])
            for (group[0] = start[0]; group[0] < end[0]; ++group[0]) work.run_group(group, {size(0), size(1), size(2)});
}

}  // namespace tepui::sim::amd
