#include "sim/adreno/setup.h"

#include "hw/adreno/packet.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

constexpr OutputRegisters vertex_outputs{SpVsOutputCntl::reg,    SpVsOutputReg::reg,   SpVsVpcDestReg::reg,
                                         VpcVsCntl::reg,         PcVsCntl::reg,        GrasClVsClipCullDistance::reg,
                                         VpcVsClipCullCntl::reg, GrasSuVsSivCntl::reg, VpcVsSivCntl::reg};
constexpr OutputRegisters domain_outputs{SpDsOutputCntl::reg,    SpDsOutputReg::reg,   SpDsVpcDestReg::reg,
                                         VpcDsCntl::reg,         PcDsCntl::reg,        GrasClDsClipCullDistance::reg,
                                         VpcDsClipCullCntl::reg, GrasSuDsSivCntl::reg, VpcDsSivCntl::reg};
constexpr OutputRegisters geometry_outputs{SpGsOutputCntl::reg,    SpGsOutputReg::reg,   SpGsVpcDestReg::reg,
                                           VpcGsCntl::reg,         PcGsCntl::reg,        GrasClGsClipCullDistance::reg,
                                           VpcGsClipCullCntl::reg, GrasSuGsSivCntl::reg, VpcGsSivCntl::reg};

// For two samples and for four. As RB_PROGRAMMABLE_MSAA_POS_0 would have them: in sixteenths, x and then y.
constexpr uint32_t standard_positions[] = {0x44cc, 0xeaa26e26};

float sixteenths(uint32_t value) { return static_cast<float>(value) / 16; }

FillMode fill_mode(PolygonMode mode) {
    return mode == PolygonMode::points ? FillMode::point : mode == PolygonMode::lines ? FillMode::line : FillMode::fill;
}

DepthOffset depth_offset(const StateRegisters& registers) {
    const DepthFormat format = registers.get<GrasSuDepthBufferInfo>().depth_format;
    const float unit = format == DepthFormat::float32 ? 1 : format == DepthFormat::unorm16 ? 0x1p-16F : 0x1p-24F;
    return {registers.get<GrasSuPolyOffsetScale>().value, registers.get<GrasSuPolyOffsetOffset>().value * unit,
            registers.get<GrasSuPolyOffsetOffsetClamp>().value, format == DepthFormat::float32};
}

uint32_t word_at(VertexWords words, uint32_t location) { return location < words.size() ? words[location] : 0; }

}  // namespace

Setup::Setup(Machine& machine, const DrawInitiator& initiator)
    : machine_(machine),
      registers_(machine.registers),
      last_stage_(initiator.gs_enable     ? geometry_outputs
                  : initiator.tess_enable ? domain_outputs
                                          : vertex_outputs),
      binning_(machine.visibility.is_binning()),
      rectangles_(initiator.primitive == hw::adreno::Primitive::rectangles),
      provoking_last_(registers_.get<PcCntl>().provoking_vtx_last),
      stream_(registers_.get<VpcRastStreamCntl>()) {
    const RenderMode mode = binning_ ? RenderMode::binning : RenderMode::rendering;
    if (registers_.get<GrasScBinCntl>().render_mode != mode || registers_.get<RbCntl>().render_mode != mode ||
        registers_.get<VfdRenderMode>().render_mode != mode)
        fault("the render mode of GRAS, RB or VFD does not say that this {} a binning pass",
              binning_ ? "is" : "is not");
    if (registers_.get<GrasSuConservativeRasCntl>().conservativerasen)
        fault("conservative rasterisation is not simulated");
    read_state(last_stage_);
    read_samples();
    select_viewport(0);
}

void Setup::read_state(const OutputRegisters& own) {
    const auto written = registers_.get_at<PcVsCntl>(own.pc);
    const auto selects = registers_.get_at<GrasSuVsSivCntl>(own.layer);
    const auto distances = registers_.get_at<VpcVsClipCullCntl>(own.clip_locations);
    position_ = registers_.get_at<VpcVsCntl>(own.vpc).positionloc;
    point_size_ = written.psize ? registers_.get_at<VpcVsCntl>(own.vpc).psizeloc : unused_location;
    layer_ = selects.writes_layer ? registers_.get_at<VpcVsSivCntl>(own.layer_locations).layerloc : unused_location;
    viewport_ = selects.writes_view ? registers_.get_at<VpcVsSivCntl>(own.layer_locations).viewloc : unused_location;
    distances_ = {distances.clip_dist_03_loc, distances.clip_dist_47_loc};
    point_size_default_ = sixteenths(registers_.get<GrasSuPointSize>().value);
    least_point_size_ = sixteenths(registers_.get<GrasSuPointMinmax>().min);
    greatest_point_size_ = sixteenths(registers_.get<GrasSuPointMinmax>().max);

    const auto clip = registers_.get<GrasClCntl>();
    const auto planes = registers_.get_at<GrasClVsClipCullDistance>(own.clip);
    const auto faces = registers_.get<GrasSuCntl>();
    const FillMode fill = fill_mode(registers_.get<VpcRastCntl>().mode);
    const DepthOffset offset = faces.poly_offset ? depth_offset(registers_) : DepthOffset{};
    state_ = {.clip = !clip.clip_disable,
              .clip_near = !clip.znear_clip_disable,
              .clip_far = !clip.zfar_clip_disable,
              .depth_from_zero = clip.zero_gb_scale_z,
              .clip_points_by_center = !clip.vp_clip_code_ignore,
              .clip_distances = static_cast<uint8_t>(planes.clip_mask),
              .cull_distances = static_cast<uint8_t>(planes.cull_mask),
              .divide_by_w = !clip.persp_division_disable,
              .front_is_positive = faces.front_cw,
              .front = {faces.cull_front, fill, offset},
              .back = {faces.cull_back, fill, offset},
              .line_width = static_cast<float>(faces.line_half_width) / 2,
              .rectangular_lines = faces.line_mode == LineMode::rectangular};
}

// With multisampling off, every sample lies at the centre.
void Setup::read_samples() {
    const Samples samples = registers_.get<GrasScRasMsaaCntl>().samples;
    if (samples == Samples::eight) fault("there are at most four samples");
    if (registers_.get<RbRasMsaaCntl>().samples != samples || registers_.get<RbDestMsaaCntl>().samples != samples)
        fault("GRAS and RB disagree on the number of samples");
    state_.samples = sample_count(samples);
    const uint32_t positions = samples == Samples::one || registers_.get<GrasScDestMsaaCntl>().msaa_disable ? 0x88888888
                               : registers_.get<GrasScMsaaSamplePosCntl>().location_enable
                                   ? registers_.get<GrasScProgrammableMsaaPos0>().positions
                                   : standard_positions[samples == Samples::four];
    for (unsigned i = 0; i < state_.samples; ++i)
        state_.sample_positions[i] = {sixteenths(positions >> 8 * i & 15), sixteenths(positions >> (8 * i + 4) & 15)};
}

void Setup::select_viewport(uint32_t i) {
    source_.viewport = i;
    if (!registers_.get<GrasClCntl>().vp_xform_disable) {
        state_.scale = {registers_.get<GrasClViewportXscale>(i).value, registers_.get<GrasClViewportYscale>(i).value,
                        registers_.get<GrasClViewportZscale>(i).value};
        state_.translate = {registers_.get<GrasClViewportXoffset>(i).value,
                            registers_.get<GrasClViewportYoffset>(i).value,
                            registers_.get<GrasClViewportZoffset>(i).value};
    }
    Rectangle area = Rectangle::of<GrasScWindowScissorTl, GrasScWindowScissorBr>(registers_) &
                     Rectangle::of<GrasScViewportScissorTl, GrasScViewportScissorBr>(registers_, i);
    if (!registers_.get<GrasScScreenScissorCntl>().scissor_disable)
        area = area & Rectangle::of<GrasScScreenScissorTl, GrasScScreenScissorBr>(registers_, i);
    if (area.is_empty()) area = {};
    state_.left = static_cast<int32_t>(area.left);
    state_.top = static_cast<int32_t>(area.top);
    state_.right = static_cast<int32_t>(area.right);
    state_.bottom = static_cast<int32_t>(area.bottom);
}

Vertex Setup::vertex_of(VertexWords words) const {
    Vertex vertex;
    for (unsigned c = 0; c < 4; ++c) vertex.position[c] = as_float(word_at(words, position_ + c));
    for (const unsigned i : SetBits(state_.clip_distances | state_.cull_distances))
        vertex.distances[i] = as_float(word_at(words, distances_[i / 4] + i % 4));
    const float size = point_size_ == unused_location ? point_size_default_ : as_float(word_at(words, point_size_));
    vertex.point_size = std::min(std::max(least_point_size_, size), greatest_point_size_);
    return vertex;
}

void Setup::add(uint32_t stream, std::span<const VertexWords> vertices, uint32_t primitive_id) {
    machine_.streamout.capture(stream, vertices);
    if (stream != stream_.stream || stream_.discard) return;
    machine_.counters.add(Statistic::clipper_inputs, 1);

    source_.vertices = vertices;
    source_.provoking = provoking_last_ ? vertices.back() : vertices.front();
    source_.primitive_id = primitive_id;
    source_.layer = word_at(source_.provoking, layer_);
    const uint32_t viewport = word_at(source_.provoking, viewport_) % GrasClViewportXscale::reg_count;
    if (viewport != source_.viewport) select_viewport(viewport);

    std::array<Vertex, 3> corners;
    for (size_t i = 0; i < vertices.size(); ++i) corners[i] = vertex_of(vertices[i]);
    if (rectangles_) {
        // It is given by two opposite corners.
        corners[2] = corners[0];
        corners[2].position[0] = corners[1].position[0];
        return rasterizer_.draw_rectangle(corners);
    }
    machine_.counters.add(Statistic::clipper_outputs, rasterizer_.draw(std::span(corners).first(vertices.size())));
}

void Setup::shade(const Interpolants& interpolants, std::span<const Quad> quads) {
    if (binning_) return machine_.visibility.cover(quads);
    if (!pixels_) pixels_ = std::make_unique<PixelStage>(machine_, state_);
    pixels_->shade(source_, interpolants, quads);
}

void Setup::end_input_primitive(bool ends_instance) {
    if (!binning_) return;
    machine_.visibility.end_primitive();
    if (ends_instance) machine_.visibility.end_instance();
}

void Setup::finish() {
    if (pixels_) pixels_->finish();
}

}  // namespace tepui::sim::adreno
