#include "compiler/ir3/emit/emit.h"

namespace tepui::ir3 {
namespace {

using isa::Category;
using isa::Instruction;
using isa::Opcode;

isa::Operand register_at(Type type, Reg reg) {
    if (type.kind == predicate_kind) return isa::gpr(isa::p0 + reg / 4);
    return type.kind == half_kind ? isa::gpr(reg / 2, true) : isa::gpr(reg / 4);
}

isa::Operand source_of(const Operand& operand, const isa::OpcodeInfo& row) {
    const auto number = static_cast<int32_t>(operand.id);
    const bool takes_table = row.kind == isa::Kind::floating && row.form != isa::Form::varying;
    isa::Operand source = operand.is_register()   ? register_at(operand.type, operand.reg)
                          : operand.is_external() ? isa::constant(number, is_half(operand))
                          : takes_table           ? *isa::table_float(number_of(operand), is_half(operand))
                                                  : isa::immediate(number, is_half(operand));
    source.absolute = operand.get(modifier::abs) != 0;
    source.negate = (source.negate && !source.absolute) != (operand.get(modifier::neg) != 0);
    return source;
}

void copy_fields(const Instr& instr, Category category, Instruction& to) {
    const auto take = [&]<class T>(T& member, const Field& field) { member = static_cast<T>(instr.get(field)); };
    take(to.saturate, field::saturate);
    take(to.condition, field::condition);
    if (category == Category::move) {
        take(to.type, field::type);
        take(to.source_type, field::source_type);
        take(to.rounding, field::rounding);
    } else if (category == Category::texture) {
        take(to.type, field::type);
        take(to.write_mask, field::write_mask);
        take(to.texture, field::texture);
        if (info(to.opcode).form != isa::Form::query) take(to.sampler, field::texture);
        take(to.is_3d, field::is_3d);
        take(to.is_array, field::is_array);
        take(to.is_shadow, field::is_shadow);
        take(to.has_offsets, field::has_offsets);
    } else if (category == Category::memory) {
        if (to.opcode != Opcode::ldc) take(to.type, field::type);
        to.opcode == Opcode::stc ? take(to.constant, field::offset) : take(to.offset, field::offset);
        to.count = std::max(instr.get(field::count), 1U);
        to.dimensions = std::max(instr.get(field::dimensions), 1U);
        take(to.typed, field::typed);
        take(to.atomic, field::atomic);
    } else if (category == Category::barrier) {
        take(to.global, field::global);
        to.reads = to.writes = to.opcode == Opcode::fence;
        to.local = to.global && to.opcode == Opcode::fence;
    }
}

}  // namespace

void translate(const Instr& instr, ir::Stage stage, std::vector<Instruction>& code) {
    Instruction result{.opcode = to_isa(op_of(instr))};
    const isa::OpcodeInfo& row = info(result.opcode);
    copy_fields(instr, row.category, result);
    if (!instr.defs.empty() && result.opcode != Opcode::atomic_b)
        result.dst = register_at(instr.defs[0].type, instr.defs[0].reg);
    if (instr.defs.size() > 1) result.other_dst[0] = register_at(instr.defs[1].type, instr.defs[1].reg);
    // The state registers say where the outputs are.
    for (size_t i = 0; i < instr.operands.size() && row.form != isa::Form::flow; ++i)
        result.src[i] = source_of(instr.operands[i], row);

    if (result.opcode == Opcode::chsh) code.push_back({.opcode = Opcode::chmask});
    if (result.opcode != Opcode::samgq || stage >= ir::Stage::fragment) return code.push_back(result);
    // Before the rasteriser, the lanes of a quad take their turns.
    for (const Opcode opcode : {Opcode::samgp0, Opcode::samgp1, Opcode::samgp2, Opcode::samgp3})
        code.emplace_back(result).opcode = opcode;
}

}  // namespace tepui::ir3
