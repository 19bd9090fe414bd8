// Packs quads into waves, whatever primitives they are of, and takes them through the shader and the render back end.
#pragma once

#include "sim/adreno/back_end.h"

namespace tepui::sim::adreno {

class PixelStage {
public:
    PixelStage(Machine& machine, const RasterState& raster);

    void shade(const PixelSource& source, const Interpolants& planes, std::span<const Quad> quads);
    // Runs what is waiting.
    void finish();

private:
    void add(const WaveQuad& quad);
    void apply_shader_coverage(const Wave& wave, std::span<WaveQuad> quads);
    void test_late(const Wave& wave, std::span<WaveQuad> quads);

    Machine& machine_;
    const StateRegisters& registers_;
    uint32_t samples_;
    PixelInputs inputs_;
    Shader shader_;
    DepthUnit depth_;
    ColorUnit color_;
    bool tests_first_, keeps_primitives_apart_;
    uint32_t sample_mask_, last_layer_;

    // One more than a wave can have, for the piece that goes on into the next.
    std::array<Piece, wave_quads + 1> pieces_;
    uint32_t next_piece_ = 0;
    std::array<WaveQuad, wave_quads> quads_;
    uint32_t quad_count_ = 0;
};

}  // namespace tepui::sim::adreno
