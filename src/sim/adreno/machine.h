// The state that the GPU's units share.
#pragma once

#include <vector>

#include "sim/adreno/caches.h"
#include "sim/adreno/chip.h"
#include "sim/adreno/shader/shader.h"
#include "sim/adreno/state_registers.h"
#include "sim/adreno/streamout.h"
#include "sim/adreno/visibility.h"
#include "sim/node/fault.h"
#include "sim/node/memory.h"

namespace tepui::sim::adreno {

using namespace hw::adreno;

// In the order of StateBlock.
enum class StageKind : uint8_t { vertex, hull, domain, geometry, fragment, compute };
constexpr size_t stage_count = 6;

// What CP_LOAD_STATE6 has put on the chip for a stage.
struct LoadedState {
    std::array<uint32_t, size_t{4} * 512> constants;
    std::array<uint32_t, size_t{2} * 32> uniform_buffers;
};

// Counters that never reset. Queries subtract two readings.
struct Counters {
    uint64_t samples_passed = 0;
    std::array<uint64_t, RbbmPipestat::reg_count> statistics{};
    bool primitives_on = false, fragments_on = false, compute_on = false;

    void add(Statistic which, uint64_t count) {
        const bool on = which == Statistic::fragment_shaders  ? fragments_on
                        : which == Statistic::compute_shaders ? compute_on
                                                              : primitives_on;
        if (on) statistics[static_cast<size_t>(which)] += count;
    }
};

// The GPU's clock, at 19.2 MHz.
uint64_t clock_ticks();

class Machine final : ShaderMemory {
public:
    explicit Machine(const Chip& row) : chip(row), gmem(row.gmem_size), streamout(*this), visibility(*this) {}

    // Nothing is left of the last one, as another process may have come between.
    void begin_submission(const Memory& mappings);

    // With the checks of mapping and of caches. The texture unit also sees GMEM.
    const std::byte* readable(Unit unit, uint64_t address, uint64_t size);
    std::byte* writable(Unit unit, uint64_t address, uint64_t size);
    template <class T>
    T read(Unit unit, uint64_t address) {
        T value;
        std::memcpy(&value, readable(unit, address, sizeof value), sizeof value);
        return value;
    }

    // For surfaces in GMEM, the window's corner comes first.
    AddressConfig addressing(uint32_t window_x = 0, uint32_t window_y = 0) const {
        return {chip.highest_bank_bit, chip.eight_channels, window_x, window_y, chip.gmem_base + chip.gmem_size};
    }

    LoadedState& loaded(StageKind stage);
    // As the registers describe it.
    ShaderState shader_state(StageKind stage);
    Shader shader(ShaderState state) { return {*this, std::move(state)}; }
    std::span<Wave> waves(StageKind stage, size_t count = 1);

    const Chip& chip;
    const Memory* memory = nullptr;  // of the submission that runs
    StateRegisters registers;
    Caches caches;
    std::vector<std::byte> gmem;
    Counters counters;
    Streamout streamout;
    Visibility visibility;
    Unit storing_unit = Unit::draw_store;  // of the shaders that run

private:
    const std::byte* read(uint64_t address, uint64_t size, Use use) override;
    std::byte* write(uint64_t address, uint64_t size) override { return writable(storing_unit, address, size); }

    std::array<LoadedState, stage_count> loaded_;
    std::bitset<stage_count> is_loaded_;  // in this submission
    std::array<std::vector<Wave>, stage_count> waves_;
};

}  // namespace tepui::sim::adreno
