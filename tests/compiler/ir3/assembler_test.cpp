#include "compiler/ir3/assembler.h"

#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "hw/adreno/disassemble.h"
#include "hw/adreno/encoding.h"

namespace tepui::ir3 {
namespace {

using namespace hw::adreno;
using enum Generation;
using Words = std::vector<uint64_t>;

Words words_of(std::string_view text, Generation generation = a6xx) {
    const Result<Assembly> assembly = assemble(text, generation);
    EXPECT_TRUE(assembly) << assembly.error().message;
    return assembly ? assembly->words : Words(1);
}

std::string error_of(std::string_view text, Generation generation = a6xx) {
    const Result<Assembly> assembly = assemble(text, generation);
    return assembly ? "accepted" : assembly.error().message;
}

TEST(Assembler, AgreesWithKnownWords) {
    std::ifstream file(KNOWN_WORDS);
    unsigned count = 0;
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with('#')) continue;
        SCOPED_TRACE(line);
        const Generation generation{static_cast<uint8_t>(line[1] - '0')};
        const uint64_t word = std::stoull(line.substr(5, 16), nullptr, 16);
        const std::string text = line.substr(22);
        const std::optional<Instruction> instruction = decode(word, generation);
        ++count;
        EXPECT_EQ(instruction ? to_text(*instruction) : "unknown", text);
        EXPECT_EQ(words_of(text, generation)[0], word);
    }
    EXPECT_GT(count, 150U);
}

// Few random words are instructions, so these have few bits set, and most lose those that the hardware ignores.
TEST(Assembler, GivesBackAnyWordThatIsDisassembled) {
    std::mt19937_64 random(1);
    for (const Generation generation : {a3xx, a4xx, a5xx, a6xx}) {
        Words program(16000);
        for (uint64_t& word : program) {
            word = random();
            word &= random();
            word ^= random() << 54;
            if (const auto instruction = decode(word, generation); instruction && random() % 4)
                if (const auto exact = encode(*instruction, generation)) word = *exact;
        }
        const Words again = words_of(disassemble(program, generation), generation);
        ASSERT_EQ(again.size(), program.size());
        for (size_t index = 0; index < program.size(); ++index)
            ASSERT_EQ(again[index], program[index]) << disassemble({&program[index], 1}, generation);
    }
}

TEST(Assembler, ChecksAndExtendsBranchOffsets) {
    EXPECT_EQ(words_of("jump #-32768", a3xx)[0], 0x01000000'ffff8000U);
    EXPECT_EQ(words_of("jump #-524288", a4xx)[0], 0x01000000'fff80000U);
    EXPECT_EQ(words_of("jump #-2147483648", a5xx)[0], 0x01000000'80000000U);
    EXPECT_EQ(error_of("jump #32768", a3xx), "1: jump: offset is 32768, and its field holds -32768 to 32767");
    EXPECT_EQ(error_of("br p0.x, #-524289", a4xx), "1: br: offset is -524289, and its field holds -524288 to 524287");
    EXPECT_EQ(error_of("jump #2147483648"), "1: jump: the offset is 2147483648, which is out of range");
    EXPECT_EQ(decode(0x01000000'0000fffe, a3xx)->offset, -2);

    std::string far = "jump #far\n";
    for (int n = 0; n < 32767; ++n) far += "nop\n";
    EXPECT_EQ(error_of(far + "far: end", a3xx), "1: jump: offset is 32768, and its field holds -32768 to 32767");
    EXPECT_EQ(words_of(far + "far: end", a4xx)[0], 0x01000000'00008000U);
}

TEST(Assembler, NamesTheInstructionAndTheFieldThatDoesNotFit) {
    const std::pair<const char*, const char*> cases[] = {
        {"add.f r64.x, r0.x, r0.y", "add.f: dst is 256, and its field holds 0 to 255"},
        {"add.f r0.x, r0.x, c512.x", "add.f: src2 is 2048, and its field holds 0 to 2047"},
        {"add.s r0.x, r0.x, 1024", "add.s: src2 is 1024, and its field holds -1024 to 1023"},
        {"add.f r0.x, c<a0.x + 512>, r0.x", "add.f: src1 is 512, and its field holds -512 to 511"},
        {"add.f r0.x, r0.x, hr0.y", "add.f: src2 must be a full register"},
        {"add.f r0.x, r0.x, (0.3)", "add.f: an immediate that is not in the float table must be an integer"},
        {"add.f r0.x, (r)r0.x, r0.y", "add.f: src1 cannot take (r)"},
        {"(rpt4)add.f r0.x, r0.x, r0.y", "add.f: repeat is 4, and its field holds 0 to 3"},
        {"(nop4) add.f r0.x, r0.x, r0.y", "add.f: nop is 4, and its field holds 0 to 3"},
        {"(rpt1)(nop1) add.f r0.x, r0.x, r0.y", "add.f: nops cannot be encoded"},
        {"(rpt8)nop", "nop: repeat is 8, and its field holds 0 to 7"},
        {"mad.f32 r0.x, r0.x, c0.x, r0.y", "mad.f32: src2 is missing or of a kind that cannot stand here"},
        {"mad.f32 r0.x, (abs)r0.x, r0.x, r0.y", "mad.f32: src1 cannot take (abs)"},
        {"shlg r0.x, 4096, r0.x, 1", "shlg: src1 is 4096, and its field holds 0 to 4095"},
        {"mov.f32f32 hr0.x, r0.x", "mov: dst must be a full register"},
        {"mov.f32f32 r0.x, (neg)r0.x", "mov: src1 cannot take (neg)"},
        {"mov.s16s16 hr0.x, 65536", "mov: the immediate is 65536, which is out of range"},

        {"mov.u32u32 r0.x, 4294967296", "mov: the immediate is 4294967296, which is out of range"},
        {"mov.f16f16 hr0.x, h(70000.0)", "mov: the immediate is out of its type's range"},
        {"mov.u32u32 r<a0.x + -1>, 0", "mov: dst is -1, and its field holds 0 to 255"},
        {"(ss)sam (f32)(x)r0.x, r0.x, s#0, t#0", "sam: ss cannot be encoded"},
        {"sam (f32)(x)r0.x, r0.x, s#16, t#0", "sam: sampler is 16, and its field holds 0 to 15"},
        {"sam (f32)(x)r0.x, r0.x, s#0, t#128", "sam: texture is 128, and its field holds 0 to 127"},
        {"sam (f32)(x)r0.x, r0.x, s#0, t#256", "sam: the texture is 256, which is out of range"},
        {"sam.s2en (f32)(x)r0.x, r0.x, r1.x", "sam: src3 must be a half register"},
        {"ldg.u32 r0.x, g[r0.x+4096], 1", "ldg: offset is 4096, and its field holds -4096 to 4095"},
        {"stl.u32 l[r0.x-4097], r0.y, 1", "stl: offset is -4097, and its field holds -4096 to 4095"},
        {"stg.u32 g[r0.x], r0.z, 8", "stg: size is 8, and its field holds 0 to 7"},
        {"ldib.b.typed.5d.u32.1.imm r0.x, r0.x, 0", "ldib.b: dimensions is 5, and its field holds 1 to 4"},
        {"ldc.offset0.1.imm r0.x, 0, 256", "ldc: src1 is 256, and its field holds 0 to 255"},
        {"ldc.offset0.1.imm r0.x, 0, r0.x", "ldc: expected a number for the descriptor at 'r0.x'"},
        {"getlast.w6 #1", "getlast: count cannot be encoded"},
        {"br r0.x, #1", "br: src1 is 0, and its field holds 248 to 251"},
        {"ldgb.untyped.4d.u32.1 r0.x, g[0], r1.x, r0.x", "ldgb: a6xx lacks it"},
        {"frob r0.x", "there is no instruction 'frob'"},
        {"  \x1b[32mend", "expected an instruction at '\\x1b[32mend'"},
        {"add.f r0.x, r0.x", "add.f: expected ', ' at the end of the line"},
        {"end now", "end: expected the end of the line at 'now'"},
        {"jump #nowhere", "the label 'nowhere' is not defined"},
        {"a: a: end", "the label 'a' is defined twice"},
        {"raw 0x10000000000000000", "the word has more than 64 bits"},
        {"/* end", "the comment is never closed"},
        {"@what", "there is no directive 'what'"},
        {"\xff\xfe"
         "e",
         "the text is UTF-16; save it as UTF-8"},
        {"; tepui ir3 assembly version 2", "the text has version 2, and this release reads up to 1"},
    };
    for (const auto& [text, message] : cases) EXPECT_EQ(error_of(text), std::string("1: ") + message) << text;
    EXPECT_EQ(error_of("nop\n/*\n*/ swz.u32u32 r0.x, r0.y, r0.y, r0.x", a4xx), "3: swz: a4xx lacks it");
}

TEST(Assembler, PadsByGeneration) {
    EXPECT_EQ(words_of("nop\nnop\nnop\nnop\nend", a3xx).size(), 8U);
    for (const Generation generation : {a4xx, a5xx, a6xx}) EXPECT_EQ(words_of("end", generation).size(), 16U);
}

// Stored text: this must assemble to the same words in every later release.
constexpr std::string_view version_1 = R"(; tepui ir3 assembly version 1
l0:
    (sy)(ss)(rpt2)add.f (sat)r1.x, (neg)(r)r2.x, c<a0.x + 33>
    (nop3) cmps.f.lt p0.x, (abs)hr3.y, h(0.5)
    mov.f32f32 r0.x, (0.33333334)
    mov.f32f32 r0.y, 0x7fc00001
    sam.s2en.uniform (f32)(xy)r4.w, r0.x, hr0.z
    br !p0.x, #l0
    raw 0xffffffffffffffff
    end
; 12 instructions, 3 nops, 1 (ss), 1 (sy), 0 in the preamble; highest full r5, half hr3, constant c8
)";

TEST(Assembler, ReadsAndWritesVersionOne) {
    Words words = words_of(version_1);
    EXPECT_EQ(listing(words, a6xx), version_1);
    words.resize(4);
    EXPECT_EQ(words, (Words{0x50101e04'0c214008, 0x40a808f8'2c01800d, 0x20444000'3eaaaaab, 0x20444001'7fc00001}));
}

TEST(Assembler, ReadsTextAsPeopleWriteIt) {
    const Words plain = words_of("top:\n(sy)(ss)(jp)(rpt1)mul.f (sat)r0.x, (neg)(r)r1.x, c<a0.x + -2>\njump #top\n");
    for (const char* text : {
             "\xef\xbb\xbftop:\r\n(sy)(ss)(jp)(rpt1)mul.f (sat)r0.x, (neg)(r)r1.x, c<a0.x + -2> ; caf\xc3\xa9\r\njump "
             "#top",
             "@in(r1.x) in0\rtop: (rpt1)(jp) (sat)(ss)(sy)\tmul.f r0.x,(r)(neg)r1.x , c<a0.x-2> // x\r/* y */ jump #-1",
         })
        EXPECT_EQ(words_of(text), plain) << text;
}

TEST(Assembler, AddressesArrays) {
    const Result<Assembly> assembly = assemble("@array(r2.x, 12) table\nmov.u32u32 table[a0.x + 1], table[5]", a6xx);
    ASSERT_TRUE(assembly);
    EXPECT_EQ(assembly->words, words_of("mov.u32u32 r<a0.x + 9>, r3.y"));
    EXPECT_EQ(assembly->statistics.highest_full, 4);
    EXPECT_EQ(error_of("@array(c0.x, 2) t\nmov.u32u32 r0.x, t[2]"),
              "2: mov: the array's index is 2, which is out of range");
}

TEST(Statistics, CountThePreambleApart) {
    const Statistics counts =
        assemble("shps #3\n(rpt1)nop\n(sy)shpe\nswz.u32u32 r0.x, r48.x, r48.x, r0.x\nend", a6xx)->statistics;
    EXPECT_EQ(to_text(counts),
              "3 instructions, 0 nops, 0 (ss), 0 (sy), 4 in the preamble; highest full r0, half none, constant none");
}

}  // namespace
}  // namespace tepui::ir3
