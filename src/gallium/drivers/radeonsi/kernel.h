// The amdgpu kernel driver, through libdrm_amdgpu.
#pragma once

#include "gallium/drivers/radeonsi/chip.h"
#include "gallium/drm/bring_up.h"

namespace tepui::radeonsi {

constexpr uint32_t least_drm_minor = 27;  // a submission carries its own list of buffers

class Kernel : public drm::Kernel {
public:
    virtual const Gpu& gpu() const = 0;
    // The GPU's clock, or zero if the kernel will not say.
    virtual uint64_t ticks() = 0;
};

// Of the first render node that amdgpu drives.
Result<std::unique_ptr<Kernel>> open_kernel();
Result<std::unique_ptr<drm::Player>> open_player();

}  // namespace tepui::radeonsi
