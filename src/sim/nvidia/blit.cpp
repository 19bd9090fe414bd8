// The 2D engine's copy from memory, which scales, filters and converts.
#include <algorithm>
#include <bit>

#include "sim/nvidia/formats.h"
#include "sim/nvidia/surface.h"
#include "sim/nvidia/transfer.h"
#include "sim/reference/merge.h"

namespace tepui::sim::nvidia {
namespace {

struct BlitSide {
    BlitSide(Machine& machine, bool is_source)
        : kind(machine.methods.get<nv::BlitFormat>(is_source)),
          extent(machine.methods.get<nv::BlitSurface>(is_source)),
          blocks(kind.is_pitch ? nv::BlitBlocks{.depth = 1} : machine.methods.get<nv::BlitBlocks>(is_source)),
          format(TargetFormat::of(kind.format)),
          bytes(format.texel.bytes()),
          slice(is_source ? 0 : blocks.slice),
          surface(machine, Unit::transfer, extent.address,
                  {kind.is_pitch,
                   kind.is_pitch ? machine.methods.get<nv::BlitPitch>(is_source).bytes : extent.width * bytes,
                   extent.height, blocks.depth, blocks.block_height, blocks.block_depth},
                  !is_source) {
        if (extent.width == 0 || extent.height == 0) fault("a surface is empty");
    }

    // Beyond an edge, the texel at it.
    std::byte* at(int64_t x, int64_t y) const {
        return surface.at(std::clamp<int64_t>(x, 0, extent.width - 1) * bytes,
                          std::clamp<int64_t>(y, 0, extent.height - 1), slice, bytes);
    }
    // To this engine, a lone channel is luminance, and a lone alpha is intensity.
    Color color_at(int64_t x, int64_t y) const {
        const auto color = std::bit_cast<Color>(format.load(at(x, y)));
        if (format.order == TargetFormat::alpha) return {color[3], color[3], color[3], color[3]};
        return format.texel.bits[1] ? color : Color{color[0], color[0], color[0], color[3]};
    }
    // The position has 32 bits of fraction, and is whole at a texel's centre.
    Color filtered_at(int64_t u, int64_t v) const {
        const float right = static_cast<float>(u >> 24 & 255) / 256, down = static_cast<float>(v >> 24 & 255) / 256;
        Color sum{};
        for (const int corner : {0, 1, 2, 3}) {
            const float weight = (corner % 2 ? right : 1 - right) * (corner / 2 ? down : 1 - down);
            const Color color = weight == 0 ? Color{} : color_at((u >> 32) + corner % 2, (v >> 32) + corner / 2);
            for (unsigned i = 0; i < 4; ++i) sum[i] += weight * color[i];
        }
        return sum;
    }

    nv::BlitFormat kind;
    nv::BlitSurface extent;
    nv::BlitBlocks blocks;
    TargetFormat format;
    uint32_t bytes, slice;
    Surface surface;
};

// Bit (4 * pattern + 2 * source + destination) of the table is the result.
void apply_rop(const MethodState& methods, std::span<std::byte> source, std::span<const std::byte> destination) {
    const uint32_t table = methods.get<nv::BlitRop>().table;
    const auto pattern = methods.get<nv::BlitPattern>();
    if (pattern.bits != ~uint64_t{0}) fault("a pattern of two colours is not simulated");
    for (size_t i = 0; i < source.size(); ++i) {
        const auto from = static_cast<uint32_t>(source[i]), to = static_cast<uint32_t>(destination[i]);
        const uint32_t mask = pattern.color1 >> i % 4 * 8;
        source[i] =
            static_cast<std::byte>((logic_op(table >> 4, from, to) & mask) | (logic_op(table, from, to) & ~mask));
    }
}

}  // namespace

void blit(Machine& machine) {
    const MethodState& methods = machine.methods;
    const auto pixels = methods.get<nv::BlitPixels>();
    const auto sampling = methods.get<nv::BlitSampleMode>();
    const nv::BlitMode mode = methods.get<nv::BlitOperation>().operation;
    if (mode < nv::BlitMode::copy || mode > nv::BlitMode::premultiplied_copy ||
        methods.enabled<nv::BlitColorKeyEnable>())
        fault("colour keys and blending are not simulated");
    const BlitSide source(machine, true), destination(machine, false);

    constexpr int32_t all = INT32_MAX;
    const auto clip =
        methods.enabled<nv::BlitClipEnable>() ? methods.get<nv::BlitClip>() : nv::BlitClip{0, 0, all, all};
    const int64_t left = std::max({pixels.x, clip.x, 0}), top = std::max({pixels.y, clip.y, 0});
    const int64_t right =
        std::min<int64_t>({int64_t{pixels.x} + pixels.width, int64_t{clip.x} + clip.width, destination.extent.width});
    const int64_t bottom = std::min<int64_t>(
        {int64_t{pixels.y} + pixels.height, int64_t{clip.y} + clip.height, destination.extent.height});
    if (left >= right || top >= bottom) return;

    const bool scales = mode == nv::BlitMode::premultiplied_copy;
    const bool is_raw = source.kind.format == destination.kind.format && !sampling.bilinear && !scales;
    const auto beta = scales ? methods.get<nv::BlitBeta4>() : nv::BlitBeta4{};
    const std::array factors{beta.r, beta.g, beta.b, beta.a};
    const int64_t to_center = sampling.from_corner ? int64_t{1} << 31 : 0;

    // All is read before anything is written, as the two may overlap.
    const size_t row_bytes = (right - left) * destination.bytes;
    std::vector<std::byte> result(row_bytes * (bottom - top)), old(row_bytes);
    std::byte* out = result.data();
    for (int64_t y = top; y < bottom; ++y) {
        for (int64_t x = left; x < right; ++x, out += destination.bytes) {
            const int64_t u = pixels.u + (x - pixels.x) * pixels.du_dx, v = pixels.v + (y - pixels.y) * pixels.dv_dy;
            if (is_raw) {
                std::memcpy(out, source.at(u >> 32, v >> 32), source.bytes);
                continue;
            }
            Color color = sampling.bilinear ? source.filtered_at(u - to_center, v - to_center)
                                            : source.color_at(u >> 32, v >> 32);
            for (unsigned i = 0; i < 4 && scales; ++i) color[i] *= static_cast<float>(factors[i]) / 255;
            destination.format.store(std::bit_cast<Texel>(color), out);
        }
    }
    for (int64_t y = top; y < bottom; ++y) {
        const std::span row(&result[row_bytes * (y - top)], row_bytes);
        if (mode == nv::BlitMode::rop) {
            destination.surface.read_row(left * destination.bytes, y, destination.slice, old);
            apply_rop(methods, row, old);
        }
        destination.surface.write_row(left * destination.bytes, y, destination.slice, row);
    }
}

}  // namespace tepui::sim::nvidia
