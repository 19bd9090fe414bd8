#include "gl/pixel/client_format.h"

#include <algorithm>

#include "format/describe.h"

namespace tepui::gl {
namespace {

using enum ChannelKind;
using need::always;
using need::compatibility;
using need::desktop;

struct PixelFormat {
    GLenum name;
    std::string_view order;  // empty unless it is colour
    bool integer;
    Need need;
};

constexpr Need not_core{.gl = 10, .es = 20, .compatibility = true};
constexpr Need gl30{30, 30};
constexpr Need es_srgb{.extension = Ext::EXT_sRGB};

constexpr PixelFormat pixel_formats[] = {
    {GL_RGBA, "rgba", false, always},
    {GL_RGB, "rgb", false, always},
    {GL_RG, "rg", false, {30, 30, Ext::EXT_texture_rg}},
    {GL_RED, "r", false, {10, 30, Ext::EXT_texture_rg}},
    {GL_GREEN, "g", false, desktop},
    {GL_BLUE, "b", false, desktop},
    {GL_ALPHA, "a", false, always},
    {GL_LUMINANCE, "r", false, not_core},
    {GL_LUMINANCE_ALPHA, "ra", false, not_core},
    {GL_BGR, "bgr", false, desktop},
    {GL_BGRA, "bgra", false, {.gl = 12, .extension = Ext::EXT_texture_format_BGRA8888}},
    {GL_ABGR_EXT, "abgr", false, {.extension = Ext::EXT_abgr}},
    {GL_SRGB, "rgb", false, es_srgb},
    {GL_SRGB_ALPHA, "rgba", false, es_srgb},
    {GL_RGBA_INTEGER, "rgba", true, gl30},
    {GL_RGB_INTEGER, "rgb", true, gl30},
    {GL_RG_INTEGER, "rg", true, gl30},
    {GL_RED_INTEGER, "r", true, gl30},
    {GL_GREEN_INTEGER, "g", true, desktop},
    {GL_BLUE_INTEGER, "b", true, desktop},
    {GL_ALPHA_INTEGER, "a", true, compatibility},
    {GL_LUMINANCE_INTEGER_EXT, "r", true, compatibility},
    {GL_LUMINANCE_ALPHA_INTEGER_EXT, "ra", true, compatibility},
    {GL_BGR_INTEGER, "bgr", true, desktop},
    {GL_BGRA_INTEGER, "bgra", true, desktop},
    {GL_DEPTH_COMPONENT, "", false, always},
    {GL_DEPTH_STENCIL, "", false, always},
    {GL_STENCIL_INDEX, "", true, {.gl = 10, .extension = Ext::OES_texture_stencil8}},
    {GL_COLOR_INDEX, "", true, compatibility},
};

struct PixelType {
    GLenum name;
    ChannelKind kind;  // unless the format is an integer one
    uint8_t size;
    uint16_t es_type;  // 0 for desktop GL alone
    // Of a packed type's components, in the format's order. The first lies highest unless the type is reversed.
    std::array<uint8_t, 4> widths{};
    bool reversed = false;
};

constexpr PixelType pixel_types[] = {
    {GL_UNSIGNED_BYTE, unorm, 1, es_type::u8},
    {GL_BYTE, snorm, 1, es_type::i8},
    {GL_UNSIGNED_SHORT, unorm, 2, es_type::u16},
    {GL_SHORT, snorm, 2, es_type::i16},
    {GL_UNSIGNED_INT, unorm, 4, es_type::u32},
    {GL_INT, snorm, 4, es_type::i32},
    {GL_HALF_FLOAT, floating, 2, es_type::f16},
    {GL_HALF_FLOAT_OES, floating, 2, es_type::f16},
    {GL_FLOAT, floating, 4, es_type::f32},
    {GL_BITMAP, unorm, 1, 0},
    {GL_UNSIGNED_BYTE_3_3_2, unorm, 1, 0, {3, 3, 2}},
    {GL_UNSIGNED_BYTE_2_3_3_REV, unorm, 1, 0, {3, 3, 2}, true},
    {GL_UNSIGNED_SHORT_5_6_5, unorm, 2, es_type::u565, {5, 6, 5}},
    {GL_UNSIGNED_SHORT_5_6_5_REV, unorm, 2, 0, {5, 6, 5}, true},
    {GL_UNSIGNED_SHORT_4_4_4_4, unorm, 2, es_type::u4444, {4, 4, 4, 4}},
    {GL_UNSIGNED_SHORT_4_4_4_4_REV, unorm, 2, 0, {4, 4, 4, 4}, true},
    {GL_UNSIGNED_SHORT_5_5_5_1, unorm, 2, es_type::u5551, {5, 5, 5, 1}},
    {GL_UNSIGNED_SHORT_1_5_5_5_REV, unorm, 2, 0, {5, 5, 5, 1}, true},
    {GL_UNSIGNED_INT_8_8_8_8, unorm, 4, 0, {8, 8, 8, 8}},
    {GL_UNSIGNED_INT_8_8_8_8_REV, unorm, 4, 0, {8, 8, 8, 8}, true},
    {GL_UNSIGNED_INT_10_10_10_2, unorm, 4, 0, {10, 10, 10, 2}},
    {GL_UNSIGNED_INT_2_10_10_10_REV, unorm, 4, es_type::u1010102, {10, 10, 10, 2}, true},
    {GL_UNSIGNED_INT_10F_11F_11F_REV, floating, 4, es_type::f111110, {11, 11, 10}, true},
    {GL_UNSIGNED_INT_5_9_9_9_REV, floating, 4, es_type::f9995, {9, 9, 9}, true},
    {GL_UNSIGNED_INT_24_8, unorm, 4, es_type::u24_8, {24, 8}},
    {GL_FLOAT_32_UNSIGNED_INT_24_8_REV, floating, 4, es_type::f32_8, {32, 8}, true},
};

// What an unsized format of ES becomes: the first of these whose types include the pixels' own.
struct EsUnsized {
    GLenum name;
    std::array<GLenum, 6> sized;
};

constexpr EsUnsized es_unsized[] = {
    {GL_RGBA, {GL_RGBA8, GL_RGBA32F, GL_RGBA16F, GL_RGB10_A2, GL_RGBA4, GL_RGB5_A1}},
    {GL_RGB, {GL_RGB8, GL_RGB32F, GL_RGB16F, GL_RGB565, GL_RGB10}},
    {GL_RG, {GL_RG8, GL_RG32F, GL_RG16F}},
    {GL_RED, {GL_R8, GL_R32F, GL_R16F}},
    {GL_ALPHA, {GL_ALPHA8, GL_ALPHA32F_ARB, GL_ALPHA16F_ARB}},
    {GL_LUMINANCE, {GL_LUMINANCE8, GL_LUMINANCE32F_ARB, GL_LUMINANCE16F_ARB}},
    {GL_LUMINANCE_ALPHA, {GL_LUMINANCE8_ALPHA8, GL_LUMINANCE_ALPHA32F_ARB, GL_LUMINANCE_ALPHA16F_ARB}},
    {GL_BGRA, {GL_BGRA8_EXT}},
    {GL_SRGB, {GL_SRGB8}},
    {GL_SRGB_ALPHA, {GL_SRGB8_ALPHA8}},
    {GL_DEPTH_COMPONENT, {GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT16}},
    {GL_DEPTH_STENCIL, {GL_DEPTH24_STENCIL8}},
};

template <class Row, size_t n>
const Row* find(const Row (&rows)[n], GLenum name) {
    const Row* const row = std::find_if(rows, rows + n, [&](const Row& each) { return each.name == name; });
    return row == rows + n ? nullptr : row;
}

bool is_available(const Context& context, const PixelType& type) {
    if (type.name == GL_HALF_FLOAT_OES) return context.has(Ext::OES_texture_half_float);
    if (type.name == GL_BITMAP) return context.is_compatibility();
    return context.is_desktop() || type.es_type;
}

Error mismatch(const PixelFormat& format, const PixelType& type) {
    return invalid_operation("type {} does not go with format {}", enum_name(type.name), enum_name(format.name));
}

Result<FormatInfo> describe_packed(const PixelFormat& format, const PixelType& type, ChannelKind kind) {
    if (type.name == GL_UNSIGNED_INT_24_8 || type.name == GL_FLOAT_32_UNSIGNED_INT_24_8_REV) {
        if (format.name != GL_DEPTH_STENCIL) return mismatch(format, type);
        return type.reversed ? format_info(Format::d32_float_s8x24_uint)
                             : describe::depth_stencil(4, {unorm, 8, 24}, {uint, 0, 8});
    }
    if (type.widths[3] ? format.order.size() != 4 : format.order != "rgb") return mismatch(format, type);
    if (type.name == GL_UNSIGNED_INT_5_9_9_9_REV) return describe::shared_exponent();
    FormatInfo info = describe::packed(format.order, type.widths, kind);
    if (!type.reversed)
        for (Channel& channel : info.channels)
            if (channel) channel.offset = 8 * type.size - channel.offset - channel.bits;
    return info;
}

Result<FormatInfo> describe_pixel(const Context& context, const PixelFormat& format, const PixelType& type) {
    const bool index = format.integer && format.order.empty();
    const auto bits = static_cast<uint8_t>(8 * type.size);
    if (type.name == GL_BITMAP && !index) return invalid_enum("GL_BITMAP holds only indices");
    if (format.name == GL_DEPTH_STENCIL && type.widths[1] != 8)
        return context.is_es() ? mismatch(format, type) : bad_enum("type for GL_DEPTH_STENCIL", type.name);
    if (format.integer && !index && type.kind == floating)
        return context.is_es() ? mismatch(format, type) : bad_enum("type for integers", type.name);

    const ChannelKind kind = !format.integer || type.kind == floating ? type.kind : type.kind == unorm ? uint : sint;
    if (context.is_es() && format.name == GL_RGB && type.es_type == es_type::u1010102)
        return format_info(Format::rgb10x2_unorm);
    if (type.widths[0]) return describe_packed(format, type, kind);
    if (index) return describe::depth_stencil(type.size, {}, {kind, 0, bits});
    if (format.order.empty()) return describe::depth_stencil(type.size, {kind, 0, bits}, {});
    return describe::array(format.order, bits, kind);
}

const InternalFormat* effective_es_format(const InternalFormat& internal, const ClientFormat& pixels) {
    const uint16_t type = find(pixel_types, pixels.type)->es_type;
    const EsUnsized* const unsized = find(es_unsized, internal.name);
    if (!unsized) return pixels.format == natural_format(internal) && (internal.es_types & type) ? &internal : nullptr;
    if (pixels.format != internal.name) return nullptr;
    for (const GLenum name : unsized->sized)
        if (name && (internal_format(name).es_types & type)) return &internal_format(name);
    return nullptr;
}

}  // namespace

bool ClientFormat::is_luminance() const {
    return format == GL_LUMINANCE || format == GL_LUMINANCE_ALPHA || format == GL_LUMINANCE_INTEGER_EXT ||
           format == GL_LUMINANCE_ALPHA_INTEGER_EXT;
}

Result<ClientFormat> client_format(const Context& context, GLenum format_name, GLenum type_name) {
    const PixelFormat* const format = find(pixel_formats, format_name);
    const PixelType* const type = find(pixel_types, type_name);
    if (!type || !is_available(context, *type)) return bad_enum("pixel type", type_name);
    if (!format || !context.has(format->need)) return bad_enum("pixel format", format_name);
    return ClientFormat{format_name, type_name, TRY(describe_pixel(context, *format, *type)), type->size};
}

Status check_same_kind(const InternalFormat& internal, const ClientFormat& pixels) {
    const FormatInfo& info = internal.info();
    const bool same = pixels.is_color() ? info.is_color() && info.is_integer() == pixels.info.is_integer()
                                        : (info.depth || !pixels.info.depth) && (info.stencil || !pixels.info.stencil);
    if (same) return {};
    return invalid_operation("format {} does not go with {}", enum_name(pixels.format), enum_name(internal.name));
}

Result<const InternalFormat&> check_upload(const Context& context, const InternalFormat& internal,
                                           const ClientFormat& pixels) {
    // EXT_texture_compression_s3tc lists no combinations for ES, so its formats take any colours.
    if (context.is_es() && (!internal.is_compressed() || internal.es_types != 0)) {
        if (const InternalFormat* const effective = effective_es_format(internal, pixels)) return *effective;
        return invalid_operation("{} cannot be made from format {} and type {}", enum_name(internal.name),
                                 enum_name(pixels.format), enum_name(pixels.type));
    }
    // Depth with and without stencil fill each other, and nothing else fills them.
    if (!internal.info().depth) {
        TRY(check_same_kind(internal, pixels));
    } else if (!pixels.info.depth) {
        return invalid_operation("format {} has no depth for {}", enum_name(pixels.format), enum_name(internal.name));
    }
    return internal;
}

const InternalFormat& es_default_format(const InternalFormat& unsized) {
    return internal_format(find(es_unsized, unsized.name)->sized[0]);
}

GLenum natural_format(const InternalFormat& internal) {
    if (internal.format == Format::bgra8_unorm) return GL_BGRA;
    if (!internal.info().is_integer()) return internal.base == GL_INTENSITY ? GL_RED : internal.base;
    switch (internal.base) {
    case GL_RED: return GL_RED_INTEGER;
    case GL_RG: return GL_RG_INTEGER;
    case GL_RGB: return GL_RGB_INTEGER;
    default: return GL_RGBA_INTEGER;
    }
}

GLenum natural_type(const InternalFormat& internal) {
    const InternalFormat* const sized = internal.es_types ? &internal : internal_format_of(internal.format);
    const unsigned closest = sized ? sized->es_types & -sized->es_types : 0;
    for (const PixelType& type : pixel_types)
        if (closest && type.es_type == closest) return type.name;
    return GL_UNSIGNED_BYTE;
}

}  // namespace tepui::gl
