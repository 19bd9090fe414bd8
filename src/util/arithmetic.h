// Small integer helpers, and size arithmetic that notices overflow.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace tepui {

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
    return value / divisor + (value % divisor != 0);
}

template <class T>
constexpr T align_up(T value, std::type_identity_t<T> alignment) {
    return divide_up(value, alignment) * alignment;
}

// The size of mipmap `level` along one axis.
constexpr uint32_t minify(uint32_t size, uint32_t level) { return level < 32 && size >> level ? size >> level : 1; }

constexpr uint32_t low_bits(uint32_t count) { return count >= 32 ? ~0U : (1U << count) - 1; }

// Whether [offset, offset + size) lies within [0, limit).
constexpr bool range_fits(uint64_t offset, uint64_t size, uint64_t limit) {
    return offset <= limit && size <= limit - offset;
}

// A size that remembers having overflowed: (CheckedSize(width) * height + skip).value()
class CheckedSize {
public:
    constexpr CheckedSize(uint64_t value = 0) : value_(value) {}

    friend constexpr CheckedSize operator+(CheckedSize a, CheckedSize b) {
        a.overflow_ |= __builtin_add_overflow(a.value_, b.value_, &a.value_) || b.overflow_;
        return a;
    }
    friend constexpr CheckedSize operator*(CheckedSize a, CheckedSize b) {
        a.overflow_ |= __builtin_mul_overflow(a.value_, b.value_, &a.value_) || b.overflow_;
        return a;
    }
    constexpr std::optional<uint64_t> value() const { return overflow_ ? std::nullopt : std::optional(value_); }
    constexpr bool at_most(uint64_t limit) const { return !overflow_ && value_ <= limit; }

private:
    uint64_t value_;
    bool overflow_ = false;
};

// The indices of a mask's set bits, lowest first: for (unsigned i : SetBits(mask))
class SetBits {
public:
    explicit constexpr SetBits(uint64_t mask) : mask_(mask) {}
    constexpr SetBits begin() const { return *this; }
    static constexpr SetBits end() { return SetBits(0); }
    constexpr unsigned operator*() const { return __builtin_ctzll(mask_); }
    constexpr void operator++() { mask_ &= mask_ - 1; }
    constexpr bool operator==(const SetBits&) const = default;

private:
    uint64_t mask_;
};

}  // namespace tepui
