// Gives a shader what aco.h promises it: constants, a table of descriptors, and rings.
#pragma once

#include "gallium/drivers/radeonsi/descriptors.h"
#include "gallium/drivers/radeonsi/device.h"
#include "gallium/drivers/radeonsi/program.h"

namespace tepui::radeonsi {

// What a command's shaders read.
struct Inputs {
    const Program& program;
    const pipe::DrawState* draw;
    const pipe::Bindings* dispatch;

    const pipe::Bindings& bindings(ir::Stage stage) const { return draw ? draw->bindings[stage] : *dispatch; }
};

class Binder {
public:
    Binder(Device& device, drm::Context& context, Stream& stream)
        : device_(device), context_(context), stream_(stream), borders_(device.allocator()) {}

    BorderColors& borders() { return borders_; }
    const BorderColors& borders() const { return borders_; }

    // Makes these the shaders of the next draw, or dispatch. A ring that has to grow moves for all of them.
    void bind_code(std::span<const Shader> shaders, std::span<const Shader> more = {});
    void bind_constants(const Shader& shader, const Inputs& inputs);
    // Descriptors that no bit of `dirty` feeds are those of the stage's last table, which must be this shader's.
    void bind_table(const Shader& shader, const Inputs& inputs, pipe::Dirty dirty = {});

private:
    struct Scratch {
        drm::MemoryRef memory;
        uint32_t bytes_per_wave = 0, waves = 0;
    };

    void bind_scratch(const Shader& shader);
    void reserve_scratch(const Shader& shader);
    void bind_geometry_ring(const Shader& shader);
    void upload_constants(uint32_t reg, const Inputs& inputs, ir::Stage stage);
    uint32_t* write_descriptor(uint32_t* out, Binding binding, const Inputs& inputs);
    void set_address(uint32_t reg, uint64_t address);

    Device& device_;
    drm::Context& context_;
    Stream& stream_;
    BorderColors borders_;
    Scratch draw_scratch_, dispatch_scratch_;
    drm::MemoryRef geometry_ring_;
    uint32_t geometry_ring_size_ = 0;
    EnumArray<HardwareStage, std::vector<uint32_t>> tables_;
    // What each attribute's format last was, and became.
    std::array<std::pair<std::optional<pipe::VertexFormat>, VertexFetch>, ir::max_attributes> fetches_;
};

}  // namespace tepui::radeonsi
