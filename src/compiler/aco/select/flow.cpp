// Where lanes disagree, the wave runs both branches, each with EXEC narrowed to its lanes:
//
//     %saved = s_and_saveexec %condition
//         then
//     exec = s_andn2 %saved, exec
//         else
//     exec = s_mov %saved
//
// A lane that leaves a loop is simply taken out of EXEC. So a branch that holds a break must not restore EXEC, and
// joins what is left of its two sides instead. No mask of a loop's lanes has to be carried through the branches in it.
//
// Code never runs with EXEC empty, since a uniform value cannot be read from no lane: the wave skips to the end of the
// innermost divergent branch, or out of the loop. The blocks that hold nothing in the end cost nothing (layout.cpp).
#include "compiler/aco/select/flow.h"

#include <ranges>

namespace tepui::aco {

using enum Op;

uint32_t Flow::add_block() { return b_.program.add_block(loop_depth_); }

void Flow::open(Frame& frame) {
    frame.scope = static_cast<Scope>(open_.size());
    open_.push_back(true);
}

Flow::Frame Flow::close() {
    Frame frame = std::move(frames_.back());
    frames_.pop_back();
    open_[frame.scope] = false;
    return frame;
}

Flow::Frame& Flow::innermost_loop() { return *std::ranges::find(frames_ | std::views::reverse, true, &Frame::is_loop); }

void Flow::branch(const Branch& branch) {
    b_.add(branch.unless, {}, Operands(&branch.condition, branch.condition.is_undefined() ? 0 : 1));
}

void Flow::join(const std::vector<uint32_t>& logical, const std::vector<uint32_t>& linear) {
    const uint32_t block = add_block();
    for (const uint32_t from : logical) b_.program.add_logical_edge(from, block);
    for (const uint32_t from : linear) b_.program.add_linear_edge(from, block);
}

void Flow::leave_if_idle(Frame& to, uint32_t logical_predecessor) {
    const uint32_t from = current();
    b_.add(s_cbranch_execnz, {});
    join({}, {from});
    to.linear.push_back(current());
    join({logical_predecessor}, {from});
}

void Flow::skip_if_idle() {
    const auto waits = [](const Frame& frame) { return frame.divergent; };
    leave_if_idle(*std::ranges::find_if(frames_ | std::views::reverse, waits), current());
}

Value Flow::narrow(const Operand& mask) {
    b_.add(logical_end, {});
    return b_(s_and_saveexec_b64, {mask, exec_mask()});
}

void Flow::begin_if(const Branch& condition) {
    branch(condition);
    open(frames_.emplace_back(Frame{.head = current()}));
    join({current()}, {current()});
}

void Flow::begin_if(const Operand& mask, bool breaks) {
    Operand saved = narrow(mask);
    if (breaks) saved = b_(s_andn2_b64, {saved, exec_mask()});
    open(frames_.emplace_back(Frame{.divergent = true, .breaks = breaks, .head = current(), .saved = saved}));
    skip_if_idle();
}

void Flow::begin_else() {
    Frame& frame = frames_.back();
    open_[frame.scope] = false;
    open(frame);
    frame.logical.push_back(current());
    frame.linear.push_back(current());
    if (!frame.divergent) return join({frame.head}, {frame.head});

    join({}, std::exchange(frame.linear, {}));
    if (frame.breaks) {
        const Operand others = std::exchange(frame.saved, b_(s_mov_b64, {exec_mask()}));
        b_.write(special::exec, s_mov_b64, {others});
    } else {
        b_.write(special::exec, s_andn2_b64, {frame.saved, exec_mask()});
    }
    leave_if_idle(frame, frame.head);
}

void Flow::end_if() {
    if (frames_.back().logical.empty()) begin_else();
    Frame frame = close();
    frame.logical.push_back(current());
    frame.linear.push_back(current());
    join(frame.logical, frame.linear);
    if (!frame.divergent) return;
    if (frame.breaks) {
        b_.write(special::exec, s_or_b64, {exec_mask(), frame.saved});
    } else {
        b_.write(special::exec, s_mov_b64, {frame.saved});
    }
    b_.add(logical_start, {});
}

void Flow::begin_loop(bool divergent) {
    const Operand saved = divergent ? b_(s_mov_b64, {exec_mask()}) : Operand();
    ++loop_depth_;
    join({current()}, {current()});
    open(frames_.emplace_back(Frame{.is_loop = true, .divergent = divergent, .head = current(), .saved = saved}));
}

void Flow::break_if(const Branch& condition) {
    const uint32_t from = current();
    branch(condition);
    join({from}, {from});
    innermost_loop().logical.push_back(current());
    innermost_loop().linear.push_back(current());
    join({from}, {from});
}

// The lanes that leave have a block of their own, for the copies to the loop's results.
void Flow::break_if(const Operand& mask) {
    const uint32_t from = current();
    const Operand all = mask.is_constant() ? Operand() : narrow(mask);
    join({from}, {from});
    innermost_loop().logical.push_back(current());
    b_.add(logical_end, {});
    if (mask.is_constant()) {
        b_.write(special::exec, s_mov_b64, {Operand::constant(0, 8)});
    } else {
        b_.write(special::exec, s_andn2_b64, {all, exec_mask()});
    }
    join({from}, {current()});
}

void Flow::end_loop() {
    // Even the end of a loop that never ends needs a predecessor.
    if (frames_.back().logical.empty()) break_if(Branch{s_branch, {}});
    const Frame frame = close();
    b_.program.add_edge(current(), frame.head);
    --loop_depth_;
    join(frame.logical, frame.linear);
    if (!frame.divergent) return;
    b_.write(special::exec, s_mov_b64, {frame.saved});
    b_.add(logical_start, {});
}

Instr& Flow::add_phi(Type type, Operands operands) {
    Block& block = b_.program.blocks.back();
    Instr& instr = b_.add(phi, {b_.program.new_value(type)}, operands);
    block.instrs.pop_back();
    // Only the change of EXEC can follow the phis so far.
    auto place = block.instrs.end();
    while (place != block.instrs.begin() && op_of(*place[-1]) != phi) --place;
    block.instrs.insert(place, &instr);
    return instr;
}

}  // namespace tepui::aco
