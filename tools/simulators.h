// The chips that have a simulator.
#pragma once

#include <string_view>

#include "commands.h"

namespace tepui::tools {

struct Simulator {
    std::string_view chip;
    std::string_view vendor;  // its folder under src/sim and src/hw
    std::string_view driver;  // tepui's for it
};

inline constexpr Simulator simulators[] = {
    {"renoir", "amd", "radeonsi"},   {"a618", "adreno", "freedreno"}, {"a630", "adreno", "freedreno"},
    {"a650", "adreno", "freedreno"}, {"gm107", "nvidia", "nouveau"},  {"gm20b", "nvidia", "nouveau"},
};

// Null if the chip has none.
constexpr const Simulator* find_simulator(std::string_view chip) {
    for (const Simulator& simulator : simulators)
        if (simulator.chip == chip) return &simulator;
    return nullptr;
}

// Puts it in the place of the render node, for the programs that this process starts.
void preload(const Simulator& simulator);
// The same for this process, which starts anew with these arguments unless it has that simulator already.
void simulate(const Simulator& simulator, char** arguments);
// Empty if this process has no simulator.
std::string_view simulated_chip();

// Sets TEPUI_DRIVER to the target's driver, if it names one, and returns that. A simulator is in place afterwards.
std::string choose_driver(const Target& target);

}  // namespace tepui::tools
