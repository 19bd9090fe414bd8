#include "gallium/auxiliary/uploader.h"

#include <algorithm>
#include <cstring>

#include "util/arithmetic.h"

namespace tepui::aux {
namespace {

constexpr size_t chunk_size = 1 << 18;
constexpr size_t max_retired = 8;

}  // namespace

Uploader::~Uploader() {
    if (chunk_) context_.unmap(*chunk_);
}

pipe::BufferRange Uploader::upload(const void* data, size_t size) {
    if (!chunk_ || !range_fits(used_, size, chunk_->size())) start_chunk(size);
    const size_t offset = used_;
    std::memcpy(memory_ + offset, data, size);
    used_ = align_up(offset + size, 16);
    return {chunk_, offset, size};
}

void Uploader::start_chunk(size_t least_size) {
    if (const std::shared_ptr<pipe::Buffer> full = std::move(chunk_)) {
        context_.unmap(*full);
        if (retired_.size() == max_retired) retired_.erase(retired_.begin());
        if (full->size() == chunk_size) retired_.push_back(full);
    }

    // The driver may still be reading a chunk that nobody holds: it then answers the discard with other memory.
    std::shared_ptr<pipe::Buffer> next;
    const auto unheld = std::ranges::find_if(retired_, [](const auto& buffer) { return buffer.use_count() == 1; });
    if (unheld != retired_.end() && least_size <= chunk_size) {
        next = std::move(*unheld);
        retired_.erase(unheld);
    } else {
        next = device_.create_buffer(std::max(least_size, chunk_size));
    }
    using pipe::Access;
    memory_ = context_.map(*next, 0, next->size(), {Access::write | Access::discard_all | Access::persistent});
    chunk_ = std::move(next);
    used_ = 0;
}

}  // namespace tepui::aux
