// A selection goes away if the instruction that makes one of its choices can overwrite the other under a guard:
//
//     %3 = fmul %1, %2
//     %5 = sel %3, %4, %p          =>    %5{tied:2} = fmul %1, %2, %4, %p [guarded]
//
//     %3 = sel %1, 0, %p
//     %5 = fadd %4, %3             =>    %5{tied:2} = fadd %4, %1, %4, %p [guarded]
//
// That pays if the other choice dies here, or would have needed a copy anyway. A constant too long for SEL becomes a
// guarded MOV32I likewise.
#include "compiler/machine/passes.h"
#include "compiler/nv50/optimize/optimize.h"

namespace tepui::nv50 {
namespace {

using enum Op;

bool is_long(const Operand& operand) { return operand.is_constant() && !fits_short_form(accepts::integer, operand.id); }

bool can_be_guarded(const Instr& instr) {
    const Op op = op_of(instr);
    return ((op >= mov && op <= prmt && op != fswzadd && op != s2r) || op == ipa) && instr.defs.size() == 1 &&
           instr.get(field::guarded) == 0 && !modifiers_of(instr)[mod::extended];
}

class Predicator {
public:
    explicit Predicator(Program& program) : program_(program), definitions_(find_definitions(program)) {}

    void run() {
        sweep(fadd, &Predicator::guard_sum);
        sweep(sel, &Predicator::guard_choice);
    }

private:
    void sweep(Op op, void (Predicator::*visit)(Instr&)) {
        machine::remove_dead_code(program_);
        left_ = uses_ = machine::count_uses(program_);
        for (uint32_t b = 0; b < program_.blocks.size(); ++b) {
            for (Instr* instr : program_.blocks[b].instrs) {
                instr->mark = b;
                for (const Operand& operand : instr->operands) {
                    if (operand.is_value()) --left_[operand.id];
                }
                if (op_of(*instr) == op) (this->*visit)(*instr);
            }
        }
    }

    const Instr* sole_source(const Instr& user, size_t i) const {
        const Operand& operand = user.operands[i];
        return operand.is_value() && uses_[operand.id] == 1 && definitions_[operand.id]->mark == user.mark
                   ? definitions_[operand.id]
                   : nullptr;
    }

    // As far as the order of blocks tells.
    bool dies_at(const Instr& user, const Operand& operand) const {
        return operand.is_value() && left_[operand.id] == 0 &&
               program_.blocks[definitions_[operand.id]->mark].loop_depth >= program_.blocks[user.mark].loop_depth;
    }

    void guard(Instr& instr, std::vector<Operand> sources, const Operand& otherwise, const Operand& condition) {
        instr.defs[0].tied = static_cast<uint8_t>(sources.size());
        sources.push_back(otherwise);
        sources.push_back(condition);
        instr.operands = program_.arena.copy(sources);
        instr.set(field::guarded, 1);
    }

    static Operand condition_of(const Instr& choice, size_t side) {
        return side == 0 ? choice.operands[2] : toggled(choice.operands[2]);
    }

    void guard_sum(Instr& sum) {
        for (size_t side = 0; side < 2 && sum.fields[0] == 0 && sum.get(field::exact) == 0; ++side) {
            const Instr* choice = sole_source(sum, side);
            const Operand total = sum.operands[1 - side], chosen = sum.operands[side];
            if (choice == nullptr || op_of(*choice) != sel || total.modifiers != 0 || !dies_at(sum, total) ||
                chosen.get(modifier::abs) != 0)
                continue;
            const size_t taken = is_constant(choice->operands[0], 0);
            if (!is_constant(choice->operands[1 - taken], 0)) continue;
            const Operand& term = choice->operands[taken];
            return guard(sum, {total, chosen.get(modifier::neg) != 0 ? negated(term) : term}, total,
                         condition_of(*choice, taken));
        }
    }

    void guard_choice(Instr& choice) {
        for (const size_t side : {0, 1}) {
            const Instr* made_by = sole_source(choice, side);
            const Operand other = choice.operands[1 - side];
            if (made_by == nullptr || !can_be_guarded(*made_by) || !(dies_at(choice, other) || is_long(other)))
                continue;
            choice.op = made_by->op;
            std::ranges::copy(made_by->fields, choice.fields);
            return guard(choice, {made_by->operands.begin(), made_by->operands.end()}, other,
                         condition_of(choice, side));
        }
        for (const size_t side : {0, 1}) {
            const Operand number = choice.operands[side], other = choice.operands[1 - side];
            if (!is_long(number) || !(dies_at(choice, other) || is_long(other))) continue;
            set_op(choice, mov);
            return guard(choice, {number}, other, condition_of(choice, side));
        }
    }

    Program& program_;
    const Definitions definitions_;
    std::vector<uint32_t> uses_, left_;  // by value: all its uses, and those that are yet to come
};

}  // namespace

void predicate_selections(Program& program) { Predicator(program).run(); }

}  // namespace tepui::nv50
