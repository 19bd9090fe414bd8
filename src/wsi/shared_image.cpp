#include "wsi/shared_image.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "util/arithmetic.h"

namespace tepui::wsi {
namespace {

constexpr uint64_t row_alignment = 64;  // so that threads never share a cache line
constexpr uint64_t readable_tail = 64;  // as Device::wrap_texture demands

}  // namespace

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

pipe::Pixels SharedImage::bottom_up() const {
    return {.data = static_cast<std::byte*>(memory_.get()) + ptrdiff_t{stride_} * (desc_.height - 1),
            .row_stride = -stride_};
}

std::shared_ptr<pipe::Texture> SharedImage::wrap(pipe::Device& device) const {
    return device.wrap_texture(desc_, bottom_up(), memory_);
}

void SharedImage::update(pipe::Context& context, pipe::Texture& texture) {
    const pipe::Pixels to = bottom_up();
    const pipe::Pixels from =
        context.map(texture, 0, {.width = desc_.width, .height = desc_.height}, {pipe::Access::read});
    if (from.data != to.data) {
        const size_t row_size = size_t{desc_.width} * format_info(desc_.format).bytes;
        // Some compositors take the padding for alpha, and a GPU leaves anything there.
        const bool padded = linear_twin(desc_.format) == Format::bgrx8_unorm;
        for (ptrdiff_t y = 0; y < desc_.height; ++y) {
            std::byte* const row = to.data + y * to.row_stride;
            std::memcpy(row, from.data + y * from.row_stride, row_size);
            for (size_t i = 3; padded && i < row_size; i += 4) row[i] = std::byte{0xff};
        }
    }
    context.unmap(texture);
}

}  // namespace tepui::wsi
