#pragma once

#include "gallium/drivers/nouveau/kernel.h"
#include "gallium/drm/device.h"

namespace tepui::nouveau {

class Device final : public drm::Device {
public:
    // `kernel` is `owner`'s.
    Device(Kernel& kernel, std::unique_ptr<Kernel> owner)
        : drm::Device(std::move(owner), kernel.gpu().chip.name), kernel_(kernel) {}

    const Gpu& gpu() const { return kernel_.gpu(); }

    std::string name() const override;
    const pipe::Limits& limits() const override;
    bool supports(Format format, pipe::Usage usage, uint32_t samples) const override;
    std::shared_ptr<pipe::Texture> create_texture(const pipe::TextureDesc& desc) override;
    std::shared_ptr<drm::Texture> create_staging_texture(const pipe::TextureDesc& desc) override;
    std::shared_ptr<pipe::Program> create_program(ir::Program program) override;
    std::unique_ptr<pipe::Context> create_context() override;
    uint64_t timestamp() override { return kernel_.nanoseconds(); }

private:
    std::vector<pipe::Modifier> tiled_modifiers(Format format) const override;
    std::optional<SharedPlan> plan_shared(const pipe::TextureDesc& desc,
                                          const pipe::BufferLayout& layout) const override;

    Kernel& kernel_;
};

}  // namespace tepui::nouveau
