// The rules for accesses to memory.
#include <bit>

#include "compiler/aco/optimize/labels.h"

namespace tepui::aco {
namespace {

using enum Op;
using amd::Encoding;

constexpr uint32_t max_lds_offset = 0xffff, max_pair_offset = 0xff, max_buffer_offset = 4095;

// Adds to the immediate offset, if that has room.
bool move_offset(Instr& instr, uint32_t bytes) {
    const amd::OpcodeInfo& row = row_of(op_of(instr));
    const uint32_t offset = instr.get(field::offset);
    if (row.has(amd::property::paired)) {
        if (bytes % 4 != 0 || bytes / 4 > max_pair_offset - std::max(offset & 0xff, offset >> 8)) return false;
        instr.set(field::offset, offset + bytes / 4 * 0x101);
        return true;
    }
    const uint32_t most = row.encoding == Encoding::ds     ? max_lds_offset
                          : row.encoding == Encoding::smem ? static_cast<uint32_t>(field::offset.mask())
                                                           : max_buffer_offset;
    if (bytes > most - offset) return false;
    instr.set(field::offset, offset + bytes);
    return true;
}

// A buffer's bounds are checked on a sum that does not wrap. An array's index times its stride is negative only where
// the access is out of range anyway.
bool cannot_wrap(const Labels& labels, const Operand& base) {
    const Instr* product = labels.producer(base);
    const Op op = product != nullptr ? op_of(*product) : phi;
    return labels.bits_of(base) < 32 || op == v_lshlrev_b32 || op == s_lshl_b32 || op == v_mul_lo_u32 ||
           op == v_mul_u32_u24 || op == s_mul_i32;
}

bool is_narrow_load(Op op) {
    return op == ds_read_u8 || op == ds_read_u16 || op == ds_read_u8_d16 || op == ds_read_u16_d16;
}

uint8_t bytes_taken(const Instr& user) {
    if (op_of(user) != p_extract) return 0xf;
    const Extract field = Extract::of(user);
    return static_cast<uint8_t>((field.bits == 8 ? 1 : 3) << field.first_bit / 8);
}

}  // namespace

//     %1 = v_add_u32 %0, 64
//     %2 = ds_read_b32 %1       =>     %2 = ds_read_b32 %0 [offset:64]
bool fold_address_offset(Labels& labels, Instr& instr) {
    if (!is_hardware(op_of(instr))) return false;
    const Encoding encoding = row_of(op_of(instr)).encoding;
    const bool is_lds = encoding == Encoding::ds;
    const bool has_byte_offset =
        encoding == Encoding::mubuf && instr.get(field::offen) != 0 && instr.get(field::idxen) == 0;
    if (!is_lds && !has_byte_offset && encoding != Encoding::smem) return false;
    const size_t index = is_lds ? 0 : 1;
    const Operand address = instr.operands[index];
    if (is_lds && address.is_constant()) {
        if (!move_offset(instr, address.id)) return false;
        instr.operands[index] = constant(0);
        return true;
    }
    const Instr* sum = labels.producer(address, is_vector(address) ? v_add_u32 : s_add_u32);
    return sum != nullptr && either_way(*sum, [&](const Operand& base, const Operand& addend) {
               if (!addend.is_constant() || !(is_lds || cannot_wrap(labels, base)) || !move_offset(instr, addend.id))
                   return false;
               labels.set_operand(instr, index, base);
               return true;
           });
}

// A word of LDS whose users all take from one half is loaded as that half, or that byte, into half a register:
//
//     %1:v1 = ds_read_b32 %0                     %1:v2b = ds_read_u16_d16 %0 [offset:2]
//     %2 = p_extract %1, 2, 8, 0         =>      %2 = p_extract %1, 0, 8, 0
//     %3 = p_extract %1, 3, 8, 0                 %3 = p_extract %1, 1, 8, 0
void narrow_loads(Labels& labels) {
    std::vector<Instr*> extracts;
    labels.sweep([&](Instr& instr) {
        for (const Operand& operand : instr.operands) {
            if (operand.is_value()) labels[operand.id].bytes_read |= bytes_taken(instr);
        }
        if (op_of(instr) == p_extract && op_of(*labels[instr.operands[0].id].definition) == ds_read_b32)
            extracts.push_back(&instr);
    });
    for (Instr* extract : extracts) {
        Extract field = Extract::of(*extract);
        Instr& load = *labels[field.source.id].definition;
        const unsigned bytes = labels[field.source.id].bytes_read;
        if ((bytes & 3) != 0 && (bytes & 12) != 0) continue;
        const unsigned first = std::countr_zero(bytes);
        if (op_of(load) == ds_read_b32) {
            if (!move_offset(load, first)) continue;
            set_op(load, std::has_single_bit(bytes) ? ds_read_u8_d16 : ds_read_u16_d16);
            labels.redefine(load, v2b);
        }
        field.source = load.defs[0].value();
        field.first_bit -= 8 * first;
        labels.replace(*extract, p_extract, field.operands());
    }
}

// ds_read_u8 and ds_read_u16 zero-extend, and have twins that extend the sign, while their _d16 forms keep the
// register's other half. So switching to a plain form does the work of an extract:
//
//     %1 = ds_read_u16_d16 %0
//     %2 = p_extract %1, 1, 8, 1     =>     %2 = ds_read_i8 %0 [offset:1]
//
// The load narrows to the extract's bits, which is safe only while the extract is its one user.
bool fold_extract_into_load(Labels& labels, Instr& extract) {
    const Extract field = Extract::of(extract);
    Instr* load = labels.sole_producer(field.source);
    if (load == nullptr || !is_narrow_load(op_of(*load))) return false;
    const uint32_t loaded = row_of(op_of(*load)).has(amd::property::bits8) ? 8 : 16;
    if (field.first_bit >= loaded || !move_offset(*load, field.first_bit / 8)) return false;
    // A half that holds a byte has a zero for its sign.
    const bool is_signed = field.is_signed && field.bits <= loaded;
    set_op(*load, std::min(field.bits, loaded) == 8 ? (is_signed ? ds_read_i8 : ds_read_u8)
                                                    : (is_signed ? ds_read_i16 : ds_read_u16));
    labels.hand_over(extract, *load);
    return true;
}

}  // namespace tepui::aco
