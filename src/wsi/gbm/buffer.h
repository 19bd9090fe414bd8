#pragma once

#include <map>
#include <mutex>

#include "pipe/sharing.h"
#include "wsi/gbm/abi.h"
#include "wsi/window.h"

namespace tepui::wsi::gbm {

// Fails with an errno.
template <class T>
using Attempt = Result<T, std::errc>;

// The application's DRM node. A GPU's driver has a node of its own, which need not be of the same device, so a buffer
// comes to this one as a dma-buf. Safe to use from any thread.
class Node {
public:
    Node(Descriptor descriptor, std::shared_ptr<pipe::Device> device)
        : descriptor(std::move(descriptor)), device(std::move(device)) {}

    // Each of these is a reference to the handle, which the kernel does not count.
    Attempt<uint32_t> import_handle(int dma_buf);
    void adopt_handle(uint32_t handle);
    void release_handle(uint32_t handle);

    const Descriptor descriptor;
    const std::shared_ptr<pipe::Device> device;

private:
    std::mutex mutex_;
    std::map<uint32_t, unsigned> references_;
};

// Buffers and surfaces keep the node, as programs destroy these in any order.
struct Device : gbm_device {
    std::shared_ptr<Node> node;
};

// Null if another back end made it.
Device* own(gbm_device* device);

struct BufferDesc {
    Extent extent;
    uint32_t fourcc = 0, usage = 0;
    std::vector<pipe::Modifier> modifiers;  // those to choose from
};

// A shared texture. One for the CPU, to write or to render with, is a dumb buffer of the node instead.
class Buffer : public gbm_bo {
public:
    static Attempt<std::unique_ptr<Buffer>> create(gbm_device* device, std::shared_ptr<Node> node,
                                                   const BufferDesc& desc);
    static Attempt<std::unique_ptr<Buffer>> import(Device& device, const BufferDesc& desc, int dma_buf,
                                                   const pipe::BufferLayout& layout);
    ~Buffer();

    Format format() const;
    Node& node() const { return *node_; }

    pipe::BufferLayout layout;
    std::shared_ptr<pipe::Texture> texture;
    std::span<std::byte> dumb_memory;

private:
    Buffer(gbm_device* device, std::shared_ptr<Node> node, const BufferDesc& desc);
    Attempt<void> allocate_dumb();
    Attempt<void> hold(pipe::Shared<std::shared_ptr<pipe::Texture>> shared);

    std::shared_ptr<Node> node_;
};

}  // namespace tepui::wsi::gbm
