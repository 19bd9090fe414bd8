// Lays blocks out in order, with the flow between them. A short branch of an `if` is predicated, and goes first. What
// is left is jumped over if the condition is uniform. Otherwise the warp's stack brings the lanes together again:
//
//         SSY end                            PBK end
//         @!P0 BRA else                  top:
//         ...                                @P0 BRK
//         SYNC                               ...
//     else:                                  BRA top
//         ...                            end:
//         SYNC
//     end:
#include "compiler/nv50/emit/emit.h"

namespace tepui::nv50 {
namespace {

using isa::Opcode;

// Instructions that are cheaper to run in vain than to jump over.
constexpr size_t longest_divergent_branch = 14, longest_uniform_branch = 6;

isa::Operand inverse(isa::Operand predicate) {
    predicate.negate = !predicate.negate;
    return predicate;
}

class Layout {
public:
    Layout(const Program& program, uint32_t spill_base)
        : program_(program), bodies_(program.blocks.size()), exits_(program.blocks.size(), Opcode::bra) {
        for (size_t b = 0; b < bodies_.size(); ++b) {
            for (const Instr* instr : program.blocks[b].instrs) lower(*instr, spill_base, bodies_[b]);
        }
    }

    Code run() {
        for (uint32_t b = 0; b < bodies_.size(); ++b) {
            while (!open_.empty() && open_.back().join == b) open_.pop_back();
            code_.line_of_label.push_back(static_cast<uint32_t>(code_.lines.size()));
            for (const isa::Instruction& instr : bodies_[b]) code_.lines.push_back({instr});
            leave(b);
        }
        return std::move(code_);
    }

private:
    static constexpr Opcode falls_through = Opcode::nop;

    struct Construct {
        uint32_t join;
        uint32_t stack_depth;
        Opcode way_out;  // of a loop; of an `if`, that of the loop around it
    };

    void jump(Opcode opcode, uint32_t label, const isa::Operand& guard = isa::predicate(isa::pt)) {
        code_.lines.push_back({{.opcode = opcode, .guard = guard}, label});
    }

    void open(uint32_t join, uint32_t entries, Opcode way_out) {
        open_.push_back({join, (open_.empty() ? 0 : open_.back().stack_depth) + entries, way_out});
        code_.stack_depth = std::max(code_.stack_depth, open_.back().stack_depth);
    }
    Opcode way_out() const { return open_.empty() ? Opcode::bra : open_.back().way_out; }

    void leave(uint32_t b) {
        const Block& block = program_.blocks[b];
        const std::vector<uint32_t>& next = block.logical.successors;
        const Instr* last = block.instrs.empty() ? nullptr : block.instrs.back();
        switch (last != nullptr ? op_of(*last) : Op::nop) {
        case Op::p_if: return begin_if(*last, next[0], next[1]);
        case Op::p_break_if: return break_if(lower_predicate(last->operands[0]), next[0]);
        case Op::p_loop: {
            const bool divergent = last->get(field::divergent) != 0;
            if (divergent) jump(Opcode::pbk, last->get(field::join));
            return open(last->get(field::join), divergent, divergent ? Opcode::brk : Opcode::bra);
        }
        default:
            if (!next.empty() && exits_[b] != falls_through && (exits_[b] != Opcode::bra || next[0] != b + 1))
                jump(exits_[b], next[0]);
        }
    }

    // If it can, emits a block here and now, under a guard.
    bool predicate(uint32_t b, const isa::Operand& guard, size_t longest) {
        const auto allows = [&](const isa::Instruction& instr) {
            return instr.guard == isa::predicate(isa::pt) && instr.dst[0] != isa::predicate(guard.reg) &&
                   instr.opcode != Opcode::bar && !(isa::is_texture(instr.opcode) && longest == longest_uniform_branch);
        };
        if (bodies_[b].size() > longest || !std::ranges::all_of(bodies_[b], allows)) return false;
        for (isa::Instruction& instr : std::exchange(bodies_[b], {})) {
            instr.guard = guard;
            code_.lines.push_back({instr});
        }
        exits_[b] = falls_through;
        return true;
    }

    void begin_if(const Instr& branch, uint32_t first, uint32_t second) {
        const isa::Operand condition = lower_predicate(branch.operands[0]);
        const uint32_t join = branch.get(field::join);
        const bool divergent = branch.get(field::divergent) != 0;
        const size_t longest = divergent ? longest_divergent_branch : longest_uniform_branch;
        const bool first_is_done = second == first + 1 && predicate(first, condition, longest);
        const bool second_is_done = join == second + 1 && predicate(second, inverse(condition), longest);
        if (first_is_done && second_is_done) return;

        const Opcode to_join = divergent ? Opcode::sync : Opcode::bra;
        open(join, divergent ? 2 : 0, way_out());
        if (divergent) jump(Opcode::ssy, join);
        if (first_is_done || second_is_done) {
            jump(to_join, join, first_is_done ? condition : inverse(condition));
        } else {
            jump(Opcode::bra, second, inverse(condition));
        }
        if (!first_is_done) exits_[second - 1] = second_is_done && !divergent ? falls_through : to_join;
        if (!second_is_done) exits_[join - 1] = to_join;
    }

    // The block on the way out has the copies for the loop's results.
    void break_if(const isa::Operand& condition, uint32_t edge) {
        const uint32_t end = program_.blocks[edge].logical.successors[0];
        if (predicate(edge, condition, longest_divergent_branch)) return jump(way_out(), end, condition);
        exits_[edge] = way_out();
        if (way_out() == Opcode::bra) return jump(Opcode::bra, edge + 1, inverse(condition));
        open(edge + 1, 1, way_out());
        jump(Opcode::ssy, edge + 1);
        jump(Opcode::sync, edge + 1, inverse(condition));
    }

    const Program& program_;
    std::vector<std::vector<isa::Instruction>> bodies_;  // by block, without their flow
    std::vector<Opcode> exits_;                          // by block that has one successor: how it goes there
    std::vector<Construct> open_;
    Code code_;
};

}  // namespace

Code lay_out(const Program& program, uint32_t spill_base) { return Layout(program, spill_base).run(); }

}  // namespace tepui::nv50
