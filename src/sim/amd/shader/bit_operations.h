// Operations on bits that the scalar and the vector ALU both have.
#pragma once

#include <bit>
#include <cstdint>

namespace tepui::sim::amd {

// These three give -1 when there is no such bit.
template <class T>
constexpr uint32_t first_one_from_low(T value) {
    return value ? std::countr_zero(value) : -1;
}

template <class T>
constexpr uint32_t first_one_from_high(T value) {
    return value ? std::countl_zero(value) : -1;
}

template <class T>
constexpr uint32_t first_unlike_sign(T value) {
    return first_one_from_high<T>(std::countl_one(value) ? ~value : value);
}

constexpr uint32_t reverse_bits(uint32_t value) {
    value = (value & 0x55555555) << 1 | (value >> 1 & 0x55555555);
    value = (value & 0x33333333) << 2 | (value >> 2 & 0x33333333);
    return __builtin_bswap32((value & 0x0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f));
}

// A signed T extends the field's sign, and its own into the bits past its top.
template <class T>
constexpr T extract_field(T value, unsigned offset, unsigned width) {
    constexpr unsigned bits = 8 * sizeof(T);
    value >>= offset % bits;
    if (width >= bits) return value;
    return width ? static_cast<T>(value << (bits - width)) >> (bits - width) : 0;
}

}  // namespace tepui::sim::amd
