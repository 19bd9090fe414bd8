// The hardware parks the lanes that branch apart, so control flow is that of one lane. A block that branches falls into
// its first successor. Every way out of a branch or a loop has a block of its own, for the copies of phis.
#include "compiler/ir/scopes.h"
#include "compiler/ir3/select/selector.h"

namespace tepui::ir3 {

using I = ir::Op;

// Returns the next instruction that a lane can reach, or else the end of the scope.
size_t Selector::select_control(size_t at) {
    const ir::Instr& instr = function_.instrs[at];
    switch (instr.op) {
    case I::if_:
        branch_unless(sources(instr)[0]);
        ifs_.push_back({block_, {}});
        open_block(block_);
        break;
    case I::else_:
        if (reachable_) ifs_.back().exits.push_back(leave(sources(instr)));
        open_block(ifs_.back().block);
        break;
    case I::end_if:
        if (reachable_) ifs_.back().exits.push_back(leave(sources(instr)));
        join(ifs_.back().exits, instr);
        ifs_.pop_back();
        break;
    case I::loop: select_loop(instr); break;
    case I::break_if: select_break(instr); break;
    default: select_end_loop(instr);
    }
    // Lanes may wait at two places for each level: an `else` and its end.
    constexpr size_t deepest = 64;
    binary_.branch_stack = std::clamp<size_t>(2 * (ifs_.size() + loops_.size()), binary_.branch_stack, deepest);
    return reachable_ ? at + 1 : end_of_scope(at + 1);
}

size_t Selector::end_of_scope(size_t at) const {
    for (size_t depth = 0; at < function_.instrs.size(); ++at) {
        const I op = function_.instrs[at].op;
        if (ir::closes_scope(op) && depth-- == 0) break;
        depth += ir::opens_scope(op);
    }
    return at;
}

void Selector::open_block(std::optional<uint32_t> predecessor) {
    block_ = program_.add_block(static_cast<uint32_t>(loops_.size()));
    if (predecessor) program_.add_edge(*predecessor, block_);
    reachable_ = true;
}

Selector::Arrival Selector::leave(std::span<const ir::Value> values) {
    reachable_ = false;
    return {block_, words_of(values)};
}

// Opens the block in which `instr` has its results, if anything gets there.
void Selector::join(std::span<const Arrival> arrivals, const ir::Instr& instr) {
    if (arrivals.empty()) return;
    open_block({});
    for (const Arrival& arrival : arrivals) program_.add_edge(arrival.block, block_);
    std::vector<Operand> operands;
    for (uint32_t i = 0; i < instr.result_count; ++i) {
        operands.clear();
        for (const Arrival& arrival : arrivals) operands.push_back(arrival.values[i]);
        values_[instr.first_result + i] = operands.size() == 1 ? operands[0] : emit(Op::phi, full, operands);
    }
}

// A branch can test two predicates, and the complement of either.
void Selector::branch_unless(ir::Value value) {
    const auto without_not = [&](ir::Value& of) {
        const ir::Instr* instr = computation_of(of);
        const bool inverts = instr != nullptr && instr->op == I::inot;
        if (inverts) of = sources(*instr)[0];
        return inverts;
    };
    const bool on_true = without_not(value);
    const auto test = [&](ir::Value of) {
        const bool inverted = without_not(of);
        const Operand result = condition(of, predicate);
        return inverted == on_true ? negated(result) : result;
    };
    const ir::Instr* instr = computation_of(value);
    if (instr != nullptr && (instr->op == I::iand || instr->op == I::ior) && uses_[index(value)] == 1) {
        add((instr->op == I::iand) == on_true ? Op::braa : Op::brao,
            {test(sources(*instr)[0]), test(sources(*instr)[1])});
    } else {
        add(Op::br, {test(value)});
    }
}

void Selector::select_break(const ir::Instr& instr) {
    const Operand& leaves = values_[index(sources(instr)[0])];
    if (leaves.is_constant()) {
        if (leaves.id != 0) loops_.back().exits.push_back(leave(sources(instr).subspan(1)));
        return;
    }
    branch_unless(sources(instr)[0]);
    const uint32_t from = block_;
    open_block(from);
    loops_.back().exits.push_back(leave(sources(instr).subspan(1)));
    open_block(from);
}

void Selector::select_loop(const ir::Instr& instr) {
    const Arrival entry = leave(sources(instr));
    loops_.emplace_back();
    open_block(entry.block);
    loops_.back().block = block_;
    for (uint32_t i = 0; i < instr.result_count; ++i)
        values_[instr.first_result + i] = emit(Op::phi, full, {entry.values[i], Operand::undefined(full)});
}

void Selector::select_end_loop(const ir::Instr& instr) {
    const Construct loop = std::move(loops_.back());
    loops_.pop_back();
    const std::optional<Arrival> again = reachable_ ? std::optional(leave(sources(instr))) : std::nullopt;
    if (again) program_.add_edge(again->block, loop.block);
    for (uint32_t i = 0; i < instr.operand_count; ++i) {
        Instr& phi = *program_.blocks[loop.block].instrs[i];
        if (again) {
            phi.operands[1] = again->values[i];
        } else {
            phi.operands = phi.operands.first(1);
        }
    }
    join(loop.exits, instr);
}

}  // namespace tepui::ir3
