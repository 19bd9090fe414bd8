#include "sim/nvidia/surface.h"

#include <algorithm>

namespace tepui::sim::nvidia {

SurfaceLayout SurfaceLayout::with_fitted_blocks() const {
    SurfaceLayout fitted = *this;
    while (fitted.block_height > 0 && height <= nv::gob_height << (fitted.block_height - 1)) --fitted.block_height;
    while (fitted.block_depth > 0 && depth <= 1U << (fitted.block_depth - 1)) --fitted.block_depth;
    return fitted;
}

SampleGrid::SampleGrid(nv::SampleMode mode) {
    const auto shift = static_cast<uint32_t>(mode);
    if (mode > nv::SampleMode::x8) fault("sample mode {} is not simulated", shift);
    y_shift = shift / 2;
    x_shift = shift - y_shift;
}

Surface::Surface(Machine& machine, Unit unit, uint64_t address, const SurfaceLayout& layout, bool write)
    : address_(address), layout_(layout) {
    const std::span<const std::byte> rest = machine.memory->rest(address);
    bytes_ = {write ? machine.memory->writable(address, 0) : const_cast<std::byte*>(rest.data()), rest.size()};
    kind_ = machine.memory->find(address)->buffer->kind;
    if (layout.is_pitch != (kind_ == 0))
        fault("the {} surface at {:#x} is in pages of kind {:#x}", layout.is_pitch ? "pitch" : "block-linear", address,
              kind_);
    if (layout.block_height > 5 || layout.block_depth > 5) fault("a block has at most 32 GOBs along an axis");
    if (!layout.is_pitch && address % nv::gob_bytes != 0) fault("the surface at {:#x} starts within a GOB", address);
    const uint64_t size = std::min<uint64_t>(layout.size(), rest.size());
    write ? machine.caches.write(unit, address, size) : machine.caches.read(unit, address, size);
}

void Surface::overrun(uint64_t offset) const {
    fault("the surface at {:#x} reaches {:#x}, past the end of its mapping", address_, address_ + offset);
}

void Surface::read_row(uint32_t x, uint32_t y, uint32_t z, std::span<std::byte> to) const {
    for (uint32_t done = 0, run = 0; done < to.size(); done += run) {
        run = std::min<size_t>(layout_.run_from(x + done), to.size() - done);
        std::memcpy(&to[done], at(x + done, y, z, run), run);
    }
}

void Surface::write_row(uint32_t x, uint32_t y, uint32_t z, std::span<const std::byte> from) const {
    for (uint32_t done = 0, run = 0; done < from.size(); done += run) {
        run = std::min<size_t>(layout_.run_from(x + done), from.size() - done);
        std::memcpy(at(x + done, y, z, run), &from[done], run);
    }
}

}  // namespace tepui::sim::nvidia
