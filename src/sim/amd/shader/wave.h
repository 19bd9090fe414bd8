// The state of a running wave, and what the waves of a workgroup share.
//
// Beside every register stands which of it is undefined: lanes of a VGPR, bits of an SGPR. That spreads through
// arithmetic freely, for compilers do compute with such values, and is a fault only where a branch, an address or a
// store depends on it.
#pragma once

#include <vector>

#include "hw/amd/instruction.h"
#include "sim/amd/shader/compute_unit.h"
#include "sim/amd/shader/hazards.h"

namespace tepui::sim::amd {

constexpr uint64_t all_lanes = ~uint64_t{0}, first_of_quads = 0x1111111111111111;
constexpr uint64_t lane_bit(unsigned lane) { return uint64_t{1} << lane; }

// What a register holds until it is written: a huge float, and an index past any array.
constexpr uint32_t poison = 0xdeadbeef;

// Up to 64 bits of scalar registers.
struct Scalar {
    uint64_t value = 0, undefined = 0;
};

struct Workgroup {
    uint8_t* access(uint64_t address, uint64_t size, MemoryAccess how) const {
        return bus.access(address & ((uint64_t{1} << 48) - 1), size, how);
    }

    ShaderBus& bus;
    AddressConfig config;
    Launch launch;
    unsigned waves = 0;
    uint64_t time = 0;  // what s_memtime counts
    std::vector<uint8_t> lds;
    std::vector<uint8_t> lds_defined;  // one for each dword
};

// The MODE register.
struct FloatMode {
    enum class Rounding : uint8_t { nearest, up, down, toward_zero };

    // `single` chooses between the fields for 32 bits and those for 16 and 64.
    Rounding rounding(bool single) const { return static_cast<Rounding>(bits >> (single ? 0 : 2) & 3); }
    bool flushes_inputs(bool single) const { return !(bits >> (single ? 4 : 6) & 1); }
    bool flushes_results(bool single) const { return !(bits >> (single ? 5 : 7) & 1); }
    bool dx10_clamp() const { return bits & dx10_clamp_bit; }
    bool ieee() const { return bits & ieee_bit; }

    static constexpr uint32_t keep_single_denormals = 3 << 4, keep_other_denormals = 3 << 6;
    static constexpr uint32_t dx10_clamp_bit = 1 << 8, ieee_bit = 1 << 9;
    uint32_t bits = 0;
};

struct Wave {
    enum class State : uint8_t { running, at_barrier, ended };

    Wave(Workgroup& group, unsigned index) : group(group), index(index) {}
    void reset();

    uint64_t exec() const { return sgprs[hw::amd::reg::exec] | uint64_t{sgprs[hw::amd::reg::exec_hi]} << 32; }
    Lanes& lanes(hw::amd::Reg reg) { return vgprs[reg - hw::amd::reg::vgpr0]; }
    uint64_t& undefined(hw::amd::Reg reg) { return undefined_lanes[reg - hw::amd::reg::vgpr0]; }
    uint64_t undefined_in(hw::amd::Reg first, unsigned count) const;

    // Any operand that is not a VGPR.
    Scalar read(hw::amd::Reg operand, hw::amd::Type type, uint32_t literal = 0) const;
    void write(hw::amd::Reg first, unsigned dwords, Scalar scalar);
    // Fault unless all of it is defined. `what` says what it is for.
    uint64_t require(hw::amd::Reg operand, hw::amd::Type type, const char* what) const;
    const uint32_t* require_descriptor(hw::amd::Reg first, unsigned dwords) const;
    void require_lanes(hw::amd::Reg first, unsigned count, uint64_t lanes, const char* what) const;

    // Changes only `lanes`.
    void write_lanes(hw::amd::Reg reg, const Lanes& values, uint64_t lanes, uint64_t undefined);
    void mark_written(hw::amd::Reg first, unsigned count, uint64_t lanes, uint64_t undefined);

    Workgroup& group;
    unsigned index;
    State state = State::ended;
    uint64_t pc = 0;  // while an instruction runs, the address of the next
    FloatMode mode;
    Scalar scc;
    // Lanes that were off at the start. In whole-quad mode they may branch on what only live lanes have computed.
    uint64_t helpers = 0;

    std::array<const Interpolant*, 16> interpolants{};
    unsigned interpolant_count = 0;
    uint32_t primitive_mask = 0;

    std::span<Trace> traces;
    Hazards hazards;
    std::array<uint32_t, 128> sgprs, undefined_bits;
    std::array<uint64_t, 256> undefined_lanes;
    alignas(64) std::array<Lanes, 256> vgprs;
};

// A mask as lanes that are all ones or all zeros, and back.
void spread(uint64_t mask, Lanes& lanes);
uint64_t collect(const Lanes& lanes);

}  // namespace tepui::sim::amd
