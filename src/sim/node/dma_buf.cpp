#include "sim/node/dma_buf.h"

#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "sim/node/gpu.h"

namespace tepui::sim {
namespace {

struct Label {
    static constexpr uint64_t version_1 = 0x3166'7562'6975'7074;  // "tpuibuf1"

    uint64_t version = version_1;
    uint64_t kind, flags, domains, alignment, metadata_size;
    std::array<std::byte, 464> metadata;
};
static_assert(sizeof(Label) < page_size);

std::optional<Label> read_label(int fd, off_t file_size) {
    Label label{};
    if (file_size % page_size != sizeof label ||
        pread(fd, &label, sizeof label, file_size - sizeof label) != sizeof label ||
        label.version != Label::version_1 || label.metadata_size > label.metadata.size())
        return std::nullopt;
    return label;
}

bool is_dma_buf(int fd) { return fcntl(fd, F_GET_SEALS) >= 0; }  // only memfds have seals

bool is_sync_file(int fd) {
    std::error_code unreadable;
    return std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", fd), unreadable) == "anon_inode:[eventfd]";
}

int describe_sync_file(int fd, sync_file_info& info) {
    info.status = is_signalled(fd);
    if (std::exchange(info.num_fences, 1) > 0)
        *reinterpret_cast<sync_fence_info*>(info.sync_fence_info) = {.status = info.status,
                                                                     .timestamp_ns = monotonic_time()};
    return 0;
}

int give_sync_file(int32_t& to) { return (to = create_sync_file()) < 0 ? -errno : 0; }

}  // namespace

int export_dma_buf(Buffer& buffer, bool close_on_exec) {
    Label label{.kind = buffer.kind,
                .flags = buffer.flags,
                .domains = buffer.domains,
                .alignment = buffer.alignment,
                .metadata_size = std::min(buffer.metadata.size(), sizeof label.metadata)};
    std::copy_n(buffer.metadata.begin(), label.metadata_size, label.metadata.begin());
    if (pwrite(buffer.fd(), &label, sizeof label, static_cast<off_t>(buffer.size())) < 0) return -1;
    return fcntl(buffer.fd(), close_on_exec ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
}

std::shared_ptr<Buffer> import_dma_buf(int fd) {
    std::shared_ptr<Buffer> buffer = Buffer::import(fd);
    if (!buffer || std::exchange(buffer->shared, true)) return buffer;
    if (const std::optional<Label> label = read_label(fd, static_cast<off_t>(buffer->size() + sizeof(Label)))) {
        buffer->kind = label->kind;
        buffer->flags = label->flags;
        buffer->domains = label->domains;
        buffer->alignment = label->alignment;
        buffer->metadata.assign(label->metadata.begin(), label->metadata.begin() + label->metadata_size);
    }
    return buffer;
}

off_t end_without_label(int fd, off_t size) { return read_label(fd, size) ? size - sizeof(Label) : size; }

int create_sync_file() { return eventfd(1, EFD_CLOEXEC); }

bool is_signalled(int fd) {
    pollfd fence{.fd = fd, .events = POLLIN};
    return is_sync_file(fd) && poll(&fence, 1, 0) == 1;
}

// Work that writes a shared buffer is done by the time that its submission returns, so none has a fence pending.
int shared_file_ioctl(int fd, unsigned long request, void* argument) {
    if (_IOC_TYPE(request) == SYNC_IOC_MAGIC && is_sync_file(fd)) {
        if (request == SYNC_IOC_FILE_INFO) return describe_sync_file(fd, *static_cast<sync_file_info*>(argument));
        if (request == SYNC_IOC_MERGE) return give_sync_file(static_cast<sync_merge_data*>(argument)->fence);
    } else if (_IOC_TYPE(request) == DMA_BUF_BASE && is_dma_buf(fd)) {
        if (request == DMA_BUF_IOCTL_SYNC) return 0;
        if (request == DMA_BUF_IOCTL_EXPORT_SYNC_FILE)
            return give_sync_file(static_cast<dma_buf_export_sync_file*>(argument)->fd);
        if (request == DMA_BUF_IOCTL_IMPORT_SYNC_FILE)
            return is_signalled(static_cast<dma_buf_import_sync_file*>(argument)->fd) ? 0 : -EINVAL;
    }
    return -ENOTTY;
}

}  // namespace tepui::sim
