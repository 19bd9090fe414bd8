// nouveau's ioctls.
#pragma once

#include "gallium/drivers/nouveau/chip.h"
#include "gallium/drm/kernel.h"
#include "util/descriptor.h"

namespace tepui::nouveau {

// The page tables say how a surface's bytes are arranged, so each kind of page has a heap of its own.
enum class Kind : uint8_t { z16 = 0x01, z24_s8 = 0x11, z32 = 0x7b, z32_s8 = 0xc3, color = 0xfe };
drm::Heap heap_of(Kind kind);

class Kernel final : public drm::Kernel {
public:
    Kernel(Descriptor node, const Gpu& gpu) : node_(std::move(node)), gpu_(gpu) {}

    const Descriptor& node() const { return node_; }
    const Gpu& gpu() const { return gpu_; }
    uint64_t nanoseconds() const;

    Result<std::unique_ptr<drm::Bo>> create_bo(uint64_t size, drm::Heap heap) override;
    Result<std::shared_ptr<drm::Channel>> open_channel() override;

private:
    Descriptor node_;
    Gpu gpu_;
};

Result<std::unique_ptr<Kernel>> open_kernel();

}  // namespace tepui::nouveau
