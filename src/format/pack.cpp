#include "format/pack.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "format/small_float.h"
#include "util/arithmetic.h"

namespace tepui {
namespace {

// One channel of a row of texels, reached through the smallest word that holds it.
class Field {
public:
    Field(const FormatInfo& format, Channel channel) : stride_(format.bytes), mask_(low_bits(channel.bits)) {
        const unsigned last = channel.offset + channel.bits - 1;
        while (channel.offset / (8 * size_) != last / (8 * size_)) size_ *= 2;
        shift_ = channel.offset % (8 * size_);
        start_ = (channel.offset - shift_) / 8;
    }

    uint32_t get(const std::byte* texels, size_t index) const { return load(texels + at(index)) >> shift_ & mask_; }

    void set(std::byte* texels, size_t index, uint32_t value) const {
        std::byte* const place = texels + at(index);
        const uint32_t word = (load(place) & ~(mask_ << shift_)) | (value & mask_) << shift_;
        if (size_ == 1) {
            std::memcpy(place, &word, 1);
        } else if (size_ == 2) {
            std::memcpy(place, &word, 2);
        } else {
            std::memcpy(place, &word, 4);
        }
    }

private:
    size_t at(size_t index) const { return index * stride_ + start_; }

    template <class T>
    static T load_as(const std::byte* place) {
        T word;
        std::memcpy(&word, place, sizeof word);
        return word;
    }

    uint32_t load(const std::byte* place) const {
        return size_ == 1 ? load_as<uint8_t>(place) : size_ == 2 ? load_as<uint16_t>(place) : load_as<uint32_t>(place);
    }

    unsigned stride_, size_ = 1, shift_, start_;
    uint32_t mask_;
};

int32_t sign_extend(uint32_t raw, unsigned bits) { return static_cast<int32_t>(raw << (32 - bits)) >> (32 - bits); }

// NaN becomes zero.
double saturate(double value, double low) { return value > low ? std::min(value, 1.0) : value <= low ? low : 0; }

double to_real(Channel channel, uint32_t raw) {
    switch (channel.kind) {
    case ChannelKind::unorm: return raw / static_cast<double>(low_bits(channel.bits));
    case ChannelKind::snorm:
        return std::max(sign_extend(raw, channel.bits) / static_cast<double>(low_bits(channel.bits - 1)), -1.0);
    default:
        if (channel.bits == 32) return std::bit_cast<float>(raw);
        return channel.bits == 16 ? half_to_float(raw) : unsigned_float_to_float(raw, channel.bits);
    }
}

uint32_t from_real(Channel channel, double value) {
    switch (channel.kind) {
    case ChannelKind::unorm: return std::llrint(saturate(value, 0) * low_bits(channel.bits));
    case ChannelKind::snorm: return std::llrint(saturate(value, -1) * low_bits(channel.bits - 1));
    default:
        const auto single = static_cast<float>(value);
        if (channel.bits == 32) return std::bit_cast<uint32_t>(single);
        return channel.bits == 16 ? float_to_half(single) : float_to_unsigned_float(single, channel.bits);
    }
}

bool is_verbatim(Channel channel) {
    return channel.bits == 32 && channel.kind != ChannelKind::unorm && channel.kind != ChannelKind::snorm;
}

uint32_t decode(Channel channel, bool srgb, uint32_t raw) {
    if (channel.kind == ChannelKind::uint) return raw;
    if (channel.kind == ChannelKind::sint) return sign_extend(raw, channel.bits);
    const auto value = static_cast<float>(to_real(channel, raw));
    return std::bit_cast<uint32_t>(srgb ? srgb_to_linear(value) : value);
}

uint32_t encode(Channel channel, bool srgb, uint32_t word) {
    if (channel.kind == ChannelKind::uint) return std::min(word, low_bits(channel.bits));
    if (channel.kind == ChannelKind::sint) {
        const auto largest = static_cast<int32_t>(low_bits(channel.bits - 1));
        return std::clamp(static_cast<int32_t>(word), -largest - 1, largest);
    }
    const auto value = std::bit_cast<float>(word);
    return from_real(channel, srgb ? linear_to_srgb(value) : value);
}

}  // namespace

float srgb_to_linear(float encoded) {
    return static_cast<float>(encoded <= 0.04045F ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4));
}

float linear_to_srgb(float linear) {
    const double value = saturate(linear, 0);
    return static_cast<float>(value < 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055);
}

void unpack_colors(const FormatInfo& format, const std::byte* texels, std::span<Rgba> colors) {
    std::fill(colors.begin(), colors.end(), Rgba{0, 0, 0, one_in(format)});
    if (format.layout == Layout::shared_exponent) {
        const Field whole(format, {.bits = 32});
        for (size_t i = 0; i < colors.size(); ++i) {
            const std::array<float, 3> rgb = rgb9e5_to_floats(whole.get(texels, i));
            std::memcpy(colors[i].data(), rgb.data(), sizeof rgb);
        }
        return;
    }
    for (size_t c = 0; c < 4; ++c) {
        const Channel channel = format.channels[c];
        if (!channel) continue;
        const Field field(format, channel);
        const bool srgb = format.srgb && c < 3;
        const auto each = [&](auto convert) {
            for (size_t i = 0; i < colors.size(); ++i) colors[i][c] = convert(field.get(texels, i));
        };
        if (is_verbatim(channel)) {
            each([](uint32_t raw) { return raw; });
        } else if (channel.kind == ChannelKind::unorm && channel.bits <= 16 && !srgb) {
            const auto largest = static_cast<float>(low_bits(channel.bits));
            each([=](uint32_t raw) { return std::bit_cast<uint32_t>(static_cast<float>(raw) / largest); });
        } else {
            each([=](uint32_t raw) { return decode(channel, srgb, raw); });
        }
    }
}

void pack_colors(const FormatInfo& format, std::span<const Rgba> colors, std::byte* texels) {
    std::memset(texels, 0xff, colors.size() * format.bytes);  // padding is opaque to whoever takes it for alpha
    if (format.layout == Layout::shared_exponent) {
        const Field whole(format, {.bits = 32});
        for (size_t i = 0; i < colors.size(); ++i) {
            const auto rgba = std::bit_cast<std::array<float, 4>>(colors[i]);
            whole.set(texels, i, floats_to_rgb9e5({rgba[0], rgba[1], rgba[2]}));
        }
        return;
    }
    for (size_t c = 0; c < 4; ++c) {
        const Channel channel = format.channels[c];
        if (!channel) continue;
        const Field field(format, channel);
        const bool srgb = format.srgb && c < 3;
        const bool verbatim = is_verbatim(channel);
        for (size_t i = 0; i < colors.size(); ++i)
            field.set(texels, i, verbatim ? colors[i][c] : encode(channel, srgb, colors[i][c]));
    }
}

void unpack_depths(const FormatInfo& format, const std::byte* texels, std::span<double> depths) {
    const Field field(format, format.depth);
    for (size_t i = 0; i < depths.size(); ++i) depths[i] = to_real(format.depth, field.get(texels, i));
}

void pack_depths(const FormatInfo& format, std::span<const double> depths, std::byte* texels) {
    const Field field(format, format.depth);
    for (size_t i = 0; i < depths.size(); ++i) field.set(texels, i, from_real(format.depth, depths[i]));
}

void unpack_stencils(const FormatInfo& format, const std::byte* texels, std::span<uint32_t> stencils) {
    const Channel channel = format.stencil;
    const Field field(format, channel);
    for (size_t i = 0; i < stencils.size(); ++i) {
        const uint32_t raw = field.get(texels, i);
        if (channel.kind == ChannelKind::floating) {
            const double value = to_real(channel, raw);
            stencils[i] = std::abs(value) < 0x1p32 ? static_cast<int64_t>(value) : 0;
        } else {
            stencils[i] = decode(channel, false, raw);
        }
    }
}

void pack_stencils(const FormatInfo& format, std::span<const uint32_t> stencils, std::byte* texels) {
    const Channel channel = format.stencil;
    const Field field(format, channel);
    const uint32_t mask = low_bits(channel.bits - (channel.kind == ChannelKind::sint));
    for (size_t i = 0; i < stencils.size(); ++i)
        field.set(texels, i,
                  channel.kind == ChannelKind::floating ? from_real(channel, stencils[i]) : stencils[i] & mask);
}

void pack_color(const FormatInfo& format, const Rgba& color, std::byte* texel) {
    pack_colors(format, {&color, 1}, texel);
}

void pack_depth_stencil(const FormatInfo& format, float depth, uint8_t stencil, std::byte* texel) {
    std::memset(texel, 0, format.bytes);
    if (format.depth) Field(format, format.depth).set(texel, 0, from_real(format.depth, depth));
    if (format.stencil) Field(format, format.stencil).set(texel, 0, stencil);
}

Rgba unpack_color(const FormatInfo& format, const std::byte* texel) {
    Rgba color;
    unpack_colors(format, texel, {&color, 1});
    return color;
}

}  // namespace tepui
