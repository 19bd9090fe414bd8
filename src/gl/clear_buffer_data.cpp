// ARB_clear_buffer_object: fills a buffer with one texel.
#include <cstring>

#include "format/describe.h"
#include "gl/pixel/transfer.h"

namespace tepui::gl {
namespace {

// In a buffer the components lie side by side, whichever they are.
FormatInfo layout_of(const InternalFormat& format) {
    const Swizzles present = format.component_swizzle();
    std::string order;
    for (size_t c = 0; c < 4; ++c)
        if (present[c] <= Swizzle::w) order += "rgba"[c];
    const Channel channel = format.info().channels[order[0] == 'r' ? 0 : 3];
    return describe::array(order, channel.bits, channel.kind);
}

// This extension alone makes an empty binding a wrong value.
Result<Buffer&> buffer_to_fill(Context& context, Subject target) {
    Result<Buffer&> buffer = subject_buffer(context, target);
    if (!buffer && !target.named && buffer.error().code == GL_INVALID_OPERATION) buffer.error().code = GL_INVALID_VALUE;
    return buffer;
}

Status fill(Context& context, Buffer& buffer, ByteRange range, GLenum internal, GLenum format, GLenum type,
            const void* data) {
    const InternalFormat& stored = TRY(buffer_texel_format(context, internal));
    const FormatInfo layout = layout_of(stored);
    const size_t size = layout.bytes;
    if (range.offset % size || range.size % size) return invalid_value("the range is not one of whole texels");
    const ByteRange mapped_range = buffer.mapping.range;
    if (range.offset < mapped_range.offset + mapped_range.size && mapped_range.offset < range.offset + range.size)
        TRY(buffer.check_usable());
    const Result<ClientFormat> given = client_format(context, format, type);
    if (!given || !given->info.is_color()) return invalid_value("the format and type are not those of a colour");
    TRY(check_same_kind(stored, *given));
    if (range.size == 0) return {};

    // No pixel storage mode or pixel buffer applies.
    std::array<std::byte, 16> texel{};
    if (data) {
        const ClientMemory memory{.address = reinterpret_cast<uintptr_t>(data), .size = given->info.bytes};
        unpack_pixels(context, {*given, {}, memory}, {.size = {1, 1, 1}}, layout, {texel.data()}, nullptr);
    }
    // Through a buffer of its own, as this one may be mapped.
    const std::shared_ptr<pipe::Buffer> pattern = context.device->create_buffer(std::min(range.size, size << 16));
    {
        const MappedRange mapped(context, *pattern, {0, pattern->size()}, pipe::Access::write);
        for (size_t at = 0; at < pattern->size(); at += size) std::memcpy(mapped.data() + at, texel.data(), size);
    }
    for (size_t done = 0; done < range.size; done += pattern->size())
        context.pipe->copy(*buffer.storage, range.offset + done, *pattern, 0,
                           std::min(pattern->size(), range.size - done));
    return {};
}

}  // namespace

namespace api {

Status clear_buffer_data(Context& context, Subject target, GLenum internal, GLenum format, GLenum type,
                         const void* data) {
    Buffer& buffer = TRY(buffer_to_fill(context, target));
    return fill(context, buffer, {0, buffer.size()}, internal, format, type, data);
}

Status clear_buffer_sub_data(Context& context, Subject target, GLenum internal, GLintptr offset, GLsizeiptr size,
                             GLenum format, GLenum type, const void* data) {
    Buffer& buffer = TRY(buffer_to_fill(context, target));
    return fill(context, buffer, TRY(buffer.checked_range(offset, size)), internal, format, type, data);
}

}  // namespace api
}  // namespace tepui::gl
