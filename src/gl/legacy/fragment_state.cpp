// The commands that set fog, point parameters, the line stipple, the alpha test and the colour index state.
#include <algorithm>

#include "gl/legacy/profile.h"

namespace tepui::gl {

using namespace legacy;

Status Profile::set_point_parameter(GLenum name, Input value) {
    Points& points = change().points;
    context.touch(Dirty::rasterizer);
    if (name == GL_POINT_DISTANCE_ATTENUATION) {
        points.attenuation = vector_of<3>(value);
        return {};
    }
    TRY(one_of("point parameter", name, {GL_POINT_SIZE_MIN, GL_POINT_SIZE_MAX}));
    if (value.as_float() < 0) return invalid_value("the size {} is negative", value.as_float());
    (name == GL_POINT_SIZE_MIN ? points.min_size : points.max_size) = value.as_float();
    return {};
}

namespace api {

Status fog(Context& context, GLenum name, Input values) {
    Fog& fog = profile_of(context).change().fog;
    switch (name) {
    case GL_FOG_MODE: fog.mode = TRY(one_of("fog mode", values.as_enum(), {GL_LINEAR, GL_EXP, GL_EXP2})); break;
    case GL_FOG_COORD_SRC:
        fog.source = TRY(one_of("source of fog", values.as_enum(), {GL_FOG_COORD, GL_FRAGMENT_DEPTH}));
        break;
    case GL_FOG_DENSITY:
        if (values.as_float() < 0) return invalid_value("the density {} is negative", values.as_float());
        fog.density = values.as_float();
        break;
    case GL_FOG_START: fog.start = values.as_float(); break;
    case GL_FOG_END: fog.end = values.as_float(); break;
    case GL_FOG_INDEX: fog.index = values.as_float(); break;
    case GL_FOG_COLOR: fog.color = color_of(values); break;
    default: return bad_enum("fog parameter", name);
    }
    return {};
}

Status alpha_func(Context& context, GLenum func, GLfloat reference) {
    if (func < GL_NEVER || func > GL_ALWAYS) return bad_enum("comparison", func);
    ColorBuffer& state = profile_of(context).change().color_buffer;
    state.alpha_func = func;
    state.alpha_reference = reference;
    return {};
}

void line_stipple(Context& context, GLint factor, GLushort pattern) {
    profile_of(context).state.line_stipple = {pattern, static_cast<uint16_t>(std::clamp(factor, 1, 256))};
    context.touch(Dirty::rasterizer);
}

// No framebuffer holds colour indices, so these two are only remembered.
void clear_index(Context& context, GLfloat index) { profile_of(context).state.color_buffer.clear_index = index; }

void index_mask(Context& context, GLuint mask) { profile_of(context).state.color_buffer.index_mask = mask; }

}  // namespace api
}  // namespace tepui::gl
