#include "format/convert.h"

#include <algorithm>
#include <cstring>

#include "util/arithmetic.h"
#include "util/float_mode.h"

namespace tepui {
namespace {

constexpr size_t chunk = 128;  // texels whose values are held on the stack

using Words = uint32_t __attribute__((vector_size(16)));

template <class T>
T moved(const RowConverter::Moves& moves, T from) {
    T to = T{} | moves.fill;
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
        const T bits = from & moves.masks[i];
        to |= bits << moves.rotations[i] | bits >> (-moves.rotations[i] & 31);
    }
    return to;
}

uint32_t load_word(const std::byte* place) {
    uint32_t word;
    std::memcpy(&word, place, 4);
    return word;
}

void move_bits(RowConverter::Moves moves, std::byte* to, size_t to_size, const std::byte* from, size_t from_size,
               size_t count) {
    // Whole words are read and written, so that a step may touch up to three texels beyond its four.
    for (; count >= 7; count -= 4, to += 4 * to_size, from += 4 * from_size) {
        Words words;
        if (from_size == 4) {
            std::memcpy(&words, from, sizeof words);
        } else {
            words = Words{load_word(from), load_word(from + from_size), load_word(from + 2 * from_size),
                          load_word(from + 3 * from_size)};
        }
        words = moved(moves, words);
        if (to_size == 4) {
            std::memcpy(to, &words, sizeof words);
        } else {
#pragma GCC unroll 4
            for (size_t i = 0; i < 4; ++i) {
                const uint32_t word = words[i];
                std::memcpy(to + i * to_size, &word, 4);
            }
        }
    }
    for (; count > 0; --count, to += to_size, from += from_size) {
        uint32_t word = 0;
        std::memcpy(&word, from, from_size);
        word = moved(moves, word);
        std::memcpy(to, &word, to_size);
    }
}

void change_signedness(std::span<Rgba> colors, bool to_signed) {
    for (Rgba& color : colors)
        for (uint32_t& word : color)
            if (word > INT32_MAX) word = to_signed ? INT32_MAX : 0;
}

}  // namespace

Rgba swizzled(const Rgba& color, const Swizzles& swizzle, uint32_t one) {
    const uint32_t sources[] = {color[0], color[1], color[2], color[3], 0, one};
    Rgba result;
    for (size_t c = 0; c < 4; ++c) result[c] = sources[static_cast<size_t>(swizzle[c])];
    return result;
}

void TexelFilter::look_up(std::span<const uint32_t> /*indices*/, std::span<Rgba> colors) const {
    std::fill(colors.begin(), colors.end(), Rgba{});
}

RowConverter::RowConverter(const FormatInfo& to, const FormatInfo& from, const Swizzles& swizzle,
                           const TexelFilter* filter)
    : to_(to), from_(from), swizzle_(swizzle), filter_(from.is_integer() ? nullptr : filter) {
    method_ = choose_method();
}

RowConverter::Method RowConverter::choose_method() {
    if (filter_ || to_.layout != from_.layout || to_.srgb != from_.srgb) return Method::by_value;
    if (!to_.is_color() || !from_.is_color()) return to_ == from_ ? Method::copy : Method::by_value;

    bool in_place = to_.bytes == from_.bytes;
    const bool fits_word = to_.bytes <= 4 && from_.bytes <= 4 && to_.layout == Layout::plain;
    Rgba constants{};
    for (size_t c = 0; c < 4; ++c) {
        const Channel to = to_.channels[c];
        if (!to) continue;
        const Swizzle source = swizzle_[c];
        const Channel from = source <= Swizzle::w ? from_.channels[static_cast<size_t>(source)] : Channel{};
        in_place &= to == from;
        if (!from) {
            if (source == Swizzle::w || source == Swizzle::one) constants[c] = one_in(to_);
        } else if (to.kind != from.kind || to.bits != from.bits) {
            return Method::by_value;
        } else if (fits_word) {
            moves_.masks[c] = low_bits(from.bits) << from.offset;
            moves_.rotations[c] = (to.offset - from.offset) & 31;
        }
    }
    if (in_place) return Method::copy;
    if (!fits_word) return Method::by_value;
    pack_color(to_, constants, reinterpret_cast<std::byte*>(&moves_.fill));
    return Method::move_bits;
}

void RowConverter::operator()(std::byte* to, const std::byte* from, size_t count) const {
    if (method_ == Method::copy) {
        std::memmove(to, from, count * to_.bytes);
    } else if (method_ == Method::move_bits) {
        move_bits(moves_, to, to_.bytes, from, from_.bytes, count);
    } else {
        const DefaultFloatMode float_mode;
        const auto convert = to_.is_color() ? &RowConverter::convert_colors : &RowConverter::convert_depth_stencil;
        for (size_t i = 0; i < count; i += chunk)
            (this->*convert)(to + i * to_.bytes, from + i * from_.bytes, std::min(chunk, count - i));
    }
}

void RowConverter::convert_colors(std::byte* to, const std::byte* from, size_t count) const {
    Rgba storage[chunk];
    const std::span colors(storage, count);
    if (filter_ && !from_.is_color()) {
        uint32_t indices[chunk];
        unpack_stencils(from_, from, {indices, count});
        filter_->look_up({indices, count}, colors);
    } else {
        unpack_colors(from_, from, colors);
        if (swizzle_ != identity_swizzle)
            for (Rgba& color : colors) color = swizzled(color, swizzle_, one_in(from_));
        if (filter_) filter_->colors(colors);
        if (to_.is_integer() && to_.kind() != from_.kind()) change_signedness(colors, to_.kind() == ChannelKind::sint);
    }
    pack_colors(to_, colors, to);
}

void RowConverter::convert_depth_stencil(std::byte* to, const std::byte* from, size_t count) const {
    if (to_.depth && from_.depth) {
        double depths[chunk];
        unpack_depths(from_, from, {depths, count});
        if (filter_) filter_->depths({depths, count});
        pack_depths(to_, {depths, count}, to);
    }
    if (to_.stencil && from_.stencil) {
        uint32_t stencils[chunk];
        unpack_stencils(from_, from, {stencils, count});
        if (filter_) filter_->stencils({stencils, count});
        pack_stencils(to_, {stencils, count}, to);
    }
}

}  // namespace tepui
