#include "gl/framebuffer/framebuffer.h"
#include "gl/texture/specify.h"

namespace tepui::gl {
namespace {

bool can_filter_down(const Context& context, const TextureImage& base) {
    const FormatInfo& info = base.format->info();
    if (info.is_integer() || info.stencil) return false;
    if (context.is_desktop()) return true;
    return info.is_color() &&
           (internal_format(base.requested).is(InternalFormat::unsized) ? !info.srgb
                                                                        : is_renderable(context, *base.format));
}

void generate(Context& context, Texture& texture) {
    const Texture::Levels levels = texture.levels();
    if (!levels.base_complete || levels.last == levels.base) return;
    texture.define_mipmaps(context);
    const TextureImage& base = *texture.base_image();
    const bool decode = texture.parameters.sampler.srgb_decode == GL_DECODE_EXT;
    context.framebuffers->pass.end();
    context.framebuffers->blitter.generate_mipmaps(base.attachment(decode), levels.last - levels.base);
}

}  // namespace

void update_automatic_mipmaps(Context& context, const ImageSlot& slot) {
    Texture& texture = slot.texture;
    if (texture.parameters.generate_mipmap && slot.level == texture.levels().base &&
        can_filter_down(context, *slot.image()))
        generate(context, texture);
}

namespace api {

Status generate_mipmap(Context& context, Subject target) {
    Texture& texture = TRY(subject_texture(context, target));
    if (!texture.info().mipmapped) return unsuitable(target);
    const TextureImage* const base = texture.base_image();
    if (texture.target == Target::cube && !texture.levels().base_complete)
        return invalid_operation("the faces of texture {} do not agree", texture.name());
    if (!base) {
        if (context.is_desktop()) return {};
        return invalid_operation("the base level of texture {} is not defined", texture.name());
    }
    if (!can_filter_down(context, *base))
        return invalid_operation("mipmaps of {} cannot be generated", enum_name(base->requested));
    generate(context, texture);
    return {};
}

}  // namespace api
}  // namespace tepui::gl
