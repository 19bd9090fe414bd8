// The IR as text and as bytes, and what the validator refuses.
#include <gtest/gtest.h>

#include "compiler/ir/parse.h"
#include "compiler/ir/print.h"
#include "compiler/ir/serialize.h"
#include "compiler/ir/texture.h"
#include "compiler/ir/validate.h"
#include "support.h"

namespace tepui::ir {
namespace {

constexpr std::string_view sample = R"(local[0] b1, 3
%0 = load_input[16]
%1 = load_system[front_facing]
%2, %3 = load_uniform[2] 32
if %1
    %4 = exact ffma %0, -0.5, inf
    store_local[0] 2, true
else %4, 1:b64
%5, %6 = end_if 0x7fc00000, -2:b64
%7 = loop 0
    %8 = atomic_storage[1 compare_exchange] 4, %7, %3
    %9 = ieq %8, 0x12345
    break_if %9, %7
%10 = end_loop %8
%11, %12, %13, %14 = gather[3 2d uint array offset blue] %5, 0.25, %2, -1, %10
%15 = fadd 0.1:b64, %6
store_output[0] %11
)";

TEST(Text, PrintsWhatItParsed) { EXPECT_EQ(normalize(sample), sample); }

TEST(Text, ReadsFilesAsEditorsSaveThem) {
    EXPECT_EQ(normalize("\xef\xbb\xbf%x = load_input[1]  # caf\xc3\xa9\r\n\r\n\tstore_output[2] %x"),
              "%0 = load_input[1]\nstore_output[2] %0\n");
}

TEST(Text, NamesTheLineAndTheFault) {
    const char* const cases[][2] = {
        {"%a = fly", "line 1: `fly` is not an opcode"},
        {"\n%a = fneg %b", "line 2: `%b` is not defined"},
        {"%a = fadd 1.0", "line 1: fadd takes 2 operands"},
        {"%a = iadd 256:b8, 1:b8", "line 1: `256` is not a number that fits"},
        {"%a = load_input[1\n", "line 1: a `]` is missing"},
        {"%a = load_local[0] 0", "line 1: there is no such local"},
        {"%a = load_input\n%a = load_input", "line 2: `%a` is not a new name"},
        {"%a = iadd 1, 1:b64", "line 1: instruction 2 (iadd): an operand has the wrong width"},
        {"%a = fsin 1.0:b64", "line 1: instruction 1 (fsin): an operand has the wrong width"},
        {"%a, %b = fneg 1.0", "line 1: instruction 1 (fneg): it has the wrong number of results"},
        {"%a %b %c %d = sample[0 cube] 1, 2", "line 1: instruction 2 (sample): it has the wrong number of operands"},
        {"%a = read[3] 0:b64, 0", "line 1: instruction 2 (read): its immediate is out of range"},
        {"if 1\nelse\nend_if", "line 1: instruction 1 (if): its condition is not a boolean"},
        {"if true\nend_if", "line 2: instruction 2 (end_if): it does not match what is open"},
        {"if true\n%a = load_input\nelse\nend_if\nstore_output %a",
         "line 5: instruction 5 (store_output): an operand is not in scope"},
        {"if true\nelse 1\n%a = end_if true",
         "line 3: instruction 5 (end_if): its values differ from those on another path"},
        {"break_if true", "line 1: instruction 1 (break_if): it is not in a loop"},
        {"loop\n%a = end_loop",
         "line 2: instruction 1 (end_loop): its results differ from the values that it is given"},
        {"loop\nbarrier", "line 2: an if or a loop does not end"},
    };
    for (const auto& [text, message] : cases) {
        const Result<Function> function = parse_function(text);
        EXPECT_EQ(function ? "no fault" : function.error().message, message);
    }
}

TEST(Texture, OperandsKeepTheirPlaces) {
    const TextureAccess access{.array = true, .shadow = true, .offset = true};
    std::vector<Value> list;
    for (uint32_t i = 0; i < 10; ++i) list.push_back(Value{i});
    const TextureOperands fields = unpack_operands(Op::sample_gradient, access, list);
    EXPECT_EQ(fields.layer, Value{2});
    EXPECT_EQ(fields.reference, Value{3});
    EXPECT_EQ(fields.level, Value::none);
    EXPECT_EQ(fields.ddy[0], Value{6});
    EXPECT_EQ(fields.offset[1], Value{9});
    EXPECT_EQ(pack_operands(Op::sample_gradient, access, fields), list);
}

Program sample_program() {
    Program program{.feedback = {{17, 1, 4}}, .feedback_strides = {0, 8}};
    Shader& shader = program.shaders[Stage::fragment].emplace(Shader{Stage::fragment, parse(sample)});
    shader.inputs[16] = {Interpolation::flat, Sampling::centroid};
    shader.per_sample = true;
    return program;
}

std::vector<std::byte> bytes_of(const Program& program) {
    BlobWriter writer;
    serialize(writer, program);
    return writer.take();
}

TEST(Bytes, GiveBackTheProgram) {
    const std::vector<std::byte> bytes = bytes_of(sample_program());
    BlobReader reader(bytes);
    Program program;
    ASSERT_TRUE(deserialize(reader, program));
    EXPECT_TRUE(reader.at_end());
    EXPECT_EQ(to_string(program), "# fragment shader\n# runs for each sample\n# input 16: flat centroid\n" +
                                      std::string(sample) + "# feedback: slot 17 to buffer 1, at 4 of 8 bytes\n");
}

TEST(Bytes, AreRefusedWhenCutShort) {
    const std::vector<std::byte> bytes = bytes_of(sample_program());
    for (size_t size = 0; size < bytes.size(); ++size) {
        BlobReader reader({bytes.data(), size});
        Program program;
        ASSERT_FALSE(deserialize(reader, program)) << size;
    }
}

TEST(Bytes, AreRefusedOrValidWhenDamaged) {
    std::vector<std::byte> bytes = bytes_of(sample_program());
    int refused = 0;
    for (std::byte& byte : bytes) {
        for (const std::byte damage : {std::byte{1}, std::byte{0x10}, std::byte{0xff}}) {
            byte ^= damage;
            BlobReader reader(bytes);
            Program program;
            if (deserialize(reader, program)) {
                ASSERT_TRUE(parse_function(to_string(program)));
            } else {
                ++refused;
            }
            byte ^= damage;
        }
    }
    EXPECT_GT(refused, 1000);
}

TEST(Validate, HoldsALinkedShaderToItsStage) {
    EXPECT_TRUE(validate(Shader{Stage::vertex, parse("store_output[100] 1")}));
    EXPECT_FALSE(validate(Shader{Stage::fragment, parse("store_output[100] 1")}));
    EXPECT_FALSE(validate(Shader{Stage::vertex, parse("emit_vertex")}));
    EXPECT_FALSE(validate(Shader{Stage::vertex, parse("%a = texture_levels[32 2d]")}));
    EXPECT_FALSE(validate(Shader{Stage::compute, parse("%a = arguments")}));
}

}  // namespace
}  // namespace tepui::ir
