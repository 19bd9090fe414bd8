#include "util/arena.h"

#include <algorithm>

namespace tepui {

struct alignas(std::max_align_t) Arena::Chunk {
    Chunk* previous;
    size_t capacity;
};

Arena::~Arena() {
    while (chunks_) operator delete(std::exchange(chunks_, chunks_->previous));
}

void* Arena::allocate_chunk(size_t size) {
    // Chunks double, so that small arenas stay small, up to a size that malloc still serves without mmap.
    const size_t usual = std::clamp<size_t>(bytes_, 4096, 64 << 10);
    const size_t capacity = std::max(size, usual);
    chunks_ = new (operator new(sizeof(Chunk) + capacity)) Chunk{chunks_, capacity};
    bytes_ += capacity;
    auto* memory = reinterpret_cast<std::byte*>(chunks_ + 1);
    if (size < usual) {
        next_ = memory + size;
        end_ = memory + capacity;
    }
    return memory;
}

void Arena::reset() {
    if (!chunks_) return;
    if (chunks_->previous) {
        const size_t total = bytes_;
        Arena().swap(*this);
        allocate_chunk(total + total / 2);
    }
    next_ = reinterpret_cast<std::byte*>(chunks_ + 1);
    end_ = next_ + chunks_->capacity;
}

void Arena::swap(Arena& other) {
    std::swap(chunks_, other.chunks_);
    std::swap(next_, other.next_);
    std::swap(end_, other.end_);
    std::swap(bytes_, other.bytes_);
}

}  // namespace tepui
