#include "sim/amd/pixel_inputs.h"

#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

constexpr uint8_t vgpr_counts[] = {2, 2, 2, 3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1};
constexpr uint32_t takes_default = 0x20;  // in the offset of SPI_PS_INPUT_CNTL

}  // namespace

PixelInputs::PixelInputs(const RegisterFile& registers, const RasterState& raster)
    : raster_(raster),
      enabled_(registers.read(SpiPsInputEna::reg)),
      barycentrics_(registers.get<SpiBarycCntl>()),
      interpolation_(registers.get<SpiInterpControl0>()) {
    const uint32_t placed = registers.read(SpiPsInputAddr::reg);
    if (enabled_ & ~placed) fault("SPI_PS_INPUT_ENA has inputs that SPI_PS_INPUT_ADDR lacks");
    if (!(enabled_ & low_bits(position_x))) hang("SPI_PS_INPUT_ENA must enable some barycentrics");
    if (enabled_ >> position_w & 1 && !(enabled_ & low_bits(linear_sample)))
        hang("pos_w_float_ena needs perspective barycentrics in SPI_PS_INPUT_ENA");
    for (unsigned next = 0; const unsigned input : SetBits(placed)) {
        first_vgpr_[input] = next;
        next += vgpr_counts[input];
    }
    enabled_ &= ~(1U << line_stipple);  // not simulated, and so never written
    if (raster.samples > 1)
        centroid_order_ = registers.get<PaScCentroidPriority>(0).samples |
                          uint64_t{registers.get<PaScCentroidPriority>(1).samples} << 32;

    const auto counts = registers.get<SpiPsInControl>();
    if (counts.num_interp > SpiPsInputCntl::reg_count) fault("SPI_PS_IN_CONTROL has {} inputs", counts.num_interp);
    for (unsigned i = 0; i < counts.num_interp; ++i) {
        const SpiPsInputCntl& control = controls_.emplace_back(registers.get<SpiPsInputCntl>(i));
        if (control.fp16_interp_mode) fault("interpolation of halves is not simulated");
        if (control.offset < takes_default && control.offset > registers.get<SpiVsOutConfig>().vs_export_count)
            fault("SPI_PS_INPUT_CNTL[{}] reads a parameter past those of SPI_VS_OUT_CONFIG", i);
    }
    interpolant_count_ = counts.num_interp + counts.param_gen;
    interpolants_.resize(size_t{quads_per_wave} * interpolant_count_ + 1);
}

// A point's barycentrics are its s and t.
Interpolant PixelInputs::sprite_coordinates(const std::array<SpriteSelect, 4>& selects) const {
    Interpolant result{};
    for (unsigned i = 0; i < 4; ++i) {
        const bool is_t = selects[i] == SpriteSelect::t, upwards = is_t && interpolation_.pnt_sprite_top_1;
        result.p0[i] = as_bits(selects[i] == SpriteSelect::one || upwards);
        result.p10[i] = as_bits(selects[i] == SpriteSelect::s);
        result.p20[i] = as_bits(upwards ? -1 : is_t);
    }
    return result;
}

Interpolant PixelInputs::interpolant(const SpiPsInputCntl& control, const PrimitiveSource& source,
                                     bool is_point) const {
    if (is_point && control.pt_sprite_tex && interpolation_.pnt_sprite_ena)
        return sprite_coordinates({interpolation_.pnt_sprite_ovrd_x, interpolation_.pnt_sprite_ovrd_y,
                                   interpolation_.pnt_sprite_ovrd_z, interpolation_.pnt_sprite_ovrd_w});
    if (control.offset & takes_default) {
        const uint32_t color = as_bits(control.default_val >> 1), alpha = as_bits(control.default_val & 1);
        return {{color, color, color, alpha}};
    }
    const auto& values = source.outputs->parameters[control.offset];
    if (control.flat_shade && interpolation_.flat_shade_ena) return {values[source.provoking_lane]};
    Interpolant result{values[source.lanes[0]]};
    for (unsigned i = 0; i < 4 && !is_point; ++i) {
        result.p10[i] = as_bits(as_float(values[source.lanes[1]][i]) - as_float(result.p0[i]));
        result.p20[i] = as_bits(as_float(values[source.lanes[2]][i]) - as_float(result.p0[i]));
    }
    return result;
}

PixelInputs::Offset PixelInputs::centroid(uint32_t coverage) const {
    for (unsigned i = 0; i < 16 && coverage != low_bits(raster_.samples); ++i)
        if (const unsigned sample = centroid_order_ >> 4 * i & 15; coverage >> sample & 1)
            return raster_.sample_positions[sample];
    return {0.5F, 0.5F};
}

void PixelInputs::add(unsigned slot, const PrimitiveSource& source, const Interpolants& planes, const Quad& quad,
                      std::optional<unsigned> sample) {
    const bool is_point = planes.shape == sim::FillMode::point;
    if (!current_) {
        Interpolant* next = &interpolants_[size_t{slot} * interpolant_count_];
        current_ = next;
        new_primitives_ |= 1U << slot;
        // A corner of a polygon that is drawn as points is one of its vertices.
        PrimitiveSource own = source;
        if (is_point) {
            const Interpolants::Weights weights = planes.perspective(0, 0);
            own.lanes[0] = source.lanes[weights[1] > 0.5F ? 1 : weights[2] > 0.5F ? 2 : 0];
        }
        for (const SpiPsInputCntl& control : controls_) *next++ = interpolant(control, own, is_point);
        if (interpolant_count_ > controls_.size())
            *next = sprite_coordinates({SpriteSelect::zero, SpriteSelect::zero, SpriteSelect::s, SpriteSelect::t});
    }
    of_quad_[slot] = current_;

    const Offset center{0.5F, 0.5F}, at_sample = sample ? raster_.sample_positions[*sample] : center;
    for (const unsigned input : SetBits(enabled_)) {
        const bool is_position = input >= position_x && input <= position_w;
        const bool on_centroid = input == perspective_centroid || input == linear_centroid ||
                                 (is_position && barycentrics_.pos_float_location == 1);
        const bool on_sample = input == perspective_sample || input == linear_sample || is_position;
        for (unsigned pixel = 0; pixel < 4; ++pixel) {
            const uint32_t column = quad.x + pixel % 2, row = quad.y + pixel / 2;
            const Offset offset = on_centroid ? centroid(quad.coverage[pixel]) : on_sample ? at_sample : center;
            const double x = column + double{offset[0]}, y = row + double{offset[1]};
            const auto put = [&](unsigned vgpr, uint32_t value) {
                vgprs_[first_vgpr_[input] + vgpr][4 * slot + pixel] = value;
            };
            const auto put_float = [&](unsigned vgpr, double value) { put(vgpr, as_bits(static_cast<float>(value))); };
            switch (input) {
            case pull_model:
                for (unsigned i = 0; i < 2; ++i) put_float(i, planes.over_w[i](x, y));
                put_float(2, planes.inverse_w(x, y));
                break;
            case position_x: put_float(0, barycentrics_.pos_float_ulc ? column : x); break;
            case position_y: put_float(0, barycentrics_.pos_float_ulc ? row : y); break;
            case position_z: put_float(0, planes.depth(x, y)); break;
            case position_w: put_float(0, 1 / planes.inverse_w(x, y)); break;
            case front_face:
                put(0, barycentrics_.front_face_all_bits ? planes.front_facing : as_bits(planes.front_facing ? 1 : -1));
                break;
            case ancillary: put(0, sample.value_or(0) << 8 | source.layer << 16); break;
            case sample_coverage: put(0, quad.coverage[pixel]); break;
            case fixed_position: put(0, column | row << 16); break;
            default:
                if (is_point) {
                    for (unsigned i = 0; i < 2; ++i) put_float(i, planes.point_coordinate[i](x, y));
                    break;
                }
                const auto weights = input < linear_sample ? planes.perspective(x, y) : planes.linear(x, y);
                for (unsigned i = 0; i < 2; ++i) put(i, as_bits(weights[i + 1]));
            }
        }
    }
}

void PixelInputs::load(WaveSetup wave, unsigned quads, unsigned sgpr) {
    for (const unsigned input : SetBits(enabled_))
        for (unsigned vgpr = first_vgpr_[input]; vgpr < first_vgpr_[input] + vgpr_counts[input]; ++vgpr)
            wave.set_vgpr(vgpr, first_lanes(size_t{4} * quads)) = vgprs_[vgpr];
    // Where the wave's parameters lie in LDS, and the quads after the first that start a primitive.
    const uint32_t primitive_mask = 0x200 | new_primitives_ >> 1 << 16;
    wave.set_sgpr(sgpr, primitive_mask);
    wave.set_interpolants(of_quad_, interpolant_count_, primitive_mask);
    new_primitives_ = 0;
    current_ = nullptr;
}

}  // namespace tepui::sim::amd
