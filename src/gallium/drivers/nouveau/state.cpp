#include "gallium/drivers/nouveau/state.h"

#include <algorithm>
#include <cmath>

#include "gallium/drivers/nouveau/formats.h"
#include "gallium/drivers/nouveau/surface.h"
#include "util/arithmetic.h"

namespace tepui::nouveau {
namespace {

using pipe::BlendFactor;

constexpr uint32_t outputs_in_order = 076543210, first_logic_op = 0x1500;

nv::Comparison to_hw(pipe::Compare compare) {
    return static_cast<nv::Comparison>(static_cast<uint32_t>(nv::Comparison::never) + static_cast<uint32_t>(compare));
}

nv::StencilOp to_hw(pipe::StencilOp op) {
    using enum nv::StencilOp;
    return std::array{
        keep, zero, replace, increment, decrement, invert, increment_wrap, decrement_wrap}[static_cast<size_t>(op)];
}

nv::BlendOp to_hw(pipe::BlendOp op) {
    using enum nv::BlendOp;
    return std::array{add, subtract, reverse_subtract, min, max}[static_cast<size_t>(op)];
}

// A target that is `opaque` may be stored with an alpha that is not one.
nv::BlendFactor to_hw(BlendFactor factor, bool opaque) {
    using enum nv::BlendFactor;
    if (factor == BlendFactor::src_alpha_saturate) return opaque ? zero : src_alpha_saturate;
    if (opaque && factor == BlendFactor::dst_alpha) return one;
    if (opaque && factor == BlendFactor::one_minus_dst_alpha) return zero;
    // The complement of each follows it.
    constexpr nv::BlendFactor evens[] = {zero,           src_color,      src_alpha,  dst_color, dst_alpha,
                                         constant_color, constant_alpha, src1_color, src1_alpha};
    const auto number = static_cast<uint32_t>(factor);
    return static_cast<nv::BlendFactor>(static_cast<uint32_t>(evens[number / 2]) + number % 2);
}

nv::Fill to_hw(pipe::FillMode mode) {
    return std::array{nv::Fill::fill, nv::Fill::line, nv::Fill::point}[static_cast<size_t>(mode)];
}

nv::ColorTarget color_target(drm::Batch& batch, const pipe::Attachment& image, uint32_t layers) {
    if (!image.texture) return {.width = 64, .layers = layers};
    const Texture& texture = own(*image.texture);
    const Level& level = texture.surface.levels[image.level];
    const uint64_t address = batch.use(texture.memory, drm::Use::write) + level.offset;
    if (texture.is_pitch())
        return {.address = address,
                .width = static_cast<uint32_t>(texture.row_stride),
                .height = texture.desc().height,
                .format = color_format(image.format),
                .is_pitch = true,
                .layers = 1};
    return {.address = address,
            .width = level.width,
            .height = level.height,
            .format = color_format(image.format),
            .block_height = level.block_height,
            .block_depth = level.block_depth,
            .is_3d = texture.is_volume(),
            .layers = image.first_layer + layers,
            .array_pitch = texture.is_volume() ? 0 : texture.surface.layer_stride,
            .first_layer = image.first_layer};
}

void emit_depth_target(Stream& stream, drm::Batch& batch, const pipe::Attachment& image, uint32_t layers) {
    stream.set(nv::ZtSelect{image.texture != nullptr});
    if (!image.texture) return;
    const Texture& texture = own(*image.texture);
    const Level& level = texture.surface.levels[image.level];
    stream.set(nv::Zt{batch.use(texture.memory, drm::Use::write) + level.offset, depth_format(texture.desc().format),
                      level.block_height, texture.surface.layer_stride});
    stream.set(nv::ZtSize{level.width, level.height, image.first_layer + layers, texture.desc().depth == 1});
    stream.set(nv::ZtLayer{image.first_layer});
}

// Each byte is a position, and the sixteen repeat over neighbouring pixels.
uint32_t packed_sample_positions(uint32_t samples) {
    uint32_t packed = 0;
    for (uint32_t i = 0; i < sample_count; ++i)
        packed |= (samples > 1 ? sample_locations[i][0] | sample_locations[i][1] << 4 : 0x88) << 8 * i;
    return packed;
}

// The pixels whose centres a viewport has, along one axis: the first, and how many.
std::array<uint32_t, 2> pixels_within(float start, float length) {
    const auto pixel = [](float edge) {
        return static_cast<uint32_t>(std::clamp(std::ceil(edge - 0.5F), 0.0F, 32767.0F));
    };
    const uint32_t first = pixel(std::min(start, start + length));
    return {first, pixel(std::max(start, start + length)) - first};
}

}  // namespace

bool is_dual_source(const pipe::Blend& blend) {
    const pipe::TargetBlend& first = blend.targets[0];
    return first.enabled &&
           std::ranges::any_of(
               std::array{first.rgb.source, first.rgb.destination, first.alpha.source, first.alpha.destination},
               [](BlendFactor f) { return f >= BlendFactor::src1_color && f <= BlendFactor::one_minus_src1_alpha; });
}

nv::Scissor clipped(const pipe::Rect& rect, const pipe::Framebuffer& framebuffer) {
    const auto within = [](int64_t value, uint32_t size) {
        return static_cast<uint32_t>(std::clamp<int64_t>(value, 0, size));
    };
    return {within(rect.x, framebuffer.width), within(int64_t{rect.x} + rect.width, framebuffer.width),
            within(rect.y, framebuffer.height), within(int64_t{rect.y} + rect.height, framebuffer.height)};
}

void emit_framebuffer(Stream& stream, drm::Batch& batch, const pipe::Framebuffer& framebuffer, const Chip& chip) {
    // Alpha to coverage needs a first target, even if it is disabled.
    uint32_t count = ir::max_color_targets;
    while (count > 1 && !framebuffer.colors[count - 1].texture) --count;
    for (uint32_t i = 0; i < count; ++i) stream.set(color_target(batch, framebuffer.colors[i], framebuffer.layers), i);
    stream.set(nv::CtSelect{count, outputs_in_order});
    emit_depth_target(stream, batch, framebuffer.depth.texture ? framebuffer.depth : framebuffer.stencil,
                      framebuffer.layers);
    stream.set(nv::SurfaceClip{.width = framebuffer.width, .height = framebuffer.height});
    stream.set(nv::AntiAlias{sample_mode(framebuffer.samples)});
    for (uint32_t i = 0; i < nv::AntiAliasSamplePositions::reg_count && chip.is_second_generation(); ++i)
        stream.set(nv::AntiAliasSamplePositions{packed_sample_positions(framebuffer.samples)}, i);
}

void emit_rasterizer(Stream& stream, const pipe::Rasterizer& rasterizer, const Shader& last_vertex_stage) {
    stream.set(nv::RasterEnable{!rasterizer.discard});
    stream.set(nv::ProvokingVertex{!rasterizer.provoking_first});
    stream.set(nv::UserClipEnable{last_vertex_stage.clip_distances});
    stream.set(nv::RtLayer{.from_shader = last_vertex_stage.layer});
    stream.set(nv::ViewportClipControl{
        .guardband_z = 1,
        .clamp_min_z = rasterizer.depth_clamp,
        .clamp_max_z = rasterizer.depth_clamp,
        .geometry_clip = rasterizer.depth_clamp ? nv::GeometryClip::frustum_xy : nv::GeometryClip::w_zero});

    // The hardware's y points down.
    stream.set(nv::FrontFace{rasterizer.front_is_ccw ? nv::Winding::clockwise : nv::Winding::counterclockwise});
    stream.set(nv::Cull{rasterizer.cull_front || rasterizer.cull_back});
    stream.set(nv::CullFace{!rasterizer.cull_front ? nv::Faces::back
                            : rasterizer.cull_back ? nv::Faces::both
                                                   : nv::Faces::front});
    stream.set(nv::PolygonMode{to_hw(rasterizer.fill_front)}, 0);
    stream.set(nv::PolygonMode{to_hw(rasterizer.fill_back)}, 1);
    const std::array offsets{rasterizer.offset_point, rasterizer.offset_line, rasterizer.offset_fill};
    for (unsigned i = 0; i < offsets.size(); ++i) stream.set(nv::PolyOffset{offsets[i]}, i);
    stream.set(nv::SlopeScaleDepthBias{rasterizer.offset_factor});
    stream.set(nv::DepthBias{2 * rasterizer.offset_units});  // one step of the format might be lost to rounding

    stream.set(nv::LineWidth{rasterizer.line_width});
    stream.set(nv::AliasedLineWidth{rasterizer.line_width});
    stream.set(nv::LineStipple{rasterizer.line_stipple != 0xffff});
    stream.set(nv::LineStippleParameters{rasterizer.line_stipple_factor - 1U, rasterizer.line_stipple});
    stream.set(nv::AttributePointSize{last_vertex_stage.point_size});
    stream.set(nv::PointSize{rasterizer.point_size});
    stream.set(nv::PointSpriteSelect{.origin_top = !rasterizer.point_coord_y_down});
}

void emit_viewport(Stream& stream, const pipe::DrawState& state, const pipe::Framebuffer& framebuffer) {
    const auto [x, y, width, height, near, far] = state.viewport;
    stream.set(nv::Viewport{width / 2, height / 2, (far - near) / 2, x + width / 2, y + height / 2, (near + far) / 2});
    const auto across = pixels_within(x, width), down = pixels_within(y, height);
    stream.set(nv::ViewportClip{across[0], across[1], down[0], down[1]});
    stream.set(nv::ViewportClipZ{std::min(near, far), std::max(near, far)});
    stream.set(clipped(state.scissor, framebuffer));
}

void emit_depth_stencil(Stream& stream, const pipe::DepthStencil& state, const pipe::Framebuffer& framebuffer) {
    const bool depth = state.depth_test && framebuffer.depth.texture,
               stencil = state.stencil_test && framebuffer.stencil.texture;
    stream.set(nv::DepthTest{depth});
    stream.set(nv::DepthWrite{depth && state.depth_write});
    stream.set(nv::DepthFunc{to_hw(state.depth_compare)});
    stream.set(nv::StencilTest{stencil});
    if (!stencil) return;
    const pipe::StencilFace &front = state.front, &back = state.back;
    stream.set(nv::StencilOps{to_hw(front.fail), to_hw(front.depth_fail), to_hw(front.pass), to_hw(front.compare)});
    stream.set(nv::StencilFuncRef{front.reference});
    stream.set(nv::StencilMasks{.compare = front.compare_mask, .write = front.write_mask});
    stream.set(nv::BackStencilOps{to_hw(back.fail), to_hw(back.depth_fail), to_hw(back.pass), to_hw(back.compare)});
    stream.set(nv::BackStencilFuncRef{back.reference});
    stream.set(nv::BackStencilMasks{.write = back.write_mask, .compare = back.compare_mask});
}

void emit_blend(Stream& stream, const pipe::DrawState& state, const pipe::Framebuffer& framebuffer,
                const nv50::FragmentInfo& shader) {
    const pipe::Blend& blend = state.blend;
    const bool multisampled = is_multisampled(state, framebuffer);
    stream.set(nv::AntiAliasEnable{multisampled});
    stream.set(nv::AntiAliasAlphaControl{multisampled && blend.alpha_to_coverage, multisampled && blend.alpha_to_one});
    stream.set(shader.per_sample ? nv::HybridAntiAliasControl{sample_count, true} : nv::HybridAntiAliasControl{1});
    for (unsigned i = 0; i < nv::SampleMask::reg_count; ++i)
        stream.set(nv::SampleMask{multisampled ? blend.sample_mask : ~0U}, i);
    stream.set(nv::BlendConst{blend.constant[0], blend.constant[1], blend.constant[2], blend.constant[3]});

    // The hardware has one logic operation for all targets.
    pipe::LogicOp logic = pipe::LogicOp::copy;
    const uint32_t written = shader.targets & (is_dual_source(blend) ? 1 : 0xff);
    for (unsigned i = 0; i < ir::max_color_targets; ++i) {
        if (!framebuffer.colors[i].texture) continue;
        const pipe::TargetBlend& target = blend.targets[i];
        const FormatInfo& format = format_info(framebuffer.colors[i].format);
        const std::bitset<4> mask = written >> i & 1 ? target.write_mask : 0;
        stream.set(nv::CtWrite{mask[0], mask[1], mask[2], mask[3]}, i);
        if (target.logic_op != pipe::LogicOp::copy && format.kind() != ChannelKind::floating && !format.srgb)
            logic = target.logic_op;
        const bool blends = target.enabled && target.logic_op == pipe::LogicOp::copy && !format.is_integer();
        stream.set(nv::Blend{blends}, i);
        if (!blends) continue;
        const bool opaque = !format.channels[3];
        stream.set(nv::BlendPerTarget{to_hw(target.rgb.op), to_hw(target.rgb.source, opaque),
                                      to_hw(target.rgb.destination, opaque), to_hw(target.alpha.op),
                                      to_hw(target.alpha.source, opaque), to_hw(target.alpha.destination, opaque)},
                   i);
    }
    stream.set(nv::LogicOp{logic != pipe::LogicOp::copy});
    stream.set(nv::LogicOpFunc{first_logic_op + static_cast<uint32_t>(logic)});
}

}  // namespace tepui::nouveau
