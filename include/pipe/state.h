// State is plain values. A draw receives all of it, with a mask of what changed since the context's last draw.
#pragma once

#include <span>

#include "pipe/resource.h"

namespace tepui::pipe {

class Program;

using ir::PerStage;
using ir::Primitive;
using ir::Stage;

// Bit 0 passes "less", bit 1 "equal" and bit 2 "greater".
enum class Compare : uint8_t { never, less, equal, less_equal, greater, not_equal, greater_equal, always };

// Floats, or integers for an integer format, as their bits.
using Color = std::array<uint32_t, 4>;

enum class Filter : uint8_t { nearest, linear };
enum class MipFilter : uint8_t { none, nearest, linear };
// `clamp` holds the coordinate to [0, 1], so that a linear filter blends half of the border in.
enum class Wrap : uint8_t { repeat, mirrored_repeat, clamp_to_edge, clamp_to_border, clamp, mirror_clamp_to_edge };

struct Sampler {
    Filter min_filter = Filter::nearest, mag_filter = Filter::nearest;
    MipFilter mip_filter = MipFilter::none;
    std::array<Wrap, 3> wrap{Wrap::clamp_to_edge, Wrap::clamp_to_edge, Wrap::clamp_to_edge};
    Compare compare = Compare::always;  // for the instructions that carry a reference value
    bool normalized = true;
    bool seamless_cube = true;
    uint8_t max_anisotropy = 1;
    float min_lod = -1000, max_lod = 1000, lod_bias = 0;
    Color border{};  // stands in for a texel of the view's format, before the swizzle

    bool operator==(const Sampler&) const = default;
};

// The tables that one stage's instructions index. Only the entries that its shader uses are read.
struct Bindings {
    std::span<const uint32_t> constants;  // copied by the draw, whenever Dirty::constants is set
    std::array<BufferRange, ir::max_uniform_buffers> uniform_buffers;
    std::array<BufferRange, ir::max_storage_buffers> storage_buffers;
    std::array<TextureView, ir::max_textures> textures;
    std::array<Sampler, ir::max_textures> samplers;
    std::array<TextureView, ir::max_images> images;
};

enum class VertexType : uint8_t {
    i8,
    u8,
    i16,
    u16,
    i32,
    u32,
    f16,
    f32,
    f64,
    fixed16_16,
    i2_10_10_10,
    u2_10_10_10,
    f10_11_11
};
// What becomes of an integer: a float of the same value, a float in [0, 1] or [-1, 1], or the integer itself.
enum class VertexConversion : uint8_t { scaled, normalized, integer };

struct VertexFormat {
    VertexType type = VertexType::f32;
    uint8_t components = 4;  // the rest read as (0, 0, 0, 1)
    VertexConversion conversion = VertexConversion::scaled;
    bool bgra = false;

    bool operator==(const VertexFormat&) const = default;
};

// Element i is at offset + i * stride, with any alignment. One that lies outside the buffer reads as zeros.
struct VertexAttribute {
    std::shared_ptr<Buffer> buffer;
    int64_t offset = 0;  // negative where the buffer holds only the elements that the draw uses
    uint32_t stride = 0;
    uint32_t divisor = 0;  // instances to an element; 0 steps with the vertex
    VertexFormat format;
};

enum class FillMode : uint8_t { fill, line, point };

struct Rasterizer {
    bool discard = false;
    bool front_is_ccw = true;  // in window coordinates, y pointing up
    bool cull_front = false, cull_back = false;
    FillMode fill_front = FillMode::fill, fill_back = FillMode::fill;
    bool offset_fill = false, offset_line = false, offset_point = false;  // by a polygon's fill mode
    bool provoking_first = false;
    bool depth_clamp = false;
    bool multisample = true;  // if not, a pixel's centre decides for all its samples
    bool program_point_size = false;
    bool point_coord_y_down = true;  // the second point coordinate is 0 at the sprite's greatest y
    bool clip_points_by_center = true;
    uint8_t clip_distances = 0;  // a mask of those that clip
    uint16_t line_stipple = 0xffff, line_stipple_factor = 1;
    float offset_factor = 0, offset_units = 0;
    float line_width = 1, point_size = 1;

    bool operator==(const Rasterizer&) const = default;
};

// Clip space spans -w to w on all three axes.
struct Viewport {
    float x = 0, y = 0, width = 0, height = 0;
    float near = 0, far = 1;
};

enum class StencilOp : uint8_t { keep, zero, replace, increment, decrement, invert, increment_wrap, decrement_wrap };

struct StencilFace {
    Compare compare = Compare::always;
    StencilOp fail = StencilOp::keep, depth_fail = StencilOp::keep, pass = StencilOp::keep;
    uint8_t reference = 0, compare_mask = 0xff, write_mask = 0xff;

    bool operator==(const StencilFace&) const = default;
};

// A test that the framebuffer has no attachment for passes. Depth is written only while it is tested.
struct DepthStencil {
    bool depth_test = false, depth_write = false;
    Compare depth_compare = Compare::less;
    bool stencil_test = false;
    StencilFace front, back;
};

enum class BlendOp : uint8_t { add, subtract, reverse_subtract, min, max };
// Each odd factor is one minus the factor before it.
enum class BlendFactor : uint8_t {
    zero,
    one,
    src_color,
    one_minus_src_color,
    src_alpha,
    one_minus_src_alpha,
    dst_color,
    one_minus_dst_color,
    dst_alpha,
    one_minus_dst_alpha,
    constant_color,
    one_minus_constant_color,
    constant_alpha,
    one_minus_constant_alpha,
    src1_color,
    one_minus_src1_color,
    src1_alpha,
    one_minus_src1_alpha,
    src_alpha_saturate
};

struct BlendEquation {
    BlendOp op = BlendOp::add;
    BlendFactor source = BlendFactor::one, destination = BlendFactor::zero;

    bool operator==(const BlendEquation&) const = default;
};

// A truth table. Bit 0 is the result for source 1 and destination 1, bit 1 for (1, 0), bit 2 for (0, 1), bit 3 for (0,
// 0).
enum class LogicOp : uint8_t { copy = 0b0011 };

struct TargetBlend {
    bool enabled = false;  // integer formats never blend
    BlendEquation rgb, alpha;
    uint8_t write_mask = 0xf;
    LogicOp logic_op = LogicOp::copy;  // any other replaces blending; float and sRGB formats ignore it

    bool operator==(const TargetBlend&) const = default;
};

struct Blend {
    std::array<TargetBlend, ir::max_color_targets> targets;
    std::array<float, 4> constant{};
    // These four apply to multisampled framebuffers, while Rasterizer::multisample is set.
    bool alpha_to_coverage = false, alpha_to_one = false;
    bool sample_shading = false;
    uint32_t sample_mask = ~0U;
};

// Transform feedback appends whole primitives until one no longer fits all buffers. The position is shared state, as
// only the driver knows how much a geometry shader wrote: it is a uint32_t count of vertices at the start of `counter`.
struct Feedback {
    std::shared_ptr<Buffer> counter;  // null while nothing is captured
    std::array<BufferRange, ir::max_feedback_buffers> buffers;
};

struct DrawState {
    std::shared_ptr<Program> program;
    PerStage<Bindings> bindings;
    std::array<VertexAttribute, ir::max_attributes> attributes;
    Rasterizer rasterizer;
    Viewport viewport;
    Rect scissor;  // always applies, and may reach beyond the framebuffer
    DepthStencil depth_stencil;
    Blend blend;
    Feedback feedback;
    bool counted = true;  // false for a front end's own draws, which queries must not see
};

// Writing to a resource dirties nothing. A draw whose DrawState is another object than the last one's finds all dirty.
struct Dirty {
    enum : uint32_t {
        program = 1 << 0,
        constants = 1 << 1,
        buffers = 1 << 2,   // uniform and storage
        textures = 1 << 3,  // with samplers and images
        attributes = 1 << 4,
        rasterizer = 1 << 5,
        viewport = 1 << 6,  // with the scissor
        depth_stencil = 1 << 7,
        blend = 1 << 8,
        feedback = 1 << 9,
        all = (1 << 10) - 1,
    };
    uint32_t bits = all;

    bool any(uint32_t mask) const { return (bits & mask) != 0; }
};

struct Draw {
    Primitive primitive = Primitive::triangles;
    uint32_t first = 0, count = 0;  // vertices, or indices from index_offset on
    uint32_t instances = 1, first_instance = 0;
    Buffer* indices = nullptr;  // those beyond its end are not drawn
    size_t index_offset = 0;
    uint8_t index_size = 0;  // 1, 2 or 4
    int32_t base_vertex = 0;
    bool restart = false;
    uint32_t restart_index = 0;
    // Replaces the numbers above with {count, instances, first, [base_vertex if indexed,] first_instance}.
    Buffer* indirect = nullptr;
    size_t indirect_offset = 0;
};

struct Dispatch {
    std::array<uint32_t, 3> groups{};
    Buffer* indirect = nullptr;  // holds the groups instead
    size_t indirect_offset = 0;
};

// Every attachment is at least this large, and has this many samples.
struct Framebuffer {
    std::array<Attachment, ir::max_color_targets> colors;
    Attachment depth, stencil;  // one texture twice, or two
    uint32_t width = 0, height = 0, layers = 1;
    uint8_t samples = 1;

    bool operator==(const Framebuffer&) const = default;
};

// A set of a framebuffer's attachments. Bit i is colour target i.
struct Aspects {
    enum : uint32_t { colors = 0xff, depth = 1 << 8, stencil = 1 << 9, all = (1 << 10) - 1 };
    uint32_t bits = 0;
};

struct ClearValues {
    std::array<Color, ir::max_color_targets> colors{};
    float depth = 1;
    uint8_t stencil = 0;
};

// Attachments that are neither cleared nor discarded are loaded.
struct RenderPass {
    Framebuffer framebuffer;
    Aspects clear, discard;
    ClearValues clear_values;
};

}  // namespace tepui::pipe
