#include "sim/amd/shader/image_view.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using hw::amd::BorderColor;
using hw::amd::ImageType;
using hw::amd::NumberFormat;
using hw::amd::XyFilter;

Filter filter_of(XyFilter filter) {
    return filter == XyFilter::bilinear || filter == XyFilter::aniso_bilinear ? Filter::linear : Filter::nearest;
}

float from_fixed(int32_t value) { return static_cast<float>(value) / 256; }

// A border colour takes the place of a texel, so it has a texel's range.
uint32_t clamp_to_format(const ElementFormat& format, unsigned component, uint32_t value) {
    const uint32_t most = format.bits(component) ? low_bits(format.bits(component)) : ~0u;
    const auto most_signed = static_cast<int32_t>(most / 2);
    switch (format.number()) {
    case NumberFormat::unorm:
    case NumberFormat::srgb: return as_bits(std::clamp(as_float(value), 0.0F, 1.0F));
    case NumberFormat::snorm: return as_bits(std::clamp(as_float(value), -1.0F, 1.0F));
    case NumberFormat::uint: return std::min(value, most);
    case NumberFormat::sint: return std::clamp(static_cast<int32_t>(value), -most_signed - 1, most_signed);
    default: return value;
    }
}

}  // namespace

ImageView::ImageView(const Workgroup& group, const uint32_t* words, MemoryAccess how)
    : descriptor(hw::amd::ImageDescriptor::from(words)),
      swizzle{{descriptor.dst_sel_x, descriptor.dst_sel_y, descriptor.dst_sel_z, descriptor.dst_sel_w}},
      group_(group),
      how_(how) {
    const ImageType type = descriptor.type;
    if (descriptor.data_format == hw::amd::DataFormat::invalid) return;
    if (type < ImageType::image_1d) fault("the descriptor is not an image's");
    format = ElementFormat(descriptor.data_format, descriptor.num_format);
    shape_ = shape_of(descriptor);

    multisampled = type == ImageType::msaa_2d || type == ImageType::msaa_array_2d;
    cube = type == ImageType::cube;
    layered = cube || type == ImageType::array_1d || type == ImageType::array_2d || type == ImageType::msaa_array_2d;
    integer = format.is_integer();
    dimensions = type == ImageType::image_3d ? 3 : type == ImageType::image_1d || type == ImageType::array_1d ? 1 : 2;
    size = {descriptor.width + 1, dimensions > 1 ? descriptor.height + 1 : 1,
            dimensions > 2 ? descriptor.depth + 1 : 1};
    if (layered) {
        if (descriptor.depth < descriptor.base_array) fault("the image's last layer is before its first");
        layers = descriptor.depth - descriptor.base_array + 1;
    }
    if (!multisampled) {
        first_level = descriptor.base_level;
        last_level = descriptor.last_level;
        if (std::max(first_level, last_level) > descriptor.max_mip) fault("the view has levels that its image lacks");
    }
}

// A 3D image ignores BASE_ARRAY.
uint8_t* ImageView::find(uint32_t level, uint32_t x, uint32_t y, uint32_t z, uint32_t sample) const {
    std::optional<SurfaceLevel>& layout = levels_[level];
    if (!layout) layout.emplace(group_.config, shape_, level);
    const unsigned shift = format.block_size() / 2;
    const uint32_t slice = dimensions == 3 ? z : descriptor.base_array + z;
    return group_.access(layout->address(x >> shift, y >> shift, slice, sample), format.bytes(), how_);
}

Texel ImageView::texel(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const {
    const uint64_t key = x | y << 16 | uint64_t{z} << 32 | uint64_t{level} << 48;
    const unsigned slot = (x + 8 * y + 36 * (z + level)) % cache_size;
    if (!(cached_ >> slot & 1) || cache_keys_[slot] != key) {
        cache_[slot] = format.load(find(level, x, y, z, 0), x % 4, y % 4);
        cache_keys_[slot] = key;
        cached_ |= lane_bit(slot);
    }
    return cache_[slot];
}

uint8_t* ImageView::element(uint32_t level, uint32_t x, uint32_t y, uint32_t z, uint32_t sample) const {
    if (is_null() || uint64_t{level} + first_level > std::max(first_level, last_level)) return nullptr;
    level += first_level;
    const bool inside = x < minify(size[0], level) && y < minify(size[1], level) &&
                        z < (dimensions == 3 ? minify(size[2], level) : layers) && sample < shape_.samples;
    return inside ? find(level, x, y, z, sample) : nullptr;
}

Sampler ImageView::sampler_for(const hw::amd::SamplerDescriptor& state) const {
    if (state.filter_mode != hw::amd::FilterMode::blend) fault("minimum and maximum filters are not simulated");
    if (state.mip_filter > hw::amd::MipFilter::linear) fault("the sampler's mip filter is invalid");
    // The reference's enumerations have the hardware's order.
    Sampler sampler{
        .min_filter = filter_of(state.xy_min_filter),
        .mag_filter = filter_of(state.xy_mag_filter),
        .mip_filter = static_cast<MipFilter>(state.mip_filter),
        .wrap = {static_cast<Wrap>(state.clamp_x), static_cast<Wrap>(state.clamp_y), static_cast<Wrap>(state.clamp_z)},
        .normalized = !state.force_unnormalized,
        .seamless_cube = !state.disable_cube_wrap,
        .min_lod =
            std::max(from_fixed(state.min_lod), from_fixed(descriptor.min_lod) - static_cast<float>(first_level)),
        .max_lod = from_fixed(state.max_lod),
        .lod_bias = from_fixed(state.lod_bias),
        .compare = static_cast<Compare>(state.depth_compare_func),
    };
    if (std::ranges::max(std::span(sampler.wrap).first(dimensions)) >= Wrap::clamp_to_half_border)
        sampler.border = border_color(state);
    return sampler;
}

// The colour is red, green, blue and alpha. BC_SWIZZLE puts it in the order of memory, for dst_sel to undo.
Texel ImageView::border_color(const hw::amd::SamplerDescriptor& state) const {
    const uint32_t one = integer ? 1 : as_bits(1);
    Texel color{};
    switch (state.border_color_type) {
    case BorderColor::transparent_black: break;
    case BorderColor::opaque_black: color[3] = one; break;
    case BorderColor::opaque_white: color.fill(one); break;
    case BorderColor::table:
        const uint64_t address = group_.bus.border_colors() + state.border_color_ptr * sizeof(Texel);
        std::memcpy(color.data(), group_.access(address, sizeof(Texel), how_), sizeof(Texel));
    }
    constexpr uint8_t orders[][4] = {{0, 1, 2, 3}, {0, 3, 1, 2}, {3, 2, 1, 0},
                                     {3, 0, 1, 2}, {2, 1, 0, 3}, {1, 0, 3, 2}};
    const auto order = static_cast<size_t>(descriptor.bc_swizzle);
    if (order >= std::size(orders)) fault("the image's border swizzle is invalid");
    Texel texel;
    for (unsigned i = 0; i < 4; ++i) texel[i] = clamp_to_format(format, i, color[orders[order][i]]);
    return texel;
}

}  // namespace tepui::sim::amd
