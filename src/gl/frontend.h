// All that EGL and GLX see of GL. Each function takes the share group's lock itself, and may throw std::bad_alloc.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "pipe/device.h"

namespace tepui::gl {

class Context;

enum class Api : uint8_t { es, core, compatibility };

// Memory that shaders cannot read as it is, such as a video frame. They read a copy, and only as an external texture,
// which has to show what others wrote no sooner than it is next bound.
class ImageOriginal {
public:
    virtual ~ImageOriginal() = default;
    // No pass is open.
    virtual void update_copy(pipe::Context& context) const = 0;
};

// A level and layer of a texture that several APIs or share groups use: what an EGLImage stands for.
struct SharedImage {
    std::shared_ptr<pipe::Texture> texture;
    uint32_t level = 0, layer = 0;
    uint32_t internal_format = 0;                   // the GL enum, or 0 to go by the texture's format
    std::shared_ptr<const ImageOriginal> original;  // if the texture is a copy
};

struct ContextDesc {
    Api api = Api::es;
    unsigned version = 20;  // 33 is 3.3. The least that will do: a context has the highest there is.
    bool debug = false, forward_compatible = false, robust_access = false, lose_on_reset = false;
    bool no_error = false;  // every call is still checked, but glGetError tells only of exhausted memory
    bool flush_on_release = true;
    // Resolves the handle given to glEGLImageTarget*; nothing if it is not a live image of `display`.
    std::optional<SharedImage> (*find_image)(void* display, void* handle) = nullptr;
    void* display = nullptr;
};

// The storage of a window or pbuffer. An sRGB surface has sRGB textures.
struct DrawableBuffers {
    std::shared_ptr<pipe::Texture> color;          // one sample: what is presented
    std::shared_ptr<pipe::Texture> multisample;    // if set, GL draws here and end_frame resolves it into `color`
    std::shared_ptr<pipe::Texture> depth_stencil;  // may be null; has the samples of what GL draws to
};

class Drawable {
public:
    virtual ~Drawable() = default;
    // This frame's buffers. GL asks when it first needs them after make_current or end_frame, and keeps them until
    // the next of those. It holds the share group's lock, so this must not call back.
    virtual DrawableBuffers acquire() = 0;
    virtual bool double_buffered() const = 0;
    // The front and the back are one image. Where the front can be seen, a flush that finds it selected ends the frame,
    // keeps its contents and calls show_front(), under the same lock.
    virtual bool has_visible_front() const = 0;
    virtual void show_front(pipe::Context& context) = 0;
};

// The highest version that the device can offer, or 0.
unsigned max_version(const pipe::Device& device, Api api);
// Their names, for that version.
std::vector<std::string_view> list_extensions(const pipe::Device& device, Api api);

// Null if the version is too high. `share` must be of the same device. A context must not be current when it goes.
std::shared_ptr<Context> create_context(std::shared_ptr<pipe::Device> device, const ContextDesc& desc, Context* share);

// Flushes the thread's old context and lets go of its drawables. Null releases; both drawables are null or neither is.
void make_current(Context* context, std::shared_ptr<Drawable> draw, std::shared_ptr<Drawable> read);

// The rest take the calling thread's current context.

// Submits all work. Device::wait on the result finishes it.
pipe::Fence flush(Context& context);
// Completes the draw surface's `color`, gives up its buffers and flushes. Unless `preserve` is set, the other buffers
// need not keep their contents.
pipe::Fence end_frame(Context& context, bool preserve);
// For mapping a drawable's textures after a flush.
pipe::Context& pipe_context(Context& context);

enum class ImageSource : uint8_t { texture_2d, texture_3d, texture_cube, renderbuffer };
enum class ImageError : uint8_t { none, bad_parameter, bad_match, bad_access };
// eglCreateImage. `layer` is a 3D texture's slice or a cube's face. The context need not be current.
ImageError export_image(Context& context, ImageSource source, uint32_t name, uint32_t level, uint32_t layer,
                        SharedImage& image);
// eglBindTexImage: `color` becomes level 0 of the bound 2D texture, until the result, if not null, is dropped.
std::shared_ptr<void> bind_tex_image(Context& context, std::shared_ptr<pipe::Texture> color, bool has_alpha);

// Null for a name that no context has. The function serves every context.
using Proc = void (*)();
Proc get_proc_address(std::string_view name);

}  // namespace tepui::gl
