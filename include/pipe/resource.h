// Memory that a driver owns. Resources belong to a Device, start out as zeros, and may be used by any of its contexts.
// A driver keeps what its pending work needs alive, so the last reference may go at any time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "compiler/ir/stage.h"
#include "format/format.h"

namespace tepui::pipe {

struct Rect {
    int32_t x = 0, y = 0;
    int32_t width = 0, height = 0;

    bool operator==(const Rect&) const = default;
};

// z counts the slices of a 3D texture and the layers of any other, a 1D array too. A cube has six layers.
struct Box {
    uint32_t x = 0, y = 0, z = 0;
    uint32_t width = 1, height = 1, depth = 1;
};

class Buffer {
public:
    explicit Buffer(size_t size) : size_(size) {}
    virtual ~Buffer() = default;
    size_t size() const { return size_; }

private:
    size_t size_;
};

enum class Usage : uint8_t { sampled, render_target, storage_image, texel_buffer };

struct TextureDesc {
    ir::Dimension dimension = ir::Dimension::d2;
    Format format{};
    uint32_t width = 1, height = 1;
    uint32_t depth = 1;  // slices or layers, as Box::z
    uint8_t levels = 1;
    uint8_t samples = 1;

    bool operator==(const TextureDesc&) const = default;
};

// Row 0 is at y = 0, in texture coordinates and in window coordinates alike.
class Texture {
public:
    explicit Texture(const TextureDesc& desc) : desc_(desc) {}
    virtual ~Texture() = default;
    const TextureDesc& desc() const { return desc_; }

private:
    TextureDesc desc_;
};

// Texels in the host's memory.
struct Pixels {
    std::byte* data = nullptr;
    ptrdiff_t row_stride = 0;  // negative where rows lie last first, as window systems have them
    ptrdiff_t layer_stride = 0;
};

// Offset and size are the user's: the driver clamps them to the buffer. Without a buffer, reads give zero.
struct BufferRange {
    std::shared_ptr<Buffer> buffer;
    size_t offset = 0;
    size_t size = 0;
};

// How a shader sees a texture or, with Dimension::buffer, a buffer. With neither, reads give zero.
struct TextureView {
    std::shared_ptr<Texture> texture;
    BufferRange texels;
    Format format{};            // the texture's own, or another of the same size
    bool read_stencil = false;  // of a depth and stencil format; either arrives as (value, 0, 0, 1) before the swizzle
    std::array<Swizzle, 4> swizzle{Swizzle::x, Swizzle::y, Swizzle::z, Swizzle::w};
    uint8_t first_level = 0, levels = 1;
    uint32_t first_layer = 0, layers = 1;  // a 3D texture that is sampled ignores these
};

// One level of a texture, to render to. Framebuffer::layers says how many layers follow the first.
struct Attachment {
    std::shared_ptr<Texture> texture;
    Format format{};  // an sRGB format encodes on write; name its linear twin for no conversion
    uint8_t level = 0;
    uint32_t first_layer = 0;

    bool operator==(const Attachment&) const = default;
};

}  // namespace tepui::pipe
