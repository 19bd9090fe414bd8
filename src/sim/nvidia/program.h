// One stage of a draw or a dispatch: its header, its code, and its view of memory.
#pragma once

#include "hw/nvidia/attributes.h"
#include "sim/nvidia/textures.h"

namespace tepui::sim::nvidia {

namespace attribute = hw::nvidia::attribute;
using hw::nvidia::Varying;

struct Header : nv::ProgramHeader {
    Header() = default;
    Header(const Machine& machine, nv::ShaderType stage);

    // Of the stages before the rasteriser.
    bool reads(uint32_t address) const {
        return address < attribute::end && hw::get_bits(words.data(), hw::nvidia::input_map_bit(address), 1);
    }
    bool writes(uint32_t address) const {
        return address < attribute::end && hw::get_bits(words.data(), hw::nvidia::output_map_bit(address), 1);
    }
    // Of a pixel shader.
    Varying varying(uint32_t address) const;

    std::array<uint32_t, dwords> words{};
};

class Program final : ShaderMemory {
public:
    // A stage of the 3D class. `vertices` are those of its input primitive or patch.
    Program(Machine& machine, nv::ShaderType stage, unsigned vertices = 1);
    // A compute shader. The banks must outlive this.
    Program(Machine& machine, const ShaderState& state, const ConstantBanks& banks);

    static bool is_enabled(const Machine& machine, nv::ShaderType stage);

    Shader& shader() { return shader_; }
    // Runs the machine's first warp.
    const Warp& run(const Launch& launch);

    const Header header;

private:
    const std::byte* instructions(uint64_t address, uint64_t size) override;
    std::span<const uint32_t> constants(unsigned bank) override;
    const std::byte* read(uint64_t address, uint64_t size) override;
    std::byte* write(uint64_t address, uint64_t size) override;

    Machine& machine_;
    const ConstantBanks& banks_;
    TextureUnit textures_;
    Shader shader_;
};

// Every warp that the chip can hold has its share of local memory.
void check_local_memory(const Machine& machine, uint64_t address, uint64_t size, uint32_t bytes_per_lane);

}  // namespace tepui::sim::nvidia
