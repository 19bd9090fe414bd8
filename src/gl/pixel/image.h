// An image: a level and face of a texture, a renderbuffer, or a window's buffer.
#pragma once

#include "gl/pixel/internal_format.h"

namespace tepui::gl {

// As GL counts them: the layers of a 1D array are its rows.
using Offset = std::array<int32_t, 3>;
using Extent = std::array<int32_t, 3>;

constexpr bool is_empty(const Extent& size) { return size[0] <= 0 || size[1] <= 0 || size[2] <= 0; }

struct Region {
    Offset offset{};
    Extent size{};
};

// The part of a region that lies inside an image.
struct Clipped {
    Region inside;
    Offset skipped;  // from the region's origin to that part's
};
std::optional<Clipped> clip(const Region& region, const Extent& bounds);

struct Image {
    const InternalFormat* format = nullptr;  // the effective one; null while the image is undefined
    GLenum requested = GL_RGBA;              // the internal format as the user named it
    Extent size{};
    uint8_t axes = 2;     // the next one counts layers
    uint8_t samples = 0;  // 0 unless multisampled
    Format stored{};

    std::shared_ptr<pipe::Texture> storage;  // null if the image is empty, or a proxy
    uint8_t level = 0;
    uint32_t first_layer = 0;

    Region whole() const { return {{}, size}; }
    uint32_t layers() const { return axes == 1 ? size[1] : size[2]; }
    // One layer or slice, as a 2D image.
    Image layer(uint32_t index) const;
    pipe::Box box(const Region& region) const;
    // Pixel transfers move the values of an sRGB image without decoding them.
    const FormatInfo& texel_info() const { return format_info(linear_twin(stored)); }
    Channel component(Component which) const { return format ? stored_component(*format, stored, which) : Channel{}; }
    pipe::Attachment attachment(bool srgb) const {
        return {storage, srgb ? stored : linear_twin(stored), level, first_layer};
    }
};

// An image without storage yet. Asking for any samples gives the one count that the device has.
Result<Image> describe_image(const Context& context, const InternalFormat& format, const Extent& size,
                             uint32_t samples);
// Of a texture that another API owns.
Image foreign_image(const SharedImage& shared);
// 0 if the format cannot be multisampled.
uint32_t max_samples(const Context& context, const InternalFormat& format);

// A region of an image, in the host's memory for as long as this lives.
class MappedImage {
public:
    MappedImage(Context& context, const Image& image, const Region& region, uint8_t access);
    MappedImage(const MappedImage&) = delete;
    MappedImage& operator=(const MappedImage&) = delete;
    ~MappedImage() { pipe_.unmap(storage_); }

    const pipe::Pixels& pixels() const { return pixels_; }

private:
    pipe::Context& pipe_;
    pipe::Texture& storage_;
    pipe::Pixels pixels_;
};

inline std::byte* row_of(const pipe::Pixels& pixels, ptrdiff_t y, ptrdiff_t z = 0) {
    return pixels.data + y * pixels.row_stride + z * pixels.layer_stride;
}

// The bits of a region, between images whose texels have one size and sample count.
void copy_texels(Context& context, const Image& to, const Offset& to_offset, const Image& from, const Region& region);
// The values of a rectangle, with what glPixelTransfer asks for.
void convert_texels(Context& context, const Image& to, const Offset& to_offset, const Image& from,
                    const Region& region);

}  // namespace tepui::gl
