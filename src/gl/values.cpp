#include "gl/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

namespace tepui::gl {
namespace {

// Calls `function` with a zero of the C++ type that `type` stands for.
template <class Function>
auto with_type(Scalar type, Function function) {
    switch (type) {
    case Scalar::boolean:
    case Scalar::u8: return function(uint8_t{});
    case Scalar::i8: return function(int8_t{});
    case Scalar::i16: return function(int16_t{});
    case Scalar::u16: return function(uint16_t{});
    case Scalar::i32: return function(int32_t{});
    case Scalar::u32: return function(uint32_t{});
    case Scalar::i64: return function(int64_t{});
    case Scalar::u64: return function(uint64_t{});
    case Scalar::f32: return function(float{});
    case Scalar::f64: break;
    }
    return function(double{});
}

// An offset into a buffer may leave a value unaligned.
template <class T>
T load(const void* data, size_t i) {
    T value;
    std::memcpy(&value, static_cast<const std::byte*>(data) + i * sizeof(T), sizeof(T));
    return value;
}

template <class T>
void store(void* data, size_t i, T value) {
    std::memcpy(static_cast<std::byte*>(data) + i * sizeof(T), &value, sizeof(T));
}

template <class T>
T round_and_clamp(double value) {
    using Range = std::numeric_limits<T>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<double>(Range::max())) return Range::max();
    return value <= static_cast<double>(Range::min()) ? Range::min() : static_cast<T>(std::round(value));
}

// Masks are unsigned and keep their bits in a signed answer. Whatever is wider than that is clamped.
template <class T>
T narrow(int64_t value) {
    if (sizeof(T) == sizeof(int64_t) || (value >= INT32_MIN && value <= UINT32_MAX)) return static_cast<T>(value);
    return value < 0 ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
}

}  // namespace

size_t size_of(Scalar type) {
    return with_type(type, [](auto zero) { return sizeof(zero); });
}

double Input::as_double(size_t i) const {
    return with_type(type, [&]<class T>(T) { return static_cast<double>(load<T>(data, i)); });
}

GLint Input::as_int(size_t i) const {
    if (type == Scalar::i32 || type == Scalar::u32) return load<GLint>(data, i);
    return round_and_clamp<GLint>(as_double(i));
}

float Input::as_normalized(size_t i) const {
    return with_type(type, [&]<class T>(T) {
        const auto value = static_cast<double>(load<T>(data, i));
        if constexpr (std::is_floating_point_v<T>) return static_cast<float>(value);
        return static_cast<float>(std::max(value / static_cast<double>(std::numeric_limits<T>::max()), -1.0));
    });
}

Status Output::put(const Value& value) const {
    if (!data) return {};
    with_type(type, [&]<class T>(T) {
        const bool integer = value.kind_ == Value::Kind::integer;
        const auto convert = [&](Value::Item item) -> T {
            if (type == Scalar::boolean) return integer ? item.integer != 0 : item.real != 0;
            if constexpr (std::is_floating_point_v<T>) {
                return integer ? static_cast<T>(item.integer) : static_cast<T>(item.real);
            } else {
                if (integer) return narrow<T>(item.integer);
                if (value.kind_ == Value::Kind::real) return round_and_clamp<T>(item.real);
                return round_and_clamp<T>(std::clamp(item.real, -1.0, 1.0) * INT32_MAX);
            }
        };
        for (size_t i = 0; i < value.size_; ++i) store(data, i, convert(value.items_[i]));
    });
    return {};
}

void copy_string(std::string_view text, GLsizei capacity, GLsizei* length, GLchar* out) {
    size_t copied = 0;
    if (out && capacity > 0) {
        copied = text.copy(out, capacity - 1);
        out[copied] = 0;
    }
    if (length) *length = static_cast<GLsizei>(copied);
}

}  // namespace tepui::gl
