// The commands that draw or dispatch, and the checks of their arguments.
#include "gl/draw.h"

#include <cstring>

#include "gl/feedback.h"
#include "gl/get.h"
#include "gl/legacy_hooks.h"
#include "gl/render_state.h"
#include "gl/vertex_array.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

Result<DrawCall> start_call(const Context& context, GLenum mode, GLsizei count, GLsizei instances) {
    const Need need = mode <= GL_TRIANGLE_FAN               ? need::always
                      : mode <= GL_POLYGON                  ? need::compatibility
                      : mode <= GL_TRIANGLE_STRIP_ADJACENCY ? need::geometry
                                                            : Need{};
    if (!context.has(need)) return bad_enum("primitive mode", mode);
    if (count < 0) return invalid_value("the count is negative ({})", count);
    if (instances < 0) return invalid_value("the number of instances is negative ({})", instances);
    if (context.is_core() && context.vertices->array->name() == 0)
        return invalid_operation("no vertex array object is bound");
    DrawCall call;
    call.mode = mode;
    call.count = count;
    call.instances = instances;
    return call;
}

// ES has no geometry shader to make the count unknown, so it demands that all that is captured fits.
Status check_known_count(const Context& context) {
    if (context.is_es() && context.feedback->object->is_capturing())
        return invalid_operation("transform feedback captures only glDrawArrays and glDrawArraysInstanced");
    return {};
}

// How many vertices there are once no two primitives share one.
uint64_t separate_vertices(GLenum mode, uint64_t count) {
    switch (mode) {
    case GL_POINTS: return count;
    case GL_LINES: return count - count % 2;
    case GL_LINE_LOOP: return count < 2 ? 0 : 2 * count;
    case GL_LINE_STRIP: return count < 2 ? 0 : 2 * (count - 1);
    case GL_TRIANGLES: return count - count % 3;
    default: return count < 3 ? 0 : 3 * (count - 2);
    }
}

Status draw_into_feedback(Context& context, const DrawCall& call) {
    TRY(context.draws->prepare(call.mode));
    const uint64_t vertices = separate_vertices(call.mode, call.count) * call.instances;
    uint64_t& room = context.feedback->object->room;
    if (vertices > room)
        return invalid_operation("the feedback buffers have room for {} vertices, not {}", room, vertices);
    context.draws->draw(call);
    room -= vertices;
    return {};
}

Status submit(Context& context, const DrawCall& call) {
    if (context.legacy) return context.legacy->draw(call);
    if (context.is_es() && context.feedback->object->is_capturing()) return draw_into_feedback(context, call);
    return execute_draw(context, call);
}

Status add_indices(const Context& context, DrawCall& call, GLenum type, const void* indices) {
    if (type != GL_UNSIGNED_BYTE && type != GL_UNSIGNED_SHORT && type != GL_UNSIGNED_INT)
        return bad_enum("index type", type);
    TRY(check_known_count(context));
    call.index_size = type == GL_UNSIGNED_BYTE ? 1 : type == GL_UNSIGNED_SHORT ? 2 : 4;
    if (const Buffer* buffer = context.vertices->array->elements.get()) {
        TRY(buffer->check_usable());
        call.indices = buffer->storage.get();
        call.index_offset = reinterpret_cast<uintptr_t>(indices);
    } else {
        call.client_indices = indices;
    }
    const RenderState& state = *context.state;
    call.restart = state.primitive_restart || state.primitive_restart_fixed_index;
    call.restart_index = state.primitive_restart_fixed_index ? low_bits(8 * call.index_size) : state.restart_index;
    return {};
}

Status check_counts(GLsizei draws, const GLsizei* counts) {
    TRY(check_not_negative("the number of draws", draws));
    if (draws > 0 && !counts) return invalid_value("an array is null");
    for (const GLsizei count : std::span(counts, draws)) TRY(check_not_negative("a count or a first vertex", count));
    return {};
}

Result<pipe::Buffer*> indirect_storage(const Buffer* buffer, uint64_t offset, uint64_t size) {
    if (offset % 4 != 0) return invalid_value("the offset {} is not a multiple of 4", offset);
    if (!buffer) return invalid_operation("no buffer is bound to hold the command");
    TRY(buffer->check_usable());
    if (!range_fits(offset, size, buffer->size()))
        return invalid_operation("the command reaches beyond the end of buffer {}", buffer->name());
    return buffer->storage.get();
}

Status check_indirect_arrays(const Context& context, const DrawCall& call) {
    const VertexArray& array = *context.vertices->array;
    if (call.index_size && !array.elements) return invalid_operation("no element array buffer is bound");
    if (!context.is_es()) return {};
    TRY(check_known_count(context));
    if (array.name() == 0) return invalid_operation("no vertex array object is bound");
    for (const unsigned i : SetBits(array.enabled))
        if (!array.bindings[array.attributes[i].binding].buffer)
            return invalid_operation("attribute {} is enabled, but has no buffer", i);
    return {};
}

size_t command_size(const DrawCall& call) { return (call.index_size ? 5 : 4) * sizeof(uint32_t); }

DrawCall with_command(DrawCall call, const void* command) {
    std::array<uint32_t, 5> words{};
    std::memcpy(words.data(), command, command_size(call));
    call.indirect = nullptr;
    call.count = words[0];
    call.instances = words[1];
    call.first = words[2];
    call.base_vertex = call.index_size ? static_cast<int32_t>(words[3]) : 0;
    call.first_instance = words[call.index_size ? 4 : 3];
    return call;
}

// The compatibility profile reads the command here: client arrays and quads need its numbers.
Status submit_indirect(Context& context, DrawCall call, uintptr_t address) {
    call.indirect_offset = address;
    if (!context.is_compatibility()) return submit(context, call);
    if (!call.indirect) return submit(context, with_command(call, reinterpret_cast<const void*>(address)));
    call = with_command(call,
                        MappedRange(context, *call.indirect, {address, command_size(call)}, pipe::Access::read).data());
    return submit(context, call);
}

Status draw_indirect(Context& context, DrawCall call, const void* commands, GLsizei draws, GLsizei stride) {
    TRY(check_not_negative("the number of draws", draws));
    if (stride < 0 || stride % 4 != 0) return invalid_value("the stride {} is negative or not a multiple of 4", stride);
    TRY(check_indirect_arrays(context, call));
    const auto offset = reinterpret_cast<uintptr_t>(commands);
    const uint64_t step = stride ? stride : command_size(call);
    const Buffer* buffer = context.buffers->draw_indirect.get();
    if (buffer || !commands || !context.is_compatibility())
        call.indirect = TRY(indirect_storage(buffer, offset, draws ? (draws - 1) * step + command_size(call) : 0));
    for (GLsizei i = 0; i < draws; ++i) TRY(submit_indirect(context, call, offset + i * step));
    return {};
}

Status barrier(Context& context, GLbitfield bits, GLbitfield known) {
    if (bits != GL_ALL_BARRIER_BITS && (bits & ~known))
        return invalid_value("the barriers {:#x} have unknown bits", bits);
    context.pipe->barrier();
    return {};
}

constexpr GLbitfield region_barriers = GL_ATOMIC_COUNTER_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT |
                                       GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_SHADER_STORAGE_BARRIER_BIT |
                                       GL_TEXTURE_FETCH_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT;
constexpr GLbitfield all_barriers =
    region_barriers | GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_ELEMENT_ARRAY_BARRIER_BIT | GL_COMMAND_BARRIER_BIT |
    GL_PIXEL_BUFFER_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT |
    GL_TRANSFORM_FEEDBACK_BARRIER_BIT | GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT;

}  // namespace

namespace api {

Status draw_arrays_instanced_base_instance(Context& context, GLenum mode, GLint first, GLsizei count, GLsizei instances,
                                           GLuint first_instance) {
    DrawCall call = TRY(start_call(context, mode, count, instances));
    TRY(check_not_negative("the first vertex", first));
    call.first = first;
    call.first_instance = first_instance;
    return submit(context, call);
}

Status draw_arrays_instanced(Context& context, GLenum mode, GLint first, GLsizei count, GLsizei instances) {
    return draw_arrays_instanced_base_instance(context, mode, first, count, instances, 0);
}

Status draw_arrays(Context& context, GLenum mode, GLint first, GLsizei count) {
    return draw_arrays_instanced_base_instance(context, mode, first, count, 1, 0);
}

Status multi_draw_arrays(Context& context, GLenum mode, const GLint* firsts, const GLsizei* counts, GLsizei draws) {
    TRY(check_counts(draws, counts));
    TRY(check_counts(draws, firsts));
    if (draws == 0) return draw_arrays(context, mode, 0, 0);
    for (GLsizei i = 0; i < draws; ++i) TRY(draw_arrays(context, mode, firsts[i], counts[i]));
    return {};
}

Status draw_elements_instanced_base_vertex_base_instance(Context& context, GLenum mode, GLsizei count, GLenum type,
                                                         const void* indices, GLsizei instances, GLint base_vertex,
                                                         GLuint first_instance) {
    DrawCall call = TRY(start_call(context, mode, count, instances));
    TRY(add_indices(context, call, type, indices));
    call.base_vertex = base_vertex;
    call.first_instance = first_instance;
    return submit(context, call);
}

Status draw_elements_instanced_base_instance(Context& context, GLenum mode, GLsizei count, GLenum type,
                                             const void* indices, GLsizei instances, GLuint first_instance) {
    return draw_elements_instanced_base_vertex_base_instance(context, mode, count, type, indices, instances, 0,
                                                             first_instance);
}

Status draw_elements_instanced_base_vertex(Context& context, GLenum mode, GLsizei count, GLenum type,
                                           const void* indices, GLsizei instances, GLint base_vertex) {
    return draw_elements_instanced_base_vertex_base_instance(context, mode, count, type, indices, instances,
                                                             base_vertex, 0);
}

Status draw_elements_instanced(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices,
                               GLsizei instances) {
    return draw_elements_instanced_base_vertex(context, mode, count, type, indices, instances, 0);
}

Status draw_elements_base_vertex(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices,
                                 GLint base_vertex) {
    return draw_elements_instanced_base_vertex(context, mode, count, type, indices, 1, base_vertex);
}

Status draw_elements(Context& context, GLenum mode, GLsizei count, GLenum type, const void* indices) {
    return draw_elements_base_vertex(context, mode, count, type, indices, 0);
}

Status draw_range_elements_base_vertex(Context& context, GLenum mode, GLuint start, GLuint end, GLsizei count,
                                       GLenum type, const void* indices, GLint base_vertex) {
    if (end < start) return invalid_value("the range ends at {}, before its start {}", end, start);
    return draw_elements_base_vertex(context, mode, count, type, indices, base_vertex);
}

Status draw_range_elements(Context& context, GLenum mode, GLuint start, GLuint end, GLsizei count, GLenum type,
                           const void* indices) {
    return draw_range_elements_base_vertex(context, mode, start, end, count, type, indices, 0);
}

Status multi_draw_elements_base_vertex(Context& context, GLenum mode, const GLsizei* counts, GLenum type,
                                       const void* const* indices, GLsizei draws, const GLint* base_vertices) {
    TRY(check_counts(draws, counts));
    if (draws == 0 || !indices) return draw_elements(context, mode, 0, type, nullptr);
    for (GLsizei i = 0; i < draws; ++i)
        TRY(draw_elements_base_vertex(context, mode, counts[i], type, indices[i],
                                      base_vertices ? base_vertices[i] : 0));
    return {};
}

Status multi_draw_elements(Context& context, GLenum mode, const GLsizei* counts, GLenum type,
                           const void* const* indices, GLsizei draws) {
    return multi_draw_elements_base_vertex(context, mode, counts, type, indices, draws, nullptr);
}

Status multi_draw_arrays_indirect(Context& context, GLenum mode, const void* commands, GLsizei draws, GLsizei stride) {
    return draw_indirect(context, TRY(start_call(context, mode, 0, 0)), commands, draws, stride);
}

Status draw_arrays_indirect(Context& context, GLenum mode, const void* command) {
    return multi_draw_arrays_indirect(context, mode, command, 1, 0);
}

Status multi_draw_elements_indirect(Context& context, GLenum mode, GLenum type, const void* commands, GLsizei draws,
                                    GLsizei stride) {
    DrawCall call = TRY(start_call(context, mode, 0, 0));
    TRY(add_indices(context, call, type, nullptr));
    return draw_indirect(context, call, commands, draws, stride);
}

Status draw_elements_indirect(Context& context, GLenum mode, GLenum type, const void* command) {
    return multi_draw_elements_indirect(context, mode, type, command, 1, 0);
}

Status draw_transform_feedback(Context& context, GLenum mode, GLuint name) {
    DrawCall call = TRY(start_call(context, mode, 0, 1));
    call.count = TRY(captured_vertices(context, name));
    return submit(context, call);
}

Status dispatch_compute(Context& context, GLuint x, GLuint y, GLuint z) {
    const pipe::Dispatch dispatch{{x, y, z}};
    for (size_t axis = 0; axis < 3; ++axis)
        if (const uint32_t limit = context.limits.shader.workgroup_count[axis]; dispatch.groups[axis] > limit)
            return invalid_value("{} groups along one axis are more than {}", dispatch.groups[axis], limit);
    return context.draws->dispatch(dispatch);
}

Status dispatch_compute_indirect(Context& context, GLintptr offset) {
    TRY(check_not_negative("the offset", offset));
    pipe::Buffer* command = TRY(indirect_storage(context.buffers->dispatch_indirect.get(), offset, 3 * sizeof(GLuint)));
    return context.draws->dispatch({.indirect = command, .indirect_offset = static_cast<size_t>(offset)});
}

Status memory_barrier(Context& context, GLbitfield bits) { return barrier(context, bits, all_barriers); }

Status memory_barrier_by_region(Context& context, GLbitfield bits) { return barrier(context, bits, region_barriers); }

}  // namespace api
}  // namespace tepui::gl
