// The machine code of one shader, for each state that it has been drawn with.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "util/hash.h"

namespace tepui::aux {

// Safe to use from any thread. Variants live as long as the cache.
template <class Variant>
class VariantCache {
public:
    // `key` must be free of padding. make() gives a unique_ptr, and is called only for a key that is new.
    template <class Make>
    const Variant& find(std::span<const std::byte> key, Make make) {
        const std::string_view bytes(reinterpret_cast<const char*>(key.data()), key.size());
        for (const std::atomic<const Entry*>& slot : recent_)
            if (const Entry* entry = slot.load(std::memory_order_acquire); entry && entry->first == bytes)
                return *entry->second;
        const std::lock_guard lock(mutex_);
        auto found = variants_.find(bytes);
        if (found == variants_.end()) found = variants_.emplace(bytes, make()).first;
        recent_[next_recent_++ % recent_.size()].store(&*found, std::memory_order_release);
        return *found->second;
    }

private:
    using Entry = std::pair<const std::string, std::unique_ptr<Variant>>;
    struct Hash {
        using is_transparent = void;
        size_t operator()(std::string_view bytes) const { return hash_bytes(bytes.data(), bytes.size()); }
    };

    std::array<std::atomic<const Entry*>, 4>
        recent_{};  // most draws want one of them, and take neither the lock nor a hash
    std::mutex mutex_;
    size_t next_recent_ = 0;
    std::unordered_map<std::string, std::unique_ptr<Variant>, Hash, std::equal_to<>> variants_;
};

}  // namespace tepui::aux
