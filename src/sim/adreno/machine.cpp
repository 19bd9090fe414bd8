#include "sim/adreno/machine.h"

#include <algorithm>
#include <utility>

#include "sim/node/queue.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint32_t unloaded_constant = 0xdeadbeef;
constexpr uint32_t code_alignment = 128;

struct StageRegisters {
    const char* name;
    uint32_t control, entry_point, base, length, private_size, private_base, private_total, config, constant_config;
    uint32_t texture_count, samplers, textures;
};

constexpr StageRegisters stage_registers[] = {
    {"vertex", SpVsCntl0::reg, SpVsProgramCounterOffset::reg, SpVsBase::reg, SpVsInstrSize::reg, SpVsPvtMemParam::reg,
     SpVsPvtMemBase::reg, SpVsPvtMemSize::reg, SpVsConfig::reg, SpVsConstConfig::reg, SpVsTsize::reg,
     SpVsSamplerBase::reg, SpVsTexmemobjBase::reg},
    {"hull", SpHsCntl0::reg, SpHsProgramCounterOffset::reg, SpHsBase::reg, SpHsInstrSize::reg, SpHsPvtMemParam::reg,
     SpHsPvtMemBase::reg, SpHsPvtMemSize::reg, SpHsConfig::reg, SpHsConstConfig::reg, SpHsTsize::reg,
     SpHsSamplerBase::reg, SpHsTexmemobjBase::reg},
    {"domain", SpDsCntl0::reg, SpDsProgramCounterOffset::reg, SpDsBase::reg, SpDsInstrSize::reg, SpDsPvtMemParam::reg,
     SpDsPvtMemBase::reg, SpDsPvtMemSize::reg, SpDsConfig::reg, SpDsConstConfig::reg, SpDsTsize::reg,
     SpDsSamplerBase::reg, SpDsTexmemobjBase::reg},
    {"geometry", SpGsCntl0::reg, SpGsProgramCounterOffset::reg, SpGsBase::reg, SpGsInstrSize::reg, SpGsPvtMemParam::reg,
     SpGsPvtMemBase::reg, SpGsPvtMemSize::reg, SpGsConfig::reg, SpGsConstConfig::reg, SpGsTsize::reg,
     SpGsSamplerBase::reg, SpGsTexmemobjBase::reg},
    {"fragment", SpPsCntl0::reg, SpPsProgramCounterOffset::reg, SpPsBase::reg, SpPsInstrSize::reg, SpPsPvtMemParam::reg,
     SpPsPvtMemBase::reg, SpPsPvtMemSize::reg, SpPsConfig::reg, SpPsConstConfig::reg, SpPsTsize::reg,
     SpPsSamplerBase::reg, SpPsTexmemobjBase::reg},
    {"compute", SpCsCntl0::reg, SpCsProgramCounterOffset::reg, SpCsBase::reg, SpCsInstrSize::reg, SpCsPvtMemParam::reg,
     SpCsPvtMemBase::reg, SpCsPvtMemSize::reg, SpCsConfig::reg, SpCsConstConfig::reg, SpCsTsize::reg,
     SpCsSamplerBase::reg, SpCsTexmemobjBase::reg},
};

// The stages before the rasteriser all do as the vertex shader does.
bool merges_registers(const StateRegisters& registers, StageKind stage) {
    return stage == StageKind::fragment  ? registers.get<SpPsCntl0>().mergedregs
           : stage == StageKind::compute ? registers.get<SpCsCntl0>().mergedregs
                                         : registers.get<SpVsCntl0>().mergedregs;
}

void find_descriptors(const StateRegisters& registers, const StageRegisters& own, bool compute, ShaderState& state) {
    const auto address = [&](uint32_t reg) { return registers.get_or_zero<SpVsBase>(reg).address; };
    const uint32_t textures = registers.get_or_zero<SpVsTsize>(own.texture_count).value;
    state.textures = {address(own.textures), textures};
    state.samplers = {address(own.samplers), std::max(textures, registers.get_at<SpVsConfig>(own.config).nsamp)};
    state.images = {address(compute ? SpCsUavBase::reg : SpGfxUavBase::reg),
                    registers.get_or_zero<SpGfxUsize>(compute ? SpCsUsize::reg : SpGfxUsize::reg).value};
    state.border_colors = address(compute ? Tpl1CsBorderColorBase::reg : Tpl1GfxBorderColorBase::reg);
    using Bindless = SpGfxBindlessBaseDescriptor;
    for (uint32_t reg = compute ? SpCsBindlessBaseDescriptor::reg : Bindless::reg;
         uint64_t& base : state.bindless_bases)
        base = registers.get_or_zero<Bindless>(std::exchange(reg, reg + Bindless::reg_stride)).address;
}

}  // namespace

uint64_t clock_ticks() { return monotonic_time() * 12 / 625; }

void Machine::begin_submission(const Memory& mappings) {
    memory = &mappings;
    registers.forget();
    caches.begin_submission();
    visibility.reset();
    is_loaded_.reset();
}

LoadedState& Machine::loaded(StageKind stage) {
    const auto index = static_cast<size_t>(stage);
    if (!is_loaded_[index]) {
        loaded_[index].constants.fill(unloaded_constant);
        loaded_[index].uniform_buffers.fill(0);
        is_loaded_[index] = true;
    }
    return loaded_[index];
}

const std::byte* Machine::readable(Unit unit, uint64_t address, uint64_t size) {
    if (unit == Unit::texture && range_fits(address - chip.gmem_base, size, gmem.size()))
        return &gmem[address - chip.gmem_base];
    const std::byte* data = memory->readable(address, size);
    caches.read(unit, address, size);
    return data;
}

std::byte* Machine::writable(Unit unit, uint64_t address, uint64_t size) {
    std::byte* data = memory->writable(address, size);
    caches.read(unit, address, size);
    caches.write(unit, address, size);
    return data;
}

const std::byte* Machine::read(uint64_t address, uint64_t size, Use use) {
    return readable(use == Use::texture   ? Unit::texture
                    : use == Use::storage ? Unit::storage
                                          : Unit::constants,
                    address, size);
}

ShaderState Machine::shader_state(StageKind stage) {
    const StageRegisters& own = stage_registers[static_cast<size_t>(stage)];
    const auto control = registers.get_at<SpVsCntl0>(own.control);
    const auto constants = registers.get_at<SpVsConstConfig>(own.constant_config);
    if (!registers.get_at<SpVsConfig>(own.config).enabled || !constants.enabled)
        fault("the {} stage is not enabled", own.name);
    if (size_t{4} * constants.constlen > loaded(stage).constants.size())
        fault("there are no {} constants", constants.constlen);
    if (registers.read(own.entry_point) != 0) fault("the simulator starts shaders only at their first instruction");
    if (!registers.get<SpModeCntl>().constant_demotion_enable || registers.get<Tpl1ModeCntl>().isammode != IsamMode::gl)
        fault("the simulator has only the modes of SP_MODE_CNTL and TPL1_MODE_CNTL that OpenGL uses");

    ShaderState state{.stage = own.name,
                      .address = registers.get_at<SpVsBase>(own.base).address,
                      .instructions = 16 * registers.get_at<SpVsInstrSize>(own.length).value,
                      .full_registers = control.fullregfootprint,
                      .half_registers = control.halfregfootprint,
                      .merged_registers = merges_registers(registers, stage),
                      .has_scalar_alu = chip.has_scalar_alu,
                      .constants = std::span(loaded(stage).constants).first(size_t{4} * constants.constlen),
                      .uniform_buffers = loaded(stage).uniform_buffers};
    if (state.address % code_alignment != 0)
        fault("the {} shader at {:#x} is not aligned to {} bytes", own.name, state.address, code_alignment);
    find_descriptors(registers, own, stage == StageKind::compute, state);
    const auto window = registers.get_or_zero<Tpl1WindowOffset>();
    state.addressing = addressing(window.x, window.y);

    // Waves keep their private memory themselves here, but what the hardware would use must be there.
    if (const uint64_t base = registers.get_at<SpVsPvtMemBase>(own.private_base).address) {
        state.private_bytes = registers.get_at<SpVsPvtMemParam>(own.private_size).memsizeperitem;
        memory->writable(base,
                         uint64_t{chip.cores} * registers.get_at<SpVsPvtMemSize>(own.private_total).totalpvtmemsize);
    }
    return state;
}

std::span<Wave> Machine::waves(StageKind stage, size_t count) {
    std::vector<Wave>& pool = waves_[static_cast<size_t>(stage)];
    if (pool.size() < count) pool.resize(count);
    return std::span(pool).first(count);
}

}  // namespace tepui::sim::adreno
