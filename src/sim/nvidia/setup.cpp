#include "sim/nvidia/setup.h"

#include <algorithm>
#include <cmath>

namespace tepui::sim::nvidia {
namespace {

// A byte has y and x in sixteenths. GM107 has no other positions; they are those that Mesa 25.0 tells applications.
constexpr std::array<uint8_t, 8> fixed_positions[] = {
    {0x88}, {0x44, 0xcc}, {0x26, 0x6e, 0xa2, 0xea}, {0x71, 0x35, 0xd3, 0xb7, 0x59, 0x1f, 0xfb, 0x9d}};

RasterState read_samples(const Machine& machine) {
    const MethodState& methods = machine.methods;
    RasterState state;
    const nv::SampleMode mode = methods.get<nv::AntiAlias>().samples;
    if (!methods.enabled<nv::AntiAliasEnable>()) return state;
    state.samples = SampleGrid(mode).count();
    const auto programmed = [&](unsigned i) {
        return methods.get<nv::AntiAliasSamplePositions>(i / 4).value >> i % 4 * 8 & 255;
    };
    for (unsigned i = 0; i < 16; ++i) {
        const unsigned sample = i % state.samples;
        uint32_t position = fixed_positions[static_cast<unsigned>(mode)][sample];
        if (machine.chip.is_second_generation()) {
            position = programmed(i);
            if (position != programmed(sample)) fault("sample positions that differ among pixels are not simulated");
        }
        state.sample_positions[sample] = {static_cast<float>(position & 15) / 16,
                                          static_cast<float>(position >> 4) / 16};
    }
    return state;
}

DepthOffset read_offset(const MethodState& methods, FillMode fill) {
    if (!methods.enabled<nv::PolyOffset>(static_cast<unsigned>(fill))) return {};
    const int bits = methods.enabled<nv::ZtSelect>() ? DepthLayout::of(methods.get<nv::Zt>().format).depth_bits : 24;
    return {methods.get<nv::SlopeScaleDepthBias>().value,
            std::ldexp(methods.get<nv::DepthBias>().value, bits == 32 ? 0 : -bits),
            methods.get<nv::DepthBiasClamp>().value, bits == 32};
}

}  // namespace

Setup::Setup(Machine& machine, const Vertices& vertices)
    : machine_(machine),
      methods_(machine.methods),
      vertices_(vertices),
      provoking_last_(methods_.get<nv::ProvokingVertex>().last),
      layer_(methods_.get<nv::RtLayer>()),
      state_(read_samples(machine)),
      pixels_(machine, state_, vertices),
      rasterizer_(state_, pixels_) {
    refuse_unknown_modes();
    if (!methods_.enabled<nv::AttributePointSize>()) point_size_ = methods_.get<nv::PointSize>().value;

    const auto clipping = methods_.get<nv::ViewportClipControl>();
    state_.clip_near = !clipping.clamp_min_z;
    state_.clip_far = !clipping.clamp_max_z;
    state_.depth_from_zero = methods_.get<nv::ViewportZClip>().from_zero;
    for (const unsigned plane : SetBits(methods_.get<nv::UserClipEnable>().planes)) {
        const bool culls = methods_.get<nv::UserClipOp>().culls >> 4 * plane & 1;
        (culls ? state_.cull_distances : state_.clip_distances) |= 1U << plane;
    }
    read_faces();
    read_lines();
}

void Setup::refuse_unknown_modes() const {
    const auto expect_zero = [&]<class Register>(const Register&) {
        if (methods_.get<Register>().pack() != Register{}.pack())
            fault("{} is simulated only as 0", Register::layout_name);
    };
    expect_zero(nv::WindowOffset{});
    expect_zero(nv::WindowOrigin{});
    expect_zero(nv::ClipIdTest{});
    expect_zero(nv::CoverageSamples{});
    expect_zero(nv::PointCenterMode{});
    if (!machine_.chip.is_second_generation()) return;
    expect_zero(nv::FillViaTriangle{});
    expect_zero(nv::ConservativeRaster{});
    expect_zero(nv::OffsetRenderTargetIndex{});
}

void Setup::read_faces() {
    const auto culled = methods_.enabled<nv::Cull>() ? std::optional(methods_.get<nv::CullFace>().faces) : std::nullopt;
    const auto face = [&](unsigned index, nv::Faces other) {
        const nv::Fill mode = methods_.get<nv::PolygonMode>(index).mode;
        if (mode < nv::Fill::point || mode > nv::Fill::fill) fault("POLYGON_MODE[{}] is invalid", index);
        const auto fill = static_cast<FillMode>(static_cast<uint32_t>(mode) & 3);
        return RasterState::Face{culled && culled != other, fill, read_offset(methods_, fill)};
    };
    state_.front_is_positive = methods_.get<nv::FrontFace>().winding == nv::Winding::clockwise;
    state_.front = face(0, nv::Faces::back);
    state_.back = face(1, nv::Faces::front);
}

void Setup::read_lines() {
    state_.rectangular_lines = methods_.enabled<nv::AntiAliasEnable>() || methods_.enabled<nv::AntiAliasedLine>();
    state_.line_width = !state_.rectangular_lines && methods_.enabled<nv::AliasedLineWidthEnable>()
                            ? std::max(std::round(methods_.get<nv::AliasedLineWidth>().value), 1.0F)
                            : methods_.get<nv::LineWidth>().value;
    if (!methods_.enabled<nv::LineStipple>()) return;
    const auto stipple = methods_.get<nv::LineStippleParameters>();
    state_.stipple_pattern = stipple.pattern;
    state_.stipple_factor = stipple.factor_minus_one + 1;
}

void Setup::select_viewport(unsigned index) {
    viewport_ = index;
    if (methods_.enabled<nv::ViewportScaleOffset>()) {
        const auto viewport = methods_.get<nv::Viewport>(index);
        state_.scale = {viewport.scale_x, viewport.scale_y, viewport.scale_z};
        state_.translate = {viewport.offset_x, viewport.offset_y, viewport.offset_z};
    } else {
        state_.translate = {};
    }
    for (unsigned axis = 0; axis < 2 && methods_.get<nv::ViewportPixel>().center_at_integers; ++axis)
        state_.translate[axis] += 0.5F;
    if (machine_.chip.is_second_generation() &&
        methods_.get<nv::ViewportSwizzle>(index).pack() != nv::ViewportSwizzle{0, 2, 4, 6}.pack())
        fault("a viewport's swizzle is not simulated");

    Rectangle area = surface_clip(methods_);
    const auto clip = methods_.get<nv::ViewportClip>(index);
    area.narrow(clip.x, clip.y, clip.x + clip.width, clip.y + clip.height);
    if (methods_.enabled<nv::ScissorEnable>(index)) {
        const auto scissor = methods_.get<nv::Scissor>(index);
        area.narrow(scissor.left, scissor.top, scissor.right, scissor.bottom);
    }
    state_.left = area.left;
    state_.top = area.top;
    state_.right = area.right;
    state_.bottom = area.bottom;
    const auto range = methods_.get<nv::ViewportClipControl>().z_from_zero_to_one
                           ? nv::ViewportClipZ{0, 1}
                           : methods_.get<nv::ViewportClipZ>(index);
    depth_range_ = {range.min, range.max};
}

Vertex Setup::read_vertex(uint32_t index) const {
    Vertex vertex{.point_size = point_size_.value_or(vertices_.real(index, attribute::point_size))};
    vertex.point_size = std::clamp(vertex.point_size, 1.0F, 2048.0F);
    for (unsigned i = 0; i < 4; ++i) vertex.position[i] = vertices_.real(index, attribute::position + 4 * i);
    for (const unsigned i : SetBits(state_.clip_distances | state_.cull_distances))
        vertex.distances[i] = vertices_.real(index, attribute::distances + 4 * i);
    return vertex;
}

void Setup::draw(const Primitive& primitive, uint32_t id) {
    std::array<Vertex, 3> corners;
    std::array<uint32_t, 3> indices{};
    for (unsigned i = 0; i < 3; ++i) indices[i] = primitive.vertices[i < primitive.count ? i : 0];
    for (unsigned i = 0; i < primitive.count; ++i) {
        corners[i] = read_vertex(indices[i]);
        corners[i].edge = primitive.edges >> i & 1;
    }
    const uint32_t provoking = indices[provoking_last_ ? primitive.count - 1 : 0];
    const unsigned viewport = vertices_.get(provoking, attribute::viewport) % nv::Viewport::reg_count;
    if (viewport != viewport_) select_viewport(viewport);
    if (!primitive.continues && !primitive.second_half) rasterizer_.restart_stipple();

    ++machine_.counters.clipper_invocations;
    const uint32_t layer = layer_.from_shader ? vertices_.get(provoking, attribute::layer) & 0xffff : layer_.layer;
    if (!pixels_.begin_primitive({indices, provoking, id, layer, depth_range_})) return;
    machine_.counters.clipper_primitives += rasterizer_.draw(std::span(corners).first(primitive.count));
}

}  // namespace tepui::sim::nvidia
