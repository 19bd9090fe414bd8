// What one submission to a GPU saw: its commands, and the buffers that it listed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace tepui::hw {

struct CommandRange {
    uint64_t address;
    uint64_t dwords;
};

struct Submission {
    struct Buffer {
        // One that lies in this process. Without `data`, its contents are unknown.
        static Buffer live(uint64_t address, uint64_t size, const std::byte* data, uint32_t kind = 0);

        // Fills `to`, as far as the contents go. Returns how many bytes that is.
        size_t copy(uint64_t offset, std::span<std::byte> to) const;

        uint64_t address, size;
        uint32_t kind = 0;  // of its pages, where page tables say how a surface's bytes are arranged
        // Some of the bytes from an offset on, which last until the next call. Null if they were not recorded.
        std::function<std::span<const std::byte>(uint64_t offset)> bytes_at;
    };

    // Null if none has the address.
    const Buffer* find(uint64_t address) const;
    // Fewer where the buffer ends or beyond 8 MiB, and none if no buffer has the address.
    std::vector<uint32_t> read(uint64_t address, uint64_t dwords) const;

    uint32_t engine = 0;  // as the vendor numbers its rings
    std::vector<CommandRange> commands;
    std::vector<Buffer> buffers;  // sorted by address
};

}  // namespace tepui::hw
