#include "gl/legacy/profile.h"

#include <algorithm>
#include <bit>

#include "gl/framebuffer/framebuffer.h"
#include "gl/legacy/commands.h"
#include "gl/legacy/immediate.h"
#include "gl/legacy/shading.h"
#include "gl/texture/units.h"

namespace tepui::gl {

std::shared_ptr<Legacy> create_legacy(Context& context) { return std::make_shared<legacy::Profile>(context); }

namespace legacy {

Profile::Profile(Context& owner)
    : context(owner), immediate(std::make_shared<Immediate>(*this)), shaders(std::make_shared<ShaderCache>(*this)) {
    state.points.max_size = context.limits.point_size;
    state.polygon_stipple.fill(~0U);
    auto& values = context.vertices->current;
    values[attribute::normal] = CurrentValue::of({0, 0, 1, 1});
    values[attribute::color] = CurrentValue::of({1, 1, 1, 1});
    values[attribute::edge_flag] = values[attribute::index] = CurrentValue::of({1, 0, 0, 1});
}

Profile::~Profile() = default;

Vec4 Profile::current(uint32_t attribute) const {
    return std::bit_cast<Vec4>(context.vertices->current[attribute].bits);
}

Result<uint32_t> Profile::active_unit() const {
    const uint32_t unit = context.textures->active;
    if (unit >= unit_count) return invalid_operation("texture unit {} has no fixed-function state", unit);
    return unit;
}

bool Profile::clamps(GLenum mode) const {
    return mode == GL_FIXED_ONLY ? is_fixed_point(context, *context.framebuffers->draw) : mode == GL_TRUE;
}

Vec4 Profile::fragment_color(const Vec4& color) const {
    const Vec4 clamped = saturated(color);
    return clamped == color || clamps(context.framebuffers->clamp_fragment_color) ? clamped : color;
}

Vec4 color_of(const Input& input) {
    Vec4 color{};
    for (size_t i = 0; i < (input.size ? input.size : 4); ++i) color[i] = input.as_normalized(i);
    return color;
}

Result<GLenum> one_of(const char* what, GLenum value, std::initializer_list<GLenum> allowed) {
    if (std::ranges::find(allowed, value) == allowed.end()) return bad_enum(what, value);
    return value;
}

}  // namespace legacy
}  // namespace tepui::gl
