#include "wsi/gbm/buffer.h"

#include <drm.h>
#include <sys/mman.h>

#include <algorithm>

#include "gallium/drm/node.h"
#include "util/log.h"
#include "util/options.h"
#include "wsi/fourcc.h"

namespace tepui::wsi::gbm {
namespace {

// An errno says little, so the cause is printed where EGL's would be.
std::errc refuse(std::errc error, std::string_view why) {
    if (debug_enabled("errors")) log("GBM: {}", why);
    return error;
}

std::errc refuse(const pipe::ShareFailure& failure) {
    const bool no_memory = failure.kind == pipe::ShareError::no_memory;
    return refuse(no_memory ? std::errc::not_enough_memory : std::errc::invalid_argument, failure.message);
}

pipe::TextureDesc texture_desc(const Buffer& buffer) {
    return {.format = buffer.format(), .width = buffer.width, .height = buffer.height};
}

}  // namespace

Attempt<uint32_t> Node::import_handle(int dma_buf) {
    const std::lock_guard lock(mutex_);
    const Result<uint32_t> handle = drm::import_handle(descriptor, dma_buf);
    if (!handle) return refuse(std::errc::invalid_argument, handle.error().message);
    ++references_[*handle];
    return *handle;
}

void Node::adopt_handle(uint32_t handle) {
    const std::lock_guard lock(mutex_);
    ++references_[handle];
}

void Node::release_handle(uint32_t handle) {
    const std::lock_guard lock(mutex_);
    if (--references_.at(handle) != 0) return;
    references_.erase(handle);
    drm::close_handle(descriptor, handle);
}

Buffer::Buffer(gbm_device* device, std::shared_ptr<Node> node, const BufferDesc& desc)
    : gbm_bo{.device = device, .width = desc.extent.width, .height = desc.extent.height, .fourcc = desc.fourcc},
      node_(std::move(node)) {}

Buffer::~Buffer() {
    if (!dumb_memory.empty()) munmap(dumb_memory.data(), dumb_memory.size());
    if (handle.u32) node_->release_handle(handle.u32);
}

Format Buffer::format() const { return format_of(fourcc); }

Attempt<std::unique_ptr<Buffer>> Buffer::create(gbm_device* device, std::shared_ptr<Node> node,
                                                const BufferDesc& desc) {
    std::unique_ptr<Buffer> buffer(new Buffer(device, std::move(node), desc));
    if (buffer->format() == Format::none) return refuse(std::errc::invalid_argument, "the format is not supported");
    if (desc.usage & GBM_BO_USE_PROTECTED) return refuse(std::errc::invalid_argument, "there is no protected memory");
    pipe::Sharing* const sharing = buffer->node().device->sharing();
    if (sharing && !(desc.usage & GBM_BO_USE_WRITE)) {
        TRY(buffer->hold(sharing->create_shared_texture(texture_desc(*buffer), desc.modifiers)));
    } else if (std::ranges::count(desc.modifiers, pipe::Modifier::linear)) {
        TRY(buffer->allocate_dumb());
    } else {
        return refuse(std::errc::invalid_argument, "a buffer for the CPU must be linear");
    }
    return buffer;
}

Attempt<std::unique_ptr<Buffer>> Buffer::import(Device& device, const BufferDesc& desc, int dma_buf,
                                                const pipe::BufferLayout& layout) {
    pipe::Sharing* const sharing = device.node->device->sharing();
    if (!sharing) return refuse(std::errc::function_not_supported, "the driver imports no dma-bufs");
    std::unique_ptr<Buffer> buffer(new Buffer(&device, device.node, desc));
    TRY(buffer->hold(sharing->import_texture(texture_desc(*buffer), dma_buf, layout)));
    return buffer;
}

Attempt<void> Buffer::hold(pipe::Shared<std::shared_ptr<pipe::Texture>> shared) {
    const auto exported = shared ? node_->device->sharing()->export_texture(**shared) : shared.error();
    if (!exported) return refuse(exported.error());
    texture = shared.take();
    if (texture->desc().format != format())
        return refuse(std::errc::invalid_argument, "the buffer's channels are not in the order of its format");
    layout = exported->layout;
    stride = layout.stride;
    handle.u32 = TRY(node_->import_handle(exported->file.get()));
    return {};
}

Attempt<void> Buffer::allocate_dumb() {
    const auto call = [&](unsigned long request, void* arguments) -> Attempt<void> {
        const int error = drm::call(node_->descriptor, request, arguments);
        if (error) return refuse(std::errc{error}, drm::failure("cannot make a dumb buffer", error).message);
        return {};
    };
    drm_mode_create_dumb created{.height = height, .width = width, .bpp = 8U * format_info(format()).bytes};
    TRY(call(DRM_IOCTL_MODE_CREATE_DUMB, &created));
    node_->adopt_handle(created.handle);
    handle.u32 = created.handle;
    layout = {pipe::Modifier::linear, 0, stride = created.pitch};

    drm_mode_map_dumb place{.handle = created.handle};
    TRY(call(DRM_IOCTL_MODE_MAP_DUMB, &place));
    void* const memory = mmap(nullptr, created.size, PROT_READ | PROT_WRITE, MAP_SHARED, node_->descriptor.get(),
                              static_cast<off_t>(place.offset));
    if (memory == MAP_FAILED) return std::errc{errno};
    dumb_memory = {static_cast<std::byte*>(memory), created.size};
    return {};
}

}  // namespace tepui::wsi::gbm
