// Finds reads of what another unit wrote, with no flush or barrier between them. A GPU numbers its units (the colour
// block, the texture cache) and its steps (a flush, an invalidation, a wait), and says in rules which steps must pass
// between a write by one unit and an access by another. Memory itself is always up to date: only the order is checked.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace tepui::sim {

class Coherence {
public:
    struct Rule {
        unsigned writer, reader;
        uint32_t steps;  // a mask
    };

    // The names of at most 32 units and 32 steps, for messages. The tables must outlive this.
    Coherence(std::span<const char* const> units, std::span<const char* const> steps, std::span<const Rule> rules);

    void read(unsigned unit, uint64_t address, uint64_t size) const {
        if (wary_ >> unit & 1) check(unit, address, size);
    }
    // Counts from the next end_work() on: within one draw or dispatch, nothing can order accesses.
    void write(unsigned unit, uint64_t address, uint64_t size);
    void end_work();
    // These steps pass for all earlier writes. With `after`, only for those whose own steps among `after` have passed:
    // to invalidate a cache before the writer has finished is of no use.
    void pass(uint32_t steps, uint32_t after = 0);

private:
    using Ranges = std::map<uint64_t, uint64_t>;  // start to end, disjoint

    struct Writes {
        unsigned writer;
        uint32_t missing;  // the steps that some reader still needs
        Ranges ranges;
    };

    void check(unsigned unit, uint64_t address, uint64_t size) const;
    void keep(Writes writes);
    static void add(Ranges& ranges, uint64_t start, uint64_t end);

    std::span<const char* const> units_, steps_;
    std::span<const Rule> rules_;
    std::vector<Ranges> current_;  // by unit
    std::vector<Writes> earlier_;
    uint32_t wary_ = 0;  // the units for which some earlier write is not yet safe
};

}  // namespace tepui::sim
