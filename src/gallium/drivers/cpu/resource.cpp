#include "gallium/drivers/cpu/resource.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "gallium/drivers/cpu/deferred_clear.h"
#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

constexpr size_t cache_line = 64;

std::byte* align_pointer(void* pointer, size_t alignment) {
    return static_cast<std::byte*>(pointer) + (-reinterpret_cast<uintptr_t>(pointer) & (alignment - 1));
}

// Rows that are a multiple of 1 KiB apart would crowd a few of the cache's sets.
uint64_t padded_row(uint64_t bytes) {
    const uint64_t aligned = align_up(bytes, bytes < cache_line ? 4 : cache_line);
    return aligned % 1024 == 0 ? aligned + cache_line : aligned;
}

}  // namespace

Memory::Memory(size_t size)
    : allocation_(size <= max_size ? std::calloc(size + 2 * padding + cache_line, 1) : nullptr) {
    if (!allocation_) throw std::bad_alloc();
    data_ = align_pointer(allocation_, cache_line) + padding;
    // A tile's rows lie in 64 different small pages.
    constexpr size_t huge_page = 2 << 20;
    if (size >= 2 * huge_page) {
        std::byte* const first = align_pointer(data_, huge_page);
        madvise(first, static_cast<size_t>(data_ + size - first) / huge_page * huge_page, MADV_HUGEPAGE);
    }
}

Memory::~Memory() { std::free(allocation_); }

Texture::Texture(const pipe::TextureDesc& desc) : pipe::Texture(desc) {
    uint64_t size = 0, readable = 0;
    for (uint32_t i = 0; i < desc.levels; ++i) {
        Level& level = levels_[i];
        level.width = minify(desc.width, i);
        level.height = minify(desc.height, i);
        level.depth = desc.dimension == ir::Dimension::d3 ? minify(desc.depth, i) : desc.depth;
        const uint64_t row = padded_row(uint64_t{level.width} * format_info(desc.format).bytes);
        const uint64_t end = size + row * level.height * desc.samples * level.depth;
        if (end > Memory::max_size) throw std::bad_alloc();
        level.offset = static_cast<int32_t>(size);
        level.row_stride = static_cast<int32_t>(row);
        level.sample_stride = static_cast<int32_t>(row * level.height);
        level.layer_stride = level.sample_stride * desc.samples;
        size = align_up(end, cache_line);
        readable = std::max({readable, size, end - row * level.height + row * window_rows});
    }
    auto memory = std::make_shared<Memory>(readable);
    base_ = memory->data();
    owner_ = std::move(memory);
    if (desc.levels == 1 && desc.depth == 1) deferred_clear_ = std::make_unique<DeferredClear>(*this, true);
}

Texture::Texture(const pipe::TextureDesc& desc, const pipe::Pixels& pixels, std::shared_ptr<void> owner)
    : pipe::Texture(desc),
      owner_(std::move(owner)),
      base_(pixels.data),
      deferred_clear_(std::make_unique<DeferredClear>(*this, false)) {
    levels_[0] = {
        .row_stride = static_cast<int32_t>(pixels.row_stride), .width = desc.width, .height = desc.height, .depth = 1};
}

Texture::~Texture() = default;

std::byte* Texture::texel(uint32_t level, uint32_t x, uint32_t y, uint32_t layer, uint32_t sample) const {
    const Level& at = levels_[level];
    return base_ + at.offset + ptrdiff_t{at.layer_stride} * layer + ptrdiff_t{at.sample_stride} * sample +
           ptrdiff_t{at.row_stride} * y + ptrdiff_t{format_info(desc().format).bytes} * x;
}

void Texture::settle(bool for_writing) {
    if (deferred_clear_) deferred_clear_->settle(for_writing);
}

}  // namespace tepui::cpu
