#include "gallium/drm/batch.h"

#include <algorithm>

namespace tepui::drm {
namespace {

void raise(std::atomic<uint64_t>& point, uint64_t to) {
    uint64_t seen = point;
    while (seen < to && !point.compare_exchange_weak(seen, to)) {
    }
}

}  // namespace

Upload Ring::append(uint64_t size, uint64_t alignment) {
    uint64_t offset = (used_ + alignment - 1) & -alignment;
    if (!chunk_ || offset + size > chunk_->size) {
        chunk_ = allocator_.allocate(std::max(size, chunk_size_), heap_, contents_);
        offset = 0;
    }
    used_ = offset + size;
    return {chunk_->data + offset, chunk_->address + offset};
}

Batch::Batch(Allocator& allocator)
    : allocator_(allocator), uploads_(allocator, Heap::commands, Contents::any, Bo::alignment) {
    grow();
}

inline size_t Batch::slot_of(const Memory* memory) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = (reinterpret_cast<uintptr_t>(memory) * 0x9e3779b97f4a7c15 >> 32) & mask;
    while (slots_[slot] && entries_[slots_[slot] - 1].memory.get() != memory) slot = (slot + 1) & mask;
    return slot;
}

// Makes room in all the lists at once, so that submit() allocates nothing.
void Batch::grow() {
    const size_t capacity = std::max<size_t>(64, slots_.size());
    entries_.reserve(capacity);
    bos_.reserve(capacity);
    slots_ = std::vector<uint32_t>(2 * capacity);
    for (uint32_t i = 0; i < entries_.size(); ++i) slots_[slot_of(entries_[i].memory.get())] = i + 1;
}

uint64_t Batch::use(const MemoryRef& memory, Use how) {
    if (2 * entries_.size() == slots_.size()) grow();
    uint32_t& slot = slots_[slot_of(memory.get())];
    if (slot) {
        entries_[slot - 1].use = std::max(entries_[slot - 1].use, how);
    } else {
        entries_.push_back({memory, how});
        slot = entries_.size();
        bytes_ += memory->size;
    }
    return memory->address;
}

Use Batch::use_of(const Memory& memory) const {
    const uint32_t slot = slots_[slot_of(&memory)];
    return slot ? entries_[slot - 1].use : Use::none;
}

Upload Batch::upload(uint64_t size, uint64_t alignment) {
    const Upload upload = uploads_.append(size, alignment);
    use(uploads_.chunk());
    return upload;
}

uint64_t Batch::submit(std::span<const Commands> commands, Trail trail) {
    bos_.clear();
    for (const Entry& entry : entries_) bos_.push_back({entry.memory->bo, entry.use == Use::write});
    // Of each buffer object's uses, one that writes comes first and stays.
    std::ranges::sort(bos_, {}, [](const BoUse& use) { return std::pair(use.bo->handle, !use.written); });
    bos_.erase(std::ranges::unique(bos_, {}, &BoUse::bo).begin(), bos_.end());

    const uint64_t point = allocator_.timeline().submit(commands, bos_, std::move(trail));
    for (const Entry& entry : entries_) {
        raise(entry.memory->last_use, point);
        if (entry.use == Use::write) raise(entry.memory->last_write, point);
    }
    entries_.clear();
    bytes_ = 0;
    std::ranges::fill(slots_, 0);
    return point;
}

}  // namespace tepui::drm
