// Storage that GL shares with EGL: images and pbuffers.
#include "gl/dispatch.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/legacy_hooks.h"
#include "gl/texture/specify.h"

namespace tepui::gl {
namespace {

struct Imported {
    Image image;
    std::shared_ptr<const ImageOriginal> original;
};

Result<Imported> import_image(const Context& context, void* handle, bool is_external) {
    const std::optional<SharedImage> shared =
        context.desc.find_image ? context.desc.find_image(context.desc.display, handle) : std::nullopt;
    if (!shared) return invalid_value("{} is not an EGL image", handle);
    Image image = foreign_image(*shared);
    if (!image.format) return invalid_operation("GL has no format for {}", format_name(image.stored));
    if (shared->original && !is_external) return invalid_operation("only an external texture can have this image");
    return Imported{std::move(image), shared->original};
}

SharedImage share(const Image& image) { return {image.storage, image.level, image.first_layer, image.format->name}; }

ImageError export_renderbuffer(Context& context, GLuint name, SharedImage& shared) {
    Renderbuffer* const renderbuffer = context.shared->renderbuffers.find(name);
    if (!renderbuffer || !renderbuffer->image.storage || renderbuffer->image.samples) return ImageError::bad_parameter;
    shared = share(renderbuffer->image);
    return ImageError::none;
}

// EGL_KHR_gl_texture_2D_image: an incomplete texture may give its level 0, and only if it has no other.
bool is_exportable(const Context& context, Texture& texture, uint32_t level) {
    if (texture.is_complete(context, texture.parameters.sampler)) return true;
    for (uint32_t other = 1; other < max_levels(context, texture.target); ++other)
        if (texture.image(0, other)) return false;
    return level == 0 && texture.is_cube_complete(0);
}

Status adopt(Context& context, Texture& texture, GLeglImageOES handle) {
    Imported imported = TRY(import_image(context, handle, texture.target == Target::external));
    TRY(check_mutable(texture));
    texture.define_chain(context, {std::move(imported.image)}, 1);
    texture.original = std::move(imported.original);
    texture.update(context);
    return {};
}

Status adopt_for_good(Context& context, Texture& texture, GLeglImageOES handle, const GLint* attributes) {
    if (attributes && *attributes != GL_NONE) return invalid_value("there are no attributes to give");
    if (texture.target != Target::d2 && texture.target != Target::external)
        return invalid_operation("an image is one layer of a 2D texture");
    if (texture.name() == 0) return invalid_operation("the default texture cannot have immutable storage");
    TRY(adopt(context, texture, handle));
    texture.immutable_levels = 1;
    return {};
}

// Takes a pbuffer's storage away from its texture again.
struct PbufferBinding {
    ~PbufferBinding() {
        const ShareLock lock(*group);
        if (const std::shared_ptr<Texture> bound = texture.lock()) bound->forget(*storage);
        group->note_change(Dirty::framebuffer);
    }

    std::shared_ptr<ShareGroup> group;
    std::weak_ptr<Texture> texture;
    std::shared_ptr<pipe::Texture> storage;
};

}  // namespace

void Texture::update(Context& context) const {
    if (!original) return;
    context.framebuffers->pass.end();
    original->update_copy(*context.pipe);
}

ImageError export_image(Context& context, ImageSource source, uint32_t name, uint32_t level, uint32_t layer,
                        SharedImage& image) {
    const ShareLock lock(*context.shared);
    if (source == ImageSource::renderbuffer) return export_renderbuffer(context, name, image);
    const Target target = source == ImageSource::texture_2d   ? Target::d2
                          : source == ImageSource::texture_3d ? Target::d3
                                                              : Target::cube;
    Texture* const texture = context.shared->textures.find(name);
    if (!texture || texture->target != target || !is_exportable(context, *texture, level))
        return ImageError::bad_parameter;
    if (!texture->is_cube_complete(level)) return ImageError::bad_match;
    if (texture->levels().mipmap_complete) texture->gather(context);
    texture->trim(context);  // or it could not become a dma-buf
    const TextureImage& first = *texture->image(0, level);
    if (layer >= first.layers() * texture->info().faces()) return ImageError::bad_parameter;
    texture->is_egl_sibling = true;
    image = share(first.layer(layer));
    context.flush();
    return ImageError::none;
}

std::shared_ptr<void> bind_tex_image(Context& context, std::shared_ptr<pipe::Texture> color, bool has_alpha) {
    const ShareLock lock(*context.shared);
    if (context.intercepting) context.legacy->flush();
    const std::shared_ptr<Texture>& texture = context.textures->binding(context.textures->active, Target::d2);
    if (texture->immutable_levels) return nullptr;
    Image image = foreign_image({color});
    if (!has_alpha && image.format->base == GL_RGBA) image.format = &internal_format(GL_RGB8);
    image.requested = image.format->base;
    texture->define_chain(context, {image}, 1);
    return std::shared_ptr<PbufferBinding>(new PbufferBinding{context.shared, texture, std::move(color)});
}

namespace api {

Status egl_image_target_texture_2d_oes(Context& context, GLenum target, GLeglImageOES handle) {
    if (target != GL_TEXTURE_2D && target != GL_TEXTURE_EXTERNAL_OES) return bad_enum("texture target", target);
    return adopt(context, context.textures->bound(TRY(check_target(context, target))), handle);
}

Status egl_image_target_tex_storage_ext(Context& context, GLenum target, GLeglImageOES handle,
                                        const GLint* attributes) {
    return adopt_for_good(context, context.textures->bound(TRY(check_target(context, target))), handle, attributes);
}

Status egl_image_target_texture_storage_ext(Context& context, GLuint name, GLeglImageOES handle,
                                            const GLint* attributes) {
    Texture* const texture = context.shared->textures.find(name);
    if (!texture) return invalid_operation("{} is not the name of a texture", name);
    return adopt_for_good(context, *texture, handle, attributes);
}

Status egl_image_target_renderbuffer_storage_oes(Context& context, GLenum target, GLeglImageOES handle) {
    Renderbuffer& renderbuffer = TRY(bound_renderbuffer(context, target));
    Image image = TRY(import_image(context, handle, false)).image;
    if (!is_renderable(context, *image.format))
        return invalid_operation("{} cannot be rendered to", enum_name(image.requested));
    renderbuffer.image = std::move(image);
    context.touch_shared(Dirty::framebuffer);
    return {};
}

}  // namespace api
}  // namespace tepui::gl
