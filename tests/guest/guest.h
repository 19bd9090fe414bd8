// tepui as a guest in other people's processes. Each case is a small program of its own: it runs in a fresh child of a
// process that has not touched EGL, and ends by exit(), as programs do. It hangs if that takes 200 seconds, or
// TEST_SECONDS.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>

#include "../api/fixture.h"

#define GUEST_IF(condition, suite, name)               \
    void suite##name();                                \
    TEST(suite, name) {                                \
        if (!(condition)) GTEST_SKIP() << #condition;  \
        EXPECT_EQ(outcome_of(spawn(suite##name)), ""); \
    }                                                  \
    void suite##name()
#define GUEST(suite, name) GUEST_IF(true, suite, name)

namespace tepui::test {

pid_t spawn(const std::function<void()>& program);
// Waits for it. Empty if it exited with no failed expectation.
std::string outcome_of(pid_t child);

// Compiles, links and draws in the current context, and expects the right pixel. Each number makes another shader.
void render(int variant = 0);
// The same, in a context of its own.
void render_in_new_context(int variant = 0);

bool is_simulated();

// Whether LeakSanitizer, if the program has it, runs at exit.
extern bool checks_leaks;

struct ScratchFolder {
    ScratchFolder();
    ~ScratchFolder() { std::filesystem::remove_all(path); }

    std::filesystem::path path;
};

}  // namespace tepui::test
