#include "gallium/drivers/cpu/resource.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "gallium/drivers/cpu/deferred_clear.h"
#include "gallium/drivers/cpu/gutters.h"
#include "util/arithmetic.h"

namespace tepui::cpu {
namespace {

constexpr size_t cache_line = 64;

std::byte* align_pointer(void* pointer, size_t alignment) {
    return static_cast<std::byte*>(pointer) + (-reinterpret_cast<uintptr_t>(pointer) & (alignment - 1));
}

// With room for the gutters. Tiles are stored quickest to rows that start on a cache line, and rows that are a multiple
// of 1 KiB apart would crowd a few of the cache's sets.
RowStride choose_row_stride(const pipe::TextureDesc& desc) {
    constexpr int32_t least_alignment = 16;
    const int32_t texel = format_info(desc.format).bytes, bytes = texel * static_cast<int32_t>(desc.width);
    if (desc.levels > 1 || bytes < static_cast<int32_t>(cache_line))
        return {2 * texel + least_alignment - 1, -least_alignment};
    const size_t aligned = align_up<size_t>(bytes + 2 * texel, cache_line);
    return {static_cast<int32_t>(aligned % 1024 == 0 ? aligned + cache_line : aligned) - bytes};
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

Texture::Texture(const pipe::TextureDesc& desc) : pipe::Texture(desc), row_stride_(choose_row_stride(desc)) {
    const uint32_t gutter_rows = desc.samples > 1 ? 0 : Gutters::rows_of(desc);
    uint64_t size = 0, readable = 0;
    for (uint32_t i = 0; i < desc.levels; ++i) {
        Level& level = levels_[i];
        level.width = minify(desc.width, i);
        level.height = minify(desc.height, i);
        level.depth = desc.dimension == ir::Dimension::d3 ? minify(desc.depth, i) : desc.depth;
        level.row_stride = row_stride_.of(static_cast<int32_t>(level.width * format_info(desc.format).bytes));
        const uint64_t row = level.row_stride, plane = row * (level.height + 2 * gutter_rows);
        // The first row's gutter lies in the cache line before it.
        const uint64_t start = size + cache_line, end = start + plane * desc.samples * level.depth;
        if (end > Memory::max_size) throw std::bad_alloc();
        level.offset = static_cast<int32_t>(start + gutter_rows * row);
        level.sample_stride = static_cast<int32_t>(plane);
        level.layer_stride = level.sample_stride * desc.samples;
        size = align_up(end, cache_line);
        readable = std::max({readable, size, end - plane + row * (gutter_rows + window_rows)});
    }
    auto memory = std::make_shared<Memory>(readable);
    base_ = memory->data();
    owner_ = std::move(memory);
    if (desc.levels == 1 && desc.depth == 1) deferred_clear_ = std::make_unique<DeferredClear>(*this, true);
    if (desc.samples <= 1) gutters_ = std::make_unique<Gutters>(*this);
}

Texture::Texture(const pipe::TextureDesc& desc, const pipe::Pixels& pixels, std::shared_ptr<void> owner)
    : pipe::Texture(desc),
      owner_(std::move(owner)),
      base_(pixels.data),
      row_stride_{static_cast<int32_t>(pixels.row_stride) -
                  static_cast<int32_t>(desc.width * format_info(desc.format).bytes)},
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
