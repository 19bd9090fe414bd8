#include "compiler/nv50/select/selector.h"

#include "compiler/ir/signature.h"
#include "util/arithmetic.h"

namespace tepui::nv50 {

using I = ir::Op;

Selector::Selector(Compilation& compilation, ir::Stage of_stage, ir::Function prepared, const ResourceKey& bound)
    : out(compilation),
      b(compilation.program),
      stage(of_stage),
      function(std::move(prepared)),
      usage(passes::gather_usage(function)),
      resources(bound),
      divergence_(passes::analyze_divergence(function)),
      used_(function.values.size()),
      values_(function.values.size()) {
    out.program.add_block();
    out.binary.writes_memory = usage.writes_memory;
    for (const ir::Instr& instr : function.instrs) {
        for (const ir::Value value : function.operands(instr)) used_[index(value)] = true;
    }
    for (const ir::Local& local : function.locals) {
        local_offsets_.push_back(out.binary.local_bytes);
        out.binary.local_bytes += 4 * local.length;
    }
    out.binary.local_bytes = align_up(out.binary.local_bytes, 16);
}

void Selector::run(StageIo& io) {
    for (const ir::Instr& instr : function.instrs) {
        b.exact = instr.exact;
        select(instr, io);
    }
    b.exact = false;
}

void Selector::select(const ir::Instr& instr, StageIo& io) {
    const ir::OpInfo& row = ir::info(instr.op);
    if (row.is(ir::OpInfo::alu) || instr.op == I::ddx || instr.op == I::ddy)
        return define(instr.result(), select_alu(*this, instr));
    if (row.is(ir::OpInfo::control)) return select_control(instr);
    if (instr.op == I::constant) return define(instr.result(), constant(static_cast<uint32_t>(instr.immediate)));
    if (instr.op >= I::sample) return select_texture(*this, instr);
    if (instr.op >= I::load_constant || instr.op <= I::store_local) return select_memory(*this, instr);
    io.select(instr);
}

Operand Selector::operator[](ir::Value value) {
    const Operand& known = modified(value);
    if (known.modifiers == 0) return known;
    if (function.width(value) == ir::Width::b1) return b(Op::psetp, {known});
    return known.is_constant() ? constant(sign_bit) : b(Op::fadd, {known, negated(constant(0))});
}

unsigned Selector::used_results(const ir::Instr& instr) const {
    unsigned mask = 0;
    for (uint32_t i = 0; i < instr.result_count; ++i) mask |= unsigned{is_used(instr.result(i))} << i;
    return mask;
}

void Selector::define(const ir::Instr& instr, const Instr& from, unsigned mask) {
    const Def* next = from.defs.data();
    for (uint32_t i = 0; i < instr.result_count; ++i)
        define(instr.result(i), (mask >> i & 1) != 0 ? next++->value() : constant(0));
}

Operand Selector::table(size_t offset, uint32_t bytes) {
    out.binary.table_bytes = std::max(out.binary.table_bytes, static_cast<uint32_t>(offset) + bytes);
    return banked(bank::table, static_cast<uint32_t>(offset));
}

}  // namespace tepui::nv50
