// The scalar ALU and program control.
#include <cstdlib>

#include "hw/bits.h"
#include "sim/amd/shader/bit_operations.h"
#include "sim/amd/shader/step.h"
#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;
using enum Opcode;

uint64_t any_in_quads(uint64_t mask) { return (mask | mask >> 1 | mask >> 2 | mask >> 3) & first_of_quads; }

// The operations in which each bit of the result rises or falls with a few bits of the sources. Lane masks go through
// them, and may be undefined in lanes that do not matter. Of those that write EXEC, it is `b`.
std::optional<uint64_t> bitwise(Opcode opcode, uint64_t a, uint64_t b) {
    // clang-format off
    switch (opcode) {
    case s_mov_b32: case s_mov_b64: case s_movk_i32: return a;
    case s_not_b32: case s_not_b64: return ~a;
    case s_and_b32: case s_and_b64: case s_and_saveexec_b64: return a & b;
    case s_or_b32: case s_or_b64: case s_or_saveexec_b64: return a | b;
    case s_xor_b32: case s_xor_b64: case s_xor_saveexec_b64: return a ^ b;
    case s_andn2_b32: case s_andn2_b64: case s_andn2_saveexec_b64: case s_andn2_wrexec_b64: return a & ~b;
    case s_orn2_b32: case s_orn2_b64: case s_orn2_saveexec_b64: return a | ~b;
    case s_andn1_saveexec_b64: case s_andn1_wrexec_b64: return ~a & b;
    case s_orn1_saveexec_b64: return ~a | b;
    case s_nand_b32: case s_nand_b64: case s_nand_saveexec_b64: return ~(a & b);
    case s_nor_b32: case s_nor_b64: case s_nor_saveexec_b64: return ~(a | b);
    case s_xnor_b32: case s_xnor_b64: case s_xnor_saveexec_b64: return ~(a ^ b);
    case s_wqm_b32: case s_wqm_b64: return any_in_quads(a) * 15;
    case s_pack_ll_b32_b16: return (a & 0xffff) | b << 16;
    case s_pack_lh_b32_b16: return (a & 0xffff) | (b & 0xffff0000);
    case s_pack_hh_b32_b16: return a >> 16 | (b & 0xffff0000);
    default: return std::nullopt;
    }
    // clang-format on
}

// A bit of the result is undefined if it differs among the extremes that the sources could have.
uint64_t undefined_bits_of(Opcode opcode, Scalar a, Scalar b) {
    uint64_t any = 0, all = ~uint64_t{0};
    for (const uint64_t first : {a.value & ~a.undefined, a.value | a.undefined}) {
        for (const uint64_t second : {b.value & ~b.undefined, b.value | b.undefined}) {
            any |= *bitwise(opcode, first, second);
            all &= *bitwise(opcode, first, second);
        }
    }
    return any & ~all;
}

struct Outcome {
    uint64_t value;
    std::optional<bool> scc = {};  // if an opcode that writes SCC has none here, it is whether the value is not zero
};

Outcome with_carry(uint64_t exact) { return {exact, exact >> 32 != 0}; }
Outcome with_overflow(int64_t exact) { return {static_cast<uint64_t>(exact), exact != static_cast<int32_t>(exact)}; }
Outcome choice(bool first, uint64_t a, uint64_t b) { return {first ? a : b, first}; }
Outcome truth(bool holds) { return {0, holds}; }

// Sources of 32 bits come zero-extended. `old` is what the result's register holds.
Outcome compute(Opcode opcode, uint64_t a, uint64_t b, uint64_t old, bool scc) {
    const uint32_t low = a;
    const int64_t sa = static_cast<int32_t>(a), sb = static_cast<int32_t>(b);
    const auto of_signed = [](int64_t value) { return Outcome{static_cast<uint64_t>(value)}; };
    // clang-format off
    switch (opcode) {
    case s_add_u32: return with_carry(a + b);
    case s_sub_u32: return with_carry(a - b);
    case s_addc_u32: return with_carry(a + b + scc);
    case s_subb_u32: return with_carry(a - b - scc);
    case s_add_i32: case s_addk_i32: return with_overflow(sa + sb);
    case s_sub_i32: return with_overflow(sa - sb);
    case s_lshl1_add_u32: return with_carry((a << 1) + b);
    case s_lshl2_add_u32: return with_carry((a << 2) + b);
    case s_lshl3_add_u32: return with_carry((a << 3) + b);
    case s_lshl4_add_u32: return with_carry((a << 4) + b);
    case s_min_i32: return choice(sa < sb, a, b);
    case s_min_u32: return choice(a < b, a, b);
    case s_max_i32: return choice(sa > sb, a, b);
    case s_max_u32: return choice(a > b, a, b);
    case s_mul_i32: case s_mulk_i32: return {a * b};
    case s_mul_hi_u32: return {a * b >> 32};
    case s_mul_hi_i32: return of_signed(sa * sb >> 32);
    case s_abs_i32: return of_signed(std::abs(sa));
    case s_absdiff_i32: return of_signed(std::abs(int64_t{static_cast<int32_t>(a - b)}));
    case s_sext_i32_i8: return of_signed(static_cast<int8_t>(a));
    case s_sext_i32_i16: return of_signed(static_cast<int16_t>(a));

    case s_lshl_b32: return {a << b % 32};
    case s_lshl_b64: return {a << b % 64};
    case s_lshr_b32: return {a >> b % 32};
    case s_lshr_b64: return {a >> b % 64};
    case s_ashr_i32: return of_signed(sa >> b % 32);
    case s_ashr_i64: return of_signed(static_cast<int64_t>(a) >> b % 64);
    case s_bfm_b32: return {hw::bit_mask(a % 32) << b % 32};
    case s_bfm_b64: return {hw::bit_mask(a % 64) << b % 64};
    case s_bfe_u32: return {extract_field<uint32_t>(a, b, b >> 16 & 127)};
    case s_bfe_i32: return of_signed(extract_field<int32_t>(a, b, b >> 16 & 127));
    case s_bfe_u64: return {extract_field<uint64_t>(a, b, b >> 16 & 127)};
    case s_bfe_i64: return of_signed(extract_field<int64_t>(a, b, b >> 16 & 127));
    case s_brev_b32: return {reverse_bits(a)};
    case s_brev_b64: return {uint64_t{reverse_bits(a)} << 32 | reverse_bits(a >> 32)};
    case s_bcnt0_i32_b32: return of_signed(std::popcount(~low));
    case s_bcnt0_i32_b64: return of_signed(std::popcount(~a));
    case s_bcnt1_i32_b32: case s_bcnt1_i32_b64: return of_signed(std::popcount(a));
    case s_ff0_i32_b32: return {first_one_from_low(~low)};
    case s_ff0_i32_b64: return {first_one_from_low(~a)};
    case s_ff1_i32_b32: case s_ff1_i32_b64: return {first_one_from_low(a)};
    case s_flbit_i32_b32: return {first_one_from_high(low)};
    case s_flbit_i32_b64: return {first_one_from_high(a)};
    case s_flbit_i32: return {first_unlike_sign(low)};
    case s_flbit_i32_i64: return {first_unlike_sign(a)};
    case s_bitset0_b32: return {old & ~lane_bit(a % 32)};
    case s_bitset0_b64: return {old & ~lane_bit(a % 64)};
    case s_bitset1_b32: return {old | lane_bit(a % 32)};
    case s_bitset1_b64: return {old | lane_bit(a % 64)};
    case s_quadmask_b32: case s_quadmask_b64: {
        uint64_t quads = 0;
        for (const unsigned bit : SetBits(any_in_quads(a))) quads |= lane_bit(bit / 4);
        return {quads};
    }
    case s_bitreplicate_b64_b32: {
        uint64_t pairs = 0;
        for (const unsigned bit : SetBits(a)) pairs |= uint64_t{3} << 2 * bit;
        return {pairs};
    }

    case s_cmp_eq_i32: case s_cmp_eq_u32: case s_cmp_eq_u64: case s_cmpk_eq_i32: case s_cmpk_eq_u32:
        return truth(a == b);
    case s_cmp_lg_i32: case s_cmp_lg_u32: case s_cmp_lg_u64: case s_cmpk_lg_i32: case s_cmpk_lg_u32:
        return truth(a != b);
    case s_cmp_gt_i32: case s_cmpk_gt_i32: return truth(sa > sb);
    case s_cmp_ge_i32: case s_cmpk_ge_i32: return truth(sa >= sb);
    case s_cmp_lt_i32: case s_cmpk_lt_i32: return truth(sa < sb);
    case s_cmp_le_i32: case s_cmpk_le_i32: return truth(sa <= sb);
    case s_cmp_gt_u32: case s_cmpk_gt_u32: return truth(a > b);
    case s_cmp_ge_u32: case s_cmpk_ge_u32: return truth(a >= b);
    case s_cmp_lt_u32: case s_cmpk_lt_u32: return truth(a < b);
    case s_cmp_le_u32: case s_cmpk_le_u32: return truth(a <= b);
    case s_bitcmp0_b32: return truth(!(a >> b % 32 & 1));
    case s_bitcmp1_b32: return truth(a >> b % 32 & 1);
    case s_bitcmp0_b64: return truth(!(a >> b % 64 & 1));
    case s_bitcmp1_b64: return truth(a >> b % 64 & 1);
    default: fault("the instruction is not simulated");
    }
    // clang-format on
}

uint64_t target_of(const Step& step) { return step.end + 4 * static_cast<int16_t>(step.mods.offset); }

// The one hardware register that shaders of GL use.
HardwareRegister mode_field(const Step& step) {
    const HardwareRegister field = HardwareRegister::unpack(step.mods.offset);
    if (field.id != HardwareRegister::mode) fault("hardware register {} is not simulated", field.id);
    return field;
}

Reg relative(Wave& wave, Reg base, unsigned dwords) {
    const uint64_t reg = base + wave.require(reg::m0, Type::s32, "the index");
    if (reg + dwords > std::min<uint32_t>(wave.group.launch.sgprs, reg::sgpr_count))
        fault("M0 leads past the wave's SGPRs");
    return static_cast<Reg>(reg);
}

// The instructions that are more than a function of their sources. Returns false for the others.
bool run_special(Wave& wave, const Step& step, Scalar a, Scalar b, Scalar old) {
    const unsigned dwords = dwords_of(step.row.dst[0]);
    const auto select = [&](Scalar chosen) {
        wave.write(step.dst[0], dwords, {chosen.value, wave.scc.undefined ? all_lanes : chosen.undefined});
    };
    // clang-format off
    switch (step.opcode) {
    case s_cselect_b32: case s_cselect_b64: select(wave.scc.value ? a : b); break;
    case s_cmov_b32: case s_cmov_b64: case s_cmovk_i32: select(wave.scc.value ? a : old); break;
    case s_movrels_b32: case s_movrels_b64:
        wave.write(step.dst[0], dwords, wave.read(relative(wave, step.src[0], dwords), step.row.src[0]));
        break;
    case s_movreld_b32: case s_movreld_b64: wave.write(relative(wave, step.dst[0], dwords), dwords, a); break;
    case s_getpc_b64: case s_setpc_b64: case s_swappc_b64: case s_call_b64:
        if (step.opcode == s_call_b64) wave.pc = target_of(step);
        if (step.src[0] != reg::none) wave.pc = wave.require(step.src[0], Type::s64, "the target");
        if (dwords) wave.write(step.dst[0], dwords, {step.end});
        break;
    case s_getreg_b32: {
        const HardwareRegister field = mode_field(step);
        wave.write(step.dst[0], 1, {extract_field(wave.mode.bits, field.first_bit, field.bits)});
        break;
    }
    case s_setreg_b32: case s_setreg_imm32_b32: {
        if (a.undefined) fault("the mode depends on a register that nothing has written");
        const HardwareRegister field = mode_field(step);
        const uint32_t mask = low_bits(field.bits) << field.first_bit;
        wave.mode.bits = (wave.mode.bits & ~mask) | (a.value << field.first_bit & mask);
        break;
    }
    default: return false;
    }
    // clang-format on
    return true;
}

bool is_set(Scalar flag) {
    if (flag.undefined) fault("the branch depends on a register that nothing has written");
    return flag.value != 0;
}

}  // namespace

void run_scalar_alu(Wave& wave, const Step& step) {
    const OpcodeInfo& row = step.row;
    const auto source = [&](unsigned index) {
        if (step.src[index] == reg::none) return Scalar{};
        const bool extends = step.src[index] == reg::literal && index == 0 &&
                             (step.opcode == s_ashr_i64 || step.opcode == s_bfe_i64 || step.opcode == s_flbit_i32_i64);
        if (extends) return Scalar{static_cast<uint64_t>(static_cast<int32_t>(step.literal))};
        return wave.read(step.src[index], row.src[index], step.literal);
    };
    Scalar a = source(0), b = row.has(property::reads_exec) ? Scalar{wave.exec()} : source(1);
    const Scalar old = row.has(property::reads_dst) ? wave.read(step.dst[0], row.dst[0]) : Scalar{};
    if (row.encoding == Encoding::sopk) {
        const bool is_unsigned = step.opcode >= s_cmpk_eq_u32 && step.opcode <= s_cmpk_le_u32;
        b = {static_cast<uint32_t>(is_unsigned ? step.mods.offset : static_cast<int16_t>(step.mods.offset))};
        if (step.src[0] == reg::none) a = step.opcode == s_addk_i32 || step.opcode == s_mulk_i32 ? old : b;
    }

    const unsigned dwords = dwords_of(row.dst[0]);
    const uint64_t width = hw::bit_mask(32 * dwords);
    Scalar result, scc;
    if (const std::optional<uint64_t> value = bitwise(step.opcode, a.value, b.value)) {
        result = {*value & width, a.undefined | b.undefined ? undefined_bits_of(step.opcode, a, b) & width : 0};
        scc = {result.value != 0, result.undefined && !(result.value & ~result.undefined)};
    } else if (run_special(wave, step, a, b, old)) {
        return;
    } else {
        const Outcome outcome = compute(step.opcode, a.value, b.value, old.value, wave.scc.value);
        const bool undefined =
            a.undefined || b.undefined || old.undefined || (row.has(property::reads_scc) && wave.scc.undefined);
        result = {outcome.value & width, undefined ? width : 0};
        scc = {outcome.scc.value_or(result.value != 0), undefined};
    }

    const bool saves_exec =
        row.has(property::writes_exec) && step.opcode != s_andn1_wrexec_b64 && step.opcode != s_andn2_wrexec_b64;
    if (dwords) wave.write(step.dst[0], dwords, saves_exec ? b : result);
    if (row.has(property::writes_exec)) wave.write(reg::exec, 2, result);
    if (row.has(property::writes_scc)) wave.scc = scc;
}

void run_program_control(Wave& wave, const Step& step) {
    const auto branch_if = [&](bool taken) {
        if (taken) wave.pc = target_of(step);
    };
    switch (step.opcode) {
    case s_nop:
    case s_sleep:
    case s_wakeup:
    case s_setprio: return;
    case s_endpgm: wave.state = Wave::State::ended; return;
    case s_branch: return branch_if(true);
    case s_cbranch_scc0: return branch_if(!is_set(wave.scc));
    case s_cbranch_scc1: return branch_if(is_set(wave.scc));
    case s_cbranch_vccz: return branch_if(is_set(wave.read(reg::vccz, Type::s32)));
    case s_cbranch_vccnz: return branch_if(!is_set(wave.read(reg::vccz, Type::s32)));
    case s_cbranch_execz: return branch_if(wave.exec() == 0);
    case s_cbranch_execnz: return branch_if(wave.exec() != 0);
    case s_waitcnt: return wave.hazards.wait(WaitCounts::unpack(step.mods.offset));
    case s_barrier:
        if (wave.group.waves > 1) wave.hazards.check_barrier();
        wave.state = Wave::State::at_barrier;
        return;
    case s_sendmsg:
        return wave.group.bus.receive_message(wave.index, step.mods.offset,
                                              wave.require(reg::m0, Type::s32, "the message's data"), wave.exec());
    default: fault("the instruction is not simulated");
    }
}

}  // namespace tepui::sim::amd
