// The entry points that make, query and swap surfaces.
#include "egl/context.h"
#include "egl/entry_point.h"

namespace tepui::egl {
namespace {

Status set_pbuffer_attribute(SurfaceDesc& desc, const Attribute& attribute) {
    switch (attribute.name) {
    case EGL_WIDTH:
    case EGL_HEIGHT:
        if (attribute.value < 0) return attribute.bad_value(EGL_BAD_PARAMETER);
        (attribute.name == EGL_WIDTH ? desc.extent.width : desc.extent.height) = attribute.value;
        break;
    case EGL_LARGEST_PBUFFER: desc.largest = attribute.value != EGL_FALSE; break;
    case EGL_MIPMAP_TEXTURE: desc.mipmapped = attribute.value != EGL_FALSE; break;
    case EGL_TEXTURE_FORMAT:
        desc.texture_format = TRY(attribute.one_of({EGL_NO_TEXTURE, EGL_TEXTURE_RGB, EGL_TEXTURE_RGBA}));
        break;
    case EGL_TEXTURE_TARGET: desc.texture_target = TRY(attribute.one_of({EGL_NO_TEXTURE, EGL_TEXTURE_2D})); break;
    default: return attribute.unknown();
    }
    return {};
}

Status set_attribute(SurfaceDesc& desc, EGLint surface_type, const Attribute& attribute) {
    switch (attribute.name) {
    case EGL_GL_COLORSPACE:
        desc.colorspace = TRY(attribute.one_of({EGL_GL_COLORSPACE_LINEAR, EGL_GL_COLORSPACE_SRGB}));
        return {};
    case EGL_VG_ALPHA_FORMAT:
        if (TRY(attribute.one_of({EGL_VG_ALPHA_FORMAT_NONPRE, EGL_VG_ALPHA_FORMAT_PRE})) == EGL_VG_ALPHA_FORMAT_PRE)
            return attribute.bad_value(EGL_BAD_MATCH);
        return {};
    case EGL_VG_COLORSPACE:
        if (TRY(attribute.one_of({EGL_VG_COLORSPACE_sRGB, EGL_VG_COLORSPACE_LINEAR})) == EGL_VG_COLORSPACE_LINEAR)
            return attribute.bad_value(EGL_BAD_MATCH);
        return {};
    case EGL_RENDER_BUFFER:
        if (surface_type != EGL_WINDOW_BIT) return attribute.unknown();
        desc.render_buffer = TRY(attribute.one_of({EGL_BACK_BUFFER, EGL_SINGLE_BUFFER}));
        return {};
    default: return surface_type == EGL_PBUFFER_BIT ? set_pbuffer_attribute(desc, attribute) : attribute.unknown();
    }
}

Outcome<SurfaceDesc> describe_surface(const Config& config, EGLint surface_type, const Attributes& attributes) {
    if (!(config.surface_types & surface_type))
        return error(EGL_BAD_MATCH, "config {} does not support this type of surface", config.id);
    SurfaceDesc desc{.type = surface_type, .double_buffered = surface_type != EGL_PIXMAP_BIT};
    if (!desc.double_buffered) desc.render_buffer = EGL_SINGLE_BUFFER;
    for (const Attribute& attribute : attributes) TRY(set_attribute(desc, surface_type, attribute));
    if (desc.colorspace == EGL_GL_COLORSPACE_SRGB && !format_info(desc.color_format(config)).srgb)
        return error(EGL_BAD_MATCH, "config {} does not support sRGB", config.id);
    if ((desc.texture_format == EGL_NO_TEXTURE) != (desc.texture_target == EGL_NO_TEXTURE))
        return error(EGL_BAD_MATCH, "a texture format and a texture target go together");
    const EGLint ability = desc.texture_format == EGL_TEXTURE_RGB ? EGL_BIND_TO_TEXTURE_RGB : EGL_BIND_TO_TEXTURE_RGBA;
    if (desc.texture_format != EGL_NO_TEXTURE && !*config.attribute(ability))
        return error(EGL_BAD_ATTRIBUTE, "config {} cannot be bound to a texture of this format", config.id);
    return desc;
}

Outcome<std::unique_ptr<wsi::Window>> open_native(const Screen& screen, void* native, EGLint type, Format format) {
    const bool is_window = type == EGL_WINDOW_BIT;
    auto window = screen.connection->create_window(native, is_window ? wsi::Native::window : wsi::Native::pixmap,
                                                   screen.device, format);
    if (window) return window.take();
    if (window.error() == wsi::WindowError::in_use) return error(EGL_BAD_ALLOC, "the window already has a surface");
    if (window.error() == wsi::WindowError::mismatch) return error(EGL_BAD_MATCH, "its depth does not suit the config");
    return is_window ? error(EGL_BAD_NATIVE_WINDOW, "{} is not a window", native)
                     : error(EGL_BAD_NATIVE_PIXMAP, "{} is not a pixmap", native);
}

// The functions of EGL 1.0 take a handle, and those of platforms a pointer.
template <EGLint type, class Handle>
Outcome<EGLSurface> create_native_surface(EGLDisplay display, EGLConfig config_handle, Handle handle,
                                          const Attributes& attributes) {
    const auto screen = TRY(find_screen(display));
    // Each platform's extension names its own error.
    if (!screen->connection)
        return error(type == EGL_WINDOW_BIT ? EGL_BAD_NATIVE_WINDOW : EGL_BAD_NATIVE_PIXMAP, "the platform has none");
    const Config config = TRY(screen->find_config(config_handle));
    if (type == EGL_PIXMAP_BIT && !screen->connection->has_pixmaps())
        return error(EGL_BAD_PARAMETER, "the platform has no pixmaps");
    SurfaceDesc desc = TRY(describe_surface(config, type, attributes));
    desc.native = reinterpret_cast<void*>(handle);
    if (std::is_pointer_v<Handle>) desc.native = screen->connection->dereference(desc.native);
    // An X drawable is a number, and cannot say so itself.
    const auto has_it = [&](const Surface& other) { return desc.native && other.desc.native == desc.native; };
    if (screen->connection->has_pixmaps() && screen->has_any<Surface>(has_it))
        return error(EGL_BAD_ALLOC, "{} already has a surface", desc.native);
    auto window = TRY(open_native(*screen, desc.native, type, desc.color_format(config)));
    return screen->add(std::make_shared<Surface>(screen->device, config, desc, std::move(window)));
}

constexpr auto create_window_surface = create_native_surface<EGL_WINDOW_BIT, EGLNativeWindowType>;
constexpr auto create_pixmap_surface = create_native_surface<EGL_PIXMAP_BIT, EGLNativePixmapType>;
constexpr auto create_platform_window_surface = create_native_surface<EGL_WINDOW_BIT, void*>;
constexpr auto create_platform_pixmap_surface = create_native_surface<EGL_PIXMAP_BIT, void*>;

Outcome<EGLSurface> create_pbuffer_surface(EGLDisplay display, EGLConfig config_handle, const Attributes& attributes) {
    const auto screen = TRY(find_screen(display));
    const Config config = TRY(screen->find_config(config_handle));
    SurfaceDesc desc = TRY(describe_surface(config, EGL_PBUFFER_BIT, attributes));
    const auto limit = static_cast<uint32_t>(config.max_size);
    const wsi::Extent allowed{std::min(desc.extent.width, limit), std::min(desc.extent.height, limit)};
    if (allowed != desc.extent && !desc.largest)
        return error(EGL_BAD_ALLOC, "a pbuffer has at most {} pixels a side", limit);
    desc.extent = allowed;
    return screen->add(std::make_shared<Surface>(screen->device, config, desc, nullptr));
}

Outcome<EGLSurface> create_pbuffer_from_client_buffer(EGLDisplay display, EGLenum, EGLClientBuffer, EGLConfig config,
                                                      const EGLint*) {
    const auto screen = TRY(find_screen(display));
    TRY(screen->find_config(config));
    return error(EGL_BAD_PARAMETER, "only OpenVG has client buffers");
}

Status check_is_drawn_to(const Surface& surface) {
    const Context* context = current_context();
    if (context && context->draw.get() == &surface) return {};
    return error(EGL_BAD_SURFACE, "the surface is not this thread's draw surface");
}

Status copy_buffers(EGLDisplay display, EGLSurface handle, EGLNativePixmapType pixmap) {
    const auto screen = TRY(find_screen(display));
    const auto surface = TRY(screen->find<Surface>(handle));
    if (!screen->connection || !screen->connection->has_pixmaps())
        return error(EGL_BAD_NATIVE_PIXMAP, "the platform has no pixmaps");
    TRY(check_is_drawn_to(*surface));
    const auto target = TRY(open_native(*screen, reinterpret_cast<void*>(pixmap), EGL_PIXMAP_BIT,
                                        surface->desc.color_format(surface->config)));
    gl::Context& context = *current_context()->gl;
    gl::end_frame(context, true);
    const std::shared_ptr<pipe::Texture> from = surface->acquire().color, to = target->acquire();
    if (from->desc() != to->desc()) return error(EGL_BAD_MATCH, "the pixmap has another size");
    const pipe::Box whole{.width = to->desc().width, .height = to->desc().height};
    gl::pipe_context(context).copy(*to, 0, whole, *from, 0, whole);
    const Result<void> shown = target->present(gl::pipe_context(context), {});
    return shown ? Status() : Error{EGL_BAD_NATIVE_PIXMAP, shown.error().message};
}

Status query_surface(EGLDisplay display, EGLSurface handle, EGLint name, EGLint* value) {
    const auto surface = TRY(find_object<Surface>(display, handle));
    const SurfaceDesc& desc = surface->desc;
    const auto store_for_pbuffer = [&](EGLint answer) { return surface->is_window ? Status() : store(value, answer); };
    switch (name) {
    case EGL_CONFIG_ID: return store(value, surface->config.id);
    case EGL_WIDTH: return store(value, surface->extent().width);
    case EGL_HEIGHT: return store(value, surface->extent().height);
    case EGL_GL_COLORSPACE: return store(value, desc.colorspace);
    case EGL_RENDER_BUFFER: return store(value, desc.render_buffer);
    case EGL_SWAP_BEHAVIOR: return store(value, surface->preserved ? EGL_BUFFER_PRESERVED : EGL_BUFFER_DESTROYED);
    case EGL_MULTISAMPLE_RESOLVE: return store(value, EGL_MULTISAMPLE_RESOLVE_DEFAULT);
    case EGL_VG_ALPHA_FORMAT: return store(value, EGL_VG_ALPHA_FORMAT_NONPRE);
    case EGL_VG_COLORSPACE: return store(value, EGL_VG_COLORSPACE_sRGB);
    case EGL_HORIZONTAL_RESOLUTION:
    case EGL_VERTICAL_RESOLUTION:
    case EGL_PIXEL_ASPECT_RATIO: return store(value, EGL_UNKNOWN);
    case EGL_LARGEST_PBUFFER: return store_for_pbuffer(desc.largest);
    case EGL_MIPMAP_LEVEL: return store_for_pbuffer(surface->mipmap_level);
    case EGL_MIPMAP_TEXTURE: return store_for_pbuffer(desc.mipmapped);
    case EGL_TEXTURE_FORMAT: return store_for_pbuffer(desc.texture_format);
    case EGL_TEXTURE_TARGET: return store_for_pbuffer(desc.texture_target);
    case EGL_BUFFER_AGE_EXT: TRY(check_is_drawn_to(*surface)); return store(value, surface->age());
    default: return Attribute{name}.unknown();
    }
}

Status surface_attrib(EGLDisplay display, EGLSurface handle, EGLint name, EGLint value) {
    const auto surface = TRY(find_object<Surface>(display, handle));
    const Attribute attribute{name, value};
    switch (name) {
    case EGL_MIPMAP_LEVEL: surface->mipmap_level = value; return {};
    case EGL_MULTISAMPLE_RESOLVE:
        if (value == EGL_MULTISAMPLE_RESOLVE_DEFAULT) return {};
        return attribute.bad_value(value == EGL_MULTISAMPLE_RESOLVE_BOX ? EGL_BAD_MATCH : EGL_BAD_PARAMETER);
    case EGL_SWAP_BEHAVIOR:
        TRY(attribute.one_of({EGL_BUFFER_PRESERVED, EGL_BUFFER_DESTROYED}, EGL_BAD_PARAMETER));
        surface->preserved = value == EGL_BUFFER_PRESERVED;
        return {};
    default: return attribute.unknown();
    }
}

Status swap_buffers_with_damage(EGLDisplay display, EGLSurface handle, const EGLint* rects, EGLint count) {
    const auto surface = TRY(find_object<Surface>(display, handle));
    TRY(check_is_drawn_to(*surface));
    if (count < 0 || (count > 0 && !rects)) return error(EGL_BAD_PARAMETER, "there are not {} rectangles", count);
    std::vector<pipe::Rect> damage;
    for (; count > 0; --count, rects += 4) damage.push_back({rects[0], rects[1], rects[2], rects[3]});
    return surface->swap(*current_context()->gl, damage);
}

Status swap_buffers(EGLDisplay display, EGLSurface surface) {
    return swap_buffers_with_damage(display, surface, nullptr, 0);
}

Status swap_interval(EGLDisplay display, EGLint interval) {
    TRY(find_screen(display));
    const Context* context = current_context();
    if (!context || context->display() != display)
        return error(EGL_BAD_CONTEXT, "no context of the display is current");
    if (!context->draw) return error(EGL_BAD_SURFACE, "the current context has no surface");
    context->draw->synchronized = interval > 0;
    return {};
}

Outcome<std::shared_ptr<Surface>> find_texture_surface(EGLDisplay display, EGLSurface handle, EGLint buffer) {
    auto surface = TRY(find_object<Surface>(display, handle));
    if (surface->is_window) return error(EGL_BAD_SURFACE, "only a pbuffer can be bound to a texture");
    if (surface->desc.texture_format == EGL_NO_TEXTURE)
        return error(EGL_BAD_MATCH, "the pbuffer has no texture format");
    if (buffer != EGL_BACK_BUFFER) return error(EGL_BAD_PARAMETER, "{:#x} is not the back buffer", buffer);
    return surface;
}

Status bind_tex_image(EGLDisplay display, EGLSurface handle, EGLint buffer) {
    const auto surface = TRY(find_texture_surface(display, handle, buffer));
    const Context* context = current_context();
    if (!context || context->display() != display) return {};
    if (surface->context == context) gl::flush(*context->gl);
    return surface->bind_to_texture(*context->gl);
}

Status release_tex_image(EGLDisplay display, EGLSurface handle, EGLint buffer) {
    TRY(find_texture_surface(display, handle, buffer))->release_from_texture();
    return {};
}

}  // namespace

EntryPoints surface_entry_points() {
    static const EntryPoint entries[] = {
        ENTRY(eglBindTexImage, bind_tex_image),
        ENTRY(eglCopyBuffers, copy_buffers),
        ENTRY(eglCreatePbufferFromClientBuffer, create_pbuffer_from_client_buffer),
        ENTRY(eglCreatePbufferSurface, create_pbuffer_surface),
        ENTRY(eglCreatePixmapSurface, create_pixmap_surface),
        ENTRY(eglCreatePlatformPixmapSurface, create_platform_pixmap_surface),
        ENTRY(eglCreatePlatformWindowSurface, create_platform_window_surface),
        ENTRY(eglCreateWindowSurface, create_window_surface),
        ENTRY(eglDestroySurface, destroy_object<Surface>),
        ENTRY(eglQuerySurface, query_surface),
        ENTRY(eglReleaseTexImage, release_tex_image),
        ENTRY(eglSurfaceAttrib, surface_attrib),
        ENTRY(eglSwapBuffers, swap_buffers),
        ENTRY(eglSwapInterval, swap_interval),
        EXTENSION_ENTRY(eglCreatePlatformPixmapSurfaceEXT, create_platform_pixmap_surface, by_display),
        EXTENSION_ENTRY(eglCreatePlatformWindowSurfaceEXT, create_platform_window_surface, by_display),
        EXTENSION_ENTRY(eglSwapBuffersWithDamageEXT, swap_buffers_with_damage, by_display),
        EXTENSION_ENTRY(eglSwapBuffersWithDamageKHR, swap_buffers_with_damage, by_display),
    };
    return entries;
}

}  // namespace tepui::egl
