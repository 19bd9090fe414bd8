// What programs do to their own process.
#include <linux/filter.h>
#include <linux/seccomp.h>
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
#include <thread>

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

ptrdiff_t entries_of(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

size_t resident_pages() {
    size_t total = 0, resident = 0;
    std::ifstream("/proc/self/statm") >> total >> resident;
    return resident;
}

GUEST(Process, AForkedChildMakesANewContext) {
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

GUEST(Process, MayNotCreateThreads) {
    if (is_simulated()) render_in_new_context();  // the simulator needs one
    refuse(SYS_clone3, EAGAIN);
    refuse(SYS_clone, EAGAIN);
    render_much();
}

GUEST(Process, MayNotMapExecutableMemory) {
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
    setenv("TEPUI_TIER", "compile", 1);
    cycles(20);
    const ptrdiff_t threads = entries_of("/proc/self/task"), descriptors = entries_of("/proc/self/fd");
    const size_t pages = resident_pages();
    cycles(200);
    EXPECT_LE(entries_of("/proc/self/task"), threads);
    EXPECT_LE(entries_of("/proc/self/fd"), descriptors);
    EXPECT_LT(resident_pages(), pages + 200);
}

GUEST(Sharing, ObjectsAreDeletedWhileOtherThreadsDrawWithThem) {
    const Context owner(Api::es);
    const GLuint program = make_program("uniform sampler2D t; out vec4 c; void main() { c = texture(t, vec2(0)); }");
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &green);
    glFinish();

    std::atomic<int> bound = 0;
    std::vector<std::jthread> users;
    users.reserve(3);
    for (int i = 0; i < 3; ++i) {
        users.emplace_back([&] {
            const Context context(Api::es, &owner);
            glUseProgram(program);
            glBindTexture(GL_TEXTURE_2D, texture);
            ++bound;
            for (int frame = 0; frame < 50; ++frame) {
                clear_to(red);
                draw_quad();
                EXPECT_EQ(read_pixel(0, 0), green);
            }
        });
    }
    while (bound < 3) std::this_thread::yield();
    glDeleteTextures(1, &texture);
    glDeleteProgram(program);
    for (int i = 0; i < 20; ++i) render(i);
}

}  // namespace
}  // namespace tepui::test
