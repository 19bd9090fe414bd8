// From the read framebuffer into a texture.
#include <algorithm>

#include "gl/framebuffer/framebuffer.h"
#include "gl/pixel/client_format.h"
#include "gl/texture/specify.h"

namespace tepui::gl {
namespace {

// ES converts almost nothing. A sized format that the command names must have the source's own widths.
bool es_can_copy(const InternalFormat& to, const Image& from, bool same_widths) {
    const FormatInfo &info = to.info(), &source = format_info(from.stored);
    if (!info.is_color() || info.layout != Layout::plain) return false;
    if (info.kind() != source.kind() || info.srgb != source.srgb) return false;
    for (size_t c = 0; c < 4; ++c) {
        if (to.component_swizzle()[c] > Swizzle::w) continue;
        const Channel channel = from.component(static_cast<Component>(c));
        if (!channel || (same_widths && channel.bits != info.channels[c].bits)) return false;
    }
    return true;
}

// Depth and stencil may come from two images.
using Sources = std::array<Image, 2>;

Result<Sources> copy_sources(Context& context, const InternalFormat& to, bool same_widths) {
    const FormatInfo& info = to.info();
    Sources sources;
    if (info.is_color()) sources[0] = TRY(readable_image(context, Aspect::color));
    if (info.depth) sources[0] = TRY(readable_image(context, Aspect::depth));
    if (info.stencil) sources[info.depth ? 1 : 0] = TRY(readable_image(context, Aspect::stencil));
    const Image& first = sources[0];
    if (context.is_es() ? !es_can_copy(to, first, same_widths) : info.is_integer() != first.texel_info().is_integer())
        return invalid_operation("{} cannot be copied to {}", enum_name(first.requested), enum_name(to.name));
    return sources;
}

// `to` is the region in the texture, and (x, y) its origin in the framebuffer.
void copy_rectangle(Context& context, const ImageSlot& slot, const Region& to, const Sources& sources, GLint x,
                    GLint y) {
    const TextureImage& image = *slot.image();
    const std::optional<Clipped> written = clip(to, image.size);
    for (const Image& source : sources) {
        if (!written || !source.format || x >= source.size[0] || y >= source.size[1]) continue;
        const Offset origin{x + written->skipped[0], y + written->skipped[1], 0};
        const std::optional<Clipped> read = clip({origin, written->inside.size}, source.size);
        if (!read) continue;
        const auto [left, bottom, layer] = written->inside.offset;
        convert_texels(context, image, {left + read->skipped[0], bottom + read->skipped[1], layer}, source,
                       read->inside);
    }
    texels_changed(context, slot, to);
}

Result<const InternalFormat&> effective_format(Context& context, const InternalFormat& format) {
    if (context.is_desktop() || !format.is(InternalFormat::unsized)) return format;
    if (TRY(readable_image(context, Aspect::color)).component(Component::red).bits > 8)
        return invalid_operation("an unsized format holds at most 8 bits of each component");
    return es_default_format(format);
}

Status copy_tex_image(Context& context, unsigned axes, GLenum target, GLint level, GLenum internal, GLint x, GLint y,
                      const Extent& size, GLint border) {
    TRY(check_sub_image_target(context, {target}, axes));
    const ImageSlot slot = TRY(slot_to_define(context, target, axes, level));
    const InternalFormat* const named = find_internal_format(context, internal);
    if (!named || internal <= 4) return bad_enum("internal format", internal);
    TRY(plan_image(context, slot, *named, size, border));
    const InternalFormat& format = TRY(effective_format(context, *named));
    const Sources sources = TRY(copy_sources(context, format, &format == named));
    TRY(check_encodable(format));

    TextureImage image = TRY(plan_image(context, slot, format, size, border));
    image.requested = internal;
    slot.texture.define(context, slot.face, level, std::move(image));
    copy_rectangle(context, slot, slot.image()->outer(), sources, x, y);
    return {};
}

Status copy_tex_sub_image(Context& context, unsigned axes, Subject target, GLint level, const Region& region, GLint x,
                          GLint y) {
    TRY(check_sub_image_target(context, target, axes));
    TRY(complete_read_framebuffer(context));
    const ImageSlot slot = TRY(slot_to_change(context, target, axes, level));
    const TextureImage& image = *slot.image();
    TRY(check_region(slot, region));
    TRY(check_encodable(*image.format));
    const Sources sources = TRY(copy_sources(context, *image.format, false));
    for_each_face(slot, region, [&](const ImageSlot& face, const Region& part, size_t) {
        copy_rectangle(context, face, part, sources, x, y);
    });
    return {};
}

}  // namespace

namespace api {

Status copy_tex_image_1d(Context& context, GLenum target, GLint level, GLenum internal, GLint x, GLint y, GLsizei width,
                         GLint border) {
    return copy_tex_image(context, 1, target, level, internal, x, y, {width, 1, 1}, border);
}

Status copy_tex_image_2d(Context& context, GLenum target, GLint level, GLenum internal, GLint x, GLint y, GLsizei width,
                         GLsizei height, GLint border) {
    return copy_tex_image(context, 2, target, level, internal, x, y, {width, height, 1}, border);
}

Status copy_tex_sub_image_1d(Context& context, Subject target, GLint level, GLint left, GLint x, GLint y,
                             GLsizei width) {
    return copy_tex_sub_image(context, 1, target, level, {{left, 0, 0}, {width, 1, 1}}, x, y);
}

Status copy_tex_sub_image_2d(Context& context, Subject target, GLint level, GLint left, GLint bottom, GLint x, GLint y,
                             GLsizei width, GLsizei height) {
    return copy_tex_sub_image(context, 2, target, level, {{left, bottom, 0}, {width, height, 1}}, x, y);
}

Status copy_tex_sub_image_3d(Context& context, Subject target, GLint level, GLint left, GLint bottom, GLint layer,
                             GLint x, GLint y, GLsizei width, GLsizei height) {
    return copy_tex_sub_image(context, 3, target, level, {{left, bottom, layer}, {width, height, 1}}, x, y);
}

}  // namespace api
}  // namespace tepui::gl
