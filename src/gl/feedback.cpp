#include "gl/feedback.h"

#include <algorithm>
#include <cstring>

#include "gl/program.h"

namespace tepui::gl {
namespace {

Result<std::shared_ptr<Executable>> current_source(const Context& context) {
    const Stages stages = TRY(current_stages(context));
    return last_vertex_stage(stages);
}

Result<uint64_t> find_room(const TransformFeedback& object, const ir::Program& code) {
    uint64_t room = UINT64_MAX;
    for (size_t i = 0; i < object.buffers.size(); ++i) {
        if (code.feedback_strides[i] == 0) continue;
        if (!object.buffers[i].buffer) return invalid_operation("no buffer is bound to feedback point {}", i);
        room = std::min<uint64_t>(room, object.buffers[i].resolve().size / code.feedback_strides[i]);
    }
    return room;
}

Result<const IndexedBinding&> named_binding(Context& context, GLuint name, GLuint index) {
    const TransformFeedback& object = TRY(named_feedback(context, name));
    TRY(check_index("binding point", index, context.limits.shader.feedback_buffers));
    return object.buffers[index];
}

}  // namespace

TransformFeedback::~TransformFeedback() { end(); }

void TransformFeedback::end() {
    if (source) --source->captures;
    source = nullptr;
    paused = false;
    ended_counter = std::move(counter);
}

Result<TransformFeedback&> named_feedback(Context& context, GLuint name) {
    if (name == 0) return *context.feedback->default_object;
    return context.feedback_names.existing("transform feedback object", name);
}

Result<uint32_t> captured_vertices(Context& context, GLuint name) {
    const TransformFeedback* object = name ? context.feedback_names.find(name) : context.feedback->default_object.get();
    if (!object) return invalid_value("{} is not a transform feedback object", name);
    if (!object->ended_counter) return invalid_operation("transform feedback object {} has never been ended", name);
    uint32_t count = 0;
    const MappedRange counter(context, *object->ended_counter, {0, sizeof(count)}, pipe::Access::read);
    std::memcpy(&count, counter.data(), sizeof(count));
    return count;
}

namespace api {

Status gen_transform_feedbacks(Context& context, GLsizei count, GLuint* names) {
    return context.feedback_names.generate(count, names);
}

Status create_transform_feedbacks(Context& context, GLsizei count, GLuint* names) {
    return context.feedback_names.create(count, names);
}

Status delete_transform_feedbacks(Context& context, GLsizei count, const GLuint* names) {
    for (GLsizei i = 0; names && i < count; ++i)
        if (const TransformFeedback* object = context.feedback_names.find(names[i]); object && object->is_active())
            return invalid_operation("transform feedback object {} is active", names[i]);
    FeedbackState& state = *context.feedback;
    return context.feedback_names.remove(count, names, [&](TransformFeedback& object) {
        if (state.object.get() == &object) state.object = state.default_object;
    });
}

GLboolean is_transform_feedback(Context& context, GLuint name) { return context.feedback_names.find(name) != nullptr; }

Status bind_transform_feedback(Context& context, GLenum target, GLuint name) {
    FeedbackState& state = *context.feedback;
    if (target != GL_TRANSFORM_FEEDBACK) return bad_enum("transform feedback target", target);
    if (state.object->is_capturing()) return invalid_operation("transform feedback is capturing");
    if (name != 0 && !context.feedback_names.in_use(name))
        return invalid_operation("{} is not a name from glGenTransformFeedbacks", name);
    state.object = name ? context.feedback_names.find_or_create(name) : state.default_object;
    return {};
}

Status begin_transform_feedback(Context& context, GLenum mode) {
    TransformFeedback& object = *context.feedback->object;
    if (mode != GL_POINTS && mode != GL_LINES && mode != GL_TRIANGLES) return bad_enum("primitive to capture", mode);
    if (object.is_active()) return invalid_operation("transform feedback is active already");
    std::shared_ptr<Executable> source = TRY(current_source(context));
    if (!source || source->linked.feedback_varyings.empty())
        return invalid_operation("no program with varyings to capture is in use");
    object.room = TRY(find_room(object, source->linked.code));

    object.counter = context.device->create_buffer(sizeof(uint32_t));
    object.mode = mode;
    object.source = std::move(source);
    ++object.source->captures;
    context.touch(Dirty::feedback);
    return {};
}

Status end_transform_feedback(Context& context) {
    if (!context.feedback->object->is_active()) return invalid_operation("transform feedback is not active");
    context.feedback->object->end();
    context.touch(Dirty::feedback);
    return {};
}

Status pause_transform_feedback(Context& context) {
    if (!context.feedback->object->is_capturing()) return invalid_operation("transform feedback is not capturing");
    context.feedback->object->paused = true;
    context.touch(Dirty::feedback);
    return {};
}

Status resume_transform_feedback(Context& context) {
    TransformFeedback& object = *context.feedback->object;
    if (!object.paused) return invalid_operation("transform feedback is not paused");
    if (TRY(current_source(context)) != object.source)
        return invalid_operation("the program that transform feedback began with is not in use");
    object.paused = false;
    context.touch(Dirty::feedback);
    return {};
}

Status get_transform_feedbackiv(Context& context, GLuint name, GLenum parameter, GLint* value) {
    const TransformFeedback& object = TRY(named_feedback(context, name));
    if (parameter != GL_TRANSFORM_FEEDBACK_PAUSED && parameter != GL_TRANSFORM_FEEDBACK_ACTIVE)
        return bad_enum("parameter of a transform feedback object", parameter);
    return Output{value, Scalar::i32}.put(parameter == GL_TRANSFORM_FEEDBACK_PAUSED ? object.paused
                                                                                    : object.is_active());
}

Status get_transform_feedbacki_v(Context& context, GLuint name, GLenum parameter, GLuint index, GLint* value) {
    const IndexedBinding& binding = TRY(named_binding(context, name, index));
    if (parameter != GL_TRANSFORM_FEEDBACK_BUFFER_BINDING) return bad_enum("parameter of a binding", parameter);
    return Output{value, Scalar::i32}.put(name_of(binding.buffer));
}

Status get_transform_feedbacki64_v(Context& context, GLuint name, GLenum parameter, GLuint index, GLint64* value) {
    const ByteRange range = TRY(named_binding(context, name, index)).range;
    if (parameter != GL_TRANSFORM_FEEDBACK_BUFFER_START && parameter != GL_TRANSFORM_FEEDBACK_BUFFER_SIZE)
        return bad_enum("parameter of a range", parameter);
    return Output{value, Scalar::i64}.put(parameter == GL_TRANSFORM_FEEDBACK_BUFFER_START ? range.offset : range.size);
}

}  // namespace api
}  // namespace tepui::gl
