// The halves of blocks that compressed formats are made of, each of 64 bits as read from little-endian memory.
#pragma once

#include <array>
#include <cstdint>

namespace tepui::codecs {

// Sixteen texels, row by row. Values are the integers that the decoded format stores.
using Texel = std::array<int, 4>;
using Tile = std::array<Texel, 16>;

// What the order of a colour block's end points may select besides four opaque colours.
enum class ThreeColors : uint8_t { never, with_black, with_transparency };

void decode_bc1(uint64_t bits, ThreeColors mode, Tile& tile);
uint64_t encode_bc1(const Tile& tile, ThreeColors mode);
void decode_bc2_alpha(uint64_t bits, Tile& tile);
uint64_t encode_bc2_alpha(const Tile& tile);
void decode_bc4(uint64_t bits, bool is_signed, unsigned channel, Tile& tile);
uint64_t encode_bc4(const Tile& tile, bool is_signed, unsigned channel);

void decode_etc2(uint64_t bits, bool punch_through, Tile& tile);
void decode_eac_alpha(uint64_t bits, Tile& tile);
void decode_eac11(uint64_t bits, bool is_signed, unsigned channel, Tile& tile);

}  // namespace tepui::codecs
