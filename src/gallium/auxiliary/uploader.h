// Carries data that a few draws use, such as client arrays, into buffers.
#pragma once

#include "pipe/device.h"

namespace tepui::aux {

// It only ever appends to a buffer, and then takes a new one, so that it never waits for a draw.
class Uploader {
public:
    Uploader(pipe::Device& device, pipe::Context& context) : device_(device), context_(context) {}

    // The offset is a multiple of 16.
    pipe::BufferRange upload(const void* data, size_t size);

private:
    pipe::Device& device_;
    pipe::Context& context_;
    std::shared_ptr<pipe::Buffer> chunk_;
    size_t used_ = 0;
};

}  // namespace tepui::aux
