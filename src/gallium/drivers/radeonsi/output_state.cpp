// After the fragment shader: coverage, depth, stencil and blending.
#include "gallium/drivers/radeonsi/state.h"
#include "util/arithmetic.h"

namespace tepui::radeonsi {
namespace {

using namespace amd;

Compare to_hw(pipe::Compare compare) { return static_cast<Compare>(compare); }

StencilOp to_hw(pipe::StencilOp op) {
    using enum StencilOp;
    constexpr StencilOp ops[] = {keep, zero, replace_test, add_clamp, sub_clamp, invert, add_wrap, sub_wrap};
    return ops[static_cast<size_t>(op)];
}

BlendFunction to_hw(pipe::BlendOp op) {
    using enum BlendFunction;
    constexpr BlendFunction functions[] = {add, src_minus_dst, dst_minus_src, min, max};
    return functions[static_cast<size_t>(op)];
}

// The hardware applies the factors to a minimum and a maximum too.
BlendFactor to_hw(pipe::BlendOp op, pipe::BlendFactor factor) {
    using enum BlendFactor;
    // clang-format off
    constexpr BlendFactor factors[] = {
        zero, one,
        src_color, one_minus_src_color, src_alpha, one_minus_src_alpha,
        dst_color, one_minus_dst_color, dst_alpha, one_minus_dst_alpha,
        constant_color, one_minus_constant_color, constant_alpha, one_minus_constant_alpha,
        src1_color, one_minus_src1_color, src1_alpha, one_minus_src1_alpha,
        src_alpha_saturate};
    // clang-format on
    return op >= pipe::BlendOp::min ? one : factors[static_cast<size_t>(factor)];
}

// The same truth table from its other end, twice over.
Rop3 to_hw(pipe::LogicOp op) {
    const auto bits = static_cast<uint32_t>(op);
    return static_cast<Rop3>(((bits & 1) << 3 | (bits & 2) << 1 | (bits & 4) >> 1 | bits >> 3) * 0x11);
}

CbBlendControl blend_control(const pipe::TargetBlend& target) {
    const pipe::BlendEquation &rgb = target.rgb, &alpha = target.alpha;
    return {.color_srcblend = to_hw(rgb.op, rgb.source),
            .color_comb_fcn = to_hw(rgb.op),
            .color_destblend = to_hw(rgb.op, rgb.destination),
            .alpha_srcblend = to_hw(alpha.op, alpha.source),
            .alpha_comb_fcn = to_hw(alpha.op),
            .alpha_destblend = to_hw(alpha.op, alpha.destination),
            .separate_alpha_blend = rgb != alpha,
            .enable = true};
}

}  // namespace

bool blends(const pipe::Blend& blend, const Targets& targets, uint32_t index) {
    const pipe::TargetBlend& target = blend.targets[index];
    return target.enabled && target.logic_op == pipe::LogicOp::copy &&
           ((targets.colors & ~targets.integers) >> index & 1);
}

bool is_dual_source(const pipe::Blend& blend, const Targets& targets) {
    const auto is_second = [](pipe::BlendFactor factor) {
        return factor >= pipe::BlendFactor::src1_color && factor <= pipe::BlendFactor::one_minus_src1_alpha;
    };
    const auto uses_second = [&](const pipe::BlendEquation& equation) {
        return equation.op < pipe::BlendOp::min && (is_second(equation.source) || is_second(equation.destination));
    };
    return blends(blend, targets, 0) && (uses_second(blend.targets[0].rgb) || uses_second(blend.targets[0].alpha));
}

bool uses_alpha_to_coverage(const pipe::DrawState& state, const Targets& targets) {
    return state.blend.alpha_to_coverage && is_multisampled(state.rasterizer, targets) && !(targets.integers & 1);
}

void emit_depth_stencil(Stream& stream, const pipe::DepthStencil& state, const Targets& targets) {
    const bool depth = state.depth_test && targets.depth != DepthFormat::invalid;
    const bool stencil = state.stencil_test && targets.stencil;
    const pipe::StencilFace &front = state.front, &back = state.back;
    stream.set(DbDepthControl{.stencil_enable = stencil,
                              .z_enable = depth,
                              .z_write_enable = depth && state.depth_write,
                              .zfunc = to_hw(state.depth_compare),
                              .backface_enable = stencil,
                              .stencilfunc = to_hw(front.compare),
                              .stencilfunc_bf = to_hw(back.compare)});
    if (!stencil) return;
    stream.set(DbStencilControl{to_hw(front.fail), to_hw(front.pass), to_hw(front.depth_fail), to_hw(back.fail),
                                to_hw(back.pass), to_hw(back.depth_fail)});
    stream.set(DbStencilrefmask{front.reference, front.compare_mask, front.write_mask, 1}, 0);
    stream.set(DbStencilrefmask{back.reference, back.compare_mask, back.write_mask, 1}, 1);
}

void emit_blend(Stream& stream, const pipe::DrawState& state, const Targets& targets, const FragmentInterface& shader) {
    const pipe::Blend& blend = state.blend;
    uint32_t written = targets.colors & shader.targets;
    if (is_dual_source(blend, targets)) {
        // The hardware hangs if a source is missing, where GL leaves the result open.
        written &= (shader.targets & 2) ? 1 : 0;
        stream.set(CbBlendControl{.enable = true}, 1);
    }

    uint32_t channels = 0;
    pipe::LogicOp logic_op = pipe::LogicOp::copy;
    bool any_blends = false;
    for (const unsigned i : SetBits(written)) {
        const pipe::TargetBlend& target = blend.targets[i];
        const bool logical = targets.logical >> i & 1, blended = blends(blend, targets, i);
        channels |= uint32_t{target.write_mask} << 4 * i;
        if (logical) logic_op = target.logic_op;
        any_blends |= blended;
        stream.set(blended ? blend_control(target)
                           : CbBlendControl{.disable_rop3 = !logical && target.logic_op != pipe::LogicOp::copy},
                   i);
    }
    stream.set(CbTargetMask{channels});
    stream.set(CbColorControl{
        .disable_dual_quad = true, .mode = channels ? ColorMode::normal : ColorMode::disable, .rop3 = to_hw(logic_op)});
    if (!any_blends) return;
    for (uint32_t c = 0; c < blend.constant.size(); ++c) stream.set(CbBlendConstant{blend.constant[c]}, c);
}

void emit_multisampling(Stream& stream, const pipe::DrawState& state, const Targets& targets,
                        const FragmentInterface& shader) {
    const bool multisampled = is_multisampled(state.rasterizer, targets);
    const uint32_t samples_log2 = multisampled ? targets.samples_log2 : 0;
    stream.set(PaScAaConfig{.msaa_num_samples = samples_log2,
                            .max_sample_dist = multisampled ? 6U : 0U,
                            .msaa_exposed_samples = samples_log2});
    stream.set(DbEqaa{.max_anchor_samples = targets.samples_log2,
                      .ps_iter_samples = shader.per_sample ? samples_log2 : 0,
                      .mask_export_num_samples = samples_log2,
                      .alpha_to_mask_num_samples = samples_log2,
                      .high_quality_intersections = true,
                      .incoherent_eqaa_reads = true,
                      .static_anchor_associations = true});
    stream.set(PaScModeCntl1{.walk_size = targets.linear,
                             .walk_align8_prim_fits_st = true,
                             .walk_fence_enable = !targets.linear,
                             .walk_fence_size = 3,
                             .supertile_walk_order_enable = true,
                             .tile_walk_order_enable = true,
                             .ps_iter_sample = shader.per_sample,
                             .multi_shader_engine_prim_discard_enable = true,
                             .force_eov_cntdwn_enable = true,
                             .force_eov_rez_enable = true,
                             .out_of_order_water_mark = 7});
    const uint32_t mask = multisampled ? state.blend.sample_mask : ~0U;
    for (uint32_t row = 0; row < PaScAaMask::reg_count; ++row) stream.set(PaScAaMask{mask, mask}, row);
    // The offsets dither over a quad.
    stream.set(DbAlphaToMask{uses_alpha_to_coverage(state, targets) && (shader.targets & 1), 3, 1, 0, 2, true});
}

}  // namespace tepui::radeonsi
