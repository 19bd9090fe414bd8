#include "compiler/aco/assemble/assembler.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "hw/amd/disassemble.h"

namespace tepui::aco {
namespace {

using Words = std::vector<uint32_t>;

Words words_of(std::string_view text) {
    Result<Words> code = assemble(text);
    EXPECT_TRUE(code) << code.error().message << '\n' << text.substr(0, 200);
    return code ? code.take() : Words();
}

// The words are those of llvm-mc 19.
TEST(Assembler, TakesWhatPeopleWrite) {
    const std::pair<std::string_view, Words> rows[] = {
        {"v_add_f32 v0, 1.5, v1", {0x020002ff, 0x3fc00000}},
        {"v_add_f32 v0, -abs(v1), s2 clamp mul:2", {0xd1018100, 0x28000501}},
        {"v_add_u32 v0, sext(v1), v2 src0_sel:BYTE_1", {0x680004f9, 0x06091601}},
        {"v_mov_b32 v0, v1 row_shr:2 bound_ctrl:0", {0x7e0002fa, 0xff091201}},
        {"v_cmp_lt_f32 s[2:3], 0.0, v1", {0xd0410002, 0x00020280}},
        {"v_add_f16 v0, 1.25, v1", {0x3e0002ff, 0x00003d00}},
        {"v_add_f64 v[0:1], -1.0, v[2:3]", {0xd2800000, 0x000204f3}},
        {"v_ceil_f64 v[0:1], 1.5", {0x7e0030ff, 0x3ff80000}},
        {"v_madmk_f32 v0, v1, 1.0, v2", {0x2e000501, 0x3f800000}},
        {"s_mov_b64 exec, -1", {0xbefe01c1}},
        {"s_movk_i32 s1, -100", {0xb001ff9c}},
        {"s_waitcnt vmcnt(1) & lgkmcnt(0)", {0xbf8c0071}},
        {"s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 0)", {0xbf900022}},
        {"s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s0", {0xb9000901}},
        {"s_load_dwordx4 s[4:7], s[0:1], 16", {0xc00a0100, 0x00000010}},
        {"v_interp_p2_f32 v2, v1, attr3.z", {0xd4090e01}},
        {"buffer_atomic_add v1, v0, s[4:7], 0 offen offset:8 glc", {0xe1085008, 0x80010100}},
        {"global_atomic_add v1, v0, v2, s[4:5] glc", {0xdd098000, 0x01040200}},
        {"image_sample v[0:1], v[4:6], s[8:15], s[0:3] dmask:0x5 da", {0xf0804500, 0x00020004}},
        {"exp mrt0 v0, v0, v1, v1 done compr vm", {0xc4001c0f, 0x00000100}},
        {"exp param2 v0, off, v3, off", {0xc4000225, 0x00030000}},
    };
    for (const auto& [text, words] : rows) EXPECT_EQ(words_of(text), words) << text;
}

TEST(Assembler, ReadsFilesAsEditorsSaveThem) {
    const Words clean = words_of("top:\n s_nop 1\n s_branch top\n");
    EXPECT_EQ(clean, (Words{0xbf800001, 0xbf82fffe}));
    EXPECT_EQ(words_of("\xef\xbb\xbf; tepui gfx9 assembly 1\r\ntop:\ts_nop 1 // \xc3\xa9\r\n/* a\r\nb */s_branch top"),
              clean);
    EXPECT_EQ(words_of("top: ; old Macs\rs_nop 1\rs_branch top\r"), clean);
}

TEST(Assembler, NamesTheLineAndTheCause) {
    const std::pair<std::string, std::string_view> rows[] = {
        {"\n\nv_frob v0", "3: there is no instruction 'v_frob'"},
        {"v_add_f32 v0, s0, s1", "1: v_add_f32: a vector instruction reads at most one scalar register or literal"},
        {"v_add_f32 v0, v1", "1: v_add_f32: expected ',' at the end of the line"},
        {"v_mov_b32 v256, 0", "1: v_mov_b32: the register's number must be from 0 to 255"},
        {"s_mov_b64 s0, 0", "1: s_mov_b64: s0 stands where 2 registers belong"},
        {"s_add_u32 s0, 100, 200", "1: s_add_u32: an instruction has room for one literal"},
        {"v_mov_b32 v0, 1e50", "1: v_mov_b32: 1e+50 does not fit this operand"},
        {"ds_read_b32 v0, v1 offset:65536", "1: ds_read_b32: the offset or immediate is out of range"},
        {"s_waitcnt expcnt(8)", "1: s_waitcnt: expcnt must be from 0 to 7"},
        {"s_nop 0\ns_branch nowhere", "2: the label 'nowhere' is not defined"},
        {"a:\na:", "2: the label 'a' is defined twice"},
        {"s_nop 0\n/* open", "2: the comment is never closed"},
        {"; tepui gfx9 assembly 2", "1: the text has version 2, and this release reads up to 1"},
        {"\xff\xfes", "1: the text is UTF-16; save it as UTF-8"},
    };
    for (const auto& [text, message] : rows) {
        const Result<Words> code = assemble(text);
        EXPECT_EQ(code ? "no error" : code.error().message, message);
    }
    std::string far = "s_branch end\n";
    for (int i = 0; i < 32768; ++i) far += ".long 0\n";
    EXPECT_EQ(assemble(far + "end:").error().message, "1: the label 'end' is beyond a branch's reach");
}

// Few bits of an instruction are set, so that most are valid.
TEST(Assembler, GivesBackTheWordsOfAnyDisassembly) {
    using namespace hw::amd;
    std::mt19937 random(1);
    const auto sparse = [&] {
        uint32_t bits = ~0U;
        for (int i = 0; i < 3; ++i) bits &= random();
        return bits;
    };
    std::vector<bool> written(opcode_count);
    for (size_t opcode = 0; opcode < opcode_count; ++opcode) {
        for (int attempt = 0; attempt < 40; ++attempt) {
            Instruction blank{static_cast<Opcode>(opcode), static_cast<Form>(attempt % 4), {}, {}};
            if (!has_form(blank.opcode, blank.form)) blank.form = Form::plain;
            Words code;
            encode(blank, code);
            code.resize(2);
            code[0] ^= sparse() & (attempt < 20 ? 0xff : 0x1ffffff);
            code[1] ^= sparse();
            const std::optional<Instruction> decoded = decode(code);
            if (!decoded) continue;
            code.resize(size_in_dwords(*decoded));
            const std::string text = listing(code);
            ASSERT_EQ(words_of(text), code) << text;
            if (text.find(".long") == std::string::npos) written[static_cast<size_t>(decoded->opcode)] = true;
        }
    }
    EXPECT_GT(std::ranges::count(written, true), opcode_count * 9 / 10);
}

}  // namespace
}  // namespace tepui::aco
