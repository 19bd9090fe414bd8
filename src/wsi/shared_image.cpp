#include "wsi/shared_image.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "util/arithmetic.h"

namespace tepui::wsi {
namespace {

constexpr uint64_t row_alignment = 64;  // so that threads never share a cache line
constexpr uint64_t readable_tail = 64;  // as Device::wrap_texture demands

}  // namespace

pipe::Rect from_top(const pipe::Rect& rect, Extent extent) {
    const auto within = [](int64_t value, int64_t limit) {
        return static_cast<int32_t>(std::clamp<int64_t>(value, 0, limit));
    };
    const int32_t left = within(rect.x, extent.width), right = within(int64_t{rect.x} + rect.width, extent.width);
    const int32_t bottom = within(rect.y, extent.height), top = within(int64_t{rect.y} + rect.height, extent.height);
    return {left, static_cast<int32_t>(extent.height) - top, right - left, top - bottom};
}

pipe::Pixels flipped(const pipe::Pixels& pixels, uint32_t height) {
    return {pixels.data + pixels.row_stride * (height - 1), -pixels.row_stride};
}

void copy_rows(const pipe::Pixels& to, const pipe::Pixels& from, Format format, Extent extent) {
    const size_t row_size = size_t{extent.width} * format_info(format).bytes;
    const bool padded = linear_twin(format) == Format::bgrx8_unorm;
    for (ptrdiff_t y = 0; y < extent.height; ++y) {
        std::byte* const row = to.data + y * to.row_stride;
        std::memcpy(row, from.data + y * from.row_stride, row_size);
        for (size_t i = 3; padded && i < row_size; i += 4) row[i] = std::byte{0xff};
    }
}

SharedImage::SharedImage(Format format, Extent extent)
    : desc_{.format = format, .width = extent.width, .height = extent.height} {
    const uint64_t stride = align_up(uint64_t{extent.width} * format_info(format).bytes, row_alignment);
    const CheckedSize checked_size = CheckedSize(stride) * extent.height + readable_tail;
    if (!checked_size.at_most(INT32_MAX)) throw std::bad_alloc();
    stride_ = static_cast<int32_t>(stride);
    size_ = static_cast<int32_t>(*checked_size.value());

    descriptor_ = Descriptor(memfd_create("tepui-window", MFD_CLOEXEC));
    if (!descriptor_ || ftruncate(descriptor(), size_) != 0) throw std::bad_alloc();
    void* address = mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor(), 0);
    if (address == MAP_FAILED) throw std::bad_alloc();
    memory_.reset(address, [size = size_](void* memory) { munmap(memory, size); });
}

std::shared_ptr<pipe::Texture> SharedImage::wrap(pipe::Device& device) const {
    return device.wrap_texture(desc_, flipped(top_down(), desc_.height), memory_);
}

void SharedImage::update(pipe::Context& context, pipe::Texture& texture) {
    const pipe::Pixels to = flipped(top_down(), desc_.height);
    const pipe::Pixels from =
        context.map(texture, 0, {.width = desc_.width, .height = desc_.height}, {pipe::Access::read});
    if (from.data != to.data) copy_rows(to, from, desc_.format, extent());
    context.unmap(texture);
}

}  // namespace tepui::wsi
