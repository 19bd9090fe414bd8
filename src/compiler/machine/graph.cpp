#include "compiler/machine/graph.h"

namespace tepui::machine {

// Every forward edge leads to a later block and a loop has one entry, so one sweep finds the immediate dominators.
Dominators::Dominators(const Program& program, bool linear) {
    const auto count = static_cast<uint32_t>(program.blocks.size());
    constexpr uint32_t root = ~0U;
    std::vector<uint32_t> parent(count, root);
    for (uint32_t b = 0; b < count; ++b) {
        bool first = true;
        for (uint32_t other : program.blocks[b].edges(linear).predecessors) {
            if (other >= b) continue;
            uint32_t& common = parent[b];
            if (std::exchange(first, false)) common = other;
            while (common != other && common != root) {
                if (other == root || common > other) {
                    common = parent[common];
                } else {
                    other = parent[other];
                }
            }
        }
    }
    size_.assign(count, 1);
    for (uint32_t b = count; b-- > 0;) {
        if (parent[b] != root) size_[parent[b]] += size_[b];
    }
    order_.resize(count);
    std::vector<uint32_t> next(count);
    uint32_t next_root = 0;
    for (uint32_t b = 0; b < count; ++b) {
        uint32_t& place = parent[b] == root ? next_root : next[parent[b]];
        order_[b] = place;
        place += size_[b];
        next[b] = order_[b] + 1;
    }
}

std::span<Instr* const> phis_of(const Block& block) {
    size_t count = 0;
    while (count < block.instrs.size() && block.instrs[count]->op == pseudo::phi) ++count;
    return {block.instrs.data(), count};
}

bool is_linear_file(const Target& target, unsigned file) {
    return std::any_of(target.kinds.begin(), target.kinds.end(),
                       [&](const Kind& kind) { return kind.file == file && kind.linear; });
}

Access access_of(const Target& target, const Instr& instr, bool is_def, unsigned index) {
    const Type type = is_def ? instr.defs[index].type : instr.operands[index].type;
    const bool copies = instr.is_pseudo() && instr.op != pseudo::spill && instr.op != pseudo::reload;
    if (!target.kinds[type.kind].sub_dword || type.bytes % 4 == 0 || copies) {
        return {static_cast<uint8_t>(target.alignment(type)), type.bytes};
    }
    if (target.access != nullptr && !instr.is_pseudo()) return target.access(instr, is_def, index);
    return {4, static_cast<uint8_t>(target.footprint(type))};
}

namespace {

void insert(Block& block, size_t at, Instr* instr) {
    block.instrs.insert(block.instrs.begin() + static_cast<ptrdiff_t>(at), instr);
}

// The copy is made in the predecessor, where a lane that leaves a loop early still sees its own iteration's scalar.
void convert_operands(Program& program, uint32_t b, Instr& phi) {
    const Type type = phi.defs[0].type;
    const bool linear = program.is_linear(type);
    for (size_t i = 0; i < phi.operands.size(); ++i) {
        Operand& operand = phi.operands[i];
        if (!operand.is_value() || program.file_of(operand.type) == program.file_of(type)) continue;
        const Value converted = program.new_value(type);
        Block& from = program.blocks[program.blocks[b].edges(linear).predecessors[i]];
        insert(from, program.end_of(from, linear), program.create(pseudo::parallel_copy, {converted}, {operand}));
        operand = converted;
    }
}

}  // namespace

void normalize_phis(Program& program) {
    for (uint32_t b = 0; b < program.blocks.size(); ++b) {
        Block& block = program.blocks[b];
        const size_t count = phis_of(block).size();
        if (count == 0) continue;
        std::vector<Instr*> single;
        for (size_t i = 0; i < count; ++i) {
            convert_operands(program, b, *block.instrs[i]);
            if (block.instrs[i]->operands.size() == 1) single.push_back(std::exchange(block.instrs[i], nullptr));
        }
        if (single.empty()) continue;
        std::erase(block.instrs, nullptr);
        for (Instr* copy : single) {
            copy->op = pseudo::parallel_copy;
            insert(block, program.start_of(block, program.is_linear(copy->defs[0].type)), copy);
        }
    }
}

Timeline::Timeline(const Program& program, const Liveness& liveness) : spans(program.value_count()) {
    uint32_t now = 0;
    for (size_t b = 0; b < program.blocks.size(); ++b) {
        block_start.push_back(now);
        for (const Instr* instr : program.blocks[b].instrs) {
            const bool is_phi = instr->op == pseudo::phi;
            for (const Operand& operand : instr->operands) {
                if (operand.is_value() && !is_phi) spans[operand.id].end = now;
            }
            for (const Def& def : instr->defs) spans[def.id] = {is_phi ? block_start[b] : now, now};
            ++now;
        }
        for (const uint32_t id : liveness.live_out[b]) spans[id].end = now;
        ++now;
    }
    block_start.push_back(now);
}

}  // namespace tepui::machine
