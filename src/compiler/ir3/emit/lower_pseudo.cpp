#include "compiler/ir3/emit/emit.h"

namespace tepui::ir3 {
namespace {

using T = isa::Type;

class Lowering {
public:
    Lowering(Compilation& compilation, Reg spill_base)
        : program_(compilation.program), first_spill_(compilation.local_bytes), spill_base_(spill_base) {}

    void run() {
        for (Block& block : program_.blocks) {
            out_.clear();
            for (Instr* instr : block.instrs) lower(*instr);
            block.instrs.swap(out_);
        }
    }

private:
    Setter add(Op op, std::initializer_list<Def> defs, std::initializer_list<Operand> operands) {
        return {out_.emplace_back(program_.create(static_cast<machine::Opcode>(op), defs, operands))};
    }

    void lower(Instr& instr) {
        switch (op_of(instr)) {
        case Op::start:
            if (spill_base_ != machine::no_reg) set_spill_base(0);
            return;
        case Op::prefetched: return;
        case Op::move: return move(instr.defs[0], instr.operands[0]);
        case Op::swap: return swap(instr.defs[0], instr.defs[1]);
        case Op::spill: return transfer(Op::stp, instr.operands[0].type, instr.operands[0].reg, instr.operands[1].id);
        case Op::reload: return transfer(Op::ldp, instr.defs[0].type, instr.defs[0].reg, instr.operands[0].id);
        default: out_.push_back(&instr);
        }
    }

    // Two halves that lie in one word move as that. A swap of words may have left a half where it has no name.
    void move(Def to, Operand from) {
        to.type = to.type.bytes == 4 ? full : half;
        if (from.is_register()) from.type = to.type;
        if (!from.is_register() || to.type == full || from.reg < half_reach) {
            out_.push_back(create_move(program_, to, from));
        } else {
            add(Op::shr_b, {to}, {Operand::physical(full, from.reg / 4 * 4), constant(from.reg % 4 * 8)});
        }
    }

    void swap(const Def& a, const Def& b) {
        const Type type = a.type.bytes == 4 ? full : half;
        add(Op::swz, {Def::physical(type, a.reg), Def::physical(type, b.reg)},
            {Operand::physical(type, b.reg), Operand::physical(type, a.reg)})
            .with(field::type, type == full ? T::u32 : T::u16)
            .with(field::source_type, type == full ? T::u32 : T::u16);
    }

    void set_spill_base(uint32_t address) { move(Def::physical(full, spill_base_), constant(address)); }

    // The base is zero, but for the moment of an access that the offset does not reach.
    void transfer(Op op, Type type, Reg reg, uint32_t slot) {
        const unsigned element = type.kind == half_kind ? 2 : 4;
        const Operand base = Operand::physical(full, spill_base_);
        for (unsigned done = 0; done < type.bytes; done += 4 * element) {
            const Type part{type.kind, static_cast<uint8_t>(std::min(type.bytes - done, 4 * element))};
            const uint32_t address = first_spill_ + slot + done,
                           far = address >> field::offset.bits << field::offset.bits;
            if (far != 0) set_spill_base(far);
            (op == Op::ldp ? add(op, {Def::physical(part, reg + done)}, {base})
                           : add(op, {}, {base, Operand::physical(part, reg + done)}))
                .with(field::type, element == 2 ? T::u16 : T::u32)
                .with(field::count, part.bytes / element)
                .with(field::offset, address - far);
            if (far != 0) set_spill_base(0);
        }
    }

    Program& program_;
    const uint32_t first_spill_;
    const Reg spill_base_;
    std::vector<Instr*> out_;
};

}  // namespace

void lower_pseudo(Compilation& compilation, Reg spill_base) { Lowering(compilation, spill_base).run(); }

}  // namespace tepui::ir3
