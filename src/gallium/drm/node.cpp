#include "gallium/drm/node.h"

#include <dirent.h>
#include <drm.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

namespace tepui::drm {
namespace {

constexpr int first_render_minor = 128, render_minors = 64;

std::string render_node_path(int minor) { return fmt::format("/dev/dri/renderD{}", minor); }

std::string kernel_driver_of(const Descriptor& node) {
    std::array<char, 32> name{};
    drm_version version{.name_len = name.size() - 1, .name = name.data()};
    return call(node, DRM_IOCTL_VERSION, &version) == 0 ? name.data() : "";
}

// In sysfs, a device lists all its nodes.
std::string primary_node_beside(int minor) {
    const std::string path = fmt::format("/sys/dev/char/226:{}/device/drm", minor);
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
    while (const dirent* entry = folder ? readdir(folder.get()) : nullptr)
        if (std::string_view(entry->d_name).starts_with("card")) return fmt::format("/dev/dri/{}", entry->d_name);
    return {};
}

}  // namespace

Result<Descriptor> open_render_node(std::string_view kernel_driver) {
    Failure why{fmt::format("no render node in /dev/dri belongs to {}", kernel_driver)};
    for (int minor = first_render_minor; minor < first_render_minor + render_minors; ++minor) {
        const std::string path = render_node_path(minor);
        Descriptor node(open(path.c_str(), O_RDWR | O_CLOEXEC));
        if (node && kernel_driver_of(node) == kernel_driver) return node;
        if (!node && errno != ENOENT) why = failure("cannot open " + path, errno);
    }
    return why;
}

bool has_forbidden_node() {
    for (int minor = first_render_minor; minor < first_render_minor + render_minors; ++minor) {
        const Descriptor node(open(render_node_path(minor).c_str(), O_RDWR | O_CLOEXEC));
        if (!node && (errno == EACCES || errno == EPERM)) return true;
    }
    return false;
}

std::vector<GpuNodes> list_gpus() {
    std::vector<GpuNodes> gpus;
    for (int minor = first_render_minor; minor < first_render_minor + render_minors; ++minor) {
        const std::string path = render_node_path(minor);
        if (const Descriptor node(open(path.c_str(), O_RDWR | O_CLOEXEC)); node)
            gpus.push_back({kernel_driver_of(node), path, primary_node_beside(minor)});
    }
    return gpus;
}

int call(const Descriptor& node, unsigned long request, void* arguments) {
    while (ioctl(node.get(), request, arguments) != 0)
        if (errno != EINTR && errno != EAGAIN) return errno;
    return 0;
}

Result<std::byte*> map_buffer(const Descriptor& node, uint64_t offset, uint64_t size) {
    void* const data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, node.get(), static_cast<off_t>(offset));
    if (data == MAP_FAILED) return failure("cannot map a buffer", errno);
    return static_cast<std::byte*>(data);
}

Result<Descriptor> export_handle(const Descriptor& node, uint32_t handle) {
    drm_prime_handle prime{.handle = handle, .flags = DRM_CLOEXEC | DRM_RDWR};
    if (const int error = call(node, DRM_IOCTL_PRIME_HANDLE_TO_FD, &prime))
        return failure("cannot export a buffer", error);
    return Descriptor(prime.fd);
}

Result<uint32_t> import_handle(const Descriptor& node, int dma_buf) {
    drm_prime_handle prime{.fd = dma_buf};
    if (const int error = call(node, DRM_IOCTL_PRIME_FD_TO_HANDLE, &prime))
        return failure("cannot import the dma-buf", error);
    return prime.handle;
}

void close_handle(const Descriptor& node, uint32_t handle) {
    drm_gem_close closed{.handle = handle};
    call(node, DRM_IOCTL_GEM_CLOSE, &closed);
}

Failure failure(std::string_view what, int error) {
    const char* const description = strerrordesc_np(error);
    return {fmt::format("{}: {}", what, description ? description : "unknown error")};
}

}  // namespace tepui::drm
