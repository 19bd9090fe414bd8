#include "sim/adreno/shader/register_file.h"

#include <algorithm>

namespace tepui::sim::adreno {
namespace {

using hw::adreno::a0;
using hw::adreno::a1;
using hw::adreno::first_shared;
using hw::adreno::no_register;
using hw::adreno::p0;
using hw::adreno::shared_end;

// Unwritten registers hold something that shows in a picture.
constexpr uint32_t poison = 0xdeadbeef;

}  // namespace

void RegisterFile::reset(const ShaderState& state) {
    synchronize(true, true);
    merged_ = state.merged_registers;
    full_end_ = std::min(static_cast<int>(state.full_registers) * 4, first_shared);
    half_end_ = std::min(merged_ ? full_end_ * 2 : static_cast<int>(state.half_registers) * 4, first_shared);
    forget(0, full_end_);
    forget(first_shared, shared_end - first_shared);
    forget(a0, no_register - a0);
    if (!merged_) forget(first_separate_half, half_end_ / 2);
}

void RegisterFile::forget(unsigned first_row, unsigned rows) {
    for (Lanes& row : std::span(rows_).subspan(first_row, rows)) row.fill(poison);
    std::fill_n(&cells_[size_t{2} * first_row], 2 * rows, Cell{});
}

std::optional<RegisterFile::Place> RegisterFile::special_place(Register reg) const {
    const auto number = static_cast<unsigned>(reg.number);
    const auto half_from = [](unsigned row, unsigned index) { return Place{row + index / 2, 2 * row + index, 1}; };
    if (reg.number < 0) return std::nullopt;
    if (reg.number >= p0 && reg.number < no_register) return Place{number, 2 * number, 2};
    if (reg.number == a0 || reg.number == a1) return Place{number, 2 * number, 1};
    if (!is_shared(reg) && reg.number >= (reg.half ? half_end_ : full_end_)) return std::nullopt;
    if (!reg.half) return Place{number, 2 * number, 2};
    if (is_shared(reg)) return half_from(first_shared, number - first_shared);
    return half_from(merged_ ? 0 : first_separate_half, number);
}

void RegisterFile::synchronize(bool ss, bool sy) {
    std::erase_if(busy_, [&](Cell* cell) {
        if (ss) cell->written_until_ss = cell->read_until_ss = 0;
        if (sy) cell->written_until_sy = 0;
        cell->read_until_sync = 0;
        return !cell->busy();
    });
}

}  // namespace tepui::sim::adreno
