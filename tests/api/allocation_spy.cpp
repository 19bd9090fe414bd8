#include "allocation_spy.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>

namespace tepui::test {

constinit AllocationSpy allocations;

namespace {

// Whether the innermost of our objects on the stack is the library.
bool is_for_the_library() {
    void* frames[16];
    for (const void* frame : std::span(frames, backtrace(frames, std::size(frames)))) {
        Dl_info object{};
        if (dladdr(frame, &object) && std::strstr(object.dli_fname, "libtepui_sim")) return false;
        if (object.dli_fname && std::strstr(object.dli_fname, "libEGL_tepui")) return true;
    }
    return false;
}

void* allocate(size_t size, size_t alignment) {
    if (allocations.failures > 0 && --allocations.allowed < 0 && is_for_the_library()) {
        --allocations.failures;
        throw std::bad_alloc();
    }
    void* memory = nullptr;
    if (posix_memalign(&memory, std::max(alignment, alignof(std::max_align_t)), size) != 0) throw std::bad_alloc();
    ++allocations.live;
    return memory;
}

void release(void* memory) {
    allocations.live -= memory != nullptr;
    std::free(memory);
}

}  // namespace
}  // namespace tepui::test

// The C++ library makes the other forms of these, but a sanitizer has its own, which must not be mixed with ours.
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept try {
    return operator new(size);
} catch (const std::bad_alloc&) {
    return nullptr;
}
void* operator new(size_t size) { return tepui::test::allocate(size, 1); }
void* operator new(size_t size, std::align_val_t alignment) { return tepui::test::allocate(size, size_t(alignment)); }
void operator delete(void* memory) noexcept { tepui::test::release(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { tepui::test::release(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { tepui::test::release(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept { tepui::test::release(memory); }
