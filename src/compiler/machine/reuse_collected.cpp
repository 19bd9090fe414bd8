// A value that goes into a vector and lives on needs a copy, unless it lives on as that part of the vector:
//
//     %3 = collect %1, %2                 %3 = collect %1, %2
//     %4 = sample %3              =>      %4 = sample %3
//     %5 = add %1, %4                     %6, %7 = split %3
//                                         %5 = add %6, %4
//
// Only values of the same block are renamed, so that the split dominates all their later uses.
#include "compiler/machine/graph.h"
#include "compiler/machine/passes.h"

namespace tepui::machine {

namespace {

class Reuser {
public:
    Reuser(Program& program, const Pressure& limit)
        : program_(program), limit_(limit), liveness_(analyze_liveness(program)), values_(program.value_count()) {}

    void run() {
        for (block_ = 0; block_ < program_.blocks.size(); ++block_) {
            live_ = pressure_of(program_, liveness_.live_in[block_]);
            for (Instr* instr : std::exchange(program_.blocks[block_].instrs, {})) step(*instr);
        }
        for (const Block& block : program_.blocks) {
            for (Instr* phi : phis_of(block)) rename(*phi);
        }
    }

private:
    struct State {
        const Instr* collect = nullptr;  // that made it
        uint32_t block = 0;
        uint32_t defined = 0, last_read = 0;  // times
        uint32_t successor = 0;               // the part that it has become
        bool dead = false;
    };

    void rename(Instr& instr) const {
        for (Operand& operand : instr.operands) {
            while (operand.is_value() && values_[operand.id].successor != 0) operand.id = values_[operand.id].successor;
        }
    }

    void step(Instr& instr) {
        ++now_;
        const Demand demand = demand_of(program_, instr);
        live_ += demand.change;
        program_.blocks[block_].instrs.push_back(&instr);
        if (instr.op != pseudo::phi) rename(instr);
        for (const Def& def : instr.defs)
            values_[def.id] = {instr.op == pseudo::collect ? &instr : nullptr, block_, now_, now_};
        if (instr.op == pseudo::phi) return;
        for (const Operand& operand : instr.operands) {
            if (!operand.is_value()) continue;
            values_[operand.id].last_read = now_;
            values_[operand.id].dead = operand.kill;
        }
        const bool overwrites = std::ranges::any_of(instr.defs, [](const Def& def) { return def.tied != Def::none; });
        for (const Operand& operand : instr.operands) {
            if (operand.kill && !instr.is_pseudo() && !overwrites) take_apart(operand.value());
        }
    }

    // The vector now outlives the instruction, whose results cannot take its registers.
    void take_apart(Value vector) {
        const Instr* collect = std::exchange(values_[vector.id].collect, nullptr);
        if (collect == nullptr || values_[vector.id].block != block_) return;
        const uint32_t collected = values_[vector.id].defined;
        const auto can_move_in = [&](const Operand& part) {
            if (!part.is_value() || part.type.kind != vector.type.kind) return false;
            const State& state = values_[part.id];
            return !state.dead && state.successor == 0 && state.block == block_ && state.last_read == collected;
        };
        int others = vector.type.bytes;
        for (const Operand& part : collect->operands) others -= can_move_in(part) ? part.type.bytes : 0;
        const unsigned file = program_.file_of(vector.type);
        if (others == vector.type.bytes || live_[file] + others > limit_[file]) return;

        Instr* split = program_.create(pseudo::split, collect->operands.size(), 1);
        split->operands[0] = vector;
        for (size_t i = 0; i < split->defs.size(); ++i) {
            const Operand& part = collect->operands[i];
            split->defs[i] = program_.new_value({vector.type.kind, part.type.bytes});
            if (can_move_in(part)) values_[part.id].successor = split->defs[i].id;
            values_.push_back({nullptr, block_, now_, now_});
        }
        program_.blocks[block_].instrs.push_back(split);
    }

    Program& program_;
    const Pressure limit_;
    const Liveness liveness_;
    std::vector<State> values_;
    uint32_t block_ = 0, now_ = 0;
    Pressure live_;
};

}  // namespace

void reuse_collected(Program& program, const Pressure& limit) { Reuser(program, limit).run(); }

}  // namespace tepui::machine
