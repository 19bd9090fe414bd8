// A capture's buffers in a GPU's memory, at the addresses that they had.
#pragma once

#include <map>

#include "gallium/drm/bring_up.h"
#include "hw/capture/submission.h"

namespace tepui::tools {

class ReplayMemory {
public:
    struct Work {
        std::vector<drm::Commands> commands;
        std::vector<drm::BoUse> bos;
    };

    explicit ReplayMemory(drm::Player& player) : player_(player) {}

    // Buffers of earlier submissions stay until their place is needed, as some drivers use what they do not list.
    Result<Work> load(const hw::Submission& submission);
    // Throws a sim::Fault unless one buffer has all of the range.
    const std::byte* at(uint64_t address, uint64_t size) const;

private:
    struct Pages {
        uint64_t address, size;
        uint32_t kind;
    };

    static Result<std::vector<Pages>> pages_of(const hw::Submission& submission);
    Result<void> place(const Pages& pages);
    const drm::Bo* find(uint64_t address, uint64_t size) const;

    drm::Player& player_;
    std::map<uint64_t, std::unique_ptr<drm::Bo>> bos_;  // by address
    uint64_t size_ = 0;                                 // of them all
};

}  // namespace tepui::tools
