// The part of pipe::Device that is the same for every GPU behind a render node.
#pragma once

#include "gallium/auxiliary/code_cache.h"
#include "gallium/drm/resource.h"
#include "pipe/device.h"

namespace tepui::drm {

class Device : public pipe::Device {
public:
    // `chip` keys the machine code on disk.
    Device(std::unique_ptr<Kernel> kernel, std::string_view chip)
        : allocator_(std::make_shared<Allocator>(std::move(kernel))), code_cache_(chip) {}

    std::shared_ptr<pipe::Buffer> create_buffer(size_t size) final {
        if (size > limits().buffer_size) throw std::bad_alloc();
        return std::make_shared<Buffer>(size, allocator_->allocate(size, Heap::host, Contents::zeros));
    }
    std::shared_ptr<pipe::Texture> wrap_texture(const pipe::TextureDesc& /*desc*/, const pipe::Pixels& /*pixels*/,
                                                std::shared_ptr<void> /*owner*/) final {
        return nullptr;
    }
    bool wait(pipe::Fence fence, uint64_t timeout_ns) final {
        return timeline().wait(static_cast<uint64_t>(fence), timeout_ns);
    }

    // A linear 2D array in Heap::host, with one level and an unsigned integer format, to sample and to render to.
    virtual std::shared_ptr<Texture> create_staging_texture(const pipe::TextureDesc& desc) = 0;

    Allocator& allocator() { return *allocator_; }
    Timeline& timeline() { return allocator_->timeline(); }
    const aux::CodeCache& code_cache() const { return code_cache_; }

    // Counts the times that a buffer got other memory, after which every context has stale addresses.
    std::atomic<uint64_t> renames = 0;

private:
    std::shared_ptr<Allocator> allocator_;
    aux::CodeCache code_cache_;
};

}  // namespace tepui::drm
