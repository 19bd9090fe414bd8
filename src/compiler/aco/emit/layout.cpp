// Selection makes blocks for every copy that allocation might need. Most stay empty, and branches pass over them here.
#include "compiler/aco/emit/emit.h"

namespace tepui::aco {
namespace {

using enum Op;
using Lines = std::vector<MachineLine>;

// To run so many instructions in no lane takes about as long as a branch.
constexpr size_t max_unskipped = 8, max_unexited = 24;

Op opposite(Op branch) {
    constexpr std::pair<Op, Op> pairs[] = {
        {s_cbranch_scc0, s_cbranch_scc1}, {s_cbranch_vccz, s_cbranch_vccnz}, {s_cbranch_execnz, s_cbranch_execz}};
    return std::ranges::find(pairs, branch, &std::pair<Op, Op>::first)->second;
}

bool is_marker(const Instr* instr) {
    return op_of(*instr) == logical_start || op_of(*instr) == logical_end || op_of(*instr) == start;
}

Instr* make(Program& program, Op op, std::initializer_list<Def> defs = {},
            std::initializer_list<Operand> operands = {}) {
    return program.create(static_cast<machine::Opcode>(op), defs, operands);
}

class Flattener {
public:
    explicit Flattener(Program& program)
        : program_(program), exits_(program.blocks.size()), through_(program.blocks.size()) {}

    Lines run() {
        for (auto b = static_cast<uint32_t>(exits_.size()); b-- > 0;) find_exit(b);
        std::vector<bool> reached(exits_.size());
        std::vector<uint32_t> order;
        reached[0] = true;
        for (uint32_t b = 0; b < exits_.size(); ++b) {
            if (!reached[b]) continue;
            order.push_back(b);
            if (exits_[b].ends) continue;
            reached[exits_[b].next] = reached[exits_[b].taken] = true;
        }
        for (size_t i = 0; i < order.size(); ++i)
            emit(order[i], i + 1 < order.size() ? order[i + 1] : MachineLine::no_label);
        return std::move(lines_);
    }

private:
    struct Exit {
        Instr* branch = nullptr;
        uint32_t next = 0, taken = 0;
        bool ends = false;
    };

    void find_exit(uint32_t b) {
        Block& block = program_.blocks[b];
        std::erase_if(block.instrs, is_marker);
        Exit& exit = exits_[b];
        through_[b] = b;
        exit.ends = block.linear.successors.empty();
        if (exit.ends) return;
        const auto follow = [&](uint32_t to) { return to > b ? through_[to] : to; };
        exit.next = follow(block.linear.successors.front());
        exit.taken = follow(block.linear.successors.back());
        if (block.linear.successors.size() > 1) {
            exit.branch = block.instrs.back();
            block.instrs.pop_back();
            if (op_of(*exit.branch) == s_branch) exit.next = exit.taken;
        }
        const bool starts_loop = !block.linear.predecessors.empty() && block.linear.predecessors.back() >= b;
        if (block.instrs.empty() && exit.next == exit.taken && !starts_loop) through_[b] = exit.next;
    }

    void emit(uint32_t b, uint32_t following) {
        lines_.push_back({.label = b, .is_label = true});
        for (Instr* instr : program_.blocks[b].instrs) lines_.push_back({instr});
        Exit exit = exits_[b];
        if (exit.ends) return;
        if (exit.next != exit.taken) {
            if (exit.taken == following) {
                set_op(*exit.branch, opposite(op_of(*exit.branch)));
                std::swap(exit.next, exit.taken);
            }
            lines_.push_back({exit.branch, exit.taken});
        }
        if (exit.next != following) lines_.push_back({make(program_, s_branch), exit.next});
    }

    Program& program_;
    std::vector<Exit> exits_;
    std::vector<uint32_t> through_;  // where the wave first has something to do, from each block
    Lines lines_;
};

bool is_harmless_in_no_lane(const Instr& instr) {
    const Op op = op_of(instr);
    if (op == move || op == p_extract) return true;
    if (is_salu(op)) return row_of(op).encoding != amd::Encoding::sopp;
    return is_valu(op) && op != v_readfirstlane_b32;
}

// Whether the wave may as well run on from a skip to its label, or from an early exit to the end.
bool is_short_cut(const Lines& lines, size_t from) {
    const bool exits = op_of(*lines[from].instr) == p_exit_unless;
    size_t left = exits ? max_unexited : max_unskipped;
    for (const MachineLine& line : std::span(lines).subspan(from + 1)) {
        if (line.is_label && line.label == lines[from].label) return true;
        if (line.is_label) continue;
        if (exits && op_of(*line.instr) == s_endpgm) return true;
        const bool harmless = is_harmless_in_no_lane(*line.instr) || (exits && op_of(*line.instr) == Op::exp);
        if (!harmless || left-- == 0) return false;
    }
    return false;
}

// The label of the early exit comes after those of the blocks.
void drop_short_cuts(Lines& lines, uint32_t exit_label) {
    std::vector<bool> needed(exit_label + 1);
    Lines kept;
    for (size_t i = 0; i < lines.size(); ++i) {
        MachineLine line = lines[i];
        const Op op = line.is_label ? phi : op_of(*line.instr);
        if ((op == s_cbranch_execz || op == p_exit_unless) && is_short_cut(lines, i)) continue;
        if (op == p_exit_unless) {
            set_op(*line.instr, s_cbranch_scc0);
            line.label = exit_label;
        }
        if (line.is_branch()) needed[line.label] = true;
        kept.push_back(line);
    }
    if (needed[exit_label]) kept.push_back({.label = exit_label, .is_label = true});
    std::erase_if(kept, [&](const MachineLine& line) { return line.is_label && !needed[line.label]; });
    lines = std::move(kept);
}

bool is_exec(const auto& place) { return !place.is_value() && place.reg == special::exec; }

bool only_writes_exec(const Instr& instr) {
    return !instr.defs.empty() && is_exec(instr.defs[0]) && (instr.defs.size() == 1 || instr.defs[1].unused);
}

// The instruction so many lines before the last, if it has this opcode.
Instr* back(const Lines& lines, size_t distance, Op op) {
    Instr* instr = distance < lines.size() ? lines[lines.size() - 1 - distance].instr : nullptr;
    return instr != nullptr && op_of(*instr) == op ? instr : nullptr;
}

// Looks at the last line.
void simplify_exec(Lines& lines) {
    Instr& last = *lines.back().instr;
    if (op_of(last) == s_endpgm || (op_of(last) == s_mov_b64 && only_writes_exec(last))) {
        // Nothing sees what was written just before.
        auto before = lines.rbegin() + 1;
        while (before != lines.rend() && before->is_label) ++before;
        if (before != lines.rend() && only_writes_exec(*before->instr)) lines.erase(before.base() - 1);
    } else if (op_of(last) == s_andn2_b64 && only_writes_exec(last)) {
        // A break without copies.
        const Instr* narrowing = back(lines, 1, s_and_saveexec_b64);
        if (narrowing == nullptr || !last.operands[0].kill || last.operands[0].id != narrowing->defs[0].id) return;
        last.operands[0] = exec_mask();
        last.operands[1] = narrowing->operands[0];
        lines.erase(lines.end() - 2);
    } else if (op_of(last) == s_or_b64 && only_writes_exec(last)) {
        // An empty `else`, after a branch that holds a break.
        const Instr *saving = back(lines, 2, s_mov_b64), *switching = back(lines, 1, s_mov_b64);
        if (saving == nullptr || switching == nullptr || saving->defs[0].id != last.operands[1].id) return;
        last.operands[1] = switching->operands[0];
        lines.erase(lines.end() - 3, lines.end() - 1);
    }
}

void add_early_exit(Compilation& compilation, Lines& lines) {
    Program& program = compilation.program;
    if (compilation.has_live_mask)
        lines.push_back({make(program, s_mov_b64, {Def::physical(s2, special::exec)}, {Operand::constant(0, 8)})});
    Instr* nothing = make(program, Op::exp);
    nothing->set(field::target, amd::export_target::null);
    nothing->set(field::done, 1);
    nothing->set(field::valid_mask, 1);
    lines.push_back({nothing});
    lines.push_back({make(program, s_endpgm)});
}

}  // namespace

std::vector<MachineLine> lay_out(Compilation& compilation) {
    Lines flat = Flattener(compilation.program).run(), lines;
    const auto exit_label = static_cast<uint32_t>(compilation.program.blocks.size());
    drop_short_cuts(flat, exit_label);
    for (const MachineLine& line : flat) {
        lines.push_back(line);
        if (!line.is_label) simplify_exec(lines);
    }
    if (lines.back().is_label) add_early_exit(compilation, lines);
    return lines;
}

}  // namespace tepui::aco
