// What a program shares among its threads.
#include <atomic>
#include <thread>

#include "guest.h"

namespace tepui::test {
namespace {

GUEST(Sharing, ThreadsOfOneGroupCompileAndDraw) {
    const Context owner(Api::es);
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
        threads.emplace_back([&owner, thread] {
            const Context context(Api::es, &owner);
            for (int i = 0; i < 10; ++i) render(thread + i);
        });
    }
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
