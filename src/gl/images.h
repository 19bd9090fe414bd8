// What the rest of GL asks of textures and framebuffers. export_image and bind_tex_image of frontend.h belong here too.
#pragma once

#include "gl/context.h"

namespace tepui::gl {

// Sets Context::pixels, textures and framebuffers.
void create_image_state(Context& context);

// Nothing for a name that is not theirs, or that the context lacks.
std::optional<Result<Value>> get_image_state(Context& context, GLenum name);
std::optional<Result<Value>> get_indexed_image_state(Context& context, GLenum name, GLuint index);

// A colour of the state as queries show it: clamped while fragment colours are.
Value fragment_color_value(Context& context, std::array<float, 4> color);

// What a draw needs to know of the framebuffer.
struct DrawTarget {
    uint32_t width = 0, height = 0;
    uint8_t samples = 1;
    uint8_t colors = 0;  // a mask of the draw buffers that have an attachment
    // Of those, the ones whose alpha is not what the storage may hold: it is one, or the intensity.
    uint8_t opaque = 0, intensity = 0;
    uint8_t integers = 0;  // and the ones that hold integers
    uint8_t stencil_bits = 0;
};

// Fails if the draw framebuffer is incomplete. Draws call it only while Dirty::framebuffer is set, so whatever changes
// its answer must touch that.
Result<DrawTarget> check_draw_target(Context& context);
// After that check, just before pipe::Context::draw: makes sure that the draw framebuffer's pass is the open one.
void begin_drawing(Context& context);
// Ends the open pass, if there is one.
void end_pass(Context& context);

// How a shader declares a sampler.
struct SamplerUse {
    GLenum target;
    ir::ScalarKind kind;
    bool shadow;
    bool fetched = false;        // by texelFetch, which always decodes sRGB
    bool scalar_shadow = false;  // from GLSL 1.30 on, a comparison gives one number whatever the depth mode
};

// These are called while Dirty::textures is set, before begin_drawing. Whatever changes their answers touches it.
void resolve_texture_unit(Context& context, unsigned unit, const SamplerUse& use, pipe::TextureView& view,
                          pipe::Sampler& sampler);
void resolve_image_unit(Context& context, unsigned unit, pipe::TextureView& view);

// There are limits.shader.combined_textures texture units, and this many image units.
constexpr uint32_t image_unit_count = ir::generous_limits().combined_images;

// The window system's side: see make_current and end_frame. The caller flushes.
void set_drawables(Context& context, std::shared_ptr<Drawable> draw, std::shared_ptr<Drawable> read);
void finish_drawable(Context& context, bool preserve);
// If GL draws to a front buffer that can be seen.
void show_front(Context& context);

}  // namespace tepui::gl
