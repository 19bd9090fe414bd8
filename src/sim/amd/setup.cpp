#include "sim/amd/setup.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

// Registers hold half of a size, with four bits of fraction.
float whole_size(uint32_t half) { return static_cast<float>(half) / 8; }

RasterState read_samples(const RegisterFile& registers) {
    RasterState state;
    if (!registers.get<PaScModeCntl0>().msaa_enable) return state;
    const unsigned samples_log2 = registers.get<PaScAaConfig>().msaa_num_samples;
    if (samples_log2 > 4) fault("PA_SC_AA_CONFIG has more than 16 samples");
    state.samples = 1U << samples_log2;
    for (unsigned i = 0; i < state.samples && state.samples > 1; ++i) {
        const uint32_t word = registers.read(PaScAaSampleLocs::reg + i / 4);
        for (unsigned pixel = 1; pixel < 4; ++pixel)
            if (registers.read(PaScAaSampleLocs::reg + 4 * pixel + i / 4) != word)
                fault("sample locations that differ among a quad's pixels are not simulated");
        for (unsigned axis = 0; axis < 2; ++axis)
            state.sample_positions[i][axis] =
                0.5F + static_cast<float>(hw::get_signed_bits(&word, i % 4 * 8 + 4 * axis, 4)) / 16;
    }
    return state;
}

template <class TopLeft, class BottomRight>
void apply_scissor(const RegisterFile& registers, RasterState& state, unsigned index = 0) {
    const auto first = registers.get<TopLeft>(index);
    const auto last = registers.get<BottomRight>(index);
    state.left = std::max<int32_t>(state.left, first.x);
    state.top = std::max<int32_t>(state.top, first.y);
    state.right = std::min<int32_t>(state.right, last.x);
    state.bottom = std::min<int32_t>(state.bottom, last.y);
}

template <class Scale, class Offset>
DepthOffset read_offset(const RegisterFile& registers, bool enabled) {
    if (!enabled) return {};
    const auto format = registers.get<PaSuPolyOffsetDbFmtCntl>();
    // The scale is by the slope across a sixteenth of a pixel.
    return {registers.get<Scale>().value / 16,
            std::ldexp(registers.get<Offset>().value, format.neg_num_db_bits + (format.db_is_float_fmt ? 23 : 0)),
            registers.get<PaSuPolyOffsetClamp>().value, format.db_is_float_fmt};
}

}  // namespace

Setup::Setup(Machine& machine, unsigned position_count, bool rectangles)
    : machine_(machine),
      registers_(machine.registers),
      rectangles_(rectangles),
      provoking_last_(registers_.get<PaSuScModeCntl>().provoking_vtx_last),
      gives_w_(registers_.get<PaClVteCntl>().vtx_w0_fmt),
      outputs_(registers_.get<PaClVsOutCntl>()),
      discard_band_{registers_.get<PaClGbHorzDiscAdj>().value, registers_.get<PaClGbVertDiscAdj>().value},
      point_size_(whole_size(registers_.get<PaSuPointSize>().width)),
      least_point_(whole_size(registers_.get<PaSuPointMinmax>().min_size)),
      greatest_point_(whole_size(registers_.get<PaSuPointMinmax>().max_size)),
      state_(read_samples(registers_)),
      pixels_(machine, state_),
      rasterizer_(state_, pixels_) {
    if (position_count <
        1U + outputs_.vs_out_misc_vec_ena + outputs_.vs_out_ccdist0_vec_ena + outputs_.vs_out_ccdist1_vec_ena)
        hang("PA_CL_VS_OUT_CNTL expects more positions than the {} of SPI_SHADER_POS_FORMAT", position_count);
    if (!outputs_.vs_out_misc_vec_ena)
        outputs_.use_vtx_point_size = outputs_.use_vtx_edge_flag = outputs_.use_vtx_render_target_indx =
            outputs_.use_vtx_viewport_indx = false;
    if (registers_.read(PaScWindowOffset::reg) != 0) fault("a window offset is not simulated");

    const auto clipping = registers_.get<PaClClipCntl>();
    state_.clip = !clipping.clip_disable && !rectangles;
    state_.clip_near = !clipping.zclip_near_disable;
    state_.clip_far = !clipping.zclip_far_disable;
    state_.depth_from_zero = clipping.dx_clip_space_def;
    state_.divide_by_w = !registers_.get<PaClVteCntl>().vtx_xy_fmt;
    const unsigned exported = 0x0f * outputs_.vs_out_ccdist0_vec_ena | 0xf0 * outputs_.vs_out_ccdist1_vec_ena;
    state_.clip_distances = outputs_.clip_dist_ena & exported;
    state_.cull_distances = outputs_.cull_dist_ena & exported;
    if (clipping.ucp_ena && state_.clip_distances) fault("user planes together with clip distances are not simulated");
    for (const unsigned plane : SetBits(clipping.ucp_ena)) {
        state_.clip_distances |= 1U << user_planes_.size();
        auto& factors = user_planes_.emplace_back();
        for (unsigned i = 0; i < 4; ++i) factors[i] = registers_.get<PaClUcp>(4 * plane + i).value;
    }
    read_faces();
    read_lines();
}

void Setup::read_faces() {
    const auto mode = registers_.get<PaSuScModeCntl>();
    const auto fill = [&](hw::amd::FillMode type) {
        return mode.poly_mode && type < hw::amd::FillMode::triangles ? static_cast<sim::FillMode>(type)
                                                                     : sim::FillMode::fill;
    };
    const auto front_offset = read_offset<PaSuPolyOffsetFrontScale, PaSuPolyOffsetFrontOffset>;
    const auto back_offset = read_offset<PaSuPolyOffsetBackScale, PaSuPolyOffsetBackOffset>;
    state_.front_is_positive = mode.face;
    state_.front = {mode.cull_front, fill(mode.polymode_front_ptype),
                    front_offset(registers_, mode.poly_offset_front_enable)};
    state_.back = {mode.cull_back, fill(mode.polymode_back_ptype),
                   back_offset(registers_, mode.poly_offset_back_enable)};
    state_.point_and_line_offset = front_offset(registers_, mode.poly_offset_para_enable);
}

void Setup::read_lines() {
    const auto lines = registers_.get<PaScLineCntl>();
    const bool stippled = registers_.get<PaScModeCntl0>().line_stipple_enable;
    state_.line_width = whole_size(registers_.get<PaSuLineCntl>().width);
    state_.rectangular_lines = lines.perpendicular_endcap_ena || (lines.expand_line_width && !stippled);
    if (!stippled) return;
    const auto stipple = registers_.get<PaScLineStipple>();
    state_.stipple_pattern = stipple.line_pattern;
    state_.stipple_factor = stipple.repeat_count + 1;
    stipple_reset_ = stipple.auto_reset_cntl;
}

void Setup::select_viewport(unsigned index) {
    viewport_ = index;
    const uint32_t enables = registers_.read(PaClVteCntl::reg);
    for (unsigned axis = 0; axis < 3; ++axis) {
        const uint32_t scale = PaClVportXscale::reg + PaClVportXscale::reg_stride * index + 2 * axis;
        state_.scale[axis] = enables >> 2 * axis & 1 ? as_float(registers_.read(scale)) : 1;
        state_.translate[axis] = enables >> 2 * axis & 2 ? as_float(registers_.read(scale + 1)) : 0;
        if (axis < 2 && !registers_.get<PaSuVtxCntl>().pix_center) state_.translate[axis] += 0.5F;
    }
    state_.left = state_.top = 0;
    state_.right = state_.bottom = 16384;
    apply_scissor<PaScScreenScissorTl, PaScScreenScissorBr>(registers_, state_);
    apply_scissor<PaScWindowScissorTl, PaScWindowScissorBr>(registers_, state_);
    apply_scissor<PaScGenericScissorTl, PaScGenericScissorBr>(registers_, state_);
    if (registers_.get<PaScModeCntl0>().vport_scissor_enable)
        apply_scissor<PaScVportScissorTl, PaScVportScissorBr>(registers_, state_, index);
    if (!registers_.get<DbRenderOverride>().disable_viewport_clamp)
        depth_range_ = {registers_.get<PaScVportZmin>(index).value, registers_.get<PaScVportZmax>(index).value};
}

// The positions after the first are those of the misc vector and the two of distances that are enabled.
Vertex Setup::read_vertex(const VertexOutputs& outputs, unsigned lane) const {
    const auto floats = [&](unsigned slot) {
        return std::bit_cast<std::array<float, 4>>(outputs.positions[slot][lane]);
    };
    Vertex vertex{.position = floats(0), .point_size = point_size_};
    if (!gives_w_) vertex.position[3] = 1 / vertex.position[3];
    if (outputs_.use_vtx_point_size)
        vertex.point_size = std::min(std::max(floats(1)[0], least_point_), greatest_point_);
    if (outputs_.use_vtx_edge_flag) vertex.edge = outputs.positions[1][lane][1] & 1;
    unsigned slot = 1 + outputs_.vs_out_misc_vec_ena;
    if (outputs_.vs_out_ccdist0_vec_ena) std::ranges::copy(floats(slot++), vertex.distances.begin());
    if (outputs_.vs_out_ccdist1_vec_ena) std::ranges::copy(floats(slot), vertex.distances.begin() + 4);
    for (size_t plane = 0; plane < user_planes_.size(); ++plane) {
        vertex.distances[plane] = 0;
        for (unsigned i = 0; i < 4; ++i) vertex.distances[plane] += user_planes_[plane][i] * vertex.position[i];
    }
    return vertex;
}

// Whether all vertices lie beyond one side of the band around the viewport, which wide points and lines need.
bool Setup::is_discarded(std::span<const Vertex> vertices) const {
    for (unsigned side = 0; side < 4 && state_.clip; ++side) {
        const auto beyond = [&](const Vertex& vertex) {
            return (side % 2 ? -1 : 1) * vertex.position[side / 2] > discard_band_[side / 2] * vertex.position[3];
        };
        if (std::ranges::all_of(vertices, beyond)) return true;
    }
    return false;
}

void Setup::draw(const VertexOutputs& outputs, const Primitive& primitive) {
    std::array<Vertex, 3> vertices;
    std::array<uint32_t, 3> lanes{};
    for (unsigned i = 0; i < 3; ++i) lanes[i] = primitive.vertices[i < primitive.count ? i : 0];
    for (unsigned i = 0; i < primitive.count; ++i) {
        vertices[i] = read_vertex(outputs, lanes[i]);
        vertices[i].edge &= primitive.edges >> i & 1;
    }
    const uint32_t provoking = lanes[provoking_last_ ? primitive.count - 1 : 0];
    const uint32_t indices = outputs.positions[1][provoking][2];
    const unsigned viewport = outputs_.use_vtx_viewport_indx ? indices >> 16 & 15 : 0;
    if (viewport != viewport_) select_viewport(viewport);
    if (stipple_reset_ == 1 || (stipple_reset_ == 2 && !primitive.continues && !primitive.second_half))
        rasterizer_.restart_stipple();

    ++machine_.statistics.clipper_invocations;
    const auto used = std::span(vertices).first(primitive.count);
    if (is_discarded(used)) return;
    pixels_.begin_primitive(
        {&outputs, lanes, provoking, outputs_.use_vtx_render_target_indx ? indices & 0x7ff : 0, depth_range_});
    if (rectangles_) return rasterizer_.draw_rectangle(vertices);
    // Mesa sets this rule of points, and one of lines with it, where OpenGL's bottom has the greater y.
    constexpr uint32_t bottom_edge_of_points = 5;
    state_.owns_bottom_edge = primitive.count < 3 && registers_.get<PaScEdgerule>().er_point == bottom_edge_of_points;
    machine_.statistics.clipper_primitives += rasterizer_.draw(used);
}

}  // namespace tepui::sim::amd
