// A GEM buffer. It is a memfd, which also serves as its dma-buf.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "util/descriptor.h"

namespace tepui::sim {

constexpr uint64_t page_size = 4096;

class Buffer {
public:
    // Zeros, of a size rounded up to pages. Null if the host has no room.
    static std::shared_ptr<Buffer> create(uint64_t size);
    // The buffer of a dma-buf: the same object, if this process has it already. Null if `fd` is none.
    static std::shared_ptr<Buffer> import(int fd);
    // Of all live buffers, for a GPU to hold against the size of its heap.
    static uint64_t total_size();

    ~Buffer();

    std::byte* data() const { return data_; }
    uint64_t size() const { return size_; }
    int fd() const { return file_.get(); }

    bool shared = false;                    // exported or imported
    uint64_t last_use = 0, last_write = 0;  // jobs of the queue
    uint8_t kind = 0;                       // of its pages, on a GPU whose page tables say how bytes are arranged
    // These mean what the kernel driver makes of them.
    uint64_t flags = 0, domains = 0, alignment = 0;
    std::vector<std::byte> metadata;

private:
    Buffer(Descriptor file, uint64_t inode, std::byte* data, uint64_t size);
    static std::shared_ptr<Buffer> adopt(Descriptor file);

    Descriptor file_;
    uint64_t inode_;
    std::byte* data_;
    uint64_t size_;
};

}  // namespace tepui::sim
