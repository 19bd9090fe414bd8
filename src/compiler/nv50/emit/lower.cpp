// Turns instructions of the machine IR into the hardware's.
#include <bit>

#include "compiler/nv50/emit/emit.h"

namespace tepui::nv50 {
namespace {

using Output = std::vector<isa::Instruction>;
using isa::Opcode;

isa::Operand place_of(Type type, Reg reg) { return type == boolean ? isa::predicate(reg / 4) : isa::gpr(reg / 4); }

isa::Operand lower_word(const Operand& operand) {
    isa::Operand out = operand.is_register()   ? isa::gpr(operand.reg / 4)
                       : operand.is_external() ? isa::constant(4 * operand.id / bank_bytes, 4 * operand.id % bank_bytes)
                       : operand.id == 0       ? isa::gpr(isa::rz)
                                               : isa::immediate(operand.id);
    out.negate = operand.get(modifier::neg) != 0;
    out.absolute = operand.get(modifier::abs) != 0;
    out.select = 2 * operand.get(modifier::upper);
    return out;
}

isa::Operand lower_source(const Instr& instr, char letter, const Operand& operand) {
    if (operand.is_undefined()) return {};
    switch (letter) {
    case accepts::predicate: return lower_predicate(operand);
    case accepts::immediate: return isa::immediate(operand.id);
    case accepts::special: return {.file = isa::File::special, .value = operand.id};
    case accepts::address: return isa::address(lower_word(operand).reg, instr.get(field::offset));
    case accepts::indexed: {
        isa::Operand out = isa::constant(instr.get(field::bank), instr.get(field::offset));
        out.reg = lower_word(operand).reg;
        return out;
    }
    default: return lower_word(operand);
    }
}

isa::Instruction move(const isa::Operand& to, const isa::Operand& from) {
    return {.opcode = Opcode::mov,
            .modifiers = mod::long_immediate(from.file == isa::File::immediate),
            .dst = {to},
            .src = {from}};
}

// A predicate that is spilled is all ones or zero. A constant may stand for it.
isa::Instruction lower_move(const Def& def, const Operand& from) {
    const isa::Operand to = place_of(def.type, def.reg);
    const bool from_predicate = from.is_register() ? from.type == boolean : def.type == boolean;
    if (from_predicate)
        return {
            .opcode = def.type == boolean ? Opcode::psetp : Opcode::pset, .dst = {to}, .src = {lower_predicate(from)}};
    if (def.type != boolean) return move(to, lower_word(from));
    return {
        .opcode = Opcode::isetp, .modifiers = mod::compare(isa::Compare::ne), .dst = {to}, .src = {lower_word(from)}};
}

void lower_swap(const Instr& instr, Output& out) {
    const Type type = instr.defs[0].type;
    const isa::Operand a = place_of(type, instr.defs[0].reg), b = place_of(type, instr.defs[1].reg);
    for (const isa::Operand& to : {a, b, a})
        out.push_back({type == boolean ? Opcode::psetp : Opcode::lop, mod::logic(isa::Logic::bit_xor), {to}, {a, b}});
}

// There is no access of three words.
void lower_spill(const Instr& instr, uint32_t spill_base, Output& out) {
    const bool loads = op_of(instr) == Op::reload;
    const unsigned reg = loads ? instr.defs[0].reg : instr.operands[0].reg;
    const unsigned total = (loads ? instr.defs[0].type : instr.operands[0].type).bytes;
    for (unsigned done = 0, bytes = 0; done < total; done += bytes) {
        bytes = std::bit_floor(total - done);
        const isa::Modifiers size = mod::type(bytes == 4   ? isa::Type::u32
                                              : bytes == 8 ? isa::Type::u64
                                                           : isa::Type::b128);
        const isa::Operand slot = isa::address(isa::rz, spill_base + instr.operands.back().id + done),
                           data = isa::gpr((reg + done) / 4);
        out.push_back(loads ? isa::Instruction{Opcode::ldl, size, {data}, {slot}}
                            : isa::Instruction{Opcode::stl, size, {}, {slot, data}});
    }
}

// A product has one sign, which goes with its second factor.
void gather_signs(isa::Instruction& product) {
    isa::Operand& second = product.src[1];
    second.negate ^= std::exchange(product.src[0].negate, false);
    if (second.file == isa::File::immediate && std::exchange(second.negate, false)) second.value ^= sign_bit;
}

void lower_hardware(const Instr& instr, Output& out) {
    const Op op = op_of(instr);
    isa::Instruction result{.opcode = to_isa(op), .modifiers = modifiers_of(instr)};
    for (size_t i = 0; i < instr.defs.size() && instr.defs[i].is_value(); ++i)
        result.dst[i] = place_of(instr.defs[i].type, instr.defs[i].reg);
    const std::string_view letters = sources_of(op);
    const size_t count = std::min(letters.size(), hardware_sources(instr).size());
    for (size_t i = 0; i < count; ++i) result.src[i] = lower_source(instr, letters[i], instr.operands[i]);

    if (op == Op::mov) result = move(result.dst[0], result.src[0]);
    if (op == Op::fmul || op == Op::ffma) gather_signs(result);
    if (result.src[1].file == isa::File::immediate && letters[1] != accepts::immediate &&
        !fits_short_form(letters[1], result.src[1].value))
        result.modifiers |= mod::long_immediate;
    if ((op == Op::atom || op == Op::atoms) && result[mod::atomic] == isa::Atomic::compare_and_swap)
        result.src[2] = isa::gpr(result.src[1].reg + 1);

    if (instr.get(field::guarded) != 0) {
        result.guard = lower_predicate(instr.operands.back());
        const bool is_zeroed = !instr.defs.empty() && instr.defs[0].tied == Def::none;
        for (unsigned byte = 0; is_zeroed && byte < instr.defs[0].type.bytes; byte += 4) {
            out.push_back(move(isa::gpr((instr.defs[0].reg + byte) / 4), isa::gpr(isa::rz)));
            out.back().guard = lower_predicate(toggled(instr.operands.back()));
        }
    }
    out.push_back(result);
}

}  // namespace

isa::Operand lower_predicate(const Operand& operand) {
    const bool negate = operand.get(modifier::neg) != 0;
    return operand.is_constant() ? isa::predicate(isa::pt, negate != (operand.id == 0))
                                 : isa::predicate(operand.reg / 4, negate);
}

void lower(const Instr& instr, uint32_t spill_base, std::vector<isa::Instruction>& out) {
    switch (op_of(instr)) {
    case Op::move: return out.push_back(lower_move(instr.defs[0], instr.operands[0]));
    case Op::swap: return lower_swap(instr, out);
    case Op::spill:
    case Op::reload: return lower_spill(instr, spill_base, out);
    default:
        if (is_hardware(op_of(instr))) lower_hardware(instr, out);
    }
}

}  // namespace tepui::nv50
