// Makes a Kernel from a function of one lane, whose parameter types say how the sources are read:
//
//     each([](float a, int32_t b) { return std::ldexp(a, b); })
#pragma once

#include <bit>
#include <type_traits>
#include <utility>

#include "sim/amd/shader/alu.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {

template <class T>
T lane_of(const uint32_t* low, const uint32_t* high, unsigned lane) {
    if constexpr (sizeof(T) == 8) {
        return std::bit_cast<T>(low[lane] | uint64_t{high[lane]} << 32);
    } else if constexpr (std::is_same_v<T, float>) {
        return std::bit_cast<float>(low[lane]);
    } else {
        return static_cast<T>(low[lane]);
    }
}

// A function and the sources that it reads.
template <class Function, class Signature = decltype(&Function::operator())>
struct Applied;

template <class Function, class Result, class... Sources>
struct Applied<Function, Result (Function::*)(Sources...) const> {
    explicit Applied(const Alu& alu) : low(alu.low), high(alu.high) {}

    Result operator()(unsigned lane) const { return call(lane, std::index_sequence_for<Sources...>{}); }

    template <size_t... Index>
    Result call(unsigned lane, std::index_sequence<Index...>) const {
        return Function{}(lane_of<Sources>(low[Index], high[Index], lane)...);
    }

    std::array<const uint32_t*, 3> low, high;
};

template <class T>
void set_lane(uint32_t* low, uint32_t* high, unsigned lane, T value) {
    if constexpr (sizeof(T) == 8) {
        low[lane] = std::bit_cast<uint64_t>(value);
        high[lane] = std::bit_cast<uint64_t>(value) >> 32;
    } else if constexpr (std::is_same_v<T, float>) {
        low[lane] = std::bit_cast<uint32_t>(value);
    } else {
        low[lane] = value;
    }
}

// A fixed count and `restrict` are what lets the compiler vectorise this at -O2.
template <class PerLane>
[[gnu::noinline]] void fill_lanes(uint32_t* __restrict low, uint32_t* __restrict high, PerLane function) {
    for (unsigned lane = 0; lane < wave_size; ++lane) set_lane(low, high, lane, function(lane));
}

template <class Function>
Kernel each(Function) {
    return [](Alu& alu) { fill_lanes(alu.result.data(), alu.result_high.data(), Applied<Function>(alu)); };
}

// For what costs more than skipping a lane does.
template <class Function>
Kernel each_active(Function) {
    return [](Alu& alu) {
        const Applied<Function> function(alu);
        alu.result = alu.result_high = {};
        for (const unsigned lane : SetBits(alu.active))
            set_lane(alu.result.data(), alu.result_high.data(), lane, function(lane));
    };
}

template <class T>
Kernel comparison() {
    return [](Alu& alu) {
        const auto accepts = [&](unsigned bit) { return alu.relation >> bit & 1 ? ~0u : 0; };
        fill_lanes(alu.flags.data(), nullptr,
                   [low = alu.low, high = alu.high, less = accepts(0), equal = accepts(1), greater = accepts(2),
                    unordered = accepts(3)](unsigned lane) {
                       const T a = lane_of<T>(low[0], high[0], lane), b = lane_of<T>(low[1], high[1], lane);
                       const uint32_t is_less = -uint32_t{a < b}, is_equal = -uint32_t{a == b};
                       const uint32_t is_greater = -uint32_t{a > b}, is_none = ~(is_less | is_equal | is_greater);
                       return (is_less & less) | (is_equal & equal) | (is_greater & greater) | (is_none & unordered);
                   });
    };
}

}  // namespace tepui::sim::amd
