// Framebuffers and renderbuffers. The window system's framebuffer is an ordinary one, named 0, whose renderbuffers get
// their images from a drawable.
#pragma once

#include "gallium/auxiliary/blitter.h"
#include "gl/framebuffer/pass.h"
#include "gl/images.h"
#include "gl/texture/texture.h"

namespace tepui::gl {

class Renderbuffer : public Object {
public:
    Renderbuffer(GLuint name, const Context& context) : Object(name) {
        image.requested = context.is_es() ? GL_RGBA4 : GL_RGBA;
    }

    Image image;
};

struct Attachment {
    std::shared_ptr<Texture> texture;
    std::shared_ptr<Renderbuffer> renderbuffer;
    uint32_t level = 0, face = 0, layer = 0;
    bool layered = false;

    explicit operator bool() const { return texture || renderbuffer; }
    // With all its layers; null if it is undefined.
    const Image* image() const;
    // The attached layer, or the first of a layered attachment.
    Image surface() const { return image()->layer(layer); }

    bool operator==(const Attachment&) const = default;
};

enum class Aspect : uint8_t { color, depth, stencil };

struct WindowSurface;

class Framebuffer : public Object {
public:
    explicit Framebuffer(GLuint name);

    static constexpr size_t depth = ir::max_color_targets, stencil = depth + 1;

    bool is_default() const { return name() == 0; }
    // What a draw buffer or the read buffer names; null if nothing is attached there.
    const Attachment* color(GLenum buffer) const;
    const Attachment* source(Aspect aspect) const;

    // Brings `target` and `summary` up to date too, if it is complete.
    GLenum status(Context& context);
    void changed(Context& context);

    std::array<Attachment, stencil + 1> attachments;  // colours first
    std::array<GLenum, ir::max_color_targets> draw_buffers{};
    GLenum read_buffer;
    // For rendering without attachments.
    struct Defaults {
        GLint width = 0, height = 0, layers = 0, samples = 0, fixed_sample_locations = 0;
    } defaults;
    std::shared_ptr<WindowSurface> window;

    pipe::Framebuffer target;
    DrawTarget summary;

private:
    GLenum find_status(const Context& context) const;
    void describe(const Context& context);

    GLenum status_ = GL_NONE;  // none while it is stale
    uint64_t epoch_ = 0;
    bool srgb_ = false;
};

// Plain data, so that glPushAttrib can copy it.
struct ClearState {
    std::array<float, 4> color{};
    double depth = 1;
    GLint stencil = 0;
};

struct FramebufferState {
    explicit FramebufferState(Context& context);

    const std::shared_ptr<Framebuffer> default_draw, default_read;
    std::shared_ptr<Framebuffer> draw, read;
    std::shared_ptr<Renderbuffer> renderbuffer;
    bool has_had_window = false;
    ClearState clear;
    GLenum clamp_vertex_color = GL_TRUE, clamp_fragment_color = GL_FIXED_ONLY, clamp_read_color = GL_FIXED_ONLY;
    PassTracker pass;
    aux::Blitter blitter;
};

Result<Framebuffer&> bound_framebuffer(Context& context, GLenum target);
// `role` is the binding, or the default framebuffer, that a command without a target means.
Result<Framebuffer&> subject_framebuffer(Context& context, Subject target, GLenum role = GL_NONE);
Result<Framebuffer&> complete_framebuffer(Context& context, Subject which, GLenum role);
Result<Framebuffer&> complete_draw_framebuffer(Context& context);
Result<Framebuffer&> complete_read_framebuffer(Context& context);
Result<Renderbuffer&> bound_renderbuffer(Context& context, GLenum target);

// The indices into Framebuffer::attachments that an enum of a framebuffer object names, as a mask.
Result<uint32_t> attachment_mask(const Context& context, GLenum attachment);
// `object` is a texture or a renderbuffer.
void detach_from_bound_framebuffers(Context& context, const Object& object);

// What glReadPixels and its like see of the read framebuffer: an image with one sample.
Result<Image> readable_image(Context& context, Aspect aspect);
// Whether no colour attachment holds floats or integers, as GL_FIXED_ONLY asks.
bool is_fixed_point(Context& context, Framebuffer& framebuffer);

// The part of a framebuffer that passes the scissor test, if there is any.
std::optional<pipe::Rect> scissored(const RenderState& state, const pipe::Framebuffer& target);

// Gives a default framebuffer this frame's images.
void acquire_window(Context& context, Framebuffer& framebuffer);
Image resolve_window(Context& context, Framebuffer& framebuffer, Aspect aspect);
bool is_double_buffered(const Framebuffer& framebuffer);

// What both glGet and glGetFramebufferParameter tell of a framebuffer.
std::optional<Result<Value>> get_framebuffer_property(Context& context, Framebuffer& framebuffer, GLenum name);
std::optional<Result<Value>> get_framebuffer_state(Context& context, GLenum name);

}  // namespace tepui::gl
