#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/ir/expression.h"
#include "compiler/ir/print.h"
#include "compiler/ir/rewrite.h"
#include "compiler/ir/rules.h"
#include "compiler/ir/signature.h"
#include "compiler/ir/validate.h"
#include "support.h"

namespace tepui::ir {
namespace {

Function simplified(Function function) {
    rewrite(function, [](Builder&, Rewriter&, const Instr&) {});
    return function;
}

void expect_simplified(std::string_view before, std::string_view after) {
    const Function function = simplified(parse(before));
    EXPECT_TRUE(validate(function));
    EXPECT_EQ(to_string(function), normalize(after));
}

TEST(Evaluate, DefinesTheAwkwardCases) {
    constexpr uint64_t nan = 0x7fc00000, one = 0x3f800000;
    const struct {
        Op op;
        Width width;
        std::array<uint64_t, 4> operands;
        uint64_t result;
    } cases[] = {
        {Op::fmin, Width::b32, {one, nan}, one},
        {Op::flesser, Width::b32, {one, nan}, nan},
        {Op::fsat, Width::b32, {nan}, 0},
        {Op::fround, Width::b32, {0x40200000}, 0x40000000},
        {Op::fpow, Width::b32, {0, 0}, one},
        {Op::fldexp, Width::b32, {0x3f000000, 128}, 0x7f000000},
        {Op::fadd, Width::b64, {0x3ff0000000000000, 0x3ff0000000000000}, 0x4000000000000000},
        {Op::udiv, Width::b32, {7, 0}, 0xffffffff},
        {Op::idiv, Width::b32, {0x80000000, 0xffffffff}, 0x80000000},
        {Op::irem, Width::b32, {0xfffffff9, 2}, 0xffffffff},
        {Op::imul, Width::b16, {0xffff, 0xffff}, 1},
        {Op::imul_high, Width::b64, {~uint64_t{0}, 2}, ~uint64_t{0}},
        {Op::ishr, Width::b8, {0x80, 9}, 0xc0},
        {Op::inot, Width::b1, {1}, 0},
        {Op::ifind_msb, Width::b32, {0xffffffff}, 0xffffffff},
        {Op::ibit_extract, Width::b32, {0xf0, 4, 4}, 0xffffffff},
        {Op::bit_insert, Width::b32, {0x1111, 0xabcd, 4, 8}, 0x1cd1},
        {Op::f2i, Width::b32, {nan}, 0x80000000},
        {Op::f2u, Width::b32, {0x4f7fffff}, 0xffffff00},
        {Op::f2half, Width::b32, {0x477ff000}, 0x7c00},  // 65520 is the first that rounds to infinity
        {Op::f2half, Width::b32, {0x33c00000}, 2},       // one and a half denormal steps
        {Op::sign_extend, Width::b32, {0xffffffff}, ~uint64_t{0}},
        {Op::mul_q15_2x16, Width::b32, {0xff000100, 0x40004000}, 0xff800080},
        {Op::add_sat_4x8, Width::b32, {0xf0108001, 0x20108001}, 0xff20ff02},
        {Op::permute_4x8, Width::b32, {0x44332211, 0x80000103}, 0x00112244},
    };
    for (const auto& row : cases) EXPECT_EQ(evaluate(row.op, row.width, row.operands), row.result) << info(row.op).name;
}

TEST(Evaluate, HalvesSurviveARoundTrip) {
    for (uint64_t half = 0; half <= 0xffff; ++half) {
        const uint64_t wide = evaluate(Op::half2f, Width::b32, {&half, 1});
        ASSERT_EQ(evaluate(Op::f2half, Width::b32, {&wide, 1}), (half & 0x7fff) > 0x7c00 ? half | 0x200 : half);
    }
}

// A rule's pattern as a function of a, b, c, p and q, for some k and l.
class Pattern {
public:
    Pattern(std::string_view rule, uint32_t k, uint32_t l) : rest_(rule), k_(k), l_(l) {
        text_ = "%a = load_input[0]\n%b = load_input[1]\n%c = load_input[2]\n%p = ilt %c, 0\n%q = ilt %b, 0\n";
        const std::string root = term();
        const Function pattern = parse(text_);
        const bool boolean = pattern.values.back().width == Width::b1;
        function =
            parse(text_ + (boolean ? "%word = select " + root + ", 1, 0\nstore_output %word" : "store_output " + root));
        gives_float = is_float(info(pattern.instrs.back().op).types[0]);
    }

    Function function;
    bool gives_float;

private:
    std::string term() {
        rest_.remove_prefix(rest_.find_first_not_of(" (,)"));
        const std::string word(rest_.substr(0, rest_.find_first_of(" (,)")));
        rest_.remove_prefix(word.size());
        if (word == "k" || word == "l") return std::to_string(word == "k" ? k_ : l_);
        const std::optional<Op> op = find_op(word);
        if (!op) return word.size() == 1 && word[0] >= 'a' ? "%" + word : word;
        std::string line = " = " + word;
        for (uint32_t i = 0; i < info(*op).operands; ++i) line += " " + term();
        const std::string name = "%" + std::to_string(text_.size());
        text_ += name + line + "\n";
        return name;
    }

    std::string_view rest_;
    uint32_t k_, l_;
    std::string text_;
};

bool has_compound(const Function& function) {
    return std::any_of(function.instrs.begin(), function.instrs.end(),
                       [](const Instr& instr) { return info(instr.op).is(OpInfo::compound); });
}

// Inexact rules need only hold for ordinary numbers, and nearly.
void expect_equivalent(const Pattern& before, const Function& after, bool exact) {
    constexpr uint32_t ordinary[] = {0x3f000000, 0x40200000, 0xc0400000};
    const std::span<const uint32_t> words = exact ? awkward_words() : ordinary;
    for (size_t i = 0; i < words.size() * words.size(); ++i) {
        const uint32_t inputs[] = {words[i % words.size()], words[i / words.size()], words[i * 7 / 5 % words.size()]};
        const uint32_t expected = execute(before.function, inputs)[0], actual = execute(after, inputs)[0];
        if (expected == actual || (before.gives_float && same_result(expected, actual))) continue;
        ASSERT_FALSE(exact) << std::hex << inputs[0] << ", " << inputs[1] << ", " << inputs[2];
        if (same_result(expected, 0x7fc00000)) continue;  // undefined in GLSL
        ASSERT_NEAR(float_value(expected, Width::b32), float_value(actual, Width::b32), 1e-6);
    }
}

TEST(Rules, EachAppliesAndKeepsTheResult) {
    constexpr uint32_t constants[][2] = {{2, 3}, {0xff, 24}, {0xfffffff9, 31}, {0x3f000000, 0xc0400000}};
    for (const Rule& rule : rule_table()) {
        const std::string_view text = rule.text;
        SCOPED_TRACE(text);
        const bool exact = text.find("=>") != std::string_view::npos;
        bool applied = false;
        for (const auto [k, l] : constants) {
            const Pattern before(text, k, l);
            const Function after = simplified(before.function);
            ASSERT_TRUE(validate(after));
            if (applied && to_string(before.function) == to_string(Pattern(text, 0, 0).function)) break;
            applied |= to_string(after) != to_string(before.function);
            expect_equivalent(before, after, exact);
            EXPECT_TRUE(has_compound(before.function) || !has_compound(after));
        }
        EXPECT_TRUE(applied);
    }
}

TEST(Builder, FoldsAndSharesWhatExpressionsEmit) {
    Function function;
    Builder builder(function);
    const Float x(builder, builder.emit(Op::load_input)[0]), y(builder, builder.emit(Op::load_input, {}, 1)[0]);
    EXPECT_EQ((x * y).value, (y * x).value);
    EXPECT_NE((x - y).value, (y - x).value);
    EXPECT_EQ(builder.constant_value(Int(builder, 6) * 7), 42U);
    EXPECT_NE(builder.constant(1), builder.constant(1, Width::b64));
    EXPECT_EQ((select(x < y, Int(builder, 1), 0) != 0).value, (x < y).value);
    EXPECT_NE(builder.emit(Op::load_storage, {x})[0], builder.emit(Op::load_storage, {x})[0]);

    EXPECT_EQ((x + 0.0F).value, x.value);
    builder.exact = true;
    EXPECT_NE((x + 0.0F).value, x.value);
    EXPECT_TRUE(function.definition(x * y).exact);
    EXPECT_TRUE(validate(function));
}

TEST(Builder, SharesOnlyWhatIsInScope) {
    expect_simplified(R"(
        %x = load_input[0]
        %c = load_system[front_facing]
        if %c
            %again = load_input[0]
            %a = fneg %again
        else %a
            %b = fneg %x
        %y = end_if %b
        %z = fneg %x)",
                      R"(
        %x = load_input[0]
        %c = load_system[front_facing]
        if %c
            %a = fneg %x
        else %a
            %b = fneg %x
        %y = end_if %b
        %z = fneg %x)");
}

TEST(Rewriter, DissolvesBranchesOnConstants) {
    expect_simplified(R"(
        if false
            emit_vertex
        else 1
            if true
                end_primitive
            else 2
                emit_vertex
            %inner = end_if 3
        %outer = end_if %inner
        store_output %outer)",
                      R"(
        end_primitive
        store_output 2)");
}

TEST(Rewriter, DropsWhatFollowsABreakForAllLanes) {
    expect_simplified(R"(
        %i = loop 0
            break_if false, 5
            if true
                break_if true, 7
            else
            end_if
            %next = iadd %i, 1
        %result = end_loop %next
        store_output %result)",
                      R"(
        %i = loop 0
            break_if true, 7
        %result = end_loop %i
        store_output 7)");
}

TEST(Rewriter, GivesTheSourceLocalsOfItsOwn) {
    Function function;
    Builder builder(function);
    builder.add_local(Width::b1);
    const Function source = parse("local[0] b32, 4\nstore_local[0] 1, 2");
    for (Rewriter rewriter(source, builder); rewriter.next();) {
    }
    EXPECT_EQ(to_string(function), "local[0] b1, 1\nlocal[1] b32, 4\nstore_local[1] 1, 2\n");
}

}  // namespace
}  // namespace tepui::ir
