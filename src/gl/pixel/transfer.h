// Pixels in the user's memory or in a pixel buffer, on their way to and from images.
#pragma once

#include "gl/buffer.h"
#include "gl/pixel/client_format.h"
#include "gl/pixel/image.h"

namespace tepui::gl {

struct PixelStore {
    GLint alignment = 4, row_length = 0, image_height = 0, skip_pixels = 0, skip_rows = 0, skip_images = 0;
    GLint swap_bytes = 0, lsb_first = 0;
};

struct PixelState {
    PixelStore pack, unpack;
    // The compatibility profile's scales, biases and maps; null while they change nothing.
    const TexelFilter* transfer = nullptr;
};

std::optional<Value> get_pixel_store(const Context& context, GLenum name);

enum class Direction : uint8_t { unpack, pack };

// A checked range of bytes behind a command's pointer, which is an offset while a pixel buffer is bound.
struct ClientMemory {
    Buffer* buffer = nullptr;
    uintptr_t address = 0;
    size_t size = 0;

    bool is_null() const { return size == 0 || (!buffer && !address); }
    ClientMemory after(size_t bytes) const {
        return is_null() ? *this : ClientMemory{buffer, address + bytes, size - bytes};
    }
};

// `capacity` is the size that a robust command states for the user's memory.
Result<ClientMemory> client_memory(Context& context, Direction direction, const void* pointer, uint64_t size,
                                   uint64_t capacity = SIZE_MAX);

class MappedMemory {
public:
    MappedMemory(Context& context, const ClientMemory& memory, Direction direction);
    std::byte* data() const { return range_ ? range_->data() : data_; }

private:
    std::optional<MappedRange> range_;
    std::byte* data_;
};

struct ClientImage {
    ClientFormat format;
    PixelStore store;
    ClientMemory memory;  // from the pointer to the end of the last pixel
    size_t row_stride, image_stride;
};

// Only a command with three `axes` heeds the skipped images and the image height.
Result<ClientImage> client_image(Context& context, Direction direction, const ClientFormat& format, const Extent& size,
                                 unsigned axes, const void* pointer, uint64_t capacity = SIZE_MAX);

// Converts a `part` of the user's image into the host's memory. The image's memory must not be null.
void unpack_pixels(Context& context, const ClientImage& from, const Region& part, const FormatInfo& format,
                   const pipe::Pixels& to, const TexelFilter* filter);
// The other way round.
void pack_pixels(Context& context, const ClientImage& to, const Region& part, const FormatInfo& format,
                 const Swizzles& swizzle, const pipe::Pixels& from, const TexelFilter* filter);

// Between all of the user's image and a region of ours. What lies outside ours is skipped.
void write_image(Context& context, const Image& to, const Region& region, const ClientImage& from);
void read_image(Context& context, const Image& from, const Region& region, const ClientImage& to,
                const TexelFilter* filter);

}  // namespace tepui::gl
