// glGet*: a table of state, and the chain of those who are asked about any other name.
#include "gl/get.h"

#include "gl/debug.h"
#include "gl/dispatch.h"
#include "gl/feedback.h"
#include "gl/images.h"
#include "gl/legacy_hooks.h"
#include "gl/program.h"
#include "gl/render_state.h"
#include "gl/vertex_array.h"

namespace tepui::gl {
namespace {

GLbitfield context_flags(const ContextDesc& desc) {
    return (desc.debug ? GL_CONTEXT_FLAG_DEBUG_BIT : 0) |
           (desc.forward_compatible ? GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT : 0) |
           (desc.robust_access ? GL_CONTEXT_FLAG_ROBUST_ACCESS_BIT : 0) |
           (desc.no_error ? GL_CONTEXT_FLAG_NO_ERROR_BIT : 0);
}

// The queries clamp the reference as the test does, but it is kept whole for the next framebuffer.
GLint stencil_reference(Context& context, const StencilState& stencil) {
    const Result<DrawTarget> target = check_draw_target(context);
    const GLint greatest = (1 << (target ? target->stencil_bits : 0)) - 1;
    return stencil.reference < 0 ? 0 : stencil.reference > greatest ? greatest : stencil.reference;
}

struct State {
    GLenum name;
    Need need;
    Value (*get)(Context&, const RenderState&);
};

#define STATE(name, need, ...) \
    {name, need, []([[maybe_unused]] Context& c, [[maybe_unused]] const RenderState& s) { return Value(__VA_ARGS__); }}
constexpr State state_table[] = {
    STATE(GL_CURRENT_PROGRAM, need::always, c.programs->current.name()),
    STATE(GL_PROGRAM_PIPELINE_BINDING, need::always, name_of(c.programs->pipeline)),
    STATE(GL_VERTEX_ARRAY_BINDING, need::always, c.vertices->array->name()),
    STATE(GL_TRANSFORM_FEEDBACK_BINDING, need::es3, c.feedback->object->name()),
    STATE(GL_TRANSFORM_FEEDBACK_ACTIVE, need::es3, c.feedback->object->is_active()),
    STATE(GL_TRANSFORM_FEEDBACK_PAUSED, need::es3, c.feedback->object->paused),
    STATE(GL_PRIMITIVE_RESTART_INDEX, need::desktop, s.restart_index),

    STATE(GL_VIEWPORT, need::always, s.viewport),
    STATE(GL_SCISSOR_BOX, need::always, s.scissor),
    STATE(GL_DEPTH_RANGE, need::always, Value(s.depth_range).normalized()),
    STATE(GL_CULL_FACE_MODE, need::always, s.cull_face),
    STATE(GL_FRONT_FACE, need::always, s.front_face),
    STATE(GL_PROVOKING_VERTEX, need::desktop, s.provoking_vertex),
    STATE(GL_POLYGON_MODE, need::desktop, s.polygon_mode),
    STATE(GL_POLYGON_OFFSET_FACTOR, need::always, s.offset_factor),
    STATE(GL_POLYGON_OFFSET_UNITS, need::always, s.offset_units),
    STATE(GL_LINE_WIDTH, need::always, s.line_width),
    STATE(GL_POINT_SIZE, need::desktop, s.point_size),
    STATE(GL_POINT_FADE_THRESHOLD_SIZE, need::desktop, s.point_fade_threshold),
    STATE(GL_POINT_SPRITE_COORD_ORIGIN, need::desktop, s.point_coord_origin),
    STATE(GL_SAMPLE_COVERAGE_VALUE, need::always, s.sample_coverage_value),
    STATE(GL_SAMPLE_COVERAGE_INVERT, need::always, s.sample_coverage_invert),
    STATE(GL_MIN_SAMPLE_SHADING_VALUE, need::sample_shading, s.min_sample_shading),

    STATE(GL_DEPTH_FUNC, need::always, s.depth_func),
    STATE(GL_DEPTH_WRITEMASK, need::always, s.depth_mask),
    STATE(GL_STENCIL_FUNC, need::always, s.front.func),
    STATE(GL_STENCIL_REF, need::always, stencil_reference(c, s.front)),
    STATE(GL_STENCIL_VALUE_MASK, need::always, s.front.value_mask),
    STATE(GL_STENCIL_WRITEMASK, need::always, s.front.write_mask),
    STATE(GL_STENCIL_FAIL, need::always, s.front.fail),
    STATE(GL_STENCIL_PASS_DEPTH_FAIL, need::always, s.front.depth_fail),
    STATE(GL_STENCIL_PASS_DEPTH_PASS, need::always, s.front.pass),
    STATE(GL_STENCIL_BACK_FUNC, need::always, s.back.func),
    STATE(GL_STENCIL_BACK_REF, need::always, stencil_reference(c, s.back)),
    STATE(GL_STENCIL_BACK_VALUE_MASK, need::always, s.back.value_mask),
    STATE(GL_STENCIL_BACK_WRITEMASK, need::always, s.back.write_mask),
    STATE(GL_STENCIL_BACK_FAIL, need::always, s.back.fail),
    STATE(GL_STENCIL_BACK_PASS_DEPTH_FAIL, need::always, s.back.depth_fail),
    STATE(GL_STENCIL_BACK_PASS_DEPTH_PASS, need::always, s.back.pass),
    STATE(GL_BLEND_COLOR, need::always, fragment_color_value(c, s.blend_color)),
    STATE(GL_LOGIC_OP_MODE, need::desktop, s.logic_op),

    STATE(GL_DEBUG_LOGGED_MESSAGES, need::always, c.debug->messages.size()),
    STATE(GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH, need::always,
          c.debug->messages.empty() ? 0 : c.debug->messages.front().text.size() + 1),
    STATE(GL_DEBUG_GROUP_STACK_DEPTH, need::always, c.debug->groups.size()),
    STATE(GL_TIMESTAMP, need::timers, c.device->timestamp()),
    STATE(GL_MAJOR_VERSION, need::es3, c.version() / 10),
    STATE(GL_MINOR_VERSION, need::es3, c.version() % 10),
    STATE(GL_NUM_EXTENSIONS, need::es3, c.extension_list.size()),
    STATE(GL_CONTEXT_FLAGS, need::desktop, context_flags(c.desc)),
    STATE(GL_CONTEXT_PROFILE_MASK, need::desktop,
          c.is_core() ? GL_CONTEXT_CORE_PROFILE_BIT : GL_CONTEXT_COMPATIBILITY_PROFILE_BIT),
    STATE(GL_CONTEXT_RELEASE_BEHAVIOR, need::always,
          c.desc.flush_on_release ? GL_CONTEXT_RELEASE_BEHAVIOR_FLUSH : GL_NONE),
    STATE(GL_CONTEXT_ROBUST_ACCESS, need::always, c.desc.robust_access),
    STATE(GL_RESET_NOTIFICATION_STRATEGY, need::always,
          c.desc.lose_on_reset ? GL_LOSE_CONTEXT_ON_RESET : GL_NO_RESET_NOTIFICATION),
};
#undef STATE

std::optional<Value> get_target_state(const Context& context, const TargetState& target, GLenum name) {
    switch (name) {
    case GL_BLEND: return target.blend;
    case GL_BLEND_EQUATION_RGB: return target.equation_rgb;
    case GL_BLEND_EQUATION_ALPHA: return target.equation_alpha;
    case GL_BLEND_SRC_RGB: return target.source_rgb;
    case GL_BLEND_DST_RGB: return target.destination_rgb;
    case GL_BLEND_SRC_ALPHA: return target.source_alpha;
    case GL_BLEND_DST_ALPHA: return target.destination_alpha;
    case GL_COLOR_WRITEMASK: return target.color_mask;
    case GL_BLEND_SRC:
    case GL_BLEND_DST:
        if (context.is_es()) break;
        return name == GL_BLEND_SRC ? target.source_rgb : target.destination_rgb;
    }
    return std::nullopt;
}

std::optional<Value> get_vertex_binding(const VertexBinding& binding, GLenum name) {
    switch (name) {
    case GL_VERTEX_BINDING_BUFFER: return name_of(binding.buffer);
    case GL_VERTEX_BINDING_OFFSET: return binding.offset;
    case GL_VERTEX_BINDING_STRIDE: return binding.stride;
    case GL_VERTEX_BINDING_DIVISOR: return binding.divisor;
    default: return std::nullopt;
    }
}

Result<Value> get_state(Context& context, GLenum name) {
    for (const State& state : state_table)
        if (state.name == name && context.has(state.need)) return state.get(context, *context.state);
    if (auto value = get_buffer_binding(context, name)) return *value;
    if (auto value = get_target_state(context, context.state->targets[0], name)) return *value;
    if (auto value = get_image_state(context, name)) return *value;
    if (auto value = get_limit(context, name)) return *value;
    if (const GLenum* hint = find_hint(context, name)) return *hint;
    if (auto value = context.legacy ? context.legacy->get(name) : std::nullopt) return *value;
    if (const Result<bool> enabled = capability_enabled(context, name)) return *enabled;
    return bad_enum("name of state", name);
}

Result<Value> get_indexed_state(Context& context, GLenum name, GLuint index) {
    const ir::Limits& limits = context.limits.shader;
    if (auto value = get_indexed_buffer_binding(context, name, index)) return *value;
    if (auto value = get_indexed_image_state(context, name, index)) return *value;

    const auto& targets = context.state->targets;
    if (context.has(need::indexed_blend) && get_target_state(context, targets[0], name)) {
        TRY(check_index("draw buffer", index, limits.color_targets));
        return *get_target_state(context, targets[index], name);
    }
    const auto& bindings = context.vertices->array->bindings;
    if (context.has(need::attribute_bindings) && get_vertex_binding(bindings[0], name)) {
        TRY(check_index("vertex buffer binding", index, limits.attributes));
        return *get_vertex_binding(bindings[index], name);
    }
    if (context.has(need::sample_mask) && name == GL_SAMPLE_MASK_VALUE) {
        TRY(check_index("mask word", index, 1));
        return static_cast<GLint>(context.state->sample_mask_value);
    }
    const bool count = name == GL_MAX_COMPUTE_WORK_GROUP_COUNT;
    if (context.has(need::compute) && (count || name == GL_MAX_COMPUTE_WORK_GROUP_SIZE)) {
        TRY(check_index("axis", index, 3));
        return (count ? limits.workgroup_count : limits.workgroup_size)[index];
    }
    return bad_enum("name of indexed state", name);
}

Result<const char*> find_string(const Context& context, GLenum name) {
    switch (name) {
    case GL_VENDOR: return "tepui";
    case GL_RENDERER: return context.renderer_string.c_str();
    case GL_VERSION: return context.version_string.c_str();
    case GL_SHADING_LANGUAGE_VERSION: return context.language_string.c_str();
    case GL_EXTENSIONS:
        if (context.is_core()) return invalid_enum("the core profile lists its extensions through glGetStringi");
        return context.extension_string.c_str();
    default: return bad_enum("name of a string", name);
    }
}

Result<const void*> find_pointer(Context& context, GLenum name) {
    if (name == GL_DEBUG_CALLBACK_FUNCTION) return reinterpret_cast<const void*>(context.debug->callback);
    if (name == GL_DEBUG_CALLBACK_USER_PARAM) return context.debug->user_parameter;
    if (auto pointer = context.legacy ? context.legacy->get_pointer(name) : std::nullopt) return *pointer;
    return bad_enum("name of a pointer", name);
}

}  // namespace

namespace api {

Status get_any(Context& context, GLenum name, Output out) { return out.put(TRY(get_state(context, name))); }

Status get_any_i(Context& context, GLenum name, GLuint index, Output out) {
    return out.put(TRY(get_indexed_state(context, name, index)));
}

Result<const void*> get_string(Context& context, GLenum name) { return TRY(find_string(context, name)); }

Result<const void*> get_stringi(Context& context, GLenum name, GLuint index) {
    if (name != GL_EXTENSIONS) return bad_enum("name of a list of strings", name);
    TRY(check_index("extension", index, context.extension_list.size()));
    return extension_name(context.extension_list[index]);
}

Status get_pointerv(Context& context, GLenum name, void** pointer) {
    const void* value = TRY(find_pointer(context, name));
    if (pointer) *pointer = const_cast<void*>(value);
    return {};
}

}  // namespace api
}  // namespace tepui::gl
