#pragma once

#include "util/descriptor.h"
#include "wsi/window.h"

namespace tepui::wsi {

// The part of `rect` that lies in an image, counted from its top. It may be empty.
pipe::Rect from_top(const pipe::Rect& rect, Extent extent);
pipe::Pixels flipped(const pipe::Pixels& pixels, uint32_t height);
// Fills the padding too: some servers take it for alpha, and a GPU leaves anything there.
void copy_rows(const pipe::Pixels& to, const pipe::Pixels& from, Format format, Extent extent);

// Pixels in memory that a window server can map, top row first. GL has the bottom row first, so drivers see the
// memory through a negative stride and nothing is ever flipped.
class SharedImage {
public:
    SharedImage(Format format, Extent extent);

    int descriptor() const { return descriptor_.get(); }
    int32_t size() const { return size_; }
    int32_t stride() const { return stride_; }
    Extent extent() const { return {desc_.width, desc_.height}; }
    pipe::Pixels top_down() const { return {static_cast<std::byte*>(memory_.get()), stride_}; }

    // A texture that lives in this memory, or null if the driver cannot render there.
    std::shared_ptr<pipe::Texture> wrap(pipe::Device& device) const;
    // Waits for `texture` and brings the memory up to date with it, which takes no copy if it came from wrap().
    void update(pipe::Context& context, pipe::Texture& texture);

private:
    pipe::TextureDesc desc_;
    int32_t stride_ = 0, size_ = 0;
    Descriptor descriptor_;
    std::shared_ptr<void> memory_;
};

}  // namespace tepui::wsi
