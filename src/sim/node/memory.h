// A client's GPU addresses, and the part of them that one job may touch.
#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <span>

#include "sim/node/buffer.h"

namespace tepui::sim {

struct Mapping {
    uint64_t address = 0, size = 0;
    std::shared_ptr<Buffer> buffer;
    uint64_t offset = 0;  // in the buffer
    bool writable = true;
};

// An entry of a submission's list.
struct BufferUse {
    Buffer* buffer;
    bool write = true;
};

// The mappings as they were at submission: a kernel keeps them until the job is done. An access faults unless all of it
// lies in one mapping, whose buffer is in the job's list.
class Memory {
public:
    struct Region : Mapping {
        bool listed = false, listed_for_writing = false;
    };

    Memory() = default;
    explicit Memory(std::vector<Region> sorted) : regions_(std::move(sorted)) {}

    const std::byte* readable(uint64_t address, uint64_t size) const {
        return last_read_.holds(address, size) ? last_read_.at(address) : look_up(address, size, false);
    }
    std::byte* writable(uint64_t address, uint64_t size) const {
        return last_written_.holds(address, size) ? last_written_.at(address) : look_up(address, size, true);
    }
    // From `address` to the end of its mapping.
    std::span<const std::byte> rest(uint64_t address) const;
    // Null where nothing is mapped. Never faults.
    const Region* find(uint64_t address) const;
    std::span<const Region> regions() const { return regions_; }

    template <class T>
    T read(uint64_t address) const {
        T value;
        std::memcpy(&value, readable(address, sizeof value), sizeof value);
        return value;
    }
    template <class T>
    void write(uint64_t address, const T& value) const {
        std::memcpy(writable(address, sizeof value), &value, sizeof value);
    }

private:
    struct Window {
        uint64_t address = 0, size = 0;
        std::byte* data = nullptr;

        bool holds(uint64_t start, uint64_t bytes) const {
            return start - address < size && bytes <= size - (start - address);
        }
        std::byte* at(uint64_t start) const { return data + (start - address); }
    };

    std::byte* look_up(uint64_t address, uint64_t size, bool write) const;

    std::vector<Region> regions_;
    mutable Window last_read_, last_written_;
};

class AddressSpace {
public:
    // False if it would overlap another.
    bool map(Mapping mapping);
    // False unless a mapping starts there.
    bool unmap(uint64_t address);
    void unmap(const Buffer& buffer);

    const Mapping* find(uint64_t address) const;
    // The first mapping of a buffer.
    const Mapping* find(const Buffer& buffer) const;
    // For kernels that choose addresses: maps all of a buffer within [start, end), with an unmapped page behind it.
    std::optional<uint64_t> place(std::shared_ptr<Buffer> buffer, uint64_t start, uint64_t end,
                                  uint64_t alignment = page_size, bool writable = true);

    Memory view(std::span<const BufferUse> list) const;

private:
    std::map<uint64_t, Mapping> mappings_;
};

}  // namespace tepui::sim
