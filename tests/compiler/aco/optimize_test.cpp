// Each rule where it must fire, and where it must not. execution_test.cpp reaches them from GLSL.
#include "compiler/aco/optimize/optimize.h"

#include <gtest/gtest.h>

#include "compiler/machine/text.h"

namespace tepui::aco {
namespace {

// %1 to %3 are VGPRs, %4 and %5 are SGPRs, %6 is a mask and %7 a descriptor. Semicolons part the instructions.
Program parse(std::string_view text) {
    std::string lines = "%1:v1, %2:v1, %3:v1, %4:s1, %5:s1, %6:s2, %7:s4 = start\n" + std::string(text);
    std::ranges::replace(lines, ';', '\n');
    Result<Program> program = machine::parse_program(target(), lines);
    if (!program) throw std::runtime_error(program.error().message + "\n" + lines);
    return program.take();
}

void expect(std::string_view before, std::string_view after, void (*pass)(Program&) = optimize) {
    Program program = parse(before);
    pass(program);
    EXPECT_EQ(to_string(program), to_string(parse(after))) << before;
}

void expect_unchanged(std::string_view text, void (*pass)(Program&) = optimize) { expect(text, text, pass); }

TEST(Constants, StayWhereTheEncodingHasRoom) {
    expect_unchanged("%8:v1 = v_med3_f32 -16, 0.5, 64", fit_operands);
    expect_unchanged("%8:v1 = v_add_f32 1.5, %1", fit_operands);
    expect_unchanged("%8:v1 = v_mad_f32 %1, %2, 1.5", fit_operands);
    expect_unchanged("%8:v1 = v_min3_f32 %4, %4, %1", fit_operands);
}

TEST(Constants, AreCopiedWhereItHasNone) {
    expect("%8:v1 = v_med3_f32 %1, %2, 65", "%9:s1 = parallel_copy 65; %8:v1 = v_med3_f32 %1, %2, %9", fit_operands);
    expect("%8:v1 = v_add_f32 1.5, %1 [clamp]", "%9:s1 = parallel_copy 1.5; %8:v1 = v_add_f32 %9, %1 [clamp]",
           fit_operands);
    expect("%8:v1 = v_add_f32 %4, %5", "%9:v1 = parallel_copy %5; %8:v1 = v_add_f32 %4, %9", fit_operands);
    expect("%8:s1 = s_mul_i32 100, 200", "%9:s1 = parallel_copy 100; %8:s1 = s_mul_i32 %9, 200", fit_operands);
}

TEST(InputModifiers, FoldIntoFloatsOnly) {
    expect("%8:v1 = v_mul_f32 1.0, %1{abs}; %9:v1 = v_max_f32 %8{neg}, %2; exp %9",
           "%9:v1 = v_max_f32 %1{neg, abs}, %2; exp %9");
    expect_unchanged("%8:v1 = v_mul_f32 1.0, %1{neg}; %9:v1 = v_max_i32 %8, %2; exp %9");
    expect_unchanged("%8:v1 = v_mul_f32 1.0, %1{neg} [clamp]; %9:v1 = v_max_f32 %8, %2; exp %9");
}

TEST(OutputModifiers, FoldIntoTheOnlyProducer) {
    expect("%8:v1 = v_add_f32 %1, %2; %9:v1 = v_mul_f32 2.0, %8 [clamp]; exp %9",
           "%9:v1 = v_add_f32 %1, %2 [clamp, omod:1]; exp %9");
    expect_unchanged("%8:v1 = v_add_f32 %1, %2; %9:v1 = v_mul_f32 2.0, %8; exp %9, %8");
    expect_unchanged("%8:v1 = v_add_f32 %1, %2; %9:v1 = v_mul_f32 2.0, %8 [exact]; exp %9");
    expect_unchanged("%8:v1 = v_add_f32 %1, %2 [clamp]; %9:v1 = v_mul_f32 2.0, %8; exp %9");
    expect_unchanged("%8:v1 = v_add_u32 %1, %2; %9:v1 = v_mul_f32 1.0, %8 [clamp]; exp %9");
}

TEST(MultiplyAdd, FusesAProductThatThenGoes) {
    expect("%8:v1 = v_mul_f32 %1, %2; %9:v1 = v_add_f32 %3, %8{neg}; exp %9",
           "%9:v1 = v_mad_f32 %1{neg}, %2, %3; exp %9");
    expect_unchanged("%8:v1 = v_mul_f32 %1, %2; %9:v1 = v_add_f32 %3, %8; exp %9, %8");
    expect_unchanged("%8:v1 = v_mul_f32 %1, %2 [clamp]; %9:v1 = v_add_f32 %3, %8; exp %9");
}

TEST(ThreeOperands, JoinTwoInstructions) {
    expect("%8:v1 = v_lshlrev_b32 3, %1; %9:v1 = v_add_u32 %2, %8; exp %9", "%9:v1 = v_lshl_add_u32 %1, 3, %2; exp %9");
    expect("%8:v1 = v_max_f32 %1, %2; %9:v1 = v_max_f32 %8, %3; exp %9", "%9:v1 = v_max3_f32 %1, %2, %3; exp %9");
    expect("%8:v1 = v_max_i32 %1, -3; %9:v1 = v_min_i32 %8, 9; exp %9", "%9:v1 = v_med3_i32 -3, %1, 9; exp %9");
    expect_unchanged("%8:v1 = v_add_u32 %1, %2; %9:v1 = v_add_u32 %8, %3; exp %9, %8");
    expect_unchanged("%8:v1 = v_max_f32 %1, %2; %9:v1 = v_max_f32 %8{neg}, %3; exp %9");
    expect_unchanged("%8:v1 = v_max_u32 %1, -3; %9:v1 = v_min_u32 %8, 9; exp %9");
    expect_unchanged("%8:v1 = v_add_u32 %4, %1; %9:v1 = v_add_u32 %8, %5; exp %9");
}

TEST(AddressOffsets, MoveIntoTheInstructionIfTheyFit) {
    expect("%8:v1 = v_add_u32 %1, 64; %9:v1 = ds_read_b32 %8 [offset:4]; exp %9",
           "%9:v1 = ds_read_b32 %1 [offset:68]; exp %9");
    expect(
        "%8:v1 = v_lshlrev_b32 4, %1; %9:v1 = v_add_u32 %8, 8; %10:v1 = buffer_load_dword %7, %9, 0 [offen]; exp %10",
        "%8:v1 = v_lshlrev_b32 4, %1; %10:v1 = buffer_load_dword %7, %8, 0 [offset:8, offen]; exp %10");
    expect_unchanged("%8:v1 = v_add_u32 %1, 65532; %9:v1 = ds_read_b32 %8 [offset:4]; exp %9");
    expect_unchanged("%8:v1 = v_add_u32 %1, 6; %9:v2 = ds_read2_b32 %8 [offset:256]; exp %9");
    // The sum may wrap, and the check of bounds would not.
    expect_unchanged("%8:v1 = v_add_u32 %1, 8; %9:v1 = buffer_load_dword %7, %8, 0 [offen]; exp %9");
}

TEST(Sdwa, TakesAnAlignedByteOrHalf) {
    expect("%8:v1 = v_lshrrev_b32 8, %1; %9:v1 = v_and_b32 255, %8; %10:v1 = v_sub_u32 %2, %9; exp %10",
           "%10:v1 = v_sub_u32 %2, %1{bytes:1, first_byte:1}; exp %10");
    expect("%8:v1 = v_ashrrev_i32 16, %1; %9:v1 = v_cvt_f32_i32 %8; exp %9",
           "%9:v1 = v_cvt_f32_i32 %1{sext, bytes:2, first_byte:2}; exp %9");
    expect_unchanged("%8:v1 = v_bfe_u32 %1, 4, 8; %9:v1 = v_sub_u32 %2, %8; exp %9");
    expect_unchanged("%8:v1 = p_extract %1, 1, 8, 0; %9:v1 = v_mul_hi_u32 %2, %8; exp %9");
    expect_unchanged("%8:v1 = p_extract %1, 1, 8, 0; %9:v1 = v_xor_b32 1000, %8; exp %9");
}

TEST(Dpp, FoldsIntoItsOnlyUserUnderTheSameMask) {
    const std::string move = "%8:v1 = v_mov_b32 %1 [dpp, quad_perm:245];";
    expect(move + "%9:v1 = v_add_f32 %2{neg}, %8; exp %9",
           "%9:v1 = v_add_f32 %1, %2{neg} [dpp, quad_perm:245]; exp %9");
    expect_unchanged(move + "%9:v1 = v_add_f32 %4, %8; exp %9");
    expect_unchanged(move + "%9:v1 = v_add_f32 %2, %8; exp %9, %8");
    expect_unchanged(move + "s2@exec = s_mov_b64 %6; %9:v1 = v_add_f32 %2, %8; exp %9");
}

TEST(AndOfBorrow, BecomesASelection) {
    expect("%8:v1, %9:s2 = v_subbrev_co_u32 0, 0, %6; %10:v1 = v_and_b32 %1, %8; exp %10",
           "%10:v1 = v_cndmask_b32 0, %1, %6; exp %10");
    expect_unchanged("%8:v1, %9:s2 = v_subbrev_co_u32 0, 1, %6; %10:v1 = v_and_b32 %1, %8; exp %10");
    expect_unchanged("%8:v1, %9:s2 = v_subbrev_co_u32 0, 0, %6; %10:v1 = v_xor_b32 %1, %8; exp %10");
    // The mask takes the constant bus, so an SGPR would need a copy.
    expect_unchanged("%8:v1, %9:s2 = v_subbrev_co_u32 0, 0, %6; %10:v1 = v_and_b32 %4, %8; exp %10");
}

TEST(FoldExtract, GivesTheLoadTheExtractsWidthSignAndOffset) {
    const std::array<std::string, 3> rows[] = {
        {"%8:v1 = ds_read_u8 %1", "0, 8, 0", "ds_read_u8 %1"},
        {"%8:v1 = ds_read_u16 %1", "0, 16, 0", "ds_read_u16 %1"},
        {"%8:v2b = ds_read_u8_d16 %1", "0, 8, 0", "ds_read_u8 %1"},
        {"%8:v2b = ds_read_u16_d16 %1", "0, 16, 0", "ds_read_u16 %1"},
        {"%8:v2b = ds_read_u16_d16 %1", "0, 8, 0", "ds_read_u8 %1"},
        {"%8:v2b = ds_read_u8_d16 %1", "0, 8, 1", "ds_read_i8 %1"},
        {"%8:v1 = ds_read_u16 %1", "0, 16, 1", "ds_read_i16 %1"},
        {"%8:v1 = ds_read_u8 %1", "0, 16, 1", "ds_read_u8 %1"},
        {"%8:v1 = ds_read_u16 %1 [offset:6]", "1, 8, 1", "ds_read_i8 %1 [offset:7]"},
        {"%8:v1 = ds_read_b32 %1", "1, 16, 1", "ds_read_i16 %1 [offset:2]"},
    };
    for (const auto& [load, field, folded] : rows)
        expect(load + "; %9:v1 = p_extract %8, " + field + "; exp %9", "%9:v1 = " + folded + "; exp %9");
}

TEST(FoldExtract, KeepsALoadThatOthersNeedOrThatCannotMove) {
    expect_unchanged("%8:v1 = ds_read_u16 %1; %9:v1 = p_extract %8, 0, 8, 0; exp %8, %9");
    expect_unchanged(
        "%8:v2b = ds_read_u16_d16 %1; %9:v1 = p_extract %8, 0, 8, 0; %10:v1 = p_extract %8, 1, 8, 0;"
        "exp %9, %10");
    expect_unchanged("%8:v1 = ds_read_u8 %1; %9:v1 = p_extract %8, 1, 8, 0; exp %9");
    expect_unchanged("%8:v1 = ds_read_u16 %1 [offset:65535]; %9:v1 = p_extract %8, 1, 8, 0; exp %9");
}

TEST(AbsoluteDifference, NeedsTheDifferenceForItself) {
    const std::string absolute = "%10:s1, %11:s1@scc = s_abs_i32 %8; exp %10";
    expect("%8:s1, %9:s1@scc = s_sub_u32 %4, %5;" + absolute, "%10:s1, %11:s1@scc = s_absdiff_i32 %4, %5; exp %10");
    expect("%8:s1, %9:s1@scc = s_add_u32 %4, -7;" + absolute, "%10:s1, %11:s1@scc = s_absdiff_i32 %4, 7; exp %10");
    expect_unchanged("%8:s1, %9:s1@scc = s_add_u32 %4, %5;" + absolute);
    expect_unchanged("%8:s1, %9:s1@scc = s_sub_u32 %4, %5;" + absolute + ", %8");
}

TEST(SingleBits, AreTested) {
    expect(
        "%8:s1, %9:s1@scc = s_lshl_b32 1, %5; %10:s1, %11:s1@scc = s_and_b32 %4, %8;"
        "%12:s1@scc = s_cmp_lg_u32 %10, 0; exp %12",
        "%12:s1@scc = s_bitcmp1_b32 %4, %5; exp %12");
    expect("%8:s1, %9:s1@scc = s_and_b32 %4, 256; %10:s1@scc = s_cmp_eq_u32 %8, 0; exp %10",
           "%10:s1@scc = s_bitcmp0_b32 %4, 8; exp %10");
    expect_unchanged("%8:s1, %9:s1@scc = s_and_b32 %4, 257; %10:s1@scc = s_cmp_eq_u32 %8, 0; exp %10");
    expect_unchanged("%8:s1, %9:s1@scc = s_and_b32 %4, 256; %10:s1@scc = s_cmp_eq_u32 %8, 1; exp %10");
}

TEST(SingleBits, AreUpdatedWhereThatSavesSomething) {
    expect("%8:s1, %9:s1@scc = s_lshl_b32 1, %5; %10:s1, %11:s1@scc = s_or_b32 %8, %4; exp %10",
           "%10:s1{tied:1} = s_bitset1_b32 %5, %4; exp %10");
    expect("%8:s1, %9:s1@scc = s_and_b32 %4, 0xfffffeff; exp %8", "%8:s1{tied:1} = s_bitset0_b32 8, %4; exp %8");
    expect_unchanged("%8:s1, %9:s1@scc = s_or_b32 %4, 16; exp %8");
    expect_unchanged("%8:s1, %9:s1@scc = s_or_b32 %4, 768; exp %8");
    expect_unchanged("%8:s1, %9:s1@scc = s_or_b32 %4, 256; exp %8, %9");
}

}  // namespace
}  // namespace tepui::aco
