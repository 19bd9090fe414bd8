#pragma once

#include <array>
#include <cstddef>

namespace tepui {

// An array with one element for each value of an enum whose last enumerator is `count`.
template <class Enum, class T>
struct EnumArray : std::array<T, static_cast<size_t>(Enum::count)> {
    constexpr T& operator[](Enum key) { return this->data()[static_cast<size_t>(key)]; }
    constexpr const T& operator[](Enum key) const { return this->data()[static_cast<size_t>(key)]; }
};

// Every value of such an enum, in order: for (Stage stage : all<Stage>)
template <class Enum>
inline constexpr auto all = [] {
    std::array<Enum, static_cast<size_t>(Enum::count)> values{};
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
    return values;
}();

}  // namespace tepui
