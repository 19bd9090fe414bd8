// What shaders read: their code, constant banks, tables, local memory and vertex attributes.
#pragma once

#include "gallium/drivers/nouveau/descriptors.h"
#include "gallium/drivers/nouveau/program.h"
#include "gallium/drivers/nouveau/stream.h"

namespace tepui::nouveau {

constexpr uint32_t constant_alignment = 256;

class Binder {
public:
    Binder(Device& device, drm::Context& context, Stream& stream)
        : device_(device), context_(context), stream_(stream) {}

    // Before a submission's first method.
    void start();
    bool is_full() const { return headers_.is_full() || samplers_.is_full(); }

    void bind_code(const Variant& variant);
    // `stale` has bits of pipe::Dirty. Another variant counts as another program.
    void bind_stage(const Program& program, const Shader& shader, const pipe::Bindings& bindings, uint32_t stale);
    void bind_attributes(uint32_t mask, std::span<const pipe::VertexAttribute> attributes);

    // Sets the compute class up for a launch, and returns the descriptor's constant banks.
    using Banks = std::array<std::optional<nv::LaunchBank>, nv::launch_bank_count>;
    Banks bind_compute(const Program& program, const Variant& variant, const pipe::Bindings& bindings,
                       const drm::Upload& table);

private:
    nv::LaunchBank upload_constants(std::span<const uint32_t> constants);
    nv::LaunchBank uniform_bank(const pipe::BufferRange& range);
    void write_table(nv50::Table& table, const aux::StageInfo& info, ir::Stage stage, const pipe::Bindings& bindings);
    void bind_bank(ir::Stage stage, uint32_t index, const nv::LaunchBank& bank);
    // The address, and the bytes for each multiprocessor.
    std::pair<uint64_t, uint64_t> local_memory(const Variant& variant);

    Device& device_;
    drm::Context& context_;
    Stream& stream_;
    DescriptorPool headers_, samplers_;
    uint64_t headers_address_ = 0, samplers_address_ = 0;
    drm::MemoryRef zeros_, local_memory_;
    uint32_t attributes_ = 0;  // a mask of the hardware's that may be active
    ir::PerStage<std::array<nv::LaunchBank, 16>> banks_{};
};

}  // namespace tepui::nouveau
