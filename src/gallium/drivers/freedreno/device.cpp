#include "gallium/drivers/freedreno/device.h"

#include <drm_fourcc.h>
#include <fmt/core.h>

#include "gallium/drivers/freedreno/context.h"
#include "gallium/drivers/freedreno/freedreno.h"
#include "gallium/drivers/freedreno/kernel.h"
#include "util/arithmetic.h"
#include "util/options.h"

namespace tepui::freedreno {
namespace {

constexpr pipe::Limits device_limits = [] {
    pipe::Limits limits{
        .shader = ir::generous_limits(),
        .texture_2d_size = 1U << (max_levels - 1),
        .texture_3d_size = 2048,
        .texture_cube_size = 1U << (max_levels - 1),
        .texture_layers = 2048,
        .texel_buffer_elements = 1U << 27,
        .buffer_size = size_t{1} << 31,
        .uniform_buffer_alignment = 64,
        .storage_buffer_alignment = 64,
        .texel_buffer_alignment = 64,
        .samples = 4,
        .sample_positions = {{{0.375F, 0.125F}, {0.875F, 0.375F}, {0.125F, 0.625F}, {0.625F, 0.875F}}},
        .subpixel_bits = 8,
        .point_size = max_point_size,
        .line_width = 127,
        .anisotropy = 16,
        .lod_bias = 15,
        .half_floats = true,
    };
    ir::Limits& shader = limits.shader;
    shader.varying_components = ir3::max_varyings;
    ir::StageLimits& geometry = shader.stages[ir::Stage::geometry];
    geometry.input_components = max_geometry_inputs;
    // It runs once for each vertex that it may emit, and would repeat its stores.
    geometry.storage_buffers = geometry.atomic_buffers = geometry.atomic_counters = geometry.images = 0;
    for (ir::StageLimits& stage : shader.stages) stage.textures = std::min(stage.textures, ir3::max_textures);
    shader.combined_textures = 3 * ir3::max_textures;
    return limits;
}();

Result<std::shared_ptr<Device>> open_device() {
    std::unique_ptr<Kernel> kernel = TRY(open_kernel());
    const Chip& chip = kernel->chip();
    const uint64_t gmem_size = TRY(kernel->parameter(msm::Param::gmem_size));
    return std::make_shared<Device>(std::move(kernel), chip, gmem_size);
}

}  // namespace

Device::Device(std::unique_ptr<Kernel> kernel, const Chip& chip, uint32_t gmem_size)
    : Device(*kernel, kernel, chip, gmem_size) {}

Device::Device(Kernel& kernel, std::unique_ptr<Kernel>& owner, const Chip& chip, uint32_t gmem_size)
    : drm::Device(std::move(owner), chip.name),
      kernel_(kernel),
      chip_(chip),
      gmem_size_(gmem_size),
      pass_options_{debug_enabled("direct"), debug_enabled("tiled"), debug_enabled("small-bins")} {}

std::string Device::name() const { return fmt::format("tepui freedreno ({})", chip_.name); }

const pipe::Limits& Device::limits() const { return device_limits; }

bool Device::supports(Format format, pipe::Usage usage, uint32_t samples) const {
    if (samples > 1 && (samples != device_limits.samples || usage == pipe::Usage::storage_image)) return false;
    return is_supported(format, usage);
}

std::shared_ptr<pipe::Texture> Device::create_texture(const pipe::TextureDesc& desc) {
    auto texture = std::make_shared<Texture>(desc, true);
    texture->memory = allocator().allocate(texture->size(), drm::Heap::device, drm::Contents::zeros);
    return texture;
}

std::shared_ptr<drm::Texture> Device::create_staging_texture(const pipe::TextureDesc& desc) {
    auto texture = std::make_shared<Texture>(desc, false);
    texture->memory = allocator().allocate(texture->size(), drm::Heap::host);
    return texture;
}

// UBWC is not offered.
std::vector<pipe::Modifier> Device::tiled_modifiers(Format format) const {
    if (!can_tile(format)) return {};
    return {pipe::Modifier{DRM_FORMAT_MOD_QCOM_TILED3}};
}

// The colour unit ignores the swap of a tiled surface, so tiles have red first whatever they are called.
Format Device::stored_format(Format named, pipe::Modifier modifier) const {
    if (modifier == pipe::Modifier::linear) return named;
    switch (named) {
    case Format::bgra8_unorm: return Format::rgba8_unorm;
    case Format::bgrx8_unorm: return Format::rgbx8_unorm;
    case Format::bgr10a2_unorm: return Format::rgb10a2_unorm;
    case Format::bgr10x2_unorm: return Format::rgb10x2_unorm;
    default: return named;
    }
}

auto Device::plan_shared(const pipe::TextureDesc& desc, const pipe::BufferLayout& layout) const
    -> std::optional<SharedPlan> {
    const uint32_t bytes = format_info(desc.format).bytes;
    const bool tiled = layout.modifier != pipe::Modifier::linear;
    const auto texture = std::make_shared<Texture>(desc, false);
    SurfaceLayout& surface = texture->layout = {desc, bytes, tiled};
    SurfaceLayout::Level& level = surface.levels[0];
    if (level.tiled != tiled) return std::nullopt;
    if (!layout.stride) return SharedPlan{texture, level.pitch, surface.size};

    // GMEM is stored 16 pixels at a time.
    const uint32_t pitch_alignment = tiled ? surface.pitch_alignment : std::max(64U, 16 * bytes);
    if (layout.stride % pitch_alignment != 0 || layout.offset % (tiled ? 4096 : 64) != 0) return std::nullopt;
    const uint32_t rows = tiled ? surface.size / level.pitch : desc.height;
    level.offset = layout.offset;
    level.pitch = layout.stride;
    surface.pitch_alignment = pitch_alignment;
    surface.borrowed = true;
    return SharedPlan{texture, level.pitch, uint64_t{level.pitch} * rows};
}

std::shared_ptr<pipe::Program> Device::create_program(ir::Program program) {
    return std::make_shared<Program>(std::move(program));
}

std::unique_ptr<pipe::Context> Device::create_context() { return std::make_unique<Context>(*this); }

uint64_t Device::timestamp() {
    const Result<uint64_t> ticks = kernel_.parameter(msm::Param::timestamp);
    return ticks ? nanoseconds_of(*ticks) : 0;
}

PrivateMemory Device::private_memory(uint32_t lane_size) {
    if (lane_size == 0) return {};
    const std::lock_guard lock(mutex_);
    if (lane_size > private_memory_.lane_size) {
        const uint32_t core_size = align_up(lane_size * chip_.lanes_per_core, 4096);
        private_memory_ = {allocator().allocate(uint64_t{core_size} * chip_.cores, drm::Heap::device), lane_size,
                           core_size};
    }
    return private_memory_;
}

Result<std::shared_ptr<pipe::Device>> create_device() { return TRY(open_device()); }

std::string describe() {
    const Result<std::shared_ptr<Device>> device = open_device();
    if (!device) return device.error().message;
    return fmt::format("{}, {} KiB of GMEM\nthe driver has not run on silicon", (*device)->chip().name,
                       (*device)->gmem_size() >> 10);
}

}  // namespace tepui::freedreno
