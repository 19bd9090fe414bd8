#include "hw/capture/submission.h"

#include <algorithm>
#include <cstring>

namespace tepui::hw {
namespace {

// A small file can describe vast buffers. No GPU takes a longer run of commands than this.
constexpr uint64_t max_read_dwords = 1 << 21;

}  // namespace

Submission::Buffer Submission::Buffer::live(uint64_t address, uint64_t size, const std::byte* data, uint32_t kind) {
    Buffer buffer{address, size, kind};
    if (data) buffer.bytes_at = [=](uint64_t offset) { return std::span(data + offset, size - offset); };
    return buffer;
}

size_t Submission::Buffer::copy(uint64_t offset, std::span<std::byte> to) const {
    const size_t wanted = bytes_at && offset < size ? std::min<uint64_t>(to.size(), size - offset) : 0;
    size_t done = 0;
    while (done < wanted) {
        const std::span<const std::byte> part = bytes_at(offset + done);
        if (part.empty()) break;
        const size_t count = std::min(part.size(), wanted - done);
        std::memcpy(&to[done], part.data(), count);
        done += count;
    }
    return done;
}

const Submission::Buffer* Submission::find(uint64_t address) const {
    const auto after = std::ranges::upper_bound(buffers, address, {}, &Buffer::address);
    return after != buffers.begin() && address - after[-1].address < after[-1].size ? &after[-1] : nullptr;
}

std::vector<uint32_t> Submission::read(uint64_t address, uint64_t dwords) const {
    const Buffer* const buffer = find(address);
    if (!buffer || !buffer->bytes_at) return {};
    const uint64_t offset = address - buffer->address;
    std::vector<uint32_t> words(std::min({dwords, (buffer->size - offset) / 4, max_read_dwords}));
    words.resize(buffer->copy(offset, std::as_writable_bytes(std::span(words))) / 4);
    return words;
}

}  // namespace tepui::hw
