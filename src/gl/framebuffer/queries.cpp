// What GL's queries show of framebuffers.
#include <algorithm>

#include "gl/framebuffer/framebuffer.h"
#include "gl/pixel/client_format.h"

namespace tepui::gl {
namespace {

constexpr Need multiple_targets{10, 30, Ext::EXT_draw_buffers};
constexpr Need multisample_textures{32, 31};
constexpr Need no_attachments{43, 31, Ext::ARB_framebuffer_no_attachments};

Framebuffer& current(Context& context, const std::shared_ptr<Framebuffer>& framebuffer) {
    framebuffer->status(context);
    return *framebuffer;
}

unsigned draw_bits(Context& context, Component component) {
    const Framebuffer& framebuffer = current(context, context.framebuffers->draw);
    const Attachment* const attachment = component == Component::depth ? framebuffer.source(Aspect::depth)
                                         : component == Component::stencil
                                             ? framebuffer.source(Aspect::stencil)
                                             : framebuffer.color(framebuffer.draw_buffers[0]);
    return attachment ? attachment->image()->component(component).bits : 0;
}

const FormatInfo& draw_format(Context& context) {
    const Framebuffer& framebuffer = current(context, context.framebuffers->draw);
    const Attachment* const attachment = framebuffer.color(framebuffer.draw_buffers[0]);
    return format_info(attachment ? attachment->image()->stored : Format::none);
}

bool has_integer_color(Context& context) {
    for (const Attachment& attachment : current(context, context.framebuffers->draw).attachments)
        if (attachment.image() && format_info(attachment.image()->stored).is_integer()) return true;
    return false;
}

std::array<bool, 4> signed_components(Context& context) {
    const Framebuffer& framebuffer = current(context, context.framebuffers->draw);
    const Attachment* const attachment = framebuffer.color(framebuffer.draw_buffers[0]);
    std::array<bool, 4> is_signed{};
    for (size_t c = 0; c < 4 && attachment; ++c) {
        const InternalFormat& format = *attachment->image()->format;
        const Swizzle source = format.sampling_swizzle()[c];
        const Channel channel = source <= Swizzle::w ? format.info().channels[static_cast<size_t>(source)] : Channel{};
        is_signed[c] = channel.kind == ChannelKind::snorm || channel.kind == ChannelKind::sint ||
                       (channel.kind == ChannelKind::floating && channel.bits >= 16);
    }
    return is_signed;
}

Result<Value> read_format(const Framebuffer& framebuffer, GLenum name) {
    const Attachment* const attachment = framebuffer.source(Aspect::color);
    if (!attachment) return invalid_operation("there is no colour buffer to read");
    const InternalFormat& format = *attachment->image()->format;
    return name == GL_IMPLEMENTATION_COLOR_READ_FORMAT ? natural_format(format) : natural_type(format);
}

Result<const Attachment&> window_attachment(const Context& context, const Framebuffer& framebuffer, GLenum name) {
    if (name == GL_DEPTH) return framebuffer.attachments[Framebuffer::depth];
    if (name == GL_STENCIL) return framebuffer.attachments[Framebuffer::stencil];
    const bool left = context.is_desktop() && (name == GL_FRONT_LEFT || name == GL_BACK_LEFT);
    if (name == GL_BACK || left) return framebuffer.attachments[0];
    // The other colour attachments of a default framebuffer are empty.
    if (context.is_desktop() && (name == GL_FRONT_RIGHT || name == GL_BACK_RIGHT)) return framebuffer.attachments[1];
    return bad_enum("attachment of the default framebuffer", name);
}

Result<const Attachment&> queried_attachment(const Context& context, const Framebuffer& framebuffer, GLenum name) {
    if (framebuffer.is_default()) {
        if (!context.has(need::es3)) return invalid_operation("the default framebuffer has no attachments");
        return window_attachment(context, framebuffer, name);
    }
    const Attachment& attachment = framebuffer.attachments[__builtin_ctz(TRY(attachment_mask(context, name)))];
    if (name == GL_DEPTH_STENCIL_ATTACHMENT && attachment != framebuffer.attachments[Framebuffer::stencil])
        return invalid_operation("the depth and stencil attachments differ");
    return attachment;
}

std::optional<Value> texture_parameter(const Context& context, const Attachment& attachment, GLenum name) {
    const bool cube = attachment.texture && attachment.texture->target == Target::cube && !attachment.layered;
    switch (name) {
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL: return attachment.level;
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE:
        return cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + attachment.face : 0;
    case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER: return attachment.layer;
    case GL_FRAMEBUFFER_ATTACHMENT_LAYERED:
        if (context.is_desktop()) return attachment.layered;
    }
    return std::nullopt;
}

std::optional<Value> image_parameter(const Image& image, GLenum point, GLenum name) {
    if (const std::optional<Component> component = sized_component(name, GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE))
        return image.component(*component).bits;
    const FormatInfo& format = format_info(image.stored);
    if (name == GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) return format.srgb ? GL_SRGB : GL_LINEAR;
    if (name != GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) return std::nullopt;
    if (format.is_color()) return component_type(format.kind());
    return component_type((point == GL_STENCIL_ATTACHMENT || point == GL_STENCIL ? format.stencil : format.depth).kind);
}

}  // namespace

Value fragment_color_value(Context& context, std::array<float, 4> color) {
    FramebufferState& state = *context.framebuffers;
    const GLenum mode = context.is_core() ? GL_FALSE : state.clamp_fragment_color;
    if (mode == GL_FIXED_ONLY ? is_fixed_point(context, *state.draw) : mode == GL_TRUE)
        for (float& value : color) value = std::clamp(value, 0.0F, 1.0F);
    return Value(color).normalized();
}

std::optional<Result<Value>> get_framebuffer_property(Context& context, Framebuffer& framebuffer, GLenum name) {
    framebuffer.status(context);
    const unsigned samples = framebuffer.target.samples;
    switch (name) {
    case GL_SAMPLES: return samples == 1 ? 0 : samples;
    case GL_SAMPLE_BUFFERS: return samples != 1;
    case GL_DOUBLEBUFFER: return is_double_buffered(framebuffer);
    case GL_STEREO: return false;
    case GL_IMPLEMENTATION_COLOR_READ_FORMAT:
    case GL_IMPLEMENTATION_COLOR_READ_TYPE: return read_format(framebuffer, name);
    default: return std::nullopt;
    }
}

std::optional<Result<Value>> get_framebuffer_state(Context& context, GLenum name) {
    FramebufferState& state = *context.framebuffers;
    const pipe::Limits& limits = context.limits;
    const auto given = [&](const Need& need, const Value& value) {
        return context.has(need) ? std::optional<Result<Value>>(value) : std::nullopt;
    };
    if (const GLenum index = name - GL_DRAW_BUFFER0; index < limits.shader.color_targets)
        return given(multiple_targets, state.draw->draw_buffers[index]);
    if (const std::optional<Component> component = sized_component(name, GL_RED_BITS))
        return given({.gl = 10, .es = 20, .compatibility = true}, draw_bits(context, *component));
    switch (name) {
    case GL_DRAW_FRAMEBUFFER_BINDING: return state.draw->name();
    case GL_READ_FRAMEBUFFER_BINDING: return given(need::es3, state.read->name());
    case GL_RENDERBUFFER_BINDING: return name_of(state.renderbuffer);
    case GL_DRAW_BUFFER: return given(need::desktop, state.draw->draw_buffers[0]);
    case GL_READ_BUFFER: return given(need::es3, state.read->read_buffer);
    case GL_COLOR_CLEAR_VALUE: return fragment_color_value(context, state.clear.color);
    case GL_DEPTH_CLEAR_VALUE: return Value(state.clear.depth).normalized();
    case GL_STENCIL_CLEAR_VALUE: return state.clear.stencil;
    case GL_CLAMP_READ_COLOR: return given(need::desktop, state.clamp_read_color);
    case GL_CLAMP_VERTEX_COLOR: return given(need::compatibility, state.clamp_vertex_color);
    case GL_CLAMP_FRAGMENT_COLOR: return given(need::compatibility, state.clamp_fragment_color);
    case GL_DOUBLEBUFFER:
    case GL_STEREO:
        if (context.is_es()) return std::nullopt;
        [[fallthrough]];
    case GL_SAMPLES:
    case GL_SAMPLE_BUFFERS: return get_framebuffer_property(context, *state.draw, name);
    case GL_RGBA_FLOAT_MODE_ARB: return given(need::desktop, draw_format(context).kind() == ChannelKind::floating);
    case GL_RGBA_INTEGER_MODE_EXT: return given(need::desktop, has_integer_color(context));
    case GL_FRAMEBUFFER_SRGB_CAPABLE_EXT: return given(need::desktop, draw_format(context).srgb);
    case GL_RGBA_SIGNED_COMPONENTS_EXT: return given(need::desktop, signed_components(context));
    case GL_IMPLEMENTATION_COLOR_READ_FORMAT:
    case GL_IMPLEMENTATION_COLOR_READ_TYPE: return get_framebuffer_property(context, *state.read, name);
    case GL_MAX_RENDERBUFFER_SIZE: return limits.texture_2d_size;
    case GL_MAX_DRAW_BUFFERS:
    case GL_MAX_COLOR_ATTACHMENTS: return given(multiple_targets, limits.shader.color_targets);
    case GL_MAX_SAMPLES: return given(need::es3, limits.samples);
    case GL_MAX_COLOR_TEXTURE_SAMPLES:
    case GL_MAX_DEPTH_TEXTURE_SAMPLES:
    case GL_MAX_INTEGER_SAMPLES: return given(multisample_textures, limits.samples);
    case GL_MAX_FRAMEBUFFER_WIDTH:
    case GL_MAX_FRAMEBUFFER_HEIGHT: return given(no_attachments, limits.texture_2d_size);
    case GL_MAX_FRAMEBUFFER_SAMPLES: return given(no_attachments, limits.samples);
    case GL_MAX_FRAMEBUFFER_LAYERS:
        return given({.extension = Ext::ARB_framebuffer_no_attachments}, limits.texture_layers);
    default: return std::nullopt;
    }
}

namespace api {

Status get_multisample(Context& context, GLenum name, GLuint index, Output out) {
    if (name != GL_SAMPLE_POSITION) return bad_enum("multisample parameter", name);
    const unsigned samples = current(context, context.framebuffers->draw).target.samples;
    TRY(check_index("sample", index, samples == 1 ? 0 : samples));
    return out.put(context.limits.sample_positions[index]);
}

Status get_framebuffer_attachment_parameter(Context& context, Subject target, GLenum point, GLenum name, Output out) {
    Framebuffer& framebuffer = TRY(subject_framebuffer(context, target));
    framebuffer.status(context);
    const Attachment& attachment = TRY(queried_attachment(context, framebuffer, point));
    const GLenum type = !attachment                ? GL_NONE
                        : framebuffer.is_default() ? GL_FRAMEBUFFER_DEFAULT
                        : attachment.texture       ? GL_TEXTURE
                                                   : GL_RENDERBUFFER;
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) return out.put(type);
    if (type == GL_NONE && !context.has(need::es3)) return bad_enum("parameter of an empty attachment", name);
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME && type != GL_FRAMEBUFFER_DEFAULT)
        return out.put(name_of(attachment.texture) | name_of(attachment.renderbuffer));

    std::optional<Value> value = image_parameter(attachment.image() ? *attachment.image() : Image{}, point, name);
    if (!value && (type == GL_TEXTURE || type == GL_NONE)) value = texture_parameter(context, attachment, name);
    if (!value) return bad_enum("parameter of this attachment", name);
    if (type == GL_NONE) return invalid_operation("nothing is attached to {}", enum_name(point));
    if (name == GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE && point == GL_DEPTH_STENCIL_ATTACHMENT)
        return invalid_operation("depth and stencil have different types");
    return out.put(*value);
}

}  // namespace api
}  // namespace tepui::gl
