#include "gallium/drivers/freedreno/stream.h"

namespace tepui::freedreno {
namespace {

constexpr size_t chunk_size = 64 << 10;

}  // namespace

std::span<const drm::Commands> Stream::runs() {
    if (start_ != writer_.position()) {
        runs_.push_back({chunk_->bo, address_of(start_), static_cast<uint32_t>(writer_.position() - start_)});
        start_ = writer_.position();
    }
    return runs_;
}

void Stream::clear() {
    runs_.clear();
    start_ = writer_.position();
}

void Stream::submit() {
    if (chunk_) batch_.use(chunk_);
    filled_bytes_ = 0;
}

void Stream::grow(size_t dwords) {
    drm::MemoryRef fresh = allocator_.allocate(std::max(chunk_size, dwords * sizeof(uint32_t)), drm::Heap::commands);
    if (chunk_) {
        batch_.use(chunk_);
        runs();
        filled_bytes_ += chunk_->size;
    }
    chunk_ = std::move(fresh);
    start_ = reinterpret_cast<uint32_t*>(chunk_->data);
    end_ = start_ + chunk_->size / sizeof(uint32_t);
    writer_ = Writer(start_);
}

}  // namespace tepui::freedreno
