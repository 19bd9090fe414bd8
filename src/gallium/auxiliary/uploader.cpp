#include "gallium/auxiliary/uploader.h"

#include <algorithm>
#include <cstring>

#include "util/arithmetic.h"

namespace tepui::aux {

pipe::BufferRange Uploader::upload(const void* data, size_t size) {
    constexpr size_t chunk_size = 1 << 16;
    if (!chunk_ || !range_fits(used_, size, chunk_->size())) {
        chunk_ = device_.create_buffer(std::max(size, chunk_size));
        used_ = 0;
    }
    const size_t offset = used_;
    std::memcpy(context_.map(*chunk_, offset, size, {pipe::Access::write | pipe::Access::unsynchronized}), data, size);
    context_.unmap(*chunk_);
    used_ = align_up(offset + size, 16);
    return {chunk_, offset, size};
}

}  // namespace tepui::aux
