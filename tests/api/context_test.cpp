// Dispatch, errors, names, state queries and KHR_debug.
#include <array>
#include <cfenv>
#include <set>
#include <sstream>
#include <thread>

#include "fixture.h"

namespace tepui::test {
namespace {

using Es = EsTest;
using Core = CoreTest;

std::string get_string(GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); }

std::vector<std::string> take_messages() {
    std::vector<std::string> messages;
    char text[256];
    while (glGetDebugMessageLog(1, sizeof(text), nullptr, nullptr, nullptr, nullptr, nullptr, text))
        messages.emplace_back(text);
    return messages;
}

void insert_message(GLuint id, GLenum severity, const char* text) {
    glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, id, severity, -1, text);
}

TEST_F(Es, NamesItsVersion) {
    EXPECT_TRUE(get_string(GL_VERSION).starts_with("OpenGL ES 3.1 tepui"));
    EXPECT_EQ(get_string(GL_SHADING_LANGUAGE_VERSION), "OpenGL ES GLSL ES 3.10");
}

TEST_F(Es, ListsTheSameExtensionsBothWays) {
    std::set<std::string> listed, indexed;
    std::istringstream words(get_string(GL_EXTENSIONS));
    for (std::string word; words >> word;) listed.insert(word);
    const GLint count = get_integer(GL_NUM_EXTENSIONS);
    for (GLint i = 0; i < count; ++i) indexed.insert(reinterpret_cast<const char*>(glGetStringi(GL_EXTENSIONS, i)));
    EXPECT_EQ(listed, indexed);
    EXPECT_EQ(std::ssize(indexed), count);
    EXPECT_TRUE(listed.contains("GL_KHR_debug"));
    EXPECT_FALSE(listed.contains("GL_ARB_sync"));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glGetStringi(GL_EXTENSIONS, count));
}

TEST_F(Es, RefusesWhatOnlyTheDesktopHas) {
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glPolygonMode(GL_FRONT_AND_BACK, GL_LINE));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glEnable(GL_COLOR_LOGIC_OP));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, get_integer(GL_PROVOKING_VERTEX));
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glCreateShader(GL_GEOMETRY_SHADER));
}

TEST_F(Es, HasNoClipDistances) { EXPECT_EQ(get_integer(GL_MAX_CLIP_DISTANCES), 0); }

TEST_F(Core, AnAliasReachesTheSameState) {
    PROC(glBlendEquationSeparateEXT)(GL_MIN, GL_MAX);
    EXPECT_EQ(get_integer(GL_BLEND_EQUATION_ALPHA), GL_MAX);
}

TEST_F(Core, KeepsTheFirstErrorAndChangesNothing) {
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE, GL_ONE, GL_RED);
    glLineWidth(-1);
    EXPECT_EQ(glGetError(), GLenum{GL_INVALID_ENUM});
    EXPECT_EQ(get_integer(GL_BLEND_SRC_RGB), GL_ONE);
}

TEST_F(Core, ConvertsStateToTheTypeAskedFor) {
    glLineWidth(2.6F);
    EXPECT_EQ(get_integer(GL_LINE_WIDTH), 3);

    glDepthRange(-4, 1);
    std::array<GLint, 2> range{};
    glGetIntegerv(GL_DEPTH_RANGE, range.data());
    EXPECT_EQ(range, (std::array{0, INT32_MAX}));

    GLint64 mask = 0;
    glGetInteger64v(GL_STENCIL_WRITEMASK, &mask);
    EXPECT_EQ(mask, UINT32_MAX);

    GLfloat enabled = 0;
    glGetFloatv(GL_DITHER, &enabled);
    EXPECT_EQ(enabled, 1);
}

TEST_F(Core, KeepsBlendStateByDrawBuffer) {
    glEnable(GL_BLEND);
    glDisablei(GL_BLEND, 2);
    EXPECT_TRUE(glIsEnabledi(GL_BLEND, 7));
    EXPECT_FALSE(glIsEnabledi(GL_BLEND, 2));
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glEnablei(GL_BLEND, 8));
}

TEST_F(Core, IgnoresAndKeepsTheHostsRoundingMode) {
    glDepthRange(0.1, 1);
    GLfloat range[2];
    std::fesetround(FE_DOWNWARD);
    glGetFloatv(GL_DEPTH_RANGE, range);
    const int mode = std::fegetround();
    std::fesetround(FE_TONEAREST);
    EXPECT_EQ(range[0], 0.1F);
    EXPECT_EQ(mode, FE_DOWNWARD);
}

TEST_F(Core, BindsOnlyGeneratedNames) {
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glBindBuffer(GL_ARRAY_BUFFER, 77));
    GLuint name = 0;
    glGenBuffers(1, &name);
    EXPECT_FALSE(glIsBuffer(name));
    glBindBuffer(GL_ARRAY_BUFFER, name);
    EXPECT_TRUE(glIsBuffer(name));
    glDeleteBuffers(1, &name);
    EXPECT_EQ(get_integer(GL_ARRAY_BUFFER_BINDING), 0);
    EXPECT_GL_ERROR(GL_INVALID_OPERATION, glBindBuffer(GL_ARRAY_BUFFER, name));
}

TEST_F(Es, NeverGeneratesANameThatWasChosen) {
    for (const GLuint chosen : {1U, 2U, 0xffffffffU}) glBindBuffer(GL_ARRAY_BUFFER, chosen);
    GLuint name = 0;
    glGenBuffers(1, &name);
    EXPECT_GT(name, 2U);
    EXPECT_TRUE(glIsBuffer(0xffffffff));
}

TEST_F(Es, TellsTheCauseOfAnError) {
    glEnable(GL_DEBUG_OUTPUT);
    EXPECT_GL_ERROR(GL_INVALID_ENUM, glBindBuffer(GL_TEXTURE_2D, 0));
    EXPECT_EQ(take_messages(),
              std::vector<std::string>{"GL_INVALID_ENUM in glBindBuffer: GL_TEXTURE_2D is not a valid buffer target"});
}

TEST_F(Es, ADebugGroupTakesItsFiltersWithIt) {
    glEnable(GL_DEBUG_OUTPUT);
    insert_message(1, GL_DEBUG_SEVERITY_LOW, "low is off at first");
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "group");
    const GLuint muted = 1;
    glDebugMessageControl(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, GL_DONT_CARE, 1, &muted, GL_FALSE);
    insert_message(muted, GL_DEBUG_SEVERITY_HIGH, "muted");
    insert_message(2, GL_DEBUG_SEVERITY_HIGH, "other");
    glPopDebugGroup();
    insert_message(muted, GL_DEBUG_SEVERITY_HIGH, "back");
    EXPECT_EQ(take_messages(), (std::vector<std::string>{"group", "other", "group", "back"}));
    EXPECT_GL_ERROR(GL_STACK_UNDERFLOW, glPopDebugGroup());
}

TEST_F(Es, ADebugCallbackMayCallBack) {
    static GLint seen;
    glEnable(GL_DEBUG_OUTPUT);
    glDebugMessageCallback([](GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar*,
                              const void*) { seen = get_integer(GL_MAJOR_VERSION); },
                           nullptr);
    insert_message(1, GL_DEBUG_SEVERITY_HIGH, "hello");
    EXPECT_EQ(seen, 3);
}

TEST_F(Es, CutsALabelToFit) {
    const GLuint program = glCreateProgram();
    glObjectLabel(GL_PROGRAM, program, -1, "terrain");
    char label[5];
    GLsizei length = 0;
    glGetObjectLabel(GL_PROGRAM, program, sizeof(label), &length, label);
    EXPECT_STREQ(label, "terr");
    EXPECT_EQ(length, 4);
    EXPECT_GL_ERROR(GL_INVALID_VALUE, glObjectLabel(GL_SHADER, program, -1, "wrong kind"));
}

TEST_F(Es, ASyncIsSignalledAndThenGone) {
    GLsync sync = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFinish();
    EXPECT_EQ(glClientWaitSync(sync, 0, 0), GLenum{GL_ALREADY_SIGNALED});
    glDeleteSync(sync);
    EXPECT_EQ(glClientWaitSync(sync, 0, 0), GLenum{GL_WAIT_FAILED});
    EXPECT_EQ(glGetError(), GLenum{GL_INVALID_VALUE});
}

TEST_F(Es, ThreadsOfOneShareGroupGetDifferentNames) {
    std::array<std::vector<GLuint>, 2> names{std::vector<GLuint>(500), std::vector<GLuint>(500)};
    const auto generate = [](std::vector<GLuint>& list) {
        for (GLuint& name : list) glGenBuffers(1, &name);
    };
    std::thread other([&] {
        const Context second(Api::es, &context);
        generate(names[1]);
    });
    generate(names[0]);
    other.join();
    std::set<GLuint> all(names[0].begin(), names[0].end());
    all.insert(names[1].begin(), names[1].end());
    EXPECT_EQ(all.size(), 1000U);
}

}  // namespace
}  // namespace tepui::test
