#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "compiler/ir/signature.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/passes.h"
#include "ir/support.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr float infinity = INFINITY;

// An instruction on the inputs %a to %d, before and after lowering.
struct Lowered {
    explicit Lowered(const std::string& instr)
        : before(parse("%a = load_input[0]\n%b = load_input[1]\n%c = load_input[2]\n%d = load_input[3]\n%result = " +
                       instr + "\nstore_output %result")),
          after(before) {
        lower_alu(after);
        optimize(after);
        EXPECT_TRUE(validate(after));
        for (const Instr& step : after.instrs) {
            EXPECT_FALSE(info(step.op).is(OpInfo::compound));
            operations += info(step.op).is(OpInfo::alu);
        }
    }

    float operator()(float a, float b = 0) const {
        const uint32_t inputs[] = {std::bit_cast<uint32_t>(a), std::bit_cast<uint32_t>(b)};
        return std::bit_cast<float>(execute(after, inputs)[0]);
    }

    Function before, after;
    int operations = 0;
};

double ulp(double value) { return std::ldexp(1, std::max(std::ilogb(value), -126) - 23); }

// The worst of error(x), for floats spread evenly among those from `first` to `last`, which have one sign.
template <class Error>
double worst(float first, float last, Error error) {
    const uint32_t low = std::bit_cast<uint32_t>(first), high = std::bit_cast<uint32_t>(last);
    double result = 0;
    for (uint32_t bits = low; bits <= high; bits += (high - low) / 20000 | 1) {
        const double here = error(std::bit_cast<float>(bits));
        result = std::isnan(here) ? INFINITY : std::max(result, here);
    }
    return result;
}

TEST(LowerAlu, KeepsEveryBitOfAllButTheTranscendentals) {
    const std::span<const uint32_t> words = awkward_words();
    for (const OpInfo& row : op_table) {
        const Op op = *find_op(row.name);
        if (!row.is(OpInfo::compound) || (op >= Op::frsq && op <= Op::fcos)) continue;
        const Lowered lowered(std::string(row.name) + std::string(" %a %b %c %d", 3 * row.operands));
        const size_t count = words.size();
        for (size_t i = 0; i < count * count * (row.operands > 2 ? count : 1); ++i) {
            const uint32_t inputs[] = {words[i % count], words[i / count % count], words[i / count / count],
                                       words[i % 7]};
            const uint32_t expected = execute(lowered.before, inputs)[0], actual = execute(lowered.after, inputs)[0];
            ASSERT_TRUE(is_float(row.types[0]) ? same_result(expected, actual) : expected == actual)
                << row.name << std::hex << " of " << inputs[0] << ", " << inputs[1] << " is " << actual << ", not "
                << expected;
        }
    }
}

// The bounds are those of GLSL ES 3.10, section 4.5.1, or tighter.

TEST(LowerAlu, InverseSquareRoot) {
    const Lowered rsq("frsq %a");
    const auto error = [&](float x) {
        return std::fabs(rsq(x) - 1 / std::sqrt(double{x})) / ulp(1 / std::sqrt(double{x}));
    };
    EXPECT_LT(worst(1, 4, error), 1.1);
    EXPECT_LT(worst(0x1p-126F, 3.4e38F, error), 1.1);
    for (const float root : {1.0F, 2.0F, 0.25F}) EXPECT_EQ(rsq(root * root), 1 / root);
    EXPECT_EQ(rsq(0), infinity);
    EXPECT_EQ(rsq(-0.0F), -infinity);
    EXPECT_EQ(rsq(infinity), 0);
    EXPECT_TRUE(std::isnan(rsq(NAN)));
    EXPECT_LE(rsq.operations, 15);
}

TEST(LowerAlu, Exp2) {
    const Lowered exp2("fexp2 %a");
    const auto error = [&](float x) {
        const double exact = std::exp2(double{x});
        return std::fabs(exp2(x) - exact) / ulp(exact) / (3 + 2 * std::fabs(x));
    };
    for (const float sign : {1.0F, -1.0F}) {
        EXPECT_LT(worst(sign * 1e-10F, sign * 0.01F, error), 1);
        EXPECT_LT(worst(sign * 0.01F, sign * 2, error), 1);
    }
    EXPECT_LT(worst(2, 127.999F, error), 1);
    EXPECT_LT(worst(-2, -126, error), 1);
    for (int power = -126; power < 128; ++power) EXPECT_EQ(exp2(power), std::ldexp(1.0F, power));
    for (const float huge : {128.0F, 1e30F, infinity}) {
        EXPECT_EQ(exp2(huge), infinity);
        EXPECT_EQ(exp2(-huge), 0);
    }
    EXPECT_TRUE(std::isnan(exp2(NAN)));
    EXPECT_LE(exp2.operations, 12);
}

TEST(LowerAlu, Log2) {
    const Lowered log2("flog2 %a");
    const auto error = [&](float x) { return std::fabs(log2(x) - std::log2(double{x})); };
    const auto ulps = [&](float x) { return error(x) / ulp(std::log2(double{x})); };
    EXPECT_LT(worst(0.5F, 2, error), 0x1p-22);
    EXPECT_LT(worst(2, 8, ulps), 2);
    EXPECT_LT(worst(0.125F, 0.5F, ulps), 2);
    EXPECT_LT(worst(0x1p-126F, 0.125F, ulps), 2);
    EXPECT_LT(worst(8, 3.4e38F, ulps), 2);
    for (int power = -126; power < 128; ++power) EXPECT_EQ(log2(std::ldexp(1.0F, power)), power);
    EXPECT_EQ(log2(0), -infinity);
    EXPECT_EQ(log2(infinity), infinity);
    EXPECT_TRUE(std::isnan(log2(NAN)));
    EXPECT_LE(log2.operations, 18);
}

TEST(LowerAlu, Pow) {
    const Lowered pow("fpow %a %b");
    for (const float y : {2.2F, 0.45F, -3.0F, 0.5F, 2.5F, 10.0F}) {
        const Lowered fixed("fpow %a " + std::to_string(y));
        for (const Lowered* version : {&pow, &fixed}) {
            const auto error = [&](float x) { return std::fabs((*version)(x, y) / std::pow(double{x}, y) - 1); };
            EXPECT_LT(worst(0.01F, 100, error), 0x1p-21 * (1 + std::fabs(y))) << y;
            EXPECT_EQ((*version)(1, y), 1);
            EXPECT_EQ((*version)(0, y), y > 0 ? 0 : infinity);
        }
    }
    EXPECT_EQ(pow(0, 0), 1);
    EXPECT_EQ(Lowered("fpow %a 100.0")(0.4F), 0) << "not a denormal";
    EXPECT_EQ(Lowered("fpow %a 4.0").operations, 2);
}

TEST(LowerAlu, SineAndCosine) {
    const Lowered sin("fsin %a"), cos("fcos %a");
    const auto error = [&](float x) {
        return std::max(std::fabs(sin(x) - std::sin(double{x})), std::fabs(cos(x) - std::cos(double{x})));
    };
    EXPECT_LT(worst(0.01F, 3.2F, error), 0x1p-22);
    EXPECT_LT(worst(-0.01F, -10000, error), 0x1p-21);
    EXPECT_LE(worst(1, 3e38F, [&](float x) { return std::max(std::fabs(sin(x)), std::fabs(cos(x))); }), 1);
    EXPECT_EQ(sin(1e-20F), 1e-20F);
    EXPECT_EQ(cos(0), 1);
    EXPECT_TRUE(std::isnan(sin(infinity)) && std::isnan(cos(NAN)));
    EXPECT_LE(sin.operations, 14);
    EXPECT_LE(cos.operations, 13);
}

}  // namespace
}  // namespace tepui::passes
