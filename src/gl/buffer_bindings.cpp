// Buffer names, and the points that buffers are bound to.
#include <algorithm>

#include "gl/buffer.h"
#include "gl/feedback.h"
#include "gl/get.h"
#include "gl/vertex_array.h"

namespace tepui::gl {
namespace {

struct BufferTarget {
    GLenum name, binding;
    Need need;
    std::shared_ptr<Buffer> BufferBindings::* field;  // null for the one that the vertex array holds
};

using B = BufferBindings;
constexpr BufferTarget buffer_targets[] = {
    {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, need::always, &B::array},
    {GL_ELEMENT_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER_BINDING, need::always, nullptr},
    {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, need::es3, &B::uniform},
    {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING, need::es3, &B::copy_read},
    {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING, need::es3, &B::copy_write},
    {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING, need::es3, &B::pixel_pack},
    {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING, need::es3, &B::pixel_unpack},
    {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, need::es3, &B::feedback},
    {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER_BINDING, {31, 32, Ext::OES_texture_buffer}, &B::texture},
    {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING, need::draw_indirect, &B::draw_indirect},
    {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING, need::compute, &B::dispatch_indirect},
    {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, need::storage_buffers, &B::storage},
    {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, need::atomic_counters, &B::atomic},
};

std::shared_ptr<Buffer>* find_binding(Context& context, GLenum BufferTarget::* key, GLenum name) {
    for (const BufferTarget& target : buffer_targets)
        if (target.*key == name && context.has(target.need))
            return target.field ? &(*context.buffers.*target.field) : &context.vertices->array->elements;
    return nullptr;
}

Result<std::shared_ptr<Buffer>&> binding_point(Context& context, GLenum target) {
    if (std::shared_ptr<Buffer>* binding = find_binding(context, &BufferTarget::name, target)) return *binding;
    return bad_enum("buffer target", target);
}

struct IndexedTarget {
    GLenum name, binding, start, size;
    std::span<IndexedBinding> points;
    uint32_t offset_alignment, size_alignment;
    uint32_t dirty;
    std::shared_ptr<Buffer> BufferBindings::* general;
};

std::array<IndexedTarget, 4> indexed_targets(Context& context, TransformFeedback& object) {
    BufferBindings& bindings = *context.buffers;
    const pipe::Limits& limits = context.limits;
    const auto feedback = std::span(object.buffers).first(limits.shader.feedback_buffers);
    return {{
        {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE,
         bindings.uniforms, limits.uniform_buffer_alignment, 1, Dirty::buffers, &B::uniform},
        {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
         GL_SHADER_STORAGE_BUFFER_SIZE, bindings.storages, limits.storage_buffer_alignment, 1, Dirty::buffers,
         &B::storage},
        {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_ATOMIC_COUNTER_BUFFER_START,
         GL_ATOMIC_COUNTER_BUFFER_SIZE, bindings.atomics, 4, 1, Dirty::buffers, &B::atomic},
        {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, GL_TRANSFORM_FEEDBACK_BUFFER_START,
         GL_TRANSFORM_FEEDBACK_BUFFER_SIZE, feedback, 4, 4, Dirty::feedback, &B::feedback},
    }};
}

Result<IndexedTarget> find_indexed_target(Context& context, TransformFeedback& object, GLenum name, GLuint index) {
    TRY(binding_point(context, name));
    for (const IndexedTarget& target : indexed_targets(context, object)) {
        if (target.name != name) continue;
        if (name == GL_TRANSFORM_FEEDBACK_BUFFER && object.is_active())
            return invalid_operation("transform feedback is active");
        TRY(check_index("binding point", index, target.points.size()));
        return target;
    }
    return bad_enum("indexed buffer target", name);
}

Status bind_indexed(Context& context, const IndexedTarget& target, GLuint index, GLuint name, ByteRange range) {
    target.points[index] = {TRY(buffer_to_bind(context, name)), range};
    *context.buffers.*target.general = target.points[index].buffer;
    context.touch(target.dirty);
    return {};
}

Result<ByteRange> check_range(const IndexedTarget& target, GLintptr offset, GLsizeiptr size) {
    if (offset < 0 || offset % target.offset_alignment != 0)
        return invalid_value("the offset {} is negative or not a multiple of {}", offset, target.offset_alignment);
    if (size <= 0 || size % target.size_alignment != 0)
        return invalid_value("the size {} is not a positive multiple of {}", size, target.size_alignment);
    return ByteRange{static_cast<size_t>(offset), static_cast<size_t>(size)};
}

Result<IndexedTarget> feedback_target(Context& context, GLuint feedback, GLuint index, GLuint buffer) {
    TransformFeedback& object = TRY(named_feedback(context, feedback));
    if (buffer && !context.shared->buffers.find(buffer)) return invalid_value("{} is not a buffer", buffer);
    return find_indexed_target(context, object, GL_TRANSFORM_FEEDBACK_BUFFER, index);
}

// Deleting unbinds from this context and from the containers that are bound to it, and from nothing else.
void unbind(Context& context, Buffer& buffer) {
    for (const BufferTarget& target : buffer_targets) {
        std::shared_ptr<Buffer>* binding = find_binding(context, &BufferTarget::name, target.name);
        if (binding && binding->get() == &buffer) *binding = nullptr;
    }
    for (const IndexedTarget& target : indexed_targets(context, *context.feedback->object))
        for (IndexedBinding& point : target.points)
            if (point.buffer.get() == &buffer) point = {};
    for (VertexBinding& binding : context.vertices->array->bindings)
        if (binding.buffer.get() == &buffer) binding.buffer = nullptr;
    context.touch(Dirty::attributes | Dirty::buffers | Dirty::feedback);
    buffer.unmap(context);
}

}  // namespace

pipe::BufferRange IndexedBinding::resolve() const {
    if (!buffer || range.offset >= buffer->size()) return {};
    const size_t rest = buffer->size() - range.offset;
    return {buffer->storage, range.offset, range.size ? std::min(range.size, rest) : rest};
}

Result<std::shared_ptr<Buffer>> buffer_to_bind(Context& context, GLuint name) {
    if (name == 0) return nullptr;
    if (context.is_core() && !context.shared->buffers.in_use(name))
        return invalid_operation("{} is not a name from glGenBuffers", name);
    return context.shared->buffers.find_or_create(name);
}

Result<Buffer&> subject_buffer(Context& context, Subject target) {
    if (target.named) return context.shared->buffers.existing("buffer", target.value);
    const std::shared_ptr<Buffer>& buffer = TRY(binding_point(context, target.value));
    if (!buffer) return invalid_operation("no buffer is bound to {}", enum_name(target.value));
    return *buffer;
}

std::optional<Value> get_buffer_binding(Context& context, GLenum name) {
    const std::shared_ptr<Buffer>* binding = find_binding(context, &BufferTarget::binding, name);
    return binding ? std::optional<Value>(name_of(*binding)) : std::nullopt;
}

std::optional<Result<Value>> get_indexed_buffer_binding(Context& context, GLenum name, GLuint index) {
    for (const IndexedTarget& target : indexed_targets(context, *context.feedback->object)) {
        if (name != target.binding && name != target.start && name != target.size) continue;
        if (!find_binding(context, &BufferTarget::name, target.name)) break;
        TRY(check_index("binding point", index, target.points.size()));
        const IndexedBinding& point = target.points[index];
        if (name == target.binding) return Value(name_of(point.buffer));
        return Value(name == target.start ? point.range.offset : point.range.size);
    }
    return std::nullopt;
}

namespace api {

Status gen_buffers(Context& context, GLsizei count, GLuint* names) {
    return context.shared->buffers.generate(count, names);
}

Status create_buffers(Context& context, GLsizei count, GLuint* names) {
    return context.shared->buffers.create(count, names);
}

Status delete_buffers(Context& context, GLsizei count, const GLuint* names) {
    return context.shared->buffers.remove(count, names, [&](Buffer& buffer) { unbind(context, buffer); });
}

GLboolean is_buffer(Context& context, GLuint name) { return context.shared->buffers.find(name) != nullptr; }

Status bind_buffer(Context& context, GLenum target, GLuint name) {
    std::shared_ptr<Buffer>& binding = TRY(binding_point(context, target));
    binding = TRY(buffer_to_bind(context, name));
    return {};
}

Status bind_buffer_base(Context& context, GLenum target, GLuint index, GLuint name) {
    return bind_indexed(context, TRY(find_indexed_target(context, *context.feedback->object, target, index)), index,
                        name, {});
}

Status bind_buffer_range(Context& context, GLenum target_name, GLuint index, GLuint name, GLintptr offset,
                         GLsizeiptr size) {
    const IndexedTarget target = TRY(find_indexed_target(context, *context.feedback->object, target_name, index));
    if (name == 0) return bind_indexed(context, target, index, 0, {});
    return bind_indexed(context, target, index, name, TRY(check_range(target, offset, size)));
}

Status bind_buffer_offset_ext(Context& context, GLenum target, GLuint index, GLuint name, GLintptr offset) {
    if (target != GL_TRANSFORM_FEEDBACK_BUFFER) return bad_enum("target for an offset alone", target);
    if (offset < 0 || offset % 4 != 0) return invalid_value("the offset {} is negative or not a multiple of 4", offset);
    return bind_indexed(context, TRY(find_indexed_target(context, *context.feedback->object, target, index)), index,
                        name, {static_cast<size_t>(offset)});
}

Status transform_feedback_buffer_base(Context& context, GLuint feedback, GLuint index, GLuint name) {
    TRY(feedback_target(context, feedback, index, name)).points[index] = {context.shared->buffers.share(name)};
    return {};
}

Status transform_feedback_buffer_range(Context& context, GLuint feedback, GLuint index, GLuint name, GLintptr offset,
                                       GLsizeiptr size) {
    const IndexedTarget target = TRY(feedback_target(context, feedback, index, name));
    const ByteRange range = TRY(check_range(target, offset, size));
    target.points[index] = {context.shared->buffers.share(name), range};
    return {};
}

}  // namespace api
}  // namespace tepui::gl
