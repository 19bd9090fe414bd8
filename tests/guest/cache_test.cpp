// Whatever becomes of the shader cache, the pixels are right.
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>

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

// Without its capabilities, root too heeds permissions.
TEST(Cache, MayBeReadOnly) {
    const ScratchFolder folder;
    EXPECT_EQ(outcome_of(start_with_cache(folder.path)), "");
    fs::remove(files_in(folder.path).at(0));
    const auto change_permissions = [&](fs::perm_options change) {
        fs::permissions(folder.path, fs::perms::owner_write, change);
        for (const fs::path& path : fs::recursive_directory_iterator(folder.path))
            fs::permissions(path, fs::perms::owner_write, change);
    };
    const auto drop_capabilities = [] {
        __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
        const __user_cap_data_struct none[2]{};
        ASSERT_EQ(syscall(SYS_capset, &header, none), 0);
    };
    change_permissions(fs::perm_options::remove);
    EXPECT_EQ(outcome_of(start_with_cache(folder.path, drop_capabilities)), "");
    change_permissions(fs::perm_options::add);
}

// Each entry gives way to an old file that is larger than a whole cache, if only on paper.
TEST(Cache, IsBoundedInSize) {
    constexpr size_t huge = size_t{2} << 30;
    const ScratchFolder folder;
    EXPECT_EQ(outcome_of(start_with_cache(folder.path)), "");
    for (const fs::path& file : files_in(folder.path)) {
        if (file.parent_path() == folder.path) continue;
        const fs::path old = file.string() + "0";
        fs::rename(file, old);
        fs::resize_file(old, huge);
        fs::last_write_time(old, fs::last_write_time(old) - std::chrono::hours(1));
    }
    EXPECT_EQ(outcome_of(start_with_cache(folder.path)), "");
    ASSERT_FALSE(files_in(folder.path).empty());
    for (const fs::path& file : files_in(folder.path)) EXPECT_LT(fs::file_size(file), huge);
}

TEST(Cache, MayBeImpossibleToWrite) { EXPECT_EQ(outcome_of(start_with_cache("/proc/self/cache")), ""); }

// A write beyond the limit raises SIGXFSZ. The limit would also refuse a simulator its buffers.
TEST(Cache, MayBeFull) {
    if (is_simulated()) GTEST_SKIP();
    const ScratchFolder folder;
    for (const rlimit limit : {rlimit{100, 100}, rlimit{0, 0}})
        EXPECT_EQ(outcome_of(start_with_cache(folder.path, [&] { setrlimit(RLIMIT_FSIZE, &limit); })), "");
}

GUEST(Cache, GarbageIsNoProgramBinary) {
    const Context context(Api::es);
    const GLuint original = make_program("out vec4 c; void main() { c = vec4(1); }"), copy = glCreateProgram();
    std::vector<char> whole(1 << 20);
    GLsizei size = 0;
    GLenum format = 0;
    glGetProgramBinary(original, std::ssize(whole), &size, &format, whole.data());
    const auto loads = [&](const std::vector<char>& binary, GLsizei length) {
        GLint linked = GL_FALSE;
        glProgramBinary(copy, format, binary.data(), length);
        glGetProgramiv(copy, GL_LINK_STATUS, &linked);
        return linked == GL_TRUE;
    };
    ASSERT_TRUE(loads(whole, size));
    std::vector<char> garbage(whole.begin(), whole.begin() + size);
    for (GLsizei kept = size - 1; kept >= 0; --kept) {
        garbage[kept] = static_cast<char>(~garbage[kept]);
        ASSERT_FALSE(loads(whole, kept) || loads(garbage, size)) << kept;
    }
    render();
}

}  // namespace
}  // namespace tepui::test
