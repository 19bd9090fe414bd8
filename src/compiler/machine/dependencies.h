// The order that a stretch of instructions must keep, as a graph, for the schedulers.
#pragma once

#include "compiler/machine/program.h"

namespace tepui::machine {

// Calls `visit` with each stretch of a block between phis, fences and terminators, and `skip` with each of those.
template <class Visit, class Skip>
void for_each_region(const Program& program, Block& block, const Visit& visit, const Skip& skip) {
    size_t first = 0;
    for (size_t i = 0; i <= block.instrs.size(); ++i) {
        const Instr* instr = i < block.instrs.size() ? block.instrs[i] : nullptr;
        if (instr != nullptr && instr->op != pseudo::phi &&
            !program.has(*instr, property::fence | property::terminator))
            continue;
        if (i > first) visit(std::span(block.instrs).subspan(first, i - first));
        if (instr != nullptr) skip(*instr);
        first = i + 1;
    }
}

class Dependencies {
public:
    struct Edge {
        uint32_t from, to;  // places in the region
        uint32_t latency;
    };

    // In allocated code, registers give the order. Before that, values do.
    Dependencies(const Program& program, bool allocated);

    void build(std::span<Instr* const> region);

    std::span<const Edge> into(uint32_t node) const {
        return {edges_.data() + first_into_[node], edges_.data() + first_into_[node + 1]};
    }
    std::span<const Edge> out_of(uint32_t node) const {
        return {by_source_.data() + first_out_[node], by_source_.data() + first_out_[node + 1]};
    }

private:
    static constexpr uint32_t nobody = ~0U;

    // A dword of a file, a class of memory, or side effects as a whole.
    struct Resource {
        uint32_t region = 0;
        uint32_t writer = nobody;
        std::vector<uint32_t> readers;
        std::vector<uint32_t> clobberers;  // wrote what nobody reads, so they need no order among themselves
    };
    struct Source {
        uint32_t region = 0, node = 0;
    };

    Resource& resource(size_t index);
    bool is_tracked(Type type, Reg reg, bool is_value, bool fixed) const;
    void add(uint32_t from, uint32_t latency = 0);
    void add_data(uint32_t from, unsigned operand);
    void read(size_t index);
    void write(size_t index, bool unused = false);
    void add_operands(const Instr& instr);
    void add_results(const Instr& instr);
    void sort_by_source();

    const Program& program_;
    const bool allocated_;
    std::array<size_t, max_files + 1> first_dword_{};
    std::vector<Resource> resources_;
    std::vector<Source> sources_;  // by value
    std::span<Instr* const> instrs_;
    uint32_t region_ = 0, node_ = 0;
    std::vector<Edge> edges_, by_source_;
    std::vector<uint32_t> first_into_, first_out_;
};

}  // namespace tepui::machine
