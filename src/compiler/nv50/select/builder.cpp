#include "compiler/nv50/select/builder.h"

namespace tepui::nv50 {

Instr& Builder::emit(Op op, unsigned results, Operands sources, isa::Modifiers modifiers) {
    Instr& instr = *program.create(static_cast<machine::Opcode>(op), results, sources.size());
    const bool compares = op == Op::fsetp || op == Op::isetp || op == Op::psetp;
    for (unsigned i = 0; i < results; ++i) {
        instr.defs[i] = program.new_value(compares ? boolean : word);
        instr.defs[i].set(joined, i != 0);
    }
    std::ranges::copy(sources, instr.operands.begin());
    instr.fields[0] = modifiers.bits;
    instr.set(field::exact, exact);
    return *program.blocks.back().instrs.emplace_back(&instr);
}

Operand Builder::insert(const Operand& base, const Operand& bits, uint32_t first, uint32_t count) {
    const uint32_t mask = ((1U << count) - 1) << first;
    if (base.is_constant() && bits.is_constant()) return constant((base.id & ~mask) | (bits.id << first & mask));
    return (*this)(Op::bfi, {bits, constant(count << 8 | first), base});
}

// IMUL runs at a fraction of the rate of XMAD, which multiplies halves.
Operand Builder::multiply_add(Operand a, Operand b, const Operand& c) {
    const auto upper = [](Operand whole) {
        if (whole.is_constant()) return constant(whole.id >> 16);
        whole.set(modifier::upper, 1);
        return whole;
    };
    const auto lower = [](const Operand& whole) { return whole.is_constant() ? constant(whole.id & 0xffff) : whole; };
    if (a.is_constant()) std::swap(a, b);
    Operand sum = (*this)(Op::xmad, {a, lower(b), c});
    if (!is_constant(upper(b), 0)) sum = (*this)(Op::xmad, {a, upper(b), sum}, mod::shift_product);
    return (*this)(Op::xmad, {upper(a), lower(b), sum}, mod::shift_product);
}

void append_run(Words& sources, Operands run) {
    if (run.empty()) sources.emplace_back();
    for (size_t i = 0; i < run.size(); ++i) sources.emplace_back(run[i]).set(joined, i != 0);
}

isa::Modifiers size_of(size_t words) {
    constexpr isa::Type types[] = {isa::Type::u32, isa::Type::u64, isa::Type::b96, isa::Type::b128};
    return mod::type(types[words - 1]);
}

}  // namespace tepui::nv50
