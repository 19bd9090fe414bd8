#include "simulators.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "vendor.h"

namespace tepui::tools {

const Simulator* find_simulator(std::string_view chip) {
    const auto* found = std::ranges::find(simulators, chip, &Simulator::chip);
    return found == std::end(simulators) ? nullptr : found;
}

void preload(const Simulator& simulator) {
    const std::string name = fmt::format("libtepui_sim_{}.so", simulator.vendor);
    std::string list =
        own_file(fmt::format("src/sim/{}/{}", simulator.vendor, name), TEPUI_INSTALLED_SIMULATORS "/" + name);
    if (list.find_first_of(" :") != std::string::npos)
        throw std::runtime_error("cannot preload " + list + ", because the path holds a space or a colon");
    if (const char* others = getenv("LD_PRELOAD")) list += fmt::format(":{}", others);
    setenv("LD_PRELOAD", list.c_str(), 1);
    set_option(Option::sim, simulator.chip);
}

}  // namespace tepui::tools
