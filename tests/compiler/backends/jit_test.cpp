// The compile process as a guest in its host, and the disk cache.
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "../../host.h"
#include "compiler/llvm/helper/compiler.h"
#include "compiler/llvm/jit.h"
#include "compiler/passes/kernel.h"
#include "harness.h"
#include "util/disk_cache.h"

namespace tepui::test {
namespace {

namespace fs = std::filesystem;

std::shared_ptr<const jit::Code> compile_store(int32_t word, jit::Urgency urgency = jit::Urgency::now) {
    KernelBuilder kernel;
    store_block(kernel.memory, 0, kernel.constant(word));
    passes::lower_kernel(kernel.function);
    return jit::compile("store", kernel.function, {sizeof(Item)}, urgency);
}

bool stores(const jit::Code& code, uint32_t word) {
    uint32_t memory[lanes] = {};
    const Item item{};
    if (code.entry()) code.entry()(memory, &item, 1, nullptr);
    return memory[lanes - 1] == word;
}

// Runs `body` in a child of its own, which begins without a helper.
template <class Body>
void in_child(Body body) {
    const pid_t child = fork();
    if (child == 0) {
        body();
        std::fflush(stdout);
        _exit(testing::Test::HasFailure());
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
}

// A subreaper adopts the helper, which is how a test gets to know it.
void adopt_helpers() { prctl(PR_SET_CHILD_SUBREAPER, 1); }
pid_t adopted_helper() {
    pid_t helper = 0;
    std::ifstream("/proc/thread-self/children") >> helper;
    return helper;
}

struct TemporaryDirectory {
    TemporaryDirectory() { EXPECT_NE(mkdtemp(path.data()), nullptr); }
    ~TemporaryDirectory() { fs::remove_all(path); }

    std::vector<fs::path> files() const {
        std::vector<fs::path> found;
        for (const auto& entry : fs::recursive_directory_iterator(path))
            if (entry.is_regular_file()) found.push_back(entry.path());
        return found;
    }

    std::string path = testing::TempDir() + "tepui-test-XXXXXX";
};

class Jit : public testing::Test {
    void SetUp() override {
#ifdef __x86_64__
        if (host_isa() == Isa::baseline) GTEST_SKIP() << "compiled code needs AVX2";
#endif
    }
};

TEST_F(Jit, IsAvailable) {
    const Result<void> available = jit::check_available();
    EXPECT_TRUE(available) << available.error().message;
}

TEST_F(Jit, CompilesInTheBackgroundAndSharesTheCode) {
    const auto code = compile_store(1, jit::Urgency::background);
    for (int tries = 0; tries < 6000 && !code->entry(); ++tries) usleep(10'000);
    EXPECT_TRUE(stores(*code, 1));
    EXPECT_EQ(compile_store(1), code);
    EXPECT_NE(compile_store(2), code);
}

TEST_F(Jit, IsNoChildOfItsHost) {
    if (test::is_emulated()) GTEST_SKIP();
    in_child([] {
        sigset_t signals;
        sigemptyset(&signals);
        sigaddset(&signals, SIGCHLD);
        sigprocmask(SIG_BLOCK, &signals, nullptr);
        EXPECT_TRUE(stores(*compile_store(3), 3));
        EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
        sigpending(&signals);
        EXPECT_FALSE(sigismember(&signals, SIGCHLD));
    });
}

TEST_F(Jit, InheritsNothingAndEndsWithItsHost) {
    if (test::is_emulated()) GTEST_SKIP();
    in_child([] {
        adopt_helpers();
        in_child([] { EXPECT_TRUE(stores(*compile_store(4), 4)); });
        int status = -1;
        EXPECT_GT(wait(&status), 0);
        EXPECT_EQ(status, 0);

        ASSERT_GT(dup(STDOUT_FILENO), 0);
        compile_store(4);
        const fs::directory_iterator descriptors("/proc/" + std::to_string(adopted_helper()) + "/fd");
        EXPECT_EQ(std::distance(begin(descriptors), end(descriptors)), 3);
    });
}

TEST_F(Jit, SurvivesItsHelper) {
    if (test::is_emulated()) GTEST_SKIP();
    in_child([] {
        adopt_helpers();
        const auto before = compile_store(5);
        const pid_t helper = adopted_helper();
        ASSERT_GT(helper, 0);
        kill(helper, SIGKILL);
        waitpid(helper, nullptr, 0);
        EXPECT_EQ(compile_store(6)->entry(), nullptr);
        EXPECT_TRUE(stores(*compile_store(7), 7));
        EXPECT_TRUE(stores(*before, 5));
    });
}

TEST_F(Jit, SaysWhyItCannotStart) {
    if (test::is_sanitized()) GTEST_SKIP();
    in_child([] {
        const rlimit none{};
        setrlimit(RLIMIT_NOFILE, &none);
        const Result<void> available = jit::check_available();
        ASSERT_FALSE(available);
        EXPECT_NE(available.error().message.find("Too many open files"), std::string::npos);
    });
}

TEST_F(Jit, MapsCachedCodeWithoutTheHelper) {
    if (test::is_emulated()) GTEST_SKIP();
    const TemporaryDirectory cache;
    for (bool warm : {false, true}) {
        in_child([&] {
            setenv("TEPUI_CACHE_DIR", cache.path.c_str(), true);
            adopt_helpers();
            EXPECT_TRUE(stores(*compile_store(8), 8));
            EXPECT_EQ(adopted_helper() == 0, warm);
        });
    }
}

TEST(CodeGenerator, LinksNeonCode) {
    for (uint32_t seed = 0; seed < 3; ++seed) {
        ir::Function function = random_kernel(seed);
        passes::lower_kernel(function);
        const Result<jit::Bytes> code = jit::generate_code(function, sizeof(Item), {jit::Target::Kind::neon});
        EXPECT_TRUE(code) << code.error().message;
    }
}

TEST(DiskCache, MissesWhatIsDamagedOrNotPrivate) {
    const TemporaryDirectory directory;
    const DiskCache cache(directory.path + "/made/on/demand");
    const std::vector<std::byte> data(100, std::byte{7});
    const std::function<void(const fs::path&)> damages[] = {
        [](const fs::path& file) { fs::resize_file(file, 90); },
        [](const fs::path& file) { fs::resize_file(file, 0); },
        [](const fs::path& file) { std::fstream(file).seekp(60).put(8); },
        [](const fs::path& file) { fs::permissions(file, fs::perms::others_write, fs::perm_options::add); },
        [](const fs::path& file) { fs::permissions(file.parent_path(), fs::perms::all); },
    };
    for (const auto& damage : damages) {
        cache.store({1, 2}, data);
        EXPECT_EQ(cache.load({1, 2}), data);
        EXPECT_FALSE(cache.load({1, 3}));
        damage(directory.files().at(0));
        EXPECT_FALSE(cache.load({1, 2}));
    }
}

TEST(DiskCache, StaysWithinItsCapacity) {
    const TemporaryDirectory directory;
    constexpr size_t capacity = 1 << 20;
    const DiskCache cache(directory.path, capacity);
    const std::vector<std::byte> data(7000);
    for (uint64_t i = 0; i < 400; ++i) cache.store({i, 0}, data);
    EXPECT_LE(directory.files().size() * data.size(), capacity);
    EXPECT_TRUE(cache.load({399, 0}));
}

}  // namespace
}  // namespace tepui::test
