// Old hardware did these around its shaders; here they become part of them. Each takes a linked shader, and wants
// optimize() after it. An `offset` says where in the stage's constants the pass finds its numbers, in bytes.
#pragma once

#include <bitset>

#include "compiler/ir/program.h"

namespace tepui::passes {

// To [0, 1].
void clamp_outputs(ir::Function& function, uint32_t first, uint32_t count);
void keep_outputs(ir::Function& function, const std::bitset<ir::slot::count>& kept);

// For the last stage before the rasteriser. Each bit of `planes` gets a clip distance: the dot product of the four
// outputs from `vertex` on with the next four floats at `offset`.
void add_clip_planes(ir::Shader& shader, uint32_t vertex, uint8_t planes, uint32_t offset);
// For a vertex shader.
void add_edge_flag(ir::Function& function, uint32_t attribute);

// The rest are for fragment shaders.

// Back faces read the inputs from `back` on in place of those from `front` on.
void choose_inputs_by_facing(ir::Shader& shader, uint32_t front, uint32_t back, uint32_t count);
// Four inputs become (s, t, 0, 1) of the point sprite.
void use_point_coordinate(ir::Function& function, uint32_t first);
// Where each `triangles` make one of the API's primitives. Zero says that all make one.
void divide_primitive_id(ir::Function& function, uint32_t triangles);
// Makes points round, and scales alpha by the part of the pixel that they cover.
void smooth_points(ir::Function& function);
// `passes` has the bits of a pipe::Compare. The reference is the float at `offset`.
void add_alpha_test(ir::Function& function, uint8_t passes, bool clamp_alpha, uint32_t offset);
// The pattern is 32 words at `offset`, from row 0 up, each with column 0 in its top bit.
void add_polygon_stipple(ir::Function& function, uint32_t offset);

}  // namespace tepui::passes
