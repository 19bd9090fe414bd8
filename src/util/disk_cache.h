// Bytes kept between runs, under a digest of all that they depend on, the build too. The cache is only ever a short
// cut: whatever goes wrong with it is a miss. Any number of processes may use one directory at once.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "util/hash.h"

namespace tepui {

class DiskCache {
public:
    static constexpr size_t default_capacity = 64 << 20;

    // TEPUI_CACHE_DIR, or the user's cache directory. Empty if the cache is off.
    static std::string default_directory();

    explicit DiskCache(std::string directory, size_t capacity = default_capacity);

    // Only what this user stored, and nobody else could have changed.
    std::optional<std::vector<std::byte>> load(const Digest& key) const;
    // Makes room by dropping what was used longest ago.
    void store(const Digest& key, std::span<const std::byte> data) const;

private:
    std::string shard_path(const Digest& key) const;

    std::string directory_;
    size_t shard_capacity_;
};

}  // namespace tepui
