#include "sim/amd/info.h"

#include <bit>

#include "sim/node/gpu.h"
#include "sim/node/injection.h"

namespace tepui::sim::amd {
namespace {

constexpr uint32_t gb_addr_config_register = 0x263e;

drm_amdgpu_info_device describe(const Chip& chip) {
    return {.device_id = chip.pci_device,
            .external_rev = injects(Injection::unknown_chip) ? 0x90 : chip.external_revision,
            .pci_rev = chip.pci_revision,
            .family = chip.family,
            .num_shader_engines = 1,
            .num_shader_arrays_per_engine = 1,
            .gpu_counter_freq = 1'000'000 / nanoseconds_per_tick,
            .max_engine_clock = 1'800'000,
            .max_memory_clock = 1'333'000,
            .cu_active_number = static_cast<uint32_t>(std::popcount(chip.compute_units)),
            .cu_ao_mask = chip.compute_units,
            .cu_bitmap = {{chip.compute_units}},
            .enabled_rb_pipes_mask = (1U << chip.render_backends) - 1,
            .num_rb_pipes = chip.render_backends,
            .num_hw_gfx_contexts = 8,
            .ids_flags = AMDGPU_IDS_FLAGS_FUSION,
            .virtual_address_offset = reserved_addresses,
            .virtual_address_max = address_hole_start,
            .virtual_address_alignment = page_size,
            .pte_fragment_size = 2 << 20,
            .gart_page_size = page_size,
            .ce_ram_size = 32768,
            .vram_type = AMDGPU_VRAM_TYPE_DDR4,
            .vram_bit_width = 128,
            .gc_double_offchip_lds_buf = 1,
            .wave_front_size = 64,
            .num_shader_visible_vgprs = 256,
            .num_cu_per_sh = static_cast<uint32_t>(std::bit_width(chip.compute_units)),
            .num_tcc_blocks = 4,
            .gs_vgt_table_depth = 32,
            .gs_prim_buffer_depth = 1792,
            .max_gs_waves_per_vgt = 32,
            .cu_ao_bitmap = {{chip.compute_units}},
            .high_va_offset = -address_hole_start,
            .high_va_max = -reserved_addresses};
}

drm_amdgpu_heap_info heap(uint64_t size, uint64_t used) { return {size, size, used, size / 4 * 3}; }

}  // namespace

int query_info(const Chip& chip, const drm_amdgpu_info& request) {
    if (request.return_size == 0 || request.return_pointer == 0) refuse(EINVAL, "INFO without room for the answer");
    const auto answer = [&](const auto& value) {
        std::memcpy(reinterpret_cast<void*>(request.return_pointer), &value,
                    std::min<size_t>(sizeof value, request.return_size));
        return 0;
    };
    // Buffers never move, and all count as system memory.
    const uint64_t used = Buffer::total_size();

    switch (request.query) {
    case AMDGPU_INFO_ACCEL_WORKING: return answer(uint32_t{!injects(Injection::firmware)});
    case AMDGPU_INFO_DEV_INFO: return answer(describe(chip));
    case AMDGPU_INFO_HW_IP_COUNT: return answer(uint32_t{ring_count(request.query_hw_ip.type) > 0});
    case AMDGPU_INFO_HW_IP_INFO: {
        const uint32_t rings = ring_count(request.query_hw_ip.type);
        if (request.query_hw_ip.type >= AMDGPU_HW_IP_NUM || request.query_hw_ip.ip_instance > 0) return -EINVAL;
        return answer(rings ? drm_amdgpu_info_hw_ip{9, 3, 0, 32, 32, (1U << rings) - 1} : drm_amdgpu_info_hw_ip{});
    }
    case AMDGPU_INFO_FW_VERSION:
        switch (request.query_fw.fw_type) {
        case AMDGPU_INFO_FW_GFX_ME: return answer(drm_amdgpu_info_firmware{166, 53});
        case AMDGPU_INFO_FW_GFX_PFP: return answer(drm_amdgpu_info_firmware{194, 53});
        case AMDGPU_INFO_FW_GFX_MEC: return answer(drm_amdgpu_info_firmware{464, 53});
        default: return answer(drm_amdgpu_info_firmware{});
        }
    case AMDGPU_INFO_READ_MMR_REG:
        if (request.read_mmr_reg.dword_offset != gb_addr_config_register || request.read_mmr_reg.count != 1)
            return -EFAULT;
        return answer(chip.gb_addr_config);
    case AMDGPU_INFO_TIMESTAMP: return answer(monotonic_time() / nanoseconds_per_tick);
    case AMDGPU_INFO_VRAM_GTT: return answer(drm_amdgpu_info_vram_gtt{vram_size, vram_size, gtt_size});
    case AMDGPU_INFO_MEMORY:
        return answer(drm_amdgpu_memory_info{heap(vram_size, 0), heap(vram_size, 0), heap(gtt_size, used)});
    case AMDGPU_INFO_GTT_USAGE: return answer(used);
    case AMDGPU_INFO_VRAM_USAGE:
    case AMDGPU_INFO_VIS_VRAM_USAGE:
    case AMDGPU_INFO_NUM_BYTES_MOVED:
    case AMDGPU_INFO_NUM_EVICTIONS:
    case AMDGPU_INFO_NUM_VRAM_CPU_PAGE_FAULTS:
    case AMDGPU_INFO_VRAM_LOST_COUNTER: return answer(uint64_t{0});
    default: return -EINVAL;
    }
}

}  // namespace tepui::sim::amd
