// The colour targets of a captured draw, for `tepui replay` to read from any GPU's memory after the submission has run.
#pragma once

#include <functional>

#include "hw/capture/decoder.h"
#include "sim/reference/texel.h"

namespace tepui::sim {

// The level that is rendered to, in the first layer that is.
struct TargetView {
    uint32_t width, height, samples;
    uint32_t sample_bytes;
    bool is_integer;
    std::function<uint64_t(uint32_t x, uint32_t y, uint32_t sample)> address_of;
    std::function<Texel(const std::byte* sample)> load;  // as red, green, blue and alpha; sRGB stays encoded
};

// Each vendor has one. It takes the arguments of hw::Listing::end_draw, and faults on a layout that is not simulated.
// A chip without a simulator stands for the vendor's first.
using FindTargets = std::vector<TargetView>(std::string_view chip, std::string_view summary,
                                            const hw::RegisterState& state);

namespace adreno {
FindTargets find_targets;
}
namespace amd {
FindTargets find_targets;
}
namespace nvidia {
FindTargets find_targets;
}

template <class Chip, size_t count>
const Chip& chip_or_first(const Chip (&chips)[count], std::string_view name) {
    for (const Chip& chip : chips)
        if (chip.name == name) return chip;
    return chips[0];
}

}  // namespace tepui::sim
