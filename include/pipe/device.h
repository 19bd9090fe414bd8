// The interface between API front ends and drivers. Any call may throw std::bad_alloc; none fails in another way.
#pragma once

#include <optional>
#include <string>

#include "compiler/ir/program.h"
#include "compiler/ir/shader_limits.h"
#include "pipe/state.h"

namespace tepui::pipe {

struct Limits {
    ir::Limits shader;  // what the linker enforces
    uint32_t texture_2d_size, texture_3d_size, texture_cube_size, texture_layers, texel_buffer_elements;
    size_t buffer_size;
    uint32_t uniform_buffer_alignment, storage_buffer_alignment, texel_buffer_alignment;
    uint32_t samples;  // a framebuffer has 1 or this many
    std::array<std::array<float, 2>, 16> sample_positions;
    uint32_t subpixel_bits;
    float point_size, line_width, anisotropy, lod_bias;
    bool half_floats;  // fragment shaders run relaxed instructions on them
};

// Linked shaders. Machine code is made when a draw binds them with new state.
class Program {
public:
    virtual ~Program() = default;
};

enum class QueryType : uint8_t { samples_passed, primitives_generated, primitives_written, time_elapsed, timestamp };

class Query {
public:
    virtual ~Query() = default;
};

// A point on a device's timeline. Zero has always been reached.
enum class Fence : uint64_t {};

struct Access {
    enum : uint8_t {
        read = 1 << 0,
        write = 1 << 1,
        discard_range = 1 << 2,   // what the range held is not needed
        discard_all = 1 << 3,     // nor is the rest of the resource
        unsynchronized = 1 << 4,  // the caller sees to it that pending work does not use the range
        persistent = 1 << 5,      // the mapping stays valid and coherent while the buffer is in use
    };
    uint8_t bits = 0;

    bool any(uint8_t mask) const { return (bits & mask) != 0; }
};

// A stream of commands, used by one thread at a time. Commands take effect in the order of the calls. Only draw and
// clear need a render pass, and all else is allowed inside one: the driver splits the pass if it has to. Arguments are
// valid unless a comment says that the driver clamps them. Another context sees the effects after a flush.
class Context {
public:
    virtual ~Context() = default;

    virtual void begin_pass(const RenderPass& pass) = 0;
    virtual void draw(const DrawState& state, Dirty dirty, const Draw& draw) = 0;
    // All channels, samples and layers of a rectangle, which the driver clamps.
    virtual void clear(Aspects aspects, const ClearValues& values, const Rect& rect) = 0;
    // Attachments that are not discarded are stored.
    virtual void end_pass(Aspects discard) = 0;

    virtual void dispatch(const Program& program, const Bindings& bindings, const Dispatch& dispatch) = 0;
    // Orders the stores of earlier shaders before all later commands, and earlier rendering before later sampling.
    virtual void barrier() = 0;

    // The address of byte `offset`. The start of a buffer is aligned to 64.
    virtual std::byte* map(Buffer& buffer, size_t offset, size_t size, Access access) = 0;
    virtual void unmap(Buffer& buffer) = 0;
    // The box's first texel. A multisampled texture cannot be mapped.
    virtual Pixels map(Texture& texture, uint32_t level, const Box& box, Access access) = 0;
    virtual void unmap(Texture& texture) = 0;
    virtual void copy(Buffer& to, size_t to_offset, Buffer& from, size_t from_offset, size_t size) = 0;
    // Between formats of one size and equal sample counts; the extent is that of `from_box`.
    virtual void copy(Texture& to, uint32_t to_level, const Box& to_box, Texture& from, uint32_t from_level,
                      const Box& from_box) = 0;

    // Any number may be active at once. A timestamp is only ended.
    virtual std::shared_ptr<Query> begin_query(QueryType type) = 0;
    virtual void end_query(const std::shared_ptr<Query>& query) = 0;
    // Flushes if it must, so that polling ends. Times are nanoseconds.
    virtual std::optional<uint64_t> query_result(Query& query, bool wait) = 0;

    // Names the commands in between, for the report of a hang. Groups nest.
    virtual void push_group(std::string_view /*name*/) {}
    virtual void pop_group() {}

    virtual Fence flush() = 0;
    // Whether a fault, or a shader that would not end, has cost the context some of its work.
    virtual bool lost() const = 0;
};

class Sharing;

// Safe to use from any thread.
class Device {
public:
    virtual ~Device() = default;

    // As GL_RENDERER shows it: "tepui cpu (AVX-512, 8 threads)".
    virtual std::string name() const = 0;
    virtual const Limits& limits() const = 0;
    virtual bool supports(Format format, Usage usage, uint32_t samples) const = 0;

    virtual std::shared_ptr<Buffer> create_buffer(size_t size) = 0;
    virtual std::shared_ptr<Texture> create_texture(const TextureDesc& desc) = 0;
    // A texture of one level and layer that lives in the caller's memory, or null if the driver cannot render there.
    // `owner` keeps that memory alive, with 64 readable bytes after it. The memory is up to date after a map for
    // reading.
    virtual std::shared_ptr<Texture> wrap_texture(const TextureDesc& desc, const Pixels& pixels,
                                                  std::shared_ptr<void> owner) = 0;
    virtual std::shared_ptr<Program> create_program(ir::Program program) = 0;
    virtual std::unique_ptr<Context> create_context() = 0;

    virtual bool wait(Fence fence, uint64_t timeout_ns) = 0;
    virtual uint64_t timestamp() = 0;

    // Null if the device has no kernel driver to share its memory through.
    virtual Sharing* sharing() { return nullptr; }
};

}  // namespace tepui::pipe
