// The ladder of `tepui selftest`. Each rung uses one thing more than those below it, so the first that fails points
// at the cause.
#pragma once

#include <chrono>
#include <span>
#include <string>

#include "hw/capture/picture.h"

namespace tepui::tools {
struct Family;
}

namespace tepui::tools::selftest {

enum class Cause : uint8_t {
    no_device,
    permissions,
    kernel_version,
    firmware,
    unknown_chip,
    memory,
    refused,
    no_fence,
    page_fault,
    lost_write,
    gpu_fault,
    wrong_result,
    tiling,
    installation,
    crash,
    count
};

// What a rung throws.
struct Miss {
    Cause cause{};
    std::string expected, actual;
    hw::Picture expected_picture, actual_picture, difference;  // if pixels are wrong
};

struct Subject {
    std::string driver;
    const Family* family;  // null for the cpu driver
    std::chrono::milliseconds time_limit;
};

struct Rung {
    std::string_view name, title;
    // Returns what it has found out, if anything. The process ends after it, and so nothing is cleaned up.
    std::string (*climb)(const Subject& subject);
    bool needs_kernel = false;
};

// The first talk to the kernel driver themselves. The others use the library, as a program does.
std::span<const Rung> kernel_rungs();
std::span<const Rung> gl_rungs();

struct Outcome {
    enum class Status : uint8_t { passed, failed, skipped, not_reached, count };

    const Rung* rung;
    Status status = Status::not_reached;
    std::string found;  // if it passed
    Miss miss;          // if it failed
    std::string log;    // all that its process printed
    std::chrono::milliseconds time{};
};

// In a process of its own, which is killed at the time limit.
Outcome climb_apart(const Rung& rung, const Subject& subject);

}  // namespace tepui::tools::selftest
