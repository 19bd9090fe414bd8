#include "compiler/aco/optimize/labels.h"

#include <bit>

namespace tepui::aco {

Labels::Labels(Program& owner) : program(owner), labels_(owner.value_count()) {
    uint32_t stretch = 0;
    for (uint32_t b = 0; b < program.blocks.size(); ++b, ++stretch) {
        for (Instr* instr : program.blocks[b].instrs) {
            instr->mark = 0;
            for (const Operand& operand : instr->operands) {
                if (operand.is_value()) ++labels_[operand.id].uses;
            }
            for (const Def& def : instr->defs) {
                stretch += !def.is_value() && def.reg == special::exec;
                Label& label = labels_[def.id];
                label.definition = instr;
                label.block = b;
                label.stretch = stretch;
            }
        }
    }
}

unsigned Labels::bits_of(const Operand& operand) const {
    return operand.is_constant() ? std::bit_width(operand.id) : operand.is_value() ? labels_[operand.id].bits : 32;
}

// A lane that left a loop early has its own iteration's VGPRs, but the last iteration's SGPRs.
Instr* Labels::producer(const Operand& operand) const {
    if (!operand.is_value()) return nullptr;
    const Label& label = labels_[operand.id];
    Instr* instr = label.definition;
    if (instr->defs[0].id != operand.id || instr->get(field::dpp) != 0) return nullptr;
    const bool left_loop = label.block != block_ && program.blocks[label.block].loop_depth != 0;
    const bool changes = std::ranges::any_of(instr->operands, [&](const Operand& source) {
        return source.is_physical() || (left_loop && source.is_value() && !is_vector(source));
    });
    return changes ? nullptr : instr;
}

Instr* Labels::producer(const Operand& operand, Op op) const {
    return operand.is_value() && op_of(*labels_[operand.id].definition) == op ? producer(operand) : nullptr;
}

Instr* Labels::sole_producer(const Operand& operand) const {
    if (!operand.is_value() || labels_[operand.id].uses != 1 || !is_in_this_block(operand)) return nullptr;
    Instr* instr = producer(operand);
    return instr != nullptr &&
                   std::ranges::all_of(instr->defs.subspan(1), [&](const Def& def) { return is_unused(def); })
               ? instr
               : nullptr;
}

Instr* Labels::sole_producer(const Operand& operand, Op op) const {
    return operand.is_value() && op_of(*labels_[operand.id].definition) == op ? sole_producer(operand) : nullptr;
}

void Labels::release(std::vector<Operand> operands) {
    while (!operands.empty()) {
        const Operand operand = operands.back();
        operands.pop_back();
        if (!operand.is_value() || --labels_[operand.id].uses != 0) continue;
        Instr& instr = *labels_[operand.id].definition;
        if (instr.writes != 0 || !std::ranges::all_of(instr.defs, [&](const Def& def) { return is_unused(def); }))
            continue;
        instr.mark = dead;
        operands.insert(operands.end(), instr.operands.begin(), instr.operands.end());
    }
}

void Labels::set_operand(Instr& instr, size_t index, const Operand& operand) {
    if (operand.is_value()) ++labels_[operand.id].uses;
    release({std::exchange(instr.operands[index], operand)});
}

void Labels::replace(Instr& instr, Op op, Operands operands) {
    for (const Operand& operand : operands) {
        if (operand.is_value()) ++labels_[operand.id].uses;
    }
    const std::span<const Operand> old = std::exchange(instr.operands, program.arena.copy(operands));
    release({old.begin(), old.end()});
    set_op(instr, op);
    const bool carries = is_hardware(op) && row_of(op).dst[1] != amd::Type::none;
    if (carries && instr.defs.size() == 1) {
        instr.defs = program.arena.copy(std::array<Def, 2>{instr.defs[0], program.new_value(s2)});
        labels_.push_back({.definition = &instr, .block = block_});
    } else if (!carries && is_valu(op)) {
        instr.defs = instr.defs.first(1);
    }
}

bool Labels::combine(Instr& instr, const Instr& inner, Op op, Operands operands) {
    if (copies_needed(op, operands, has_output_modifiers(instr)) > copies_needed(instr) + copies_needed(inner))
        return false;
    replace(instr, op, operands);
    return true;
}

Value Labels::redefine(Instr& instr, Type type) {
    const Label old = labels_[instr.defs[0].id];
    labels_.push_back({.definition = &instr, .block = old.block, .stretch = old.stretch});
    instr.defs[0] = program.new_value(type);
    return instr.defs[0].value();
}

void Labels::hand_over(Instr& from, Instr& to) {
    std::swap(from.defs[0], to.defs[0]);
    labels_[to.defs[0].id].definition = &to;
    labels_[to.defs[0].id].block = labels_[from.defs[0].id].block;
    from.operands = {};
    from.mark = dead;
}

}  // namespace tepui::aco
