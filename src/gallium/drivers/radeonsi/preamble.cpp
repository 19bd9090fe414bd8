// The registers that never change. CLEAR_STATE gives the other context registers their defaults.
#include "gallium/drivers/radeonsi/device.h"
#include "gallium/drivers/radeonsi/state.h"

namespace tepui::radeonsi {
namespace {

using namespace amd;

constexpr uint32_t all_units = 0xffff, no_wave_limit = 0x3f;

constexpr RegisterValue constants[] = {
    value_of(SpiShaderPgmRsrc3Ps{all_units, no_wave_limit}),
    value_of(SpiShaderPgmRsrc3Vs{all_units, no_wave_limit}),
    value_of(SpiShaderLateAllocVs{}),
    value_of(SpiShaderPgmRsrc3Gs{all_units, no_wave_limit}),
    value_of(ComputeStart{}, 0),
    value_of(ComputeStart{}, 1),
    value_of(ComputeStart{}, 2),
    value_of(CpCoherStartDelay{}),

    value_of(VgtMaxVtxIndx{~0U}),
    value_of(VgtMinVtxIndx{}),
    value_of(VgtIndxOffset{}),
    value_of(VgtInstanceBaseId{}),
    value_of(VgtInstanceStepRate0{1}),
    value_of(VgtEsgsRingItemsize{1}),

    value_of(PaClVteCntl{.vport_x_scale_ena = true,
                         .vport_x_offset_ena = true,
                         .vport_y_scale_ena = true,
                         .vport_y_offset_ena = true,
                         .vport_z_scale_ena = true,
                         .vport_z_offset_ena = true,
                         .vtx_w0_fmt = true}),
    value_of(PaSuVtxCntl{true, VertexRounding::round_to_even, QuantMode::fixed_16_8}),
    value_of(PaSuHardwareScreenOffset{}),
    value_of(PaSuLineStippleValue{}),
    value_of(PaScLineStippleState{}),
    value_of(PaScGenericScissorTl{.window_offset_disable = true}),
    value_of(PaScGenericScissorBr{max_surface_size, max_surface_size}),
    value_of(PaScCliprectRule{0xffff}),
    // Edges at the least x and y own their samples.
    value_of(PaScEdgerule{.er_tri = 0xa,
                          .er_point = 0x6,
                          .er_rect = 0xa,
                          .er_line_lr = 0x19,
                          .er_line_rl = 0x25,
                          .er_line_tb = 0xa,
                          .er_line_bt = 0xa}),
    value_of(PaScConservativeRasterizationCntl{.null_squad_aa_mask_enable = true}),

    value_of(DbRenderControl{}),
    value_of(DbRenderOverride2{}),
    value_of(DbDfsmControl{.punchout_mode = 2}),  // off
    value_of(CbDccControl{.overwrite_combiner_mrt_sharing_disable = true, .overwrite_combiner_watermark = 4}),
};

}  // namespace

void emit_preamble(Stream& stream, const Gpu& gpu, uint64_t border_colors) {
    stream.emit(ContextControl{.update_load_enables = true, .update_shadow_enables = true});
    stream.emit(ClearState{});
    for (const RegisterValue& constant : constants) stream.set(constant);
    stream.set(PaScBinnerCntl0{.binning_mode = BinningMode::off_legacy_sc,
                               .disable_start_of_prim = true,
                               .flush_on_binning_transition = gpu.chip.flushes_binning});

    constexpr uint32_t engine_registers[] = {ComputeStaticThreadMgmtSe0::reg, ComputeStaticThreadMgmtSe1::reg,
                                             ComputeStaticThreadMgmtSe2::reg, ComputeStaticThreadMgmtSe3::reg};
    for (uint32_t i = 0; i < std::size(engine_registers); ++i)
        stream.set(RegisterValue{engine_registers[i], i < gpu.shader_engines ? ~0U : 0});

    const auto high = static_cast<uint8_t>(border_colors >> 40);
    stream.set(TaBcBaseAddr{border_colors});
    stream.set(TaBcBaseAddrHi{high});
    stream.set(TaCsBcBaseAddr{border_colors});
    stream.set(TaCsBcBaseAddrHi{high});
}

}  // namespace tepui::radeonsi
