#include "egl/image.h"

#include "egl/context.h"
#include "egl/entry_point.h"

namespace tepui::egl {
namespace {

struct Source {
    gl::ImageSource kind;
    uint32_t layer = 0, level = 0;
};

Outcome<Source> source_of(EGLenum target) {
    if (target == EGL_GL_TEXTURE_2D) return Source{gl::ImageSource::texture_2d};
    if (target == EGL_GL_TEXTURE_3D) return Source{gl::ImageSource::texture_3d};
    if (target == EGL_GL_RENDERBUFFER) return Source{gl::ImageSource::renderbuffer};
    if (target >= EGL_GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= EGL_GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
        return Source{gl::ImageSource::texture_cube, target - EGL_GL_TEXTURE_CUBE_MAP_POSITIVE_X};
    return error(EGL_BAD_PARAMETER, "{:#x} is not an image target", target);
}

Status set_attribute(Source& source, const Attribute& attribute) {
    const bool is_index = attribute.value >= 0 && attribute.value <= INT32_MAX;
    switch (attribute.name) {
    case EGL_IMAGE_PRESERVED:  // an image always is
        TRY(attribute.one_of({EGL_FALSE, EGL_TRUE}, EGL_BAD_PARAMETER));
        return {};
    case EGL_GL_TEXTURE_LEVEL:
        if (!is_index) return attribute.bad_value(EGL_BAD_MATCH);
        if (source.kind != gl::ImageSource::renderbuffer) source.level = attribute.value;
        return {};
    case EGL_GL_TEXTURE_ZOFFSET:
        if (!is_index) return attribute.bad_value(EGL_BAD_PARAMETER);
        if (source.kind == gl::ImageSource::texture_3d) source.layer = attribute.value;
        return {};
    default: return Error{EGL_BAD_PARAMETER, attribute.unknown().message};
    }
}

Outcome<EGLImage> create_image(EGLDisplay display, EGLContext context_handle, EGLenum target, EGLClientBuffer buffer,
                               const Attributes& attributes) {
    const auto screen = TRY(find_screen(display));
    std::shared_ptr<Context> context;
    if (context_handle != EGL_NO_CONTEXT) context = TRY(screen->find<Context>(context_handle));
    if (target == EGL_LINUX_DMA_BUF_EXT) {
        if (context || buffer) return error(EGL_BAD_PARAMETER, "an image of a dma-buf takes no context and no buffer");
        gl::SharedImage imported = TRY(import_dma_buf(*screen, attributes));
        return screen->add(std::make_shared<Image>(std::move(imported)));
    }
    Source source = TRY(source_of(target));
    if (!context) return error(EGL_BAD_CONTEXT, "an image of a GL object needs that object's context");
    for (const Attribute& attribute : attributes) TRY(set_attribute(source, attribute));

    const auto name = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(buffer));
    gl::SharedImage shared;
    switch (gl::export_image(*context->gl, source.kind, name, source.level, source.layer, shared)) {
    case gl::ImageError::none: break;
    case gl::ImageError::bad_parameter:
        return error(EGL_BAD_PARAMETER, "{} is not a complete, single-sampled object of that target", name);
    case gl::ImageError::bad_match: return error(EGL_BAD_MATCH, "texture {} has no level {}", name, source.level);
    case gl::ImageError::bad_access: return error(EGL_BAD_ACCESS, "object {} already shares its storage", name);
    }
    if (context.get() == current_context()) gl::flush(*context->gl);
    return screen->add(std::make_shared<Image>(std::move(shared)));
}

}  // namespace

std::optional<gl::SharedImage> find_image(void* display, void* handle) {
    const auto screen = lookup_screen(display);
    const auto object = screen ? screen->lookup(Image::type.token, handle) : nullptr;
    if (!object) return std::nullopt;
    return static_cast<const Image&>(*object).shared;
}

EntryPoints image_entry_points() {
    static const EntryPoint entries[] = {
        ENTRY(eglCreateImage, create_image),
        ENTRY(eglDestroyImage, destroy_object<Image>),
        EXTENSION_ENTRY(eglCreateImageKHR, create_image, by_display),
        EXTENSION_ENTRY(eglDestroyImageKHR, destroy_object<Image>, by_display),
    };
    return entries;
}

}  // namespace tepui::egl
