// Converts rows of texels from one uncompressed format to another.
#pragma once

#include "format/pack.h"

namespace tepui {

using Swizzles = std::array<Swizzle, 4>;
constexpr Swizzles identity_swizzle{Swizzle::x, Swizzle::y, Swizzle::z, Swizzle::w};

// The swizzle that does `first` and then `second`.
constexpr Swizzles compose(const Swizzles& first, Swizzles second) {
    for (Swizzle& source : second)
        if (source <= Swizzle::w) source = first[static_cast<size_t>(source)];
    return second;
}

Rgba swizzled(const Rgba& color, const Swizzles& swizzle, uint32_t one);

// Changes values on their way between formats.
class TexelFilter {
public:
    virtual void colors(std::span<Rgba> /*colors*/) const {}  // floats; integers are never filtered
    virtual void depths(std::span<double> /*depths*/) const {}
    virtual void stencils(std::span<uint32_t> /*stencils*/) const {}
    // From a format whose stencil channel holds colour indices, in place of colors().
    virtual void look_up(std::span<const uint32_t> indices, std::span<Rgba> colors) const;

protected:
    ~TexelFilter() = default;
};

// Colours are swizzled, then filtered; both formats hold integers, or neither does. Of depth and stencil, what both
// formats have is converted and the rest is kept.
class RowConverter {
public:
    RowConverter(const FormatInfo& to, const FormatInfo& from, const Swizzles& swizzle = identity_swizzle,
                 const TexelFilter* filter = nullptr);

    void operator()(std::byte* to, const std::byte* from, size_t count) const;
    bool is_copy() const { return method_ == Method::copy; }

    // How to make a texel of at most four bytes by moving bits: the sum of `fill` and (from & mask) rotated left.
    struct Moves {
        std::array<uint32_t, 4> masks{}, rotations{};
        uint32_t fill = 0;
    };

private:
    enum class Method : uint8_t { copy, move_bits, by_value };

    Method choose_method();
    void convert_colors(std::byte* to, const std::byte* from, size_t count) const;
    void convert_depth_stencil(std::byte* to, const std::byte* from, size_t count) const;

    FormatInfo to_, from_;
    Swizzles swizzle_;
    const TexelFilter* filter_;
    Moves moves_;
    Method method_;
};

}  // namespace tepui
