#include "sim/adreno/pixel_inputs.h"

#include <algorithm>
#include <bit>

#include "hw/adreno/packet.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {

PixelInputs::PixelInputs(const StateRegisters& registers, const RasterState& raster)
    : registers_(registers),
      raster_(raster),
      per_sample_(registers.get<RbPsSamplefreqCntl>().per_samp_mode),
      prefetches_(registers.get<SpPsInitialTexLoadCntl>().count != 0),
      primitive_id_(registers.get<VpcPsCntl>().primidloc) {
    const auto enabled = registers.get<RbInterpCntl>();
    const auto inputs = registers.get<RbPsInputCntl>();
    if ((enabled.pack() & GrasClInterpCntl::known_bits) != registers.read(GrasClInterpCntl::reg))
        fault("GRAS_CL_INTERP_CNTL and RB_INTERP_CNTL differ");
    const auto check = [](uint32_t reg, bool is_enabled) {
        if (reg != unused_register && !is_enabled)
            fault("r{}.{} is to get an input that RB_INTERP_CNTL or RB_PS_INPUT_CNTL has off", reg / 4,
                  "xyzw"[reg % 4]);
    };
    const auto add = [&](uint32_t reg, bool is_enabled, bool perspective, At at) {
        check(reg, is_enabled);
        if (reg != unused_register) barycentrics_.push_back({reg, perspective, at});
    };
    const auto first = registers.get<SpRegProgId0>();
    const auto second = registers.get<SpRegProgId1>();
    const auto third = registers.get<SpRegProgId2>();
    add(second.ij_persp_pixel, enabled.ij_persp_pixel, true, At::center);
    add(second.ij_linear_pixel, enabled.ij_linear_pixel, false, At::center);
    add(second.ij_persp_centroid, enabled.ij_persp_centroid, true, At::centroid);
    add(second.ij_linear_centroid, enabled.ij_linear_centroid, false, At::centroid);
    add(third.ij_persp_sample, enabled.ij_persp_sample, true, At::sample);
    add(third.ij_linear_sample, enabled.ij_linear_sample, false, At::sample);
    check(first.faceregid, inputs.faceness);
    check(first.sampleid, inputs.sampleid);
    check(first.samplemask, inputs.samplemask);
    check(first.centerrhw, inputs.centerrhw);

    for (uint32_t i = 0; i < most_locations && enabled.interp_en; ++i) {
        if (registers.get<VpcVaryingLmTransferCntl>(i / 32).disable >> i % 32 & 1) continue;
        enabled_[i] = true;
        location_count_ = i + 1;
        modes_[i] = static_cast<InterpMode>(registers.get<VpcVaryingInterpMode>(i / 16).modes >> i % 16 * 2 & 3);
        replacements_[i] =
            static_cast<ReplaceMode>(registers.get<VpcVaryingReplaceMode>(i / 16).modes >> i % 16 * 2 & 3);
    }
}

std::vector<TexturePrefetch> PixelInputs::prefetches() const {
    std::vector<TexturePrefetch> all;
    for (uint32_t i = 0; i < std::min(registers_.get<SpPsInitialTexLoadCntl>().count, SpPsInitialTexLoadCmd::reg_count);
         ++i) {
        const auto load = registers_.get<SpPsInitialTexLoadCmd>(i);
        if (load.cmd != PrefetchOp::sample || load.bindless) fault("only plain samples are fetched ahead here");
        all.push_back({load.src, load.samp_id, load.tex_id, load.dst, load.wrmask, load.half});
    }
    return all;
}

void PixelInputs::make_piece(const PixelSource& source, const Interpolants& planes, Piece& piece) const {
    piece.planes = planes;
    piece.layer = source.layer;
    piece.viewport = source.viewport;
    for (uint32_t i = 0; i < location_count_; ++i) {
        const auto word = [&](VertexWords vertex) { return i < vertex.size() ? vertex[i] : 0; };
        const auto at = [&](size_t vertex) { return as_float(word(source.vertices[vertex % source.vertices.size()])); };
        // Equal infinities stay what they are.
        const auto from_first = [&](size_t vertex) { return at(vertex) == at(0) ? 0 : at(vertex) - at(0); };
        const uint32_t flat = i == primitive_id_              ? source.primitive_id
                              : modes_[i] == InterpMode::zero ? 0
                              : modes_[i] == InterpMode::one  ? as_bits(1)
                                                              : word(source.provoking);
        piece.varyings[i] = {at(0), from_first(1), from_first(2), flat};
    }
}

void PixelInputs::require(unsigned location) const {
    if (location >= most_locations || !enabled_[location]) fault("the VPC does not pass on location {}", location);
}

void PixelInputs::flat(unsigned location, Lanes& result) const {
    require(location);
    result.fill(0);
    for (size_t quad = 0; quad < quads_.size(); ++quad)
        std::fill_n(&result[4 * quad], 4, quads_[quad].piece->varyings[location].flat);
}

void PixelInputs::interpolate(unsigned location, const Lanes& i, const Lanes& j, Lanes& result) const {
    require(location);
    if (modes_[location] != InterpMode::smooth) return flat(location, result);
    Lanes values{};
    for (size_t quad = 0; quad < quads_.size(); ++quad) {
        const auto [first, to_second, to_third, flat] = quads_[quad].piece->varyings[location];
        for (size_t lane = 4 * quad; lane < 4 * quad + 4; ++lane)
            values[lane] = as_bits(first + as_float(i[lane]) * to_second + as_float(j[lane]) * to_third);
    }
    const ReplaceMode replacement = replacements_[location];
    for (size_t lane = 0; replacement != ReplaceMode::none && lane < 4 * quads_.size(); ++lane) {
        const WaveQuad& quad = quads_[lane / 4];
        if (quad.piece->planes.shape != FillMode::point) continue;
        const auto [x, y] = position(quad, lane % 4, At::center);
        const double value = quad.piece->planes.point_coordinate[replacement != ReplaceMode::s](x, y);
        values[lane] = as_bits(static_cast<float>(replacement == ReplaceMode::one_minus_t ? 1 - value : value));
    }
    result = values;
}

std::array<double, 2> PixelInputs::position(const WaveQuad& quad, unsigned pixel, At at) const {
    std::array<float, 2> within{0.5, 0.5};
    const uint32_t covered = quad.rasterized[pixel];
    if (at == At::sample && per_sample_) within = raster_.sample_positions[quad.sample];
    if (at == At::centroid && covered != 0 && covered != low_bits(raster_.samples))
        within = raster_.sample_positions[std::countr_zero(covered)];
    const unsigned x = quad.x + pixel % 2, y = quad.y + pixel / 2;
    return {x + double{within[0]}, y + double{within[1]}};
}

template <class Value>
Lanes PixelInputs::each_lane(Value value) const {
    Lanes values{};
    for (unsigned lane = 0; lane < 4 * quads_.size(); ++lane) values[lane] = value(quads_[lane / 4], lane % 4);
    return values;
}

void PixelInputs::compute(const Barycentrics& kind, Lanes& i, Lanes& j) const {
    for (unsigned lane = 0; lane < 4 * quads_.size(); ++lane) {
        const Interpolants& planes = quads_[lane / 4].piece->planes;
        const auto [x, y] = position(quads_[lane / 4], lane % 4, kind.at);
        const Interpolants::Weights weights = kind.perspective ? planes.perspective(x, y) : planes.linear(x, y);
        i[lane] = as_bits(weights[1]);
        j[lane] = as_bits(weights[2]);
    }
}

void PixelInputs::set_system_values(Wave& wave) const {
    const auto inputs = registers_.get<SpRegProgId0>();
    const auto coordinates = registers_.get<SpRegProgId2>();
    const uint32_t mask = registers_.get<RbInterpCntl>().coord_mask;
    const At at =
        registers_.get<RbPsInputCntl>().fragcoordsamplemode == FragCoordMode::sample ? At::sample : At::center;
    const auto plane = [&](Interpolants::Plane Interpolants::* which, At where) {
        return each_lane([&](const WaveQuad& quad, unsigned pixel) {
            const auto [x, y] = position(quad, pixel, where);
            return as_bits(static_cast<float>((quad.piece->planes.*which)(x, y)));
        });
    };
    // x and y have four fractional bits.
    for (const unsigned axis : SetBits(mask & 0b0011))
        wave.set(coordinates.xycoordregid + axis, each_lane([&](const WaveQuad& quad, unsigned pixel) {
                     return static_cast<uint32_t>(16 * position(quad, pixel, at)[axis]);
                 }));
    if (mask & 0b0100) wave.set(coordinates.zwcoordregid, plane(&Interpolants::depth, at));
    if (mask & 0b1000) wave.set(coordinates.zwcoordregid + 1, plane(&Interpolants::inverse_w, at));

    if (inputs.centerrhw != unused_register) wave.set(inputs.centerrhw, plane(&Interpolants::inverse_w, At::center));
    if (inputs.faceregid != unused_register)
        wave.set_half(inputs.faceregid, each_lane([](const WaveQuad& quad, unsigned) {
                          return quad.piece->planes.front_facing ? 0 : 0xffff;
                      }));
    if (inputs.sampleid != unused_register)
        wave.set_half(inputs.sampleid, each_lane([](const WaveQuad& quad, unsigned) { return quad.sample; }));
    if (inputs.samplemask != unused_register)
        wave.set(inputs.samplemask,
                 each_lane([](const WaveQuad& quad, unsigned pixel) { return quad.rasterized[pixel]; }));
}

void PixelInputs::start(Shader& shader, Wave& wave, std::span<const WaveQuad> quads, std::span<Trace> traces) {
    quads_ = quads;
    Launch launch{.lanes = hw::bit_mask(4 * quads.size()),
                  .varyings = this,
                  .prefetch_i = &prefetch_i_,
                  .prefetch_j = &prefetch_j_,
                  .traces = traces};
    for (unsigned lane = 0; lane < 4 * quads.size(); ++lane)
        launch.helpers |= LaneMask{quads[lane / 4].coverage[lane % 4] == 0} << lane;
    shader.start(wave, launch);

    // Samples that are fetched ahead take the coordinates that go to r0.x.
    bool has_first = false;
    for (const Barycentrics& kind : barycentrics_) {
        Lanes i{}, j{};
        compute(kind, i, j);
        wave.set(kind.reg, i);
        wave.set(kind.reg + 1, j);
        if (kind.reg != 0 || !prefetches_) continue;
        std::tie(prefetch_i_, prefetch_j_, has_first) = std::tuple(i, j, true);
    }
    if (prefetches_ && !has_first) compute({0, true, At::center}, prefetch_i_, prefetch_j_);
    set_system_values(wave);
}

}  // namespace tepui::sim::adreno
