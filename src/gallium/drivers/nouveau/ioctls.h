// What the driver's channels share with those of a replay.
#pragma once

#include <drm.h>

#include <cerrno>

#include "gallium/drivers/nouveau/chip.h"
#include "gallium/drm/node.h"
#include "uapi/nouveau.h"

namespace tepui::nouveau {

// Zero or an errno.
template <class Request>
int call(const Descriptor& node, nouveau_abi::Command command, Request& request) {
    return drm::call(node, DRM_IOWR(DRM_COMMAND_BASE + static_cast<unsigned>(command), Request), &request);
}

template <class Request>
Result<void> call(const Descriptor& node, nouveau_abi::Command command, Request& request, std::string_view what) {
    if (const int error = call(node, command, request)) return drm::failure(what, error);
    return {};
}

// Of a submission's ioctl.
inline Result<void> submitted(int error) {
    if (error == ENODEV) return Failure{"the GPU was reset"};
    if (error) return drm::failure("the kernel refused a submission", error);
    return {};
}

// A channel of the graphics engine.
class ChannelHandle {
public:
    explicit ChannelHandle(const Descriptor& node) : node_(node) {}
    ChannelHandle(const ChannelHandle&) = delete;
    ~ChannelHandle();

    // With an object of each of these subchannels' classes.
    Result<void> open(const Chip& chip, std::span<const nv::Subchannel> subchannels);
    uint32_t id() const { return id_.channel; }

private:
    const Descriptor& node_;
    nouveau_abi::ChannelFree id_{-1};
};

}  // namespace tepui::nouveau
