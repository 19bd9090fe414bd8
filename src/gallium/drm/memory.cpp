#include "gallium/drm/memory.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "gallium/drm/node.h"
#include "util/arithmetic.h"
#include "util/log.h"

namespace tepui::drm {
namespace {

constexpr uint64_t smallest_piece = 256, slab_size = 256 << 10;
constexpr uint64_t max_idle_bytes = 64 << 20;

// Powers of two while pieces share a slab. Beyond that, four steps between powers, to waste less.
uint64_t piece_size(uint64_t size) {
    if (size <= Bo::alignment) return std::bit_ceil(std::max(size, smallest_piece));
    return align_up(size, std::bit_floor(size) / 4);
}

// Before Linux 5.3 all dma-bufs have the one anonymous inode, and each would be taken for the first.
Result<std::pair<uint64_t, uint64_t>> identify(const Descriptor& dma_buf) {
    struct stat status{};
    struct statfs system{};
    if (fstat(dma_buf.get(), &status) != 0 || fstatfs(dma_buf.get(), &system) != 0)
        return failure("the dma-buf is not open", errno);
    if (system.f_type == ANON_INODE_FS_MAGIC) return Failure{"the file is not a dma-buf of Linux 5.3 or later"};
    return std::pair<uint64_t, uint64_t>(status.st_dev, status.st_ino);
}

}  // namespace

Allocator::~Allocator() { timeline_.wait(timeline_.submitted()); }

MemoryRef Allocator::allocate(uint64_t size, Heap heap, Contents contents) {
    Memory& memory = take(piece_size(size), heap);
    MemoryRef reference(&memory, [self = shared_from_this()](Memory* piece) { self->release(*piece); });
    if (std::exchange(memory.used_before_, true) && contents == Contents::zeros) std::memset(memory.data, 0, size);
    return reference;
}

Memory& Allocator::take(uint64_t size, Heap heap) {
    const std::lock_guard lock(mutex_);
    Pool& pool = pools_[{heap, size}];
    const auto has_room = [&] { return !pool.empty() && pool.front().free; };
    if (!has_room() && retiring_) reclaim(timeline_.poll());
    if (!has_room() && !grow(pool, size, heap)) {
        timeline_.wait(timeline_.submitted());
        reclaim(timeline_.completed());
        drop_idle_slabs();
        if (const Result<void> grown = has_room() ? Result<void>() : grow(pool, size, heap); !grown) {
            log("out of GPU memory: {}", grown.error().message);
            throw std::bad_alloc();
        }
    }

    Slab& slab = pool.front();
    if (slab.in_use++ == 0) idle_bytes_ -= slab.bo->size;
    Memory& memory = *std::exchange(slab.free, slab.free->next_);
    if (!slab.free) pool.splice(pool.end(), pool, slab.self);
    return memory;
}

Result<void> Allocator::grow(Pool& pool, uint64_t size, Heap heap) {
    const uint64_t count = size <= Bo::alignment ? slab_size / size : 1;
    std::unique_ptr<Bo> bo = TRY(kernel_->create_bo(count * size + (heap == Heap::host ? readable_tail : 0), heap));
    pool.push_front({.bo = std::move(bo), .heap = heap, .pieces = std::vector<Memory>(count)});
    Slab& slab = pool.front();
    slab.self = pool.begin();
    for (uint64_t i = count; i-- > 0;) {
        Memory& piece = slab.pieces[i];
        piece.bo = slab.bo.get();
        piece.address = slab.bo->address + i * size;
        piece.size = size;
        piece.data = slab.bo->data + i * size;
        piece.slab_ = &slab;
        piece.next_ = std::exchange(slab.free, &piece);
    }
    idle_bytes_ += slab.bo->size;
    return {};
}

void Allocator::release(Memory& memory) {
    const std::lock_guard lock(mutex_);
    reclaim(timeline_.completed());
    if (memory.last_use <= reclaimed_at_) {
        recycle(memory);
    } else {
        memory.next_ = std::exchange(retiring_, &memory);
    }
}

void Allocator::recycle(Memory& memory) {
    Slab& slab = *memory.slab_;
    Pool& pool = pools_.at({slab.heap, memory.size});
    memory.next_ = std::exchange(slab.free, &memory);
    pool.splice(pool.begin(), pool, slab.self);
    if (--slab.in_use != 0) return;
    idle_bytes_ += slab.bo->size;
    if (idle_bytes_ > max_idle_bytes) drop_idle_slabs();
}

void Allocator::reclaim(uint64_t completed) {
    if (std::exchange(reclaimed_at_, completed) == completed) return;
    drop_idle_shared();
    for (Memory** link = &retiring_; *link;) {
        if ((*link)->last_use <= completed) {
            recycle(*std::exchange(*link, (*link)->next_));
        } else {
            link = &(*link)->next_;
        }
    }
}

void Allocator::drop_idle_slabs() {
    for (auto& [key, pool] : pools_) pool.remove_if([](const Slab& slab) { return slab.in_use == 0; });
    idle_bytes_ = 0;
}

Result<SharedMemory> Allocator::allocate_shared(uint64_t size, pipe::Modifier modifier) {
    std::unique_ptr<Bo> bo = TRY(kernel_->create_shared_bo(align_up(size, 4096), modifier));
    Descriptor dma_buf = TRY(kernel_->export_bo(*bo));
    const FileId id = TRY(identify(dma_buf));
    const std::lock_guard lock(mutex_);
    return refer_to(add_shared(id, std::move(dma_buf), std::move(bo)));
}

Result<SharedMemory> Allocator::import(int dma_buf) {
    Descriptor copy(fcntl(dma_buf, F_DUPFD_CLOEXEC, 0));
    const FileId id = TRY(identify(copy));
    const std::lock_guard lock(mutex_);
    if (const auto known = shared_.find(id); known != shared_.end()) return refer_to(known->second);
    const off_t size = lseek(dma_buf, 0, SEEK_END);
    if (size <= 0) return Failure{"the file is not a dma-buf"};
    lseek(dma_buf, 0, SEEK_SET);
    std::unique_ptr<Bo> bo = TRY(kernel_->import_bo(dma_buf, size));
    return refer_to(add_shared(id, std::move(copy), std::move(bo)));
}

Allocator::Shared& Allocator::add_shared(FileId id, Descriptor dma_buf, std::unique_ptr<Bo> bo) {
    Shared& shared = shared_[id];
    shared.memory.bo = bo.get();
    shared.memory.address = bo->address;
    shared.memory.size = bo->size;
    bo->dma_buf = dma_buf.get();
    shared.dma_buf = std::move(dma_buf);
    shared.bo = std::move(bo);
    return shared;
}

SharedMemory Allocator::refer_to(Shared& shared) {
    MemoryRef memory = shared.users.lock();
    if (!memory) {
        // The deleter outlives its call for as long as `users` does, so it must let go of the allocator itself.
        memory.reset(&shared.memory, [owner = shared_from_this()](Memory*) mutable {
            const std::shared_ptr<Allocator> self = std::move(owner);
            self->timeline_.poll();
            const std::lock_guard lock(self->mutex_);
            self->drop_idle_shared();
        });
        shared.users = memory;
    }
    return {std::move(memory), shared.dma_buf.get()};
}

void Allocator::drop_idle_shared() {
    std::erase_if(shared_, [&](const auto& entry) {
        return entry.second.users.expired() && entry.second.memory.last_use <= timeline_.completed();
    });
}

}  // namespace tepui::drm
