// Buffers and textures in the host's memory.
#pragma once

#include <atomic>
#include <mutex>
#include <vector>

#include "pipe/resource.h"

namespace tepui::cpu {

constexpr uint32_t max_levels = 15;
constexpr uint32_t sample_count = 4;
constexpr uint32_t tile_size = 64;
// Samplers load this many rows together, so as many are readable from the start of every layer of every level.
constexpr uint32_t window_rows = 8;

// Zeroed bytes, aligned to 64, with `padding` readable bytes before and after so that wide loads need no care.
// Kernels address them with signed 32-bit offsets, which bounds their size.
class Memory {
public:
    static constexpr size_t padding = 64;
    static constexpr size_t max_size = (size_t{1} << 31) - 2 * padding;

    explicit Memory(size_t size);
    ~Memory();
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;

    std::byte* data() const { return data_; }

private:
    void* allocation_;
    std::byte* data_;
};

// Recorded work holds the memory that it saw. So a buffer that is in use is overwritten by giving it new memory.
struct Buffer final : pipe::Buffer {
    explicit Buffer(size_t size) : pipe::Buffer(size), memory(std::make_shared<Memory>(size)) {}

    std::shared_ptr<Memory> memory;
    size_t defined_end = 0;  // nothing has written from here on, so no recorded work can need those bytes
    bool pinned = false;     // it has been mapped persistently, so its memory stays
};

// Texels are linear. The samples of a layer lie one after another, each like a layer of its own.
struct Level {
    int32_t offset = 0;  // from Texture::base()
    int32_t row_stride = 0, sample_stride = 0, layer_stride = 0;
    uint32_t width = 0, height = 0, depth = 0;
};

// A formula, so that lanes which sample different levels need no table for it.
struct RowStride {
    int32_t padding = 0, mask = ~0;

    int32_t of(int32_t row_bytes) const { return (row_bytes + padding) & mask; }
};

class DeferredClear;
class Gutters;

class Texture final : public pipe::Texture {
public:
    explicit Texture(const pipe::TextureDesc& desc);
    Texture(const pipe::TextureDesc& desc, const pipe::Pixels& pixels, std::shared_ptr<void> owner);
    ~Texture() override;

    std::byte* base() const { return base_; }
    const Level& level(uint32_t index) const { return levels_[index]; }
    RowStride row_stride() const { return row_stride_; }
    std::byte* texel(uint32_t level, uint32_t x, uint32_t y, uint32_t layer, uint32_t sample = 0) const;

    // Null unless the texture has one level and one layer. Until settle(), cleared tiles are not in memory.
    DeferredClear* deferred_clear() const { return deferred_clear_.get(); }
    void settle(bool for_writing);
    // Null for a multisampled texture, and for one in the caller's memory.
    Gutters* gutters() const { return gutters_.get(); }

private:
    std::shared_ptr<void> owner_;
    std::byte* base_ = nullptr;
    std::array<Level, max_levels> levels_{};
    RowStride row_stride_;
    std::unique_ptr<DeferredClear> deferred_clear_;
    std::unique_ptr<Gutters> gutters_;
};

inline Buffer& own(pipe::Buffer& buffer) { return static_cast<Buffer&>(buffer); }
inline Texture& own(pipe::Texture& texture) { return static_cast<Texture&>(texture); }

}  // namespace tepui::cpu
