#include <fmt/core.h>

#include "gallium/drivers/radeonsi/context.h"
#include "gallium/drivers/radeonsi/radeonsi.h"
#include "gallium/drivers/radeonsi/surface.h"

namespace tepui::radeonsi {
namespace {

constexpr pipe::Limits gfx9_limits = [] {
    pipe::Limits limits{
        .shader = ir::generous_limits(),
        .texture_2d_size = max_surface_size,
        .texture_3d_size = 2048,
        .texture_cube_size = max_surface_size,
        .texture_layers = 2048,
        .texel_buffer_elements = 1U << 26,
        .buffer_size = size_t{1} << 31,
        .uniform_buffer_alignment = 4,
        .storage_buffer_alignment = 4,
        .texel_buffer_alignment = 16,
        .samples = sample_count,
        .subpixel_bits = 8,
        .point_size = max_point_size,
        .line_width = max_point_size,
        .anisotropy = 16,
        .lod_bias = 16,
    };
    for (uint32_t i = 0; i < sample_count; ++i)
        for (uint32_t axis = 0; axis < 2; ++axis)
            limits.sample_positions[i][axis] = static_cast<float>(8 + sample_locations[i][axis]) / 16;
    return limits;
}();

}  // namespace

std::string Device::name() const { return fmt::format("tepui radeonsi ({})", gpu().chip.name); }

const pipe::Limits& Device::limits() const { return gfx9_limits; }

bool Device::supports(Format format, pipe::Usage usage, uint32_t samples) const {
    return (samples <= 1 || samples == sample_count) && radeonsi::supports(format, usage);
}

std::shared_ptr<pipe::Texture> Device::create_texture(const pipe::TextureDesc& desc) {
    auto texture = std::make_shared<Texture>(desc, lay_out(desc));
    texture->memory = allocator().allocate(texture->surface.size, drm::Heap::device, drm::Contents::zeros);
    return texture;
}

std::shared_ptr<drm::Texture> Device::create_staging_texture(const pipe::TextureDesc& desc) {
    const uint32_t texel_bytes = format_info(desc.format).bytes;
    const Plane plane = lay_out_plane(desc, texel_bytes, amd::SwizzleMode::linear);
    auto texture = std::make_shared<Texture>(desc, Surface{.main = plane, .size = plane.size});
    texture->memory = allocator().allocate(plane.size, drm::Heap::host);
    texture->row_stride = ptrdiff_t{plane.epitch + 1} * texel_bytes;
    texture->layer_stride = texture->row_stride * desc.height;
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
    return fmt::format("{}, {} compute units\nthis driver has not run on silicon", gpu.chip.name, gpu.compute_units);
}

}  // namespace tepui::radeonsi
