// An instruction has room for one source that is not a register, mostly its second. Sources are exchanged where that
// helps, and those that still do not fit are copied. Of two that could each stay, the one that more instructions have
// trouble with is copied, so that share_constants() can save the most.
#include <functional>
#include <unordered_map>

#include "compiler/nv50/optimize/optimize.h"

namespace tepui::nv50 {
namespace {

using enum Op;

bool is_like_register(const Operand& operand) {
    return !operand.is_external() && (!operand.is_constant() || operand.id == 0);
}

// Exchanges the first two sources, if the instruction can make up for that.
bool exchange_sources(Instr& instr) {
    const Op op = op_of(instr);
    const isa::Compare compare = modifiers_of(instr)[mod::compare];
    if (op == fset || op == fsetp || op == iset || op == isetp) {
        modify(instr, mod::compare, mirror_of(compare));
    } else if (op == fcmp || op == icmp) {
        modify(instr, mod::compare, opposite_of(compare, op == fcmp));
    } else if (op == sel) {
        instr.operands[2] = toggled(instr.operands[2]);
    } else if (op != fadd && op != fmul && op != ffma && op != fmnmx && op != iadd && op != imul && op != imnmx &&
               op != lop) {
        return false;
    }
    std::swap(instr.operands[0], instr.operands[1]);
    return true;
}

class Legalizer {
public:
    explicit Legalizer(Program& program) : program_(program) {}

    void run(Block& block) {
        contested_.clear();
        for (const Instr* instr : block.instrs) {
            if (instr->is_pseudo() || std::ranges::count_if(instr->operands, std::not_fn(is_like_register)) < 2)
                continue;
            for (const Operand& operand : instr->operands) {
                if (!is_like_register(operand)) ++contested_[key_of(operand)];
            }
        }
        out_.clear();
        for (Instr* instr : block.instrs) {
            if (!instr->is_pseudo()) fit(*instr);
            out_.push_back(instr);
        }
        block.instrs.swap(out_);
    }

private:
    static uint64_t key_of(const Operand& operand) { return uint64_t{operand.id} << 1 | operand.is_external(); }

    bool is_better_copied(const Operand& a, const Operand& b) { return contested_[key_of(a)] > contested_[key_of(b)]; }

    static bool fits(const Instr& instr, char letter, const Operand& operand) {
        if (is_like_register(operand)) return true;
        switch (letter) {
        case accepts::predicate:
        case accepts::immediate:
        case accepts::special: return true;
        case accepts::last: return operand.is_external();
        case accepts::integer:
        case accepts::real: return operand.is_external() || has_long_form(instr) || fits_short_form(letter, operand.id);
        default: return operand.is_constant() && fits_short_form(letter, operand.id);
        }
    }

    void copy_to_register(Operand& operand) {
        const Value copy = program_.new_value(word);
        out_.push_back(program_.create(machine::pseudo::parallel_copy, {copy}, {{operand.tag, operand.id, word}}));
        operand.tag = Operand::Tag::value;
        operand.id = copy.id;
        operand.type = word;
    }

    // The allocator collects a run, from sources of any kind.
    void fit(Instr& instr) {
        const std::string_view letters = sources_of(op_of(instr));
        const std::span<Operand> sources = hardware_sources(instr);
        if (letters.size() > 1 && letters[1] != accepts::reg && !is_like_register(sources[0]) &&
            fits(instr, letters[1], sources[0]) &&
            (is_like_register(sources[1]) || !fits(instr, letters[1], sources[1]) ||
             is_better_copied(sources[1], sources[0])))
            exchange_sources(instr);
        for (size_t i = 0, place = 0; i < sources.size() && place < letters.size(); ++i) {
            if (i + 1 < sources.size() && sources[i + 1].get(joined) != 0) continue;
            if (sources[i].get(joined) == 0 && !fits(instr, letters[place], sources[i])) copy_to_register(sources[i]);
            ++place;
        }
        if (letters.ends_with(accepts::last) && !is_like_register(sources[1]) && !is_like_register(sources[2]))
            copy_to_register(sources[is_better_copied(sources[1], sources[2]) ? 1 : 2]);
    }

    Program& program_;
    std::unordered_map<uint64_t, uint32_t> contested_;  // in how many instructions it is not the only such source
    std::vector<Instr*> out_;
};

}  // namespace

void legalize(Program& program) {
    Legalizer legalizer(program);
    for (Block& block : program.blocks) legalizer.run(block);
}

}  // namespace tepui::nv50
