// The code for one key: the user's shaders with the key's passes, and generated stages for those that are missing.
#pragma once

#include "gl/legacy/generate.h"

namespace tepui::gl::legacy {

struct Variant {
    std::shared_ptr<pipe::Program> code;
    AttributeSources attributes{};
    PerStage<Constants> constants;
    uint32_t image_entry = 0;  // of the fragment stage's textures: where a pixel rectangle's image goes
};

// What Purpose::capture records of each vertex. An output that nothing writes is zero.
struct CapturedVertex {
    Vec4 position;
    std::array<float, plane_count> clip_distances;
    std::array<Vec4, 2> colors, back_colors;  // primary, secondary
    std::array<Vec4, unit_count> tex_coords;
    float fog_coord, edge_flag;
};

std::unique_ptr<Variant> make_variant(pipe::Device& device, const Stages& stages, const UserShaders& user,
                                      const Key& key);

}  // namespace tepui::gl::legacy
