#include "format/blocks.h"

#include <algorithm>
#include <cstring>

#include "format/codecs.h"
#include "util/arithmetic.h"

namespace tepui {
namespace {

using namespace codecs;
using Block = std::array<uint64_t, 2>;

constexpr unsigned alpha = 3;

FormatInfo decoded_info(FormatInfo info) {
    info.layout = Layout::plain;
    info.bytes = info.channels[0].bits / 8 * (info.channels[2] ? 4 : info.channels[1] ? 2 : 1);
    return info;
}

ThreeColors bc1_mode(const FormatInfo& info) {
    if (info.layout != Layout::bc1) return ThreeColors::never;
    return info.channels[alpha] ? ThreeColors::with_transparency : ThreeColors::with_black;
}

void decode(const FormatInfo& info, const Block& block, Tile& tile) {
    const bool is_signed = info.kind() == ChannelKind::snorm;
    const unsigned halves = info.bytes / 8;
    switch (info.layout) {
    case Layout::rgtc:
        for (unsigned c = 0; c < halves; ++c) decode_bc4(block[c], is_signed, c, tile);
        break;
    case Layout::eac:
        for (unsigned c = 0; c < halves; ++c) decode_eac11(block[c], is_signed, c, tile);
        break;
    case Layout::etc2: decode_etc2(block[0], static_cast<bool>(info.channels[alpha]), tile); break;
    case Layout::etc2_eac:
        decode_etc2(block[1], false, tile);
        decode_eac_alpha(block[0], tile);
        break;
    default:
        decode_bc1(block[halves - 1], bc1_mode(info), tile);
        if (info.layout == Layout::bc2) decode_bc2_alpha(block[0], tile);
        if (info.layout == Layout::bc3) decode_bc4(block[0], false, alpha, tile);
    }
}

Block encode(const FormatInfo& info, const Tile& tile) {
    const bool is_signed = info.kind() == ChannelKind::snorm;
    if (info.layout == Layout::rgtc)
        return {encode_bc4(tile, is_signed, 0), info.channels[1] ? encode_bc4(tile, is_signed, 1) : 0};
    const uint64_t color = encode_bc1(tile, bc1_mode(info));
    if (info.layout == Layout::bc1) return {color, 0};
    return {info.layout == Layout::bc2 ? encode_bc2_alpha(tile) : encode_bc4(tile, false, alpha), color};
}

void store(const Texel& texel, unsigned bits, size_t bytes, std::byte* place) {
    for (size_t i = 0; i < bytes; ++i)
        place[i] = static_cast<std::byte>(bits == 8 ? texel[i] : texel[i / 2] >> (i % 2 * 8));
}

}  // namespace

Format decoded_format(Format format) { return find_format(decoded_info(format_info(format))); }

uint64_t compressed_size(Format format, uint32_t width, uint32_t height) {
    return uint64_t{divide_up(width, 4)} * divide_up(height, 4) * format_info(format).bytes;
}

void decode_blocks(Format format, const std::byte* blocks, std::byte* texels, ptrdiff_t row_stride, uint32_t width,
                   uint32_t height) {
    const FormatInfo& info = format_info(format);
    const size_t texel_size = decoded_info(info).bytes;
    for (uint32_t top = 0; top < height; top += 4) {
        for (uint32_t left = 0; left < width; left += 4, blocks += info.bytes) {
            Block block{};
            Tile tile;
            std::memcpy(block.data(), blocks, info.bytes);
            decode(info, block, tile);
            for (uint32_t y = top; y < std::min(top + 4, height); ++y)
                for (uint32_t x = left; x < std::min(left + 4, width); ++x)
                    store(tile[y % 4 * 4 + x % 4], info.channels[0].bits, texel_size,
                          texels + y * row_stride + x * texel_size);
        }
    }
}

bool can_encode(Format format) {
    const Layout layout = format_info(format).layout;
    return layout >= Layout::bc1 && layout <= Layout::rgtc;
}

void encode_blocks(Format format, const std::byte* texels, ptrdiff_t row_stride, uint32_t width, uint32_t height,
                   std::byte* blocks) {
    const FormatInfo& info = format_info(format);
    const size_t texel_size = decoded_info(info).bytes;
    const bool is_signed = info.kind() == ChannelKind::snorm;
    for (uint32_t top = 0; top < height; top += 4) {
        for (uint32_t left = 0; left < width; left += 4, blocks += info.bytes) {
            Tile tile{};
            for (uint32_t i = 0; i < tile.size(); ++i) {
                const uint32_t x = std::min(left + i % 4, width - 1), y = std::min(top + i / 4, height - 1);
                const std::byte* const texel = texels + y * row_stride + x * texel_size;
                for (size_t c = 0; c < texel_size; ++c)
                    tile[i][c] = is_signed ? static_cast<int8_t>(texel[c]) : static_cast<int>(texel[c]);
            }
            std::memcpy(blocks, encode(info, tile).data(), info.bytes);
        }
    }
}

}  // namespace tepui
