#include "compiler/llvm/helper/gather_speed.h"

#include <cstdint>

namespace tepui::jit {

#ifdef __x86_64__

namespace {

alignas(32) constexpr int32_t indices[16] = {3, 14, 1, 5, 9, 2, 6, 8};

// Assembly, so that the measurement does not depend on how this file is optimised.
void with_gather() {
    asm volatile(
        "vmovdqa (%0), %%ymm1; vpcmpeqd %%ymm2, %%ymm2, %%ymm2; vpxor %%xmm0, %%xmm0, %%xmm0;"
        "vpgatherdd %%ymm2, (%0, %%ymm1, 4), %%ymm0" ::"r"(indices)
        : "xmm0", "xmm1", "xmm2", "memory");
}

void with_loads() {
    asm volatile(
        ".irp half, 0, 1; movslq 16 * \\half(%0), %%rax; vmovd (%0, %%rax, 4), %%xmm\\half;"
        ".irp lane, 1, 2, 3; movslq 16 * \\half + 4 * \\lane(%0), %%rax;"
        "vpinsrd $\\lane, (%0, %%rax, 4), %%xmm\\half, %%xmm\\half; .endr; .endr;"
        "vinserti128 $1, %%xmm1, %%ymm0, %%ymm0" ::"r"(indices)
        : "rax", "xmm0", "xmm1", "memory");
}

// The best of several rounds, as the thread may be interrupted in any of them.
template <void (*Load)()>
uint64_t ticks() {
    uint64_t best = UINT64_MAX;
    for (int round = 0; round < 32; ++round) {
        const uint64_t start = __builtin_ia32_rdtsc();
        for (int i = 0; i < 1000; ++i) Load();
        const uint64_t taken = __builtin_ia32_rdtsc() - start;
        if (taken < best) best = taken;
    }
    asm volatile("vzeroupper");
    return best;
}

}  // namespace

bool gathers_are_fast() {
    // A tie goes to the gather, which leaves room for other work and compiles sooner.
    static const bool fast = ticks<with_gather>() * 3 < ticks<with_loads>() * 4;
    return fast;
}

#else

bool gathers_are_fast() { return false; }

#endif

}  // namespace tepui::jit
