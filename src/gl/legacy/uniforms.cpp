#include "gl/legacy/uniforms.h"

#include <algorithm>
#include <cmath>

#include "gl/legacy/lighting.h"
#include "gl/render_state.h"

namespace tepui::gl::legacy {
namespace {

std::array<Vec4, 4> planes_of(const Unit& unit, Vec4 Generator::* plane) {
    const auto& [s, t, r, q] = unit.generators;
    return {s.*plane, t.*plane, r.*plane, q.*plane};
}

}  // namespace

namespace uniform {

Matrix modelview(const Profile& profile, uint32_t) { return profile.state.modelview.top; }

Matrix modelview_projection(const Profile& profile, uint32_t) {
    return profile.state.projection.top * profile.state.modelview.top;
}

Matrix texture_matrix(const Profile& profile, uint32_t unit) { return profile.state.texture_matrices[unit].top; }

std::array<Vec3, 3> normal_matrix(const Profile& profile, uint32_t) {
    const Matrix inverse = profile.state.modelview.top.inverse();
    std::array<Vec3, 3> columns;
    for (size_t i = 0; i < 3; ++i) columns[i] = {inverse.at(i, 0), inverse.at(i, 1), inverse.at(i, 2)};
    return columns;
}

float normal_scale(const Profile& profile, uint32_t) {
    const auto [x, y, z] = normal_matrix(profile, 0)[2];
    const float length = std::hypot(x, y, z);
    return length > 0 ? 1 / length : 1;
}

Vec4 clip_plane(const Profile& profile, uint32_t plane) { return profile.state.transform.clip_planes[plane]; }

PointParameters point(const Profile& profile, uint32_t) {
    const RenderState& core = *profile.context.state;
    const Points& points = profile.state.points;
    return {core.point_size, points.min_size, points.max_size, core.point_fade_threshold, points.attenuation};
}

Light light(const Profile& profile, uint32_t light) { return profile.state.lighting.lights[light]; }

Vec4 scene_ambient(const Profile& profile, uint32_t) { return profile.state.lighting.ambient; }

std::array<Vec4, 4> eye_planes(const Profile& profile, uint32_t unit) {
    return planes_of(profile.state.units[unit], &Generator::eye_plane);
}

std::array<Vec4, 4> object_planes(const Profile& profile, uint32_t unit) {
    return planes_of(profile.state.units[unit], &Generator::object_plane);
}

Vec4 environment_color(const Profile& profile, uint32_t unit) {
    return profile.fragment_color(profile.state.units[unit].color);
}

FogParameters fog(const Profile& profile, uint32_t) {
    const Fog& fog = profile.state.fog;
    return {profile.fragment_color(fog.color), fog.density, fog.start, fog.end, 1 / (fog.end - fog.start)};
}

float alpha_reference(const Profile& profile, uint32_t) {
    return profile.fragment_color({profile.state.color_buffer.alpha_reference})[0];
}

PolygonStipple polygon_stipple(const Profile& profile, uint32_t) { return profile.state.polygon_stipple; }

}  // namespace uniform

namespace {

// The getters that only GLSL needs.

Matrix projection(const Profile& profile, uint32_t) { return profile.state.projection.top; }

template <auto get>
Matrix inverse(const Profile& profile, uint32_t index) {
    return get(profile, index).inverse();
}

template <auto get>
Matrix transpose(const Profile& profile, uint32_t index) {
    return get(profile, index).transposed();
}

template <auto get, size_t coordinate>
Vec4 plane(const Profile& profile, uint32_t unit) {
    return get(profile, unit)[coordinate];
}

// Light leaves alpha alone.
Vec4 product(const Vec4& surface, const Vec4& light) {
    return {surface[0] * light[0], surface[1] * light[1], surface[2] * light[2], surface[3]};
}

template <uint32_t side>
auto material_parameters(const Profile& profile, uint32_t) {
    const Material values = material(profile, side);
    std::array<float, 17> parameters;
    std::memcpy(parameters.data(), values.data(), sizeof(parameters));
    return parameters;
}

template <uint32_t side>
Vec4 scene_color(const Profile& profile, uint32_t) {
    const Material values = material(profile, side);
    Vec4 color = product(values[Property::ambient], profile.state.lighting.ambient);
    for (size_t i = 0; i < 3; ++i) color[i] += values[Property::emission][i];
    color[3] = values[Property::diffuse][3];
    return color;
}

template <uint32_t side>
std::array<Vec4, 3> light_products(const Profile& profile, uint32_t index) {
    const Material values = material(profile, side);
    const Light& light = profile.state.lighting.lights[index];
    return {product(values[Property::ambient], light.ambient), product(values[Property::diffuse], light.diffuse),
            product(values[Property::specular], light.specular)};
}

struct BuiltinUniform {
    std::string_view name;
    UniformWriter write;
    uint32_t words;  // of one element
};

template <auto get>
constexpr BuiltinUniform builtin(std::string_view name) {
    return {name, write_uniform<get>, sizeof(UniformType<get>) / sizeof(uint32_t)};
}

#define MATRIX(get, name)                                                                                 \
    builtin<get>(name), builtin<inverse<get>>(name "Inverse"), builtin<transpose<get>>(name "Transpose"), \
        builtin<transpose<inverse<get>>>(name "InverseTranspose")
#define PLANES(get, name)                                                                                 \
    builtin<plane<get, 0>>(name "S"), builtin<plane<get, 1>>(name "T"), builtin<plane<get, 2>>(name "R"), \
        builtin<plane<get, 3>>(name "Q")

constexpr BuiltinUniform builtin_uniforms[] = {
    MATRIX(uniform::modelview_projection, "gl_ModelViewProjectionMatrix"),
    MATRIX(uniform::modelview, "gl_ModelViewMatrix"),
    MATRIX(projection, "gl_ProjectionMatrix"),
    MATRIX(uniform::texture_matrix, "gl_TextureMatrix"),
    builtin<uniform::normal_matrix>("gl_NormalMatrix"),
    builtin<uniform::normal_scale>("gl_NormalScale"),
    builtin<uniform::clip_plane>("gl_ClipPlane"),
    builtin<uniform::point>("gl_Point"),
    builtin<material_parameters<0>>("gl_FrontMaterial"),
    builtin<material_parameters<1>>("gl_BackMaterial"),
    builtin<uniform::light>("gl_LightSource"),
    builtin<uniform::scene_ambient>("gl_LightModel"),
    builtin<scene_color<0>>("gl_FrontLightModelProduct"),
    builtin<scene_color<1>>("gl_BackLightModelProduct"),
    builtin<light_products<0>>("gl_FrontLightProduct"),
    builtin<light_products<1>>("gl_BackLightProduct"),
    builtin<uniform::environment_color>("gl_TextureEnvColor"),
    PLANES(uniform::eye_planes, "gl_EyePlane"),
    PLANES(uniform::object_planes, "gl_ObjectPlane"),
    builtin<uniform::fog>("gl_Fog"),
};

#undef MATRIX
#undef PLANES

}  // namespace

void Profile::fill_uniform(std::string_view name, std::span<uint32_t> words) {
    const BuiltinUniform* found = std::ranges::find(builtin_uniforms, name, &BuiltinUniform::name);
    if (found == std::end(builtin_uniforms)) return;
    for (size_t i = 0; i < words.size() / found->words; ++i) found->write(*this, i, &words[i * found->words]);
}

uint32_t Constants::place(UniformWriter write, uint32_t index, uint32_t words) {
    for (const Use& use : uses_)
        if (use.write == write && use.index == index) return 4 * use.word;
    uses_.push_back({write, index, words_});
    words_ += words;
    return 4 * uses_.back().word;
}

void Constants::fill(const Profile& profile, std::span<const uint32_t> user, std::vector<uint32_t>& words) const {
    words.resize(words_);
    std::copy_n(user.begin(), user_words_, words.begin());
    for (const Use& use : uses_) use.write(profile, use.index, &words[use.word]);
}

}  // namespace tepui::gl::legacy
