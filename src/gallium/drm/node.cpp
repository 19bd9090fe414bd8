#include "gallium/drm/node.h"

#include <drm.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace tepui::drm {
namespace {

constexpr int first_render_minor = 128, render_minors = 64;

bool is_driven_by(const Descriptor& node, std::string_view kernel_driver) {
    std::array<char, 32> name{};
    drm_version version{.name_len = name.size() - 1, .name = name.data()};
    return call(node, DRM_IOCTL_VERSION, &version) == 0 && name.data() == kernel_driver;
}

}  // namespace

Result<Descriptor> open_render_node(std::string_view kernel_driver) {
    Failure why{fmt::format("no render node in /dev/dri belongs to {}", kernel_driver)};
    for (int minor = first_render_minor; minor < first_render_minor + render_minors; ++minor) {
        const std::string path = fmt::format("/dev/dri/renderD{}", minor);
        Descriptor node(open(path.c_str(), O_RDWR | O_CLOEXEC));
        if (node && is_driven_by(node, kernel_driver)) return node;
        if (!node && errno != ENOENT) why = failure("cannot open " + path, errno);
    }
    return why;
}

int call(const Descriptor& node, unsigned long request, void* arguments) {
    while (ioctl(node.get(), request, arguments) != 0)
        if (errno != EINTR && errno != EAGAIN) return errno;
    return 0;
}

Failure failure(std::string_view what, int error) {
    const char* const description = strerrordesc_np(error);
    return {fmt::format("{}: {}", what, description ? description : "unknown error")};
}

}  // namespace tepui::drm
