#include "sim/nvidia/targets.h"
#include "sim/reference/target_view.h"

namespace tepui::sim::nvidia {
namespace {

using hw::register_in;

TargetView view_target(const nv::ColorTarget& target, const hw::RegisterState& state) {
    TargetFormat format = TargetFormat::of(target.format);
    if (format.texel.number == Number::srgb) format.texel.number = Number::unorm;
    const TargetSurface::Shape shape = color_shape(target);
    const SampleGrid grid(register_in<nv::AntiAlias>(state).samples);
    const auto clip = register_in<nv::SurfaceClip>(state);
    const uint64_t start = shape.address + (shape.is_3d ? 0 : shape.first_layer * shape.layer_stride);
    const uint32_t slice = shape.is_3d ? shape.first_layer : 0;
    return {clip.x + clip.width,
            clip.y + clip.height,
            grid.count(),
            shape.bytes,
            format.texel.is_integer(),
            [=](uint32_t x, uint32_t y, uint32_t sample) {
                return start + shape.layout.offset(grid.x(x, sample) * shape.bytes, grid.y(y, sample), slice);
            },
            [=](const std::byte* sample) { return format.load(sample); }};
}

}  // namespace

std::vector<TargetView> find_targets(std::string_view /*chip*/, std::string_view summary,
                                     const hw::RegisterState& state) {
    if (!summary.starts_with(nv::Begin::layout_name) && !summary.starts_with(nv::ClearSurface::layout_name)) return {};
    const auto select = register_in<nv::CtSelect>(state);
    std::vector<TargetView> views;
    for (unsigned i = 0; i < std::min(select.count, nv::ColorTarget::reg_count); ++i) {
        const auto target = register_in<nv::ColorTarget>(state, select.targets >> 3 * i & 7);
        if (target.format != nv::ColorFormat::disabled) views.push_back(view_target(target, state));
    }
    return views;
}

}  // namespace tepui::sim::nvidia
