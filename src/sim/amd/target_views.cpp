#include "sim/amd/color_block.h"
#include "sim/reference/target_view.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;
using hw::register_in;

TargetView view_target(const Chip& chip, const hw::RegisterState& state, unsigned index) {
    CbColorInfo info = register_in<CbColorInfo>(state, index);
    if (info.number_type == ColorNumber::srgb) info.number_type = ColorNumber::unorm;
    const ColorFormat format(info);

    RegisterFile registers;
    const auto copy = [&]<class... Registers>(Registers...) {
        (registers.write(Registers::reg + index * Registers::reg_stride, register_in<Registers>(state, index).pack()),
         ...);
    };
    copy(CbColorBase{}, CbColorBaseExt{}, CbColorAttrib{}, CbColorAttrib2{}, CbMrtEpitch{});
    const SurfaceShape shape = read_color_shape(registers, index, format.element.bytes());
    const auto view = register_in<CbColorView>(state, index);
    const SurfaceLevel level(chip.address_config(), shape, view.mip_level);
    return {minify(shape.width, view.mip_level),
            minify(shape.height, view.mip_level),
            shape.samples,
            format.element.bytes(),
            format.element.is_integer(),
            [=](uint32_t x, uint32_t y, uint32_t sample) { return level.address(x, y, view.slice_start, sample); },
            [=](const std::byte* sample) { return format.load(sample); }};
}

}  // namespace

std::vector<TargetView> find_targets(std::string_view chip, std::string_view summary, const hw::RegisterState& state) {
    const ColorMode mode = register_in<CbColorControl>(state).mode;
    if (summary.find("DRAW_") == std::string_view::npos || mode == ColorMode::disable) return {};
    const uint32_t written = mode == ColorMode::resolve ? 0xf0 : register_in<CbTargetMask>(state).channels;
    std::vector<TargetView> views;
    for (unsigned i = 0; i < CbColorInfo::reg_count; ++i)
        if (written >> 4 * i & 15 && register_in<CbColorInfo>(state, i).format != DataFormat::invalid)
            views.push_back(view_target(chip_or_first(chips, chip), state, i));
    return views;
}

}  // namespace tepui::sim::amd
