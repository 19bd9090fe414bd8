// What a process holds, for the cases that must not make it grow.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "../host.h"

namespace tepui::test {

struct Footprint {
    Footprint() {
        size_t total = 0;
        std::ifstream("/proc/self/statm") >> total >> pages;
    }

    // Empty if it has not grown, beyond the slack of an allocator. A sanitizer's holds on to what is freed, and finds
    // leaks by itself. An emulator's pages grow with every library that is loaded.
    std::string growth_since(const Footprint& before) const {
        if (threads > before.threads) return std::to_string(threads - before.threads) + " more threads";
        if (descriptors > before.descriptors) return std::to_string(descriptors - before.descriptors) + " more files";
        if (pages <= before.pages + 200 || is_sanitized() || is_emulated()) return {};
        return std::to_string(pages - before.pages) + " more pages";
    }

    static ptrdiff_t entries_of(const char* path) {
        return std::distance(std::filesystem::directory_iterator(path), {});
    }

    ptrdiff_t threads = entries_of("/proc/self/task"), descriptors = entries_of("/proc/self/fd");
    size_t pages = 0;  // resident
};

// Empty unless the process grows in each of three rounds of the work. Pools and arenas grow in steps, and then no more.
inline std::string lasting_growth(auto work) {
    std::string growth = "unknown";
    for (int round = 0; round < 3 && !growth.empty(); ++round) {
        const Footprint before;
        work();
        growth = Footprint().growth_since(before);
    }
    return growth;
}

}  // namespace tepui::test
