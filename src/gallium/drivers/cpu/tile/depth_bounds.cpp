#include "gallium/drivers/cpu/tile/depth_bounds.h"

#include <algorithm>
#include <cmath>

#include "gallium/drivers/cpu/simd.h"
#include "util/arithmetic.h"

namespace tepui::cpu::TEPUI_ISA {
namespace {

constexpr int32_t cell_size = DepthBounds::cell_size, blocks_in_cell = cell_size / 4;

// Floats that are not negative are in the order of their bits.
int32_t greatest_in_cell(const std::byte* first_block, uint32_t samples, Channel depth) {
    const auto mask = static_cast<int32_t>(low_bits(depth.bits));
    Ints most{};
    for (uint32_t sample = 0; sample < samples; ++sample) {
        for (int32_t row = 0; row < blocks_in_cell; ++row) {
            const std::byte* const blocks = first_block + sample * plane_bytes + row * 16 * block_bytes;
#pragma GCC unroll 8
            for (size_t at = 0; at < blocks_in_cell * block_bytes; at += sizeof(Ints)) {
                const Ints bits = load(blocks + at) >> depth.offset % 32 & mask;
                most = bits > most ? bits : most;
            }
        }
    }
    int32_t greatest = 0;
    for (int lane = 0; lane < width; ++lane) greatest = std::max(greatest, +most[lane]);
    return greatest;
}

// The least that a plane's term takes between two edges of pixels, less what a kernel's rounding could take off.
double least_term(float slope, float origin, int32_t from, int32_t to) {
    const double a = slope * (from - double{origin}), b = slope * (to - double{origin});
    return std::min(a, b) - (std::abs(a) + std::abs(b)) * 0x1p-22;
}

}  // namespace

[[gnu::flatten]] void find_depth_bounds(const std::byte* planes, uint32_t samples, Channel depth, DepthBounds& bounds) {
    planes += plane_offset(depth.offset / 32, 0, samples);
    for (int32_t row = 0; row < DepthBounds::cells; ++row) {
        for (int32_t column = 0; column < DepthBounds::cells; ++column) {
            const int32_t bits =
                greatest_in_cell(planes + (row * 16 + column) * blocks_in_cell * block_bytes, samples, depth);
            // Three steps cover the rounding here and in the depth test.
            bounds.farthest[row][column] = depth.kind == ChannelKind::floating
                                               ? std::bit_cast<float>(bits)
                                               : static_cast<float>((bits + 3.0) / low_bits(depth.bits));
        }
    }
}

[[gnu::flatten]] bool is_hidden(const DepthBounds& bounds, const Primitive& primitive, int32_t tile_x, int32_t tile_y,
                                float max_depth) {
    const Bounds box = bounds_in_tile(edges_of(primitive), tile_x, tile_y);
    const Plane& depth = primitive.depth;
    const double value = depth.value - std::abs(depth.value) * 0x1p-22;
    for (int32_t row = box.bottom / cell_size; row <= box.top / cell_size; ++row) {
        const double in_row =
            value + least_term(depth.dy, primitive.origin_y, tile_y + std::max(row * cell_size, box.bottom),
                               tile_y + std::min((row + 1) * cell_size, box.top + 1));
        for (int32_t column = box.left / cell_size; column <= box.right / cell_size; ++column) {
            const double nearest =
                in_row + least_term(depth.dx, primitive.origin_x, tile_x + std::max(column * cell_size, box.left),
                                    tile_x + std::min((column + 1) * cell_size, box.right + 1));
            const float farthest = bounds.farthest[row][column];
            if (!(nearest > farthest && max_depth > farthest)) return false;
        }
    }
    return true;
}

}  // namespace tepui::cpu::TEPUI_ISA
