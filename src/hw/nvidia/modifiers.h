// The suffixes of an SM50 instruction, in one word of our own layout. Zero is what has no suffix, or the plainest.
//
//     Modifiers modifiers = mod::saturate | mod::rounding(Rounding::zero);
//     if (modifiers[mod::saturate]) ...
#pragma once

#include <cstdint>

namespace tepui::hw::nvidia {

// u32, u64, b96 and b128 are also the plain sizes of memory accesses.
enum class Type : uint8_t { u32, s32, u8, s8, u16, s16, u64, s64, f16, f32, f64, b96, b128 };

constexpr unsigned bytes_of(Type type) {
    constexpr uint8_t bytes[] = {4, 4, 1, 1, 2, 2, 8, 8, 2, 4, 8, 12, 16};
    return bytes[static_cast<unsigned>(type)];
}
constexpr bool is_signed(Type type) { return type < Type::f16 && (static_cast<unsigned>(type) & 1) != 0; }

// A mask of the outcomes that pass: less 1, equal 2, greater 4 and unordered 8.
enum class Compare : uint8_t { f, lt, eq, le, gt, ne, ge, num, nan, ltu, equ, leu, gtu, neu, geu, t };
enum class Logic : uint8_t { bit_and, bit_or, bit_xor, pass_b };
enum class Rounding : uint8_t { even, down, up, zero };
enum class Denormals : uint8_t { keep, flush, flush_and_zero_wins };  // in the last, zero times anything is zero

enum class Function : uint8_t { cos, sin, ex2, lg2, rcp, rsq, rcp64h, rsq64h, sqrt };  // sqrt from SM52 on
enum class Scale : uint8_t { none, d2, d4, d8, m8, m4, m2 };
enum class Addend : uint8_t { whole, low, high, sign_fix, plus_b };  // plus_b adds b << 16
enum class Part : uint8_t { whole, low, middle, high };              // of a comparison of several words
enum class Test : uint8_t { f, t, zero, nonzero };
enum class Shuffle : uint8_t { index, up, down, butterfly };
enum class Vote : uint8_t { all, any, equal };
enum class Atomic : uint8_t { add, min, max, inc, dec, bit_and, bit_or, bit_xor, exchange, compare_and_swap };
enum class Indexing : uint8_t {
    offset,
    linear,
    segmented,
    segmented_linear
};  // a segmented index is bank << 16 | offset
enum class Scope : uint8_t { workgroup, device, system };
enum class Interpolation : uint8_t { pass, multiply, constant, state };  // `state` is constant under flat shading
enum class Location : uint8_t { center, centroid, offset };
enum class Pixel : uint8_t { count, coverage, covered, offset, centroid_offset, sample };
enum class Emit : uint8_t { none, vertex, cut, vertex_then_cut };
enum class Query : uint8_t { dimension, texture_type, sample_position };
enum class Dimension : uint8_t { d1, d1_array, d2, d2_array, d3, buffer, cube, cube_array };
enum class Level : uint8_t { automatic, zero, bias, given };
enum class Offsets : uint8_t { none, one, four };
enum class Bounds : uint8_t { ignore, clamp, trap };

constexpr bool is_array(Dimension dimension) {
    return dimension == Dimension::d1_array || dimension == Dimension::d2_array || dimension == Dimension::cube_array;
}
// Coordinates, without the layer.
constexpr unsigned axes_of(Dimension dimension) {
    constexpr uint8_t axes[] = {1, 1, 2, 2, 3, 1, 3, 3};
    return axes[static_cast<unsigned>(dimension)];
}

template <class T>
struct Modifier;

struct Modifiers {
    uint64_t bits = 0;

    template <class T>
    constexpr T operator[](Modifier<T> which) const {
        return static_cast<T>((bits & which.mask()) >> which.shift);
    }
    template <class T>
    constexpr void set(Modifier<T> which, T value) {
        bits = (bits & ~which.mask()) | which(value).bits;
    }
    bool operator==(const Modifiers&) const = default;
};

template <class T>
struct Modifier {
    uint8_t shift, width = 1;

    constexpr uint64_t mask() const { return ((uint64_t{1} << width) - 1) << shift; }
    constexpr Modifiers operator()(T value) const { return {static_cast<uint64_t>(value) << shift}; }
    constexpr operator Modifiers() const { return {mask()}; }  // a flag, set
};

constexpr Modifiers operator|(Modifiers a, Modifiers b) { return {a.bits | b.bits}; }
constexpr Modifiers& operator|=(Modifiers& a, Modifiers b) { return a = a | b; }

namespace mod {
constexpr Modifier<Type> type{0, 4};         // of the result, or of a in a multiplication
constexpr Modifier<Type> source_type{4, 4};  // of a conversion, or of b
constexpr Modifier<Compare> compare{8, 4};
constexpr Modifier<Logic> logic{12, 2};
constexpr Modifier<Logic> combine{14, 2};
constexpr Modifier<Rounding> rounding{16, 2};
constexpr Modifier<bool> integral{18};  // f2f rounds to an integer
constexpr Modifier<Denormals> denormals{19, 2};
constexpr Modifier<bool> saturate{21};
constexpr Modifier<bool> sets_flags{22};  // .CC
constexpr Modifier<bool> extended{23};    // .X: continues from the flags
constexpr Modifier<bool> high{24};
constexpr Modifier<bool> long_immediate{25};  // the 32I forms
constexpr Modifier<bool> wrap{26};            // a shift takes its count modulo the width
constexpr Modifier<bool> reverse{27};         // .BREV; for flo, count from the top; for shf, to the right
constexpr Modifier<bool> as_float{28};        // .BF
constexpr Modifier<bool> shift_product{29};   // .PSL
constexpr Modifier<bool> merge{30};           // .MRG: the result's upper half is b's lower
constexpr Modifier<bool> wide_address{31};    // .E
constexpr Modifier<uint8_t> cache{32, 2};     // 1 goes past the first level
constexpr Modifier<bool> output{34};
constexpr Modifier<bool> patch{35};
constexpr Modifier<bool> physical{36};  // the address is from al2p
constexpr Modifier<Dimension> dimension{37, 3};
constexpr Modifier<uint8_t> mask{40, 4};  // of channels
constexpr Modifier<Level> level{44, 2};
constexpr Modifier<Offsets> offsets{46, 2};
constexpr Modifier<bool> shadow{48};
constexpr Modifier<bool> multisample{49};
constexpr Modifier<bool> bindless{50};    // the handle is in a register
constexpr Modifier<bool> whole_quad{51};  // .NDV: inactive lanes count toward derivatives
constexpr Modifier<bool> live_only{52};   // .NODEP: helpers need no result
constexpr Modifier<bool> raw{53};         // a surface's bytes, not its channels

// An instruction has at most one of these...
constexpr Modifier<uint8_t> mode{54, 4};
constexpr Modifier<Function> function{54, 4};
constexpr Modifier<Scale> scale{54, 4};
constexpr Modifier<Addend> addend{54, 4};
constexpr Modifier<Part> part{54, 4};
constexpr Modifier<Test> test{54, 4};
constexpr Modifier<Shuffle> shuffle{54, 4};
constexpr Modifier<Vote> vote{54, 4};
constexpr Modifier<Atomic> atomic{54, 4};
constexpr Modifier<Indexing> indexing{54, 4};
constexpr Modifier<Scope> scope{54, 4};
constexpr Modifier<Interpolation> interpolation{54, 4};
constexpr Modifier<Pixel> pixel{54, 4};
constexpr Modifier<Emit> emit{54, 4};
constexpr Modifier<Query> query{54, 4};
constexpr Modifier<uint8_t> component{54, 4};
constexpr Modifier<bool> for_ex2{54};  // rro
constexpr Modifier<bool> counted{54};  // a call that is not .NOINC

// ...and one of these.
constexpr Modifier<uint8_t> variant{58, 2};
constexpr Modifier<Location> location{58, 2};
constexpr Modifier<Bounds> bounds{58, 2};
}  // namespace mod

}  // namespace tepui::hw::nvidia
