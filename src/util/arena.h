#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tepui {

// Memory for many small objects that die together. It runs no destructors, and moving it moves none of them.
class Arena {
public:
    Arena() = default;
    Arena(Arena&& other) noexcept { swap(other); }
    Arena& operator=(Arena&& other) noexcept {
        swap(other);
        return *this;
    }
    ~Arena();

    void* allocate(size_t size, size_t alignment) {
        const size_t padding = -reinterpret_cast<uintptr_t>(next_) & (alignment - 1);
        if (size + padding >= static_cast<size_t>(end_ - next_)) return allocate_chunk(size);
        return std::exchange(next_, next_ + padding + size) + padding;
    }

    template <class T, class... Args>
    T* make(Args&&... args) {
        static_assert(std::is_trivially_destructible_v<T>);
        return new (allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
    }

    // `count` value-initialised elements.
    template <class T>
    std::span<T> array(size_t count) {
        static_assert(std::is_trivially_destructible_v<T>);
        return {new (allocate(sizeof(T) * count, alignof(T))) T[count](), count};
    }

    // Of any contiguous range.
    template <class Range, class T = std::remove_cv_t<typename Range::value_type>>
    std::span<T> copy(const Range& range) {
        static_assert(std::is_trivially_copyable_v<T>);
        const size_t count = range.size();
        void* memory = allocate(sizeof(T) * count, alignof(T));
        if (count != 0) std::memcpy(memory, std::data(range), sizeof(T) * count);
        return {static_cast<T*>(memory), count};
    }
    std::string_view copy(std::string_view text) { return {copy<std::string_view>(text).data(), text.size()}; }

    // Forgets every object and keeps as much memory, so that a job of the same size allocates nothing.
    void reset();

    size_t bytes() const { return bytes_; }  // taken from the heap so far

private:
    struct Chunk;
    void* allocate_chunk(size_t size);
    void swap(Arena& other);

    Chunk* chunks_ = nullptr;
    std::byte *next_ = nullptr, *end_ = nullptr;
    size_t bytes_ = 0;
};

}  // namespace tepui
