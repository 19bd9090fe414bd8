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

private:
    Descriptor node_;
    uint32_t host_caching_ = msm::GemNew::cached_coherent;
};

}  // namespace tepui::freedreno
