// The recorded part of a render pass: all that is needed to run it, with nothing left that the front end could change.
#pragma once

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "gallium/drivers/cpu/program.h"
#include "gallium/drivers/cpu/resource.h"
#include "gallium/drivers/cpu/texel_bits.h"
#include "util/arena.h"

namespace tepui::cpu {

// Memory that is about to be written, and that another core may have read last. Taking it from that core is slow.
inline void claim(const void* memory, size_t size) {
    for (size_t at = 0; at < size; at += 64) {
#ifdef __x86_64__
        asm("prefetchw (%0)" ::"r"(reinterpret_cast<uintptr_t>(memory) + at));
#else
        __builtin_prefetch(static_cast<const char*>(memory) + at, 1);
#endif
    }
}

// Pixels, inclusive.
struct Bounds {
    int32_t left = 0, bottom = 0, right = -1, top = -1;

    bool empty() const { return left > right || bottom > top; }
};

// The part of a primitive's bounds that lies in a tile, from the tile's corner.
[[gnu::always_inline]] inline Bounds bounds_in_tile(const Edges& edges, int32_t tile_x, int32_t tile_y) {
    constexpr int32_t last = tile_size - 1;
    return {std::max((edges.low & 0xffff) - tile_x, 0), std::max((edges.low >> 16) - tile_y, 0),
            std::min((edges.high & 0xffff) - tile_x, +last), std::min((edges.high >> 16) - tile_y, +last)};
}

struct Surface {
    Texture* texture = nullptr;
    DeferredClear* deferred_clear = nullptr;  // if its tiles are the target's
    uint32_t level = 0, first_layer = 0;
    uint32_t bytes = 0;  // of a texel
};

// A framebuffer as tiles see it.
struct Target {
    std::array<Surface, surface_count> surfaces;
    uint32_t width = 0, height = 0, layers = 0, samples = 1;
    Channel depth{};
    uint32_t columns = 0, rows = 0;  // of tiles, which are numbered by layer, row and column
};

struct RasterState {
    pipe::Rasterizer state;
    Projection projection;
    Bounds scissor, viewport;  // the second lies within the first
    uint32_t reject_codes;     // a primitive is dropped if its vertices share one of these outcodes
    uint32_t clip_codes;       // a triangle is clipped if a vertex has one of these
    bool multisample;
    float depth_resolution;  // 0 for floating-point depth
};

// What queries want to know about the draws between two of their begins and ends.
struct Counters {
    std::atomic<uint64_t> samples_passed = 0, primitives_generated = 0, primitives_written = 0;
};

struct FeedbackTarget {
    std::array<std::byte*, ir::max_feedback_buffers> buffers;
    uint32_t* vertices_written;
    uint32_t capacity;  // in vertices
};

// The elements between two restarts.
struct Segment {
    uint32_t first, count;
    uint32_t first_primitive;
};

struct Elements {
    ir::Primitive primitive;
    uint8_t index_size;  // 0 without indices
    const std::byte* indices;
    int32_t base_vertex;
    std::span<const Segment> segments;  // each with at least one primitive
    uint32_t primitives, instances;     // the first counts those of one instance
};

struct Clear {
    Bounds bounds;
    std::array<MaskedTexel, surface_count> texels;
};

// A draw or, with only its first member set, a clear.
struct Call {
    const Clear* clear;
    const Program* program;
    Elements elements;
    const RasterState* raster;
    const FeedbackTarget* feedback;
    Counters* counters;

    const Kernel* vertex_kernel;
    const Kernel* geometry_kernel;
    const Kernel* fragment_kernel;  // null if fragments would have no effect
    StageArguments vertex_arguments, geometry_arguments;
    const VertexDescriptor* attributes;
    const uint32_t* divisors;
    uint32_t first_instance;
    FragmentArguments fragment_arguments;
    bool per_sample;
    bool keeps_nearer;     // its depth test passes no fragment that lies beyond the stored depth
    bool skips_if_hidden;  // and such a fragment has no effect at all
    // Masks of surfaces. Those that are replaced need no loading where the draw covers a whole tile.
    uint16_t uses, writes, replaces;

    uint64_t primitive_count() const { return clear ? 1 : uint64_t{elements.primitives} * elements.instances; }
};

// Layers of a level that something writes.
struct TextureWrite {
    Texture* texture;
    uint32_t level, first_layer, layers;
};

struct Scene {
    Target target;
    std::vector<Call> calls;
    bool ordered = false;  // some primitive depends on those before it, so one thread assembles them all
    std::vector<TextureWrite> images;
    Arena arena;
    std::unordered_map<const void*, std::shared_ptr<const void>> retained;
    size_t held_bytes = 0;  // of buffers that were replaced or snapshots that were taken for this scene alone

    template <class T>
    void retain(const std::shared_ptr<T>& object) {
        retained.try_emplace(object.get(), object);
    }
};

}  // namespace tepui::cpu
