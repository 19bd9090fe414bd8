// One sweep, with a table of the latest instruction of each shape. Blocks come after their dominators, so an entry that
// does not dominate the present block is replaced.
#include <bit>

#include "compiler/machine/graph.h"
#include "compiler/machine/passes.h"

namespace tepui::machine {

namespace {

uint64_t key_of(const Operand& operand) {
    const uint32_t what = operand.is_physical() ? operand.reg : operand.id;
    return what | uint64_t{operand.modifiers} << 32 | uint64_t{operand.type.bytes} << 48 |
           uint64_t{static_cast<uint8_t>(operand.tag)} << 56;
}

class Numbering {
public:
    explicit Numbering(Program& program)
        : program_(program),
          logical_(program, false),
          linear_(program, true),
          replacement_(program.value_count()),
          definition_(program.value_count()) {
        size_t count = 1;
        for (const Block& block : program.blocks) count += block.instrs.size();
        table_.resize(std::bit_ceil(2 * count));
    }

    void run() {
        for (block_ = 0; block_ < program_.blocks.size(); ++block_) {
            ++stretch_;
            std::erase_if(program_.blocks[block_].instrs, [&](Instr* instr) { return is_redundant(*instr); });
        }
        for (const Block& block : program_.blocks) {
            for (Instr* phi : phis_of(block)) rename(*phi);
        }
    }

private:
    struct Entry {
        const Instr* instr = nullptr;
        uint32_t block = 0, mask = 0, stretch = 0;
    };

    void rename(Instr& instr) const {
        for (Operand& operand : instr.operands) {
            if (!operand.is_value() && operand.tag != Operand::Tag::after) continue;
            while (replacement_[operand.id] != 0) operand.id = replacement_[operand.id];
        }
    }

    bool is_redundant(Instr& instr) {
        rename(instr);
        const NamedReg& mask = program_.target->lane_mask;
        for (const Def& def : instr.defs) {
            definition_[def.id] = &instr;
            if (!def.is_value() && def.reg == mask.reg && program_.file_of(def.type) == mask.file) ++mask_, ++stretch_;
        }
        if (program_.has(instr, property::fence)) ++stretch_;
        switch (instr.op) {
        case pseudo::phi: return forward_phi(instr);
        case pseudo::parallel_copy:
            return (instr.defs.size() == 1 && forward(instr.defs[0], instr.operands[0])) || share(instr);
        case pseudo::split: return forward_split(instr) || share(instr);
        case pseudo::collect: return forward_collect(instr) || share(instr);
        default: return share(instr);
        }
    }

    bool forward(const Def& def, const Operand& source) {
        if (!def.is_value() || def.fixed || !source.is_value() || source.type != def.type) return false;
        replacement_[def.id] = source.id;
        return true;
    }

    bool forward_phi(const Instr& phi) {
        const Operand& first = phi.operands[0];
        const bool trivial = std::all_of(phi.operands.begin(), phi.operands.end(), [&](const Operand& operand) {
            return operand.is_value() && (operand.id == first.id || operand.id == phi.defs[0].id);
        });
        return trivial && forward(phi.defs[0], first);
    }

    // Parts that cannot be forwarded keep the split.
    bool forward_split(const Instr& split) {
        const Instr* collect = split.operands[0].is_value() ? definition_[split.operands[0].id] : nullptr;
        if (collect == nullptr || collect->op != pseudo::collect) return false;
        bool all = true;
        unsigned offset = 0, part_offset = 0;
        size_t part = 0;
        for (const Def& def : split.defs) {
            while (part_offset < offset) part_offset += collect->operands[part++].type.bytes;
            all &= part_offset == offset && forward(def, collect->operands[part]);
            offset += def.type.bytes;
        }
        return all;
    }

    bool forward_collect(const Instr& collect) {
        const Operand& first = collect.operands[0];
        if (collect.operands.size() == 1) return forward(collect.defs[0], first);
        const Instr* split = first.is_value() ? definition_[first.id] : nullptr;
        return split != nullptr && split->op == pseudo::split &&
               std::equal(split->defs.begin(), split->defs.end(), collect.operands.begin(), collect.operands.end(),
                          [](const Def& def, const Operand& part) { return part.is_value() && part.id == def.id; }) &&
               forward(collect.defs[0], split->operands[0]);
    }

    // A result that is fixed to a register is cheaper to compute again than to keep.
    bool can_share(const Instr& instr) const {
        return instr.reads == 0 && instr.writes == 0 && !instr.defs.empty() && !instr.defs[0].fixed &&
               !program_.has(instr, property::side_effects | property::terminator | property::fence) &&
               std::all_of(instr.defs.begin(), instr.defs.end(), [](const Def& def) { return def.is_value(); });
    }

    // A sum, so that the order of operands does not matter. Its terms must not be linear in the operands' numbers,
    // which have the same sum all along a chain that reads values in the reverse of their order.
    static uint64_t hash(const Instr& instr) {
        constexpr uint64_t odd = 0x9e3779b97f4a7c15;
        uint64_t sum = instr.op + (instr.fields[0] ^ std::rotl(instr.fields[1], 29)) * odd;
        const auto mix = [](uint64_t bits) { return (bits ^ bits >> 32) * odd; };
        for (const Operand& operand : instr.operands) sum += mix(key_of(operand) * odd);
        return mix(sum) >> 32;
    }

    bool equal(const Instr& a, const Instr& b) const {
        const auto same_def = [](const Def& x, const Def& y) { return x.type == y.type && x.modifiers == y.modifiers; };
        if (a.op != b.op || a.fields[0] != b.fields[0] || a.fields[1] != b.fields[1] ||
            a.operands.size() != b.operands.size() ||
            !std::equal(a.defs.begin(), a.defs.end(), b.defs.begin(), b.defs.end(), same_def)) {
            return false;
        }
        const auto same = [&](size_t i, size_t j) { return key_of(a.operands[i]) == key_of(b.operands[j]); };
        const bool swapped =
            program_.has(a, property::commutative) && a.operands.size() >= 2 && same(0, 1) && same(1, 0);
        for (size_t i = swapped ? 2 : 0; i < a.operands.size(); ++i) {
            if (!same(i, i)) return false;
        }
        return true;
    }

    bool is_available(const Entry& entry) const {
        const Instr& instr = *entry.instr;
        if (program_.has(instr, property::convergent) ||
            std::any_of(instr.operands.begin(), instr.operands.end(),
                        [](const Operand& o) { return o.is_physical(); })) {
            return entry.stretch == stretch_;
        }
        if (program_.blocks[entry.block].loop_depth > program_.blocks[block_].loop_depth) return false;
        bool by_lane = program_.has(instr, property::masked) && !instr.is_pseudo(), by_wave = false;
        for (const Def& def : instr.defs) (program_.is_linear(def.type) ? by_wave : by_lane) = true;
        return (!by_lane || (entry.mask == mask_ && logical_.dominates(entry.block, block_))) &&
               (!by_wave || linear_.dominates(entry.block, block_));
    }

    bool share(const Instr& instr) {
        if (!can_share(instr)) return false;
        size_t slot = hash(instr) & (table_.size() - 1);
        while (table_[slot].instr != nullptr && !equal(*table_[slot].instr, instr))
            slot = (slot + 1) & (table_.size() - 1);
        Entry& entry = table_[slot];
        if (entry.instr == nullptr || !is_available(entry)) {
            entry = {&instr, block_, mask_, stretch_};
            return false;
        }
        for (size_t i = 0; i < instr.defs.size(); ++i) replacement_[instr.defs[i].id] = entry.instr->defs[i].id;
        return true;
    }

    Program& program_;
    const Dominators logical_, linear_;
    std::vector<uint32_t> replacement_;
    std::vector<const Instr*> definition_;
    std::vector<Entry> table_;
    uint32_t block_ = 0;
    uint32_t mask_ = 0;     // counts writes of the lane mask
    uint32_t stretch_ = 0;  // counts those, fences and blocks
};

}  // namespace

void number_values(Program& program) { Numbering(program).run(); }

}  // namespace tepui::machine
