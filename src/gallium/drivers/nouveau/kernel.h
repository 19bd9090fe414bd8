// nouveau's ioctls.
#pragma once

#include "gallium/drivers/nouveau/chip.h"
#include "gallium/drm/bring_up.h"
#include "util/descriptor.h"

namespace tepui::nouveau {

// The page tables say how a surface's bytes are arranged, so each kind of page has a heap of its own.
enum class Kind : uint8_t { z16 = 0x01, z24_s8 = 0x11, z32 = 0x7b, z32_s8 = 0xc3, color = 0xfe };
drm::Heap heap_of(Kind kind);

constexpr uint32_t block_height_of(pipe::Modifier modifier) { return static_cast<uint64_t>(modifier) & 0xf; }

class Kernel final : public drm::Kernel {
public:
    Kernel(Descriptor node, const Gpu& gpu) : node_(std::move(node)), gpu_(gpu) {}

    const Descriptor& node() const { return node_; }
    const Gpu& gpu() const { return gpu_; }
    uint64_t nanoseconds() const;
    Identity identity() const override;
    // Of colour, in blocks that are 2 ^ `block_height` GOBs high.
    pipe::Modifier block_linear(uint32_t block_height) const;

    Result<std::unique_ptr<drm::Bo>> create_bo(uint64_t size, drm::Heap heap) override;
    Result<std::shared_ptr<drm::Channel>> open_channel() override;
    Result<std::unique_ptr<drm::Bo>> create_shared_bo(uint64_t size, pipe::Modifier modifier) override;
    Result<Descriptor> export_bo(const drm::Bo& bo) override;
    Result<std::unique_ptr<drm::Bo>> import_bo(int dma_buf, uint64_t size) override;
    Result<pipe::Modifier> resolve_modifier(const drm::Bo& bo, pipe::Modifier named) override;
    bool has_sync_files() override;

private:
    Descriptor node_;
    Gpu gpu_;
};

Result<std::unique_ptr<Kernel>> open_kernel();
Result<std::unique_ptr<drm::Player>> open_player();

}  // namespace tepui::nouveau
