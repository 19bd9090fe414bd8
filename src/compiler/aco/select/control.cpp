// Selects branches and loops, and the phis for their values. flow.cpp makes the blocks.
//
// Where lanes may arrive at different times, a value passes through a VGPR, which each lane writes on its own. That
// goes for booleans too: it takes no more instructions than merging masks would.
#include "compiler/aco/select/selector.h"
#include "compiler/ir/signature.h"

namespace tepui::aco {

using enum Op;
using I = ir::Op;

void Selector::survey_breaks(uint32_t at) {
    const uint32_t loop = scopes_->loop_of(at);
    bool divergent = !is_uniform(function_->operands(function_->instrs[at])[0]);
    for (uint32_t scope = scopes_->of(at); scope != loop; scope = scopes_->parent(scope))
        divergent |= constructs_[scopes_->construct(scope)].divergent;
    constructs_[at].divergent = divergent;
    if (!divergent) return;
    constructs_[loop].divergent = true;
    for (uint32_t scope = scopes_->of(at); scope != loop; scope = scopes_->parent(scope))
        constructs_[scopes_->construct(scope)].holds_break = true;
}

void Selector::arrive(Construct& at, std::span<const ir::Value> values) {
    std::vector<Operand>& operands = at.arrivals.emplace_back();
    for (const ir::Value value : values) {
        Operand operand = (*this)[value];
        if (function_->width(value) == ir::Width::b1) {
            if (!at.divergent) {
                operand = mask(value);
            } else if (is_mask(operand)) {
                operand = b(v_cndmask_b32, {constant(0), constant(1), operand});
            }
        }
        operands.push_back(operand);
    }
}

void Selector::merge(const Construct& from, const ir::Instr& instr) {
    std::vector<Operand> operands(from.arrivals.size());
    for (uint32_t i = 0; i < instr.result_count; ++i) {
        for (size_t way = 0; way < operands.size(); ++way) operands[way] = from.arrivals[way][i];
        const bool vector = from.divergent || std::ranges::any_of(operands, is_vector);
        define(instr.result(i),
               flow.add_phi(vector ? v1 : Type{scalar_file, operands[0].type.bytes}, operands).defs[0].value());
    }
    for (uint32_t i = 0; i < instr.result_count; ++i) {
        if (from.divergent && function_->width(instr.result(i)) == ir::Width::b1)
            define(instr.result(i), b(v_cmp_ne_u32, {constant(0), (*this)[instr.result(i)]}));
    }
}

// The end of a divergent branch can do without: it has copies at most, which do no harm in no lane.
void Selector::skip_if_idle(uint32_t after) {
    uint32_t next = after + 1;
    while (function_->instrs[next].op == I::constant) ++next;
    const I op = function_->instrs[next].op;
    if ((op != I::else_ && op != I::end_if) || !constructs_[scopes_->construct(scopes_->of(next))].divergent)
        flow.skip_if_idle();
}

void Selector::begin_if(uint32_t at) {
    const ir::Value condition = function_->operands(function_->instrs[at])[0];
    const Construct& construct = constructs_[at];
    if (!construct.divergent) return flow.begin_if(branch_on(condition));

    // An `else` that only passes values on stays empty if they are in VGPRs already.
    const uint32_t other = scopes_->end(at);
    uint32_t end = other + 1;
    while (function_->instrs[end].op == I::constant) ++end;
    if (function_->instrs[end].op == I::end_if) {
        std::vector<ir::Value> values(function_->operands(function_->instrs[end]).begin(),
                                      function_->operands(function_->instrs[end]).end());
        for (const ir::Value value : values) {
            if (const auto bits = ir::constant_value(*function_, value))
                define(value, constant(static_cast<uint32_t>(*bits)));
        }
        arrive(constructs_[at], values);
        for (Operand& operand : constructs_[at].arrivals[0]) operand = b.to_vector(operand);
    }
    flow.begin_if(mask(condition), construct.holds_break);
}

void Selector::begin_loop(uint32_t at) {
    const ir::Instr& instr = function_->instrs[at];
    const std::span<const ir::Value> next = function_->operands(function_->instrs[scopes_->end(at)]);
    Construct entry;
    arrive(entry, function_->operands(instr));
    Construct& loop = constructs_[at];
    flow.begin_loop(loop.divergent);
    for (uint32_t i = 0; i < instr.result_count; ++i) {
        const Operand& first = entry.arrivals[0][i];
        const bool vector =
            is_vector(first) || likely_vector_[instr.first_result + i] || likely_vector_[index(next[i])];
        const Type type = is_mask(first) ? s2 : vector ? v1 : s1;
        loop.phis.push_back(&flow.add_phi(type, {first, Operand::undefined(type)}));
        define(instr.result(i), loop.phis.back()->defs[0].value());
    }
}

void Selector::select_break(uint32_t at) {
    const std::span<const ir::Value> operands = function_->operands(function_->instrs[at]);
    const auto always = ir::constant_value(*function_, operands[0]);
    arrive(constructs_[scopes_->loop_of(at)], operands.subspan(1));
    if (!constructs_[at].divergent) return flow.break_if(branch_on(operands[0]));
    flow.break_if(always == 0U ? Operand(b.copy(s2, mask(operands[0]))) : mask(operands[0]));
    skip_if_idle(at);
}

void Selector::end_loop(uint32_t at) {
    const ir::Instr& instr = function_->instrs[at];
    const Construct& loop = constructs_[scopes_->of(at)];
    Construct again;
    arrive(again, function_->operands(instr));
    for (size_t i = 0; i < loop.phis.size(); ++i) {
        const Operand& next = again.arrivals[0][i];
        loop.phis[i]->operands[1] = loop.phis[i]->defs[0].type == s1 ? b.to_scalar(next) : next;
    }
    flow.end_loop();
    merge(loop, instr);
}

void Selector::select_control(uint32_t at) {
    const ir::Instr& instr = function_->instrs[at];
    switch (instr.op) {
    case I::if_: return begin_if(at);
    case I::else_: {
        Construct& construct = constructs_[scopes_->of(at)];
        arrive(construct, function_->operands(instr));
        std::ranges::reverse(construct.arrivals);  // those of the `else` may have come first
        return flow.begin_else();
    }
    case I::end_if: {
        Construct& construct = constructs_[scopes_->construct(scopes_->of(at))];
        if (construct.arrivals.size() == 1) arrive(construct, function_->operands(instr));
        flow.end_if();
        merge(construct, instr);
        if (construct.holds_break && construct.divergent) skip_if_idle(at);
        return;
    }
    case I::loop: return begin_loop(at);
    case I::break_if: return select_break(at);
    default: return end_loop(at);
    }
}

}  // namespace tepui::aco
