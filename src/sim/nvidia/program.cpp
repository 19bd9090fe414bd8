#include "sim/nvidia/program.h"

#include <algorithm>

namespace tepui::sim::nvidia {
namespace {

constexpr uint32_t header_bytes = 4 * nv::ProgramHeader::dwords;

uint32_t offset_of(const Machine& machine, nv::ShaderType stage) {
    return machine.methods.get<nv::PipelineProgram>(static_cast<unsigned>(stage)).offset;
}

const ConstantBanks& banks_of(const Machine& machine, nv::ShaderType stage) {
    const uint32_t group = machine.methods.get<nv::PipelineBinding>(static_cast<unsigned>(stage)).group;
    if (group >= machine.bind_groups.size()) fault("there is no bind group {}", group);
    return machine.bind_groups[group];
}

ShaderState state_of(const Machine& machine, nv::ShaderType stage, const Header& header, unsigned vertices) {
    const MethodState& methods = machine.methods;
    constexpr Stage stages[] = {Stage::vertex, Stage::control, Stage::evaluation, Stage::geometry, Stage::pixel};
    if (header.local_bytes > 0) {
        const auto local = methods.get<nv::ShaderLocalMemory>();
        if (!header.loads_or_stores) fault("a header with local memory must allow loads and stores");
        check_local_memory(machine, local.address, local.size, header.local_bytes);
    }
    return {
        .stage = stages[static_cast<size_t>(stage) - 1],
        .code_base = methods.get<nv::ProgramRegion>().address,
        .entry = offset_of(machine, stage) + header_bytes,
        .registers = methods.get<nv::PipelineRegisterCount>(static_cast<unsigned>(stage)).count,
        .local_bytes = header.local_bytes,
        .texture_bank = methods.get<nv::BindlessTexture>().bank,
        .vertices = vertices,
        .flat_shading = methods.get<nv::ShadeMode>().mode == nv::Shading::flat,
        .has_sqrt = machine.chip.is_second_generation(),
        .may_kill = header.kills,
        .may_store = header.stores,
    };
}

}  // namespace

Header::Header(const Machine& machine, nv::ShaderType stage) {
    const uint64_t address = machine.methods.get<nv::ProgramRegion>().address + offset_of(machine, stage);
    words = machine.read<decltype(words)>(Unit::instruction, address);
    static_cast<ProgramHeader&>(*this) = unpack(words);
    if (type != stage || kind != (stage == nv::ShaderType::pixel ? 2 : 1) || version != 3)
        fault("what is at {:#x} is not the header of a shader for stage {}", address, static_cast<unsigned>(stage));
}

// System values have one bit each, and their own way to vary.
Varying Header::varying(uint32_t address) const {
    using namespace attribute;
    if (address == front_facing) return Varying::flat;
    const auto [low, bits] = hw::nvidia::pixel_map_entry(address);
    const uint64_t entry = bits != 0 ? hw::get_bits(words.data(), low, bits) : 0;
    if (bits != 1 || entry == 0) return static_cast<Varying>(entry);
    if (address < position) return Varying::flat;
    return address < generic ? Varying::linear : Varying::perspective;
}

Program::Program(Machine& machine, nv::ShaderType stage, unsigned vertices)
    : header(machine, stage),
      machine_(machine),
      banks_(banks_of(machine, stage)),
      textures_(machine, false),
      shader_(*this, textures_, state_of(machine, stage, header, vertices)) {}

Program::Program(Machine& machine, const ShaderState& state, const ConstantBanks& banks)
    : machine_(machine), banks_(banks), textures_(machine, true), shader_(*this, textures_, state) {}

bool Program::is_enabled(const Machine& machine, nv::ShaderType stage) {
    const auto slot = machine.methods.get<nv::PipelineShader>(static_cast<unsigned>(stage));
    if (slot.enable && slot.type != stage) fault("PIPELINE_SHADER[{}] has another type", static_cast<unsigned>(stage));
    return slot.enable;
}

const Warp& Program::run(const Launch& launch) {
    Warp& warp = machine_.warps.front();
    shader_.start(warp, launch);
    shader_.run(warp);
    return warp;
}

const std::byte* Program::instructions(uint64_t address, uint64_t size) {
    return machine_.readable(Unit::instruction, address, size);
}

// A size is rounded up, so it may reach past the end of a buffer.
std::span<const uint32_t> Program::constants(unsigned bank) {
    if (!banks_[bank]) fault("nothing is bound to constant bank {}", bank);
    const auto [address, size] = *banks_[bank];
    if (size == 0) return {};
    const uint64_t present = std::min<uint64_t>(size, machine_.memory->rest(address).size());
    return {reinterpret_cast<const uint32_t*>(machine_.readable(Unit::constant, address, present)), present / 4};
}

const std::byte* Program::read(uint64_t address, uint64_t size) {
    return machine_.readable(Unit::shader_load, address, size);
}

std::byte* Program::write(uint64_t address, uint64_t size) {
    return machine_.writable(Unit::shader_store, address, size);
}

void check_local_memory(const Machine& machine, uint64_t address, uint64_t size, uint32_t bytes_per_lane) {
    const uint64_t needed =
        uint64_t{bytes_per_lane} * warp_lanes * warps_per_multiprocessor * machine.chip.multiprocessors;
    if (size < needed) fault("the shader needs {} bytes of local memory, and there are {}", needed, size);
    machine.memory->writable(address, needed);
}

}  // namespace tepui::sim::nvidia
