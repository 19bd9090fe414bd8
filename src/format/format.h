// The pixel formats, and for each a description that is enough to pack and unpack it.
#pragma once

#include <array>
#include <cstdint>

namespace tepui {

enum class Format : uint8_t {
    none,
#define FORMAT(name, ...) name,
#include "format/formats.def"
#undef FORMAT
    count
};

enum class Swizzle : uint8_t { x, y, z, w, zero, one };

// A float has 32 or 16 bits, or 11 or 10 without a sign. All but the first have five bits of exponent.
enum class ChannelKind : uint8_t { none, unorm, snorm, uint, sint, floating };

// Bits of the little-endian texel. No channel straddles a multiple of 32 bits.
struct Channel {
    ChannelKind kind = ChannelKind::none;
    uint8_t offset = 0, bits = 0;

    constexpr explicit operator bool() const { return kind != ChannelKind::none; }
    bool operator==(const Channel&) const = default;
};

enum class Layout : uint8_t {
    plain,
    shared_exponent,  // the channels are mantissas; each is scaled by 2 ^ (bits 27 to 31 - 24)
    // The rest are blocks of 4 by 4 texels, and their channels describe a decoded texel.
    bc1,
    bc2,
    bc3,
    rgtc,
    etc2,  // with one bit of alpha, if it has that channel
    etc2_eac,
    eac,
};

// Also describes texels that no Format names, such as those in a user's memory.
struct FormatInfo {
    uint8_t bytes = 0;  // of a texel, or a block
    Layout layout = Layout::plain;
    bool srgb = false;                // R, G and B are encoded; A is linear
    std::array<Channel, 4> channels;  // R, G, B and A; those missing read as (0, 0, 0, 1)
    Channel depth, stencil;

    constexpr bool is_compressed() const { return layout >= Layout::bc1; }
    constexpr uint32_t block_size() const { return is_compressed() ? 4 : 1; }
    constexpr bool is_color() const { return kind() != ChannelKind::none; }
    constexpr bool is_integer() const { return kind() == ChannelKind::uint || kind() == ChannelKind::sint; }
    // The colour channels of a format are all of one kind.
    constexpr ChannelKind kind() const {
        for (const Channel& channel : channels)
            if (channel) return channel.kind;
        return ChannelKind::none;
    }

    bool operator==(const FormatInfo&) const = default;
};

const FormatInfo& format_info(Format format);
const char* format_name(Format format);
// The format that `info` describes, or none.
Format find_format(const FormatInfo& info);
// The same bits without and with the sRGB encoding. A format that has no twin is its own.
Format linear_twin(Format format);
Format srgb_twin(Format format);

}  // namespace tepui
