// glEnable and its kin.
#include "gl/debug.h"
#include "gl/get.h"
#include "gl/legacy_hooks.h"
#include "gl/render_state.h"

namespace tepui::gl {
namespace {

struct Capability {
    GLenum name;
    Need need;
    bool RenderState::* field;
    uint32_t dirty;
};

constexpr Need depth_clamp{32, Need::never, Ext::EXT_depth_clamp};
constexpr Need srgb_control{30, Need::never, Ext::EXT_sRGB_write_control};

using S = RenderState;
constexpr Capability capabilities[] = {
    {GL_DEPTH_TEST, need::always, &S::depth_test, Dirty::depth_stencil},
    {GL_STENCIL_TEST, need::always, &S::stencil_test, Dirty::depth_stencil},
    {GL_SCISSOR_TEST, need::always, &S::scissor_test, Dirty::viewport},
    {GL_CULL_FACE, need::always, &S::cull, Dirty::rasterizer},
    {GL_POLYGON_OFFSET_FILL, need::always, &S::offset_fill, Dirty::rasterizer},
    {GL_POLYGON_OFFSET_LINE, need::desktop, &S::offset_line, Dirty::rasterizer},
    {GL_POLYGON_OFFSET_POINT, need::desktop, &S::offset_point, Dirty::rasterizer},
    {GL_RASTERIZER_DISCARD, need::es3, &S::rasterizer_discard, Dirty::rasterizer},
    {GL_DEPTH_CLAMP, depth_clamp, &S::depth_clamp, Dirty::rasterizer},
    {GL_PROGRAM_POINT_SIZE, need::desktop, &S::program_point_size, Dirty::rasterizer},
    {GL_LINE_SMOOTH, need::desktop, &S::line_smooth, Dirty::rasterizer},
    {GL_POLYGON_SMOOTH, need::desktop, &S::polygon_smooth, Dirty::rasterizer},
    {GL_MULTISAMPLE, need::desktop, &S::multisample, Dirty::rasterizer},
    {GL_SAMPLE_ALPHA_TO_COVERAGE, need::always, &S::alpha_to_coverage, Dirty::blend},
    {GL_SAMPLE_ALPHA_TO_ONE, need::desktop, &S::alpha_to_one, Dirty::blend},
    {GL_SAMPLE_COVERAGE, need::always, &S::sample_coverage, Dirty::blend},
    {GL_SAMPLE_MASK, need::sample_mask, &S::sample_mask, Dirty::blend},
    {GL_SAMPLE_SHADING, need::sample_shading, &S::sample_shading, Dirty::blend},
    {GL_COLOR_LOGIC_OP, need::desktop, &S::color_logic_op, Dirty::blend},
    {GL_DITHER, need::always, &S::dither, 0},
    {GL_FRAMEBUFFER_SRGB, srgb_control, &S::framebuffer_srgb, Dirty::framebuffer},
    {GL_TEXTURE_CUBE_MAP_SEAMLESS, need::desktop, &S::seamless_cube, Dirty::textures},
    {GL_PRIMITIVE_RESTART, need::desktop, &S::primitive_restart, 0},
    {GL_PRIMITIVE_RESTART_FIXED_INDEX, need::es3, &S::primitive_restart_fixed_index, 0},
};

struct Switch {
    bool* value = nullptr;
    uint32_t dirty = 0;

    void set(Context& context, bool enabled) const {
        if (std::exchange(*value, enabled) != enabled) context.touch(dirty);
    }
};

Switch find_switch(Context& context, GLenum name) {
    RenderState& state = *context.state;
    if (name == GL_BLEND) return {&state.targets[0].blend, Dirty::blend};
    for (const Capability& capability : capabilities)
        if (capability.name == name && context.has(capability.need))
            return {&(state.*capability.field), capability.dirty};
    if (context.is_desktop() && name - GL_CLIP_DISTANCE0 < context.limits.shader.clip_distances)
        return {&state.clip_distance[name - GL_CLIP_DISTANCE0], Dirty::rasterizer};
    if (name == GL_DEBUG_OUTPUT) return {&context.debug->enabled};
    if (name == GL_DEBUG_OUTPUT_SYNCHRONOUS) return {&context.debug->synchronous};
    return {};
}

Result<Switch> find_indexed_switch(Context& context, GLenum name, GLuint index) {
    if (name != GL_BLEND) return bad_enum("indexed capability", name);
    TRY(check_index("draw buffer", index, context.limits.shader.color_targets));
    return Switch{&context.state->targets[index].blend, Dirty::blend};
}

}  // namespace

Result<bool> capability_enabled(Context& context, GLenum capability) {
    if (const Switch found = find_switch(context, capability); found.value != nullptr) return *found.value;
    if (context.legacy)
        if (const auto enabled = context.legacy->is_enabled(capability)) return *enabled;
    return bad_enum("capability", capability);
}

Status set_capability(Context& context, GLenum capability, bool enabled) {
    if (capability == GL_BLEND) {
        for (TargetState& target : context.state->targets) Switch{&target.blend, Dirty::blend}.set(context, enabled);
        return {};
    }
    if (const Switch found = find_switch(context, capability); found.value != nullptr) {
        found.set(context, enabled);
        return {};
    }
    if (context.legacy)
        if (const auto status = context.legacy->set_enabled(capability, enabled)) return *status;
    return bad_enum("capability", capability);
}

namespace api {

Status enable(Context& context, GLenum capability) { return set_capability(context, capability, true); }

Status disable(Context& context, GLenum capability) { return set_capability(context, capability, false); }

Result<bool> is_enabled(Context& context, GLenum capability) { return capability_enabled(context, capability); }

Status enablei(Context& context, GLenum capability, GLuint index) {
    TRY(find_indexed_switch(context, capability, index)).set(context, true);
    return {};
}

Status disablei(Context& context, GLenum capability, GLuint index) {
    TRY(find_indexed_switch(context, capability, index)).set(context, false);
    return {};
}

Result<bool> is_enabledi(Context& context, GLenum capability, GLuint index) {
    return *TRY(find_indexed_switch(context, capability, index)).value;
}

}  // namespace api
}  // namespace tepui::gl
