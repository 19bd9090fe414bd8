// Linux's msm driver.
#pragma once

#include "gallium/drivers/freedreno/chip.h"
#include "gallium/drm/bring_up.h"
#include "uapi/msm.h"
#include "util/descriptor.h"

namespace tepui::freedreno {

class Kernel final : public drm::Kernel {
public:
    Kernel(Descriptor node, const Chip& chip);

    const Chip& chip() const { return chip_; }
    Identity identity() const override;
    Result<uint64_t> parameter(msm::Param which) const;
    Result<std::unique_ptr<drm::Bo>> create_bo(uint64_t size, drm::Heap heap) override {
        return create_bo(size, heap, 0);
    }
    // At any address, if that is 0.
    Result<std::unique_ptr<drm::Bo>> create_bo(uint64_t size, drm::Heap heap, uint64_t address);
    Result<std::shared_ptr<drm::Channel>> open_channel() override;
    Result<std::unique_ptr<drm::Bo>> create_shared_bo(uint64_t size, pipe::Modifier modifier) override;
    Result<Descriptor> export_bo(const drm::Bo& bo) override;
    Result<std::unique_ptr<drm::Bo>> import_bo(int dma_buf, uint64_t size) override;
    Result<pipe::Modifier> resolve_modifier(const drm::Bo& bo, pipe::Modifier named) override;

private:
    Descriptor node_;
    const Chip& chip_;
    uint32_t host_caching_ = msm::GemNew::cached_coherent;
};

Result<std::unique_ptr<Kernel>> open_kernel();
Result<std::unique_ptr<drm::Player>> open_player();

}  // namespace tepui::freedreno
