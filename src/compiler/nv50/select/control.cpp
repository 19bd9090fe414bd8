// Selects branches and loops. The blocks are the paths of one lane, since the hardware's stack keeps the masks, and
// each way out of a block that has two gets a block of its own, for the copies of phis.
#include "compiler/nv50/select/selector.h"

namespace tepui::nv50 {

using I = ir::Op;

void Selector::begin_block(std::span<const uint32_t> predecessors) {
    const uint32_t block = out.program.add_block(loop_depth_);
    for (const uint32_t from : predecessors) out.program.add_edge(from, block);
}

Words Selector::passed(std::span<const ir::Value> values) {
    Words words;
    for (const ir::Value value : values) words.push_back((*this)[value]);
    if (carried) words.push_back(*carried);
    return words;
}

void Selector::arrive(Construct& at, std::span<const ir::Value> values) {
    at.arrivals.push_back(passed(values));
    at.ends.push_back(present_block());
}

std::vector<Instr*> Selector::add_phis(const ir::Instr& instr, std::span<const Words> arrivals) {
    std::vector<Instr*> phis;
    for (uint32_t i = 0; i < arrivals[0].size(); ++i) {
        const bool is_carried = i == instr.result_count;
        const bool is_boolean = !is_carried && function.width(instr.result(i)) == ir::Width::b1;
        const Value result = out.program.new_value(is_boolean ? boolean : word);
        Instr& phi = *phis.emplace_back(out.program.create(machine::pseudo::phi, 1, arrivals.size()));
        phi.defs[0] = result;
        for (size_t way = 0; way < arrivals.size(); ++way) phi.operands[way] = arrivals[way][i];
        (is_carried ? *carried : values_[index(instr.result(i))]) = result;
    }
    return out.program.blocks.back().instrs = phis;
}

void Selector::join(const ir::Instr& instr) {
    const Construct construct = std::move(open_.back());
    open_.pop_back();
    begin_block(construct.ends);
    construct.opener->set(field::join, present_block());
    add_phis(instr, construct.arrivals);
}

void Selector::begin_loop(const ir::Instr& instr) {
    const std::vector<Words> arrivals(2, passed(function.operands(instr)));
    open_.push_back({&b.emit(Op::p_loop, 0, {}), present_block() + 1});
    ++loop_depth_;
    begin_block(std::array{present_block()});
    open_.back().phis = add_phis(instr, arrivals);
}

// A loop diverges if its lanes can leave at different times.
void Selector::break_if(const Operand& condition, bool divergent, std::span<const ir::Value> values) {
    auto loop = open_.rbegin();
    for (; op_of(*loop->opener) != Op::p_loop; ++loop) divergent |= loop->opener->get(field::divergent) != 0;
    if (divergent) loop->opener->set(field::divergent, 1);

    const std::array from{present_block()};
    b.emit(Op::p_break_if, 0, {condition});
    --loop_depth_;
    begin_block(from);
    arrive(*loop, values);
    ++loop_depth_;
    begin_block(from);
}

void Selector::end_loop(const ir::Instr& instr) {
    Construct& loop = open_.back();
    if (loop.ends.empty()) break_if(constant(0), false, {});  // what follows needs a way in
    const Words next = passed(function.operands(instr));
    for (size_t i = 0; i < next.size(); ++i) loop.phis[i]->operands[1] = next[i];
    out.program.add_edge(present_block(), loop.head);
    --loop_depth_;
    join(instr);
}

void Selector::select_control(const ir::Instr& instr) {
    const std::span<const ir::Value> operands = function.operands(instr);
    switch (instr.op) {
    case I::if_:
        open_.push_back({&b.emit(Op::p_if, 0, {modified(operands[0])}), present_block(), carried});
        open_.back().opener->set(field::divergent, is_divergent(operands[0]));
        return begin_block({&open_.back().head, 1});
    case I::else_:
        arrive(open_.back(), operands);
        carried = open_.back().carried_in;
        return begin_block({&open_.back().head, 1});
    case I::end_if: arrive(open_.back(), operands); return join(instr);
    case I::loop: return begin_loop(instr);
    case I::break_if: return break_if(modified(operands[0]), is_divergent(operands[0]), operands.subspan(1));
    default: return end_loop(instr);
    }
}

}  // namespace tepui::nv50
