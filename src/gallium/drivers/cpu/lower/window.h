// The texels that a block of pixels samples usually lie close together. Loading a window around them, and picking each
// lane's out of registers, takes a third of the time that gathering them does.
#pragma once

#include <vector>

#include "gallium/drivers/cpu/lower/view.h"

namespace tepui::cpu {

// Quicker still is an upright picture, at its own size or larger: each row of the block then reads from 16 bytes of one
// row of texels. The axes are checked apart, so that the taps of a convolution share those checks.
class TexelRows {
public:
    static bool holds(const FormatInfo& format) { return format.bytes <= 4; }

    TexelRows(const View& view, ir::Int column, ir::Int row_offset);

    ir::Bool misses() const { return misses_; }
    // The texel that lies these bytes beyond each lane's. They must be the same in all lanes.
    aux::Words load(ir::Int beyond) const;

private:
    ir::Address first_column_;
    ir::Int row_offset_;
    ir::UInt selector_;
    ir::Bool misses_;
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
