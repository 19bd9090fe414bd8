#pragma once

#include <mutex>

#include "gallium/drivers/freedreno/chip.h"
#include "gallium/drm/device.h"

namespace tepui::freedreno {

class Kernel;

// Of one vertex, in words. More would not fit the local memory of a wave.
constexpr uint32_t max_geometry_inputs = 64;

// What TEPUI_DEBUG asks of passes.
struct PassOptions {
    bool direct = false, tiled = false, small_bins = false;
};

// Where shaders spill, and keep large arrays.
struct PrivateMemory {
    drm::MemoryRef memory;
    uint32_t lane_size = 0, core_size = 0;
};

class Device final : public drm::Device {
public:
    Device(std::unique_ptr<Kernel> kernel, const Chip& chip, uint32_t gmem_size);

    std::string name() const override;
    const pipe::Limits& limits() const override;
    bool supports(Format format, pipe::Usage usage, uint32_t samples) const override;
    std::shared_ptr<pipe::Texture> create_texture(const pipe::TextureDesc& desc) override;
    std::shared_ptr<drm::Texture> create_staging_texture(const pipe::TextureDesc& desc) override;
    std::shared_ptr<pipe::Program> create_program(ir::Program program) override;
    std::unique_ptr<pipe::Context> create_context() override;
    uint64_t timestamp() override;

    const Chip& chip() const { return chip_; }
    uint32_t gmem_size() const { return gmem_size_; }
    const PassOptions& pass_options() const { return pass_options_; }
    // With at least this much for each lane. Programs share it.
    PrivateMemory private_memory(uint32_t lane_size);

private:
    Device(Kernel& kernel, std::unique_ptr<Kernel>& owner, const Chip& chip, uint32_t gmem_size);

    std::vector<pipe::Modifier> tiled_modifiers(Format format) const override;
    Format stored_format(Format named, pipe::Modifier modifier) const override;
    std::optional<SharedPlan> plan_shared(const pipe::TextureDesc& desc,
                                          const pipe::BufferLayout& layout) const override;

    Kernel& kernel_;
    const Chip& chip_;
    uint32_t gmem_size_;
    PassOptions pass_options_;
    std::mutex mutex_;
    PrivateMemory private_memory_;
};

// The GPU's clock runs at 19.2 MHz.
constexpr uint64_t nanoseconds_of(uint64_t ticks) { return ticks / 12 * 625 + ticks % 12 * 625 / 12; }

}  // namespace tepui::freedreno
