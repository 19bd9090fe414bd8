// DRM_AMDGPU_INFO: what the kernel tells of a chip.
#pragma once

#include <amdgpu_drm.h>

#include "sim/amd/chip.h"

namespace tepui::sim::amd {

// Addresses lie in the lowest or the highest half of 48 bits, but not in the 2 MiB at either end.
constexpr uint64_t reserved_addresses = 2 << 20, address_hole_start = uint64_t{1} << 47;

constexpr uint32_t ring_count(uint32_t ip) { return ip == AMDGPU_HW_IP_GFX ? 1 : ip == AMDGPU_HW_IP_COMPUTE ? 4 : 0; }

// 0 or -errno.
int query_info(const Chip& chip, const drm_amdgpu_info& request);

}  // namespace tepui::sim::amd
