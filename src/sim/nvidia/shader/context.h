// What the warps of one stage share: its state, its decoded code and its constants.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "hw/nvidia/operands.h"
#include "sim/nvidia/shader/shader.h"

namespace tepui::sim::nvidia {

namespace isa = hw::nvidia;

// An instruction, with what the executor would otherwise work out each time.
struct Step : isa::Instruction {
    std::array<uint8_t, slots> counts{};  // of registers
    uint16_t registers = 0;               // one more than the highest
    uint32_t address = 0;                 // from the code's base
    uint64_t word = 0;
};

class Context {
public:
    Context(ShaderMemory& gpu_memory, Textures& units, const ShaderState& bound)
        : memory(gpu_memory), textures(units), state(bound) {}

    // The instructions from an address to the next that may branch, or wait for other warps.
    std::span<const Step> block_at(uint32_t address);
    uint32_t constant(unsigned bank, uint32_t offset);
    // For faults.
    std::string describe(uint64_t word, uint32_t address) const;

    ShaderMemory& memory;
    Textures& textures;
    const ShaderState state;

private:
    static constexpr unsigned bank_count = 18;

    Step step_at(uint32_t address);

    std::unordered_map<uint32_t, std::vector<Step>> blocks_;
    std::array<std::optional<std::span<const uint32_t>>, bank_count> banks_;
};

}  // namespace tepui::sim::nvidia
