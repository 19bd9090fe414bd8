// Texture environments, and the generation of texture coordinates.
#include "gl/legacy/profile.h"
#include "gl/texture/units.h"

namespace tepui::gl {
namespace {

using namespace legacy;

// The parameters of GL_COMBINE whose value is an enum.
uint16_t* find_combiner_enum(Unit& unit, GLenum name) {
    if (name == GL_COMBINE_RGB) return &unit.rgb.function;
    if (name == GL_COMBINE_ALPHA) return &unit.alpha.function;
    if (name - GL_SRC0_RGB < 3) return &unit.rgb.sources[name - GL_SRC0_RGB];
    if (name - GL_SRC0_ALPHA < 3) return &unit.alpha.sources[name - GL_SRC0_ALPHA];
    if (name - GL_OPERAND0_RGB < 3) return &unit.rgb.operands[name - GL_OPERAND0_RGB];
    if (name - GL_OPERAND0_ALPHA < 3) return &unit.alpha.operands[name - GL_OPERAND0_ALPHA];
    return nullptr;
}

Result<GLenum> check_combiner_enum(GLenum name, GLenum value) {
    if (name == GL_COMBINE_RGB || name == GL_COMBINE_ALPHA) {
        const bool dot3 =
            value == GL_DOT3_RGB || value == GL_DOT3_RGBA || value == GL_DOT3_RGB_EXT || value == GL_DOT3_RGBA_EXT;
        if (dot3 && name == GL_COMBINE_RGB) return value;
        return one_of("combiner function", value,
                      {GL_REPLACE, GL_MODULATE, GL_ADD, GL_ADD_SIGNED, GL_INTERPOLATE, GL_SUBTRACT});
    }
    if (name < GL_OPERAND0_RGB) {
        if (value - GL_TEXTURE0 < unit_count) return value;
        return one_of("combiner source", value, {GL_TEXTURE, GL_CONSTANT, GL_PRIMARY_COLOR, GL_PREVIOUS});
    }
    if (name < GL_OPERAND0_ALPHA && (value == GL_SRC_COLOR || value == GL_ONE_MINUS_SRC_COLOR)) return value;
    return one_of("combiner operand", value, {GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA});
}

Status set_environment(Unit& unit, GLenum name, const Input& values) {
    if (uint16_t* field = find_combiner_enum(unit, name)) {
        *field = TRY(check_combiner_enum(name, values.as_enum()));
    } else if (name == GL_TEXTURE_ENV_MODE) {
        unit.mode = TRY(one_of("texture function", values.as_enum(),
                               {GL_MODULATE, GL_REPLACE, GL_DECAL, GL_BLEND, GL_ADD, GL_COMBINE}));
    } else if (name == GL_TEXTURE_ENV_COLOR) {
        unit.color = color_of(values);
    } else if (name == GL_RGB_SCALE || name == GL_ALPHA_SCALE) {
        const float scale = values.as_float();
        if (scale != 1 && scale != 2 && scale != 4) return invalid_value("the scale is {}, and not 1, 2 or 4", scale);
        (name == GL_RGB_SCALE ? unit.rgb : unit.alpha).scale = values.as_int();
    } else {
        return bad_enum("parameter of a texture environment", name);
    }
    return {};
}

Result<Value> get_environment(const Profile& profile, Unit unit, GLenum name) {
    if (const uint16_t* field = find_combiner_enum(unit, name)) return *field;
    switch (name) {
    case GL_TEXTURE_ENV_MODE: return unit.mode;
    case GL_TEXTURE_ENV_COLOR: return Value(profile.fragment_color(unit.color)).normalized();
    case GL_RGB_SCALE: return unit.rgb.scale;
    case GL_ALPHA_SCALE: return unit.alpha.scale;
    default: return bad_enum("parameter of a texture environment", name);
    }
}

Result<float&> find_lod_bias(Context& context, GLenum name) {
    if (name != GL_TEXTURE_LOD_BIAS) return bad_enum("parameter of filter control", name);
    return context.textures->units[context.textures->active].lod_bias;
}

Result<bool&> find_coord_replace(Profile& profile, GLenum name) {
    if (name != GL_COORD_REPLACE) return bad_enum("parameter of point sprites", name);
    return profile.state.points.coord_replace[TRY(profile.active_unit())];
}

Result<Generator&> find_generator(Profile& profile, GLenum coordinate) {
    const uint32_t unit = TRY(profile.active_unit());
    if (coordinate - GL_S >= 4) return bad_enum("texture coordinate", coordinate);
    return profile.state.units[unit].generators[coordinate - GL_S];
}

Result<GLenum> check_generation(GLenum coordinate, GLenum mode) {
    if (mode == GL_SPHERE_MAP && coordinate <= GL_T) return mode;
    if ((mode == GL_REFLECTION_MAP || mode == GL_NORMAL_MAP) && coordinate <= GL_R) return mode;
    return one_of("way to generate this coordinate", mode, {GL_OBJECT_LINEAR, GL_EYE_LINEAR});
}

}  // namespace

namespace api {

// Every image unit has an environment to set, although only those of the fixed-function units have any effect.
Status tex_env(Context& context, GLenum target, GLenum name, Input values) {
    Profile& profile = profile_of(context);
    const uint32_t active = context.textures->active;
    switch (target) {
    case GL_TEXTURE_ENV: {
        Unit unused;
        return set_environment(active < unit_count ? profile.change().units[active] : unused, name, values);
    }
    case GL_TEXTURE_FILTER_CONTROL:
        TRY(find_lod_bias(context, name)) = values.as_float();
        context.touch(Dirty::textures);
        return {};
    case GL_POINT_SPRITE: {
        bool& replace = TRY(find_coord_replace(profile, name));
        if (values.as_enum() > GL_TRUE) return invalid_value("{} is neither true nor false", values.as_int());
        replace = values.as_enum() == GL_TRUE;
        profile.change();
        return {};
    }
    default: return bad_enum("target of a texture environment", target);
    }
}

Status get_tex_env(Context& context, GLenum target, GLenum name, Output out) {
    Profile& profile = profile_of(context);
    const uint32_t active = context.textures->active;
    switch (target) {
    case GL_TEXTURE_ENV:
        return out.put(TRY(get_environment(profile, active < unit_count ? profile.state.units[active] : Unit{}, name)));
    case GL_TEXTURE_FILTER_CONTROL: return out.put(TRY(find_lod_bias(context, name)));
    case GL_POINT_SPRITE: return out.put(TRY(find_coord_replace(profile, name)));
    default: return bad_enum("target of a texture environment", target);
    }
}

Status tex_gen(Context& context, GLenum coordinate, GLenum name, Input values) {
    Profile& profile = profile_of(context);
    Generator& generator = TRY(find_generator(profile, coordinate));
    const Matrix& modelview = profile.change().modelview.top;
    switch (name) {
    case GL_TEXTURE_GEN_MODE: generator.mode = TRY(check_generation(coordinate, values.as_enum())); break;
    case GL_OBJECT_PLANE: generator.object_plane = vector_of<4>(values); break;
    case GL_EYE_PLANE: generator.eye_plane = transform_plane(modelview, vector_of<4>(values)); break;
    default: return bad_enum("parameter of coordinate generation", name);
    }
    return {};
}

Status get_tex_gen(Context& context, GLenum coordinate, GLenum name, Output out) {
    const Generator& generator = TRY(find_generator(profile_of(context), coordinate));
    switch (name) {
    case GL_TEXTURE_GEN_MODE: return out.put(generator.mode);
    case GL_OBJECT_PLANE: return out.put(generator.object_plane);
    case GL_EYE_PLANE: return out.put(generator.eye_plane);
    default: return bad_enum("parameter of coordinate generation", name);
    }
}

}  // namespace api
}  // namespace tepui::gl
