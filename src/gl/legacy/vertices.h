// Vertices that the profile has collected on the host, and how any primitive reaches the core's draw.
#pragma once

#include "gl/draw.h"
#include "gl/legacy/profile.h"

namespace tepui::gl::legacy {

// Beyond the attributes, a vertex may have a value of its own for each property of the materials.
constexpr uint32_t first_material_slot = attribute_count;
// A generated vertex shader reads those from generic attributes, for which it has no other use.
constexpr uint32_t material_attribute(uint32_t bit) { return ir::max_attributes - 1 - bit; }

// Each vertex is four words for each of the slots, lowest first. The position is in slot 0.
struct Vertices {
    uint32_t width() const { return __builtin_popcountll(slots); }
    // Gives the vertices so far a slot that they lack.
    void add_slot(uint32_t slot, const pipe::Color& value);
    pipe::Color& at(uint32_t vertex, uint32_t slot);
    void clear();

    uint64_t slots = 1;
    uint32_t integers = 0;   // the attributes that are not floats
    uint32_t instanced = 0;  // those that still come from the bound vertex array
    uint32_t count = 0;
    std::vector<pipe::Color> values;
};

// Makes the vertices stand in for the bound vertex array, for as long as it lives.
class VertexSource {
public:
    VertexSource(Profile& profile, const Vertices& vertices);
    VertexSource(const VertexSource&) = delete;
    VertexSource& operator=(const VertexSource&) = delete;
    ~VertexSource();

private:
    Profile& profile_;
    std::shared_ptr<VertexArray> bound_;
    PropertyMask materials_;
};

// A valid draw from the bound vertex array, of any mode.
Status draw_primitives(Profile& profile, const DrawCall& call);
// The same from these vertices instead.
Status draw_vertices(Profile& profile, const Vertices& vertices, const DrawCall& call);

DrawCall make_call(GLenum mode, uint32_t count);
DrawCall make_call(GLenum mode, std::span<const uint32_t> indices);

// Whether polygons are drawn as their outlines or corners, on either side.
bool is_unfilled(const Context& context);

}  // namespace tepui::gl::legacy
