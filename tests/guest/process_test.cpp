// What programs do to their own process.
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <atomic>
#include <cfenv>
#include <clocale>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <thread>

#include "../host.h"
#include "footprint.h"
#include "guest.h"

namespace tepui::test {
namespace {

// From now on the system call fails, if its third argument has one of `bits`, or always.
void refuse(unsigned number, int error, unsigned bits = 0) {
    sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, static_cast<uint8_t>(bits != 0)),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | static_cast<unsigned>(error)),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    const sock_fprog filter{std::size(steps), steps};
    ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
    ASSERT_EQ(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter), 0);
}

// Large enough for every thread to have work, and for long enough that compiled code arrives.
void render_much() {
    const Context context(Api::es);
    GLuint framebuffer = 0, color = 0;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &color);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, color);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 256, 256);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, color);
    glViewport(-128, 0, 256, 256);
    for (int i = 0; i < (is_simulated() ? 3 : 30); ++i) render(i % 3);
}

GUEST_IF(!is_emulated(), Process, AForkedChildMakesANewContext) {
    render_much();
    const Context parents(Api::es);
    EXPECT_EQ(outcome_of(spawn([] { render_much(); })), "");
    render();
}

GUEST(Process, ChildrenExitWhileTheParentRenders) {
    std::jthread renderer([](const std::stop_token& stop) {
        for (int i = 0; i < 3 || !stop.stop_requested(); ++i) render_in_new_context(i);
    });
    render_in_new_context();
    for (int i = 0; i < 20; ++i) EXPECT_EQ(outcome_of(spawn([] {})), "");
}

GUEST(Process, RendersAndTearsDownAtExit) {
    std::atexit([] {
        render_much();
        eglTerminate(display());
        if (testing::Test::HasFailure()) _exit(1);
    });
    render_much();
}

// libglvnd frees its dispatch table at exit, whoever the vendor is. So the thread renders within one long call, and an
// error at its start tells when it has begun.
GUEST(Process, ExitsWhileAnotherThreadRenders) {
    static std::atomic<bool> started;
    std::thread([] {
        const Context context(Api::compatibility);
        render();
        glNewList(1, GL_COMPILE);
        glEnable(GL_NONE);
        for (int i = 0; i < 5000; ++i) {
            glRectf(-1, -1, 1, 1);
            glCopyPixels(0, 0, 4, 4, GL_COLOR);
        }
        glEndList();
        glEnable(GL_DEBUG_OUTPUT);
        glDebugMessageCallback(
            [](GLenum, GLenum, GLuint, GLenum, GLsizei, const char*, const void*) { started = true; }, nullptr);
        glCallList(1);
        for (;;) pause();
    }).detach();
    while (!started) std::this_thread::yield();
    usleep(2000);
}

GUEST_IF(!is_emulated(), Process, MayNotCreateThreads) {
    if (is_simulated()) render_in_new_context();  // the simulator needs one
    checks_leaks = false;                         // and so does the sanitizer
    refuse(SYS_clone3, EAGAIN);
    refuse(SYS_clone, EAGAIN);
    render_much();
}

GUEST_IF(!is_emulated(), Process, MayNotMapExecutableMemory) {
    display();
    refuse(SYS_mmap, EACCES, PROT_EXEC);
    refuse(SYS_mprotect, EACCES, PROT_EXEC);
    render_much();
}

GUEST(Process, RoundsUpAndTrapsOnFloats) {
    std::fesetround(FE_UPWARD);
    const int traps = feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW) == -1 ? 0 : fegetexcept();
    render_much();
    const Context context(Api::es);
    glUseProgram(make_program(R"(uniform float zero;
        out vec4 color;
        void main() { color = vec4(1.0 / zero, sqrt(zero - 1.0) * 0.0, 1.0 / 0.0, exp(zero + 1e9)); })"));
    draw_quad();
    EXPECT_EQ(read_pixel(0, 0).r, 255);
    EXPECT_EQ(std::fegetround(), FE_UPWARD);
    EXPECT_EQ(fegetexcept(), traps);
}

GUEST(Process, WritesDecimalsWithAComma) {
    const ScratchFolder folder;
    std::ofstream(folder.path / "source")
        << "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n";
    setenv("LOCPATH", folder.path.c_str(), 1);
    // It complains of the categories that are missing.
    static_cast<void>(!std::system(R"(localedef -c -i "$LOCPATH/source" "$LOCPATH/comma" 2>/dev/null)"));
    ASSERT_TRUE(std::setlocale(LC_NUMERIC, "comma"));
    ASSERT_EQ(std::to_string(0.5), "0,500000");
    setenv("TEPUI_TIER", "compile", 1);
    render_in_new_context();
}

GUEST(Process, IsStormedBySignals) {
    struct sigaction action{};  // without SA_RESTART
    action.sa_handler = [](int) {};
    sigaction(SIGUSR1, &action, nullptr);
    const std::jthread storm([target = pthread_self()](const std::stop_token& stop) {
        for (; !stop.stop_requested(); usleep(50)) pthread_kill(target, SIGUSR1);
    });
    setenv("TEPUI_TIER", "compile", 1);
    render_much();
}

GUEST(Process, WaitsForAllItsChildren) {
    setenv("TEPUI_TIER", "compile", 1);
    render_much();
    EXPECT_EQ(waitpid(-1, nullptr, __WALL), -1);
    EXPECT_EQ(errno, ECHILD);
}

GUEST(Process, DoesNotGrowOverHundredsOfDisplays) {
    const auto cycles = [](int count) {
        for (int i = 0; i < count; ++i) {
            render_in_new_context(i % 2);
            eglTerminate(display());
        }
    };
    if (!is_emulated()) setenv("TEPUI_TIER", "compile", 1);  // where LLVM would take minutes
    cycles(20);
    EXPECT_EQ(lasting_growth([&] { cycles(200); }), "");
}

std::filesystem::path beside_this_program(const char* name) {
    return std::filesystem::path(reinterpret_cast<const char*>(getauxval(AT_EXECFN))).replace_filename(name);
}

TEST(Process, DoesNotGrowOverHundredsOfDlopens) {
    const ScratchFolder cache;
    const pid_t loader = spawn([&] {
        setenv("TEPUI_CACHE_DIR", cache.path.c_str(), 1);
        setenv("TEPUI_TIER", "compile", 1);
        execl(beside_this_program("loader").c_str(), "loader", nullptr);
        FAIL() << "the loader does not start";
    });
    EXPECT_EQ(outcome_of(loader), "");
}

GUEST(Process, HasAnotherLlvm) {
    ASSERT_TRUE(dlopen(beside_this_program("libother_llvm.so").c_str(), RTLD_NOW | RTLD_GLOBAL));
    setenv("TEPUI_TIER", "compile", 1);
    render_much();
}

// The children whose state, in /proc/PID/stat, is one of these letters.
std::vector<pid_t> children(std::string_view states) {
    std::vector<pid_t> found;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        std::string line;
        std::getline(std::ifstream(entry.path() / "stat"), line);
        char state = 0;
        pid_t parent = 0;
        std::istringstream(line.substr(line.rfind(')') + 1)) >> state >> parent;
        if (parent == getpid() && states.find(state) != states.npos) found.push_back(std::stoi(line));
    }
    return found;
}

// A subreaper adopts the compile process, and so can tell it from everybody else's. It runs only when it has a job.
GUEST(Process, HasItsCompileProcessKilledInMidJob) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    setenv("TEPUI_TIER", "compile", 1);
    const Context context(Api::es);
    render();
    if (children("RS").empty()) return;

    std::atomic<int> kills = 0;
    const std::jthread killer([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); usleep(500)) {
            for (const pid_t helper : children("R")) {
                kill(helper, SIGKILL);
                waitpid(helper, nullptr, 0);
                ++kills;
            }
        }
    });
    for (int variant = 1; variant < 10 || kills == 0; ++variant) render(variant);
}

}  // namespace
}  // namespace tepui::test
