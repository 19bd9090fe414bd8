// All the memory that a context's next submission uses.
#pragma once

#include "gallium/drm/memory.h"

namespace tepui::drm {

enum class Use : uint8_t { none, read, write };

// Memory that the CPU fills for this batch.
struct Upload {
    std::byte* data;
    uint64_t address;

    template <class T>
    T* as() const {
        return reinterpret_cast<T*>(data);
    }
};

// Appends to a piece of memory, and takes another when that is full.
class Ring {
public:
    Ring(Allocator& allocator, Heap heap, Contents contents, uint64_t chunk_size)
        : allocator_(allocator), heap_(heap), contents_(contents), chunk_size_(chunk_size) {}

    // `alignment` is a power of two, of at most 256.
    Upload append(uint64_t size, uint64_t alignment);
    // What the last append() is part of.
    const MemoryRef& chunk() const { return chunk_; }

private:
    Allocator& allocator_;
    Heap heap_;
    Contents contents_;
    uint64_t chunk_size_, used_ = 0;
    MemoryRef chunk_;
};

class Batch {
public:
    explicit Batch(Allocator& allocator);

    // Keeps the memory alive and resident for the submission. Returns its address.
    uint64_t use(const MemoryRef& memory, Use how = Use::read);
    Use use_of(const Memory& memory) const;
    // Of all the memory in it.
    uint64_t bytes() const { return bytes_; }
    size_t pieces() const { return entries_.size(); }
    // In Heap::commands.
    Upload upload(uint64_t size, uint64_t alignment = 16);
    // What the last upload is part of.
    const Memory& last_upload() const { return *uploads_.chunk(); }

    // Leaves the batch empty, and returns the point at which the work is done.
    uint64_t submit(std::span<const Commands> commands, Trail trail);

private:
    struct Entry {
        MemoryRef memory;
        Use use;
    };

    size_t slot_of(const Memory* memory) const;
    void grow();

    Allocator& allocator_;
    Ring uploads_;
    std::vector<Entry> entries_;
    std::vector<uint32_t> slots_;  // an open hash table: one more than an entry's index, or zero
    std::vector<BoUse> bos_;
    uint64_t bytes_ = 0;
};

}  // namespace tepui::drm
