// Which shaders compile. Each that must not is held to its message, so that it fails for the right reason.
#include <gtest/gtest.h>

#include "compiler/glsl/compile.h"

namespace tepui::glsl {
namespace {

using ir::Stage;

constexpr Stage vert = Stage::vertex, geom = Stage::geometry, frag = Stage::fragment, comp = Stage::compute;

struct Case {
    const char* version;  // and, after spaces, the extensions to enable
    const char* text;
    const char* error = nullptr;
    Stage stage = vert;
};

std::string header(std::string_view version) {
    size_t start = version.find(" GL_");
    std::string text = "#version " + std::string(version.substr(0, start)) + '\n';
    while (start != std::string_view::npos) {
        const size_t end = version.find(' ', start + 1);
        text += "#extension" + std::string(version.substr(start, end - start)) + " : require\n";
        start = end;
    }
    return text;
}

void check(std::initializer_list<Case> cases) {
    for (const Case& each : cases) {
        const std::string source = header(each.version) + each.text;
        const Compiled result = compile(source, {.stage = each.stage});
        const bool right =
            each.error ? !result.unit && result.log.find(each.error) != std::string::npos : !!result.unit;
        EXPECT_TRUE(right) << source << "\nwanted: " << (each.error ? each.error : "no error") << '\n' << result.log;
    }
}

TEST(Glsl, Directives) {
    check({
        {"120", "#define F(a, b) a##b\nfloat F(x, y); float z = xy;"},
        {"120", "#define F(a, b) a##b\nfloat F(, y); float z = y F(,);"},
        {"120", "#define F(a, b) a##b\nint x = F(1, +);", "does not make one token"},
        {"120", "#define x x\n#define f(a) f(a)\nfloat x; float f(float y) { return x; }"},
        {"120", "#define F(a) a\nint x = F(\n#if 0\n$\n#else\n1\n#endif\n);"},
        {"120", "#define F(a) a\nint x = F(1, 2);", "takes 1 argument, not 2"},
        {"120", "#define A 1 + 2\n#define A 1  +  2\n"},
        {"120", "#define A 1 + 2\n#define A 1+2\n", "defined again, differently"},
        {"120", "#undef __LINE__\n", "is predefined"},
        {"120", "#define GL_mine\n", "reserved"},
        {"120", "#if UNKNOWN\n#error no\n#endif\n"},
        {"100", "#if UNKNOWN\n#endif\nint x;", "is not a macro"},
        {"100", "#if 1 || UNKNOWN / 0\nint x;\n#endif"},
        {"100", "#if 1 / 0\n#endif", "division by zero"},
        {"100", "#if 0\n#nonsense $ \"\n#endif\nint x;"},
        {"100", "#if 1\nint x;", "has no #endif"},
        {"100", "#if 0\n#else\n#elif 1\n#endif", "comes after #else"},
        {"100", "#defien X", "did you mean 'define'?"},
        {"100", "#error stop  here", "#error stop here"},
        {"100", "int x; /* open", "never ends"},
        {"300 es", "#line 40 2\n#if __LINE__ != 40 || __FILE__ != 2\n#error\n#endif\nint x = y;", "2:43:9: error: 'y'"},
        {"150", "#line 40\nint x = y;", "0:41:9: error"},
        {"300 es", "flo\\\nat x; // \\\n $ \nint y = z;", "0:5:9: error: 'z'"},
        {"300 es", "int x;\n#extension all : warn", "before the shader's code"},
        {"100", "#extension GL_OES_texture_3d : require", "did you mean 'GL_OES_texture_3D'?"},
        {"100", "#extension GL_unknown : enable\nint x;"},
        {"100", "#extension all : enable", "only warn or disable"},
        {"100", "#version 100", "must come first"},
        {"300", "", "not supported"},
        {"130 core", "", "not a profile"},
    });
}

TEST(Glsl, WordsByVersion) {
    check({
        {"110", "int flat, uint, lowp, mat2x3, layout;"},
        {"130", "int flat;", "expected a name"},
        {"100", "int goto;", "reserved word"},
        {"300 es", "attribute vec4 a;", "reserved word"},
        {"130", "flaot x;", "did you mean 'float'?"},
        {"120", "uint x;", "'uint' needs GLSL 1.30"},
        {"100", "uniform lowp sampler3D s;", "needs GLSL ES 3.00 or GL_OES_texture_3D"},
        {"100 GL_OES_texture_3D", "uniform lowp sampler3D s;"},
        {"100 GL_OES_EGL_image_external", "uniform samplerExternalOES s;"},
        {"150 GL_ARB_sample_shading", "sample in vec4 a; float sample;", nullptr, frag},
        {"150", "vec4 v = gl_Vertex;", "does not exist with"},
        {"150 compatibility", "vec4 v = gl_LightSource[1].diffuse * gl_Vertex;"},
        {"120", "int gl_mine;", "reserved"},
    });
}

TEST(Glsl, Expressions) {
    check({
        {"120", "void f(vec2 v) { v.xx.y = 1.0; }", "this expression cannot be written"},
        {"120", "void f(vec2 v, int i) { v.xx[i] = 1.0; }", "this expression cannot be written"},
        {"120", "void f(vec2 v, int i) { v.yx[i] = v.yx.x = v.xx[i] + v.xx.y; }"},
        {"120", "void f(float x) { vec2(x).x = 1.0; }", "this expression cannot be written"},
        {"120", "void f(float x) { vec2(x) = vec2(1); }", "this expression cannot be written"},
        {"310 es", "buffer B { int a[]; }; int f() { return (0, a)[1]; }", "without a size cannot be the result"},
        {"310 es", "buffer B { int a[]; } b[2]; int f() { return (0, b)[0].a[1]; }", "B[2] cannot be the result"},
        {"310 es", "int a[2]; int f() { return (0, a)[1]; }"},
        {"120", "float x = 1 + 2.0; vec2 v = ivec2(1);"},
        {"110", "float x = 1 + 2.0;", "converts no type implicitly"},
        {"130", "uint x = 1;", "cannot convert int to uint"},
        {"130 GL_MESA_shader_integer_functions", "uint x = 1;"},
        {"120", "int x = 5 % 2;", "needs GLSL 1.30"},
        {"130", "int x = 0x100000000;", "does not fit"},
        {"130", "int x = 09;", "not a valid number"},
        {"130", "ivec2 x = 1 << ivec2(1);", "cannot be applied"},
        {"120", "vec3 v = mat2x3(1) * vec2(1); vec2 w = vec3(1) * mat2x3(1); mat3 m = mat2x3(1) * mat3x2(1);"},
        {"120", "vec3 v = mat2x3(1) * vec3(1);", "cannot be applied"},
        {"120", "vec2 v; float x = v.z;", "no component 'z'"},
        {"120", "vec2 v; vec2 w = v.xg;", "not a swizzle"},
        {"120", "void f(vec2 v) { v.xx = v; }", "repeats a component"},
        {"120", "void f(vec2 v) { +v = v; }", "cannot be written"},
        {"120", "void f(vec2 v) { vec2(v) = v; }", "cannot be written"},
        {"120", "uniform int u; void f() { u++; }", "as it is a uniform"},
        {"120", "void f(float x, vec2 v) { x += v; }", "cannot be assigned"},
        {"120", "vec3 v = vec3(1, 2);", "needs 3 components"},
        {"120", "vec2 v = vec2(1, 2, 3);", "no room"},
        {"120", "struct S { int first; } s; int x = s.frist;", "did you mean 'first'?"},
        {"120", "uniform sampler2D a, b; bool x = a == b;", "cannot be compared"},
        {"100", "void f(int a[2], int b[2]) { a = b; }", "whole array"},
        {"300 es", "const int x = (1, 2);", "must be a constant expression"},
        {"110", "const float x = abs(1.0);", "must be a constant expression"},
        {"130", "uniform sampler2D s; vec4 f(ivec2 o) { return textureOffset(s, vec2(0), o); }", "constant expression"},
        {"130", "uniform sampler2D s; vec4 v = textureOffset(s, vec2(0), ivec2(8));", "not between -8 and 7"},
    });
}

TEST(Glsl, Arrays) {
    check({
        {"120", "float a[] = float[](1, 2); float b[a.length()] = a;"},
        {"120", "float a[2]; float x = a[2];", "index 2 is outside"},
        {"120", "float a[0];", "greater than zero"},
        {"120", "float a[]; float x = a[3]; float a[3];", "has been indexed with 3"},
        {"120", "float a[]; int i; float x = a[i];", "must be constant"},
        {"300 es", "float a[];", "needs a size"},
        {"300 es", "float a[2][2];", "needs GLSL ES 3.10"},
        {"310 es", "int[2] a[3]; int b[3][2]; int c[][] = int[][](int[](1, 2)); void f() { a = b; a[0] = c[0]; }"},
        {"130 GL_ARB_shading_language_420pack", "struct S { vec2 v; int a[2]; }; S s[] = {{{1, 2}, {3, 4,}}};"},
        {"130 GL_ARB_shading_language_420pack", "vec2 v = {1, 2, 3};", "no place"},
        {"130", "uniform sampler2D s[2]; vec4 f(int i) { return texture(s[i], vec2(0)); }", "must be constant"},
        {"130", "out float gl_ClipDistance[9];", "at most 8"},
    });
}

TEST(Glsl, FunctionsAndStatements) {
    check({
        {"120", "void f(float x, int y) {} void f(int x, float y) {} void g() { f(1, 1); }", "is ambiguous"},
        {"120", "void f(int x) {} void g() { f(1.0); }", "f(float) matches no overload; there is f(int)"},
        {"120", "void f(out int x) {} void g(float y) { f(y); }"},
        {"120", "float sin(int x) { return 0.0; } float y = sin(1.0);", "matches no overload"},
        {"130", "float sin(int x) { return 0.0; } float y = sin(1.0);"},
        {"300 es", "float sin(int x);", "built-in function"},
        {"120", "float dot; float y = length(vec2(1));"},
        {"120", "float y = normalise(1.0);", "did you mean 'normalize'?"},
        {"120", "void f(); void g() { f(); } void f() { g(); }", "no recursion"},
        {"120", "void f(in int x); void f(out int x) {}", "other qualifiers"},
        {"120", "int f(); float f();", "only in its return type"},
        {"120", "int f() {}", "no return statement"},
        {"120", "int main() { return 0; }", "main takes no parameters"},
        {"100", "void f(int x) { int x; }"},
        {"300 es", "void f(int x) { int x; }", "already declared"},
        {"300 es", "void f() { for (int i;;) { int i; } }", "already declared"},
        {"120", "void f() { while (bool b = true) { b = false; } }"},
        {"120", "int x = 1\nint y;", "0:2:9: error: expected ';' after '1'"},
        {"120", "void f() { if (1) {} }", "must be a bool"},
        {"120", "void f() { discard; }", "only a fragment shader"},
        {"130", "void f(int x) { switch (x) { case 1: case 1: ; } }", "has this label already"},
        {"130", "void f(int x) { switch (x) { case 1: } }", "needs a statement"},
        {"130", "void f(int x) { switch (x) { default: continue; } }", "within a loop"},
    });
}

TEST(Glsl, Interfaces) {
    check({
        {"150", "in B { float x[]; } b[]; float f() { return b[1].x[2]; }", nullptr, geom},
        {"150", "out gl_PerVertex { vec4 gl_Position; };", "not supported", Stage::tess_eval},
        {"100", "float x;", "no default precision", frag},
        {"100", "void f() { precision lowp float; } float x;", "no default precision", frag},
        {"300 es", "lowp bool b;", "cannot have a precision"},
        {"300 es", "out flat int x;", "must come before"},
        {"310 es", "out flat int x;"},
        {"130", "in int x;", "must be flat", frag},
        {"130", "out bool x;", "cannot pass between stages"},
        {"130", "out mat2 m;", "cannot be of type mat2", frag},
        {"130", "out vec4 c; void main() { c = gl_FragColor = vec4(0); }", "cannot write both", frag},
        {"120", "varying float v; void f() { v = 1.0; } invariant v;", "before it is used"},
        {"150", "layout(location = 1) in vec4 v;", "needs GLSL 3.30 or GL_ARB_explicit_attrib_location"},
        {"140", "layout(std14) uniform B { int x; };", "did you mean 'std140'?"},
        {"140", "uniform B { int x; }; float x;", "already declared"},
        {"140", "uniform B { sampler2D s; };", "cannot be of type"},
        {"150", "in B { float x; } a[]; out B { float x; } b;", nullptr, geom},
        {"150", "in vec4 a[2]; layout(triangles) in;", "has 3 vertices", geom},
        {"150", "layout(lines) in; vec4 v = gl_in[2].gl_Position;", "index 2 is outside", geom},
        {"150", "out gl_PerVertex { vec4 gl_Position; }; void f() { gl_PointSize = 1.0; }", "does not exist"},
        {"150", "vec4 v = gl_FragCoord; layout(origin_upper_left) in vec4 gl_FragCoord;", "before it is used", frag},
        {"310 es", "layout(local_size_x = (4)) in; shared int a[gl_WorkGroupSize.x];", nullptr, comp},
        {"310 es", "layout(local_size_x = 64, local_size_y = 64) in;", "at most 1024", comp},
        {"310 es", "writeonly buffer B { int a[]; }; void f() { a[0] = a.length(); }"},
        {"310 es", "writeonly buffer B { int a[]; }; void f() { a[0] += 1; }", "as it is writeonly"},
        {"310 es", "readonly buffer B { int a; }; void f() { atomicAdd(a, 1); }", "as it is readonly"},
        {"310 es", "void f(int a) { atomicAdd(a, 1); }", "buffer or shared"},
        {"310 es", "layout(rgba8) uniform highp image2D i;", "readonly or writeonly"},
        {"310 es", "layout(r32f) writeonly uniform highp image2D i; void f() { imageLoad(i, ivec2(0)); }", "writeonly"},
        {"140 GL_ARB_shader_atomic_counters", "layout(binding = 99, binding = 2, offset = 4) uniform;"},
        {"310 es", "uniform atomic_uint c;", "needs a binding"},
    });
}

}  // namespace
}  // namespace tepui::glsl
