#include "sim/amd/shader/compute_unit.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <unordered_map>

#include "hw/amd/disassemble.h"
#include "sim/amd/shader/step.h"
#include "sim/node/fault.h"
#include "util/arithmetic.h"
#include "util/float_mode.h"

namespace tepui::sim::amd {
namespace {

constexpr unsigned most_waves = 16;
// Waves take turns, so that one may spin on what another will write.
constexpr uint64_t instructions_in_a_turn = 4096;

std::string place_of(const hw::amd::Instruction& instruction, uint64_t address, const Launch& launch) {
    return fmt::format("`{}` at {:#x} (shader + {:#x})", to_text(instruction), address, address - launch.address);
}

}  // namespace

void WaveSetup::set_sgpr(unsigned index, uint32_t value) { wave_.write(hw::amd::sgpr(index), 1, {value}); }

Lanes& WaveSetup::set_vgpr(unsigned index, uint64_t lanes) {
    wave_.undefined_lanes[index] = ~lanes;
    return wave_.vgprs[index];
}

void WaveSetup::set_exec(uint64_t lanes) { wave_.write(hw::amd::reg::exec, 2, {lanes}); }

void WaveSetup::set_traces(std::span<Trace> traces) { wave_.traces = traces; }

void WaveSetup::set_interpolants(const std::array<const Interpolant*, 16>& of_quad, unsigned count,
                                 uint32_t primitive_mask) {
    wave_.interpolants = of_quad;
    wave_.interpolant_count = count;
    wave_.primitive_mask = primitive_mask;
}

struct ComputeUnit::State {
    Step& step_at(uint64_t address);
    uint64_t take_turn(Wave& wave);

    Workgroup group;
    std::deque<Wave> waves;
    std::unordered_map<uint64_t, Step> code;
};

// Only what runs is fetched: constants may follow the code, and the mapping may end with it.
Step& ComputeUnit::State::step_at(uint64_t address) {
    if (const auto known = code.find(address); known != code.end()) return known->second;
    std::array<uint32_t, 2> words{};
    std::optional<hw::amd::Instruction> instruction;
    const auto fetch = [&] {
        for (size_t count = 1; count <= 2 && !instruction; ++count) {
            std::memcpy(words.data(), group.access(address, 4 * count, {MemoryPath::instruction, true}), 4 * count);
            instruction = hw::amd::decode(std::span(words).first(count));
        }
        if (!instruction) fault("{:#010x} {:#010x} is no known instruction", words[0], words[1]);
    };
    locate(fetch, [&] { return fmt::format("the shader code at {:#x}", address); });
    return locate([&]() -> Step& { return code.try_emplace(address, *instruction, address).first->second; },
                  [&] { return place_of(*instruction, address, group.launch); });
}

// Returns how many instructions ran.
uint64_t ComputeUnit::State::take_turn(Wave& wave) {
    const Launch& launch = group.launch;
    Step* step = &step_at(wave.pc);
    for (uint64_t count = 1;; ++count) {
        const auto execute = [&] {
            if (step->vgprs_needed > launch.vgprs) fault("the wave has only {} VGPRs", launch.vgprs);
            if (step->sgprs_needed > launch.sgprs) fault("the wave has only {} SGPRs", launch.sgprs);
            const uint64_t exec = wave.exec();
            wave.hazards.issue(step->footprint, exec);
            wave.pc = step->end;
            step->run(wave, *step);
            if (!wave.traces.empty()) trace_step(wave, *step, exec);
        };
        locate(execute, [&] { return place_of(*step, step->address, launch); });
        if (wave.state != Wave::State::running || count == instructions_in_a_turn) return count;
        Step*& next = step->successors[wave.pc != step->end];
        if (!next || next->address != wave.pc) next = &step_at(wave.pc);
        step = next;
    }
}

ComputeUnit::ComputeUnit(ShaderBus& bus, const AddressConfig& config) : state_(new State{.group = {bus, config}}) {}

ComputeUnit::~ComputeUnit() = default;

void ComputeUnit::forget_code() { state_->code.clear(); }

void ComputeUnit::begin(const Launch& launch, unsigned waves) {
    if (waves > most_waves) fault("a workgroup has {} waves, and at most {} fit", waves, most_waves);
    Workgroup& group = state_->group;
    group.launch = launch;
    group.launch.vgprs = std::min(launch.vgprs, 256u);
    group.waves = waves;
    group.lds.assign(align_up(launch.lds_bytes, 4), static_cast<uint8_t>(poison));
    group.lds_defined.assign(group.lds.size() / 4, false);
    while (state_->waves.size() < waves) state_->waves.emplace_back(group, state_->waves.size());
    for (unsigned index = 0; index < waves; ++index) state_->waves[index].reset();
}

WaveSetup ComputeUnit::wave(unsigned index) { return WaveSetup(state_->waves[index]); }

void ComputeUnit::run() {
    const DefaultFloatMode float_mode;
    const Workgroup& group = state_->group;
    const auto first = state_->waves.begin(), last = first + group.waves;
    const auto any_is = [&](Wave::State state) {
        return std::any_of(first, last, [&](const Wave& wave) { return wave.state == state; });
    };
    for (auto wave = first; wave != last; ++wave) {
        wave->helpers = ~wave->exec();
        trace_inputs(*wave);
    }

    uint64_t spent = 0;
    while (any_is(Wave::State::running)) {
        for (auto wave = first; wave != last; ++wave) {
            if (wave->state == Wave::State::running) spent += state_->take_turn(*wave);
            if (spent > group.launch.budget)
                hang("the shader at {:#x} has not ended within its budget of {} instructions", group.launch.address,
                     group.launch.budget);
        }
        if (any_is(Wave::State::running)) continue;
        // A barrier does not wait for waves that have ended.
        for (auto wave = first; wave != last; ++wave) {
            if (wave->state == Wave::State::at_barrier) wave->state = Wave::State::running;
        }
    }
}

}  // namespace tepui::sim::amd
