// The steps of the allocator, in their order.
#pragma once

#include "compiler/nv50/allocate/allocate.h"

namespace tepui::nv50 {

// What lasts from one round to the next.
struct AllocationState {
    Program& program;
    const RegisterRules& rules;
    const Pressure& limit;
    std::vector<bool> brief{};  // by value: it lives only from one instruction to the next, so spilling gains nothing
    Allocation result{};

    Value new_brief_value(Type type) {
        const Value value = program.new_value(type);
        brief.resize(program.value_count());
        brief[value.id] = true;
        return value;
    }
    bool is_brief(uint32_t id) const { return id < brief.size() && brief[id]; }
    unsigned unit_of(Type type) const { return rules.files[program.file_of(type)].unit; }
};

// How much more often than the program a block is taken to run.
inline float weight_of(const Block& block) { return static_cast<float>(1U << 3 * std::min(block.loop_depth, 6U)); }

// constraints.cpp: leaves no run, and gives each tied or fixed operand a value of its own.
void insert_constraints(AllocationState& state);

// While one unit of a register is taken, and by what. Instruction i reads at time 2i and writes at 2i + 1.
struct Span {
    uint32_t start, end;
    uint32_t content;  // equal in copies of one value, which therefore do not interfere
};

// In order and disjoint.
using Interval = std::vector<Span>;

// Values that get their registers together. Sizes and positions count the units of the file.
struct Node {
    uint8_t file = 0;
    uint8_t alignment = 1;
    int last = 0;                 // the highest position that it may have
    std::vector<Interval> units;  // each lives and dies on its own
    std::vector<uint32_t> values;
};

struct Place {
    uint32_t node = 0;
    int offset = 0;
};

// Two values that save an instruction, or bytes of one, if `value` is `offset` units after the start of `base`.
struct Affinity {
    uint32_t base, value;
    int offset;
    float weight;
};

struct Web {
    std::vector<Node> nodes;      // the first are the files themselves, which hold the values that are fixed
    std::vector<Place> places;    // by value
    std::vector<Affinity> hints;  // those that are not coalesced
    Pressure pressure;

    static bool is_file(uint32_t node) { return node < machine::max_files; }
};

// intervals.cpp: a node for each value.
Web build_intervals(AllocationState& state);

// intervals.cpp. A graph's edges grow with the square of pressure. So where that is far above a file's limit, one sweep
// over the intervals picks the values to spill, those that last longest, before any graph is built.
std::vector<uint32_t> thin_out(const AllocationState& state, const Web& web);

// coalesce.cpp. Preferences and fixed registers are left as hints if registers are `scarce`.
void coalesce(const AllocationState& state, Web& web, bool scarce);

struct Coloring {
    std::vector<int> positions;     // by node
    std::vector<uint32_t> victims;  // the values to spill; if there are any, the positions are incomplete
};

// color.cpp
Result<Coloring> color(const AllocationState& state, const Web& web);

// spill.cpp: leaves only brief values in their place.
void spill_values(AllocationState& state, std::span<const uint32_t> victims);

}  // namespace tepui::nv50
