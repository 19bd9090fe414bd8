#include "compiler/machine/affinity.h"

namespace tepui::machine {

namespace {

// Union-find, in which a value has an offset from its parent.
class Forest {
public:
    explicit Forest(const Program& program) : program_(program), nodes_(program.value_count()) {
        for (uint32_t id = 0; id < nodes_.size(); ++id) nodes_[id] = {.parent = id, .high = program.types[id].bytes};
    }

    struct Place {
        uint32_t root;
        int offset;
    };

    Place find(uint32_t id) const {
        int offset = 0;
        for (; nodes_[id].parent != id; id = nodes_[id].parent) offset += nodes_[id].offset;
        return {id, offset};
    }

    uint32_t size(uint32_t root) const { return nodes_[root].size; }

    // Asks for `part` to sit `offset` bytes into `whole`.
    void join(uint32_t whole, uint32_t part, int offset) {
        if (program_.file_of(program_.types[whole]) != program_.file_of(program_.types[part])) return;
        Place a = find(whole), b = find(part);
        if (a.root == b.root) return;
        int shift = a.offset + offset - b.offset;
        if (size(a.root) < size(b.root)) {
            std::swap(a, b);
            shift = -shift;
        }
        Node &big = nodes_[a.root], &small = nodes_[b.root];
        const int low = std::min(big.low, small.low + shift), high = std::max(big.high, small.high + shift);
        // Vectors that overlap only at their ends would chain into a group that no stretch of registers can hold.
        const int widest = std::max(big.high - big.low, small.high - small.low);
        if (high - low > std::max(widest, max_growth)) return;
        big.low = low;
        big.high = high;
        big.size += small.size;
        small.parent = a.root;
        small.offset = shift;
    }

private:
    static constexpr int max_growth = 24;

    struct Node {
        uint32_t parent = 0;
        int offset = 0;
        int low = 0, high = 0;  // of a root: the bytes that its tree covers
        uint32_t size = 1;
    };

    const Program& program_;
    std::vector<Node> nodes_;
};

void join_phis(const Program& program, const Liveness& liveness, Forest& forest) {
    for (size_t b = 0; b < program.blocks.size(); ++b) {
        const std::vector<uint32_t>& live = liveness.live_in[b];
        for (const Instr* phi : phis_of(program.blocks[b])) {
            for (const Operand& operand : phi->operands) {
                if (operand.is_value() && !std::binary_search(live.begin(), live.end(), operand.id)) {
                    forest.join(phi->defs[0].id, operand.id, 0);
                }
            }
        }
    }
}

void join_operands(const Instr& instr, Forest& forest) {
    int offset = 0;
    if (instr.op == pseudo::collect) {
        for (const Operand& operand : instr.operands) {
            if (operand.kill && instr.defs[0].is_value()) forest.join(instr.defs[0].id, operand.id, offset);
            offset += operand.type.bytes;
        }
        return;
    }
    for (size_t i = 0; i < instr.defs.size(); ++i) {
        const Def& def = instr.defs[i];
        const size_t source = instr.op == pseudo::split ? 0 : instr.op == pseudo::parallel_copy ? i : def.tied;
        if (source != Def::none && instr.operands[source].kill && def.is_value() && !def.unused) {
            forest.join(instr.operands[source].id, def.id, offset);
        }
        if (instr.op == pseudo::split) offset += def.type.bytes;
    }
}

}  // namespace

Affinities::Affinities(const Program& program, const Liveness& liveness) : of(program.value_count()) {
    Forest forest(program);
    join_phis(program, liveness, forest);
    std::vector<uint32_t> defined;
    for (const Block& block : program.blocks) {
        for (const Instr* instr : block.instrs) {
            if (instr->op != pseudo::phi) join_operands(*instr, forest);
            for (const Operand& operand : instr->operands) {
                if (operand.is_value() && operand.fixed && of[operand.id].wish == no_reg)
                    of[operand.id].wish = operand.reg;
            }
            for (const Def& def : instr->defs) {
                if (def.is_value()) defined.push_back(def.id);
            }
        }
    }

    std::vector<uint32_t> group_of_root(program.value_count(), no_group);
    for (const uint32_t id : defined) {
        const auto [root, offset] = forest.find(id);
        if (forest.size(root) == 1) continue;
        uint32_t& group = group_of_root[root];
        if (group == no_group) {
            group = static_cast<uint32_t>(group_end.size());
            group_end.push_back(static_cast<uint32_t>(members.size()));
            members.resize(members.size() + forest.size(root));
        }
        of[id].group = group;
        of[id].offset = offset;
        of[id].place = group_end[group]++;
        members[of[id].place] = id;
    }
}

}  // namespace tepui::machine
