#include "sim/amd/render_surface.h"

#include "sim/node/injection.h"

namespace tepui::sim::amd {
namespace {

AddressConfig address_config(const Machine& machine, const SurfaceShape& shape, Unit unit) {
    constexpr uint32_t small_block_height = 64;
    AddressConfig config = machine.chip.address_config();
    if (injects(Injection::tiling) && unit == Unit::color && shape.height > small_block_height) --config.pipes_log2;
    return config;
}

}  // namespace

RenderSurface::RenderSurface(Machine& machine, const SurfaceShape& shape, const View& view, Unit accessor, Unit writer)
    : machine_(machine),
      level_(address_config(machine, shape, accessor), shape, view.level),
      view_(view),
      samples_(shape.samples),
      accessor_(accessor),
      writer_(writer) {
    if (view.first_layer > view.last_layer) fault("slice_start is past slice_max");
}

void RenderSurface::expect_samples(uint32_t raster_samples) const {
    if (raster_samples != samples_ && raster_samples > 1 && samples_ > 1)
        fault("a surface of {} samples under a rasteriser of {} is not simulated", samples_, raster_samples);
}

RenderSurface::Line RenderSurface::fetch(uint64_t number, bool write) {
    const uint64_t address = number * line_bytes;
    std::byte* data = locate(
        [&] {
            return write ? machine_.memory->writable(address, line_bytes)
                         : const_cast<std::byte*>(machine_.memory->readable(address, line_bytes));
        },
        [&] { return std::string(accessor_ == Unit::color ? "the colour block" : "the depth block"); });
    machine_.caches.read(accessor_, address, line_bytes);
    if (write) machine_.caches.write(writer_, address, line_bytes);
    return {number, write, data};
}

}  // namespace tepui::sim::amd
