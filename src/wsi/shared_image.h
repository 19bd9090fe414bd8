#pragma once

#include "util/descriptor.h"
#include "wsi/window.h"

namespace tepui::wsi {

// Pixels in memory that a window server can map, top row first. GL has the bottom row first, so drivers see the
// memory through a negative stride and nothing is ever flipped.
class SharedImage {
public:
    SharedImage(Format format, Extent extent);

    int descriptor() const { return descriptor_.get(); }
    int32_t size() const { return size_; }
    int32_t stride() const { return stride_; }
    Extent extent() const { return {desc_.width, desc_.height}; }

    // A texture that lives in this memory, or null if the driver cannot render there.
    std::shared_ptr<pipe::Texture> wrap(pipe::Device& device) const;
    // Waits for `texture` and brings the memory up to date with it, which takes no copy if it came from wrap().
    void update(pipe::Context& context, pipe::Texture& texture);

private:
    pipe::Pixels bottom_up() const;

    pipe::TextureDesc desc_;
    int32_t stride_ = 0, size_ = 0;
    Descriptor descriptor_;
    std::shared_ptr<void> memory_;
};

}  // namespace tepui::wsi
