// Cuts a framebuffer into bins that fit GMEM, and groups the bins into pipes, each of which has a visibility stream.
#pragma once

#include <optional>

#include "gallium/drivers/freedreno/targets.h"

namespace tepui::freedreno {

constexpr uint32_t max_pipes = 32, max_bins_in_pipe = 32;

struct Bins {
    uint32_t width = 0, height = 0;  // of one, in pixels
    uint32_t columns = 0, rows = 0;
    uint32_t pipe_columns = 1, pipe_rows = 1;  // the bins of one pipe; those at the edges have fewer

    uint32_t count() const { return columns * rows; }
    uint32_t pipe_count() const;
    VscPipeConfigReg pipe(uint32_t index) const;
};

// Also gives each plane its place in GMEM. None if the targets cannot be rendered in bins.
std::optional<Bins> plan_bins(Targets& targets, const Chip& chip, uint32_t gmem_size, uint32_t max_extent = 1024);

// The most that a pipe's streams can hold after some draws. The encoding is from the freedreno wiki, "Visibility Stream
// Format".
struct VisibilitySize {
    uint64_t draw_bits = 0, primitive_bits = 0;

    void add(const Bins& bins, uint32_t primitives, uint32_t instances) {
        // A primitive: its bins, a count of one, a checksum. An instance: its bins, two flags, its stream's length.
        const uint64_t mask = 1 + bins.pipe_columns * bins.pipe_rows;
        primitive_bits += std::min(primitives * (mask + 2) + 32, limit) * std::min<uint64_t>(instances, limit);
        draw_bits += (mask + 2 + 63) * instances;
    }
    bool is_too_large() const { return primitive_bits >= limit || draw_bits >= limit; }

private:
    static constexpr uint64_t limit = 8 << 20;
};

}  // namespace tepui::freedreno
