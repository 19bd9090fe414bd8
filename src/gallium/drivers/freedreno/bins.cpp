#include "gallium/drivers/freedreno/bins.h"

#include <algorithm>

#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

// GMEM is stored in blocks of 16 by 4. What those cover beyond the framebuffer must be padding.
bool can_store(const Image& image, const Targets& targets) {
    return (targets.width % 16 == 0 || targets.width == image.width) &&
           (targets.height % 4 == 0 || (targets.height == image.height && image.padded));
}

// Returns the size of them all.
uint32_t place_planes(Targets& targets, const Chip& chip, const Bins& bins) {
    uint32_t end = 0;
    for (Plane& plane : targets.planes()) {
        plane.gmem_offset = align_up(end, chip.cores * 4096);
        end = plane.gmem_offset + bins.width * bins.height * targets.samples * plane.sample_size();
    }
    return end;
}

}  // namespace

uint32_t Bins::pipe_count() const { return divide_up(columns, pipe_columns) * divide_up(rows, pipe_rows); }

VscPipeConfigReg Bins::pipe(uint32_t index) const {
    const uint32_t across = divide_up(columns, pipe_columns);
    const uint32_t x = index % across * pipe_columns, y = index / across * pipe_rows;
    return {x, y, std::min(pipe_columns, columns - x), std::min(pipe_rows, rows - y)};
}

std::optional<Bins> plan_bins(Targets& targets, const Chip& chip, uint32_t gmem_size, uint32_t max_extent) {
    if (targets.planes().empty() || targets.layers > 1 || targets.width == 0 || targets.height == 0)
        return std::nullopt;
    for (const Plane& plane : targets.planes())
        if (!can_store(plane.image, targets)) return std::nullopt;

    // Square bins cut the fewest triangles, so the longer side shrinks.
    const auto [min_width, min_height] = chip.bin_alignment;
    Bins bins;
    for (uint32_t columns = 1, rows = 1;;) {
        bins.width = align_up(divide_up(targets.width, columns), min_width);
        bins.height = align_up(divide_up(targets.height, rows), min_height);
        if (std::max(bins.width, bins.height) <= max_extent && place_planes(targets, chip, bins) <= gmem_size) break;
        if (bins.width == min_width && bins.height == min_height) return std::nullopt;
        ++(bins.height == min_height || (bins.width > bins.height && bins.width > min_width) ? columns : rows);
    }
    bins.columns = divide_up(targets.width, bins.width);
    bins.rows = divide_up(targets.height, bins.height);

    while (bins.pipe_count() > max_pipes) {
        const bool widen =
            bins.pipe_rows >= bins.rows || (bins.pipe_columns <= bins.pipe_rows && bins.pipe_columns < bins.columns);
        ++(widen ? bins.pipe_columns : bins.pipe_rows);
    }
    if (bins.pipe_columns * bins.pipe_rows > max_bins_in_pipe) return std::nullopt;
    return bins;
}

}  // namespace tepui::freedreno
