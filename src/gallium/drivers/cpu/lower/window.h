// The texels that a block of pixels samples usually lie close together. Loading a window around them, and picking each
// lane's out of registers, takes a third of the time that gathering them does.
#pragma once

#include <optional>
#include <vector>

#include "gallium/drivers/cpu/lower/view.h"

namespace tepui::cpu {

// Quicker still is a picture of 4-byte texels at its own size: each row of the block reads consecutive words. The axes
// are checked apart, so that the taps of a convolution share those checks.
struct TexelRows {
    ir::Int column, row_offset;
    std::optional<ir::UInt> column_fraction, row_fraction;  // which must be zero

    // Of the whole block.
    ir::Bool are_broken() const;
    aux::Words load(const View& view) const;
};

class TexelWindow {
public:
    // Whether the host's vectors can hold a window, and one holds enough of this format's texels.
    static bool pays(const FormatInfo& format);

    // For each of `columns` in each of `rows`, all inside the level, of the layer at `layer_offset`.
    TexelWindow(const View& view, const ViewLevel& level, ir::Int layer_offset, std::span<const ir::Int> columns,
                std::span<const ir::Int> rows);

    // The lanes with a texel that lies outside.
    ir::Bool misses() const { return misses_; }
    // Row by row.
    std::vector<aux::Words> load() const;

private:
    const View& view_;
    ir::Int offset_, stride_;
    std::vector<ir::Int> columns_, rows_;  // from the window's corner
    ir::Bool misses_;
};

}  // namespace tepui::cpu
