#include "gl/pixel/transfer.h"

#include <algorithm>
#include <cstring>

#include "util/arithmetic.h"
#include "util/hash.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::gl {
namespace {

// One row of a user's image. Bitmaps and swapped bytes pass through a copy that a FormatInfo can describe.
class ClientRows {
public:
    ClientRows(Context& context, const ClientImage& image, const Region& part, Direction direction)
        : image_(image), part_(part), memory_(context, image.memory, direction) {
        if (is_bitmap() || (image.store.swap_bytes && image.format.element_size > 1))
            copy_.resize(size_t{image.format.info.bytes} * part.size[0]);
    }

    const std::byte* read(size_t y, size_t z) {
        if (copy_.empty()) return pixels(y, z);
        if (!is_bitmap()) {
            swap_bytes(copy_.data(), pixels(y, z));
        } else {
            for (size_t x = 0; x < copy_.size(); ++x) copy_[x] = byte_of(x, y, z) >> bit_of(x) & std::byte{1};
        }
        return copy_.data();
    }

    // Where to make the row that commit() then stores.
    std::byte* prepare(size_t y, size_t z) { return copy_.empty() ? pixels(y, z) : copy_.data(); }

    void commit(size_t y, size_t z) {
        if (copy_.empty()) return;
        if (!is_bitmap()) return swap_bytes(pixels(y, z), copy_.data());
        for (size_t x = 0; x < copy_.size(); ++x) {
            std::byte& byte = byte_of(x, y, z);
            byte ^= ((byte >> bit_of(x) ^ copy_[x]) & std::byte{1}) << bit_of(x);
        }
    }

private:
    bool is_bitmap() const { return image_.format.type == GL_BITMAP; }
    size_t column(size_t x) const { return x + part_.offset[0] + image_.store.skip_pixels; }

    std::byte* row(size_t y, size_t z) const {
        return memory_.data() + (z + part_.offset[2] + image_.store.skip_images) * image_.image_stride +
               (y + part_.offset[1] + image_.store.skip_rows) * image_.row_stride;
    }

    std::byte* pixels(size_t y, size_t z) const { return row(y, z) + column(0) * image_.format.info.bytes; }
    std::byte& byte_of(size_t x, size_t y, size_t z) const { return row(y, z)[column(x) / 8]; }
    size_t bit_of(size_t x) const { return image_.store.lsb_first ? column(x) % 8 : 7 - column(x) % 8; }

    void swap_bytes(std::byte* to, const std::byte* from) const {
        for (size_t i = 0; i < copy_.size(); ++i) to[i] = from[i ^ (image_.format.element_size - 1)];
    }

    const ClientImage& image_;
    Region part_;
    MappedMemory memory_;
    std::vector<std::byte> copy_;
};

class DepthClamp final : public TexelFilter {
    void depths(std::span<double> depths) const override {
        for (double& depth : depths) depth = depth > 0 ? std::min(depth, 1.0) : 0;
    }
};

// Of the texels as they are stored, so that it sees more than a conversion for the user would.
void log_hash(const pipe::Pixels& pixels, const Extent& size, size_t texel_size) {
    uint64_t hash = 0;
    for (int32_t z = 0; z < size[2]; ++z)
        for (int32_t y = 0; y < size[1]; ++y) hash = hash_bytes(row_of(pixels, y, z), size[0] * texel_size, hash);
    log("read {}x{}x{} pixels with the hash {:016x}", size[0], size[1], size[2], hash);
}

}  // namespace

Result<ClientMemory> client_memory(Context& context, Direction direction, const void* pointer, uint64_t size,
                                   uint64_t capacity) {
    Buffer* const buffer =
        (direction == Direction::pack ? context.buffers->pixel_pack : context.buffers->pixel_unpack).get();
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    if (buffer) {
        TRY(buffer->check_usable());
        if (size && !range_fits(address, size, buffer->size()))
            return invalid_operation("{} bytes at offset {} lie beyond the end of pixel buffer {}", size, address,
                                     buffer->name());
    } else if (size > capacity) {
        return invalid_operation("the pixels take {} bytes, but there is room for {}", size, capacity);
    }
    return ClientMemory{buffer, address, size};
}

MappedMemory::MappedMemory(Context& context, const ClientMemory& memory, Direction direction)
    : data_(reinterpret_cast<std::byte*>(memory.address)) {
    // Packing reads too, as it leaves the gaps between rows alone.
    const uint8_t access = pipe::Access::read | (direction == Direction::pack ? pipe::Access::write : 0);
    if (memory.buffer) range_.emplace(context, *memory.buffer->storage, ByteRange{memory.address, memory.size}, access);
}

Result<ClientImage> client_image(Context& context, Direction direction, const ClientFormat& format, const Extent& size,
                                 unsigned axes, const void* pointer, uint64_t capacity) {
    PixelStore store = direction == Direction::pack ? context.pixels->pack : context.pixels->unpack;
    if (axes < 3) store.image_height = store.skip_images = 0;

    const auto bytes = [&](uint64_t pixels) {
        return format.type == GL_BITMAP ? divide_up(pixels, 8) : pixels * format.info.bytes;
    };
    const uint64_t row_stride = align_up(bytes(store.row_length ? store.row_length : size[0]), store.alignment);
    const CheckedSize image_stride = CheckedSize(row_stride) * (store.image_height ? store.image_height : size[1]);
    const auto count = [&](GLint skipped, size_t axis) { return static_cast<uint64_t>(skipped) + size[axis]; };
    CheckedSize end = 0;
    if (!is_empty(size))
        end = image_stride * (count(store.skip_images, 2) - 1) +
              CheckedSize(row_stride) * (count(store.skip_rows, 1) - 1) + bytes(count(store.skip_pixels, 0));
    if (!end.at_most(PTRDIFF_MAX)) return invalid_operation("the pixels are larger than any memory");

    const ClientMemory memory = TRY(client_memory(context, direction, pointer, *end.value(), capacity));
    if (memory.buffer && memory.address % format.element_size)
        return invalid_operation("offset {} is not a multiple of the size of {}", memory.address,
                                 enum_name(format.type));
    return ClientImage{format, store, memory, row_stride, image_stride.value().value_or(0)};
}

void unpack_pixels(Context& context, const ClientImage& from, const Region& part, const FormatInfo& format,
                   const pipe::Pixels& to, const TexelFilter* filter) {
    const Swizzles swizzle = InternalFormat::base_swizzle(from.format.is_luminance() ? GL_LUMINANCE_ALPHA : GL_RGBA);
    const RowConverter convert(format, from.format.info, swizzle, filter);
    ClientRows rows(context, from, part, Direction::unpack);
    for (int32_t z = 0; z < part.size[2]; ++z)
        for (int32_t y = 0; y < part.size[1]; ++y) convert(row_of(to, y, z), rows.read(y, z), part.size[0]);
}

void pack_pixels(Context& context, const ClientImage& to, const Region& part, const FormatInfo& format,
                 const Swizzles& swizzle, const pipe::Pixels& from, const TexelFilter* filter) {
    const RowConverter convert(to.format.info, format, swizzle, filter);
    ClientRows rows(context, to, part, Direction::pack);
    for (int32_t z = 0; z < part.size[2]; ++z) {
        for (int32_t y = 0; y < part.size[1]; ++y) {
            convert(rows.prepare(y, z), row_of(from, y, z), part.size[0]);
            rows.commit(y, z);
        }
    }
}

void write_image(Context& context, const Image& to, const Region& region, const ClientImage& from) {
    const std::optional<Clipped> clipped = clip(region, to.size);
    if (!clipped || from.memory.is_null()) return;
    uint8_t access = pipe::Access::write;
    if (to.texel_info().stencil && !from.format.info.stencil) {
        access |= pipe::Access::read;
    } else {
        const pipe::TextureDesc& desc = to.storage->desc();
        const bool everything = clipped->inside.size == to.size && desc.levels == 1 && desc.depth == to.layers();
        access |= everything ? pipe::Access::discard_all : pipe::Access::discard_range;
    }
    const DepthClamp clamp;
    const TexelFilter* filter = context.pixels->transfer;
    if (!filter && to.texel_info().depth.kind == ChannelKind::floating) filter = &clamp;
    const MappedImage target(context, to, clipped->inside, access);
    unpack_pixels(context, from, {clipped->skipped, clipped->inside.size}, to.texel_info(), target.pixels(), filter);
}

void read_image(Context& context, const Image& from, const Region& region, const ClientImage& to,
                const TexelFilter* filter) {
    const std::optional<Clipped> clipped = clip(region, from.size);
    if (!clipped || to.memory.is_null()) return;
    const MappedImage source(context, from, clipped->inside, pipe::Access::read);
    static const bool logs_hashes = debug_enabled("pixels");
    if (logs_hashes) log_hash(source.pixels(), clipped->inside.size, from.texel_info().bytes);
    pack_pixels(context, to, {clipped->skipped, clipped->inside.size}, from.texel_info(),
                from.format->component_swizzle(), source.pixels(), filter);
}

}  // namespace tepui::gl
