#include "sim/nvidia/shader/context.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "hw/nvidia/disassemble.h"
#include "hw/nvidia/encoding.h"
#include "sim/node/fault.h"

namespace tepui::sim::nvidia {
namespace {

using isa::Opcode;
namespace mod = isa::mod;

// What has an encoding, but no GL driver's use to say what it does.
void refuse_unknown_modes(const isa::Instruction& instruction) {
    const Opcode opcode = instruction.opcode;
    const bool adds = opcode == Opcode::iadd || opcode == Opcode::imad;
    if (isa::writes_flags(instruction) && !adds && opcode != Opcode::imnmx && opcode != Opcode::iscadd)
        fault("the flags of this instruction are not simulated");
    if (instruction[mod::extended] && !adds && opcode != Opcode::iset && opcode != Opcode::isetp)
        fault(".X is not simulated for this instruction");
    const bool to_integer = opcode == Opcode::f2i || instruction[mod::integral];
    if (instruction[mod::rounding] != isa::Rounding::even && !to_integer) fault("this rounding is not simulated");
    if (instruction[mod::saturate] && adds) fault("saturating sums of integers are not simulated");
}

Step analyze(uint64_t word) {
    const std::optional<isa::Decoded> decoded = isa::decode(word);
    if (!decoded) fault("the instruction is unknown");
    refuse_unknown_modes(decoded->instruction);
    Step step{decoded->instruction, isa::register_counts(decoded->instruction)};
    step.word = word;
    for (unsigned i = 0; i < Step::slots; ++i) {
        const unsigned count = step.counts[i], reg = step.slot(i).reg;
        if (count == 0) continue;
        if (reg % std::bit_ceil(count) != 0) fault("R{} is not aligned for a run of {} registers", reg, count);
        step.registers = std::max<uint16_t>(step.registers, reg + count);
    }
    return step;
}

// Draws repeat their shaders, and shaders their words.
const Step& cached(uint64_t word) {
    constexpr unsigned index_bits = 12;
    thread_local std::vector<std::optional<Step>> cache(size_t{1} << index_bits);
    std::optional<Step>& entry = cache[word * 0x9e3779b97f4a7c15 >> (64 - index_bits)];
    if (!entry || entry->word != word) return entry.emplace(analyze(word));
    return *entry;
}

}  // namespace

Step Context::step_at(uint32_t address) {
    std::array<uint64_t, 4> group{};
    std::memcpy(group.data(),
                memory.instructions(state.code_base + address / isa::group_bytes * isa::group_bytes, sizeof group),
                sizeof group);
    const unsigned index = address / 8 % 4;
    return locate(
        [&] {
            Step step = cached(group[index]);
            step.address = address;
            step.control = isa::control_at(group, index);
            if (step.registers > std::min<unsigned>(state.registers, isa::rz))
                fault("R{} is beyond the shader's {} registers", step.registers - 1, state.registers);
            if (step.control.read == isa::barrier_count || step.control.write == isa::barrier_count)
                fault("there is no barrier {}", isa::barrier_count);
            return step;
        },
        [&] { return describe(group[index], address); });
}

std::span<const Step> Context::block_at(uint32_t address) {
    std::vector<Step>& block = blocks_[address];
    if (!block.empty()) return block;
    if (address % 8 != 0) fault("the shader branches to {:#x}, which is within an instruction", address);
    std::vector<Step> steps;
    do {
        if (address % isa::group_bytes == 0) address += 8;
        steps.push_back(step_at(address));
        address += 8;
    } while (!isa::is_flow(steps.back().opcode) && steps.back().opcode != Opcode::bar);
    return block = std::move(steps);
}

uint32_t Context::constant(unsigned bank, uint32_t offset) {
    if (bank >= bank_count) fault("there is no constant bank {}", bank);
    std::optional<std::span<const uint32_t>>& words = banks_[bank];
    const std::span<const uint32_t> all = words ? *words : words.emplace(memory.constants(bank));
    return offset / 4 < all.size() ? all[offset / 4] : 0;
}

std::string Context::describe(uint64_t word, uint32_t address) const {
    constexpr const char* names[] = {
        "vertex", "geometry", "pixel", "compute", "tessellation control", "tessellation evaluation"};
    return fmt::format("{} shader, `{}` at {:#x}", names[static_cast<unsigned>(state.stage)],
                       isa::disassemble(word, address), state.code_base + address);
}

}  // namespace tepui::sim::nvidia
