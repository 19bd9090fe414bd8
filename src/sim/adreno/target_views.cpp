#include "sim/adreno/plane.h"
#include "sim/reference/target_view.h"

namespace tepui::sim::adreno {
namespace {

using hw::register_in;

// No register has a surface's size, so it reaches as far as anything is drawn.
template <class Corner>
TargetView view_target(const Chip& chip, SurfaceShape shape, Corner last, DataFormat data, Swap swap, bool compressed) {
    if (compressed) fault("UBWC compression is not simulated");
    const ElementFormat format = target_format(data, shape.tile_mode, swap);
    shape.width = last.x + 1;
    shape.height = last.y + 1;
    const Surface surface(shape, format, {chip.highest_bank_bit, chip.eight_channels});
    return {shape.width,
            shape.height,
            shape.samples,
            format.bytes(),
            format.is_integer(),
            [=](uint32_t x, uint32_t y, uint32_t sample) { return shape.address + surface.offset(x, y, 0, sample); },
            [=](const std::byte* sample) { return format.load(sample); }};
}

std::vector<TargetView> drawn_to(const Chip& chip, const hw::RegisterState& state) {
    std::vector<TargetView> views;
    if (register_in<RbCntl>(state).buffers_location == BuffersLocation::gmem) return views;
    for (uint32_t i = 0; i < std::min(register_in<RbPsMrtCntl>(state).mrt, RbMrtControl::reg_count); ++i) {
        if (!(register_in<RbPsOutputMask>(state).components >> 4 * i & 15)) continue;
        const auto info = register_in<RbMrtBufInfo>(state, i);
        const SurfaceShape shape{.address = register_in<RbMrtBase>(state, i).address,
                                 .tile_mode = info.color_tile_mode,
                                 .pitch = register_in<RbMrtPitch>(state, i).value,
                                 .samples = sample_count(register_in<RbRasMsaaCntl>(state).samples)};
        if (shape.address)
            views.push_back(view_target(chip, shape, register_in<GrasScWindowScissorBr>(state), info.color_format,
                                        info.color_swap, register_in<RbRenderCntl>(state).flag_mrts >> i & 1));
    }
    return views;
}

std::vector<TargetView> stored_from_gmem(const Chip& chip, const hw::RegisterState& state) {
    const auto operation = register_in<RbResolveOperation>(state);
    const auto info = register_in<RbResolveSystemBufferInfo>(state);
    if (operation.type == ResolveType::load || operation.type == ResolveType::clear || operation.depth) return {};
    const SurfaceShape shape{.address = register_in<RbResolveSystemBufferBase>(state).address,
                             .tile_mode = info.tile_mode,
                             .pitch = register_in<RbResolveSystemBufferPitch>(state).value,
                             .samples = sample_count(info.samples)};
    const auto window = register_in<GrasScWindowScissorBr>(state);
    auto last = register_in<RbResolveCntl2>(state);
    last = {std::min(last.x, window.x), std::min(last.y, window.y)};
    return {view_target(chip, shape, last, info.color_format, info.color_swap, info.flags)};
}

std::vector<TargetView> filled(const Chip& chip, const hw::RegisterState& state) {
    const auto control = register_in<RbA2dBltCntl>(state);
    const auto info = register_in<RbA2dDestBufferInfo>(state);
    if (!control.solid_color || control.d24s8) return {};
    const SurfaceShape shape{.address = register_in<RbA2dDestBufferBase>(state).address,
                             .tile_mode = info.tile_mode,
                             .pitch = register_in<RbA2dDestBufferPitch>(state).value};
    return {
        view_target(chip, shape, register_in<GrasA2dDestBr>(state), info.color_format, info.color_swap, info.flags)};
}

}  // namespace

std::vector<TargetView> find_targets(std::string_view chip, std::string_view summary, const hw::RegisterState& state) {
    const Chip& row = chip_or_first(chips, chip);
    if (summary.starts_with("CP_DRAW_")) return drawn_to(row, state);
    if (summary.starts_with(CpEventWrite::layout_name)) return stored_from_gmem(row, state);
    if (summary.starts_with(CpBlit::layout_name)) return filled(row, state);
    return {};
}

}  // namespace tepui::sim::adreno
