// Ranges of bits in an array of dwords, bit 0 being the lowest of the first. A range has at most 64.
#pragma once

#include <cstdint>

namespace tepui::hw {

constexpr uint64_t bit_mask(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

[[gnu::always_inline]] constexpr uint64_t get_bits(const uint32_t* words, unsigned low, unsigned count) {
    const unsigned first = low / 32, skip = low % 32;
    uint64_t value = words[first] >> skip;
    if (skip + count > 32) value |= uint64_t{words[first + 1]} << (32 - skip);
    if (skip + count > 64) value |= uint64_t{words[first + 2]} << (64 - skip);
    return value & bit_mask(count);
}

constexpr int64_t get_signed_bits(const uint32_t* words, unsigned low, unsigned count) {
    return static_cast<int64_t>(get_bits(words, low, count) << (64 - count)) >> (64 - count);
}

// The range must hold zeros. It takes the low bits of the value.
[[gnu::always_inline]] constexpr void put_bits(uint32_t* words, unsigned low, unsigned count, uint64_t value) {
    const unsigned first = low / 32, skip = low % 32;
    value &= bit_mask(count);
    words[first] |= value << skip;
    if (skip + count > 32) words[first + 1] |= value >> (32 - skip);
    if (skip + count > 64) words[first + 2] |= value >> (64 - skip);
}

}  // namespace tepui::hw
