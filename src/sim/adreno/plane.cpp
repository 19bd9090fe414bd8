#include "sim/adreno/plane.h"

#include "sim/node/injection.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {

Plane::Plane(Machine& machine, Unit unit, Access access, SurfaceShape shape, const ElementFormat& format,
             const Rectangle& area, AddressConfig addressing)
    : machine_(machine), unit_(unit), access_(access), format_(format), pixel_bytes_(format.bytes() * shape.samples) {
    if (format.block_size() > 1) fault("only the texture unit reads compressed formats");
    shape.width = area.right;
    shape.height = area.bottom;
    if (injects(Injection::tiling) && unit != Unit::texture) --addressing.highest_bank_bit;
    surface_ = Surface(shape, format, addressing);
    quad_row_ = shape.tile_mode == TileMode::tiled ? 2 * pixel_bytes_ : shape.pitch;
    if (shape.tile_mode == TileMode::linear) unused_bytes_ = surface_.offset(area.left, area.top);
}

Plane::Plane(Machine& machine, uint32_t offset, const ElementFormat& format, uint32_t samples, const Rectangle& bin)
    : machine_(machine),
      format_(format),
      pixel_bytes_(format.bytes() * samples),
      quad_row_((bin.right - bin.left) * pixel_bytes_),
      in_gmem_(true) {
    const uint64_t size = uint64_t{quad_row_} * (bin.bottom - bin.top);
    if (!range_fits(offset, size, machine.gmem.size()))
        fault("a bin of {} bytes at {:#x} runs past the end of GMEM, {:#x}", size, offset, machine.gmem.size());
    const SurfaceShape shape{.address = machine.chip.gmem_base + offset,
                             .tile_mode = TileMode::gmem,
                             .pitch = quad_row_,
                             .samples = samples};
    surface_ = Surface(shape, format, machine.addressing(bin.left, bin.top));
    data_ = &machine.gmem[offset];
}

void Plane::map(uint32_t layer) {
    layer_ = layer;
    if (in_gmem_) return;
    const uint64_t start = surface_.shape().address + layer * surface_.shape().layer_size + unused_bytes_;
    const uint64_t size = surface_.size() - unused_bytes_;
    data_ = access_ == Access::write ? machine_.writable(unit_, start, size)
                                     : const_cast<std::byte*>(machine_.readable(unit_, start, size));
    data_ -= unused_bytes_;
}

Texel resolve_samples(const ElementFormat& format, const std::byte* pixel, uint32_t samples) {
    Texel texel = format.load(pixel);
    if (samples == 1 || format.is_integer()) return texel;
    for (uint32_t sample = 1; sample < samples; ++sample) {
        const Texel next = format.load(pixel + size_t{sample} * format.bytes());
        for (unsigned c = 0; c < 4; ++c) texel[c] = as_bits(as_float(texel[c]) + as_float(next[c]));
    }
    for (uint32_t& sum : texel) sum = as_bits(as_float(sum) / static_cast<float>(samples));
    return texel;
}

void fill(Plane& plane, const Rectangle& area, const std::array<std::byte, 16>& value,
          const std::array<std::byte, 16>& mask) {
    const uint32_t bytes = plane.format().bytes();
    const bool whole =
        std::all_of(mask.begin(), mask.begin() + bytes, [](std::byte bits) { return ~bits == std::byte{}; });
    std::vector<std::byte> row(size_t{area.right - area.left} * plane.pixel_bytes());
    for (size_t i = 0; i < row.size(); i += bytes) std::memcpy(&row[i], value.data(), bytes);

    for (uint32_t y = area.top; y < area.bottom; ++y) {
        for (uint32_t x = area.left, run = 0; x < area.right; x += run) {
            run = std::min(plane.run_from(x), area.right - x);
            std::byte* const to = plane.pixel(x, y);
            const size_t size = size_t{run} * plane.pixel_bytes();
            if (whole) std::memcpy(to, row.data(), size);
            for (size_t i = 0; !whole && i < size; ++i) to[i] ^= (to[i] ^ row[i]) & mask[i % bytes];
        }
    }
}

void copy_pixels(Plane& to, const Rectangle& area, Plane& from, uint32_t from_x, uint32_t from_y) {
    for (uint32_t y = area.top; y < area.bottom; ++y, ++from_y) {
        for (uint32_t x = area.left, run = 0; x < area.right; x += run) {
            const uint32_t column = from_x + (x - area.left);
            run = std::min({to.run_from(x), from.run_from(column), area.right - x});
            std::memmove(to.pixel(x, y), from.pixel(column, from_y), size_t{run} * to.pixel_bytes());
        }
    }
}

}  // namespace tepui::sim::adreno
