// Whatever becomes of the shader cache, the pixels are right.
#include <sys/resource.h>

#include <filesystem>
#include <fstream>

#include "guest.h"

namespace tepui::test {
namespace {

namespace fs = std::filesystem;

pid_t start_with_cache(const fs::path& folder, const std::function<void()>& prepare = [] {}) {
    return spawn([&] {
        setenv("TEPUI_CACHE_DIR", folder.c_str(), 1);
        setenv("MESA_SHADER_CACHE_DIR", folder.c_str(), 1);
        setenv("TEPUI_TIER", "compile", 1);
        prepare();
        for (int variant = 0; variant < 3; ++variant) render_in_new_context(variant);
    });
}

std::vector<fs::path> files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
        if (entry.is_regular_file()) files.push_back(entry);
    return files;
}

TEST(Cache, IsWrittenByTwoProcessesAtOnceAndKeptPrivate) {
    const ScratchFolder folder;
    const pid_t first = start_with_cache(folder.path / "cache"), second = start_with_cache(folder.path / "cache");
    EXPECT_EQ(outcome_of(first) + outcome_of(second), "");
    EXPECT_FALSE(files_in(folder.path).empty());
    EXPECT_EQ(fs::status(folder.path / "cache").permissions(), fs::perms::owner_all);
}

TEST(Cache, MayBeCutShortOrCorrupt) {
    const ScratchFolder folder;
    EXPECT_EQ(outcome_of(start_with_cache(folder.path)), "");
    for (const bool cut : {false, true}) {
        const std::vector<fs::path> files = files_in(folder.path);
        ASSERT_FALSE(files.empty());
        for (const fs::path& file : files) {
            const size_t half = fs::file_size(file) / 2;
            if (cut) fs::resize_file(file, half);
            if (!cut) std::fstream(file).seekp(static_cast<std::streamoff>(half)) << "damaged!";
        }
        EXPECT_EQ(outcome_of(start_with_cache(folder.path)), "");
    }
}

TEST(Cache, MayBeImpossibleToWrite) { EXPECT_EQ(outcome_of(start_with_cache("/proc/self/cache")), ""); }

// A write beyond the limit raises SIGXFSZ. The limit would also refuse a simulator its buffers.
TEST(Cache, MayBeFull) {
    if (is_simulated()) GTEST_SKIP();
    const ScratchFolder folder;
    const rlimit limit{100, 100};
    EXPECT_EQ(outcome_of(start_with_cache(folder.path, [&] { setrlimit(RLIMIT_FSIZE, &limit); })), "");
}

}  // namespace
}  // namespace tepui::test
