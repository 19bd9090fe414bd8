#include <algorithm>
#include <bit>

#include "gl/framebuffer/framebuffer.h"
#include "gl/pixel/transfer.h"

namespace tepui::gl {
namespace {

// What desktop GL does to colours on their way out: the pixel transfer, clamping, and luminance as a sum.
class ColorReader final : public TexelFilter {
public:
    ColorReader(const TexelFilter* transfer, bool clamp, bool sum) : transfer_(transfer), clamp_(clamp), sum_(sum) {}

    bool changes_anything() const { return transfer_ || clamp_ || sum_; }

    void colors(std::span<Rgba> colors) const override {
        if (transfer_) transfer_->colors(colors);
        for (Rgba& color : colors) {
            auto values = std::bit_cast<std::array<float, 4>>(color);
            limit(values);
            if (sum_) values[0] += values[1] + values[2];
            limit(values);
            color = std::bit_cast<Rgba>(values);
        }
    }

private:
    void limit(std::array<float, 4>& values) const {
        for (float& value : values) value = clamp_ ? std::clamp(value, 0.0F, 1.0F) : value;
    }

    const TexelFilter* transfer_;
    bool clamp_, sum_;
};

bool es_can_read(const Context& context, const Image& image, const ClientFormat& client) {
    if (client.format == natural_format(*image.format) && client.type == natural_type(*image.format)) return true;
    const FormatInfo& format = image.format->info();
    if (client.format == GL_BGRA)
        return context.has(Ext::EXT_read_format_bgra) && client.type == GL_UNSIGNED_BYTE &&
               format.kind() == ChannelKind::unorm;
    if (client.format != (format.is_integer() ? GL_RGBA_INTEGER : GL_RGBA)) return false;
    const bool wide = format.channels[0].bits == 16;
    switch (format.kind()) {
    case ChannelKind::unorm: return client.type == GL_UNSIGNED_BYTE || (wide && client.type == GL_UNSIGNED_SHORT);
    case ChannelKind::snorm: return client.type == (wide ? GL_SHORT : GL_BYTE);
    case ChannelKind::uint: return client.type == GL_UNSIGNED_INT;
    case ChannelKind::sint: return client.type == GL_INT;
    default:
        return client.type == GL_FLOAT ||
               (wide && client.info.channels[0].bits == 16 && client.info.kind() == format.kind());
    }
}

Status read_color(Context& context, const Region& region, const ClientImage& to) {
    const Image image = TRY(readable_image(context, Aspect::color));
    const ClientFormat& client = to.format;
    if (context.is_es() && !es_can_read(context, image, client))
        return invalid_operation("{} cannot be read as format {} and type {}", enum_name(image.requested),
                                 enum_name(client.format), enum_name(client.type));
    TRY(check_same_kind(*image.format, client));

    const ChannelKind kind = image.texel_info().kind();
    const GLenum mode = context.framebuffers->clamp_read_color;
    const TexelFilter* const transfer = context.pixels->transfer;
    const bool sum = client.is_luminance() && !image.format->is_legacy();
    const bool may_exceed = kind != ChannelKind::unorm || transfer || sum;
    const bool clamp =
        context.is_desktop() && (mode == GL_FIXED_ONLY ? kind != ChannelKind::floating : mode == GL_TRUE);
    const ColorReader reader(transfer, clamp && may_exceed, sum);
    read_image(context, image, region, to, reader.changes_anything() ? &reader : nullptr);
    return {};
}

Status read_depth_stencil(Context& context, const Region& region, const ClientImage& to) {
    Image depth, stencil;
    if (to.format.info.depth) depth = TRY(readable_image(context, Aspect::depth));
    if (to.format.info.stencil) stencil = TRY(readable_image(context, Aspect::stencil));
    if (context.is_es()) return invalid_operation("depth and stencil cannot be read");
    const auto read = [&](const Image& image, Channel FormatInfo::* other) {
        ClientImage part = to;
        part.format.info.*other = {};
        if (image.format) read_image(context, image, region, part, context.pixels->transfer);
    };
    read(depth, &FormatInfo::stencil);
    read(stencil, &FormatInfo::depth);
    return {};
}

Status read_region(Context& context, const Region& region, GLenum format, GLenum type, uint64_t capacity,
                   void* pixels) {
    TRY(check_not_negative("the size", std::min(region.size[0], region.size[1])));
    TRY(complete_read_framebuffer(context));
    const ClientFormat client = TRY(client_format(context, format, type));
    if (format == GL_COLOR_INDEX) return invalid_operation("the framebuffer holds no colour indices");
    const ClientImage to = TRY(client_image(context, Direction::pack, client, region.size, 2, pixels, capacity));
    return client.is_color() ? read_color(context, region, to) : read_depth_stencil(context, region, to);
}

}  // namespace

namespace api {

Status read_pixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
                   void* pixels) {
    return read_region(context, {{x, y, 0}, {width, height, 1}}, format, type, SIZE_MAX, pixels);
}

Status readn_pixels(Context& context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format, GLenum type,
                    GLsizei capacity, void* pixels) {
    return read_region(context, {{x, y, 0}, {width, height, 1}}, format, type, std::max(capacity, 0), pixels);
}

Status clamp_color(Context& context, GLenum target, GLenum mode) {
    if (mode != GL_TRUE && mode != GL_FALSE && mode != GL_FIXED_ONLY) return bad_enum("clamping mode", mode);
    if (target == GL_CLAMP_READ_COLOR) {
        context.framebuffers->clamp_read_color = mode;
    } else if (context.is_compatibility() && (target == GL_CLAMP_VERTEX_COLOR || target == GL_CLAMP_FRAGMENT_COLOR)) {
        FramebufferState& state = *context.framebuffers;
        (target == GL_CLAMP_VERTEX_COLOR ? state.clamp_vertex_color : state.clamp_fragment_color) = mode;
        context.touch(Dirty::everything);
    } else {
        return bad_enum("clamping target", target);
    }
    return {};
}

}  // namespace api
}  // namespace tepui::gl
