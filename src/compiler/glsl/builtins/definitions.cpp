// The built-in functions that are written out, in the order of the specifications' chapter.
#include "compiler/glsl/builtins/library.h"

namespace tepui::glsl::builtins {
namespace {

using enum Extension;
using ir::Stage;

constexpr Condition always{{110, 100}};
constexpr Condition desktop{{110, 0}};
constexpr Condition v130{{130, 300}};
constexpr Condition v140{{140, 300}};
constexpr Condition v150{{150, 300}};
constexpr Condition internal{};
// Specified from GLSL 1.30, but older desktop shaders count on having them.
constexpr Condition integer_range{{110, 300}};
constexpr Condition integer_mix{{450, 310, EXT_shader_integer_mix | ARB_ES3_1_compatibility}};
constexpr Condition bit_encoding{{330, 300, ARB_shader_bit_encoding}};
constexpr Condition packing_16{{420, 300, ARB_shading_language_packing}};
constexpr Condition packing_8{{400, 310, ARB_shading_language_packing}};
constexpr Condition integer_functions{{400, 310, MESA_shader_integer_functions}};
constexpr Condition derivatives{{110, 300, OES_standard_derivatives}, Stage::fragment};
constexpr Condition interpolation{{400, 320, OES_shader_multisample_interpolation}, Stage::fragment};
constexpr Condition counters{{420, 310, ARB_shader_atomic_counters}};
constexpr Condition atomics{{430, 310, ARB_shader_storage_buffer_object | ARB_compute_shader}};
constexpr Condition images{{420, 310, ARB_shader_image_load_store}};
constexpr Condition barriers{{430, 310, ARB_compute_shader}};
constexpr Condition compute{{430, 310, ARB_compute_shader}, Stage::compute};
constexpr Condition fixed_transform{{110, 0}, Stage::vertex, true};
constexpr Condition geometry{{110, 320}, Stage::geometry};

// clang-format off
#define ATOMIC(name, operation)                                                             \
    {atomics, "int " name "(__memory int m, int x) { return __atomic_" operation "(m, x); }" \
              "uint " name "(__memory uint m, uint x) { return __atomic_" operation "(m, x); }"}
#define COMPARISON(name, operation)                                                  \
    {always, "bvec " name "(vec x, vec y) { return __" operation "(x, y); }"          \
             "bvec " name "(ivec x, ivec y) { return __" operation "(x, y); }"},      \
    {v130, "bvec " name "(uvec x, uvec y) { return __" operation "(x, y); }"}

constexpr Definition table[] = {
    // Angles and trigonometry.
    {always, "genType radians(genType x) { return x * 0.017453292519943295; }"},
    {always, "genType degrees(genType x) { return x * 57.29577951308232; }"},
    {always, "genType sin(genType x) { return __sin(x); }"},
    {always, "genType cos(genType x) { return __cos(x); }"},
    {always, "genType tan(genType x) { return __sin(x) / __cos(x); }"},
    {always, "genType asin(genType x) { return atan(x, __sqrt((1.0 - x) * (1.0 + x))); }"},
    {always, "genType acos(genType x) { return atan(__sqrt((1.0 - x) * (1.0 + x)), x); }"},
    // The series is 4.4.49 of Abramowitz and Stegun's handbook: within 2e-8 from 0 to 1.
    {always, R"(genType atan(genType y, genType x) {
        genType ax = __abs(x), ay = __abs(y);
        genType t = __csel(__equal(ax, ay), __sign(ax), __min(ax, ay) / __max(ax, ay)), s = t * t;
        genType r = t + t * s * (-0.3333314528 + s * (0.1999355085 + s * (-0.1420889944 + s * (0.1065626393 +
                    s * (-0.0752896400 + s * (0.0429096138 + s * (-0.0161657367 + s * 0.0028662257)))))));
        r = __csel(__greater(ay, ax), 1.5707963267948966 - r, r);
        r = __csel(__less(x, 0.0), 3.141592653589793 - r, r);
        return __csel(__less(y, 0.0), -r, r);
    })"},
    {always, "genType atan(genType x) { return atan(x, genType(1.0)); }"},
    {v130, "genType sinh(genType x) { return 0.5 * (exp(x) - exp(-x)); }"},
    {v130, "genType cosh(genType x) { return 0.5 * (exp(x) + exp(-x)); }"},
    // Beyond 10 the result rounds to 1, and further out the exponentials overflow.
    {v130, "genType tanh(genType x) { genType t = clamp(x, -10.0, 10.0); return sinh(t) / cosh(t); }"},
    {v130, "genType asinh(genType x) { return __sign(x) * log(__abs(x) + __sqrt(x * x + 1.0)); }"},
    {v130, "genType acosh(genType x) { return log(x + __sqrt(x * x - 1.0)); }"},
    {v130, "genType atanh(genType x) { return 0.5 * log((1.0 + x) / (1.0 - x)); }"},

    // Exponentials.
    {always, "genType pow(genType x, genType y) { return __pow(x, y); }"},
    {always, "genType exp(genType x) { return __exp2(x * 1.4426950408889634); }"},
    {always, "genType log(genType x) { return __log2(x) * 0.6931471805599453; }"},
    {always, "genType exp2(genType x) { return __exp2(x); }"},
    {always, "genType log2(genType x) { return __log2(x); }"},
    {always, "genType sqrt(genType x) { return __sqrt(x); }"},
    {always, "genType inversesqrt(genType x) { return __rsqrt(x); }"},

    // Common functions.
    {always, "genType abs(genType x) { return __abs(x); }"},
    {v130, "genIType abs(genIType x) { return __abs(x); }"},
    {always, "genType sign(genType x) { return __sign(x); }"},
    {v130, "genIType sign(genIType x) { return __sign(x); }"},
    {always, "genType floor(genType x) { return __floor(x); }"},
    {v130, "genType trunc(genType x) { return __trunc(x); }"},
    {v130, "genType round(genType x) { return __round_even(x); }"},
    {v130, "genType roundEven(genType x) { return __round_even(x); }"},
    {always, "genType ceil(genType x) { return __ceil(x); }"},
    {always, "genType fract(genType x) { return __fract(x); }"},
    {always, "genType mod(genType x, genType y) { return x - y * __floor(x / y); }"
             "vec mod(vec x, float y) { return x - y * __floor(x / y); }"},
    {v130, "genType modf(genType x, out genType i) { i = __trunc(x); return __csel(isinf(x), 0.0, x - i); }"},
    {always, "genType min(genType x, genType y) { return __min(x, y); }"
             "vec min(vec x, float y) { return __min(x, y); }"},
    {integer_range, "genIType min(genIType x, genIType y) { return __min(x, y); }"
           "ivec min(ivec x, int y) { return __min(x, y); }"
           "genUType min(genUType x, genUType y) { return __min(x, y); }"
           "uvec min(uvec x, uint y) { return __min(x, y); }"},
    {always, "genType max(genType x, genType y) { return __max(x, y); }"
             "vec max(vec x, float y) { return __max(x, y); }"},
    {integer_range, "genIType max(genIType x, genIType y) { return __max(x, y); }"
           "ivec max(ivec x, int y) { return __max(x, y); }"
           "genUType max(genUType x, genUType y) { return __max(x, y); }"
           "uvec max(uvec x, uint y) { return __max(x, y); }"},
    {always, "genType clamp(genType x, genType a, genType b) { return __min(__max(x, a), b); }"
             "vec clamp(vec x, float a, float b) { return __min(__max(x, a), b); }"},
    {integer_range, "genIType clamp(genIType x, genIType a, genIType b) { return __min(__max(x, a), b); }"
           "ivec clamp(ivec x, int a, int b) { return __min(__max(x, a), b); }"
           "genUType clamp(genUType x, genUType a, genUType b) { return __min(__max(x, a), b); }"
           "uvec clamp(uvec x, uint a, uint b) { return __min(__max(x, a), b); }"},
    {always, "genType mix(genType x, genType y, genType a) { return __lrp(x, y, a); }"
             "vec mix(vec x, vec y, float a) { return __lrp(x, y, a); }"},
    {v130, "genType mix(genType x, genType y, genBType a) { return __csel(a, y, x); }"},
    {integer_mix, "genIType mix(genIType x, genIType y, genBType a) { return __csel(a, y, x); }"
                  "genUType mix(genUType x, genUType y, genBType a) { return __csel(a, y, x); }"
                  "genBType mix(genBType x, genBType y, genBType a) { return __csel(a, y, x); }"},
    {always, "genType step(genType edge, genType x) { return __csel(__less(x, edge), 0.0, 1.0); }"
             "vec step(float edge, vec x) { return __csel(__less(x, edge), 0.0, 1.0); }"},
    {always, R"(genType smoothstep(genType a, genType b, genType x) {
        genType t = __min(__max((x - a) / (b - a), 0.0), 1.0);
        return t * t * (3.0 - 2.0 * t);
    })"},
    {always, "vec smoothstep(float a, float b, vec x) { return smoothstep(vec(a), vec(b), x); }"},
    // These two test bits, which no rewrite of float arithmetic can disturb.
    {v130, "genBType isnan(genType x) { return __greater(__float_bits_to_int(x) & 0x7fffffff, 0x7f800000); }"},
    {v130, "genBType isinf(genType x) { return __equal(__float_bits_to_int(x) & 0x7fffffff, 0x7f800000); }"},
    {bit_encoding, "genIType floatBitsToInt(genType x) { return __float_bits_to_int(x); }"},
    {bit_encoding, "genUType floatBitsToUint(genType x) { return __float_bits_to_uint(x); }"},
    {bit_encoding, "genType intBitsToFloat(genIType x) { return __bits_to_float(x); }"},
    {bit_encoding, "genType uintBitsToFloat(genUType x) { return __bits_to_float(x); }"},
    {integer_functions, R"(genType frexp(genType x, out genIType e) {
        genBType tiny = __less(__abs(x), 1.17549435e-38), zero = __equal(x, 0.0);
        genIType bits = __float_bits_to_int(__csel(tiny, x * 16777216.0, x));
        e = __csel(zero, 0, (bits >> 23 & 255) - __csel(tiny, 150, 126));
        return __csel(zero, x, __bits_to_float(bits & ~0x7f800000 | 0x3f000000));
    })"},
    // Two steps reach exponents beyond the range of one. Denormal results are flushed, as GPUs do.
    {integer_functions, R"(genType ldexp(genType x, genIType e) {
        genType r = __ldexp(__ldexp(x, e >> 1), e - (e >> 1));
        return __csel(__less(__abs(r), 1.17549435e-38), intBitsToFloat(floatBitsToInt(r) & 1 << 31), r);
    })"},

    // Packing.
    {internal, "uint _pack(ivec2 v) { return uint(v.x & 65535 | v.y << 16); }"
               "uint _pack(ivec4 v) { return uint(v.x & 255 | (v.y & 255) << 8 | (v.z & 255) << 16 | v.w << 24); }"},
    {packing_16, "uint packUnorm2x16(vec2 v) { return _pack(ivec2(__round_even(clamp(v, 0.0, 1.0) * 65535.0))); }"},
    {packing_16, "uint packSnorm2x16(vec2 v) { return _pack(ivec2(__round_even(clamp(v, -1.0, 1.0) * 32767.0))); }"},
    {packing_8, "uint packUnorm4x8(vec4 v) { return _pack(ivec4(__round_even(clamp(v, 0.0, 1.0) * 255.0))); }"},
    {packing_8, "uint packSnorm4x8(vec4 v) { return _pack(ivec4(__round_even(clamp(v, -1.0, 1.0) * 127.0))); }"},
    {packing_16, "vec2 unpackUnorm2x16(uint p) { return vec2(ivec2(p & 65535u, p >> 16)) / 65535.0; }"},
    {packing_16, "vec2 unpackSnorm2x16(uint p) { return __max(vec2(ivec2(p << 16, p) >> 16) / 32767.0, -1.0); }"},
    {packing_8, "vec4 unpackUnorm4x8(uint p) { return vec4(ivec4(p, p >> 8, p >> 16, p >> 24) & 255) / 255.0; }"},
    {packing_8, "vec4 unpackSnorm4x8(uint p) {"
                "    return __max(vec4(ivec4(p << 24, p << 16, p << 8, p) >> 24) / 127.0, -1.0);"
                "}"},
    {packing_16, "uint packHalf2x16(vec2 v) { return __pack_half_2x16(v); }"},
    {packing_16, "vec2 unpackHalf2x16(uint p) { return __unpack_half_2x16(p); }"},

    // Geometry.
    {always, "float length(float x) { return __abs(x); }"
             "float length(vec x) { return __sqrt(__dot(x, x)); }"},
    {always, "float distance(genType a, genType b) { return length(a - b); }"},
    {always, "float dot(genType x, genType y) { return __dot(x, y); }"},
    {always, "vec3 cross(vec3 x, vec3 y) { return x.yzx * y.zxy - y.yzx * x.zxy; }"},
    {always, "float normalize(float x) { return __sign(x); }"
             "vec normalize(vec x) { return x * __rsqrt(__dot(x, x)); }"},
    {always, "genType faceforward(genType n, genType i, genType r) { return __csel(__dot(r, i) < 0.0, n, -n); }"},
    {always, "genType reflect(genType i, genType n) { return i - 2.0 * __dot(n, i) * n; }"},
    {always, R"(genType refract(genType i, genType n, float eta) {
        float d = __dot(n, i), k = 1.0 - eta * eta * (1.0 - d * d);
        return __csel(k < 0.0, 0.0, eta * i - (eta * d + __sqrt(k)) * n);
    })"},
    {fixed_transform, "vec4 ftransform() { return gl_ModelViewProjectionMatrix * gl_Vertex; }"},

    // Matrices. library.cpp writes transpose and outerProduct.
    {always, "mat matrixCompMult(mat x, mat y) { return __multiply(x, y); }"},
    {v150, R"(float determinant(mat2 m) { return m[0].x * m[1].y - m[1].x * m[0].y; }
    float determinant(mat3 m) { return __dot(m[0], cross(m[1], m[2])); }
    float determinant(mat4 m) { return __dot(m[0], _cofactors(m[1], m[2], m[3])); })"},
    // The four-dimensional cross product: the cofactors of the column that comes before these three.
    {internal, R"(vec4 _cofactors(vec4 a, vec4 b, vec4 c) {
        return vec4(1.0, -1.0, 1.0, -1.0) * (a.yxxx * (b.zzyy * c.wwwz - b.wwwz * c.zzyy) -
                                             a.zzyy * (b.yxxx * c.wwwz - b.wwwz * c.yxxx) +
                                             a.wwwz * (b.yxxx * c.zzyy - b.zzyy * c.yxxx));
    })"},
    {v140, R"(mat2 inverse(mat2 m) { return mat2(m[1].y, -m[0].y, -m[1].x, m[0].x) / determinant(m); }
    mat3 inverse(mat3 m) {
        return transpose(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]))) * (1.0 / determinant(m));
    }
    mat4 inverse(mat4 m) {
        return transpose(mat4(_cofactors(m[1], m[2], m[3]), -_cofactors(m[0], m[2], m[3]),
                              _cofactors(m[3], m[0], m[1]), -_cofactors(m[2], m[0], m[1]))) * (1.0 / determinant(m));
    })"},

    // Vector relations.
    COMPARISON("lessThan", "less"),
    COMPARISON("lessThanEqual", "less_equal"),
    COMPARISON("greaterThan", "greater"),
    COMPARISON("greaterThanEqual", "greater_equal"),
    COMPARISON("equal", "equal"),
    {always, "bvec equal(bvec x, bvec y) { return __equal(x, y); }"},
    COMPARISON("notEqual", "not_equal"),
    {always, "bvec notEqual(bvec x, bvec y) { return __not_equal(x, y); }"},
    {always, "bool any(bvec x) { return x != bvec(false); }"},
    {always, "bool all(bvec x) { return x == bvec(true); }"},
    {always, "bvec not(bvec x) { return __logical_not(x); }"},

    // Integers.
    {integer_functions, "genUType uaddCarry(genUType x, genUType y, out genUType c) { c = __carry(x, y); return x + y; }"},
    {integer_functions, "genUType usubBorrow(genUType x, genUType y, out genUType b) { b = __borrow(x, y); return x - y; }"},
    {integer_functions, "void umulExtended(genUType x, genUType y, out genUType high, out genUType low) {"
                        "    high = __multiply_high(x, y); low = x * y;"
                        "}"},
    {integer_functions, "void imulExtended(genIType x, genIType y, out genIType high, out genIType low) {"
                        "    high = __multiply_high(x, y); low = x * y;"
                        "}"},
    {integer_functions, "genIType bitfieldExtract(genIType x, int at, int n) { return __bitfield_extract(x, at, n); }"
                        "genUType bitfieldExtract(genUType x, int at, int n) { return __bitfield_extract(x, at, n); }"},
    {integer_functions,
     "genIType bitfieldInsert(genIType x, genIType y, int at, int n) { return __bitfield_insert(x, y, at, n); }"
     "genUType bitfieldInsert(genUType x, genUType y, int at, int n) { return __bitfield_insert(x, y, at, n); }"},
    {integer_functions, "genIType bitfieldReverse(genIType x) { return __bit_reverse(x); }"
                        "genUType bitfieldReverse(genUType x) { return __bit_reverse(x); }"},
    {integer_functions, "genIType bitCount(genIType x) { return __bit_count(x); }"
                        "genIType bitCount(genUType x) { return __bit_count(x); }"},
    {integer_functions, "genIType findLSB(genIType x) { return __find_lsb(x); }"
                        "genIType findLSB(genUType x) { return __find_lsb(x); }"},
    {integer_functions, "genIType findMSB(genIType x) { return __find_msb(x); }"
                        "genIType findMSB(genUType x) { return __find_msb(x); }"},

    // Atomics.
    {counters, "uint atomicCounter(atomic_uint c) { return __counter_read(c); }"},
    {counters, "uint atomicCounterIncrement(atomic_uint c) { return __counter_increment(c); }"},
    {counters, "uint atomicCounterDecrement(atomic_uint c) { return __counter_decrement(c); }"},
    ATOMIC("atomicAdd", "add"),
    ATOMIC("atomicMin", "min"),
    ATOMIC("atomicMax", "max"),
    ATOMIC("atomicAnd", "and"),
    ATOMIC("atomicOr", "or"),
    ATOMIC("atomicXor", "xor"),
    ATOMIC("atomicExchange", "exchange"),
    {atomics, "int atomicCompSwap(__memory int m, int old, int x) { return __atomic_compare_swap(m, old, x); }"
              "uint atomicCompSwap(__memory uint m, uint old, uint x) { return __atomic_compare_swap(m, old, x); }"},

    // Fragment processing.
    {derivatives, "genType dFdx(genType p) { return __ddx(p); }"},
    {derivatives, "genType dFdy(genType p) { return __ddy(p); }"},
    {derivatives, "genType fwidth(genType p) { return __abs(__ddx(p)) + __abs(__ddy(p)); }"},
    {interpolation, "genType interpolateAtCentroid(__interpolant genType v) { return __interpolate_at_centroid(v); }"},
    {interpolation, "genType interpolateAtSample(__interpolant genType v, int i) { return __interpolate_at_sample(v, i); }"},
    {interpolation, "genType interpolateAtOffset(__interpolant genType v, vec2 d) { return __interpolate_at_offset(v, d); }"},

    // Noise: eight plane waves of unrelated directions, phases and frequencies, of a half to one cycle a unit. Their sum
    // is smooth, band-limited and zero on average, as GLSL asks.
    {desktop, R"(float noise1(vec4 p) {
        vec4 a = p * mat4(3.9, 1.3, -0.7, 2.1,  -1.7, 4.7, 1.9, -0.9,  2.3, -2.9, 3.7, 1.1,  -0.8, 1.6, 2.6, -4.9);
        vec4 b = p * mat4(5.3, -2.2, 1.2, -1.4,  2.8, 3.3, -3.1, 0.6,  -3.4, -0.5, -1.8, 3.6,  4.3, 0.9, 2.7, 2.4);
        float sum = __dot(__sin(a + vec4(0.3, 2.9, 4.1, 1.7)) + __sin(b + vec4(5.2, 0.8, 3.5, 2.2)), vec4(0.25));
        return sum * __rsqrt(1.0 + sum * sum);
    }
    float noise1(float p) { return noise1(vec4(p, 0.0, 0.0, 0.0)); }
    float noise1(vec2 p) { return noise1(vec4(p, 0.0, 0.0)); }
    float noise1(vec3 p) { return noise1(vec4(p, 0.0)); })"},
    {desktop, "vec2 noise2(genType p) { return vec2(noise1(p), noise1(p + 19.34)); }"},
    {desktop, "vec3 noise3(genType p) { return vec3(noise2(p), noise1(p - 47.43)); }"},
    {desktop, "vec4 noise4(genType p) { return vec4(noise2(p), noise2(p - 47.43)); }"},

    // Geometry shaders, and the order of memory.
    {geometry, "void EmitVertex() { __emit_vertex(); }"},
    {geometry, "void EndPrimitive() { __end_primitive(); }"},
    {compute, "void barrier() { __barrier(); }"},
    {images, "void memoryBarrier() { __memory_barrier(); }"},
    {barriers, "void memoryBarrierAtomicCounter() { __memory_barrier(); }"},
    {barriers, "void memoryBarrierBuffer() { __memory_barrier(); }"},
    {barriers, "void memoryBarrierImage() { __memory_barrier(); }"},
    {compute, "void memoryBarrierShared() { __memory_barrier(); }"},
    {compute, "void groupMemoryBarrier() { __memory_barrier(); }"},
};
// clang-format on

}  // namespace

std::span<const Definition> definitions() { return table; }

}  // namespace tepui::glsl::builtins
