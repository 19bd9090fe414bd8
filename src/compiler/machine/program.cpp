#include "compiler/machine/program.h"

#include <bit>

namespace tepui::machine {

constinit const OpInfo Target::pseudo_ops[pseudo::count] = {
    {.name = "phi", .latency = 0, .issue = 0},
    {.name = "start", .properties = property::fence, .latency = 0, .issue = 0},
    {.name = "parallel_copy", .properties = property::masked | property::rematerializable},
    {.name = "collect", .properties = property::masked | property::rematerializable, .latency = 0, .issue = 0},
    {.name = "split", .properties = property::masked, .latency = 0, .issue = 0},
    {.name = "logical_start", .properties = property::fence, .latency = 0, .issue = 0},
    {.name = "logical_end", .properties = property::fence, .latency = 0, .issue = 0},
    {.name = "spill", .properties = property::masked | property::side_effects},
    {.name = "reload", .properties = property::masked | property::side_effects},
    {.name = "move", .properties = property::masked},
    {.name = "swap", .properties = property::masked},
};

unsigned Target::alignment(Type type) const {
    const Kind& kind = kinds[type.kind];
    if (kind.sub_dword && type.bytes < 3) return type.bytes;
    if (kind.sub_dword) return 4;
    return std::clamp<unsigned>(std::bit_ceil<unsigned>(type.bytes), kind.min_alignment, kind.max_alignment);
}

int Target::footprint(Type type) const {
    const Kind& kind = kinds[type.kind];
    const unsigned unit = kind.sub_dword                             ? 4
                          : kind.max_alignment == kind.min_alignment ? kind.min_alignment
                                                                     : alignment(type);
    return static_cast<int>((type.bytes + unit - 1) & ~(unit - 1));
}

Instr* Program::create(Opcode op, size_t def_count, size_t operand_count) {
    Instr* instr = arena.make<Instr>();
    instr->op = op;
    instr->reads = target->info(op).reads;
    instr->writes = target->info(op).writes;
    instr->defs = arena.array<Def>(def_count);
    instr->operands = arena.array<Operand>(operand_count);
    return instr;
}

Instr* Program::create(Opcode op, std::span<const Def> defs, std::span<const Operand> operands) {
    Instr* instr = create(op, defs.size(), operands.size());
    std::copy(defs.begin(), defs.end(), instr->defs.begin());
    std::copy(operands.begin(), operands.end(), instr->operands.begin());
    return instr;
}

uint32_t Program::add_block(uint32_t loop_depth) {
    blocks.emplace_back().loop_depth = loop_depth;
    return static_cast<uint32_t>(blocks.size() - 1);
}

void Program::add_logical_edge(uint32_t from, uint32_t to) {
    blocks[from].logical.successors.push_back(to);
    blocks[to].logical.predecessors.push_back(from);
}

void Program::add_linear_edge(uint32_t from, uint32_t to) {
    blocks[from].linear.successors.push_back(to);
    blocks[to].linear.predecessors.push_back(from);
}

void Program::add_edge(uint32_t from, uint32_t to) {
    add_logical_edge(from, to);
    add_linear_edge(from, to);
}

size_t Program::start_of(const Block& block, bool linear) const {
    const std::vector<Instr*>& instrs = block.instrs;
    size_t at = 0;
    while (at < instrs.size() && (instrs[at]->op == pseudo::phi || instrs[at]->op == pseudo::start)) ++at;
    if (linear) return at;
    for (size_t i = at; i < instrs.size(); ++i) {
        if (instrs[i]->op == pseudo::logical_start) return i + 1;
    }
    return at;
}

size_t Program::end_of(const Block& block, bool linear) const {
    size_t at = block.instrs.size();
    while (at > 0 && has(*block.instrs[at - 1], property::terminator)) --at;
    if (linear) return at;
    for (size_t i = at; i-- > 0;) {
        if (block.instrs[i]->op == pseudo::logical_end) return i;
    }
    return at;
}

}  // namespace tepui::machine
