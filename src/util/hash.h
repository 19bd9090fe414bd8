#pragma once

#include <cstddef>
#include <cstdint>

namespace tepui {

// Wide enough to stand for what was hashed, as the key of a cache.
struct Digest {
    uint64_t low = 0;
    uint64_t high = 0;

    bool operator==(const Digest&) const = default;
};

uint64_t hash_bytes(const void* data, size_t size, uint64_t seed = 0);
Digest digest_bytes(const void* data, size_t size, uint64_t seed = 0);

}  // namespace tepui
