#include "sim/nvidia/texture_view.h"

#include <algorithm>

namespace tepui::sim::nvidia {

using nv::TextureType;

TextureView::TextureView(Machine& machine, const nv::TextureHeader& described)
    : header(described),
      format(header, machine.chip),
      sources{header.x, header.y, header.z, header.w},
      machine_(machine),
      bytes_(format.texel.bytes()),
      block_shift_(format.texel.is_compressed() ? 2 : 0) {
    const TextureType type = header.type;
    const nv::HeaderKind kind = type == TextureType::buffer              ? nv::HeaderKind::buffer
                                : type == TextureType::d2_without_levels ? nv::HeaderKind::pitch
                                                                         : nv::HeaderKind::block_linear;
    if (header.kind != kind || type > TextureType::cube_array) fault("the header's kind does not suit its type");
    if (kind == nv::HeaderKind::pitch && header.address % 32 != 0) fault("a pitch texture starts at a multiple of 32");
    if (bytes_ == 12 && type != TextureType::buffer) fault("only a buffer has texels of 12 bytes");

    const bool is_line = type == TextureType::d1 || type == TextureType::d1_array || type == TextureType::buffer;
    dimensions = is_line ? 1 : type == TextureType::d3 ? 3 : 2;
    cube = type == TextureType::cube || type == TextureType::cube_array;
    size = {header.width_minus_one + 1, is_line ? 1 : header.height_minus_one + 1,
            dimensions == 3 ? header.depth_minus_one + 1 : 1};
    if (type == TextureType::buffer) size[0] += header.buffer_width_upper;
    if (type == TextureType::d1_array || type == TextureType::d2_array || type == TextureType::cube_array)
        layers = header.depth_minus_one + 1;
    if (cube) layers *= 6;
    if (kind == nv::HeaderKind::block_linear) {
        last_level = std::min(header.view_last_level, header.last_level);
        first_level = std::min(header.view_first_level, last_level);
    }
    for (const nv::Source source : sources) {
        if (source < nv::Source::r || source > nv::Source::a) continue;
        const Number number = format.numbers[static_cast<unsigned>(source) - 2];
        integer |= number == Number::uint || number == Number::sint;
    }
    integer |= std::ranges::count(sources, nv::Source::integer_one) > 0;
}

SurfaceLayout TextureView::layout_of(uint32_t level, bool by_sample) const {
    if (header.kind == nv::HeaderKind::buffer) return {true, size[0] * bytes_};
    const SampleGrid grid(by_sample ? header.samples : nv::SampleMode::x1);
    const uint32_t width = divide_up(minify(size[0], level) << grid.x_shift, 1U << block_shift_);
    const uint32_t height = divide_up(minify(size[1], level) << grid.y_shift, 1U << block_shift_);
    if (header.kind == nv::HeaderKind::pitch) return {true, header.pitch, height};
    return SurfaceLayout{false, width * bytes_, height, minify(size[2], level), header.block_height, header.block_depth}
        .with_fitted_blocks();
}

// A layer holds all its levels, and is padded to a whole block of the first.
const Surface& TextureView::surface(uint32_t level, uint32_t layer, bool by_sample, Unit unit) const {
    const Key key{level, layer, by_sample, unit};
    if (last_ && last_->first == key) return last_->second;
    auto found = surfaces_.find(key);
    if (found == surfaces_.end()) {
        uint64_t before = 0, all = 0;
        for (uint32_t i = 0; i <= header.last_level; all += layout_of(i++, by_sample).size())
            if (i == level) before = all;
        const uint64_t stride = align_up(all, uint64_t{1} << layout_of(0, by_sample).block_shift());
        found = surfaces_
                    .try_emplace(key, machine_, unit, header.address + layer * stride + before,
                                 layout_of(level, by_sample), unit == Unit::shader_store)
                    .first;
    }
    last_ = &*found;
    return found->second;
}

std::byte* TextureView::at(const Surface& image, uint32_t x, uint32_t y, uint32_t z) const {
    return image.at((x >> block_shift_) * bytes_, y >> block_shift_, z, bytes_);
}

Texel TextureView::texel(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const {
    const bool is_slice = dimensions == 3;
    const std::byte* data = at(surface(level, is_slice ? 0 : z, false, Unit::texture), x, y, is_slice ? z : 0);
    return comparing ? Texel{format.load(data)[format.depth_channel]} : load(data, x, y);
}

std::byte* TextureView::element(const TexelAddress& address, Unit unit) const {
    if (address.level > last_level - first_level || address.layer >= layers) return nullptr;
    const uint32_t level = first_level + address.level;
    std::array<uint32_t, 3> position;
    for (unsigned axis = 0; axis < 3; ++axis) {
        position[axis] = address.position[axis];
        if (position[axis] >= minify(size[axis], level)) return nullptr;
    }
    if (address.sample) {
        const SampleGrid grid(header.samples);
        if (*address.sample >= grid.count()) return nullptr;
        position = {grid.x(position[0], *address.sample), grid.y(position[1], *address.sample), 0};
    }
    return at(surface(level, address.layer, address.sample.has_value(), unit), position[0], position[1], position[2]);
}

Texel TextureView::swizzled(const Texel& channels) const {
    const uint32_t values[] = {0, 0, channels[0], channels[1], channels[2], channels[3], 1, as_bits(1)};
    const auto pick = [&](unsigned i) { return values[static_cast<unsigned>(sources[i])]; };
    return {pick(0), pick(1), pick(2), pick(3)};
}

Texel TextureView::unswizzled(const Texel& channels) const {
    std::array<uint32_t, 8> values{};
    for (unsigned i = 4; i-- > 0;) values[static_cast<unsigned>(sources[i])] = channels[i];
    return {values[2], values[3], values[4], values[5]};
}

}  // namespace tepui::sim::nvidia
