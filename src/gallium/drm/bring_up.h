// What `tepui selftest` and `tepui replay` need of a driver, below its pipe::Device. The library has none of it.
#pragma once

#include <vector>

#include "gallium/drm/kernel.h"

namespace tepui::drm {

// Runs what a capture holds, whichever driver made it. It outlives its buffer objects.
class Player {
public:
    virtual ~Player() = default;

    virtual std::string_view chip() const = 0;
    // Whole pages, which the CPU maps too.
    virtual Result<std::unique_ptr<Bo>> create_bo(uint64_t address, uint64_t size, uint32_t kind) = 0;
    // Returns when the work is done.
    virtual Result<void> run(uint32_t engine, std::span<const Commands> commands, std::span<const BoUse> bos) = 0;
};

inline Result<void> run_to_end(Channel& channel, std::span<const Commands> commands, std::span<const BoUse> bos) {
    const Result<bool> reached = channel.wait(TRY(channel.submit(commands, bos)), UINT64_MAX);
    if (channel.was_reset()) return Failure{"the GPU was reset"};
    return reached ? Result<void>() : reached.error();
}

struct BringUp {
    std::pair<int, int> least_version;  // of the kernel driver's interface
    std::string_view firmware;          // under /lib/firmware

    Result<std::unique_ptr<Kernel>> (*open_kernel)();
    Result<std::unique_ptr<Player>> (*open_player)();
    // Whole submissions, as short as can be: one that does nothing, and one that stores a word.
    std::vector<uint32_t> (*nothing)();
    std::vector<uint32_t> (*store)(uint64_t address, uint32_t value);
};

}  // namespace tepui::drm
