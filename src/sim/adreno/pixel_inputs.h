// What a fragment wave starts with, and its varyings.
#pragma once

#include <bitset>

#include "sim/adreno/machine.h"

namespace tepui::sim::adreno {

constexpr unsigned wave_quads = wave_lanes / 4;
constexpr unsigned most_locations = 128;

// A primitive, as the VPC has it.
struct PixelSource {
    std::span<const VertexWords> vertices;
    VertexWords provoking;
    uint32_t primitive_id = 0, layer = 0, viewport = 0;
};

// A piece of a primitive, for as long as a wave has quads of it.
struct Piece {
    // A varying is first + i * to_second + j * to_third.
    struct Varying {
        float first, to_second, to_third;
        uint32_t flat;
    };

    Interpolants planes;
    uint32_t layer, viewport;
    std::array<Varying, most_locations> varyings;
};

// Four lanes.
struct WaveQuad : Quad {
    const Piece* piece;
    uint32_t sample;                     // that it is shaded for, if each is
    std::array<uint16_t, 4> rasterized;  // the coverage before any test, of all samples
};

class PixelInputs final : Varyings {
public:
    PixelInputs(const StateRegisters& registers, const RasterState& raster);

    bool is_per_sample() const { return per_sample_; }
    std::vector<TexturePrefetch> prefetches() const;

    void make_piece(const PixelSource& source, const Interpolants& planes, Piece& piece) const;
    // The quads must stay until the wave has run.
    void start(Shader& shader, Wave& wave, std::span<const WaveQuad> quads, std::span<Trace> traces);

private:
    enum class At : uint8_t { center, centroid, sample };
    struct Barycentrics {
        uint32_t reg;
        bool perspective;
        At at;
    };

    std::array<double, 2> position(const WaveQuad& quad, unsigned pixel, At at) const;
    template <class Value>
    Lanes each_lane(Value value) const;
    void compute(const Barycentrics& kind, Lanes& i, Lanes& j) const;
    void set_system_values(Wave& wave) const;
    void require(unsigned location) const;

    void interpolate(unsigned location, const Lanes& i, const Lanes& j, Lanes& result) const override;
    void flat(unsigned location, Lanes& result) const override;

    const StateRegisters& registers_;
    const RasterState& raster_;
    bool per_sample_, prefetches_;
    std::vector<Barycentrics> barycentrics_;
    std::bitset<most_locations> enabled_;
    uint32_t location_count_ = 0, primitive_id_;
    std::array<InterpMode, most_locations> modes_{};
    std::array<ReplaceMode, most_locations> replacements_{};

    std::span<const WaveQuad> quads_;
    Lanes prefetch_i_, prefetch_j_;
};

}  // namespace tepui::sim::adreno
