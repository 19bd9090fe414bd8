#include "hw/amd/syntax.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace tepui::hw::amd {
namespace {

using enum Suffix::Kind;

constexpr std::string_view select_names[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
constexpr std::string_view unused_names[] = {"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"};

#define M(member) offsetof(Modifiers, member), sizeof(Modifiers{}.member)
#define FLAG(member) \
    Suffix { #member, flag, M(member) }
constexpr Suffix glc = FLAG(glc), slc = FLAG(slc), tfe = FLAG(tfe), clamp = FLAG(clamp), gds = FLAG(gds);
constexpr Suffix idxen = FLAG(idxen), offen = FLAG(offen), offset{"offset", decimal, M(offset)};
constexpr Suffix omod{"", scale, M(omod)}, op_sel{"op_sel", bits, M(op_sel)};
constexpr Suffix op_sel_hi{"op_sel_hi", bits, M(op_sel_hi)};

std::vector<Suffix> vector_alu_suffixes(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    if (instruction.form == Form::dpp) {
        return {{"", dpp_control, M(dpp_control), true},
                {"row_mask", hexadecimal, M(row_mask), true},
                {"bank_mask", hexadecimal, M(bank_mask), true},
                {"bound_ctrl", decimal, M(bound_ctrl)}};
    }
    if (instruction.form == Form::sdwa) {
        const Suffix first{"src0_sel", name, M(src_sel[0]), true, select_names};
        const Suffix second{"src1_sel", name, M(src_sel[1]), true, select_names};
        if (row.encoding == Encoding::vopc) return {first, second};
        std::vector<Suffix> suffixes{clamp,
                                     omod,
                                     {"dst_sel", name, M(dst_sel), true, select_names},
                                     {"dst_unused", name, M(dst_unused), true, unused_names},
                                     first};
        if (row.encoding == Encoding::vop2) suffixes.push_back(second);
        return suffixes;
    }
    if (is_packed(row)) return {op_sel, op_sel_hi, {"neg_lo", bits, M(neg)}, {"neg_hi", bits, M(abs)}, clamp};
    if (row.encoding == Encoding::vop3p) return {op_sel, op_sel_hi, clamp};
    if (row.encoding == Encoding::vop3 || instruction.form == Form::vop3) return {op_sel, clamp, omod};
    return {};
}

std::vector<Suffix> other_suffixes(const OpcodeInfo& row) {
    switch (row.encoding) {
    case Encoding::smem: return {offset, glc};
    case Encoding::ds:
        if (!row.has(property::paired)) return {offset, gds};
        return {{"offset0", decimal, offset.member, 1}, {"offset1", decimal, offset.member + 1, 1}, gds};
    case Encoding::mubuf: return {idxen, offen, offset, glc, slc, FLAG(lds), tfe};
    case Encoding::mtbuf: return {{"format", format, M(data_format), true}, idxen, offen, offset, glc, slc, tfe};
    case Encoding::mimg:
        return {
            {"dmask", hexadecimal, M(dmask)}, FLAG(unorm), glc, slc, FLAG(a16), tfe, FLAG(lwe), FLAG(da), FLAG(d16)};
    case Encoding::flat:
    case Encoding::global:
    case Encoding::scratch: return {offset, glc, slc};
    case Encoding::exp: return {FLAG(done), {"compr", flag, M(compressed)}, {"vm", flag, M(valid_mask)}};
    default: return {};
    }
}
#undef FLAG
#undef M

std::vector<Slot> program_control_slots(Opcode opcode) {
    using enum Opcode;
    if (info(opcode).has(property::branch)) return {Slot::target};
    if (opcode == s_waitcnt) return {Slot::wait_counts};
    if (opcode == s_sendmsg) return {Slot::message};
    if (opcode == s_endpgm || opcode == s_barrier || opcode == s_wakeup || opcode == s_icache_inv) return {};
    return {Slot::number};
}

std::vector<Slot> candidate_slots(const Instruction& instruction) {
    using enum Slot;
    const OpcodeInfo& row = info(instruction.opcode);
    const Slot data = row.src[3] == Type::none ? dst0 : src3;
    switch (row.encoding) {
    case Encoding::sopp: return program_control_slots(instruction.opcode);
    case Encoding::sopk:
        if (row.has(property::side_effect)) return {dst0, hardware_register, src0};
        return {dst0, src0, row.has(property::branch) ? target : number};
    case Encoding::smem:
        if (row.src[0] == Type::none) return {dst0};
        return {dst0, src2, src0, scalar_offset};
    case Encoding::vintrp: return {dst0, row.src[0] == Type::none ? parameter : src0, attribute};
    case Encoding::mubuf:
    case Encoding::mtbuf:
    case Encoding::mimg: return {data, src1, src0, src2};
    case Encoding::flat:
    case Encoding::global:
    case Encoding::scratch:
        if (row.has(property::atomic) && !instruction.mods.glc) return {src1, src3, src0};
        return {dst0, src1, src3, src0};
    default: return {dst0, dst1, src0, src1, src2, src3};
    }
}

}  // namespace

const std::array<std::string_view, 9> inline_float_names = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                                            "-2.0", "4.0",  "-4.0", "0.15915494"};
const std::array<std::string_view, 4> scale_names = {"mul:1", "mul:2", "mul:4", "div:2"};
const std::array<std::string_view, 4> message_names = {"", "MSG_INTERRUPT", "MSG_GS", "MSG_GS_DONE"};
const std::array<std::string_view, 4> gs_operation_names = {"GS_OP_NOP", "GS_OP_CUT", "GS_OP_EMIT", "GS_OP_EMIT_CUT"};
const std::array<std::string_view, 3> parameter_names = {"p10", "p20", "p0"};
// clang-format off
const std::array<std::string_view, 16> data_format_names = {
    "INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10", "8_8_8_8", "32_32",
    "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"};
const std::array<std::string_view, 8> number_format_names = {
    "UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "RESERVED_6", "FLOAT"};

std::span<const NamedRegister> named_registers() {
    static constexpr NamedRegister registers[] = {
        {"vcc", reg::vcc, 2}, {"vcc_lo", reg::vcc, 1}, {"vcc_hi", reg::vcc_hi, 1},
        {"exec", reg::exec, 2}, {"exec_lo", reg::exec, 1}, {"exec_hi", reg::exec_hi, 1},
        {"flat_scratch", reg::flat_scratch, 2}, {"flat_scratch_lo", reg::flat_scratch, 1},
        {"flat_scratch_hi", reg::flat_scratch + 1, 1},
        {"xnack_mask", reg::xnack_mask, 2}, {"xnack_mask_lo", reg::xnack_mask, 1},
        {"xnack_mask_hi", reg::xnack_mask + 1, 1},
        {"m0", reg::m0, 1}, {"off", reg::none, 0},
        {"src_vccz", reg::vccz, 0}, {"src_execz", reg::execz, 0}, {"src_scc", reg::scc, 0},
        {"vccz", reg::vccz, 0}, {"execz", reg::execz, 0}, {"scc", reg::scc, 0}};
    return registers;
}

std::span<const NamedNumber> dpp_controls() {
    static constexpr NamedNumber controls[] = {
        {"row_shl:", dpp::row_shl, 1, 15}, {"row_shr:", dpp::row_shr, 1, 15}, {"row_ror:", dpp::row_ror, 1, 15},
        {"wave_shl:1", dpp::wave_shl}, {"wave_rol:1", dpp::wave_rol},
        {"wave_shr:1", dpp::wave_shr}, {"wave_ror:1", dpp::wave_ror},
        {"row_mirror", dpp::row_mirror}, {"row_half_mirror", dpp::row_half_mirror},
        {"row_bcast:15", dpp::row_bcast15}, {"row_bcast:31", dpp::row_bcast31}};
    return controls;
}

std::span<const NamedNumber> export_targets() {
    static constexpr NamedNumber targets[] = {
        {"mrtz", export_target::mrtz}, {"null", export_target::null}, {"mrt", export_target::mrt0, 0, 8},
        {"pos", export_target::pos0, 0, 4}, {"param", export_target::param0, 0, 32}};
    return targets;
}
// clang-format on

int32_t Suffix::get(const Modifiers& mods) const {
    int32_t value = 0;
    std::memcpy(&value, reinterpret_cast<const uint8_t*>(&mods) + member, size);
    return value;
}

bool Suffix::set(Modifiers& mods, int64_t value) const {
    const int64_t most = member == offsetof(Modifiers, bound_ctrl) ? 1 : size == 4 ? INT32_MAX : (1 << 8 * size) - 1;
    if (value > most || value < (size == 4 ? INT32_MIN : 0)) return false;
    std::memcpy(reinterpret_cast<uint8_t*>(&mods) + member, &value, size);
    return true;
}

std::vector<Slot> slots_of(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    std::vector<Slot> slots = candidate_slots(instruction);
    std::erase_if(slots, [&](Slot slot) {
        const auto index = static_cast<unsigned>(slot);
        return slot <= Slot::src3 && (index < 2 ? row.dst[index] : row.src[index - 2]) == Type::none;
    });
    return slots;
}

std::vector<Suffix> suffixes_of(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    return is_valu(row.encoding) ? vector_alu_suffixes(instruction) : other_suffixes(row);
}

Modifiers default_modifiers(const Instruction& instruction) {
    Modifiers mods;
    if (is_packed(info(instruction.opcode))) mods.op_sel_hi = 7;
    if (info(instruction.opcode).encoding == Encoding::mtbuf) mods.data_format = 1;
    return mods;
}

unsigned list_length(const Instruction& instruction) {
    const OpcodeInfo& row = info(instruction.opcode);
    return 4 - std::ranges::count(row.src, Type::none) + (row.encoding != Encoding::vop3p);
}

unsigned list_bit(const Instruction& instruction, unsigned entry) {
    return info(instruction.opcode).src[entry] == Type::none ? 3 : entry;
}

bool is_packed(const OpcodeInfo& row) { return row.encoding == Encoding::vop3p && row.src[0] != Type::f32; }

std::string_view form_suffix(Opcode opcode, Form form) {
    constexpr std::string_view suffixes[] = {"_e32", "_e64", "_sdwa", "_dpp"};
    const bool has_others = has_form(opcode, Form::vop3) || info(opcode).encoding == Encoding::vintrp;
    return has_others ? suffixes[static_cast<size_t>(form)] : "";
}

}  // namespace tepui::hw::amd
