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

std::vector<pipe::Modifier> Device::tiled_modifiers(Format /*format*/) const {
    std::vector<pipe::Modifier> all;
    for (const uint32_t block_height : {4, 3, 2, 1, 0, 5}) all.push_back(kernel_.block_linear(block_height));
    return all;
}

auto Device::plan_shared(const pipe::TextureDesc& desc, const pipe::BufferLayout& layout) const
    -> std::optional<SharedPlan> {
    const uint32_t row_bytes = desc.width * format_info(desc.format).bytes;
    if (layout.modifier == pipe::Modifier::linear) {
        const uint32_t stride = layout.stride ? layout.stride : align_up(row_bytes, 256);  // as displays need it
        if (stride % 32 != 0 || layout.offset % 32 != 0) return std::nullopt;
        const auto texture = std::make_shared<Texture>(desc, Surface{{{{layout.offset}}}});
        texture->row_stride = stride;
        // These are the conditions on which Mesa's NVK renders to a linear image.
        texture->attachable = (stride | layout.offset) % 128 == 0 ? drm::Attachable::alone : drm::Attachable::never;
        return SharedPlan{texture, stride, uint64_t{stride} * desc.height};
    }

    // The texture unit shrinks a block that is too high for the image, and a display does not. So we make none such.
    Surface surface = lay_out(desc, block_height_of(layout.modifier));
    Level& level = surface.levels[0];
    const uint32_t stride = align_up(row_bytes, nv::gob_width);
    if (layout.stride ? layout.stride != stride : level.block_height != block_height_of(layout.modifier))
        return std::nullopt;
    if (layout.offset % (nv::gob_bytes << level.block_height) != 0) return std::nullopt;
    level.offset = layout.offset;
    return SharedPlan{std::make_shared<Texture>(desc, surface), stride, surface.size};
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
