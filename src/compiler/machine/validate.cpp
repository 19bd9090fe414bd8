#include <fmt/core.h>

#include "compiler/machine/graph.h"
#include "compiler/machine/passes.h"
#include "compiler/machine/text.h"

namespace tepui::machine {

namespace {

template <class Parts>
unsigned total_bytes(const Parts& parts) {
    unsigned sum = 0;
    for (const auto& part : parts) sum += part.type.bytes;
    return sum;
}

const char* check_edges(const Program& program, uint32_t b, bool linear) {
    const auto lists = [&](const std::vector<uint32_t>& list) { return std::count(list.begin(), list.end(), b) == 1; };
    const Edges& edges = program.blocks[b].edges(linear);
    for (const uint32_t next : edges.successors) {
        if (next >= program.blocks.size() || !lists(program.blocks[next].edges(linear).predecessors))
            return "a successor does not list it once";
    }
    for (const uint32_t from : edges.predecessors) {
        if (from >= program.blocks.size() || !lists(program.blocks[from].edges(linear).successors))
            return "a predecessor does not list it once";
        if (edges.predecessors.size() > 1 && program.blocks[from].edges(linear).successors.size() > 1)
            return "an edge into it is critical";
    }
    if (!edges.predecessors.empty() && edges.predecessors.front() >= b)
        return "its first predecessor is not an earlier block";
    return nullptr;
}

class Validator {
public:
    explicit Validator(const Program& program)
        : program_(program), logical_(program, false), linear_(program, true), homes_(program.value_count()) {}

    Result<void> run() {
        TRY(for_each_instr(&Validator::check_defs));
        TRY(for_each_instr(&Validator::check_shape));
        TRY(for_each_instr(&Validator::check_place));
        return for_each_instr(&Validator::check_operands);
    }

private:
    static constexpr uint32_t nowhere = ~0U;
    struct Home {
        uint32_t block = nowhere;
        size_t index = 0;
    };

    Result<void> for_each_instr(const char* (Validator::*check)(const Instr&)) {
        for (b_ = 0; b_ < program_.blocks.size(); ++b_) {
            for (const bool linear : {false, true}) {
                start_[linear] = program_.start_of(block(), linear);
                end_[linear] = program_.end_of(block(), linear);
            }
            for (index_ = 0; index_ < block().instrs.size(); ++index_) {
                const Instr& instr = *block().instrs[index_];
                if (const char* fault = (this->*check)(instr))
                    return Failure{fmt::format("b{}: {}: {}", b_, to_string(program_, instr), fault)};
            }
        }
        return {};
    }

    const Block& block() const { return program_.blocks[b_]; }
    bool is_known(uint32_t id, Type type) const { return id < program_.value_count() && program_.types[id] == type; }
    bool is_in_file(Type type, Reg reg) const {
        return reg + type.bytes <= program_.target->files[program_.file_of(type)].bytes;
    }

    const char* check_defs(const Instr& instr) {
        for (const Def& def : instr.defs) {
            if (def.type.bytes == 0) return "a result has no size";
            if ((def.fixed || !def.is_value()) && !is_in_file(def.type, def.reg))
                return "a result's register is not in its file";
            if (!def.is_value()) continue;
            if (!is_known(def.id, def.type)) return "a result has another type than its value";
            if (std::exchange(homes_[def.id], {b_, index_}).block != nowhere) return "a value is defined twice";
            if (def.prefers != Def::none && def.prefers >= instr.operands.size())
                return "a result prefers an operand that is not there";
            if (def.tied == Def::none) continue;
            if (def.tied >= instr.operands.size() || instr.operands[def.tied].type.bytes != def.type.bytes)
                return "a result is not tied to an operand of its size";
            if (def.fixed || instr.operands[def.tied].fixed) return "what is tied cannot be fixed";
        }
        return nullptr;
    }

    const char* check_shape(const Instr& instr) {
        const auto same_size = [](const Def& def, const Operand& operand) {
            return def.type.bytes == operand.type.bytes;
        };
        const std::span<const Def> defs = instr.defs;
        const std::span<const Operand> operands = instr.operands;
        switch (instr.op) {
        case pseudo::phi:
            if (defs.size() != 1 || !defs[0].is_value() || defs[0].fixed)
                return "a phi has one result, which is not fixed";
            if (operands.empty() ||
                operands.size() != block().edges(program_.is_linear(defs[0].type)).predecessors.size())
                return "a phi needs an operand for each predecessor";
            for (const Operand& operand : operands) {
                if (!same_size(defs[0], operand)) return "sizes differ";
            }
            return nullptr;
        case pseudo::parallel_copy:
            return std::equal(defs.begin(), defs.end(), operands.begin(), operands.end(), same_size) ? nullptr
                                                                                                     : "sizes differ";
        case pseudo::collect:
        case pseudo::split:
            if ((instr.op == pseudo::collect ? defs.size() : operands.size()) != 1) return "there must be one vector";
            return total_bytes(defs) == total_bytes(operands) ? nullptr : "the parts do not add up to the vector";
        case pseudo::move:
        case pseudo::swap: return "it belongs after allocation";
        default: return nullptr;
        }
    }

    const char* check_place(const Instr& instr) {
        if (instr.op == pseudo::phi)
            return index_ == 0 || block().instrs[index_ - 1]->op == pseudo::phi ? nullptr : "phis come first";
        if (instr.op == pseudo::start) return b_ == 0 && index_ == 0 ? nullptr : "it must be the first instruction";
        const bool defines =
            std::any_of(instr.defs.begin(), instr.defs.end(), [](const Def& def) { return def.is_value(); });
        if (program_.has(instr, property::terminator)) {
            if (index_ < end_[true]) return "terminators come last";
            if (defines) return "a terminator defines no value";
        }
        const auto is_misplaced = [&](Type type) {
            const bool linear = program_.is_linear(type);
            const bool branches = index_ == end_[true] && block().edges(linear).successors.size() != 1;
            return !branches && (index_ < start_[linear] || index_ >= end_[linear]);
        };
        for (const Def& def : instr.defs) {
            if (def.is_value() && is_misplaced(def.type)) return "a result is outside the logical part of the block";
        }
        for (const Operand& operand : instr.operands) {
            if (operand.is_value() && is_misplaced(operand.type))
                return "an operand is read where the copies for phis may have replaced it";
        }
        return nullptr;
    }

    const char* check_operands(const Instr& instr) {
        for (size_t i = 0; i < instr.operands.size(); ++i) {
            const Operand& operand = instr.operands[i];
            if ((operand.fixed || operand.is_physical()) && !is_in_file(operand.type, operand.reg))
                return "an operand's register is not in its file";
            if (!operand.is_value()) continue;
            if (!is_known(operand.id, operand.type)) return "an operand has another type than its value";
            const Home& home = homes_[operand.id];
            if (home.block == nowhere) return "an operand is never defined";
            Home use{b_, index_};
            if (instr.op == pseudo::phi)
                use = {block().edges(program_.is_linear(instr.defs[0].type)).predecessors[i], SIZE_MAX};
            const Dominators& dominators = program_.is_linear(operand.type) ? linear_ : logical_;
            if (home.block == use.block ? home.index >= use.index : !dominators.dominates(home.block, use.block))
                return "an operand's definition does not dominate it";
        }
        return nullptr;
    }

    const Program& program_;
    const Dominators logical_, linear_;
    std::vector<Home> homes_;
    uint32_t b_ = 0;
    size_t index_ = 0;
    size_t start_[2] = {}, end_[2] = {};  // of the present block, by whether linear
};

}  // namespace

Result<void> validate(const Program& program) {
    for (uint32_t b = 0; b < program.blocks.size(); ++b) {
        for (const bool linear : {false, true}) {
            if (const char* fault = check_edges(program, b, linear))
                return Failure{fmt::format("b{}: {} ({})", b, fault, linear ? "linear" : "logical")};
        }
    }
    return Validator(program).run();
}

}  // namespace tepui::machine
