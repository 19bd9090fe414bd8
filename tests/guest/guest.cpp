#include "guest.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <utility>

extern "C" [[gnu::visibility("default")]] int __lsan_is_turned_off() { return !tepui::test::checks_leaks; }

namespace tepui::test {

bool checks_leaks = true;

pid_t spawn(const std::function<void()>& program) {
    const char* const patience = getenv("TEST_SECONDS");
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child != 0) return child;
    // The child of a case inherits its threads' memory, but not the stacks that point to it.
    static bool is_case = false;
    checks_leaks = !std::exchange(is_case, true);
    alarm(patience ? std::stoi(patience) : 200);
    try {
        program();
    } catch (const std::exception& error) {
        ADD_FAILURE() << error.what();
    }
    std::exit(testing::Test::HasFailure());
}

std::string outcome_of(pid_t child) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return std::strerror(errno);
    if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status));
    return WEXITSTATUS(status) == 0 ? "" : "it failed";
}

void render(int variant) {
    const GLuint program = make_program("in vec2 uv; out vec4 color; void main() { color = vec4(" +
                                        std::to_string(variant % 256) + ".0 / 255.0, step(0.5, uv.x), 0.2, 1); }");
    glUseProgram(program);
    draw_quad();
    EXPECT_EQ(read_pixel(Context::size - 1, 0), (Pixel{static_cast<uint8_t>(variant), 255, 51, 255}));
    glUseProgram(0);
    glDeleteProgram(program);
}

void render_in_new_context(int variant) {
    const Context context(Api::es);
    render(variant);
}

ScratchFolder::ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "tepui-guest-XXXXXX";
    if (!mkdtemp(name.data())) throw std::runtime_error(name + ": " + std::strerror(errno));
    path = name;
}

bool is_simulated() { return getenv("TEPUI_SIM") != nullptr; }

}  // namespace tepui::test
