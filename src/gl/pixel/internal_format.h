// What GL's internal formats are, where they exist, and what a device keeps them in.
#pragma once

#include "format/convert.h"
#include "gl/context.h"

namespace tepui::gl {

// The types of user's pixels that ES knows, as a set. The lowest in a format's set is the closest to its texels.
namespace es_type {
enum : uint16_t {
    u565 = 1 << 0,
    u4444 = 1 << 1,
    u5551 = 1 << 2,
    f111110 = 1 << 3,
    f9995 = 1 << 4,
    u8 = 1 << 5,
    i8 = 1 << 6,
    u16 = 1 << 7,
    i16 = 1 << 8,
    u32 = 1 << 9,
    i32 = 1 << 10,
    f16 = 1 << 11,
    f32 = 1 << 12,
    u1010102 = 1 << 13,
    u24_8 = 1 << 14,
    f32_8 = 1 << 15,
};
}  // namespace es_type

struct InternalFormat {
    enum Flags : uint8_t {
        unsized = 1 << 0,
        generic = unsized | 1 << 1,  // asks for compression of the driver's choice, which is none
        buffer = 1 << 2,             // for buffer textures
        image = 1 << 3,              // for image units
        es_image = image | 1 << 4,   // in ES too
    };

    GLenum name, base;
    // Each component lies in the channel of its name; luminance and intensity lie in red.
    Format format;
    Need need;
    Need es_renderable{};
    uint16_t es_types = 0;
    uint8_t flags = 0;

    const FormatInfo& info() const { return format_info(format); }
    bool is(Flags flag) const { return (flags & flag) == flag; }
    bool is_compressed() const { return info().is_compressed(); }
    bool is_legacy() const;
    // Turns a stored texel into its components, with zero and one for those it lacks: luminance is (L, 0, 0, 1).
    Swizzles component_swizzle() const;
    // Turns it into what a shader samples: luminance is (L, L, L, 1).
    Swizzles sampling_swizzle() const { return base_swizzle(base); }

    static Swizzles base_swizzle(GLenum base);
};

std::span<const InternalFormat> internal_formats();

// A row that the table is known to have.
const InternalFormat& internal_format(GLenum name);
// Null unless the context has it.
const InternalFormat* find_internal_format(const Context& context, GLenum name);
Result<const InternalFormat&> buffer_texel_format(const Context& context, GLenum name);
// The sized format that is stored as `format`, or null.
const InternalFormat* internal_format_of(Format format);

bool is_renderable(const Context& context, const InternalFormat& format);

// The format itself, decoded, or else the smallest that the device can sample and render and that loses nothing.
Format choose_storage(const pipe::Device& device, const InternalFormat& format, uint32_t samples);

// What glGet*(GL_RED_BITS) and its like can ask of a format.
enum class Component : uint8_t { red, green, blue, alpha, depth, stencil, luminance, intensity };
// How `storage` holds it, if the format has it.
Channel stored_component(const InternalFormat& format, Format storage, Component component);
// For the runs of six enums that go from a red size through green, blue, alpha and depth to a stencil size.
std::optional<Component> sized_component(GLenum name, GLenum red_size);
// GL_UNSIGNED_NORMALIZED and so on, or GL_NONE.
GLenum component_type(ChannelKind kind);

}  // namespace tepui::gl
