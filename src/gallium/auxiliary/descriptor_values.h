// Values of the pipe interface, brought into the ranges that every GPU's descriptors want.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "pipe/state.h"
#include "util/arithmetic.h"

namespace tepui::aux {

// The part of the range that lies within its buffer.
inline uint32_t clamped_size(const pipe::BufferRange& range) {
    const size_t size = range.buffer ? range.buffer->size() : 0;
    return range.offset < size ? std::min(range.size, size - range.offset) : 0;
}

// With eight bits of fraction. NaN becomes `low`.
inline int32_t fixed_lod(float lod, float low, float high) {
    return static_cast<int32_t>((lod > low ? std::min(lod, high) : low) * 256);
}

// For border colours, which hardware takes as they are.
inline uint32_t clamp_to_channel(Channel channel, uint32_t value) {
    const auto clamp_float = [&](float low) {
        return std::bit_cast<uint32_t>(std::fmin(std::fmax(std::bit_cast<float>(value), low), 1.0F));
    };
    const auto largest = static_cast<int32_t>(low_bits(channel.bits - 1));
    switch (channel.kind) {
    case ChannelKind::unorm: return clamp_float(0);
    case ChannelKind::snorm: return clamp_float(-1);
    case ChannelKind::uint: return std::min(value, low_bits(channel.bits));
    case ChannelKind::sint: return std::clamp(static_cast<int32_t>(value), -largest - 1, largest);
    default: return value;
    }
}

}  // namespace tepui::aux
