// Copies between GMEM and memory, and clears of GMEM. They work on whole blocks of 16 by 4 pixels.
#include <bit>

#include "sim/adreno/plane.h"
#include "sim/adreno/work.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint32_t block_width = 16, block_height = 4;

// The channels may change places, and samples be averaged or repeated.
void convert(Plane& to, Plane& from, const Rectangle& area, bool first_sample) {
    if (to.format() == from.format() && to.samples() == from.samples())
        return copy_pixels(to, area, from, area.left, area.top);
    const bool resolves = from.samples() > to.samples() && !first_sample;
    const size_t bytes = to.format().bytes();
    for (uint32_t y = area.top; y < area.bottom; ++y) {
        for (uint32_t x = area.left; x < area.right; ++x) {
            for (uint32_t sample = 0; sample < to.samples(); ++sample) {
                const std::byte* const source = from.pixel(x, y) + sample % from.samples() * bytes;
                to.format().store(resolve_samples(from.format(), source, resolves ? from.samples() : 1),
                                  to.pixel(x, y) + sample * bytes);
            }
        }
    }
}

}  // namespace

void resolve(Machine& machine) {
    const StateRegisters& registers = machine.registers;
    const auto operation = registers.get<RbResolveOperation>();
    const auto info = registers.get<RbResolveSystemBufferInfo>();
    const auto [x, y] = registers.get<RbResolveWindowOffset>();
    const auto [width, height] = registers.get<RbResolveCntl3>();
    if (info.flags) fault("UBWC compression is not simulated");

    const Rectangle bin{x, y, x + width, y + height}, asked = Rectangle::of<RbResolveCntl1, RbResolveCntl2>(registers);
    const Rectangle area =
        bin & Rectangle{asked.left / block_width * block_width, asked.top / block_height * block_height,
                        align_up(asked.right, block_width), align_up(asked.bottom, block_height)};
    if (area.is_empty()) return;
    Plane gmem(machine, registers.get<RbResolveGmemBufferBase>().value, ElementFormat(info.color_format),
               sample_count(registers.get<RbResolveGmemBufferInfo>().samples), bin);

    if (operation.type == ResolveType::clear) {
        std::array<uint32_t, 4> words{};
        for (uint32_t i = 0; 4 * i < gmem.format().bytes(); ++i)
            words[i] = registers.read(RbResolveClearColorDw0::reg + i);
        return fill(gmem, area, std::bit_cast<std::array<std::byte, 16>>(words),
                    gmem.format().bits_of(operation.clear_mask));
    }
    const bool loads = operation.type == ResolveType::load;
    const SurfaceShape shape{.address = registers.get<RbResolveSystemBufferBase>().address,
                             .tile_mode = info.tile_mode,
                             .pitch = registers.get<RbResolveSystemBufferPitch>().value,
                             .samples = sample_count(info.samples)};
    Plane memory(machine, Unit::resolve, loads ? Plane::Access::read : Plane::Access::write, shape,
                 target_format(info.color_format, info.tile_mode, info.color_swap), area, machine.addressing());
    convert(loads ? gmem : memory, loads ? memory : gmem, area, operation.sample_0);
    machine.caches.end_work();
}

}  // namespace tepui::sim::adreno
