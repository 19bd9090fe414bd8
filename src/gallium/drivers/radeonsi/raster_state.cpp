// From the clipper to the interpolators. Row 0 is GL's bottom row, so what the hardware calls the top is the bottom,
// and its windings are mirrored.
#include <algorithm>
#include <cmath>

#include "gallium/drivers/radeonsi/device.h"
#include "gallium/drivers/radeonsi/state.h"

namespace tepui::radeonsi {
namespace {

using namespace amd;

constexpr float max_coordinate = 32767;  // of QuantMode::fixed_16_8

// Half of a size, in 12.4 fixed point.
uint32_t half_size(float size) { return static_cast<uint32_t>(std::fmin(std::fmax(size, 0.0F), max_point_size) * 8); }

FillMode to_hw(pipe::FillMode mode) {
    constexpr FillMode modes[] = {FillMode::triangles, FillMode::lines, FillMode::points};
    return modes[static_cast<size_t>(mode)];
}

bool is_offset(const pipe::Rasterizer& state, pipe::FillMode mode) {
    const bool offsets[] = {state.offset_fill, state.offset_line, state.offset_point};
    return offsets[static_cast<size_t>(mode)];
}

bool draws_as(const pipe::Rasterizer& state, pipe::FillMode mode) {
    return (state.fill_front == mode && !state.cull_front) || (state.fill_back == mode && !state.cull_back);
}

// The slope counts sixteenths of a pixel, and the unit is a fraction of what the depth format resolves.
void emit_polygon_offset(Stream& stream, const pipe::Rasterizer& state, DepthFormat format) {
    const bool floating = format == DepthFormat::z32_float, narrow = format == DepthFormat::z16;
    const float scale = 16 * state.offset_factor;
    const float offset = state.offset_units * (floating ? 1.0F : narrow ? 4.0F : 2.0F);
    stream.set(PaSuPolyOffsetDbFmtCntl{floating ? -23 : narrow ? -16 : -24, floating});
    stream.set(PaSuPolyOffsetClamp{});
    stream.set(PaSuPolyOffsetFrontScale{scale});
    stream.set(PaSuPolyOffsetFrontOffset{offset});
    stream.set(PaSuPolyOffsetBackScale{scale});
    stream.set(PaSuPolyOffsetBackOffset{offset});
}

// How far a point or a line may reach beyond its vertices and still be drawn, in pixels.
float reach_of(const pipe::Rasterizer& state, ir::Primitive primitive) {
    using enum ir::Primitive;
    const bool is_line = primitive <= line_strip || primitive == lines_adjacency || primitive == line_strip_adjacency;
    if (primitive != points) return is_line ? state.line_width / 2 : 0;
    if (state.clip_points_by_center) return 0;
    return (state.program_point_size ? max_point_size : state.point_size) / 2;
}

// In units of half the viewport: where clipping starts, and where primitives are dropped.
std::pair<float, float> guard_band(float start, float size, float reach) {
    const float half = std::max(size, 1.0F) / 2;
    const float clip = std::max((max_coordinate - std::abs(start + half)) / half, 1.0F);
    return {clip, std::min(1 + reach / half, clip)};
}

// The part of [start, start + size) that is within the viewport's span and any surface.
std::pair<uint32_t, uint32_t> scissor_span(int64_t start, int64_t size, float view_start, float view_size) {
    const auto bound = [](double value) {
        return static_cast<uint32_t>(std::clamp<double>(value, 0, max_surface_size));
    };
    return {bound(std::max<double>(static_cast<double>(start), std::floor(view_start))),
            bound(std::min<double>(static_cast<double>(start + size), std::ceil(view_start + view_size)))};
}

}  // namespace

void emit_rasterizer(Stream& stream, const pipe::Rasterizer& state, const Targets& targets, const Chip& chip) {
    const bool multisampled = is_multisampled(state, targets);
    const bool outlines = draws_as(state, pipe::FillMode::line) || draws_as(state, pipe::FillMode::point);
    stream.set(PaClClipCntl{.dx_rasterization_kill = state.discard,
                            .dx_linear_attr_clip_ena = true,
                            .zclip_near_disable = state.depth_clamp,
                            .zclip_far_disable = state.depth_clamp});
    stream.set(PaSuScModeCntl{
        .cull_front = state.cull_front,
        .cull_back = state.cull_back,
        .face = state.front_is_ccw,
        .poly_mode = outlines,
        .polymode_front_ptype = to_hw(state.fill_front),
        .polymode_back_ptype = to_hw(state.fill_back),
        .poly_offset_front_enable = is_offset(state, state.fill_front),
        .poly_offset_back_enable = is_offset(state, state.fill_back),
        .poly_offset_para_enable = outlines && (state.offset_line || state.offset_point),
        .provoking_vtx_last = !state.provoking_first,
    });
    if (state.offset_fill || state.offset_line || state.offset_point) emit_polygon_offset(stream, state, targets.depth);

    const uint32_t point = half_size(state.point_size);
    stream.set(PaSuPointSize{point, point});
    stream.set(state.program_point_size ? PaSuPointMinmax{half_size(1), half_size(max_point_size)}
                                        : PaSuPointMinmax{point, point});
    stream.set(PaSuLineCntl{half_size(multisampled ? state.line_width : std::max(std::round(state.line_width), 1.0F))});
    stream.set(PaScLineCntl{.expand_line_width = multisampled,
                            .perpendicular_endcap_ena = multisampled && !is_stippled(state)});
    stream.set(PaScModeCntl0{.msaa_enable = multisampled,
                             .vport_scissor_enable = true,
                             .line_stipple_enable = is_stippled(state),
                             .alternate_rbs_per_tile = true});
    stream.set(PaSuSmallPrimFilterCntl{.small_prim_filter_enable =
                                           !chip.small_primitive_bug || multisampled || targets.samples_log2 == 0});
    stream.set(SpiInterpControl0{.flat_shade_ena = true,
                                 .pnt_sprite_ena = true,
                                 .pnt_sprite_ovrd_x = SpriteSelect::s,
                                 .pnt_sprite_ovrd_y = SpriteSelect::t,
                                 .pnt_sprite_ovrd_z = SpriteSelect::zero,
                                 .pnt_sprite_ovrd_w = SpriteSelect::one,
                                 .pnt_sprite_top_1 = state.point_coord_y_down});
}

void emit_primitive_state(Stream& stream, const pipe::DrawState& state, ir::Primitive primitive) {
    const pipe::Rasterizer& rasterizer = state.rasterizer;
    if (is_stippled(rasterizer)) {
        constexpr uint32_t each_line = 1, each_draw = 2;
        const bool separate = primitive == ir::Primitive::lines || primitive == ir::Primitive::lines_adjacency;
        stream.set(PaScLineStipple{.line_pattern = rasterizer.line_stipple,
                                   .repeat_count = rasterizer.line_stipple_factor - 1U,
                                   .auto_reset_cntl = separate ? each_line : each_draw});
    }

    const float reach = reach_of(rasterizer, primitive);
    const auto [clip_x, discard_x] = guard_band(state.viewport.x, state.viewport.width, reach);
    const auto [clip_y, discard_y] = guard_band(state.viewport.y, state.viewport.height, reach);
    // The hardware takes these four only together.
    const RegisterValue band[] = {value_of(PaClGbVertClipAdj{clip_y}), value_of(PaClGbVertDiscAdj{discard_y}),
                                  value_of(PaClGbHorzClipAdj{clip_x}), value_of(PaClGbHorzDiscAdj{discard_x})};
    if (std::ranges::all_of(band, [&](RegisterValue each) { return stream.holds(each); })) return;
    for (const RegisterValue& each : band) stream.rewrite(each);
}

void emit_viewport(Stream& stream, const pipe::DrawState& state) {
    const pipe::Viewport& view = state.viewport;
    stream.set(PaClVportXscale{view.width / 2});
    stream.set(PaClVportXoffset{view.x + view.width / 2});
    stream.set(PaClVportYscale{view.height / 2});
    stream.set(PaClVportYoffset{view.y + view.height / 2});
    stream.set(PaClVportZscale{(view.far - view.near) / 2});
    stream.set(PaClVportZoffset{(view.far + view.near) / 2});
    // Depth is always clamped to these, even what a shader writes.
    const bool clamp = state.rasterizer.depth_clamp;
    stream.set(PaScVportZmin{clamp ? std::min(view.near, view.far) : 0});
    stream.set(PaScVportZmax{clamp ? std::max(view.near, view.far) : 1});
}

// Primitives within the guard band are not clipped, so the scissor has to end them at the viewport.
void emit_scissor(Stream& stream, const pipe::DrawState& state, bool even_if_unchanged) {
    const auto [left, right] =
        scissor_span(state.scissor.x, state.scissor.width, state.viewport.x, state.viewport.width);
    const auto [top, bottom] =
        scissor_span(state.scissor.y, state.scissor.height, state.viewport.y, state.viewport.height);
    for (const RegisterValue corner :
         {value_of(PaScVportScissorTl{left, top, true}), value_of(PaScVportScissorBr{right, bottom})})
        if (even_if_unchanged || !stream.holds(corner)) stream.rewrite(corner);
}

void emit_varyings(Stream& stream, const aco::VertexExports& exports, const FragmentInterface& shader) {
    constexpr uint32_t use_default = 0x20;  // which is zero
    for (uint32_t i = 0; i < shader.input_count; ++i) {
        const aco::FragmentInput& input = shader.inputs[i];
        const uint32_t parameter = input.point_coordinate ? aco::not_exported : exports.parameter_of_group[input.group];
        const bool exported = parameter < use_default;
        stream.set(SpiPsInputCntl{.offset = exported ? parameter : use_default,
                                  .flat_shade = exported && input.flat,
                                  .pt_sprite_tex = input.point_coordinate},
                   i);
    }
}

}  // namespace tepui::radeonsi
