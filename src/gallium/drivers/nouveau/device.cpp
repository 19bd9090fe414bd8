#include <fmt/core.h>

#include "gallium/drivers/nouveau/context.h"
#include "gallium/drivers/nouveau/formats.h"
#include "gallium/drivers/nouveau/nouveau.h"
#include "gallium/drivers/nouveau/surface.h"
#include "util/arithmetic.h"

namespace tepui::nouveau {
namespace {

constexpr pipe::Limits maxwell_limits = [] {
    pipe::Limits limits{
        .shader = ir::generous_limits(),
        .texture_2d_size = 16384,
        .texture_3d_size = 2048,
        .texture_cube_size = 16384,
        .texture_layers = 2048,
        .texel_buffer_elements = 1U << 26,
        .buffer_size = size_t{1} << 31,
        .uniform_buffer_alignment = constant_alignment,
        .storage_buffer_alignment = 16,
        .texel_buffer_alignment = 16,
        .samples = sample_count,
        .subpixel_bits = 8,
        .point_size = 2047,
        .line_width = 64,
        .anisotropy = 16,
        .lod_bias = 15,
    };
    for (uint32_t i = 0; i < sample_count; ++i)
        limits.sample_positions[i] = {static_cast<float>(sample_locations[i][0]) / 16,
                                      static_cast<float>(sample_locations[i][1]) / 16};
    return limits;
}();

}  // namespace

std::string Device::name() const { return fmt::format("tepui nouveau ({})", gpu().chip.name); }

const pipe::Limits& Device::limits() const { return maxwell_limits; }

bool Device::supports(Format format, pipe::Usage usage, uint32_t samples) const {
    return (samples <= 1 || samples == sample_count) && nouveau::supports(format, usage);
}

std::shared_ptr<pipe::Texture> Device::create_texture(const pipe::TextureDesc& desc) {
    auto texture = std::make_shared<Texture>(desc, lay_out(desc));
    texture->memory = allocator().allocate(texture->surface.size, heap_of(kind_of(desc.format)), drm::Contents::zeros);
    return texture;
}

// Only the copy engine touches it, which takes any pitch.
std::shared_ptr<drm::Texture> Device::create_staging_texture(const pipe::TextureDesc& desc) {
    auto texture = std::make_shared<Texture>(desc, Surface{});
    texture->row_stride = align_up<ptrdiff_t>(ptrdiff_t{desc.width} * format_info(desc.format).bytes, 16);
    texture->layer_stride = texture->row_stride * desc.height;
    texture->memory = allocator().allocate(texture->layer_stride * desc.depth, drm::Heap::host);
    return texture;
}

std::shared_ptr<pipe::Program> Device::create_program(ir::Program program) {
    return std::make_shared<Program>(std::move(program));
}

std::unique_ptr<pipe::Context> Device::create_context() { return std::make_unique<Context>(*this); }

Result<std::shared_ptr<pipe::Device>> create_device() {
    std::unique_ptr<Kernel> owner = TRY(open_kernel());
    Kernel& kernel = *owner;
    return std::make_shared<Device>(kernel, std::move(owner));
}

std::string describe() {
    const Result<std::unique_ptr<Kernel>> kernel = open_kernel();
    if (!kernel) return kernel.error().message;
    const Gpu& gpu = (*kernel)->gpu();
    return fmt::format("{}, {} multiprocessors\nthis driver has not run on silicon", gpu.chip.name,
                       gpu.multiprocessors);
}

}  // namespace tepui::nouveau
