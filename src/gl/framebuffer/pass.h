// GL has no render passes, so they are inferred. A pass begins as late as it can, which turns the clears and
// invalidations before its first draw into load actions, and lasts until something needs another framebuffer or the
// texels of one of its attachments.
#pragma once

#include "pipe/device.h"

namespace tepui::gl {

class PassTracker {
public:
    explicit PassTracker(pipe::Context& pipe) : pipe_(pipe) {}

    // Before a draw.
    void open(const pipe::Framebuffer& framebuffer);
    void clear(const pipe::Framebuffer& framebuffer, pipe::Aspects aspects, const pipe::ClearValues& values,
               const pipe::Rect& rect);
    // A hint, which never ends the pass of another framebuffer.
    void discard(const pipe::Framebuffer& framebuffer, pipe::Aspects aspects);
    // Before a texture is mapped or copied.
    void release(const pipe::Texture& texture);
    void end();

    // Set by whoever has just opened the pass, and reset by anything after which a draw must call open() again.
    bool ready = false;

private:
    enum class Phase : uint8_t { none, deferred, open };

    void select(const pipe::Framebuffer& framebuffer);

    pipe::Context& pipe_;
    Phase phase_ = Phase::none;
    pipe::RenderPass pass_;
    pipe::Aspects discard_at_end_;
};

}  // namespace tepui::gl
