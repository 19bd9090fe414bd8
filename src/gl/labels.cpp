// The labels that KHR_debug gives to objects.
#include <cstring>

#include "gl/debug.h"
#include "gl/feedback.h"
#include "gl/legacy_hooks.h"
#include "gl/program.h"
#include "gl/sync.h"

namespace tepui::gl {
namespace {

Result<const Names&> names_of(Context& context, GLenum kind) {
    switch (kind) {
    case GL_BUFFER: return context.shared->buffers;
    case GL_SHADER:
    case GL_PROGRAM: return context.shared->shader_objects;
    case GL_TEXTURE: return context.shared->textures;
    case GL_SAMPLER: return context.shared->samplers;
    case GL_RENDERBUFFER: return context.shared->renderbuffers;
    case GL_FRAMEBUFFER: return context.framebuffer_names;
    case GL_VERTEX_ARRAY: return context.vertex_array_names;
    case GL_QUERY: return context.query_names;
    case GL_PROGRAM_PIPELINE: return context.pipeline_names;
    case GL_TRANSFORM_FEEDBACK: return context.feedback_names;
    default: return bad_enum("kind of object", kind);
    }
}

Result<Object&> find_object(Context& context, GLenum kind, GLuint name) {
    if (kind == GL_DISPLAY_LIST && context.legacy) return context.legacy->find_list(name);
    if (kind == GL_TRANSFORM_FEEDBACK && name == 0) return *context.feedback->default_object;
    Object* object = TRY(names_of(context, kind)).object(name).get();
    const bool shared_table = kind == GL_SHADER || kind == GL_PROGRAM;
    if (!object || (shared_table && static_cast<ShaderObject*>(object)->is_program() != (kind == GL_PROGRAM)))
        return invalid_value("{} is not the name of a {}", name, enum_name(kind));
    return *object;
}

Status set_label(Object& object, GLsizei length, const GLchar* label) {
    const size_t size = !label ? 0 : length < 0 ? std::strlen(label) : length;
    if (size >= DebugLog::max_label_length)
        return invalid_value("the label has {} characters, and must have fewer than {}", size,
                             DebugLog::max_label_length);
    object.label = std::string_view(label, size);
    return {};
}

Status get_label(const Object& object, GLsizei capacity, GLsizei* length, GLchar* label) {
    TRY(check_not_negative("the buffer's size", capacity));
    copy_string(object.label, capacity, length, label);
    if (length && (!label || capacity == 0)) *length = static_cast<GLsizei>(object.label.size());
    return {};
}

}  // namespace

namespace api {

Status object_label(Context& context, GLenum kind, GLuint name, GLsizei length, const GLchar* label) {
    return set_label(TRY(find_object(context, kind, name)), length, label);
}

Status get_object_label(Context& context, GLenum kind, GLuint name, GLsizei capacity, GLsizei* length, GLchar* label) {
    return get_label(TRY(find_object(context, kind, name)), capacity, length, label);
}

Status object_ptr_label(Context& context, const void* sync, GLsizei length, const GLchar* label) {
    return set_label(TRY(find_sync(context, sync)), length, label);
}

Status get_object_ptr_label(Context& context, const void* sync, GLsizei capacity, GLsizei* length, GLchar* label) {
    return get_label(TRY(find_sync(context, sync)), capacity, length, label);
}

}  // namespace api
}  // namespace tepui::gl
