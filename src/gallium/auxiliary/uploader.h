// Carries data that a few draws use, such as client arrays, into buffers.
#pragma once

#include <vector>

#include "pipe/device.h"

namespace tepui::aux {

// It appends to a mapped chunk, so that it never waits for a draw. A range stays intact while its buffer is held.
class Uploader {
public:
    Uploader(pipe::Device& device, pipe::Context& context) : device_(device), context_(context) {}
    Uploader(const Uploader&) = delete;
    Uploader& operator=(const Uploader&) = delete;
    ~Uploader();

    // The offset is a multiple of 16.
    pipe::BufferRange upload(const void* data, size_t size);

private:
    void start_chunk(size_t least_size);

    pipe::Device& device_;
    pipe::Context& context_;
    std::shared_ptr<pipe::Buffer> chunk_;
    std::byte* memory_ = nullptr;
    size_t used_ = 0;
    std::vector<std::shared_ptr<pipe::Buffer>> retired_;  // oldest first
};

}  // namespace tepui::aux
