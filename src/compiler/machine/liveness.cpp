// Each value is followed from its uses back to its definition, so the time is that of writing the answer down.
#include "compiler/machine/liveness.h"

namespace tepui::machine {

namespace {

// A use in another block than the definition's, or by a phi, which reads at the end of a predecessor.
struct FarUse {
    uint32_t block;
    bool at_end;
    uint32_t next;  // of the same value; 0 ends the list
};

void find_live_sets(const Program& program, Liveness& liveness) {
    std::vector<uint32_t> home(program.value_count()), first_use(program.value_count());
    std::vector<FarUse> uses(1);
    const auto note = [&](uint32_t id, uint32_t block, bool at_end) {
        uses.push_back({block, at_end, first_use[id]});
        first_use[id] = static_cast<uint32_t>(uses.size() - 1);
    };
    for (uint32_t b = 0; b < program.blocks.size(); ++b) {
        const Block& block = program.blocks[b];
        for (const Instr* instr : block.instrs) {
            for (size_t i = 0; i < instr->operands.size(); ++i) {
                const Operand& operand = instr->operands[i];
                if (!operand.is_value()) continue;
                if (instr->op == pseudo::phi) {
                    note(operand.id, block.edges(program.is_linear(instr->defs[0].type)).predecessors[i], true);
                } else if (home[operand.id] != b) {
                    note(operand.id, b, false);
                }
            }
            for (const Def& def : instr->defs) home[def.id] = b;
        }
    }

    std::vector<uint32_t> pending;
    for (uint32_t id = 1; id < program.value_count(); ++id) {
        const auto add = [&](std::vector<uint32_t>& set) {
            if (!set.empty() && set.back() == id) return false;
            set.push_back(id);
            return true;
        };
        for (uint32_t use = first_use[id]; use != 0; use = uses[use].next) {
            if (uses[use].at_end) add(liveness.live_out[uses[use].block]);
            pending.push_back(uses[use].block);
        }
        while (!pending.empty()) {
            const uint32_t b = pending.back();
            pending.pop_back();
            if (b == home[id] || !add(liveness.live_in[b])) continue;
            for (const uint32_t from : program.blocks[b].edges(program.is_linear(program.types[id])).predecessors) {
                add(liveness.live_out[from]);
                pending.push_back(from);
            }
        }
    }
}

bool mentioned_earlier(const Instr& instr, const Operand& operand) {
    return std::any_of(static_cast<const Operand*>(instr.operands.data()), &operand,
                       [&](const Operand& other) { return other.is_value() && other.id == operand.id; });
}

// Whether the allocator has to copy the operand that a result is tied to.
bool needs_copy(const Instr& instr, const Def& def) {
    const Operand& operand = instr.operands[def.tied];
    return !operand.is_value() || !operand.kill || operand.type.kind != def.type.kind;
}

}  // namespace

bool is_fixed_elsewhere(const Instr& instr, const Operand& operand) {
    return std::any_of(static_cast<const Operand*>(instr.operands.data()), &operand, [&](const Operand& other) {
        return other.is_value() && other.fixed && other.id == operand.id && other.reg != operand.reg;
    });
}

Demand demand_of(const Program& program, const Instr& instr) {
    const Target& target = *program.target;
    Pressure killed, written, kept, early, twice;
    for (const Operand& operand : instr.operands) {
        if (operand.kill && instr.op != pseudo::phi && !mentioned_earlier(instr, operand)) {
            killed[program.file_of(operand.type)] += target.footprint(operand.type);
        }
        if (operand.fixed && is_fixed_elsewhere(instr, operand))
            twice[program.file_of(operand.type)] += target.footprint(operand.type);
    }
    for (const Def& def : instr.defs) {
        if (!def.is_value() || (def.unused && instr.op == pseudo::split)) continue;
        const unsigned file = program.file_of(def.type);
        const int size = target.footprint(def.type);
        written[file] += size;
        if (!def.unused) kept[file] += size;
        if (def.tied != Def::none ? needs_copy(instr, def) : def.early) early[file] += size;
    }
    early.raise_to(written - killed);
    return {.change = kept - killed, .peak = early + twice};
}

Pressure pressure_of(const Program& program, std::span<const uint32_t> values) {
    Pressure sum;
    for (const uint32_t id : values)
        sum[program.file_of(program.types[id])] += program.target->footprint(program.types[id]);
    return sum;
}

Liveness analyze_liveness(Program& program) {
    const size_t count = program.blocks.size();
    Liveness liveness;
    liveness.live_in.resize(count);
    liveness.live_out.resize(count);
    liveness.block_pressure.resize(count);
    find_live_sets(program, liveness);

    std::vector<uint32_t> live_in_block(program.value_count(), ~0U);
    for (uint32_t b = 0; b < count; ++b) {
        for (const uint32_t id : liveness.live_out[b]) live_in_block[id] = b;
        Pressure live = pressure_of(program, liveness.live_out[b]), most = live, unused_phis;
        const std::vector<Instr*>& instrs = program.blocks[b].instrs;
        for (size_t i = instrs.size(); i-- > 0;) {
            Instr& instr = *instrs[i];
            for (Def& def : instr.defs) {
                if (def.is_value()) def.unused = live_in_block[def.id] != b;
            }
            if (instr.op == pseudo::phi) {
                if (instr.defs[0].unused) unused_phis += pressure_of(program, {&instr.defs[0].id, 1});
                continue;
            }
            for (Operand& operand : instr.operands) operand.kill = operand.is_value() && live_in_block[operand.id] != b;
            for (const Operand& operand : instr.operands) {
                if (operand.kill) live_in_block[operand.id] = b;
            }
            const Demand demand = demand_of(program, instr);
            live -= demand.change;
            most.raise_to(live + demand.peak);
        }
        most.raise_to(live + unused_phis);
        liveness.block_pressure[b] = most;
        liveness.pressure.raise_to(most);
    }
    return liveness;
}

}  // namespace tepui::machine
