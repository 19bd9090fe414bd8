// Memory and fences that other processes and devices can use: Linux's dma-bufs and sync files.
#pragma once

#include <span>
#include <vector>

#include "pipe/device.h"
#include "util/descriptor.h"
#include "util/result.h"

namespace tepui::pipe {

// An order of texels in memory, by its number in the kernel's drm_fourcc.h.
enum class Modifier : uint64_t {
    linear = 0,
    implicit = (uint64_t{1} << 56) - 1,  // whichever the kernel has on record for the buffer
};

// Where a texture lies in a dma-buf. Row 0 comes first.
struct BufferLayout {
    Modifier modifier = Modifier::implicit;
    uint32_t offset = 0, stride = 0;
};

struct DmaBuf {
    Descriptor file;
    BufferLayout layout;
};

enum class ShareError : uint8_t {
    unsupported,  // the format, the modifier or the kind of texture
    bad_layout,   // the offset or the stride
    bad_file,
    no_memory,
};

struct ShareFailure {
    ShareError kind;
    std::string message;
};

template <class T>
using Shared = Result<T, ShareFailure>;

// A shared texture is 2D, with one level, layer and sample, and can be sampled and rendered to. The kernel orders
// submissions that use the same buffer, so a flush is all that another user needs. Safe to use from any thread.
class Sharing {
public:
    // The best first. None if textures of the format cannot be shared.
    virtual std::vector<Modifier> modifiers(Format format) const = 0;

    // With the best of the `allowed` modifiers that suits its size.
    virtual Shared<std::shared_ptr<Texture>> create_shared_texture(const TextureDesc& desc,
                                                                   std::span<const Modifier> allowed) = 0;
    // The descriptor stays the caller's.
    virtual Shared<std::shared_ptr<Texture>> import_texture(const TextureDesc& desc, int dma_buf,
                                                            const BufferLayout& layout) = 0;
    // Any other texture first moves to a buffer of its own, so all contexts must have flushed their work on it.
    virtual Shared<DmaBuf> export_texture(Texture& texture) = 0;

    // Whether the kernel can do the two below.
    virtual bool has_sync_files() = 0;
    // A sync file for all that has been flushed.
    virtual Result<Descriptor> export_fence() = 0;
    // All that is flushed from now on runs after a sync file has signalled.
    virtual void await(int sync_file) = 0;

protected:
    ~Sharing() = default;
};

}  // namespace tepui::pipe
