// The state as shaders read it. A getter serves GLSL's built-in uniform of that layout, and the generated code.
#pragma once

#include <cstring>

#include "gl/legacy/profile.h"

namespace tepui::gl::legacy {

// In the layout of gl_FogParameters.
struct FogParameters {
    Vec4 color;
    float density, start, end, scale;
};

// In the layout of gl_PointParameters.
struct PointParameters {
    float size, min_size, max_size, fade_threshold;
    Vec3 attenuation;
};

// Each takes an element's index, which only the arrays heed.
namespace uniform {
Matrix modelview(const Profile& profile, uint32_t index);
Matrix modelview_projection(const Profile& profile, uint32_t index);
Matrix texture_matrix(const Profile& profile, uint32_t unit);
std::array<Vec3, 3> normal_matrix(const Profile& profile, uint32_t index);
float normal_scale(const Profile& profile, uint32_t index);
Vec4 clip_plane(const Profile& profile, uint32_t plane);
PointParameters point(const Profile& profile, uint32_t index);
Light light(const Profile& profile, uint32_t light);
Vec4 scene_ambient(const Profile& profile, uint32_t index);
std::array<Vec4, 4> eye_planes(const Profile& profile, uint32_t unit);
std::array<Vec4, 4> object_planes(const Profile& profile, uint32_t unit);
Vec4 environment_color(const Profile& profile, uint32_t unit);
FogParameters fog(const Profile& profile, uint32_t index);
float alpha_reference(const Profile& profile, uint32_t index);
PolygonStipple polygon_stipple(const Profile& profile, uint32_t index);
}  // namespace uniform

using UniformWriter = void (*)(const Profile& profile, uint32_t index, uint32_t* words);

template <auto get>
using UniformType = decltype(get(std::declval<const Profile&>(), 0));

template <auto get>
void write_uniform(const Profile& profile, uint32_t index, uint32_t* words) {
    const auto value = get(profile, index);
    std::memcpy(words, &value, sizeof(value));
}

// The constants that the profile's code adds to one stage, after those of the user's shader.
class Constants {
public:
    explicit Constants(uint32_t user_words = 0) : user_words_(user_words), words_(user_words) {}

    // Gives the byte offset of the getter's value. New ones follow each other.
    template <auto get>
    uint32_t place(uint32_t index = 0) {
        return place(write_uniform<get>, index, sizeof(UniformType<get>) / sizeof(uint32_t));
    }

    bool empty() const { return uses_.empty(); }
    // `user` is ignored if the stage has no shader of the user's.
    void fill(const Profile& profile, std::span<const uint32_t> user, std::vector<uint32_t>& words) const;

private:
    struct Use {
        UniformWriter write;
        uint32_t index, word;
    };

    uint32_t place(UniformWriter write, uint32_t index, uint32_t words);

    std::vector<Use> uses_;
    uint32_t user_words_, words_;
};

}  // namespace tepui::gl::legacy
