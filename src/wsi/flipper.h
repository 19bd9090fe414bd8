// GL has the bottom row first, and whoever shows a dma-buf the top row. A GPU has no negative strides, so a frame is
// drawn in a texture of the driver's own choice, and one blit turns it over into the layout that the screen takes.
#pragma once

#include "gallium/auxiliary/blitter.h"

namespace tepui::wsi {

class Flipper {
public:
    // The textures have one size, and no pass is open. It flushes, after which the kernel makes readers wait.
    void copy(pipe::Device& device, pipe::Context& context, const std::shared_ptr<pipe::Texture>& to,
              const std::shared_ptr<pipe::Texture>& from);

private:
    const pipe::Context* context_ = nullptr;  // the blitter's
    std::optional<aux::Blitter> blitter_;
};

}  // namespace tepui::wsi
