#include "util/hash.h"

#include <xxhash.h>

namespace tepui {

uint64_t hash_bytes(const void* data, size_t size, uint64_t seed) { return XXH3_64bits_withSeed(data, size, seed); }

Digest digest_bytes(const void* data, size_t size, uint64_t seed) {
    const XXH128_hash_t hash = XXH3_128bits_withSeed(data, size, seed);
    return {hash.low64, hash.high64};
}

}  // namespace tepui
