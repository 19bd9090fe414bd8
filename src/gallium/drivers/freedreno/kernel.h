// Linux's msm driver.
#pragma once

#include "gallium/drm/kernel.h"
#include "uapi/msm.h"
#include "util/descriptor.h"

namespace tepui::freedreno {

class Kernel final : public drm::Kernel {
public:
    explicit Kernel(Descriptor node);

    Result<uint64_t> parameter(msm::Param which) const;
    Result<std::unique_ptr<drm::Bo>> create_bo(uint64_t size, drm::Heap heap) override;
    Result<std::shared_ptr<drm::Channel>> open_channel() override;
    Result<std::unique_ptr<drm::Bo>> create_shared_bo(uint64_t size, pipe::Modifier modifier) override;
    Result<Descriptor> export_bo(const drm::Bo& bo) override;
    Result<std::unique_ptr<drm::Bo>> import_bo(int dma_buf, uint64_t size) override;
    Result<pipe::Modifier> resolve_modifier(const drm::Bo& bo, pipe::Modifier named) override;

private:
    Descriptor node_;
    uint32_t host_caching_ = msm::GemNew::cached_coherent;
};

}  // namespace tepui::freedreno
