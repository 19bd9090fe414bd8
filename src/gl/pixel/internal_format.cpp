#include "gl/pixel/internal_format.h"

#include <cassert>

#include "format/blocks.h"

namespace tepui::gl {
namespace {

using enum Swizzle;

struct BaseFormat {
    GLenum name;
    Swizzles components, sampled;
};

// Depth and stencil go by the first row.
constexpr BaseFormat base_formats[] = {
    {GL_RGBA, {x, y, z, w}, {x, y, z, w}},
    {GL_RGB, {x, y, z, one}, {x, y, z, one}},
    {GL_RG, {x, y, zero, one}, {x, y, zero, one}},
    {GL_RED, {x, zero, zero, one}, {x, zero, zero, one}},
    {GL_ALPHA, {zero, zero, zero, w}, {zero, zero, zero, w}},
    {GL_LUMINANCE, {x, zero, zero, one}, {x, x, x, one}},
    {GL_LUMINANCE_ALPHA, {x, zero, zero, w}, {x, x, x, w}},
    {GL_INTENSITY, {x, zero, zero, one}, {x, x, x, x}},
};

const BaseFormat& base_format(GLenum name) {
    for (const BaseFormat& base : base_formats)
        if (base.name == name) return base;
    return base_formats[0];
}

const InternalFormat* find(GLenum name) {
    for (const InternalFormat& format : internal_formats())
        if (format.name == name) return &format;
    return nullptr;
}

bool holds(Channel wide, Channel narrow) { return !narrow || (wide.kind == narrow.kind && wide.bits >= narrow.bits); }

bool holds(const FormatInfo& wide, const FormatInfo& narrow) {
    for (size_t c = 0; c < 4; ++c)
        if (!holds(wide.channels[c], narrow.channels[c])) return false;
    return wide.layout == Layout::plain && wide.srgb == narrow.srgb && holds(wide.depth, narrow.depth) &&
           holds(wide.stencil, narrow.stencil);
}

}  // namespace

bool InternalFormat::is_legacy() const {
    return base == GL_ALPHA || base == GL_LUMINANCE || base == GL_LUMINANCE_ALPHA || base == GL_INTENSITY;
}

Swizzles InternalFormat::component_swizzle() const { return base_format(base).components; }

Swizzles InternalFormat::base_swizzle(GLenum base) { return base_format(base).sampled; }

const InternalFormat& internal_format(GLenum name) {
    const InternalFormat* const format = find(name);
    assert(format);
    return *format;
}

const InternalFormat* find_internal_format(const Context& context, GLenum name) {
    const InternalFormat* const format = find(name);
    return format && context.has(format->need) ? format : nullptr;
}

const InternalFormat* internal_format_of(Format format) {
    // Window systems have the same channels in other orders.
    for (const InternalFormat& row : internal_formats())
        if (holds(row.info(), format_info(format)) && holds(format_info(format), row.info())) return &row;
    return nullptr;
}

bool is_renderable(const Context& context, const InternalFormat& format) {
    if (context.is_es()) return context.has(format.es_renderable);
    return format.info().layout == Layout::plain && !format.is(InternalFormat::generic);
}

Format choose_storage(const pipe::Device& device, const InternalFormat& format, uint32_t samples) {
    const auto works = [&](Format candidate) {
        return device.supports(candidate, pipe::Usage::sampled, samples) &&
               device.supports(candidate, pipe::Usage::render_target, samples);
    };
    const Format wanted = format.is_compressed() ? decoded_format(format.format) : format.format;
    if (works(wanted)) return wanted;
    // Its nine bits are all mantissa.
    const FormatInfo& least = format_info(wanted == Format::rgb9e5_float ? Format::rgbx16_float : wanted);
    Format best = Format::none;
    for (const Format candidate : all<Format>) {
        const FormatInfo& info = format_info(candidate);
        if (holds(info, least) && (best == Format::none || info.bytes < format_info(best).bytes) && works(candidate))
            best = candidate;
    }
    return best;
}

Channel stored_component(const InternalFormat& format, Format storage, Component component) {
    const FormatInfo& info = format.info().layout == Layout::shared_exponent ? format.info() : format_info(storage);
    const bool luminance = format.base == GL_LUMINANCE || format.base == GL_LUMINANCE_ALPHA;
    switch (component) {
    case Component::depth: return format.info().depth ? info.depth : Channel{};
    case Component::stencil: return format.info().stencil ? info.stencil : Channel{};
    case Component::luminance: return luminance ? info.channels[0] : Channel{};
    case Component::intensity: return format.base == GL_INTENSITY ? info.channels[0] : Channel{};
    default:
        const auto channel = static_cast<size_t>(component);
        const bool present =
            format.component_swizzle()[channel] <= w && !(component == Component::red && format.is_legacy());
        return present ? info.channels[channel] : Channel{};
    }
}

std::optional<Component> sized_component(GLenum name, GLenum red_size) {
    return name - red_size < 6 ? std::optional(static_cast<Component>(name - red_size)) : std::nullopt;
}

GLenum component_type(ChannelKind kind) {
    constexpr GLenum types[] = {GL_NONE, GL_UNSIGNED_NORMALIZED, GL_SIGNED_NORMALIZED, GL_UNSIGNED_INT, GL_INT,
                                GL_FLOAT};
    return types[static_cast<size_t>(kind)];
}

}  // namespace tepui::gl
