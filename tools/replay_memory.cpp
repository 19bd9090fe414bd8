#include "replay_memory.h"

#include <algorithm>

#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::tools {
namespace {

constexpr uint64_t page_size = 4096, address_end = uint64_t{1} << 48;
constexpr uint64_t max_submission_size = uint64_t{4} << 30, max_kept_size = 1 << 30;

}  // namespace

// Buffers that share a page become one.
Result<std::vector<ReplayMemory::Pages>> ReplayMemory::pages_of(const hw::Submission& submission) {
    std::vector<Pages> all;
    uint64_t total = 0;
    for (const hw::Submission::Buffer& buffer : submission.buffers) {
        if (!range_fits(buffer.address, buffer.size, address_end))
            return Failure{fmt::format("no GPU has the address {:#x}", buffer.address)};
        if ((total += buffer.size) > max_submission_size) return Failure{"its buffers are over 4 GiB"};
        if (buffer.size == 0) continue;
        const uint64_t start = buffer.address / page_size * page_size;
        if (all.empty() || all.back().address + all.back().size <= start) all.push_back({start, 0, buffer.kind});
        all.back().size = align_up(buffer.address + buffer.size, page_size) - all.back().address;
    }
    return all;
}

Result<void> ReplayMemory::place(const Pages& pages) {
    auto met = bos_.upper_bound(pages.address);
    if (const drm::Bo* const first = find(pages.address, 1)) {
        if (first->address == pages.address && first->size == pages.size && first->kind == pages.kind) return {};
        --met;
    }
    for (; met != bos_.end() && met->first < pages.address + pages.size; met = bos_.erase(met))
        size_ -= met->second->size;
    std::unique_ptr<drm::Bo> bo = TRY(player_.create_bo(pages.address, pages.size, pages.kind));
    bo->kind = pages.kind;
    bos_[pages.address] = std::move(bo);
    size_ += pages.size;
    return {};
}

Result<ReplayMemory::Work> ReplayMemory::load(const hw::Submission& submission) {
    if (size_ > max_kept_size) {
        bos_.clear();
        size_ = 0;
    }
    Work work;
    const std::vector<Pages> listed = TRY(pages_of(submission));
    for (const Pages& pages : listed) {
        TRY(place(pages));
        work.bos.push_back({bos_[pages.address].get(), true});
    }
    for (const hw::Submission::Buffer& buffer : submission.buffers)
        if (const drm::Bo* const bo = find(buffer.address, buffer.size))
            buffer.copy(0, {bo->data + (buffer.address - bo->address), buffer.size});
    for (const auto [address, dwords] : submission.commands) {
        const drm::Bo* const bo = submission.find(address) ? find(address, 4 * dwords) : nullptr;
        if (!bo) return Failure{fmt::format("the capture lacks the commands at {:#x}", address)};
        work.commands.push_back({bo, address, static_cast<uint32_t>(dwords)});
    }
    return work;
}

const drm::Bo* ReplayMemory::find(uint64_t address, uint64_t size) const {
    const auto after = bos_.upper_bound(address);
    const drm::Bo* const bo = after == bos_.begin() ? nullptr : std::prev(after)->second.get();
    return bo && range_fits(address - bo->address, size, bo->size) ? bo : nullptr;
}

const std::byte* ReplayMemory::at(uint64_t address, uint64_t size) const {
    const drm::Bo* const bo = find(address, size);
    if (!bo) sim::fault("no buffer has {:#x}", address);
    return bo->data + (address - bo->address);
}

}  // namespace tepui::tools
