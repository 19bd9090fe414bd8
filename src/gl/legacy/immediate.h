// The vertices between glBegin and glEnd. While nothing could tell them apart, the primitives of many such pairs wait
// and make one draw; any command but those that specify vertices sends them on their way.
#pragma once

#include "gl/legacy/vertices.h"

namespace tepui::gl::legacy {

class Immediate {
public:
    explicit Immediate(Profile& profile) : profile_(profile) {}

    bool is_inside() const { return inside_; }
    bool is_busy() const { return inside_ || !indices_.empty(); }

    Status begin(GLenum mode);
    Status end();
    // Ends the primitive and begins another like it.
    Status restart();
    // Attribute 0 makes a vertex.
    void set(uint32_t attribute, const CurrentValue& value);
    void before_material_change(uint32_t bit);
    // Only outside a primitive.
    void flush() {
        if (!indices_.empty()) draw_waiting();
    }

private:
    bool may_wait(GLenum mode) const;
    void add_vertex();
    Status draw_at_once();
    void draw_waiting();

    Profile& profile_;
    Vertices vertices_;
    std::vector<uint32_t> indices_;  // of the finished primitives, as separate ones of waiting_mode_
    GLenum mode_ = GL_POINTS, waiting_mode_ = GL_POINTS;
    uint32_t first_ = 0;  // the open primitive's first vertex
    bool inside_ = false, waits_ = false;
    std::optional<std::array<Material, 2>> materials_at_begin_;
};

// Any attribute's value, or a vertex.
void set_attribute(Context& context, uint32_t attribute, const Vec4& value);

}  // namespace tepui::gl::legacy
