// Linear scan, without a limit. The register freed last is the next one taken, which keeps the working set in L1.
#include <algorithm>
#include <utility>

#include "compiler/interp/encode.h"

namespace tepui::interp {
namespace {

// The last step that needs each register. One that is born before a loop and used in it lasts to the loop's end, and
// the batches are such a loop.
std::vector<uint32_t> find_deaths(const Listing& listing) {
    struct Loop {
        uint32_t first, last;
    };
    std::vector<uint32_t> deaths(listing.registers.size());
    std::vector<Loop> loops = {{listing.body, static_cast<uint32_t>(listing.steps.size() - 1)}};
    for (uint32_t i = listing.steps.size(); i-- > 0;) {
        const Step& step = listing.steps[i];
        if (!loops.empty() && i < loops.back().first) loops.pop_back();
        if (step.code == code_of(ir::Op::end_loop)) loops.push_back({step.immediate, i});
        for (uint32_t id : step.registers) {
            if (id == 0) continue;
            const auto outermost = std::ranges::upper_bound(loops, listing.registers[id].birth, {}, &Loop::first);
            deaths[id] = std::max(deaths[id], outermost == loops.end() ? i : outermost->last);
        }
    }
    return deaths;
}

}  // namespace

uint32_t allocate_registers(Listing& listing) {
    const std::vector<uint32_t> deaths = find_deaths(listing);
    // Lists of the registers that die at each step.
    std::vector<uint32_t> first_dying(listing.steps.size()), next_dying(deaths.size());
    for (uint32_t id = 1; id < deaths.size(); ++id) {
        if (deaths[id] >= listing.registers[id].birth) next_dying[id] = std::exchange(first_dying[deaths[id]], id);
    }

    std::vector<uint32_t> offsets(deaths.size()), vacant[2];
    uint32_t size = 0, born = 1;
    for (uint32_t i = 0; i < listing.steps.size(); ++i) {
        const auto release = [&](bool newborn) {
            for (uint32_t id = first_dying[i]; id != 0; id = next_dying[id]) {
                const Listing::Register& dying = listing.registers[id];
                if ((dying.birth == i) == newborn) vacant[dying.wide].push_back(offsets[id]);
            }
        };
        // Every step reads a row before it writes it, so a result may take the place of an operand.
        release(false);
        for (; born < deaths.size() && listing.registers[born].birth == i; ++born) {
            const bool wide = listing.registers[born].wide;
            if (vacant[wide].empty()) {
                offsets[born] = size;
                size += wide ? batch_blocks * row_bytes : row_bytes;
            } else {
                offsets[born] = vacant[wide].back();
                vacant[wide].pop_back();
            }
        }
        release(true);

        Step& step = listing.steps[i];
        for (int slot = 0; slot < slot_count; ++slot) {
            step.wide[slot] = listing.registers[step.registers[slot]].wide ? -1 : 0;
            step.registers[slot] = offsets[step.registers[slot]];
        }
    }
    return size;
}

}  // namespace tepui::interp
