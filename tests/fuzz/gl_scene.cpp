#include "gl_scene.h"

#include <algorithm>
#include <map>

#include "egl/driver.h"
#include "fuzz.h"
#include "util/options.h"

namespace tepui::fuzzing {
namespace {

constexpr size_t first_legacy = 5, es_header = 7, desktop_header = 8;
constexpr std::string_view strings[] = {
    R"(layout(location = 0) in vec4 position;
    layout(location = 1) in vec4 tint;
    uniform Block { vec4 shifts[3]; };
    out vec4 shade;
    void main() { gl_Position = position + shifts[gl_InstanceID]; gl_PointSize = tint.x + 2.0; shade = tint; })",

    R"(uniform sampler2D image;
    uniform vec4 colors[2];
    uniform int pick;
    uniform mat2 turn;
    in vec4 shade;
    out vec4 color;
    void main() { color = texture(image, turn * shade.xy + gl_PointCoord) + colors[pick]; })",

    R"(layout(binding = 1) uniform samplerCube cube;
    layout(binding = 2) uniform highp sampler2DArrayShadow layers;
    layout(binding = 3) uniform highp isampler3D volume;
    in vec4 shade;
    out vec4 color[2];
    void main() {
        color[0] = textureLod(cube, shade.xyz, shade.w) * texture(layers, shade);
        color[1] = vec4(texelFetch(volume, ivec3(shade), int(shade.w)));
        gl_FragDepth = shade.x;
    })",

    R"(layout(local_size_x = 1) in;
    layout(binding = 0) buffer Block { uint words[]; };
    layout(binding = 0) uniform atomic_uint counter;
    layout(binding = 0, rgba8) writeonly uniform highp image2D image;
    void main() { imageStore(image, ivec2(words[words[0]]++, atomicCounterIncrement(counter)), vec4(1)); })",

    R"(layout(triangles) in;
    layout(points, max_vertices = 2) out;
    uniform samplerBuffer image;
    void main() { gl_Position = texelFetch(image, gl_PrimitiveIDIn); gl_Layer = gl_PrimitiveIDIn; EmitVertex(); })",

    "void main() { gl_Position = ftransform(); gl_FrontColor = gl_Color; gl_TexCoord[0] = gl_LightSource[1].diffuse; }",
    "void main() { gl_FragColor = gl_Color * gl_TexCoord[0] * gl_Fog.color; }",

    "#version 310 es\nprecision highp float;\n",
    R"(#version 330
    #extension GL_ARB_compute_shader : enable
    #extension GL_ARB_shader_atomic_counters : enable
    #extension GL_ARB_shader_image_load_store : enable
    #extension GL_ARB_shader_storage_buffer_object : enable
    #extension GL_ARB_shading_language_420pack : enable
    )",

    "position",
    "shade",
    "color",
    "colors[1]",
    "colors[4294967297]",
    "image",
    "Block",
    "gl_Position",
    "gl_NextBuffer",
    "",
};

class Pbuffer final : public gl::Drawable {
public:
    explicit Pbuffer(pipe::Device& device)
        : buffers_{.color = device.create_texture({.format = Format::rgba8_unorm, .width = 20, .height = 12}),
                   .depth_stencil =
                       device.create_texture({.format = Format::d24_unorm_s8_uint, .width = 20, .height = 12})} {}

    gl::DrawableBuffers acquire() override { return buffers_; }
    bool double_buffered() const override { return true; }
    bool has_visible_front() const override { return false; }
    void show_front(pipe::Context& /*context*/) override {}

private:
    gl::DrawableBuffers buffers_;
};

const std::shared_ptr<pipe::Device>& device() {
    static const auto* const made = [] {
        const std::span<const egl::Driver> drivers = egl::driver_table();
        const auto named = std::ranges::find(drivers, option_text(Option::driver), &egl::Driver::name);
        const auto created = (named != drivers.end() ? *named : drivers[0]).create_device();
        require(bool(created), "the driver does not start");
        return new std::shared_ptr(*created);
    }();
    return *made;
}

int64_t attach(int64_t program, GLenum stage, size_t string) {
    const size_t header = gl::current_context()->is_es() ? es_header : desktop_header;
    const char* const sources[] = {string < first_legacy ? strings[header].data() : "", strings[string].data()};
    const int64_t shader = call("glCreateShader", {stage});
    call("glShaderSource", {shader, 2, sources, nullptr});
    call("glAttachShader", {program, shader});
    return shader;
}

struct Binary {
    GLenum format = 0;
    GLsizei size = 0;
    std::vector<char> bytes = std::vector<char>(1 << 16);
};

// Loading these takes a fraction of the time that compiling would.
std::vector<Binary> make_binaries() {
    const std::vector<std::pair<GLenum, size_t>> programs[] = {
        {{GL_VERTEX_SHADER, 0}, {GL_FRAGMENT_SHADER, 1}},
        {{GL_COMPUTE_SHADER, 3}},
        {{GL_VERTEX_SHADER, 0}},
        {{GL_FRAGMENT_SHADER, 2}},
        {{GL_GEOMETRY_SHADER, 4}},
        {{GL_FRAGMENT_SHADER, 6}},
    };
    std::vector<Binary> binaries;
    for (const auto& shaders : programs) {
        const int64_t program = call("glCreateProgram");
        for (const auto& [stage, string] : shaders) call("glCompileShader", {attach(program, stage, string)});
        const char* const captured = "shade";
        if (shaders.size() > 1) call("glTransformFeedbackVaryings", {program, 1, &captured, GL_INTERLEAVED_ATTRIBS});
        call("glProgramParameteri", {program, GL_PROGRAM_SEPARABLE, shaders.size() == 1});
        call("glLinkProgram", {program});
        Binary& binary = binaries.emplace_back();
        call("glGetProgramBinary", {program, binary.bytes.size(), &binary.size, &binary.format, binary.bytes.data()});
    }
    // The others are not for every API.
    for (const Binary& binary : std::span(binaries).first(4)) require(binary.size > 0);
    return binaries;
}

void make_buffers() {
    constexpr float vertices[64] = {-1, -1, 0, 1, 3, -1, 0, 1, -1, 3, 0.5, 1, 0.5, 0.2, -2, 0.5, 1e30, 0, 0, 1};
    constexpr GLuint indices[64] = {0, 1, 2, 3, 2, 1, 4, 0x00020100, 0x00010002, ~0U};
    call("glBindBuffer", {GL_ARRAY_BUFFER, 1});
    call("glBufferData", {GL_ARRAY_BUFFER, sizeof vertices, vertices, GL_STATIC_DRAW});
    for (const int attribute : {0, 1}) {
        call("glVertexAttribPointer", {attribute, 4, GL_FLOAT, GL_FALSE, 0, nullptr});
        call("glEnableVertexAttribArray", {attribute});
    }
    const std::pair<GLenum, GLuint> bindings[] = {{GL_ELEMENT_ARRAY_BUFFER, 2},    {GL_TRANSFORM_FEEDBACK_BUFFER, 3},
                                                  {GL_UNIFORM_BUFFER, 4},          {GL_SHADER_STORAGE_BUFFER, 5},
                                                  {GL_ATOMIC_COUNTER_BUFFER, 5},   {GL_DRAW_INDIRECT_BUFFER, 6},
                                                  {GL_DISPATCH_INDIRECT_BUFFER, 6}};
    for (const auto& [target, buffer] : bindings) {
        call("glBindBuffer", {target, buffer});
        call("glBufferData", {target, sizeof indices, indices, GL_DYNAMIC_DRAW});
        call("glBindBufferBase", {target, 0, buffer});
    }
}

void make_images() {
    const auto bind = [](GLenum target, GLuint name) {
        call("glActiveTexture", {GL_TEXTURE0 + name - 1});
        call("glBindTexture", {target, name});
        call("glTexParameteri", {target, GL_TEXTURE_MAG_FILTER, GL_NEAREST});
        call("glTexParameteri", {target, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST});
        return target;
    };
    call("glTexStorage3D", {bind(GL_TEXTURE_3D, 4), 2, GL_RG16I, 4, 5, 6});
    call("glTexStorage3D", {bind(GL_TEXTURE_2D_ARRAY, 3), 1, GL_DEPTH32F_STENCIL8, 9, 9, 3});
    call("glTexStorage2D", {bind(GL_TEXTURE_CUBE_MAP, 2), 3, GL_RGBA8, 6, 6});
    bind(GL_TEXTURE_2D, 1);
    call("glTexImage2D", {GL_TEXTURE_2D, 0, GL_RGBA8, 8, 7, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr});
    call("glTexParameteri", {GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0});
    call("glBindImageTexture", {0, 2, 0, GL_FALSE, 1, GL_WRITE_ONLY, GL_RGBA8});

    call("glBindFramebuffer", {GL_FRAMEBUFFER, 1});
    call("glFramebufferTexture2D", {GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 1, 0});
    call("glBindFramebuffer", {GL_FRAMEBUFFER, 2});
    call("glBindRenderbuffer", {GL_RENDERBUFFER, 1});
    call("glRenderbufferStorageMultisample", {GL_RENDERBUFFER, 4, GL_RGBA8, 20, 12});
    call("glFramebufferRenderbuffer", {GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, 1});
    call("glBindFramebuffer", {GL_FRAMEBUFFER, 0});
}

std::shared_ptr<gl::Context> make_context(gl::Api api) {
    const auto no_image = [](void*, void*) { return std::optional<gl::SharedImage>(); };
    const auto context = gl::create_context(device(), {.api = api, .debug = true, .find_image = no_image}, nullptr);
    const auto pbuffer = std::make_shared<Pbuffer>(*device());
    gl::make_current(context.get(), pbuffer, pbuffer);
    return context;
}

}  // namespace

std::span<const std::string_view> gl_strings() { return strings; }

int64_t call(std::string_view command, std::initializer_list<Argument> arguments) {
    static const auto by_name = [] {
        std::map<std::string_view, const gl::EntryPoint*> entries;
        for (const gl::EntryPoint& entry : gl::entry_points()) entries[entry.name] = &entry;
        return entries;
    }();
    std::vector<gl::Word> words(arguments.size() + 1);
    std::ranges::transform(arguments, words.begin(), &Argument::word);
    gl::dispatch(*by_name.at(command), words.data());
    return words.back().integer;
}

std::shared_ptr<gl::Context> make_scene(gl::Api api) {
    static std::map<gl::Api, std::vector<Binary>> binaries;
    if (!binaries.contains(api)) {
        const auto scratch = make_context(api);
        binaries[api] = make_binaries();
        gl::make_current(nullptr, nullptr, nullptr);
    }
    const auto context = make_context(api);
    for (const Binary& binary : binaries[api])
        call("glProgramBinary", {call("glCreateProgram"), binary.format, binary.bytes.data(), binary.size});
    const int64_t unlinked = call("glCreateProgram");
    attach(unlinked, GL_VERTEX_SHADER, 5);
    attach(unlinked, GL_FRAGMENT_SHADER, 6);
    if (api != gl::Api::compatibility) call("glUseProgram", {1});

    GLuint names[7];
    for (const char* generate :
         {"glGenBuffers", "glGenTextures", "glGenSamplers", "glGenFramebuffers", "glGenRenderbuffers", "glGenQueries",
          "glGenVertexArrays", "glGenProgramPipelines", "glGenTransformFeedbacks"})
        call(generate, {std::size(names), names});
    if (api == gl::Api::core) call("glBindVertexArray", {1});
    call("glUseProgramStages", {1, GL_VERTEX_SHADER_BIT, 3});
    call("glUseProgramStages", {1, GL_FRAGMENT_SHADER_BIT, 4});
    call("glBindProgramPipeline", {api != gl::Api::compatibility});
    make_buffers();
    make_images();
    return context;
}

}  // namespace tepui::fuzzing
