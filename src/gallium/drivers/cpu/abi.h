// The memory that kernels share with the C++ around them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "compiler/ir/stage.h"

namespace tepui::cpu {

struct VertexDescriptor;

constexpr int32_t subpixel_bits = 8;
constexpr int32_t subpixels = 1 << subpixel_bits;

// Triangles within these window coordinates need no clipping. The span keeps an edge function inside one tile to 31
// bits.
constexpr float guard_band_low = -4096, guard_band_high = 16384 + 4096;

// In subpixels from the pixel's lower left corner.
constexpr std::array<std::array<int32_t, 2>, 4> sample_positions{{{96, 32}, {224, 96}, {32, 160}, {160, 224}}};

// Shaded vertices lie in blocks of 16, a row of 16 words for each of their values. The last stage adds these rows.
namespace row {
constexpr uint32_t position = 0;  // four, in clip space
constexpr uint32_t outcodes = 4;
constexpr uint32_t fixed_x = 5, fixed_y = 6, depth = 7, inverse_w = 8;  // valid without outcode::guard_band
constexpr uint32_t first_output = 9;
constexpr uint8_t none = 0xff;
}  // namespace row

namespace outcode {
constexpr uint32_t sides = 0x0f;  // x < -w, x > w, y < -w, y > w
constexpr uint32_t near_far = 0x30;
constexpr uint32_t guard_band = 0x40;       // or behind the eye, or not a number
constexpr uint32_t first_distance = 8;      // a shift
constexpr uint32_t starts_strip = 1 << 16;  // as a geometry shader emitted it
}  // namespace outcode

struct VertexLayout {
    uint32_t rows = 0;
    std::array<uint8_t, ir::slot::count> row_of{};

    // Where a vertex has row 0, in words. Row r is 16 * r further on.
    static constexpr uint32_t offset(uint32_t rows, uint32_t vertex) { return vertex / 16 * rows * 16 + vertex % 16; }
};

// The vertices of one primitive.
constexpr uint32_t corner_count(ir::Primitive primitive) {
    constexpr EnumArray<ir::Primitive, uint8_t> counts{{1, 2, 2, 2, 3, 3, 3, 4, 4, 6, 6}};
    return counts[primitive];
}

// Every kernel's arguments start with this.
struct StageArguments {
    uint32_t* endless;
    const std::byte* table;
    const uint32_t* constants;
    uint32_t constants_size;
};

// From normalised device coordinates to the window's.
struct Projection {
    std::array<float, 3> scale, offset;
};

// An item is the number of a block of 16 vertices.
struct VertexArguments {
    StageArguments stage;
    Projection projection;
    const VertexDescriptor* attributes;
    const uint32_t* divisors;
    const uint32_t *ids, *instances;
    uint32_t* vertices;
    uint32_t count, first_instance;
};

// An item is the number of a block of 16 primitives. Primitive p emits the vertices from p * max_vertices on.
struct GeometryArguments {
    StageArguments stage;
    Projection projection;
    const uint32_t* inputs;
    const uint32_t* corners;  // corner c of primitive p is at c * corner_stride + p: an offset in `inputs`
    const uint32_t* ids;
    uint32_t* vertices;
    uint32_t* emitted;
    uint32_t count, corner_stride;
};

// value + dx * (x - origin_x) + dy * (y - origin_y)
template <class F>
struct PlaneOf {
    F value, dx, dy;
};

// Where a triangle lies, or with a vector for I several. Lines and points are made of these too.
template <class I>
struct EdgesOf {
    I low, high;   // the pixels that it may touch, inclusive: x | y << 16
    I x[3], y[3];  // subpixels, counter-clockwise; all equal for a rectangle, which covers from `low` to `high`
};

// What its fragments are interpolated from. If it has to be rasterised, its Edges lie before it.
//
// Its varyings follow it: one word for a flat one, else v0, v1 - v0 and v2 - v0 of the application's primitive. The
// weights are those of v1 and v2, so a piece of a clipped triangle differs from the whole only in its planes. If any
// varying is noperspective, the w of v1 and v2 come first, which turn the weights into its own.
template <class I, class F>
struct PrimitiveOf {
    I back_facing;
    F origin_x, origin_y;
    PlaneOf<F> depth, inverse_w;
    PlaneOf<F> weight[2];  // divided by w; a point has its sprite's coordinates here
};
constexpr int32_t pack_pixel(int32_t x, int32_t y) { return x | y << 16; }

using Edges = EdgesOf<int32_t>;
using Plane = PlaneOf<float>;
using Primitive = PrimitiveOf<int32_t, float>;

inline const Edges& edges_of(const Primitive& primitive) { return reinterpret_cast<const Edges*>(&primitive)[-1]; }

// In a tile, each word of each sample of a surface is a plane of 16 by 16 blocks, each of 4 by 4 pixels.
constexpr uint32_t block_bytes = 64;
constexpr uint32_t plane_bytes = (256 + 5) * block_bytes;  // the extra keeps planes from sharing their low address bits
constexpr uint32_t plane_offset(uint32_t word, uint32_t sample, uint32_t samples) {
    return (word * samples + sample) * plane_bytes;
}

// Colour targets come first. A format that has both depth and stencil is one surface, the depth's.
constexpr uint32_t depth_surface = ir::max_color_targets, stencil_surface = depth_surface + 1;
constexpr uint32_t surface_count = stencil_surface + 1;

struct alignas(64) TileArguments {
    // The pixel centres of each column and each row of blocks.
    std::array<std::array<float, 16>, 16> x, y;
    std::array<std::byte*, surface_count> surfaces;
    // The same again. Loads through these may miss the stores of earlier items, which frees the JIT to overlap them.
    std::array<std::byte*, surface_count> lagging_surfaces;
};

struct StencilValues {
    uint32_t reference, compare_mask, write_mask;
};

struct FragmentArguments {
    StageArguments stage;
    const TileArguments* tile;
    std::array<float, 4> blend_constant;
    std::array<StencilValues, 2> stencil;  // front, back
    float min_depth, max_depth;
    uint32_t sample_mask;
};

struct FragmentItem {
    uint32_t key;     // the block's offset in a plane, plus the sample if the shader runs for each
    uint32_t passed;  // written by a kernel that counts samples
    const Primitive* primitive;
    uint64_t coverage;  // bit 16 * sample + lane
};

}  // namespace tepui::cpu
