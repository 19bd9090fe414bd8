#include "compiler/aco/emit/emit.h"
#include "compiler/aco/optimize/labels.h"

namespace tepui::aco {
namespace {

using amd::Encoding;
using amd::Form;
using amd::Instruction;
using amd::SdwaSelect;
using Hw = amd::Opcode;

constexpr uint32_t max_scratch_offset = 4095;

SdwaSelect select_of(unsigned first_byte, unsigned bytes) {
    if (bytes == 0 || bytes == 4) return SdwaSelect::dword;
    return static_cast<SdwaSelect>(bytes == 1 ? first_byte : static_cast<unsigned>(SdwaSelect::word0) + first_byte / 2);
}

SdwaSelect part_of(const auto& place) { return select_of(place.reg % 4, place.type.bytes); }

amd::Modifiers modifiers_of(const Instr& instr) {
    const auto byte = [&](const Field& field) { return static_cast<uint8_t>(instr.get(field)); };
    const auto flag = [&](const Field& field) { return instr.get(field) != 0; };
    return {.offset = static_cast<int32_t>(instr.get(field::offset)),
            .dpp_control = byte(field::quad_perm),
            .clamp = flag(field::clamp),
            .omod = static_cast<amd::OutputScale>(instr.get(field::omod)),
            .bound_ctrl = flag(field::dpp),
            .attribute = byte(field::attribute),
            .channel = byte(field::channel),
            .glc = flag(field::glc),
            .slc = flag(field::slc),
            .offen = flag(field::offen),
            .idxen = flag(field::idxen),
            .dmask = byte(field::dmask),
            .unorm = flag(field::unorm),
            .da = flag(field::da),
            .target = byte(field::target),
            .compressed = flag(field::compressed),
            .done = flag(field::done),
            .valid_mask = flag(field::valid_mask)};
}

bool is_bare(const amd::Modifiers& mods) {
    return (mods.neg | mods.abs) == 0 && !mods.clamp && mods.omod == amd::OutputScale::none;
}

// v_mad_f32 has three short forms: with a literal addend, with a literal factor, and adding to its result.
void shorten_multiply_add(Instruction& hw) {
    amd::Reg &a = hw.src[0], &b = hw.src[1], &c = hw.src[2];
    if (!amd::is_vgpr(b)) std::swap(a, b);
    if (c == amd::reg::literal) {
        hw.opcode = Hw::v_madak_f32;
    } else if (c == hw.dst[0] && amd::is_vgpr(b)) {
        hw.opcode = Hw::v_mac_f32;
        c = amd::reg::none;
    } else if (a == amd::reg::literal || b == amd::reg::literal) {
        if (a == amd::reg::literal) std::swap(a, b);
        hw.opcode = Hw::v_madmk_f32;
    }
}

// The 32-bit encoding has no modifiers, a VGPR for its second source, and VCC for its masks.
void choose_short_or_long(Instruction& hw) {
    const amd::OpcodeInfo& row = info(hw.opcode);
    if (row.has(amd::property::one_form)) return;
    bool fits = is_bare(hw.mods);
    for (size_t i = 0; i < 2; ++i) fits &= row.dst[i] != amd::Type::mask || hw.dst[i] == amd::reg::vcc;
    fits &= row.src[2] != amd::Type::mask || hw.src[2] == amd::reg::vcc;
    if (fits && hw.src[1] != amd::reg::none && !amd::is_vgpr(hw.src[1])) {
        const std::optional<Hw> other = amd::swapped(hw.opcode);
        fits = other && amd::is_vgpr(hw.src[0]);
        if (fits) hw.opcode = *other, std::swap(hw.src[0], hw.src[1]);
    }
    if (!fits) hw.form = Form::vop3;
}

class Lowering {
public:
    Lowering(Compilation& compilation, const Allocation& allocation)
        : compilation_(compilation), allocation_(allocation), sgprs_(allocation.sgprs) {}

    std::vector<CodeLine> run(std::span<const MachineLine> lines) {
        code_.reserve(lines.size());
        const uint32_t scratch_bytes =
            compilation_.scratch_bytes + allocation_.vector_spill_bytes + allocation_.scalar_bytes_in_scratch();
        if (scratch_bytes != 0) set_up_scratch();
        for (const MachineLine& line : lines) {
            if (line.is_label) {
                code_.push_back({.label = line.label, .is_label = true});
                continue;
            }
            lower(*line.instr);
            code_.back().label = line.label;
        }
        Binary& binary = compilation_.binary;
        const unsigned inputs =
            std::max<unsigned>(compilation_.input_sgprs, scratch_bytes != 0 ? compilation_.scratch_offset_sgpr + 1 : 0);
        binary.sgprs = static_cast<uint16_t>(std::max(sgprs_, inputs) + hidden_sgprs(scratch_bytes != 0));
        binary.vgprs = static_cast<uint16_t>(
            std::max({allocation_.vgprs + allocation_.spill_vgprs(), unsigned{compilation_.input_vgprs}, 1U}));
        binary.scratch_bytes_per_wave = (64 * scratch_bytes + 1023) & ~1023U;
        return std::move(code_);
    }

private:
    amd::Reg place_pair(amd::Reg& pair) {
        if (pair == amd::reg::none) {
            pair = amd::sgpr((sgprs_ + 1) & ~1U);
            sgprs_ = pair + 2;
        }
        return pair;
    }
    amd::Reg temporary() { return place_pair(temporary_); }

    amd::Reg reg_of(const auto& place) {
        if (place.type.kind == vector_file) return amd::vgpr(place.reg / 4);
        switch (place.reg) {
        case special::scc: return amd::reg::scc;
        case special::live: return place_pair(live_);
        case special::temporary: return temporary();
        default: return amd::sgpr(place.reg / 4);
        }
    }

    void set_source(Instruction& hw, size_t index, const Operand& operand) {
        if (operand.is_register()) hw.src[index] = reg_of(operand);
        if (!operand.is_constant()) return;
        const uint64_t bits =
            operand.type.bytes == 8 ? static_cast<uint64_t>(static_cast<int32_t>(operand.id)) : operand.id;
        hw.src[index] = amd::inline_constant(bits, info(hw.opcode).src[index]).value_or(amd::reg::literal);
        if (hw.src[index] == amd::reg::literal) hw.literal = operand.id;
    }

    Instruction& add(Hw opcode, amd::Reg dst, std::initializer_list<Operand> sources = {}) {
        Instruction& hw = code_.emplace_back(CodeLine{{.opcode = opcode, .dst = {dst, amd::reg::none}}}).instr;
        for (size_t i = 0; i < sources.size(); ++i) set_source(hw, i, sources.begin()[i]);
        return hw;
    }

    static Operand sgpr(unsigned index) { return Operand::physical(s1, static_cast<Reg>(4 * index)); }
    static Operand vgpr(unsigned index) { return Operand::physical(v1, static_cast<Reg>(4 * index)); }

    void set_up_scratch() {
        const unsigned address = compilation_.scratch_address_sgpr;
        add(Hw::s_add_u32, amd::reg::flat_scratch, {sgpr(address), sgpr(compilation_.scratch_offset_sgpr)});
        add(Hw::s_addc_u32, amd::reg::flat_scratch + 1, {sgpr(address + 1), constant(0)});
    }

    void choose_vector_form(Instruction& hw, const Instr& instr) {
        amd::Modifiers& mods = hw.mods;
        bool sdwa = false;
        for (size_t i = 0; i < std::min<size_t>(instr.operands.size(), 3); ++i) {
            const Operand& operand = instr.operands[i];
            mods.neg |= operand.get(modifier::neg) << i;
            mods.abs |= operand.get(modifier::abs) << i;
            if (operand.get(modifier::bytes) == 0) continue;
            sdwa = true;
            mods.sext |= operand.get(modifier::sext) << i;
            mods.src_sel[i] =
                select_of(operand.reg % 4 + operand.get(modifier::first_byte), operand.get(modifier::bytes));
        }
        if (instr.defs[0].type == v2b) {
            keep_other_half(hw, instr.defs[0]);
        } else if (sdwa || instr.get(field::dpp) != 0) {
            hw.form = sdwa ? Form::sdwa : Form::dpp;
        } else if (hw.opcode == Hw::v_mad_f32 && is_bare(mods)) {
            shorten_multiply_add(hw);
        } else if (has_short_form(op_of(instr))) {
            choose_short_or_long(hw);
        }
    }

    static void keep_other_half(Instruction& hw, const Def& def) {
        hw.form = Form::sdwa;
        hw.mods.dst_sel = part_of(def);
        hw.mods.dst_unused = amd::Unused::preserve;
    }

    void lower_hardware(const Instr& instr) {
        const amd::OpcodeInfo& row = row_of(op_of(instr));
        const bool live_only = instr.get(field::live_only) != 0;
        if (live_only) add(Hw::s_and_saveexec_b64, temporary(), {live_mask()});
        Instruction& hw = add(to_amd(op_of(instr)), amd::reg::none);
        hw.mods = modifiers_of(instr);
        for (size_t i = 0; i < std::min<size_t>(instr.defs.size(), 2); ++i) {
            if (dst_dwords(hw, i) != 0) hw.dst[i] = reg_of(instr.defs[i]);
        }
        for (size_t i = 0; i < std::min(instr.operands.size(), std::size(row.src)); ++i) {
            if (row.src[i] != amd::Type::none) set_source(hw, i, instr.operands[i]);
        }
        if (amd::is_valu(row.encoding)) choose_vector_form(hw, instr);
        if (row.encoding == Encoding::mimg) code_.back().address_dwords = instr.operands[1].type.bytes / 4;
        if (row.has(amd::property::d16) && instr.defs[0].reg % 4 != 0)
            hw.opcode = hw.opcode == Hw::ds_read_u8_d16 ? Hw::ds_read_u8_d16_hi : Hw::ds_read_u16_d16_hi;
        if (live_only) add(Hw::s_mov_b64, amd::reg::exec).src[0] = temporary();
    }

    void lower_move(const Def& to, const Operand& from) {
        if (to.type.kind == vector_file) {
            Instruction& hw = add(Hw::v_mov_b32, reg_of(to), {from});
            if (to.type.bytes == 4) return;
            keep_other_half(hw, to);
            hw.mods.src_sel[0] = part_of(from);
        } else if (to.reg == special::scc) {
            add(Hw::s_cmp_lg_u32, amd::reg::none, {from, constant(0)});
        } else if (to.type == s1 && is_literal(Op::s_mov_b32, 0, from) && from.id + 0x8000 <= 0xffff) {
            add(Hw::s_movk_i32, reg_of(to)).mods.offset = static_cast<uint16_t>(from.id);
        } else {
            add(to.type == s1 ? Hw::s_mov_b32 : Hw::s_mov_b64, reg_of(to), {from});
        }
    }

    // Only of VGPRs: a cycle of SGPRs goes through the temporary, which leaves SCC alone.
    void lower_swap(const Instr& instr) {
        const std::span<const Operand> x = instr.operands;
        if (x[0].type.bytes == 4) {
            add(Hw::v_swap_b32, reg_of(x[0]), {x[1]});
            return;
        }
        for (const size_t to : {0, 1, 0}) {
            Instruction& hw = add(Hw::v_xor_b32, reg_of(x[to]), {x[0], x[1]});
            keep_other_half(hw, instr.defs[to]);
            for (const size_t i : {0, 1}) hw.mods.src_sel[i] = part_of(x[i]);
        }
    }

    void lower_extract(const Instr& instr) {
        const Extract field = Extract::of(instr);
        const uint32_t first = field.first_bit + 8 * (field.source.reg % 4);
        const amd::Reg to = reg_of(instr.defs[0]);
        if (first + field.bits == 32) {
            add(field.is_signed ? Hw::v_ashrrev_i32 : Hw::v_lshrrev_b32, to, {constant(first), field.source});
        } else {
            add(field.is_signed ? Hw::v_bfe_i32 : Hw::v_bfe_u32, to,
                {field.source, constant(first), constant(field.bits)});
        }
    }

    // In lane 0, whichever lanes are active, and after the spilled VGPRs.
    void spill_scalar_to_scratch(const Operand& place, uint32_t offset, bool reloads) {
        const Operand word = sgpr(place.reg / 4), data = vgpr(allocation_.vgprs + allocation_.lane_vgprs);
        const Operand address = vgpr(data.reg / 4 + 1);
        add(Hw::s_mov_b64, temporary(), {exec_mask()});
        add(Hw::s_mov_b64, amd::reg::exec, {Operand::constant(1, 8)});
        add(Hw::v_mov_b32, reg_of(address),
            {constant(compilation_.scratch_bytes + allocation_.vector_spill_bytes + offset)});
        if (reloads) {
            add(Hw::scratch_load_dword, reg_of(data), {{}, address});
            add(Hw::v_readfirstlane_b32, reg_of(word), {data});
        } else {
            add(Hw::v_mov_b32, reg_of(data), {word});
            add(Hw::scratch_store_dword, amd::reg::none, {{}, address, {}, data});
        }
        add(Hw::s_mov_b64, amd::reg::exec).src[0] = temporary();
    }

    // SGPRs go to the lanes of the VGPRs above all others, and VGPRs to scratch, after the locals.
    void lower_spill(Operand place, uint32_t offset, bool reloads) {
        for (unsigned done = 0; done < place.type.bytes; done += 4, place.reg += 4, offset += 4) {
            if (place.type.kind == scalar_file && offset >= 4 * 64 * allocation_.lane_vgprs) {
                spill_scalar_to_scratch(place, offset - 4 * 64 * allocation_.lane_vgprs, reloads);
                continue;
            }
            if (place.type.kind == scalar_file) {
                const Operand store = vgpr(allocation_.vgprs + offset / 4 / 64), lane = constant(offset / 4 % 64);
                reloads ? add(Hw::v_readlane_b32, reg_of(place), {store, lane})
                        : add(Hw::v_writelane_b32, reg_of(store), {place, lane});
                continue;
            }
            const uint32_t address = compilation_.scratch_bytes + offset;
            lower_move(Def::physical(s1, special::temporary), constant(address & ~max_scratch_offset));
            Instruction& hw = add(reloads ? Hw::scratch_load_dword : Hw::scratch_store_dword, amd::reg::none);
            (reloads ? hw.dst[0] : hw.src[3]) = reg_of(place);
            hw.src[0] = temporary();
            hw.mods.offset = static_cast<int32_t>(address & max_scratch_offset);
        }
    }

    void lower(const Instr& instr) {
        switch (op_of(instr)) {
        case Op::move: return lower_move(instr.defs[0], instr.operands[0]);
        case Op::swap: return lower_swap(instr);
        case Op::p_extract: return lower_extract(instr);
        case Op::spill: return lower_spill(instr.operands[0], instr.operands[1].id, false);
        case Op::reload:
            return lower_spill(Operand::physical(instr.defs[0].type, instr.defs[0].reg), instr.operands[0].id, true);
        default: return lower_hardware(instr);
        }
    }

    Compilation& compilation_;
    const Allocation& allocation_;
    std::vector<CodeLine> code_;
    unsigned sgprs_;
    amd::Reg live_ = amd::reg::none, temporary_ = amd::reg::none;
};

}  // namespace

std::vector<CodeLine> lower(Compilation& compilation, const Allocation& allocation,
                            std::span<const MachineLine> lines) {
    return Lowering(compilation, allocation).run(lines);
}

}  // namespace tepui::aco
