// What GFX9 leaves to its compiler: waiting for loads and exports, and keeping some instructions apart.
//
// Instructions take effect at once here, so a missing wait would go unseen. Instead each wave remembers what silicon
// might still have in flight, and an instruction that touches it is a fault.
#pragma once

#include <array>
#include <bitset>
#include <vector>

#include "hw/amd/instruction.h"

namespace tepui::sim::amd {

struct RegisterRange {
    hw::amd::Reg first = 0;
    uint16_t count = 0;

    unsigned end() const { return first + count; }
    bool overlaps(RegisterRange other) const { return first < other.end() && other.first < end(); }
};

// What one instruction does to registers and counters. It is worked out once, when the instruction is decoded.
struct Footprint {
    explicit Footprint(const hw::amd::Instruction& instruction);

    enum class Unit : uint8_t { other, salu, valu, wide_store };
    // Operations of one queue complete in order, except the scalar ones.
    enum class Queue : uint8_t { none, memory, sampler, flat, lds, scalar, position, parameter, pixel };

    // So many wait states must have passed since `unit` used these registers.
    struct Distance {
        RegisterRange registers;
        Unit unit;
        uint8_t states;
        const char* rule;
    };

    // Registers folded into two words: sets whose filters are disjoint are disjoint.
    struct Filter {
        uint64_t scalar = 0, vector = 0;

        void add(RegisterRange range);
        bool meets(const Filter& other) const { return ((scalar & other.scalar) | (vector & other.vector)) != 0; }
    };

    std::vector<RegisterRange> reads, writes;
    std::vector<RegisterRange> held;  // until it completes: a load's results, or what an export reads
    std::vector<Distance> distances;
    RegisterRange late_data;  // of a wide store, which reads it a cycle late
    Filter touched_filter, held_filter;
    Unit unit = Unit::other;
    Queue queue = Queue::none;
    uint8_t states = 1;
    bool stores = false;

private:
    void add_registers(const hw::amd::Instruction& instruction);
    void add_distances(const hw::amd::Instruction& instruction);
};

class Hazards {
public:
    void reset(bool xnack);

    // Checks the instruction, then counts it as issued. The footprint outlives the wave.
    void issue(const Footprint& footprint, uint64_t exec);
    // For the registers that only a descriptor shows an instruction to read.
    void check_read(RegisterRange range, uint64_t exec, const Footprint& reader) const;
    void wait(hw::amd::WaitCounts counts);
    void check_barrier() const;

private:
    struct InFlight {
        const Footprint* footprint;
        Footprint::Queue queue;
        uint64_t lanes;
    };
    struct Stamp {
        uint64_t clock = 0;
        Footprint::Unit unit = Footprint::Unit::other;
    };

    void check_in_flight(const Footprint& footprint, uint64_t exec) const;
    void check_clause(const Footprint& footprint);
    void enqueue(const Footprint& footprint, uint64_t exec);

    std::vector<InFlight> in_flight_;  // oldest first
    Footprint::Filter busy_;
    uint64_t clock_ = 0;  // in wait states
    std::array<Stamp, 512> stamps_{};
    std::bitset<128> clause_reads_;
    uint64_t clause_end_ = 0;
    bool xnack_ = false;
};

}  // namespace tepui::sim::amd
