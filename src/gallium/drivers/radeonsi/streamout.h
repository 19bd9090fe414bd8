// Transform feedback. The vertex shader stores; the grouper counts, and tells it where.
#pragma once

#include "gallium/drivers/radeonsi/barriers.h"
#include "gallium/drm/context.h"

namespace tepui::radeonsi {

class Streamout {
public:
    Streamout(Stream& stream, Barriers& barriers) : stream_(stream), barriers_(barriers) {}

    // A mask of the buffers that are being written.
    uint32_t buffers() const { return buffers_; }
    // From where the counter's last capture stopped.
    void start(drm::Device& device, drm::Batch& batch, const pipe::Feedback& feedback,
               std::span<const uint32_t, ir::max_feedback_buffers> strides);
    // Saves the position. Does nothing unless it has started.
    void stop();

private:
    void await_offsets();

    Stream& stream_;
    Barriers& barriers_;
    uint32_t buffers_ = 0;
    uint64_t offsets_ = 0;  // the address of a word for each buffer
};

}  // namespace tepui::radeonsi
