#include "compiler/nv50/assembler.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "hw/nvidia/disassemble.h"
#include "hw/nvidia/encoding.h"
#include "hw/nvidia/form.h"

namespace tepui::nv50 {
namespace {

using namespace hw::nvidia;
using Words = std::vector<uint64_t>;

Words words_of(std::string_view text) {
    const Result<Words> words = assemble(text);
    EXPECT_TRUE(words) << words.error().message;
    return words ? *words : Words(4);
}

std::string error_of(std::string_view text) {
    const Result<Words> words = assemble(text);
    return words ? "accepted" : words.error().message;
}

// As NVIDIA's nvdisasm reads them.
TEST(Assembler, AgreesWithKnownWords) {
    const std::pair<uint64_t, const char*> known[] = {
        {0xefd981802c07ff08, "ALD.128 R8, a[0x2c0], R3"},
        {0xeff180000707ff0c, "AST.128 a[0x70], R12, R0"},
        {0xed01000001900401, "@P0 ATOM.E.ADD R1, [R4], R25"},
        {0xee4000000007ff01, "ATOMS.CAS R1, [RZ], R0, R1"},
        {0xf0a81b8000070000, "BAR.SYNC 0x0"},
        {0x3800010200070303, "BFE.U32.BREV R3, R3, 0x2000"},
        {0x53f0020000570303, "BFI R3, R3, R4, c[0x0][0x14]"},
        {0xe34000000000000f, "@P0 BRK"},
        {0xe30000000007000f, "EXIT"},
        {0x4ca8058000070a00, "F2F.F32.F32.TRUNC R0, c[0x0][0x0]"},
        {0x4cb0018000071a00, "F2I.S32.F32.TRUNC R0, c[0x0][0x0]"},
        {0x4c5800000417040b, "FADD R11, R4, c[0x0][0x104]"},
        {0x080322bcc7770402, "FADD32I R2, R4, 9.9999999392252902908e-09"},
        {0x498005800457010b, "FFMA R11, R1, c[0x0][0x114], R11"},
        {0x0c0bf3504f170e10, "FFMA32I R16, R14, -0.70710664987564086914, R16"},
        {0x4c30000000970000, "FLO.U32 R0, c[0x0][0x24]"},
        {0x4c60078000670202, "FMNMX R2, R2, c[0x0][0x18], !PT"},
        {0x4c6800000447080c, "FMUL R12, R8, c[0x0][0x110]"},
        {0x1e02f92492570800, "FMUL32I R0, R8, 2.6609217607109769688e-10"},
        {0x483113800007ff06, "FSET.BF.LT.AND R6, RZ, -|c[0x0][0x0]|, PT"},
        {0x36b1038080070287, "FSETP.LT.AND P0, PT, |R2|, 1.175494350822287508e-38, PT"},
        {0x50f8000a50070606, "FSWZADD R6, R6, R0, PNPNNPNP"},
        {0x4cb8000000072a00, "I2F.F32.S32 R0, c[0x0][0x0]"},
        {0x4c11000004210102, "@P1 IADD R2, R1, -c[0x0][0x108]"},
        {0x364a00800017ff00, "ICMP.NE.U32 R0, RZ, 0x1, R1"},
        {0x4c20038000470202, "IMNMX.U32 R2, R2, c[0x0][0x10], PT"},
        {0x4c38008000470101, "IMUL.U32.U32.HI R1, R1, c[0x0][0x10]"},
        {0x1f2cccccccd70200, "IMUL32I.U32.U32.HI R0, R2, -0x33333333"},
        {0xe083ffbfcff7ff02, "IPA.CONSTANT R2, a[0x3fc], RZ"},
        {0xefd0000000070103, "ISBERD R3, [R1]"},
        {0x4c1a008000070001, "ISCADD R1, -R0, c[0x0][0x0], 0x1"},
        {0x4b5a138802b0ff03, "@P0 ISET.BF.NE.U32.AND R3, RZ, c[0x2][0xac], PT"},
        {0x4b62038405670c0f, "ISETP.LT.U32.AND P1, PT, R12, c[0x1][0x158], PT"},
        {0xe3300000000a000f, "@!P2 KIL"},
        {0xef95000001070b06, "LDC.64 R6, c[0x0][R11+0x10]"},
        {0xeed4600000051412, "@P5 LDG.E.CG R18, [R20]"},
        {0xef44000003470000, "LDL R0, [R0+0x34]"},
        {0xef4e00000007ff00, "LDS.128 R0, [RZ]"},
        {0x4c47000000470000, "LOP.AND R0, R0, c[0x0][0x10]"},
        {0x0408000000000202, "@P0 LOP32I.AND R2, R2, 0x80000000"},
        {0xef98000000070100, "MEMBAR.GL"},
        {0x4c98078804080002, "@!P0 MOV R2, c[0x2][0x100]"},
        {0x0103f800000bf00c, "@!P3 MOV32I R12, 0x3f800000"},
        {0x5084000000470000, "MUFU.RCP.SAT R0, R0"},
        {0x50b0000000070f00, "NOP"},
        {0xfbe000800ff7ff00, "OUT.EMIT R0, RZ, RZ"},
        {0x4c08000000870003, "POPC R3, c[0x0][0x20]"},
        {0x50880380e0070011, "PSET.AND.AND R17, P0, PT, PT"},
        {0x50900380e008f00f, "@!P0 PSETP.AND.AND P1, PT, !PT, PT, PT"},
        {0xebf9000000060c12, "@P6 RED.E.ADD [R12], R18"},
        {0x4c90008000070001, "RRO.EX2 R1, c[0x0][0x0]"},
        {0xf0c8000001d70001, "S2R R1, SR_INVOCATION_INFO"},
        {0x4ca0000805470304, "SEL R4, R3, c[0x2][0x150], P0"},
        {0xef17700cf0270006, "SHFL.BFLY PT, R6, R0, 0x2, 0x1c03"},
        {0x384800000040040a, "@P0 SHL R10, R4, 0x4"},
        {0x3828000001870203, "SHR.U32 R3, R2, 0x18"},
        {0xeedc20000001020b, "@P1 STG.E [R2], R11"},
        {0xef5400000407ffff, "STL [0x40], RZ"},
        {0xef5c00000040ffff, "@P0 STS [0x4], RZ"},
        {0xea7001070ff80002, "@!P0 SUATOM.D.2D.EXCH.IGN R2, [R0], RZ, R2"},
        {0xeb00010601180002, "@!P0 SULD.P.2D.CG.R.IGN R2, [R0], R2"},
        {0xeb20010601f80004, "@!P0 SUST.P.2D.CG.IGN [R0], R4, R2"},
        {0xf0f800000008000f, "@!P0 SYNC"},
        {0xc1fc0010b0470804, "TEX.LL.AOFFI.DC R4, R8, R4, 0x1, ARRAY_2D, 0x1"},
        {0xd8b0000020270000, "TEXS.LL.DC R2, R0, R0, R2, 0x0, 2D, RGBA"},
        {0xda40000060270004, "TLDS.LZ R6, R4, R0, R2, 0x0, 2D, RGB"},
        {0xdf580001aff70808, "TMML.LOD R8, R8, 0x0, 2D, 0x3"},
        {0xdf4800040047ff01, "TXQ R1, RZ, TEX_HEADER_DIMENSION, 0x0, 0x8"},
        {0x3620009000380203, "@!P0 XMAD.PSL R3, R2.H1, 0x3, R1"},
    };
    for (const auto& [word, text] : known) {
        EXPECT_EQ(disassemble(word, 8), text);
        EXPECT_EQ(words_of(text)[1], word) << text;
    }
}

TEST(Assembler, GivesBackWordsOfEveryForm) {
    std::mt19937_64 random(1);
    for (const Form& form : all_forms()) {
        CodeWriter writer;
        for (int i = 0; i < 24; ++i)
            writer.add(form.pattern | (random() & (i % 2 == 0 ? random() : ~0ULL) & ~form.mask),
                       {.stall = 3, .write = 1, .wait = 5});
        const Words code = writer.finish(), again = words_of(disassemble(code));
        ASSERT_EQ(again.size(), code.size());
        for (size_t i = 0; i < code.size(); ++i) EXPECT_EQ(again[i], code[i]) << disassemble(code[i], 8 * i);
    }
}

TEST(Assembler, GivesBackAnyWords) {
    Words code(400);
    std::ranges::generate(code, std::mt19937_64(2));
    EXPECT_EQ(words_of(disassemble(code)), code);
}

TEST(Assembler, ReadsLabelsControlsAndFilesAsEditorsSaveThem) {
    const Words plain = words_of("top: IADD R0, R0, 1 {stall=6}\n@P0 BRA top {wait=0,2 yield}\nEXIT\n");
    EXPECT_EQ(disassemble(plain[2], 16), "@P0 BRA 0x8");
    EXPECT_EQ(words_of("a: b: BRA a\nBRA b"), words_of("BRA 0x8\nBRA 0x8"));
    EXPECT_EQ(control_at(plain, 2), (Control{.yield = true, .wait = 5}));
    EXPECT_EQ(words_of("\xef\xbb\xbf; tepui sm50 assembly 1\r\ntop:\r\n\tIADD R0, R0, 1 {stall=6} // größer\r\n"
                       "/* a\r\nb */ @P0 BRA top {wait=0,2 yield}\rEXIT"),
              plain);
}

TEST(Assembler, NamesTheLineAndTheCause) {
    EXPECT_EQ(error_of("NOP\nFROB R0"), "2: no instruction is called 'FROB R0'");
    EXPECT_EQ(error_of("BRA nowhere"), "1: BRA: expected an address, or a label that is defined, and found 'nowhere'");
    EXPECT_EQ(error_of("FADD32I R0, R1, --1"), "1: FADD: expected a number, and found '-1'");
    EXPECT_EQ(error_of("MOV32I R0, 0x100000000"), "1: MOV: expected an integer of 32 bits, and found '0x100000000'");
    EXPECT_EQ(error_of("NOP {stall=16}"), "1: stall is a number from 0 to 15");
    EXPECT_EQ(error_of("NOP {stall=1"),
              "1: expected stall=, read=, write=, wait=, reuse=, yield or }, and found the end");
    EXPECT_EQ(error_of("a: NOP\na: NOP"), "2: the label 'a' is defined twice");
    EXPECT_EQ(error_of("FFMA R0, |R1|, R2, R3"), "1: FFMA: source 1 cannot take its absolute value");
    EXPECT_EQ(error_of("; tepui sm50 assembly 2\n"), "1: the text has version 2, and this release reads up to 1");
}

}  // namespace
}  // namespace tepui::nv50
