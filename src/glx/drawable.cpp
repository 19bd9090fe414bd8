#include "glx/drawable.h"

#include <algorithm>

#include "glx/entry_point.h"
#include "wsi/x11.h"

namespace tepui::glx {
namespace {

// A plain window is one that was made current without glXCreateWindow.
enum class Kind : uint8_t { plain_window, window, pixmap, pbuffer };

struct Drawable {
    Display* display;
    GLXDrawable id;
    Kind kind;
    XID native;
    const Config& config;  // of that display
    std::shared_ptr<egl::Surface> surface;
    std::atomic<unsigned long> event_mask = 0;
};
using DrawableRef = std::shared_ptr<Drawable>;

// Never held across a request, which waits for any thread that is in XLockDisplay and may be calling us.
constinit std::mutex mutex;

std::vector<DrawableRef>& drawables() {
    static auto* const all = new std::vector<DrawableRef>;
    return *all;
}

// A drawable may be named through another connection to its server.
DrawableRef lookup(Display* display, GLXDrawable id) {
    const std::lock_guard lock(mutex);
    for (const DrawableRef& each : drawables())
        if (each->id == id &&
            (each->display == display || std::string_view(DisplayString(each->display)) == DisplayString(display)))
            return each;
    return nullptr;
}

void remove_if(const auto& doomed) {
    std::vector<DrawableRef> removed;
    std::unique_lock lock(mutex);
    std::ranges::copy_if(drawables(), std::back_inserter(removed), doomed);
    std::erase_if(drawables(), doomed);
    lock.unlock();
    for (const DrawableRef& each : removed) {
        each->surface->retire();
        if (each->kind != Kind::plain_window) XFreePixmap(each->display, each->id);
    }
}

// Nobody tells us when a plain window is destroyed.
void remove_dead_windows(Display* display) {
    std::unique_lock lock(mutex);
    std::vector<DrawableRef> dead = drawables();
    lock.unlock();
    std::erase_if(dead, [&](const DrawableRef& each) {
        return each->display != display || each->kind != Kind::plain_window ||
               wsi::query_drawable(XGetXCBConnection(display), each->id);
    });
    remove_if([&](const DrawableRef& each) { return std::ranges::count(dead, each) != 0; });
}

Outcome<std::unique_ptr<wsi::Window>> open_native(const Config& config, Kind kind, XID native, Format format) {
    if (kind == Kind::pbuffer) return nullptr;
    const egl::Screen& screen = *config.screen->egl;
    const bool is_pixmap = kind == Kind::pixmap;
    auto window = screen.connection->create_window(
        reinterpret_cast<void*>(native), is_pixmap ? wsi::Native::pixmap : wsi::Native::window, screen.device, format);
    if (window) return window.take();
    if (window.error() == wsi::WindowError::mismatch)
        return error(Code::bad_match, "its depth does not suit the config");
    return is_pixmap ? error(Code::bad_pixmap, "{:#x} is not a pixmap", native)
                     : error(Code::bad_window, "{:#x} is not a window", native);
}

Outcome<DrawableRef> add(Display* display, const Config& given, Kind kind, XID native, egl::SurfaceDesc desc = {}) {
    const Config& config = TRY(find_config(display, given));
    desc.type = kind == Kind::pbuffer ? EGL_PBUFFER_BIT : kind == Kind::pixmap ? EGL_PIXMAP_BIT : EGL_WINDOW_BIT;
    desc.double_buffered = config.double_buffered && kind != Kind::pixmap;
    desc.exclusive = false;
    desc.colorspace = config.srgb ? EGL_GL_COLORSPACE_SRGB : EGL_GL_COLORSPACE_LINEAR;
    auto window = TRY(open_native(config, kind, native, desc.color_format(config.buffers)));
    auto surface = std::make_shared<egl::Surface>(config.screen->egl->device, config.buffers, desc, std::move(window));
    surface->preserved = true;  // programs read the front buffer, which is the same image
    // The server knows nothing of our drawables, so a pixmap of one pixel holds the name.
    const GLXDrawable id = kind == Kind::plain_window
                               ? native
                               : XCreatePixmap(display, RootWindow(display, config.screen->number), 1, 1, 1);
    DrawableRef drawable(new Drawable{display, id, kind, native, config, std::move(surface)});
    const std::lock_guard lock(mutex);
    for (const DrawableRef& each : drawables())
        if (each->display == display && each->id == id) return each;  // another thread met the window first
    return drawables().emplace_back(std::move(drawable));
}

DrawableRef on_window(Display* display, Window window) {
    const std::lock_guard lock(mutex);
    const auto found = std::ranges::find_if(drawables(), [&](const DrawableRef& each) {
        return each->display == display && each->native == window && each->kind == Kind::window;
    });
    return found == drawables().end() ? nullptr : *found;
}

Outcome<DrawableRef> find(Display* display, GLXDrawable id, const Config* preferred = nullptr) {
    if (DrawableRef known = lookup(display, id)) return known;
    if (DrawableRef known = on_window(display, id)) return known;
    const std::optional<uint32_t> visual = wsi::query_visual(XGetXCBConnection(display), id);
    if (!visual) return error(Code::bad_drawable, "{:#x} is not a drawable", id);
    remove_dead_windows(display);
    if (preferred && preferred->visual == *visual) return add(display, *preferred, Kind::plain_window, id);
    for (int number = 0; const auto screen = find_screen(display, number); ++number)
        if (const Config* config = screen->config_of(*visual)) return add(display, *config, Kind::plain_window, id);
    return error(Code::bad_match, "the window's visual does not support GL");
}

Outcome<const Config&> config_for(GLXFBConfig handle, int type) {
    const Config& config = TRY(find_config(handle));
    if (*config.attribute(GLX_DRAWABLE_TYPE) & type) return config;
    return error(Code::bad_match, "config {} does not support this type of drawable", config.id);
}

Outcome<GLXWindow> create_window(Display* display, GLXFBConfig handle, Window window, const int* /*attributes*/) {
    const Config& config = TRY(config_for(handle, GLX_WINDOW_BIT));
    if (on_window(display, window)) return error(Code::bad_alloc, "{:#x} already has a GLX window", window);
    return TRY(add(display, config, Kind::window, window))->id;
}

Outcome<GLXPixmap> create_pixmap(Display* display, GLXFBConfig handle, Pixmap pixmap, const int* attributes) {
    const Config& config = TRY(config_for(handle, GLX_PIXMAP_BIT));
    egl::SurfaceDesc desc;
    for (const auto& [name, value] : pairs_of(attributes)) {
        if (name == GLX_TEXTURE_TARGET_EXT && value != GLX_TEXTURE_2D_EXT)
            return error(Code::bad_match, "a pixmap can be bound only to a 2D texture");
        if (name == GLX_TEXTURE_FORMAT_EXT && value != GLX_TEXTURE_FORMAT_NONE_EXT)
            desc.texture_format = value == GLX_TEXTURE_FORMAT_RGBA_EXT ? EGL_TEXTURE_RGBA : EGL_TEXTURE_RGB;
    }
    return TRY(add(display, config, Kind::pixmap, pixmap, desc))->id;
}

Outcome<GLXPixmap> create_pixmap_of_visual(Display* display, XVisualInfo* visual, Pixmap pixmap) {
    return create_pixmap(display, TRY(find_config(display, visual)).handle(), pixmap, nullptr);
}

Outcome<GLXPbuffer> create_pbuffer(Display* display, GLXFBConfig handle, const int* attributes) {
    const Config& config = TRY(find_config(handle));
    int width = 0, height = 0;
    egl::SurfaceDesc desc;
    for (const auto& [name, value] : pairs_of(attributes)) {
        if (name == GLX_PBUFFER_WIDTH) width = value;
        if (name == GLX_PBUFFER_HEIGHT) height = value;
        if (name == GLX_LARGEST_PBUFFER) desc.largest = value;
    }
    const int limit = config.buffers.max_size;
    if (std::min(width, height) < 0) return error(Code::bad_value, "a pbuffer of {} by {} pixels", width, height);
    if (std::max(width, height) > limit && !desc.largest)
        return error(Code::bad_alloc, "a pbuffer has at most {} pixels a side", limit);
    desc.extent = {static_cast<uint32_t>(std::min(width, limit)), static_cast<uint32_t>(std::min(height, limit))};
    return TRY(add(display, config, Kind::pbuffer, None, desc))->id;
}

template <Kind kind, Code code>
Status destroy(Display* display, GLXDrawable id) {
    const DrawableRef drawable = lookup(display, id);
    if (!drawable || drawable->kind != kind) return error(code, "{:#x} is not a drawable of this kind", id);
    remove_if([&](const DrawableRef& each) { return each == drawable; });
    if (kind == Kind::window && !wsi::query_drawable(XGetXCBConnection(display), drawable->native))
        return error(code, "{:#x} was destroyed with its X window", id);
    return {};
}
constexpr auto destroy_window = destroy<Kind::window, Code::bad_glx_window>;
constexpr auto destroy_pixmap = destroy<Kind::pixmap, Code::bad_glx_pixmap>;
constexpr auto destroy_pbuffer = destroy<Kind::pbuffer, Code::bad_pbuffer>;

Status query_drawable(Display* display, GLXDrawable id, int name, unsigned* value) {
    const DrawableRef drawable = TRY(find(display, id));
    const egl::SurfaceDesc& desc = drawable->surface->desc;
    if (!value) return {};
    switch (name) {
    case GLX_WIDTH: *value = drawable->surface->extent().width; break;
    case GLX_HEIGHT: *value = drawable->surface->extent().height; break;
    case GLX_FBCONFIG_ID: *value = drawable->config.id; break;
    case GLX_SCREEN: *value = drawable->config.screen->number; break;
    case GLX_PRESERVED_CONTENTS: *value = True; break;
    case GLX_LARGEST_PBUFFER: *value = desc.largest; break;
    case GLX_EVENT_MASK: *value = drawable->event_mask; break;
    case GLX_Y_INVERTED_EXT:
    case GLX_MIPMAP_TEXTURE_EXT: *value = False; break;
    case GLX_TEXTURE_TARGET_EXT: *value = GLX_TEXTURE_2D_EXT; break;
    case GLX_TEXTURE_FORMAT_EXT:
        *value = desc.texture_format == EGL_TEXTURE_RGBA  ? GLX_TEXTURE_FORMAT_RGBA_EXT
                 : desc.texture_format == EGL_TEXTURE_RGB ? GLX_TEXTURE_FORMAT_RGB_EXT
                                                          : GLX_TEXTURE_FORMAT_NONE_EXT;
        break;
    case GLX_DRAWABLE_TYPE:
        *value = drawable->kind == Kind::pbuffer  ? GLX_PBUFFER_BIT
                 : drawable->kind == Kind::pixmap ? GLX_PIXMAP_BIT
                                                  : GLX_WINDOW_BIT;
        break;
    default: break;
    }
    return {};
}

// The one event is that a pbuffer was clobbered, which never happens.
Status select_event(Display* display, GLXDrawable id, unsigned long mask) {
    TRY(find(display, id))->event_mask = mask;
    return {};
}

Status get_selected_event(Display* display, GLXDrawable id, unsigned long* mask) {
    const DrawableRef drawable = TRY(find(display, id));
    if (mask) *mask = drawable->event_mask;
    return {};
}

// That the window has gone is not worth the program's life.
Status show(Display* display, GLXDrawable id, std::optional<pipe::Rect> only) {
    const DrawableRef drawable = TRY(find(display, id));
    const egl::Context* context = egl::current_context();
    if (context && context->draw == drawable->surface)
        static_cast<void>(drawable->surface->swap(*context->gl, {}, only));
    else if (drawable->surface->is_window && drawable->surface->desc.double_buffered)
        drawable->surface->show_front(*drawable->config.screen->egl->device->create_context());
    return {};
}

Status swap_buffers(Display* display, GLXDrawable id) { return show(display, id, std::nullopt); }

Status copy_sub_buffer(Display* display, GLXDrawable id, int x, int y, int width, int height) {
    return show(display, id, pipe::Rect{x, y, width, height});
}

Outcome<std::shared_ptr<egl::Surface>> find_texture_surface(Display* display, GLXDrawable id) {
    const DrawableRef drawable = lookup(display, id);
    if (!drawable || drawable->kind != Kind::pixmap)
        return error(Code::bad_glx_pixmap, "{:#x} is not a GLX pixmap", id);
    if (drawable->surface->desc.texture_format == EGL_NO_TEXTURE)
        return error(Code::bad_match, "the pixmap has no texture format");
    return drawable->surface;
}

Status bind_tex_image(Display* display, GLXDrawable id, int /*buffer*/, const int* /*attributes*/) {
    const auto surface = TRY(find_texture_surface(display, id));
    if (!current_display()) return {};
    const egl::Context* context = egl::current_context();
    surface->release_from_texture();
    surface->reload(*context->gl);
    const egl::Status bound = surface->bind_to_texture(*context->gl);
    return bound ? Status() : Error{Code::bad_access, bound.error().message};
}

Status release_tex_image(Display* display, GLXDrawable id, int /*buffer*/) {
    TRY(find_texture_surface(display, id))->release_from_texture();
    return {};
}

}  // namespace

Outcome<std::shared_ptr<egl::Surface>> find_surface(Display* display, GLXDrawable id, const Config* preferred) {
    return TRY(find(display, id, preferred))->surface;
}

void destroy_drawables(Display* display) {
    remove_if([&](const DrawableRef& each) { return each->display == display; });
}

EntryPoints drawable_entry_points() {
    static const EntryPoint entries[] = {
        GLX_ENTRY(glXCreateGLXPixmap, create_pixmap_of_visual, create_glx_pixmap),
        GLX_ENTRY(glXCreatePbuffer, create_pbuffer, create_pbuffer),
        GLX_ENTRY(glXCreatePixmap, create_pixmap, create_pixmap),
        GLX_ENTRY(glXCreateWindow, create_window, create_window),
        GLX_ENTRY(glXDestroyGLXPixmap, destroy_pixmap, destroy_glx_pixmap),
        GLX_ENTRY(glXDestroyPbuffer, destroy_pbuffer, destroy_pbuffer),
        GLX_ENTRY(glXDestroyPixmap, destroy_pixmap, destroy_pixmap),
        GLX_ENTRY(glXDestroyWindow, destroy_window, destroy_window),
        GLX_ENTRY(glXGetSelectedEvent, get_selected_event, get_drawable_attributes),
        GLX_ENTRY(glXQueryDrawable, query_drawable, get_drawable_attributes),
        GLX_ENTRY(glXSelectEvent, select_event, change_drawable_attributes),
        GLX_ENTRY(glXSwapBuffers, swap_buffers, swap_buffers),
        GLX_EXTENSION_ENTRY(glXBindTexImageEXT, bind_tex_image, vendor_private),
        GLX_EXTENSION_ENTRY(glXCopySubBufferMESA, copy_sub_buffer, vendor_private),
        GLX_EXTENSION_ENTRY(glXReleaseTexImageEXT, release_tex_image, vendor_private),
    };
    return entries;
}

}  // namespace tepui::glx
