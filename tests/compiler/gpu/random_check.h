// The test that every GPU back end must pass: random programs give what the IR's evaluator does.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "compiler/passes/passes.h"
#include "random_program.h"

namespace tepui::ir {

// run(program) compiles and dispatches it, and returns storage buffer 1. It may throw, or fail the test itself. Odd
// seeds are optimised on SSA first. Each call takes new seeds, so `--gtest_repeat=N` tries N times as many programs.
template <class Run>
void check_random_programs(unsigned count, unsigned width, const Run& run) {
    static unsigned next_seed = 0;
    for (; count > 0 && !testing::Test::HasFailure(); --count) {
        const unsigned seed = next_seed++;
        SCOPED_TRACE(testing::Message() << "random_program(" << seed << ", " << width << ")");
        RandomProgram program = random_program(seed, width);
        if (seed % 2 == 1) passes::optimize(program.shader.function);
        const std::vector<uint32_t> output = run(program);
        ASSERT_EQ(output.size(), program.expected.size());
        const size_t words = output.size() / program.shader.workgroup_size[0];
        for (size_t i = 0; i < output.size(); ++i)
            ASSERT_EQ(output[i], program.expected[i]) << "in word " << i % words << " of lane " << i / words;
    }
}

// In the pattern, ? is any one character.
inline bool contains(std::string_view text, std::string_view pattern) {
    return !std::ranges::search(text, pattern, [](char a, char b) { return a == b || b == '?'; }).empty();
}

}  // namespace tepui::ir
