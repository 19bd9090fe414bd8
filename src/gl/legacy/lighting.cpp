// Lights and materials.
#include "gl/legacy/lighting.h"

#include <cmath>
#include <numbers>

#include "gl/legacy/immediate.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace legacy {
namespace {

// Of the front side; none for a name that is no property.
PropertyMask named_properties(GLenum name) {
    const auto bit = [](Property property) { return 1 << property_bit(0, property); };
    switch (name) {
    case GL_EMISSION: return bit(Property::emission);
    case GL_AMBIENT: return bit(Property::ambient);
    case GL_DIFFUSE: return bit(Property::diffuse);
    case GL_AMBIENT_AND_DIFFUSE: return bit(Property::ambient) | bit(Property::diffuse);
    case GL_SPECULAR: return bit(Property::specular);
    case GL_SHININESS: return bit(Property::shininess);
    default: return 0;
    }
}

PropertyMask named_properties(GLenum face, GLenum name) {
    const PropertyMask front = named_properties(name);
    return (face != GL_BACK ? front : 0) | (face != GL_FRONT ? front << properties_per_side : 0);
}

Result<GLenum> check_face(GLenum face) { return one_of("face", face, {GL_FRONT, GL_BACK, GL_FRONT_AND_BACK}); }

Result<Light&> find_light(State& state, GLenum name) {
    if (name - GL_LIGHT0 >= light_count) return bad_enum("light", name);
    return state.lighting.lights[name - GL_LIGHT0];
}

Vec4* find_color(Light& light, GLenum name) {
    return name == GL_AMBIENT    ? &light.ambient
           : name == GL_DIFFUSE  ? &light.diffuse
           : name == GL_SPECULAR ? &light.specular
                                 : nullptr;
}

Result<float> within(GLenum name, float value, float limit) {
    if (value >= 0 && value <= limit) return value;
    return invalid_value("{} cannot be {}", enum_name(name), value);
}

void place(Light& light, const Vec4& position) {
    const Vec3 direction = normalized({position[0], position[1], position[2]});
    const Vec3 half = normalized({direction[0], direction[1], direction[2] + 1});
    light.position = position;
    light.half_vector = {half[0], half[1], half[2], 1};
}

}  // namespace

Lighting::Lighting() {
    lights[0].diffuse = lights[0].specular = {1, 1, 1, 1};
    materials.fill({{{{0, 0, 0, 1}, {0.2F, 0.2F, 0.2F, 1}, {0.8F, 0.8F, 0.8F, 1}, {0, 0, 0, 1}, {0, 0, 0, 1}}}});
}

PropertyMask tracked_properties(const State& state) {
    if (!state.enables.color_material) return 0;
    return named_properties(state.lighting.tracked_face, state.lighting.tracked_property);
}

Material material(const Profile& profile, uint32_t side) {
    Material result = profile.state.lighting.materials[side];
    const PropertyMask tracked = tracked_properties(profile.state);
    for (const Property property : all<Property>)
        if (tracked >> property_bit(side, property) & 1) result[property] = profile.current(attribute::color);
    return result;
}

void commit_tracked_color(Profile& profile) {
    profile.change().lighting.materials = {material(profile, 0), material(profile, 1)};
}

}  // namespace legacy

namespace api {

using namespace legacy;

Status shade_model(Context& context, GLenum model) {
    profile_of(context).change().lighting.shade_model = TRY(one_of("shade model", model, {GL_SMOOTH, GL_FLAT}));
    return {};
}

Status light(Context& context, GLenum which, GLenum name, Input values) {
    State& state = profile_of(context).change();
    Light& light = TRY(find_light(state, which));
    switch (name) {
    case GL_AMBIENT:
    case GL_DIFFUSE:
    case GL_SPECULAR: *find_color(light, name) = color_of(values); break;
    case GL_POSITION: place(light, state.modelview.top * vector_of<4>(values)); break;
    case GL_SPOT_DIRECTION: {
        const auto [x, y, z] = vector_of<3>(values);
        const Vec4 eye = state.modelview.top * Vec4{x, y, z, 0};
        light.spot_direction = {eye[0], eye[1], eye[2]};
        break;
    }
    case GL_SPOT_EXPONENT: light.spot_exponent = TRY(within(name, values.as_float(), 128)); break;
    case GL_SPOT_CUTOFF:
        light.spot_cutoff = values.as_float() == 180 ? 180 : TRY(within(name, values.as_float(), 90));
        light.spot_cosine = static_cast<float>(std::cos(light.spot_cutoff * std::numbers::pi / 180));
        break;
    case GL_CONSTANT_ATTENUATION:
    case GL_LINEAR_ATTENUATION:
    case GL_QUADRATIC_ATTENUATION:
        light.attenuation[name - GL_CONSTANT_ATTENUATION] = TRY(within(name, values.as_float(), INFINITY));
        break;
    default: return bad_enum("light parameter", name);
    }
    return {};
}

Status get_light(Context& context, GLenum which, GLenum name, Output out) {
    Light& light = TRY(find_light(profile_of(context).state, which));
    if (const Vec4* color = find_color(light, name)) return out.put(Value(*color).normalized());
    switch (name) {
    case GL_POSITION: return out.put(light.position);
    case GL_SPOT_DIRECTION: return out.put(light.spot_direction);
    case GL_SPOT_EXPONENT: return out.put(light.spot_exponent);
    case GL_SPOT_CUTOFF: return out.put(light.spot_cutoff);
    case GL_CONSTANT_ATTENUATION:
    case GL_LINEAR_ATTENUATION:
    case GL_QUADRATIC_ATTENUATION: return out.put(light.attenuation[name - GL_CONSTANT_ATTENUATION]);
    default: return bad_enum("light parameter", name);
    }
}

Status light_model(Context& context, GLenum name, Input values) {
    Lighting& lighting = profile_of(context).change().lighting;
    switch (name) {
    case GL_LIGHT_MODEL_AMBIENT: lighting.ambient = color_of(values); break;
    case GL_LIGHT_MODEL_LOCAL_VIEWER: lighting.local_viewer = values.as_float() != 0; break;
    case GL_LIGHT_MODEL_TWO_SIDE: lighting.two_side = values.as_float() != 0; break;
    case GL_LIGHT_MODEL_COLOR_CONTROL:
        lighting.color_control =
            TRY(one_of("colour control", values.as_enum(), {GL_SINGLE_COLOR, GL_SEPARATE_SPECULAR_COLOR}));
        break;
    default: return bad_enum("parameter of the light model", name);
    }
    return {};
}

Status material(Context& context, GLenum face, GLenum name, Input values) {
    Profile& profile = profile_of(context);
    const PropertyMask named = named_properties(TRY(check_face(face)), name);
    if (!named && name != GL_COLOR_INDEXES) return bad_enum("material parameter", name);
    if (name == GL_COLOR_INDEXES) {
        if (face != GL_BACK) profile.state.lighting.color_indexes[0] = vector_of<3>(values);
        if (face != GL_FRONT) profile.state.lighting.color_indexes[1] = vector_of<3>(values);
        return {};
    }
    const Vec4 value =
        name == GL_SHININESS ? Vec4{TRY(within(name, values.as_float(), 128)), 0, 0, 1} : color_of(values);
    for (const unsigned bit : SetBits(named & ~tracked_properties(profile.state))) {
        if (profile.state.lighting.property(bit) == value) continue;
        profile.immediate->before_material_change(bit);
        profile.change().lighting.property(bit) = value;
    }
    return {};
}

Status get_material(Context& context, GLenum face, GLenum name, Output out) {
    const Profile& profile = profile_of(context);
    const uint32_t side = TRY(one_of("face", face, {GL_FRONT, GL_BACK})) == GL_BACK;
    if (name == GL_COLOR_INDEXES) return out.put(profile.state.lighting.color_indexes[side]);
    const PropertyMask named = named_properties(name);
    if (!named || name == GL_AMBIENT_AND_DIFFUSE) return bad_enum("material parameter", name);
    const Vec4 value = legacy::material(profile, side)[static_cast<Property>(*SetBits(named))];
    return out.put(name == GL_SHININESS ? Value(value[0]) : Value(value).normalized());
}

Status color_material(Context& context, GLenum face, GLenum name) {
    Profile& profile = profile_of(context);
    TRY(check_face(face));
    if (!named_properties(name) || name == GL_SHININESS) return bad_enum("material colour", name);
    commit_tracked_color(profile);
    profile.state.lighting.tracked_face = face;
    profile.state.lighting.tracked_property = name;
    return {};
}

}  // namespace api
}  // namespace tepui::gl
