#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <vector>

#include "../host.h"
#include "util/arena.h"
#include "util/arithmetic.h"
#include "util/result.h"
#include "util/thread_pool.h"

namespace tepui {
namespace {

TEST(CheckedSize, RemembersAnOverflow) {
    EXPECT_EQ((CheckedSize(3) * 4 + 5).value(), 17U);
    EXPECT_FALSE((CheckedSize(1ULL << 63) * 2 * 0 + 1).value());
    EXPECT_FALSE(range_fits(~0ULL, 2, 10));
}

TEST(Result, TryHandsOnAReferenceOrTheError) {
    int counter = 0;
    const auto find = [&](bool exists) -> Result<int&> {
        if (!exists) return Failure{"missing"};
        return counter;
    };
    const auto increment = [&](bool exists) -> Result<void> {
        ++TRY(find(exists));
        return {};
    };
    EXPECT_TRUE(increment(true));
    EXPECT_EQ(increment(false).error().message, "missing");
    EXPECT_EQ(counter, 1);
}

TEST(Arena, RepeatsAJobWithoutGrowing) {
    Arena arena;
    const auto job = [&] {
        arena.reset();
        for (int i = 0; i < 1000; ++i) arena.allocate(1000, 16);
        return arena.bytes();
    };
    job();
    const size_t settled = job();
    EXPECT_EQ(job(), settled);
}

bool runs_each_task_once() {
    std::vector<int> runs(10000);
    parallel_for(runs.size(), [&](size_t index, unsigned thread) { runs[index] += thread < thread_count() ? 1 : 2; });
    return runs == std::vector<int>(runs.size(), 1);
}

TEST(ThreadPool, RunsEachTaskOnce) {
    for (int i = 0; i < 100; ++i) ASSERT_TRUE(runs_each_task_once());
}

TEST(ThreadPool, ThrowsInTheCaller) {
    const auto task = [](size_t index, unsigned /*thread*/) {
        if (index == 900) throw std::bad_alloc();
    };
    EXPECT_THROW(parallel_for(1000, task), std::bad_alloc);
    EXPECT_TRUE(runs_each_task_once());
}

TEST(ThreadPool, WorksInAForkedChild) {
    if (test::is_emulated()) GTEST_SKIP();
    ASSERT_TRUE(runs_each_task_once());
    const pid_t child = fork();
    if (child == 0) _exit(runs_each_task_once() ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace tepui
