// What a warp of the pixel shader reads of its primitive. All its quads are of the same one.
#pragma once

#include "sim/nvidia/vertices.h"
#include "sim/reference/raster.h"

namespace tepui::sim::nvidia {

struct PrimitiveSource {
    std::array<uint32_t, 3> vertices;
    uint32_t provoking, id, layer;
    std::array<float, 2> depth_range;
};

struct PixelLane {
    uint32_t x, y;
    uint32_t covered;   // the rasteriser's samples of the pixel
    uint32_t coverage;  // the target's samples, for which this lane is shaded
    uint32_t pass;
};

class PixelInputs final : public Attributes {
public:
    PixelInputs(const MethodState& methods, const Header& header, const RasterState& raster, const Vertices& vertices,
                unsigned passes);

    void begin_warp(const PrimitiveSource& source, const Interpolants& planes, std::span<const PixelLane> lanes);

private:
    // At one place in each lane's pixel.
    struct Weights {
        std::array<double, warp_lanes> x, y, inverse_w, second, third;
    };

    void interpolate(uint32_t address, hw::nvidia::Location location, const Lanes& offsets, Lanes& result) override;
    void flat(uint32_t address, Lanes& result) override;
    uint32_t pixel(unsigned lane, hw::nvidia::Pixel what, uint32_t index) override;

    const Weights& weights_at(hw::nvidia::Location location, const Lanes& offsets);
    std::array<float, 2> centroid(const PixelLane& lane) const;
    uint32_t source_address(uint32_t address) const;
    // The plane of an attribute that the rasteriser makes for a point.
    std::optional<Interpolants::Plane> sprite_plane(uint32_t address) const;

    const MethodState& methods_;
    const Header& header_;
    const RasterState& raster_;
    const Vertices& vertices_;
    unsigned passes_;
    const PrimitiveSource* source_ = nullptr;
    const Interpolants* planes_ = nullptr;
    std::span<const PixelLane> lanes_;
    std::array<Weights, 3> weights_{};  // by Location
    unsigned known_ = 0;
};

}  // namespace tepui::sim::nvidia
