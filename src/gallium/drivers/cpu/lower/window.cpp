#include "gallium/drivers/cpu/lower/window.h"

#include "gallium/drivers/cpu/resource.h"
#include "util/isa.h"

namespace tepui::cpu {
namespace {

using namespace ir;

constexpr int32_t side = window_rows;  // rows, and words in each

Int in_lane(Int value, uint32_t lane) { return {*value.builder, value.builder->emit(Op::from_lane, {value}, lane)[0]}; }

// Where to start so as to have the block's centre, half way between two of its corners, in the middle.
Int first_of(Int index, int32_t count, Int last_start) {
    return max(min(((in_lane(index, 0) + in_lane(index, 15)) >> 1) - (count / 2 - 1), last_start), 0);
}

Int word_of(Int column, const FormatInfo& format) { return column >> std::countr_zero(4U / format.bytes); }

}  // namespace

TexelRows::TexelRows(const View& view, Int column, Int row_offset) : row_offset_(row_offset) {
    Builder& builder = view.builder();
    const int32_t texel_size = view.format.bytes;
    const Int first = in_lane(column, 0), start = (column - first) * texel_size;
    first_column_ = advance(view.base(), first * texel_size);
    selector_ = (start.as<UInt>().apply(Op::permute_4x8, 0U) + 0x03020100U) & 0x0f0f0f0fU;

    const Int lane(builder, builder.emit(Op::lane_index)[0]);
    Int first_in_row = row_offset;
    for (const int32_t bit : {1, 2}) {
        const Int neighbour(builder, builder.emit(Op::swap_lanes, {first_in_row}, bit)[0]);
        first_in_row = select((lane & bit) != 0, neighbour, first_in_row);
    }
    misses_ = !((start.as<UInt>() <= 12U) & (row_offset == first_in_row));
}

aux::Words TexelRows::load(Int beyond) const {
    Builder& builder = *beyond.builder;
    return {UInt(builder, builder.emit(Op::read_rows, {advance(first_column_, beyond), row_offset_, selector_})[0])};
}

bool TexelWindow::pays(const FormatInfo& format) { return host_isa() == Isa::avx512 && format.bytes <= 4; }

// The window lies in the first lane's level. It may reach past the end of a row, as the next row or padding follows.
TexelWindow::TexelWindow(const View& view, const ViewLevel& level, Int layer_offset, std::span<const Int> columns,
                         std::span<const Int> rows)
    : view_(view) {
    const int32_t texel_size = view.format.bytes;
    const auto of_block = [&](Int value) { return level.is_top ? value : in_lane(value, 0); };
    const Int left = first_of(columns[0], 4 * side / texel_size, of_block(level.size[0]) - 1);
    const Int top = first_of(rows[0], side, of_block(level.size[1]) - side);
    const Int layer = layer_offset.value == level.offset.value ? of_block(layer_offset) : in_lane(layer_offset, 0);
    stride_ = of_block(level.stride[1]);
    offset_ = layer + top * stride_ + left * texel_size;

    // Any bit above the lowest three is a miss.
    Int excess(view.builder(), 0);
    for (const Int column : columns) excess = excess | word_of(columns_.emplace_back(column - left), view.format);
    for (const Int row : rows) excess = excess | rows_.emplace_back(row - top);
    misses_ = ((excess & -side) != 0) | (layer_offset != layer);
}

std::vector<aux::Words> TexelWindow::load() const {
    Builder& builder = view_.builder();
    const int32_t texel_bits = 8 * view_.format.bytes;
    std::vector<Value> operands{view_.base(), offset_, stride_};
    for (const Int row : rows_)
        for (const Int column : columns_) operands.push_back(row * side + word_of(column, view_.format));

    std::vector<aux::Words> texels(rows_.size() * columns_.size());
    const Results words = builder.emit(Op::read_window, operands, 0, texels.size());
    for (uint32_t i = 0; i < texels.size(); ++i) {
        const UInt word(builder, words[i]);
        texels[i][0] = texel_bits == 32 ? word : word >> (columns_[i % columns_.size()] * texel_bits).as<UInt>();
    }
    return texels;
}

}  // namespace tepui::cpu
