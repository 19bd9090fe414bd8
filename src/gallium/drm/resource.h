#pragma once

#include "gallium/drm/memory.h"
#include "pipe/resource.h"

namespace tepui::drm {

// Hardware counts what transform feedback has written in bytes, and pipe::Feedback in vertices.
struct FeedbackPosition {
    MemoryRef offsets;    // the driver's: what it needs to resume
    uint32_t word = 0;    // of those, the one that holds the byte offset into some buffer
    uint32_t start = 0;   // its value before the first vertex
    uint32_t stride = 0;  // and what a vertex adds
};

// Memory that a map gave out in place of a range of a busy buffer. Any context may unmap it.
struct StagedWrite {
    MemoryRef memory;
    size_t offset = 0, size = 0;
};

struct Buffer final : pipe::Buffer {
    Buffer(size_t size, MemoryRef storage) : pipe::Buffer(size), memory(std::move(storage)) {}

    MemoryRef memory;           // a map may exchange it, unless it is pinned
    size_t defined_end = 0;     // nothing has been written from here on
    bool pinned = false;        // by a persistent mapping
    FeedbackPosition feedback;  // if it is a pipe::Feedback::counter
    StagedWrite staged;
};

// When a pass can render to a colour texture itself, and not to a copy.
enum class Attachable : uint8_t { always, alone, never };

// A driver derives from it, to add its layout.
struct Texture : pipe::Texture {
    using pipe::Texture::Texture;
    // Takes the layout and the memory of another texture of the same description.
    virtual void become(const Texture& other) = 0;

    MemoryRef memory;
    ptrdiff_t row_stride = 0, layer_stride = 0;  // of a staging texture
    Attachable attachable = Attachable::always;
    int dma_buf = -1;  // its memory's, if it is shared
    pipe::BufferLayout shared_layout;
};

inline Buffer& own(pipe::Buffer& buffer) { return static_cast<Buffer&>(buffer); }

}  // namespace tepui::drm
