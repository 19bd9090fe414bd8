// A compiled shader as the hardware takes it: code, the registers that describe it, and what it wants to be given.
#pragma once

#include "compiler/aco/aco.h"
#include "gallium/drivers/radeonsi/stream.h"
#include "util/blob.h"

namespace tepui::radeonsi {

// With a geometry shader, `gs` runs the vertex shader too, and `vs` copies from the ring to the rasteriser.
enum class HardwareStage : uint8_t { vs, gs, ps, cs, count };

constexpr EnumArray<HardwareStage, uint32_t> user_data_registers{
    {amd::SpiShaderUserDataVs::reg, amd::SpiShaderUserDataEs::reg, amd::SpiShaderUserDataPs::reg,
     amd::ComputeUserData::reg}};

constexpr uint32_t max_fragment_inputs = amd::SpiPsInputCntl::reg_count;

// An aco::TableEntry. Each follows the one before.
struct Binding {
    aco::Resource resource;
    ir::Stage stage;
    uint8_t index;
};

constexpr uint32_t dirtied_by(aco::Resource resource) {
    using enum aco::Resource;
    switch (resource) {
    case uniform_buffer:
    case storage_buffer: return pipe::Dirty::buffers;
    case feedback_buffer: return pipe::Dirty::feedback;
    case vertex_buffer:
    case divisor: return pipe::Dirty::attributes;
    case geometry_ring:
    case sample_positions: return 0;
    default: return pipe::Dirty::textures;
    }
}

struct Shader {
    HardwareStage stage{};
    std::vector<uint32_t> code;  // until it is uploaded
    std::vector<RegisterValue> registers;
    std::vector<Binding> table;
    uint32_t table_words = 0, scratch_bytes_per_wave = 0;

    drm::MemoryRef memory;
    uint32_t table_inputs = 0;  // the pipe::Dirty bits that make the table stale

    // Sets the two above, and adds the code's address to the registers.
    void upload(drm::Allocator& allocator);
};

Shader make_vertex_shader(aco::Binary binary, bool copies_ring);
Shader make_geometry_shader(aco::Binary binary, const ir::Shader& geometry);
Shader make_fragment_shader(aco::Binary binary, const ir::Shader& fragment);
Shader make_compute_shader(aco::Binary binary, const ir::Shader& compute);

void serialize(BlobWriter& writer, const Shader& shader);
void deserialize(BlobReader& reader, Shader& shader);

}  // namespace tepui::radeonsi
