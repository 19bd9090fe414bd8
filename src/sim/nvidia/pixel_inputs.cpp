#include "sim/nvidia/pixel_inputs.h"

#include <algorithm>
#include <bit>

#include "util/arithmetic.h"

namespace tepui::sim::nvidia {

using hw::nvidia::Location;

PixelInputs::PixelInputs(const MethodState& methods, const Header& header, const RasterState& raster,
                         const Vertices& vertices, unsigned passes)
    : methods_(methods), header_(header), raster_(raster), vertices_(vertices), passes_(passes) {
    if (header.varying(attribute::position + 12) == Varying::unused)
        fault("a pixel shader's header must list position.w");
}

void PixelInputs::begin_warp(const PrimitiveSource& source, const Interpolants& planes,
                             std::span<const PixelLane> lanes) {
    source_ = &source;
    planes_ = &planes;
    lanes_ = lanes;
    known_ = 0;
}

std::array<float, 2> PixelInputs::centroid(const PixelLane& lane) const {
    if (passes_ > 1 && methods_.get<nv::HybridAntiAliasControl>().centroid_per_pass)
        return raster_.sample_positions[lane.pass];
    if (lane.covered == 0 || lane.covered == low_bits(raster_.samples)) return {0.5F, 0.5F};
    return raster_.sample_positions[std::countr_zero(lane.covered)];
}

const PixelInputs::Weights& PixelInputs::weights_at(Location location, const Lanes& offsets) {
    const auto which = static_cast<unsigned>(location);
    Weights& at = weights_.at(which);
    if (location != Location::offset && known_ >> which & 1) return at;
    known_ |= 1U << which;
    for (size_t i = 0; i < lanes_.size(); ++i) {
        std::array<float, 2> within{0.5F, 0.5F};
        if (location == Location::centroid) within = centroid(lanes_[i]);
        // Sixteenths, from -8 to 7.
        for (unsigned axis = 0; axis < 2 && location == Location::offset; ++axis)
            within[axis] += static_cast<float>(hw::get_signed_bits(&offsets[i], 16 * axis + 8, 4)) / 16;
        at.x[i] = lanes_[i].x + double{within[0]};
        at.y[i] = lanes_[i].y + double{within[1]};
    }
    const Interpolants planes = *planes_;
    for (unsigned i = 0; i < warp_lanes; ++i) {
        at.inverse_w[i] = planes.inverse_w(at.x[i], at.y[i]);
        at.second[i] = planes.over_w[0](at.x[i], at.y[i]);
        at.third[i] = planes.over_w[1](at.x[i], at.y[i]);
    }
    return at;
}

uint32_t PixelInputs::source_address(uint32_t address) const {
    const bool is_color = address >= attribute::colors && address < attribute::back_colors;
    const bool from_back = is_color && !planes_->front_facing && methods_.enabled<nv::TwoSidedLight>();
    return from_back ? address + attribute::back_colors - attribute::colors : address;
}

std::optional<Interpolants::Plane> PixelInputs::sprite_plane(uint32_t address) const {
    using Plane = Interpolants::Plane;
    if (planes_->shape != FillMode::point || address < attribute::point_coordinate) return std::nullopt;
    const auto select = methods_.get<nv::PointSpriteSelect>();
    const bool is_replaced = address >= attribute::texture_coordinates && methods_.enabled<nv::PointSprite>() &&
                             select.textures >> (address - attribute::texture_coordinates) / 16 & 1;
    if (!is_replaced && address >= attribute::fog) return std::nullopt;
    const unsigned axis = address / 4 % 4;
    if (axis >= 2) return Plane{axis == 3 ? 1.0 : 0.0};
    const Plane plane = planes_->point_coordinate[axis];
    return axis == 0 || select.origin_top ? plane : Plane{1 - plane.at_origin, -plane.per_x, -plane.per_y};
}

void PixelInputs::interpolate(uint32_t address, Location location, const Lanes& offsets, Lanes& result) {
    const Varying varying = header_.varying(address);
    if (varying <= Varying::flat) return flat(address, result);
    const Weights& at = weights_at(location, offsets);
    const auto fill = [&](const auto& value) {
        std::array<float, warp_lanes> values;
        for (unsigned i = 0; i < warp_lanes; ++i) values[i] = static_cast<float>(value(i));
        result = std::bit_cast<Lanes>(values);
    };
    switch (address) {
    case attribute::position: return fill([&](unsigned i) { return at.x[i]; });
    case attribute::position + 4: return fill([&](unsigned i) { return at.y[i]; });
    case attribute::position + 8: return fill([&](unsigned i) { return planes_->depth(at.x[i], at.y[i]); });
    case attribute::position + 12: return fill([&](unsigned i) { return at.inverse_w[i]; });
    default: break;
    }
    const bool perspective = varying == Varying::perspective;
    if (const auto plane = sprite_plane(address))
        return fill([&](unsigned i) { return (*plane)(at.x[i], at.y[i]) * (perspective ? at.inverse_w[i] : 1); });

    const auto corner = [&](unsigned i) -> double {
        return vertices_.real(source_->vertices[i], source_address(address));
    };
    const double first = corner(0);
    const auto change = [&](unsigned i) { return corner(i) == first ? 0 : corner(i) - first; };
    const double second = change(1) * (perspective ? 1 : planes_->w[0]),
                 third = change(2) * (perspective ? 1 : planes_->w[1]);
    if (perspective)
        return fill([&](unsigned i) { return first * at.inverse_w[i] + second * at.second[i] + third * at.third[i]; });
    fill([&](unsigned i) { return first + second * at.second[i] + third * at.third[i]; });
}

void PixelInputs::flat(uint32_t address, Lanes& result) {
    if (header_.varying(address) == Varying::unused) return result.fill(Vertices::default_at(address));
    if (address == attribute::front_facing) return result.fill(planes_->front_facing ? ~0U : 0);
    if (address == attribute::primitive_id && !vertices_.has(address)) return result.fill(source_->id);
    if (const auto plane = sprite_plane(address)) {
        for (size_t i = 0; i < lanes_.size(); ++i)
            result[i] = as_bits(static_cast<float>((*plane)(lanes_[i].x + 0.5, lanes_[i].y + 0.5)));
        return;
    }
    result.fill(vertices_.get(source_->provoking, source_address(address)));
}

uint32_t PixelInputs::pixel(unsigned lane, hw::nvidia::Pixel what, uint32_t index) {
    using enum hw::nvidia::Pixel;
    const auto from_center = [](float position) {
        return static_cast<uint32_t>(static_cast<int32_t>(position * 4096) - 2048) & 0xffff;
    };
    const auto [x, y] = raster_.sample_positions[index % raster_.samples];
    switch (what) {
    case coverage: return lanes_[lane].covered;
    case sample: return lanes_[lane].pass;
    case offset: return from_center(x) | from_center(y) << 16;
    default: fault("this query of a pixel is not simulated");
    }
}

}  // namespace tepui::sim::nvidia
