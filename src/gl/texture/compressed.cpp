// Compressed images are decoded as they arrive. Desktop GL can read their blocks back, so it keeps those too.
#include <algorithm>
#include <cstring>

#include "format/blocks.h"
#include "gl/pixel/transfer.h"
#include "gl/texture/specify.h"

namespace tepui::gl {
namespace {

uint64_t blocks_size(const InternalFormat& format, const Extent& size) {
    return compressed_size(format.format, size[0], size[1]) * size[2];
}

// Room for one layer of decoded texels, which a device may store in another format.
struct DecodedLayer {
    DecodedLayer(Format format, const Extent& size)
        : info(format_info(linear_twin(decoded_format(format)))),
          texels(size_t{info.bytes} * size[0] * size[1]),
          pixels{texels.data(), ptrdiff_t{info.bytes} * size[0]} {}

    const FormatInfo& info;
    std::vector<std::byte> texels;
    pipe::Pixels pixels;
};

std::vector<std::byte>& blocks_of(Context& context, TextureImage& image) {
    const Format format = image.format->format;
    if (!image.blocks.empty() || !image.storage) return image.blocks;
    std::vector<std::byte> blocks(blocks_size(*image.format, image.size));
    if (can_encode(format)) {
        const DecodedLayer layer(format, image.size);
        const RowConverter convert(layer.info, image.texel_info());
        const MappedImage source(context, image, image.whole(), pipe::Access::read);
        const auto [width, height, layers] = image.size;
        for (int32_t z = 0; z < layers; ++z) {
            for (int32_t y = 0; y < height; ++y) convert(row_of(layer.pixels, y), row_of(source.pixels(), y, z), width);
            encode_blocks(format, layer.pixels.data, layer.pixels.row_stride, width, height,
                          &blocks[z * compressed_size(format, width, height)]);
        }
    }
    return image.blocks = std::move(blocks);
}

// Calls `visit` with each row of a region's blocks, in order. z counts layers.
template <class Visit>
void for_each_block_row(Context& context, TextureImage& image, const Region& region, Visit visit) {
    const Format format = image.format->format;
    std::byte* const blocks = blocks_of(context, image).data();
    const auto [left, top, front] = region.offset;
    for (int32_t z = front; z < front + region.size[2]; ++z) {
        for (int32_t y = top; y < top + region.size[1]; y += 4) {
            const uint64_t start = blocks_size(*image.format, {image.size[0], image.size[1], z}) +
                                   compressed_size(format, image.size[0], y) + compressed_size(format, left, 1);
            visit(std::span(blocks + start, compressed_size(format, region.size[0], 1)));
        }
    }
}

void keep_blocks(Context& context, TextureImage& image, const Region& region, const std::byte* from) {
    if (region.size == image.size) return image.blocks.assign(from, from + blocks_size(*image.format, image.size));
    for_each_block_row(context, image, region, [&](std::span<std::byte> row) {
        std::memcpy(row.data(), from, row.size());
        from += row.size();
    });
}

Status read_blocks(Context& context, const ImageSlot& slot, const Region& region, void* data, uint64_t capacity) {
    const TextureImage* const image = slot.image();
    if (!image || !image->format->is_compressed()) return invalid_operation("level {} is not compressed", slot.level);
    TRY(check_region(slot, region));
    const ClientMemory memory =
        TRY(client_memory(context, Direction::pack, data, blocks_size(*image->format, region.size), capacity));
    if (memory.is_null()) return {};

    const MappedMemory mapped(context, memory, Direction::pack);
    std::byte* to = mapped.data();
    for_each_face(slot, region, [&](const ImageSlot& face, const Region& part, size_t) {
        for_each_block_row(context, *face.image(), part,
                           [&](std::span<std::byte> row) { to = std::copy(row.begin(), row.end(), to); });
    });
    return {};
}

void decode_into(Context& context, const Image& image, const Region& region, const std::byte* blocks) {
    const Format format = image.format->format;
    const auto [width, height, layers] = region.size;
    const DecodedLayer strip(format, {width, 4, 1});
    const RowConverter convert(image.texel_info(), strip.info);
    const MappedImage target(context, image, region, pipe::Access::write | pipe::Access::discard_range);
    for (int32_t z = 0; z < layers; ++z) {
        for (int32_t y = 0; y < height; ++y) {
            if (y % 4 == 0) {
                decode_blocks(format, blocks, strip.pixels.data, strip.pixels.row_stride, width, 4);
                blocks += compressed_size(format, width, 1);
            }
            convert(row_of(target.pixels(), y, z), row_of(strip.pixels, y % 4), width);
        }
    }
}

void write_blocks(Context& context, const ImageSlot& slot, const Region& region, const ClientMemory& memory) {
    if (memory.is_null()) return;
    {
        const MappedMemory source(context, memory, Direction::unpack);
        if (context.is_desktop()) keep_blocks(context, *slot.image(), region, source.data());
        decode_into(context, *slot.image(), region, source.data());
    }
    update_automatic_mipmaps(context, slot);
}

Result<const InternalFormat&> compressed_format(const Context& context, GLenum name) {
    const InternalFormat* const format = find_internal_format(context, name);
    if (format && format->is_compressed()) return *format;
    return bad_enum("compressed format", name);
}

Status check_byte_count(const InternalFormat& format, const Extent& size, GLsizei bytes) {
    if (bytes >= 0 && static_cast<uint64_t>(bytes) == blocks_size(format, size)) return {};
    return invalid_value("the blocks take {} bytes, not {}", blocks_size(format, size), bytes);
}

Status compressed_tex_image(Context& context, unsigned axes, GLenum target, GLint level, GLenum internal,
                            const Extent& size, GLint border, GLsizei bytes, const void* data) {
    const ImageSlot slot = TRY(slot_to_define(context, target, axes, level));
    const InternalFormat& format = TRY(compressed_format(context, internal));
    TextureImage image = TRY(plan_image(context, slot, format, size, border));
    if (image.format) TRY(check_byte_count(format, size, bytes));
    const ClientMemory memory = TRY(client_memory(context, Direction::unpack, data, slot.texture.is_proxy ? 0 : bytes));
    slot.texture.define(context, slot.face, level, std::move(image));
    write_blocks(context, slot, {{}, size}, memory);
    return {};
}

Status compressed_tex_sub_image(Context& context, unsigned axes, Subject target, GLint level, const Region& region,
                                GLenum internal, GLsizei bytes, const void* data) {
    TRY(check_sub_image_target(context, target, axes));
    const InternalFormat& format = TRY(compressed_format(context, internal));
    for (const int32_t length : region.size) TRY(check_not_negative("the size", length));
    TRY(check_not_negative("the number of bytes", bytes));
    const ImageSlot slot = TRY(slot_to_change(context, target, axes, level));
    if (slot.image()->format != &format)
        return invalid_operation("the image's format is {}", enum_name(slot.image()->requested));
    if (internal == GL_ETC1_RGB8_OES) return invalid_operation("an ETC1 image can only be replaced");
    TRY(check_region(slot, region));
    TRY(check_byte_count(format, region.size, bytes));
    const ClientMemory memory = TRY(client_memory(context, Direction::unpack, data, bytes));
    for_each_face(slot, region, [&](const ImageSlot& face, const Region& part, size_t index) {
        write_blocks(context, face, part, memory.after(index * blocks_size(format, part.size)));
    });
    return {};
}

}  // namespace

namespace api {

Status compressed_tex_image_1d(Context& context, GLenum target, GLint level, GLenum internal, GLsizei width,
                               GLint border, GLsizei bytes, const void* data) {
    return compressed_tex_image(context, 1, target, level, internal, {width, 1, 1}, border, bytes, data);
}

Status compressed_tex_image_2d(Context& context, GLenum target, GLint level, GLenum internal, GLsizei width,
                               GLsizei height, GLint border, GLsizei bytes, const void* data) {
    return compressed_tex_image(context, 2, target, level, internal, {width, height, 1}, border, bytes, data);
}

Status compressed_tex_image_3d(Context& context, GLenum target, GLint level, GLenum internal, GLsizei width,
                               GLsizei height, GLsizei depth, GLint border, GLsizei bytes, const void* data) {
    return compressed_tex_image(context, 3, target, level, internal, {width, height, depth}, border, bytes, data);
}

Status compressed_tex_sub_image_1d(Context& context, Subject target, GLint level, GLint x, GLsizei width, GLenum format,
                                   GLsizei bytes, const void* data) {
    return compressed_tex_sub_image(context, 1, target, level, {{x, 0, 0}, {width, 1, 1}}, format, bytes, data);
}

Status compressed_tex_sub_image_2d(Context& context, Subject target, GLint level, GLint x, GLint y, GLsizei width,
                                   GLsizei height, GLenum format, GLsizei bytes, const void* data) {
    return compressed_tex_sub_image(context, 2, target, level, {{x, y, 0}, {width, height, 1}}, format, bytes, data);
}

Status compressed_tex_sub_image_3d(Context& context, Subject target, GLint level, GLint x, GLint y, GLint z,
                                   GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLsizei bytes,
                                   const void* data) {
    return compressed_tex_sub_image(context, 3, target, level, {{x, y, z}, {width, height, depth}}, format, bytes,
                                    data);
}

Status get_compressed_tex_image(Context& context, GLenum target, GLint level, void* data) {
    const ImageSlot slot = TRY(slot_to_read(context, target, level));
    return read_blocks(context, slot, slot.image() ? slot.image()->whole() : Region{}, data, SIZE_MAX);
}

Status get_compressed_texture_sub_image(Context& context, GLuint name, GLint level, GLint x, GLint y, GLint z,
                                        GLsizei width, GLsizei height, GLsizei depth, GLsizei capacity, void* data) {
    const Region region{{x, y, z}, {width, height, depth}};
    return read_blocks(context, TRY(named_slot_to_read(context, name, level, region)), region, data,
                       std::max(capacity, 0));
}

Status get_compressed_texture_image(Context& context, GLuint name, GLint level, GLsizei capacity, void* data) {
    const Extent size = TRY(named_level_bounds(context, name, level)).size;
    return get_compressed_texture_sub_image(context, name, level, 0, 0, 0, size[0], size[1], size[2], capacity, data);
}

}  // namespace api
}  // namespace tepui::gl
