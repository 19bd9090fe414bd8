// Replaces operator new, for the library too, to count allocations and to make them fail.
#pragma once

#include <atomic>
#include <cstdint>

namespace tepui::test {

struct AllocationSpy {
    std::atomic<int64_t> live = 0;

    // After `allowed` more, `failures` of the library's allocations fail. A simulator's never do: it is the kernel.
    std::atomic<int64_t> allowed = 0, failures = 0;
};

extern constinit AllocationSpy allocations;

}  // namespace tepui::test
