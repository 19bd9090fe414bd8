#include "sim/adreno/pixel_stage.h"

#include <bit>
#include <utility>

#include "hw/adreno/packet.h"

namespace tepui::sim::adreno {
namespace {

ShaderState fragment_state(Machine& machine, const RasterState& raster, const PixelInputs& inputs) {
    ShaderState state = machine.shader_state(StageKind::fragment);
    state.prefetches = inputs.prefetches();
    state.samples = raster.samples;
    std::copy_n(raster.sample_positions.begin(), state.sample_positions.size(), state.sample_positions.begin());
    return state;
}

bool covers_nothing(const Quad& quad) { return std::bit_cast<uint64_t>(quad.coverage) == 0; }

}  // namespace

PixelStage::PixelStage(Machine& machine, const RasterState& raster)
    : machine_(machine),
      registers_(machine.registers),
      samples_(raster.samples),
      inputs_(registers_, raster),
      shader_(machine.shader(fragment_state(machine, raster, inputs_))),
      depth_(machine, raster),
      color_(machine, raster.samples),
      tests_first_(registers_.get<RbDepthPlaneCntl>().z_mode == ZMode::early),
      keeps_primitives_apart_(registers_.get<GrasScCntl>().single_prim_mode != OverlapFlush::none),
      sample_mask_(registers_.get<RbBlendCntl>().sample_mask),
      last_layer_(registers_.get<GrasClArraySize>().value) {
    if (registers_.read(GrasSuDepthPlaneCntl::reg) != registers_.read(RbDepthPlaneCntl::reg))
        fault("GRAS and RB disagree on whether depth is tested early");
    if (registers_.get<RbRenderCntl>().fs_disable) fault("RB_RENDER_CNTL has the fragment shader off");
}

void PixelStage::shade(const PixelSource& source, const Interpolants& planes, std::span<const Quad> quads) {
    Piece& piece = pieces_[next_piece_];
    inputs_.make_piece(source, planes, piece);
    piece.layer = std::min(piece.layer, last_layer_);
    bool is_used = false;
    for (const Quad& rasterized : quads) {
        WaveQuad quad{rasterized, &piece};
        for (uint16_t& samples : quad.coverage) samples &= sample_mask_;
        quad.rasterized = quad.coverage;
        if (tests_first_) depth_.test(quad);
        if (covers_nothing(quad)) continue;
        is_used = true;
        if (!inputs_.is_per_sample()) add(quad);
        for (uint32_t sample = 0; inputs_.is_per_sample() && sample < samples_; ++sample) {
            WaveQuad one = quad;
            one.sample = sample;
            for (uint16_t& samples : one.coverage) samples &= 1U << sample;
            if (!covers_nothing(one)) add(one);
        }
    }
    next_piece_ = (next_piece_ + is_used) % pieces_.size();
    if (keeps_primitives_apart_) finish();
}

void PixelStage::add(const WaveQuad& quad) {
    quads_[quad_count_++] = quad;
    if (quad_count_ == wave_quads) finish();
}

void PixelStage::apply_shader_coverage(const Wave& wave, std::span<WaveQuad> quads) {
    const LaneMask survivors = wave.survivors();
    const bool has_mask = registers_.get<RbPsOutputCntl>().frag_writes_sampmask;
    const uint32_t mask_register = registers_.get<SpPsOutputCntl>().sampmask_regid;
    Lanes masks = all_lanes_of(~0U);
    if (has_mask && mask_register != unused_register) wave.get(mask_register, false, masks);
    color_.cover_by_alpha(masks);
    for (unsigned lane = 0; lane < 4 * quads.size(); ++lane)
        quads[lane / 4].coverage[lane % 4] &= survivors >> lane & 1 ? masks[lane] : 0;
}

void PixelStage::test_late(const Wave& wave, std::span<WaveQuad> quads) {
    const auto writes = registers_.get<RbPsOutputCntl>();
    const auto outputs = registers_.get<SpPsOutputCntl>();
    Lanes depths, references;
    if (writes.frag_writes_z) wave.get(outputs.depth_regid, false, depths);
    if (writes.frag_writes_stencilref) wave.get(outputs.stencilref_regid, false, references);
    for (size_t i = 0; i < quads.size(); ++i)
        depth_.test(quads[i], writes.frag_writes_z ? &depths[4 * i] : nullptr,
                    writes.frag_writes_stencilref ? &references[4 * i] : nullptr);
}

void PixelStage::finish() {
    const std::span<WaveQuad> quads = std::span(quads_).first(std::exchange(quad_count_, 0));
    if (quads.empty()) return;
    Wave& wave = machine_.waves(StageKind::fragment)[0];
    std::vector<Trace> traces = trace_pixels(4 * quads.size(), [&](unsigned i) {
        const WaveQuad& quad = quads[i / 4];
        return quad.coverage[i % 4] ? std::optional(std::array{quad.x + i % 2, quad.y + i / 2 % 2, 0U}) : std::nullopt;
    });
    inputs_.start(shader_, wave, quads, traces);
    machine_.counters.add(Statistic::fragment_shaders, 4 * quads.size());
    shader_.run(wave);
    color_.read(wave);
    apply_shader_coverage(wave, quads);
    if (!tests_first_) test_late(wave, quads);
    color_.write(quads);
}

}  // namespace tepui::sim::adreno
