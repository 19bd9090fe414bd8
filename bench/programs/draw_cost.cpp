// Prints the renderer, and then the CPU nanoseconds of a draw after each kind of state change. bench/draws runs it.
// An argument names the one kind to measure, for a profiler.
#include <algorithm>
#include <string_view>

#include "gl.h"

namespace {

constexpr int draws_between_clocks = 1000, rounds = 9;
constexpr double round_nanoseconds = 1e7;

GLuint programs[2], textures[2], buffers[2], arrays[2], framebuffers[2];

GLuint make_program(const char* fragment) {
    const char* const vertex = R"(#version 330
        layout(location = 0) in vec4 position;
        layout(location = 1) in vec2 place;
        uniform Block { mat4 transform; };
        out vec2 uv;
        void main() { gl_Position = transform * position; uv = place; })";
    return bench::link({{GL_VERTEX_SHADER, vertex}, {GL_FRAGMENT_SHADER, fragment}});
}

void make_objects() {
    programs[0] = make_program(R"(#version 330
        uniform sampler2D image; uniform vec4 tint; in vec2 uv; out vec4 color;
        void main() { color = texture(image, uv) * tint; })");
    programs[1] = make_program(R"(#version 330
        uniform sampler2D image; uniform vec4 tint; in vec2 uv; out vec4 color;
        void main() { color = texture(image, uv) + tint; })");
    glGenTextures(2, textures);
    glGenBuffers(2, buffers);
    glGenVertexArrays(2, arrays);
    glGenFramebuffers(2, framebuffers);
    for (int i = 0; i < 2; ++i) {
        GLuint target = 0;
        glGenRenderbuffers(1, &target);
        glBindRenderbuffer(GL_RENDERBUFFER, target);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, 256, 256);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[i]);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target);
        glBindTexture(GL_TEXTURE_2D, textures[i]);
        glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 64, 64);
        glBindVertexArray(arrays[i]);
        for (const GLenum use : {GL_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER}) glBindBuffer(use, buffers[i]);
        glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffers[i]);
        glBufferData(GL_ARRAY_BUFFER, 256, nullptr, GL_STATIC_DRAW);
        for (GLuint attribute = 0; attribute < 2; ++attribute) {
            glVertexAttribPointer(attribute, 3, GL_FLOAT, GL_FALSE, 0, nullptr);
            glEnableVertexAttribArray(attribute);
        }
    }
    glViewport(0, 0, 256, 256);
    glUseProgram(programs[0]);
}

struct Change {
    const char* name;
    void (*apply)(int which);  // 0 and 1 by turns
};

constexpr Change changes[] = {
    {"nothing", [](int) {}},
    {"uniform",
     [](int which) {
         static const GLint tint = glGetUniformLocation(programs[0], "tint");
         glUniform4f(tint, static_cast<float>(which), 0, 0, 0);
     }},
    {"uniform buffer", [](int which) { glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffers[which]); }},
    {"texture", [](int which) { glBindTexture(GL_TEXTURE_2D, textures[which]); }},
    {"vertex array", [](int which) { glBindVertexArray(arrays[which]); }},
    {"blending", [](int which) { (which ? glDisable : glEnable)(GL_BLEND); }},
    {"program", [](int which) { glUseProgram(programs[which]); }},
    {"framebuffer", [](int which) { glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[which]); }},
};

// Of all threads, submissions included.
double cpu_nanoseconds() { return 1e6 * bench::milliseconds(CLOCK_PROCESS_CPUTIME_ID); }

double measure(const Change& change) {
    double times[rounds];
    for (double& time : times) {
        const double start = cpu_nanoseconds();
        int draws = 0;
        do {
            for (int i = 0; i < draws_between_clocks; ++i, ++draws) {
                change.apply(i % 2);
                glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_SHORT, nullptr);
            }
        } while (cpu_nanoseconds() - start < round_nanoseconds);
        glFlush();
        time = (cpu_nanoseconds() - start) / draws;
    }
    std::ranges::sort(times);
    return times[rounds / 2];
}

}  // namespace

int main(int argc, char** argv) {
    bench::start(EGL_OPENGL_API, 3, 3);
    make_objects();
    for (const Change& change : changes)
        if (argc < 2 || std::string_view(argv[1]) == change.name) std::printf("%s\t%f\n", change.name, measure(change));
    return glGetError() == GL_NO_ERROR ? 0 : 1;
}
