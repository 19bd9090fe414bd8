#include "sim/adreno/shader/shader.h"

#include <algorithm>

#include "sim/adreno/shader/issue.h"

namespace tepui::sim::adreno {
namespace {

using hw::adreno::no_register;

RegisterFile::Place interface_place(const WaveState& wave, Register reg) {
    const auto place = wave.registers.place(reg);
    if (!place)
        fault("{} shader at {:#x}: {}, an input or output, is beyond its register footprint", wave.stage->state.stage,
              wave.stage->state.address, name_of(reg));
    return *place;
}

void set_input(WaveState& wave, Register reg, unsigned lane, uint32_t value) {
    if (reg.number >= no_register) return;
    const RegisterFile::Place place = interface_place(wave, reg);
    const LaneMask lanes = is_shared(reg) ? ~LaneMask{0} : LaneMask{1} << lane;
    const unsigned shift = place.first_cell % 2 * 16;
    Lanes& row = wave.registers.row(place);
    for (const unsigned each : SetBits(lanes))
        row[each] = reg.half ? (row[each] & ~(0xffffU << shift)) | value << shift : value;
    for (Cell& cell : wave.registers.cells(place)) cell.defined |= lanes;
    for (Trace& trace : wave.launch.traces)
        if (trace.lane == lane) trace.result(name_of(reg), value, reg.half ? 16 : 32);
}

// Components that the shader does not write may lie beyond its registers.
std::optional<RegisterFile::Place> output_place(const WaveState& wave, Register reg, LaneMask lanes) {
    const auto place = wave.registers.place(reg);
    if (!place) return std::nullopt;
    for (const Cell& cell : wave.registers.cells(*place)) {
        if ((cell.written_until_ss | cell.written_until_sy) & lanes)
            fault("{}: missing ({}): the shader ends before this result reaches the output {}",
                  describe_instruction(*wave.stage, cell.writer), cell.written_until_ss ? "ss" : "sy", name_of(reg));
    }
    return place;
}

uint32_t output(const WaveState& wave, Register reg, unsigned lane) {
    const auto place = output_place(wave, reg, LaneMask{1} << lane);
    return place ? wave.registers.row(*place)[lane] >> (place->first_cell % 2 * 16) : 0;
}

}  // namespace

Wave::Wave() : state_(std::make_unique<WaveState>()) {}
Wave::Wave(Wave&&) noexcept = default;
Wave::~Wave() = default;

void Wave::set(unsigned reg, unsigned lane, uint32_t value) {
    set_input(*state_, {static_cast<int>(reg), false}, lane, value);
}

void Wave::set_half(unsigned reg, unsigned lane, uint16_t value) {
    set_input(*state_, {static_cast<int>(reg), true}, lane, value);
}

void Wave::set(unsigned reg, const Lanes& values) {
    if (reg >= no_register) return;
    const RegisterFile::Place place = interface_place(*state_, {static_cast<int>(reg), false});
    state_->registers.row(place) = values;
    for (Cell& cell : state_->registers.cells(place)) cell.defined = ~LaneMask{0};
    for (Trace& trace : state_->launch.traces)
        trace.result(name_of({static_cast<int>(reg), false}), values[trace.lane]);
}

void Wave::set_half(unsigned reg, const Lanes& values) {
    for (unsigned lane = 0; lane < wave_lanes; ++lane) set_half(reg, lane, values[lane]);
}

void Wave::get(unsigned reg, bool half, Lanes& values) const {
    const auto place = output_place(*state_, {static_cast<int>(reg), half}, state_->launch.lanes & ~state_->helpers);
    if (!place) return values.fill(0);
    values = state_->registers.row(*place);
    if (half)
        for (uint32_t& value : values) value = value >> (place->first_cell % 2 * 16) & 0xffff;
}

uint32_t Wave::get(unsigned reg, unsigned lane) const { return output(*state_, {static_cast<int>(reg), false}, lane); }

uint16_t Wave::get_half(unsigned reg, unsigned lane) const {
    return output(*state_, {static_cast<int>(reg), true}, lane);
}

LaneMask Wave::defined(unsigned reg, bool half) const {
    const auto place = state_->registers.place({static_cast<int>(reg), half});
    if (!place) return 0;
    const std::span<const Cell> cells = state_->registers.cells(*place);
    return cells.front().defined & cells.back().defined;
}

LaneMask Wave::survivors() const { return state_->launch.lanes & ~state_->killed; }
bool Wave::chained() const { return state_->chained; }

Stage::Stage(ShaderMemory& gpu_memory, ShaderState shader_state)
    : memory(gpu_memory), state(std::move(shader_state)), descriptors(memory, state) {
    if (state.instructions == 0) fault("{} shader at {:#x}: its length is 0", state.stage, state.address);
    const size_t size = state.instructions * sizeof(uint64_t);
    program = memory.programs.find({memory.read(state.address, size, ShaderMemory::Use::instructions), size});
}

Shader::Shader(ShaderMemory& memory, ShaderState state) : stage_(std::make_unique<Stage>(memory, std::move(state))) {}
Shader::~Shader() = default;

void Shader::start(Wave& wave, const Launch& launch) {
    WaveState& state = *wave.state_;
    static_cast<Progress&>(state) = {.active = launch.lanes, .helpers = launch.helpers, .ended = !launch.lanes};
    state.stage = stage_.get();
    state.launch = launch;
    state.registers.reset(stage_->state);
    state.private_defined.clear();
}

void Shader::run(Wave& wave) { run({&wave, 1}); }

void Shader::run(std::span<Wave> workgroup) {
    while (!std::all_of(workgroup.begin(), workgroup.end(), [](const Wave& wave) { return wave.state_->ended; }))
        for (const Wave& wave : workgroup) run_wave(*stage_, *wave.state_);
}

}  // namespace tepui::sim::adreno
