#include "gallium/drivers/freedreno/state.h"

#include <algorithm>
#include <cmath>

#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

using pipe::Aspects;
using Factor = pipe::BlendFactor;

constexpr int64_t max_extent = 1 << 14;

// The pipe interface and the hardware have these in one order.
Compare to_hw(pipe::Compare compare) { return static_cast<Compare>(compare); }
StencilOp to_hw(pipe::StencilOp op) { return static_cast<StencilOp>(op); }
BlendOp to_hw(pipe::BlendOp op) { return static_cast<BlendOp>(op); }

// The same truth table, from its other end.
LogicOp to_hw(pipe::LogicOp op) {
    const auto bits = static_cast<uint32_t>(op);
    return static_cast<LogicOp>((bits & 1) << 3 | (bits & 2) << 1 | (bits & 4) >> 1 | (bits & 8) >> 3);
}

// The hardware would read a format's padding as its alpha.
BlendFactor to_hw(Factor factor, bool has_alpha) {
    if (!has_alpha && factor == Factor::dst_alpha) return BlendFactor::one;
    if (!has_alpha && factor == Factor::one_minus_dst_alpha) return BlendFactor::zero;
    if (factor == Factor::src_alpha_saturate) return has_alpha ? BlendFactor::src_alpha_saturate : BlendFactor::zero;
    const auto from = [&](Factor first, BlendFactor base) {
        return static_cast<BlendFactor>(static_cast<int>(base) + static_cast<int>(factor) - static_cast<int>(first));
    };
    return factor >= Factor::src1_color  ? from(Factor::src1_color, BlendFactor::src1_color)
           : factor >= Factor::src_color ? from(Factor::src_color, BlendFactor::src_color)
                                         : from(Factor::zero, BlendFactor::zero);
}

uint32_t to_fixed(float value, float highest, uint32_t fraction_bits) {
    return static_cast<uint32_t>(std::min(std::max(1.0F, value), highest) * static_cast<float>(1U << fraction_bits));
}

// Inclusive corners, as both scissors have them. An empty one ends before it starts.
std::array<uint32_t, 2> scissor_of(int64_t left, int64_t bottom, int64_t right, int64_t top) {
    const auto limit = [](int64_t value) { return static_cast<uint32_t>(std::clamp<int64_t>(value, 0, max_extent)); };
    if (limit(left) >= limit(right) || limit(bottom) >= limit(top)) return {GrasScScreenScissorTl{1, 1}.pack(), 0};
    return {GrasScScreenScissorTl{limit(left), limit(bottom)}.pack(),
            GrasScScreenScissorBr{limit(right) - 1, limit(top) - 1}.pack()};
}

// How many times the viewport fits the rasteriser's range, as a float with 3 bits of exponent and 6 of mantissa.
uint32_t guard_band(float center, float half_size) {
    const float times = (32767 - std::abs(center)) / half_size;
    if (!(times < 256)) return 0x1ff;
    return (std::bit_cast<uint32_t>(std::max(times, 1.0F)) - std::bit_cast<uint32_t>(1.0F)) >> 17;
}

bool uses_second_source(Factor factor) {
    return factor >= Factor::src1_color && factor <= Factor::one_minus_src1_alpha;
}

}  // namespace

void emit_rasterizer(Writer& out, const pipe::Rasterizer& rasterizer, const Targets& targets) {
    const pipe::FillMode fill = rasterizer.cull_front ? rasterizer.fill_back : rasterizer.fill_front;
    const auto [mode, offset] = fill == pipe::FillMode::fill ? std::pair(PolygonMode::triangles, rasterizer.offset_fill)
                                : fill == pipe::FillMode::line
                                    ? std::pair(PolygonMode::lines, rasterizer.offset_line)
                                    : std::pair(PolygonMode::points, rasterizer.offset_point);
    const bool multisample = is_multisampled(rasterizer, targets);
    const uint32_t point_size = to_fixed(rasterizer.point_size, max_point_size, 4);
    const float line_width = multisample ? rasterizer.line_width : std::round(rasterizer.line_width);
    out.set(GrasClCntl{.znear_clip_disable = rasterizer.depth_clamp,
                       .zfar_clip_disable = rasterizer.depth_clamp,
                       .z_clamp_enable = rasterizer.depth_clamp,
                       .vp_clip_code_ignore = true},
            // The hardware judges the winding with y pointing down.
            GrasSuCntl{.cull_front = rasterizer.cull_front,
                       .cull_back = rasterizer.cull_back,
                       .front_cw = rasterizer.front_is_ccw,
                       .line_half_width = to_fixed(line_width, 127, 1),
                       .poly_offset = offset,
                       .line_mode = multisample ? LineMode::rectangular : LineMode::bresenham},
            rasterizer.program_point_size
                ? GrasSuPointMinmax{to_fixed(1, 1, 4), to_fixed(max_point_size, max_point_size, 4)}
                : GrasSuPointMinmax{point_size, point_size},
            GrasSuPointSize{point_size}, GrasSuPolyOffsetScale{rasterizer.offset_factor},
            GrasSuPolyOffsetOffset{rasterizer.offset_units}, GrasSuPolyOffsetOffsetClamp{});
    const Samples samples = sample_code(targets.samples);
    out.set(GrasScDestMsaaCntl{samples, !multisample}, RbDestMsaaCntl{samples, !multisample}, VpcRastCntl{mode},
            PcDgenRastCntl{mode}, Tpl1DestMsaaCntl{samples, !multisample});
}

void emit_viewport(Writer& out, const pipe::DrawState& state) {
    const auto [x, y, width, height, near, far] = state.viewport;
    const float half_width = width / 2, half_height = height / 2;
    out.set(GrasClGuardbandClipAdj{guard_band(x + half_width, half_width), guard_band(y + half_height, half_height)},
            GrasClViewportXoffset{x + half_width}, GrasClViewportXscale{half_width},
            GrasClViewportYoffset{y + half_height}, GrasClViewportYscale{half_height},
            GrasClViewportZoffset{(far + near) / 2}, GrasClViewportZscale{(far - near) / 2});
    if (state.rasterizer.depth_clamp) {
        const float low = std::min(near, far), high = std::max(near, far);
        out.set(GrasClViewportZclampMin{low}, GrasClViewportZclampMax{high}, RbViewportZclampMin{low},
                RbViewportZclampMax{high});
    }
    // Within the guard band, a scissor does the work of clipping.
    const auto whole = [](float value) { return static_cast<int64_t>(value); };
    out.set_all(GrasScViewportScissorTl::reg, scissor_of(whole(x), whole(y), whole(x + width), whole(y + height)));
    // Discarding any earlier would also hide primitives from their query.
    const pipe::Rect rect = state.rasterizer.discard ? pipe::Rect{} : state.scissor;
    out.set_all(GrasScScreenScissorTl::reg,
                scissor_of(rect.x, rect.y, int64_t{rect.x} + rect.width, int64_t{rect.y} + rect.height));
}

uint32_t tested_aspects(const pipe::DepthStencil& state, const Targets& targets) {
    return ((state.depth_test ? +Aspects::depth : 0) | (state.stencil_test ? +Aspects::stencil : 0)) & targets.attached;
}

void emit_depth_stencil(Writer& out, const pipe::DrawState& state, const Targets& targets) {
    const pipe::DepthStencil& tests = state.depth_stencil;
    const uint32_t tested = tested_aspects(tests, targets);
    const bool depth = (tested & Aspects::depth) != 0, stencil = (tested & Aspects::stencil) != 0;
    const pipe::StencilFace &front = tests.front, &back = tests.back;
    out.set(GrasSuDepthCntl{depth}, GrasSuStencilCntl{stencil},
            RbDepthCntl{.z_test_enable = depth,
                        .z_write_enable = depth && tests.depth_write,
                        .zfunc = to_hw(tests.depth_compare),
                        .z_clamp_enable = state.rasterizer.depth_clamp,
                        .z_read_enable = depth},
            RbStencilCntl{stencil, stencil, stencil, to_hw(front.compare), to_hw(front.fail), to_hw(front.pass),
                          to_hw(front.depth_fail), to_hw(back.compare), to_hw(back.fail), to_hw(back.pass),
                          to_hw(back.depth_fail)},
            RbStencilRefCntl{front.reference, back.reference}, RbStencilMask{front.compare_mask, back.compare_mask},
            RbStencilWriteMask{front.write_mask, back.write_mask});
}

bool blends_two_sources(const pipe::Blend& blend, const Targets& targets) {
    const pipe::TargetBlend& first = blend.targets[0];
    return first.enabled && targets.colors() == 1 && first.logic_op == pipe::LogicOp::copy &&
           (uses_second_source(first.rgb.source) || uses_second_source(first.rgb.destination) ||
            uses_second_source(first.alpha.source) || uses_second_source(first.alpha.destination));
}

void emit_blend(Writer& out, const pipe::DrawState& state, const Targets& targets) {
    const pipe::Blend& blend = state.blend;
    uint32_t reading = 0;
    for (uint32_t i = 0; needed_colors(state, targets) >> i; ++i) {
        if (!(targets.colors() >> i & 1)) {
            out.set_at(i, RbMrtControl{}, RbMrtBlendControl{});
            continue;
        }
        const pipe::TargetBlend& target = blend.targets[i];
        const FormatInfo& format = format_info(targets.color_formats[i]);
        const bool has_op = target.logic_op != pipe::LogicOp::copy;
        const bool logic = has_op && format.kind() != ChannelKind::floating && !format.srgb;
        const bool blends = target.enabled && !has_op && !format.is_integer();
        reading |= uint32_t{logic || blends} << i;
        const auto factor = [&](Factor which) { return to_hw(which, static_cast<bool>(format.channels[3])); };
        out.set_at(
            i, RbMrtControl{blends, blends, logic, logic ? to_hw(target.logic_op) : LogicOp::copy, target.write_mask},
            RbMrtBlendControl{factor(target.rgb.source), to_hw(target.rgb.op), factor(target.rgb.destination),
                              factor(target.alpha.source), to_hw(target.alpha.op), factor(target.alpha.destination)});
    }
    const bool multisample = is_multisampled(state.rasterizer, targets), dual = blends_two_sources(blend, targets);
    const bool alpha_to_coverage = multisample && blend.alpha_to_coverage;
    out.set(RbBlendConstantRedFp32{blend.constant[0]}, RbBlendConstantGreenFp32{blend.constant[1]},
            RbBlendConstantBlueFp32{blend.constant[2]}, RbBlendConstantAlphaFp32{blend.constant[3]},
            RbBlendCntl{reading, true, dual, alpha_to_coverage, multisample && blend.alpha_to_one,
                        multisample ? blend.sample_mask : ~0U},
            SpBlendCntl{reading, true, dual, alpha_to_coverage});
}

void emit_fragment_outputs(Writer& out, const pipe::DrawState& state, const Targets& targets,
                           const ir3::FragmentInfo& fragment, bool tests_first, bool counting_samples) {
    const auto writes = [](uint8_t reg) { return reg != ir3::no_register; };
    const bool dual = blends_two_sources(state.blend, targets);
    const uint32_t colors = dual ? 0b11 : needed_colors(state, targets);
    uint32_t components = 0;
    for (const unsigned i : SetBits(colors))
        if (writes(fragment.colors[i])) components |= 0xfU << 4 * i;

    // An early test would write or count what the shader then drops.
    const uint32_t tested = tested_aspects(state.depth_stencil, targets);
    const bool drops = fragment.discards || writes(fragment.sample_mask) || state.blend.alpha_to_coverage;
    const bool leaves_trace = counting_samples || state.depth_stencil.depth_write || (tested & Aspects::stencil) != 0;
    const bool late = !(tested & Aspects::depth) || writes(fragment.depth) || writes(fragment.stencil) ||
                      fragment.writes_memory || (drops && leaves_trace);
    const ZMode mode = late && !tests_first ? ZMode::late : ZMode::early;

    const uint32_t count = std::bit_width(colors);
    out.set(GrasSuDepthPlaneCntl{mode},
            RbPsOutputCntl{dual, writes(fragment.depth), writes(fragment.sample_mask), writes(fragment.stencil)},
            RbPsMrtCntl{count}, RbPsOutputMask{components}, RbDepthPlaneCntl{mode}, SpPsOutputMask{components},
            SpPsMrtCntl{count});
}

}  // namespace tepui::freedreno
