// The rules for parts of a VGPR. Shifts and masks that take a byte or a half become p_extract, which an instruction can
// do on the side (SDWA), or a load (loads.cpp).
#include <bit>
#include <optional>

#include "compiler/aco/optimize/labels.h"

namespace tepui::aco {
namespace {

using enum Op;

// Any run of bits, where a p_extract has an aligned byte or half.
std::optional<Extract> field_of(const Instr& instr) {
    const std::span<const Operand> x = instr.operands;
    switch (op_of(instr)) {
    case p_extract: return Extract::of(instr);
    case v_lshrrev_b32:
    case v_ashrrev_i32:
        if (!x[0].is_constant() || x[0].id % 32 == 0) break;
        return Extract{x[1], x[0].id % 32, 32 - x[0].id % 32, op_of(instr) == v_ashrrev_i32};
    case v_bfe_u32:
    case v_bfe_i32:
        if (!x[1].is_constant() || !x[2].is_constant() || x[1].id > 31 || x[2].id - 1 > 30 || x[1].id + x[2].id > 32)
            break;
        return Extract{x[0], x[1].id, x[2].id, op_of(instr) == v_bfe_i32};
    case v_and_b32:
        for (const size_t i : {0, 1}) {
            if (x[i].is_constant() && x[i].id != 0 && std::has_single_bit(x[i].id + 1))
                return Extract{x[1 - i], 0, static_cast<uint32_t>(std::bit_width(x[i].id)), false};
        }
        break;
    default: break;
    }
    return std::nullopt;
}

// The same bits, taken from further up the chain.
std::optional<Extract> look_through(const Labels& labels, Extract field) {
    const Instr* inner = labels.producer(field.source);
    if (inner == nullptr) return std::nullopt;
    if (op_of(*inner) == v_lshlrev_b32 && inner->operands[0].is_constant() && inner->operands[0].id <= field.first_bit)
        return Extract{inner->operands[1], field.first_bit - inner->operands[0].id, field.bits, field.is_signed};
    const std::optional<Extract> wider = field_of(*inner);
    if (!wider || field.first_bit >= wider->bits) return std::nullopt;
    if (field.first_bit + field.bits > wider->bits) {
        if (wider->is_signed) return std::nullopt;
        field.bits = wider->bits - field.first_bit;
        field.is_signed = false;
    }
    return Extract{wider->source, wider->first_bit + field.first_bit, field.bits, field.is_signed};
}

bool can_have_sdwa(const Instr& instr) {
    const amd::OpcodeInfo& row = row_of(op_of(instr));
    // A mask would have to be VCC, unless it is a comparison's result.
    return amd::has_form(to_amd(op_of(instr)), amd::Form::sdwa) && instr.get(field::dpp) == 0 &&
           row.src[2] == amd::Type::none && row.dst[1] == amd::Type::none;
}

}  // namespace

//     v_and_b32 0xff, (v_lshrrev_b32 8, %0)         =>     p_extract %0, 1, 8, 0
//     v_ashrrev_i32 27, (v_lshlrev_b32 20, %0)      =>     v_bfe_i32 %0, 7, 5
bool find_bit_field(Labels& labels, Instr& instr) {
    const std::optional<Extract> own = field_of(instr);
    if (!own || !is_vector(own->source)) return false;
    const std::optional<Extract> deeper = look_through(labels, *own);
    const bool joins = deeper && is_vector(deeper->source);
    const Extract& field = joins ? *deeper : *own;
    if ((field.bits == 8 || field.bits == 16) && field.first_bit % field.bits == 0) {
        labels.replace(instr, p_extract, field.operands());
    } else if (joins) {
        labels.replace(instr, field.is_signed ? v_bfe_i32 : v_bfe_u32,
                       {field.source, constant(field.first_bit), constant(field.bits)});
    } else {
        return false;
    }
    return true;
}

// Each conversion writes its half of the result's register:
//
//     v_or_b32 (v_cvt_f16_f32 %0), (v_lshlrev_b32 16, (v_cvt_f16_f32 %1))     =>     collect %2:v2b, %3:v2b
bool pack_halves(Labels& labels, Instr& instr) {
    return op_of(instr) == v_or_b32 && either_way(instr, [&](const Operand& low_word, const Operand& high_word) {
               Instr* shift = labels.sole_producer(high_word, v_lshlrev_b32);
               if (shift == nullptr || !is_constant(shift->operands[0], 16)) return false;
               Instr* low = labels.sole_producer(low_word, v_cvt_f16_f32);
               Instr* high = labels.sole_producer(shift->operands[1], v_cvt_f16_f32);
               if (low == nullptr || high == nullptr) return false;
               labels.replace(instr, collect, {labels.redefine(*low, v2b), labels.redefine(*high, v2b)});
               return true;
           });
}

//     %1 = p_extract %0, 1, 8, 0
//     %3 = v_add_u32 %1, %2          =>     %3 = v_add_u32 %0{bytes:1, first_byte:1}, %2
bool fold_sdwa(Labels& labels, Instr& instr) {
    if (!can_have_sdwa(instr)) return false;
    bool changed = false;
    for (size_t i = 0; i < instr.operands.size(); ++i) {
        const Instr* extract = labels.producer(instr.operands[i], p_extract);
        if (extract == nullptr) continue;
        const Extract field = Extract::of(*extract);
        if (field.is_signed && amd::is_float(row_of(op_of(instr)).src[i])) continue;
        if (copies_needed(op_of(instr), instr.operands, true) > copies_needed(instr)) break;
        Operand part = field.source;
        part.modifiers = instr.operands[i].modifiers;
        part.set(modifier::bytes, field.bits / 8);
        part.set(modifier::first_byte, field.first_bit / 8);
        part.set(modifier::sext, field.is_signed);
        labels.set_operand(instr, i, part);
        changed = true;
    }
    return changed;
}

}  // namespace tepui::aco
