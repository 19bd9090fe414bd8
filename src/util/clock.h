#pragma once

#include <chrono>
#include <cstdint>

namespace tepui {

// CLOCK_MONOTONIC in nanoseconds, which is also what the kernel's DRM interfaces count deadlines in.
inline uint64_t monotonic_time() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace tepui
