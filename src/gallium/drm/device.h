// The part of pipe::Device that is the same for every GPU behind a render node.
#pragma once

#include "gallium/auxiliary/code_cache.h"
#include "gallium/drm/resource.h"
#include "pipe/device.h"

namespace tepui::drm {

class Device : public pipe::Device, public pipe::Sharing {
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

    pipe::Sharing* sharing() final { return this; }
    std::vector<pipe::Modifier> modifiers(Format format) const final;
    pipe::Shared<std::shared_ptr<pipe::Texture>> create_shared_texture(const pipe::TextureDesc& desc,
                                                                       std::span<const pipe::Modifier> allowed) final;
    pipe::Shared<std::shared_ptr<pipe::Texture>> import_texture(const pipe::TextureDesc& desc, int dma_buf,
                                                                const pipe::BufferLayout& layout) final;
    pipe::Shared<pipe::DmaBuf> export_texture(pipe::Texture& texture) final;
    bool has_sync_files() final { return allocator_->kernel().has_sync_files(); }
    Result<Descriptor> export_fence() final { return timeline().export_fence(); }
    void await(int sync_file) final;

    // A linear 2D array in Heap::host, with one level and an unsigned integer format, to sample and to render to.
    virtual std::shared_ptr<Texture> create_staging_texture(const pipe::TextureDesc& desc) = 0;

    Allocator& allocator() { return *allocator_; }
    Timeline& timeline() { return allocator_->timeline(); }
    const aux::CodeCache& code_cache() const { return code_cache_; }

    // Counts the times that a buffer got other memory, after which every context has stale addresses.
    std::atomic<uint64_t> renames = 0;

protected:
    // A texture without memory yet, and the room that it takes from its offset on.
    struct SharedPlan {
        std::shared_ptr<Texture> texture;
        uint32_t stride;
        uint64_t size;
    };

    // The best first, for a colour format that can be sampled and rendered to. All such can be linear.
    virtual std::vector<pipe::Modifier> tiled_modifiers(Format format) const = 0;
    // How the texels lie in memory, where another driver has made a buffer of this format and modifier.
    virtual Format stored_format(Format named, pipe::Modifier /*modifier*/) const { return named; }
    // The modifier is one of the format's. The stride is zero for a new buffer, and else holds a row and at most 65,536
    // texels. Nothing if the hardware cannot address the texture so.
    virtual std::optional<SharedPlan> plan_shared(const pipe::TextureDesc& desc,
                                                  const pipe::BufferLayout& layout) const = 0;

private:
    pipe::Shared<void> check_shareable(const pipe::TextureDesc& desc) const;

    std::mutex export_mutex_;
    std::shared_ptr<Allocator> allocator_;
    aux::CodeCache code_cache_;
};

}  // namespace tepui::drm
