#include "util/build_id.h"

#include <link.h>

#include <span>

#include "util/hash.h"

namespace tepui {
namespace {

// The object's notes include its build identifier, and are otherwise fixed by the build too.
int hash_own_notes(dl_phdr_info* object, size_t, void* result) {
    const auto here = reinterpret_cast<uintptr_t>(&hash_own_notes) - object->dlpi_addr;
    const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
    bool is_own = false;
    for (const auto& segment : segments)
        is_own |= segment.p_type == PT_LOAD && here - segment.p_vaddr < segment.p_memsz;
    if (!is_own) return 0;
    uint64_t& hash = *static_cast<uint64_t*>(result);
    for (const auto& segment : segments) {
        if (segment.p_type == PT_NOTE)
            hash =
                hash_bytes(reinterpret_cast<const void*>(object->dlpi_addr + segment.p_vaddr), segment.p_memsz, hash);
    }
    return 1;
}

}  // namespace

uint64_t build_id() {
    uint64_t hash = 0;
    dl_iterate_phdr(hash_own_notes, &hash);
    return hash;
}

}  // namespace tepui
