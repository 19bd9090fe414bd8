// GPU memory. Small pieces share a buffer object, and what is let go is used again once the GPU is done with it.
#pragma once

#include <list>
#include <map>
#include <vector>

#include "gallium/drm/timeline.h"

namespace tepui::drm {

struct Slab;

// Aligned to its size, rounded up to a power of two, but to at least 256 and at most Bo::alignment.
struct Memory {
    const Bo* bo = nullptr;
    uint64_t address = 0, size = 0;
    std::byte* data = nullptr;
    // Points on the timeline. Work that is not submitted yet is in a Batch instead.
    std::atomic<uint64_t> last_use = 0, last_write = 0;

private:
    friend class Allocator;
    Slab* slab_ = nullptr;
    Memory* next_ = nullptr;  // in the slab's free list, or among the retiring
    bool used_before_ = false;
};

using MemoryRef = std::shared_ptr<Memory>;

// A buffer object, cut into pieces of one size.
struct Slab {
    std::unique_ptr<Bo> bo;
    Heap heap{};
    std::vector<Memory> pieces;
    Memory* free = nullptr;
    size_t in_use = 0;
    std::list<Slab>::iterator self;
};

// All of a buffer object that others use too.
struct SharedMemory {
    MemoryRef memory;
    int dma_buf = -1;  // open for as long as the memory lives
};

enum class Contents : bool { any, zeros };

// Owns the kernel interface and the timeline, and lives until its last Memory goes. Safe to use from any thread.
class Allocator : public std::enable_shared_from_this<Allocator> {
public:
    // Hardware that rounds a fetch up may read this far past the end of host memory.
    static constexpr uint64_t readable_tail = 4096;

    explicit Allocator(std::unique_ptr<Kernel> kernel) : kernel_(std::move(kernel)), timeline_(*kernel_) {}
    ~Allocator();

    Timeline& timeline() { return timeline_; }
    // Throws std::bad_alloc, with a line in the log, if the kernel has none even after all that is idle went back.
    MemoryRef allocate(uint64_t size, Heap heap, Contents contents = Contents::any);
    Kernel& kernel() { return *kernel_; }

    Result<SharedMemory> allocate_shared(uint64_t size, pipe::Modifier modifier);
    // The same Memory for as long as it lives, so that all uses of a buffer are seen as such.
    Result<SharedMemory> import(int dma_buf);

private:
    using FileId = std::pair<uint64_t, uint64_t>;  // a device and an inode

    struct Shared {
        Descriptor dma_buf;
        std::unique_ptr<Bo> bo;
        Memory memory;
        std::weak_ptr<Memory> users;
    };

    // Slabs with a free piece come first.
    using Pool = std::list<Slab>;

    Memory& take(uint64_t size, Heap heap);
    Result<void> grow(Pool& pool, uint64_t size, Heap heap);
    void release(Memory& memory);
    void recycle(Memory& memory);
    void reclaim(uint64_t completed);
    void drop_idle_slabs();
    Shared& add_shared(FileId id, Descriptor dma_buf, std::unique_ptr<Bo> bo);
    SharedMemory refer_to(Shared& shared);
    void drop_idle_shared();

    std::unique_ptr<Kernel> kernel_;
    Timeline timeline_;
    std::recursive_mutex mutex_;                       // a reference that cannot be made is let go at once
    std::map<std::pair<Heap, uint64_t>, Pool> pools_;  // by the size of a piece
    Memory* retiring_ = nullptr;                       // let go, but the GPU may still use them
    std::map<FileId, Shared> shared_;
    uint64_t reclaimed_at_ = 0;
    uint64_t idle_bytes_ = 0;  // in slabs of which no piece is in use
};

}  // namespace tepui::drm
