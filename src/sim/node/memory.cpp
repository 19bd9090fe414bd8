#include "sim/node/memory.h"

#include <algorithm>
#include <unordered_map>

#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim {

const Memory::Region* Memory::find(uint64_t address) const {
    const auto after = std::ranges::upper_bound(regions_, address, {}, &Region::address);
    return after != regions_.begin() && address - after[-1].address < after[-1].size ? &after[-1] : nullptr;
}

std::byte* Memory::look_up(uint64_t address, uint64_t size, bool write) const {
    const char* const access = write ? "write" : "read";
    const Region* region = find(address);
    if (!region) fault("{} of unmapped address {:#x}", access, address);
    const Window window{region->address, region->size, region->buffer->data() + region->offset};
    if (!window.holds(address, size))
        fault("{} of {} bytes at {:#x} runs past the mapping's end, {:#x}", access, size, address,
              region->address + region->size);
    if (!region->listed) fault("{} of {:#x}, whose buffer is missing from the submission's list", access, address);
    if (write && !region->writable) fault("write of {:#x}, which is mapped for reading only", address);
    if (write && !region->listed_for_writing)
        fault("write of {:#x}, whose buffer the submission lists for reading only", address);
    (write ? last_written_ : last_read_) = window;
    return window.at(address);
}

std::span<const std::byte> Memory::rest(uint64_t address) const {
    const std::byte* start = readable(address, 0);
    return {start, last_read_.address + last_read_.size - address};
}

bool AddressSpace::map(Mapping mapping) {
    const auto next = mappings_.lower_bound(mapping.address);
    if (find(mapping.address) || (next != mappings_.end() && next->first - mapping.address < mapping.size))
        return false;
    mappings_.emplace(mapping.address, std::move(mapping));
    return true;
}

bool AddressSpace::unmap(uint64_t address) { return mappings_.erase(address) != 0; }

void AddressSpace::unmap(const Buffer& buffer) {
    std::erase_if(mappings_, [&](const auto& entry) { return entry.second.buffer.get() == &buffer; });
}

const Mapping* AddressSpace::find(uint64_t address) const {
    const auto after = mappings_.upper_bound(address);
    if (after == mappings_.begin()) return nullptr;
    const Mapping& mapping = std::prev(after)->second;
    return address - mapping.address < mapping.size ? &mapping : nullptr;
}

const Mapping* AddressSpace::find(const Buffer& buffer) const {
    for (const auto& [address, mapping] : mappings_)
        if (mapping.buffer.get() == &buffer) return &mapping;
    return nullptr;
}

std::optional<uint64_t> AddressSpace::place(std::shared_ptr<Buffer> buffer, uint64_t start, uint64_t end,
                                            uint64_t alignment, bool writable) {
    const uint64_t size = buffer->size();
    uint64_t address = align_up(start, alignment);
    for (const auto& [taken, mapping] : mappings_) {
        if (address + size + page_size <= taken) break;
        address = std::max(address, align_up(taken + mapping.size + page_size, alignment));
    }
    if (!range_fits(address, size, end)) return std::nullopt;
    map({address, size, std::move(buffer), 0, writable});
    return address;
}

Memory AddressSpace::view(std::span<const BufferUse> list) const {
    std::unordered_map<const Buffer*, bool> written;
    for (const BufferUse& use : list) written[use.buffer] |= use.write;
    std::vector<Memory::Region> regions;
    regions.reserve(mappings_.size());
    for (const auto& [address, mapping] : mappings_) {
        const auto use = written.find(mapping.buffer.get());
        const bool listed = use != written.end();
        regions.push_back({mapping, listed, listed && use->second});
    }
    return Memory(std::move(regions));
}

}  // namespace tepui::sim
