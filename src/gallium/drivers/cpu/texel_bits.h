#pragma once

#include <array>
#include <cstdint>

namespace tepui::cpu {

// The bits of a texel, or a mask of them. Words beyond its size are zero.
using TexelBits = std::array<uint32_t, 4>;

struct MaskedTexel {
    TexelBits value{}, mask{};

    explicit operator bool() const { return mask != TexelBits{}; }
    uint32_t applied_to(uint32_t old, uint32_t word) const { return (old & ~mask[word]) | (value[word] & mask[word]); }
};

// The mask of all bits of a texel.
constexpr TexelBits whole_texel(uint32_t bytes) {
    if (bytes < 4) return {(1U << 8 * bytes) - 1};
    return {~0U, bytes > 4 ? ~0U : 0, bytes > 8 ? ~0U : 0, bytes > 12 ? ~0U : 0};
}

}  // namespace tepui::cpu
