// A wave's registers, and what the strictness checks know about each.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "hw/adreno/instruction.h"
#include "sim/adreno/shader/shader.h"

namespace tepui::sim::adreno {

struct Register {
    int number;  // in components
    bool half;
};

// The first read, in a value's history, of a register that nothing had written.
struct Origin {
    Register source{};
    uint32_t instruction = 0;
};

// Sixteen bits of a register. Lanes that went different ways do not wait for each other, so most of this is by lane.
struct Cell {
    LaneMask defined = 0;
    std::optional<Origin> origin;  // of what is undefined although written

    // The last write, if it was an ALU's.
    LaneMask alu_lanes = 0;
    uint64_t alu_slot = 0;
    bool alu_half = false;
    bool by_scalar_alu = false;  // which waits for its own results

    LaneMask written_until_ss = 0, written_until_sy = 0;  // a result is on its way
    LaneMask read_until_ss = 0, read_until_sync = 0;  // a unit has yet to fetch it; the latter ends with either flag
    uint32_t writer = 0, reader = 0;                  // instructions

    bool busy() const { return written_until_ss | written_until_sy | read_until_ss | read_until_sync; }
};

class RegisterFile {
public:
    // A row holds a full register or two half ones.
    struct Place {
        unsigned row;
        unsigned first_cell, cells;
    };

    void reset(const ShaderState& state);

    // Nothing if the register is beyond the shader's footprint.
    std::optional<Place> place(Register reg) const {
        const auto number = static_cast<unsigned>(reg.number);
        if (!reg.half && number < static_cast<unsigned>(full_end_)) return Place{number, 2 * number, 2};
        return special_place(reg);
    }

    Lanes& row(Place place) { return rows_[place.row]; }
    const Lanes& row(Place place) const { return rows_[place.row]; }
    std::span<Cell> cells(Place place) { return {&cells_[place.first_cell], place.cells}; }
    std::span<const Cell> cells(Place place) const { return {&cells_[place.first_cell], place.cells}; }

    // To be called before one of the cell's four `until` masks grows.
    void mark_busy(Cell& cell) {
        if (!cell.busy()) busy_.push_back(&cell);
    }
    void synchronize(bool ss, bool sy);

private:
    static constexpr unsigned first_separate_half = 256;
    static constexpr unsigned row_count = first_separate_half + hw::adreno::first_shared / 2;

    std::optional<Place> special_place(Register reg) const;
    void forget(unsigned first_row, unsigned rows);

    std::array<Lanes, row_count> rows_{};
    std::array<Cell, size_t{2} * row_count> cells_;
    std::vector<Cell*> busy_;
    int full_end_ = 0, half_end_ = 0;
    bool merged_ = true;
};

constexpr bool is_shared(Register reg) {
    return reg.number >= hw::adreno::first_shared && reg.number < hw::adreno::shared_end;
}

}  // namespace tepui::sim::adreno
