// The driver clears whole texels. A write mask that keeps a part of them makes the clear a draw.
#include <algorithm>
#include <bit>

#include "gl/framebuffer/framebuffer.h"
#include "gl/legacy_hooks.h"
#include "gl/render_state.h"
#include "util/arithmetic.h"

namespace tepui::gl {
namespace {

using pipe::Aspects;

uint8_t channel_mask(const Image& image) {
    uint8_t mask = 0;
    for (size_t c = 0; c < 4; ++c) mask |= (image.format->component_swizzle()[c] <= Swizzle::w) << c;
    return mask;
}

void clear_target(Context& context, const Framebuffer& framebuffer, const pipe::Framebuffer& target, uint32_t wanted,
                  const pipe::ClearValues& values, const pipe::Rect& rect) {
    const RenderState& state = *context.state;
    Aspects whole;
    aux::ClearMasks partial;
    for (const unsigned i : SetBits(wanted & framebuffer.summary.colors)) {
        const uint8_t present = channel_mask(*framebuffer.color(framebuffer.draw_buffers[i])->image());
        const uint8_t written = state.targets[i].write_mask() & present;
        whole.bits |= (written == present) << i;
        partial.colors[i] = written == present ? 0 : written;
    }
    if (target.depth.texture && state.depth_mask) whole.bits |= wanted & Aspects::depth;
    if (target.stencil.texture && (wanted & Aspects::stencil)) {
        const auto written = static_cast<uint8_t>(state.front.write_mask);
        whole.bits |= written == 0xff ? +Aspects::stencil : 0;
        partial.stencil = written == 0xff ? 0 : written;
    }

    PassTracker& pass = context.framebuffers->pass;
    if (whole.bits) pass.clear(target, whole, values, rect);
    if (partial != aux::ClearMasks{}) {
        pass.open(target);
        context.framebuffers->blitter.clear(target, partial, values, rect);
    }
}

// A pass has only the layers that all attachments share, but a clear reaches every layer of each.
void clear_extra_layers(Context& context, const Framebuffer& framebuffer, uint32_t wanted,
                        const pipe::ClearValues& values, const pipe::Rect& rect) {
    const pipe::Framebuffer& shared = framebuffer.target;
    for (const unsigned i : SetBits(wanted)) {
        const bool color = i < Framebuffer::depth;
        const Attachment* attachment =
            color ? framebuffer.color(framebuffer.draw_buffers[i]) : &framebuffer.attachments[i];
        if (!attachment || !attachment->layered) continue;
        const uint32_t layers = attachment->image()->layers() * attachment->texture->info().faces();
        if (layers <= shared.layers) continue;

        const auto slot = [&](auto& target) -> auto& {
            return color ? target.colors[i] : i == Framebuffer::depth ? target.depth : target.stencil;
        };
        pipe::Framebuffer rest{.width = shared.width,
                               .height = shared.height,
                               .layers = layers - shared.layers,
                               .samples = shared.samples};
        slot(rest) = slot(shared);
        slot(rest).first_layer += shared.layers;
        clear_target(context, framebuffer, rest, 1U << i, values, rect);
    }
}

Status clear_aspects(Context& context, Subject which, uint32_t wanted, const pipe::ClearValues& values) {
    const Framebuffer& framebuffer = TRY(complete_framebuffer(context, which, GL_DRAW_FRAMEBUFFER));
    const std::optional<pipe::Rect> rect = scissored(*context.state, framebuffer.target);
    if (!rect || context.state->rasterizer_discard || !render_condition_passes(context)) return {};
    clear_extra_layers(context, framebuffer, wanted, values, *rect);
    clear_target(context, framebuffer, framebuffer.target, wanted, values, *rect);
    return {};
}

float clamped_depth(double depth) { return static_cast<float>(depth > 0 ? std::min(depth, 1.0) : 0); }

Status check_only_buffer(GLint draw_buffer) { return check_index("draw buffer", draw_buffer, 1); }

}  // namespace

namespace api {

void clear_color(Context& context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha) {
    context.framebuffers->clear.color = {red, green, blue, alpha};
}

// Integers are kept as their bits, which is how a clear hands them on.
void clear_color_iui_ext(Context& context, GLuint red, GLuint green, GLuint blue, GLuint alpha) {
    context.framebuffers->clear.color = std::bit_cast<std::array<float, 4>>(pipe::Color{red, green, blue, alpha});
}

void clear_color_ii_ext(Context& context, GLint red, GLint green, GLint blue, GLint alpha) {
    clear_color_iui_ext(context, red, green, blue, alpha);
}

void clear_depth(Context& context, Input depth) {
    context.framebuffers->clear.depth = depth.as_double() > 0 ? std::min(depth.as_double(), 1.0) : 0;
}

void clear_stencil(Context& context, GLint stencil) { context.framebuffers->clear.stencil = stencil; }

Status clear(Context& context, GLbitfield mask) {
    const GLbitfield known = GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT |
                             (context.is_compatibility() ? GL_ACCUM_BUFFER_BIT : 0);
    if (mask & ~known) return invalid_value("{:#x} is not a set of buffers", mask);
    if (context.legacy && !TRY(context.legacy->clear(mask))) return {};
    const ClearState& state = context.framebuffers->clear;
    pipe::ClearValues values{.depth = static_cast<float>(state.depth), .stencil = static_cast<uint8_t>(state.stencil)};
    values.colors.fill(std::bit_cast<pipe::Color>(state.color));
    return clear_aspects(context, {},
                         (mask & GL_COLOR_BUFFER_BIT ? +Aspects::colors : 0) |
                             (mask & GL_DEPTH_BUFFER_BIT ? +Aspects::depth : 0) |
                             (mask & GL_STENCIL_BUFFER_BIT ? +Aspects::stencil : 0),
                         values);
}

Status clear_buffer(Context& context, Subject which, GLenum buffer, GLint draw_buffer, Input input) {
    pipe::ClearValues values;
    if (buffer == GL_COLOR) {
        TRY(check_index("draw buffer", draw_buffer, context.limits.shader.color_targets));
        std::copy_n(static_cast<const uint32_t*>(input.data), 4, values.colors[draw_buffer].begin());
        return clear_aspects(context, which, 1U << draw_buffer, values);
    }
    if (buffer == GL_DEPTH && input.type == Scalar::f32) {
        values.depth = clamped_depth(input.as_double());
    } else if (buffer == GL_STENCIL && input.type == Scalar::i32) {
        values.stencil = static_cast<uint8_t>(input.as_int());
    } else {
        return bad_enum("buffer for values of this type", buffer);
    }
    TRY(check_only_buffer(draw_buffer));
    return clear_aspects(context, which, buffer == GL_DEPTH ? Aspects::depth : Aspects::stencil, values);
}

Status clear_bufferfi(Context& context, Subject which, GLenum buffer, GLint draw_buffer, GLfloat depth, GLint stencil) {
    if (buffer != GL_DEPTH_STENCIL) return bad_enum("buffer for a depth and a stencil value", buffer);
    TRY(check_only_buffer(draw_buffer));
    return clear_aspects(context, which, Aspects::depth | Aspects::stencil,
                         {.depth = clamped_depth(depth), .stencil = static_cast<uint8_t>(stencil)});
}

}  // namespace api
}  // namespace tepui::gl
