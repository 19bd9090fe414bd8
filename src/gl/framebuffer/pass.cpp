#include "gl/framebuffer/pass.h"

#include <utility>

#include "util/arithmetic.h"

namespace tepui::gl {

void PassTracker::select(const pipe::Framebuffer& framebuffer) {
    if (phase_ != Phase::none && pass_.framebuffer == framebuffer) return;
    end();
    pass_.framebuffer = framebuffer;
    phase_ = Phase::deferred;
}

void PassTracker::open(const pipe::Framebuffer& framebuffer) {
    select(framebuffer);
    if (phase_ == Phase::deferred) pipe_.begin_pass(pass_);
    phase_ = Phase::open;
    discard_at_end_ = {};
}

void PassTracker::clear(const pipe::Framebuffer& framebuffer, pipe::Aspects aspects, const pipe::ClearValues& values,
                        const pipe::Rect& rect) {
    select(framebuffer);
    const pipe::Rect whole{0, 0, static_cast<int32_t>(framebuffer.width), static_cast<int32_t>(framebuffer.height)};
    if (phase_ == Phase::open || rect != whole) {
        open(framebuffer);
        return pipe_.clear(aspects, values, rect);
    }
    pass_.clear.bits |= aspects.bits;
    pass_.discard.bits &= ~aspects.bits;
    pipe::ClearValues& kept = pass_.clear_values;
    for (const unsigned i : SetBits(aspects.bits & pipe::Aspects::colors)) kept.colors[i] = values.colors[i];
    if (aspects.bits & pipe::Aspects::depth) kept.depth = values.depth;
    if (aspects.bits & pipe::Aspects::stencil) kept.stencil = values.stencil;
}

void PassTracker::discard(const pipe::Framebuffer& framebuffer, pipe::Aspects aspects) {
    if (phase_ != Phase::none && pass_.framebuffer != framebuffer) return;
    select(framebuffer);
    ready = false;
    if (phase_ == Phase::open) {
        discard_at_end_.bits |= aspects.bits;
    } else {
        pass_.discard.bits |= aspects.bits;
        pass_.clear.bits &= ~aspects.bits;
    }
}

void PassTracker::release(const pipe::Texture& texture) {
    const pipe::Framebuffer& framebuffer = pass_.framebuffer;
    bool attached = framebuffer.depth.texture.get() == &texture || framebuffer.stencil.texture.get() == &texture;
    for (const pipe::Attachment& color : framebuffer.colors) attached |= color.texture.get() == &texture;
    if (attached) end();
}

void PassTracker::end() {
    ready = false;
    if (phase_ == Phase::none) return;
    if (phase_ == Phase::deferred && pass_.clear.bits) open(pass_.framebuffer);
    // If the driver throws, the pass is over all the same.
    const bool begun = std::exchange(phase_, Phase::none) == Phase::open;
    pass_ = {};
    if (begun) pipe_.end_pass(std::exchange(discard_at_end_, {}));
}

}  // namespace tepui::gl
