// Condenses each run of operands or results into one compound value, which lives only next to its instruction:
//
//                                                 %5:r2 = collect %1, %2
//     %3, %4{joined} = tex %1, %2{joined}    =>   %6:r2 = tex %5
//                                                 %3, %4 = split %6
//
// No constraint then binds a value that lives on. Coalescing makes the collect and the split free where it can; where
// two constraints on a value conflict, one of them remains as a copy. Tied and fixed operands are isolated likewise.
#include "compiler/nv50/allocate/steps.h"

namespace tepui::nv50 {
namespace {

namespace pseudo = machine::pseudo;

// The length of the run that starts at `first`.
template <class Part>
size_t run_length(std::span<Part> parts, size_t first) {
    size_t end = first + 1;
    while (end < parts.size() && parts[end].get(joined) != 0) ++end;
    return end - first;
}

class Constrainer {
public:
    explicit Constrainer(AllocationState& state) : state_(state), program_(state.program) {}

    void run(Block& block) {
        out_.clear();
        for (Instr* instr : block.instrs) {
            const bool tied = state_.rules.is_tied != nullptr && state_.rules.is_tied(*instr);
            // What is tied has one length, so the shorter side is padded.
            const size_t common = tied ? std::max(run_length(instr->operands, 0), run_length(instr->defs, 0)) : 0;
            condense_operands(*instr, common);
            isolate_fixed_operands(*instr);
            isolate_tied_operand(*instr);
            out_.push_back(instr);
            condense_results(*instr, common);
            if (tied) instr->defs[0].tied = 0;
        }
        block.instrs.swap(out_);
    }

private:
    Value compound_of(Type part, size_t count) {
        return state_.new_brief_value({part.kind, static_cast<uint8_t>(part.bytes * count)});
    }

    void condense_operands(Instr& instr, size_t first_length) {
        size_t kept = 0;
        for (size_t at = 0, length = 0; at < instr.operands.size(); at += length, first_length = 0) {
            length = run_length(instr.operands, at);
            Operand whole = instr.operands[at];
            if (length > 1 || first_length != 0) {
                const Type part = whole.type;
                const size_t count = std::max(length, first_length);
                whole = compound_of(part, count);
                Instr& collect = *out_.emplace_back(program_.create(pseudo::collect, 1, count));
                collect.defs[0] = whole.value();
                for (size_t i = 0; i < count; ++i) {
                    collect.operands[i] = i < length ? instr.operands[at + i] : Operand::undefined(part);
                    collect.operands[i].set(joined, 0);
                }
            }
            instr.operands[kept++] = whole;
        }
        instr.operands = instr.operands.first(kept);
    }

    void condense_results(Instr& instr, size_t first_length) {
        size_t kept = 0;
        for (size_t at = 0, length = 0; at < instr.defs.size(); at += length, first_length = 0) {
            length = run_length(instr.defs, at);
            Def whole = instr.defs[at];
            if (length > 1 || first_length != 0) {
                const Type part = whole.type;
                const size_t count = std::max(length, first_length);
                whole = compound_of(part, count);
                Instr& split = *out_.emplace_back(program_.create(pseudo::split, count, 1));
                split.operands[0] = whole.value();
                for (size_t i = 0; i < count; ++i)
                    split.defs[i] = i < length ? instr.defs[at + i].value() : program_.new_value(part);
            }
            instr.defs[kept++] = whole;
        }
        instr.defs = instr.defs.first(kept);
    }

    void isolate_tied_operand(const Instr& instr) {
        if (instr.defs.empty() || instr.defs[0].tied == Def::none) return;
        Operand& operand = instr.operands[instr.defs[0].tied];
        const Value isolated = state_.new_brief_value(instr.defs[0].type);
        out_.push_back(program_.create(pseudo::parallel_copy, {isolated}, {std::exchange(operand, isolated)}));
    }

    void isolate_fixed_operands(Instr& instr) {
        const auto count = static_cast<size_t>(std::ranges::count_if(instr.operands, is_fixed));
        if (count == 0) return;
        Instr& copy = *out_.emplace_back(program_.create(pseudo::parallel_copy, count, count));
        size_t i = 0;
        for (Operand& operand : instr.operands) {
            if (!operand.fixed) continue;
            const Value isolated = state_.new_brief_value(operand.type);
            copy.defs[i] = {isolated, operand.reg};
            copy.operands[i++] = {operand.tag, operand.id, operand.type};
            operand = {isolated, operand.reg};
        }
    }

    static bool is_fixed(const Operand& operand) { return operand.fixed; }

    AllocationState& state_;
    Program& program_;
    std::vector<Instr*> out_;
};

}  // namespace

void insert_constraints(AllocationState& state) {
    Constrainer constrainer(state);
    for (Block& block : state.program.blocks) constrainer.run(block);
}

}  // namespace tepui::nv50
