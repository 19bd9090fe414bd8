// The fields of each encoding (chapter 13 of the "Vega" ISA), and the encoder and decoder that walk them.
#include <cstddef>
#include <cstring>

#include "hw/amd/instruction.h"

namespace tepui::hw::amd {
namespace {

enum class Coding : uint8_t {
    plain,
    negated,
    sign_extended,
    vector,   // a VGPR, counted from v0; in VOP's result field a scalar register if the opcode's result is one
    optional  // all ones for reg::none
};

// Bits `first` to `last` of the instruction hold a member of Instruction, from its bit `shift` on.
struct Field {
    uint8_t member, size;
    uint8_t first, last;
    Coding coding = Coding::plain;
    uint8_t shift = 0;

    constexpr uint32_t ones() const { return (uint64_t{2} << (last - first)) - 1; }
};

#define M(member) offsetof(Instruction, member), sizeof(Instruction{}.member)
using enum Coding;

// clang-format off
constexpr Field sop2[] = {{M(src[0]), 0, 7}, {M(src[1]), 8, 15}, {M(dst[0]), 16, 22}};
constexpr Field sopk[] = {{M(mods.offset), 0, 15}, {M(dst[0]), 16, 22}, {M(src[0]), 16, 22}};
constexpr Field sop1[] = {{M(src[0]), 0, 7}, {M(dst[0]), 16, 22}};
constexpr Field sopc[] = {{M(src[0]), 0, 7}, {M(src[1]), 8, 15}};
constexpr Field sopp[] = {{M(mods.offset), 0, 15}};
constexpr Field smem[] = {{M(src[0]), 0, 5, plain, 1}, {M(dst[0]), 6, 12}, {M(src[2]), 6, 12}, {M(mods.glc), 16, 16}};
constexpr Field smem_immediate[] = {{M(mods.offset), 32, 52, sign_extended}};
constexpr Field smem_register[] = {{M(src[1]), 32, 38}};
constexpr Field smem_both[] = {{M(mods.offset), 32, 52, sign_extended}, {M(src[1]), 57, 63}};
constexpr uint64_t smem_has_immediate = 1 << 17, smem_has_both = 1 << 14;

constexpr Field vop2[] = {{M(src[1]), 9, 16, vector}, {M(dst[0]), 17, 24, vector}};
constexpr Field madmk[] = {{M(src[2]), 9, 16, vector}, {M(dst[0]), 17, 24, vector}};
constexpr Field vop1[] = {{M(dst[0]), 17, 24, vector}};
constexpr Field vopc[] = {{M(src[1]), 9, 16, vector}};
constexpr Field first_source[] = {{M(src[0]), 0, 8}};
constexpr uint32_t first_source_mask = 0x1ff, sdwa_follows = 249, dpp_follows = 250;
constexpr Field sdwa[] = {
    {M(src[0]), 32, 39}, {M(mods.src_sel[0]), 48, 50}, {M(mods.sext), 51, 51}, {M(mods.neg), 52, 52},
    {M(mods.abs), 53, 53}, {M(src[0]), 55, 55, negated, 8}};
constexpr Field sdwa_second[] = {
    {M(mods.src_sel[1]), 56, 58}, {M(mods.sext), 59, 59, plain, 1}, {M(mods.neg), 60, 60, plain, 1},
    {M(mods.abs), 61, 61, plain, 1}, {M(src[1]), 63, 63, negated, 8}};
constexpr Field sdwa_result[] = {
    {M(mods.dst_sel), 40, 42}, {M(mods.dst_unused), 43, 44}, {M(mods.clamp), 45, 45}, {M(mods.omod), 46, 47}};
constexpr Field sdwa_mask[] = {{M(dst[0]), 40, 46}};
constexpr uint64_t sdwa_has_mask = uint64_t{1} << 47;
constexpr Field dpp_word[] = {
    {M(src[0]), 32, 39, vector}, {M(mods.dpp_control), 40, 48}, {M(mods.bound_ctrl), 51, 51}, {M(mods.neg), 52, 52},
    {M(mods.abs), 53, 53}, {M(mods.neg), 54, 54, plain, 1}, {M(mods.abs), 55, 55, plain, 1},
    {M(mods.bank_mask), 56, 59}, {M(mods.row_mask), 60, 63}};

constexpr Field vop3[] = {
    {M(dst[0]), 0, 7, vector}, {M(mods.clamp), 15, 15}, {M(src[0]), 32, 40}, {M(src[1]), 41, 49}, {M(src[2]), 50, 58},
    {M(mods.neg), 61, 63}};
constexpr Field vop3a[] = {{M(mods.abs), 8, 10}, {M(mods.op_sel), 11, 14}, {M(mods.omod), 59, 60}};
constexpr Field vop3b[] = {{M(dst[1]), 8, 14}, {M(mods.omod), 59, 60}};
constexpr Field vop3p[] = {
    {M(mods.abs), 8, 10}, {M(mods.op_sel), 11, 13}, {M(mods.op_sel_hi), 14, 14, plain, 2}, {M(mods.op_sel_hi), 59, 60}};
constexpr unsigned vop2_in_vop3 = 0x100, vop1_in_vop3 = 0x140, first_vop3_only = 0x1c0;
constexpr Field vintrp[] = {
    {M(src[0]), 0, 7, vector}, {M(mods.channel), 8, 9}, {M(mods.attribute), 10, 15}, {M(dst[0]), 18, 25, vector}};
constexpr Field vintrp_parameter[] = {{M(mods.offset), 0, 7}};

constexpr Field ds[] = {
    {M(mods.offset), 0, 15}, {M(mods.gds), 16, 16}, {M(src[0]), 32, 39, vector}, {M(src[1]), 40, 47, vector},
    {M(src[2]), 48, 55, vector}, {M(dst[0]), 56, 63, vector}};
constexpr Field descriptor_access[] = {
    {M(src[1]), 32, 39, vector}, {M(dst[0]), 40, 47, vector}, {M(src[3]), 40, 47, vector}, {M(src[0]), 48, 52, plain, 2}};
constexpr Field buffer[] = {
    {M(mods.offset), 0, 11}, {M(mods.offen), 12, 12}, {M(mods.idxen), 13, 13}, {M(mods.glc), 14, 14},
    {M(mods.tfe), 55, 55}, {M(src[2]), 56, 63}};
constexpr Field mubuf[] = {{M(mods.lds), 16, 16}, {M(mods.slc), 17, 17}};
constexpr Field mtbuf[] = {{M(mods.data_format), 19, 22}, {M(mods.number_format), 23, 25}, {M(mods.slc), 54, 54}};
constexpr Field mimg[] = {
    {M(mods.dmask), 8, 11}, {M(mods.unorm), 12, 12}, {M(mods.glc), 13, 13}, {M(mods.da), 14, 14}, {M(mods.a16), 15, 15},
    {M(mods.tfe), 16, 16}, {M(mods.lwe), 17, 17}, {M(mods.slc), 25, 25}, {M(src[2]), 53, 57, plain, 2},
    {M(mods.d16), 63, 63}};
constexpr Field flat[] = {
    {M(mods.glc), 16, 16}, {M(mods.slc), 17, 17}, {M(src[1]), 32, 39, vector}, {M(src[3]), 40, 47, vector},
    {M(dst[0]), 56, 63, vector}};
constexpr Field flat_offset[] = {{M(mods.offset), 0, 11}};
constexpr Field segment[] = {{M(mods.offset), 0, 12, sign_extended}, {M(src[0]), 48, 54, optional}};
constexpr Field exports[] = {
    {M(mods.dmask), 0, 3}, {M(mods.target), 4, 9}, {M(mods.compressed), 10, 10}, {M(mods.done), 11, 11},
    {M(mods.valid_mask), 12, 12}, {M(src[0]), 32, 39, vector}, {M(src[1]), 40, 47, vector},
    {M(src[2]), 48, 55, vector}, {M(src[3]), 56, 63, vector}};
#undef M

struct Format {
    uint32_t mask, match;  // of the first word
    uint8_t opcode_first, opcode_bits, dwords;
    std::span<const Field> fields[3];
};

// In the order of Encoding. Where two match a word, the one with the longer mask is meant.
constexpr Format formats[] = {
    {0xc0000000, 0x80000000, 23, 7, 1, {sop2}},
    {0xf0000000, 0xb0000000, 23, 5, 1, {sopk}},
    {0xff800000, 0xbe800000, 8, 8, 1, {sop1}},
    {0xff800000, 0xbf000000, 16, 7, 1, {sopc}},
    {0xff800000, 0xbf800000, 16, 7, 1, {sopp}},
    {0xfc000000, 0xc0000000, 18, 8, 2, {smem}},
    {0x80000000, 0x00000000, 25, 6, 1, {vop2}},
    {0xfe000000, 0x7e000000, 9, 8, 1, {vop1}},
    {0xfe000000, 0x7c000000, 17, 8, 1, {vopc}},
    {0xfc000000, 0xd0000000, 16, 10, 2, {vop3}},
    {0xff800000, 0xd3800000, 16, 7, 2, {vop3, vop3p}},
    {0xfc000000, 0xd4000000, 16, 2, 1, {vintrp}},
    {0xfc000000, 0xd8000000, 17, 8, 2, {ds}},
    {0xfc000000, 0xe0000000, 18, 7, 2, {buffer, mubuf, descriptor_access}},
    {0xfc000000, 0xe8000000, 15, 4, 2, {buffer, mtbuf, descriptor_access}},
    {0xfc000000, 0xf0000000, 18, 7, 2, {mimg, descriptor_access}},
    {0xfc00c000, 0xdc000000, 18, 7, 2, {flat_offset, flat}},
    {0xfc00c000, 0xdc008000, 18, 7, 2, {segment, flat}},
    {0xfc00c000, 0xdc004000, 18, 7, 2, {segment, flat}},
    {0xfc000000, 0xc4000000, 0, 0, 2, {exports}},
};
// clang-format on

Encoding encoding_of(const Instruction& instruction) {
    return instruction.form == Form::vop3 ? Encoding::vop3 : info(instruction.opcode).encoding;
}

const Format& format_of(Encoding encoding) { return formats[static_cast<size_t>(encoding)]; }

bool is_short_vop(Encoding encoding) { return encoding >= Encoding::vop2 && encoding <= Encoding::vopc; }

// The fields of one instruction. Those that decide whether an operand exists come before the operand's.
struct Layout {
    std::span<const Field> parts[4];
};

// `marks` has the bits by which SMEM and SDWA choose among their layouts.
Layout layout_of(const Instruction& instruction, uint64_t marks) {
    const OpcodeInfo& row = info(instruction.opcode);
    const Encoding encoding = encoding_of(instruction);
    const auto& common = format_of(encoding).fields;
    using Fields = std::span<const Field>;
    if (instruction.form == Form::dpp) return {common[0], dpp_word};
    if (instruction.form == Form::sdwa) {
        const Fields mask = marks & sdwa_has_mask ? sdwa_mask : Fields();
        return {common[0], sdwa, encoding == Encoding::vop1 ? Fields() : sdwa_second,
                encoding == Encoding::vopc ? mask : sdwa_result};
    }
    if (is_short_vop(encoding)) {
        return {row.src[1] == Type::k16 || row.src[1] == Type::k32 ? madmk : common[0], first_source};
    }
    if (encoding == Encoding::vop3) return {vop3, row.dst[1] == Type::none ? Fields(vop3a) : vop3b};
    if (instruction.opcode == Opcode::v_interp_mov_f32) return {vintrp, vintrp_parameter};
    if (encoding == Encoding::smem && row.src[0] != Type::none) {
        if (!(marks & smem_has_immediate)) return {smem, smem_register};
        return {smem, marks & smem_has_both ? Fields(smem_both) : smem_immediate};
    }
    return {common[0], common[1], common[2]};
}

uint64_t marks_of(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    if (instruction.form == Form::dpp) return dpp_follows;
    if (instruction.form == Form::sdwa) {
        return sdwa_follows | (row.encoding == Encoding::vopc && instruction.dst[0] != reg::vcc ? sdwa_has_mask : 0);
    }
    if (row.encoding != Encoding::smem || row.src[0] == Type::none) return 0;
    if (instruction.src[1] == reg::none) return smem_has_immediate;
    return instruction.mods.offset ? smem_has_immediate | smem_has_both : 0;
}

// Operands are numbered across dst and src. Other members get a number past these.
constexpr unsigned operand_count = 6;
static_assert(offsetof(Instruction, src) == offsetof(Instruction, dst) + sizeof(Instruction::dst));
unsigned operand_of(const Field& field) { return (field.member - offsetof(Instruction, dst)) / sizeof(Reg); }

Type type_of(const OpcodeInfo& row, unsigned operand) { return operand < 2 ? row.dst[operand] : row.src[operand - 2]; }

bool is_literal(Type type) { return type == Type::k16 || type == Type::k32; }

bool is_absent(const Instruction& instruction, const Field& field) {
    const unsigned operand = operand_of(field);
    if (operand >= operand_count) return false;
    const Type type = type_of(info(instruction.opcode), operand);
    if (field.coding == optional) return type == Type::none;
    return is_literal(type) || !(operand < 2 ? dst_dwords(instruction, operand) : src_dwords(instruction, operand - 2));
}

uint32_t get(const Instruction& instruction, const Field& field) {
    const auto* member = reinterpret_cast<const uint8_t*>(&instruction) + field.member;
    if (field.size == 1) return *member;
    return field.size == 2 ? *reinterpret_cast<const uint16_t*>(member) : *reinterpret_cast<const uint32_t*>(member);
}

void decode_field(Instruction& instruction, const Field& field, uint64_t bits) {
    const unsigned operand = operand_of(field);
    uint32_t value = (field.coding == negated ? ~bits : bits) >> field.first & field.ones();
    uint32_t before = get(instruction, field);
    if (operand < operand_count && before == reg::none) before = 0;
    if (field.coding == sign_extended && value > field.ones() / 2) value |= ~field.ones();
    if (field.coding == optional && value == field.ones()) value = reg::none;
    if (field.coding == vector && !is_scalar(type_of(info(instruction.opcode), operand))) value |= reg::vgpr0;
    value = (before & ~(field.ones() << field.shift)) | value << field.shift;
    std::memcpy(reinterpret_cast<uint8_t*>(&instruction) + field.member, &value, field.size);
}

bool has_literal(const Instruction& instruction) {
    return instruction.src[0] == reg::literal || instruction.src[1] == reg::literal ||
           instruction.src[2] == reg::literal;
}

// An instruction with its opcode and form.
std::optional<Instruction> identify(uint32_t word) {
    const Format* format = nullptr;
    for (const Format& each : formats) {
        if ((word & each.mask) == each.match && (!format || each.mask > format->mask)) format = &each;
    }
    if (!format) return std::nullopt;
    auto encoding = static_cast<Encoding>(format - formats);
    unsigned number = word >> format->opcode_first & ((1u << format->opcode_bits) - 1);
    Form form = Form::plain;
    if (is_short_vop(encoding) && (word & first_source_mask) == sdwa_follows) form = Form::sdwa;
    if (is_short_vop(encoding) && (word & first_source_mask) == dpp_follows) form = Form::dpp;
    if (encoding == Encoding::vop3 && number < first_vop3_only) {
        form = Form::vop3;
        encoding = number >= vop1_in_vop3 ? Encoding::vop1 : number >= vop2_in_vop3 ? Encoding::vop2 : Encoding::vopc;
        number -= number >= vop1_in_vop3 ? vop1_in_vop3 : number & vop2_in_vop3;
    }
    const std::optional<Opcode> opcode = find_opcode(encoding, number);
    if (!opcode || !has_form(*opcode, form)) return std::nullopt;
    return Instruction{.opcode = *opcode, .form = form};
}

}  // namespace

unsigned size_in_dwords(const Instruction& instruction) {
    if (instruction.form != Form::plain || has_literal(instruction)) return 2;
    return format_of(encoding_of(instruction)).dwords;
}

void encode(const Instruction& instruction, std::vector<uint32_t>& code) {
    const OpcodeInfo& row = info(instruction.opcode);
    const Format& format = format_of(encoding_of(instruction));
    unsigned number = row.number;
    if (instruction.form == Form::vop3 && row.encoding == Encoding::vop2) number += vop2_in_vop3;
    if (instruction.form == Form::vop3 && row.encoding == Encoding::vop1) number += vop1_in_vop3;

    const uint64_t marks = marks_of(instruction);
    uint64_t bits = format.match | number << format.opcode_first | marks;
    for (const std::span<const Field> part : layout_of(instruction, marks).parts) {
        for (const Field& field : part) {
            if (is_absent(instruction, field)) continue;
            const uint32_t value = get(instruction, field) >> field.shift;
            bits |= uint64_t{(field.coding == negated ? ~value : value) & field.ones()} << field.first;
        }
    }
    if (has_literal(instruction)) bits |= uint64_t{instruction.literal} << 32;
    code.push_back(static_cast<uint32_t>(bits));
    if (size_in_dwords(instruction) == 2) code.push_back(bits >> 32);
}

std::optional<Instruction> decode(std::span<const uint32_t> code) {
    std::optional<Instruction> found = code.empty() ? std::nullopt : identify(code[0]);
    if (!found) return std::nullopt;
    Instruction& instruction = *found;
    const OpcodeInfo& row = info(instruction.opcode);
    const uint64_t bits = code[0] | (code.size() > 1 ? uint64_t{code[1]} << 32 : 0);

    for (const std::span<const Field> part : layout_of(instruction, bits).parts) {
        for (const Field& field : part) {
            if (!is_absent(instruction, field)) decode_field(instruction, field, bits);
        }
    }
    for (unsigned operand = 0; operand < operand_count; ++operand) {
        Reg& slot = operand < 2 ? instruction.dst[operand] : instruction.src[operand - 2];
        if (slot == reg::none && type_of(row, operand) == Type::mask) slot = reg::vcc;
        if (is_literal(type_of(row, operand))) slot = reg::literal;
    }
    if (has_literal(instruction)) {
        if (instruction.form != Form::plain || format_of(row.encoding).dwords == 2) return std::nullopt;
        instruction.literal = bits >> 32;
    }
    if (size_in_dwords(instruction) > code.size()) return std::nullopt;
    return found;
}

}  // namespace tepui::hw::amd
