#include "compiler/aco/select/builder.h"

namespace tepui::aco {

using enum Op;

Instr& Builder::add(Op op, std::initializer_list<Def> defs, Operands operands) {
    Instr* instr = program.create(static_cast<machine::Opcode>(op), std::span(defs.begin(), defs.size()), operands);
    program.blocks.back().instrs.push_back(instr);
    return *instr;
}

Instr& Builder::emit(Op op, Operands operands) {
    const amd::OpcodeInfo& row = row_of(op);
    std::array<Def, 3> defs;
    size_t count = 0;
    for (const amd::Type type : row.dst) {
        if (type == amd::Type::none) break;
        defs[count++] = program.new_value(amd::is_scalar(type) ? sgprs(dwords_of(type)) : vgprs(dwords_of(type)));
    }
    if (row.has(amd::property::writes_scc)) defs[count++] = {program.new_value(s1), special::scc};
    if (row.has(amd::property::writes_exec)) defs[count++] = Def::physical(s2, special::exec);
    if (row.has(amd::property::reads_dst)) defs[0].tied = static_cast<uint8_t>(operands.size() - 1);

    Instr* instr = program.create(static_cast<machine::Opcode>(op), std::span(defs.data(), count), operands);
    instr->set(field::exact, exact && amd::is_float(row.dst[0]));
    program.blocks.back().instrs.push_back(instr);
    return *instr;
}

Instr& Builder::write(Reg special, Op op, Operands operands) {
    Instr& instr = emit(op, operands);
    instr.defs[0] = Def::physical(instr.defs[0].type, special);
    return instr;
}

Value Builder::copy(Type type, const Operand& source) {
    return add(Op::copy, {program.new_value(type)}, {source}).defs[0].value();
}

Operand Builder::collect(uint8_t file, Operands parts) {
    if (parts.size() == 1) return parts[0];
    Type type{file, 0};
    for (const Operand& part : parts) type.bytes += part.type.bytes;
    return add(Op::collect, {program.new_value(type)}, parts).defs[0].value();
}

std::span<const Def> Builder::split(Value vector) {
    Instr& instr = add(Op::split, {}, {vector});
    instr.defs = program.arena.array<Def>(vector.type.bytes / 4);
    for (Def& def : instr.defs) def = program.new_value({vector.type.kind, 4});
    return instr.defs;
}

Operand Builder::to_mask(const Operand& boolean) {
    if (is_mask(boolean)) return boolean;
    if (boolean.is_constant()) return Operand::constant(0 - boolean.id, 8);
    return (*this)(s_cselect_b64, {Operand::constant(~0U, 8), Operand::constant(0, 8), to_scc(boolean)});
}

Operand Builder::to_scc(const Operand& boolean) {
    if (is_mask(boolean)) return {emit(s_and_b64, {boolean, exec_mask()}).defs[1].value(), special::scc};
    return {boolean.is_value() ? boolean.value() : (*this)(s_cmp_lg_u32, {boolean, constant(0)}), special::scc};
}

}  // namespace tepui::aco
