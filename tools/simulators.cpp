#include "simulators.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <stdexcept>
#include <system_error>

#include "families.h"
#include "vendor.h"

namespace tepui::tools {
namespace {

std::string library_of(const Simulator& simulator) {
    const std::string name = fmt::format("libtepui_sim_{}.so", simulator.vendor);
    return own_file(fmt::format("src/sim/{}/{}", simulator.vendor, name), TEPUI_INSTALLED_SIMULATORS "/" + name);
}

}  // namespace

void preload(const Simulator& simulator) {
    std::string list = library_of(simulator);
    if (list.find_first_of(" :") != std::string::npos)
        throw std::runtime_error("cannot preload " + list + ", because the path holds a space or a colon");
    if (const char* others = getenv("LD_PRELOAD")) list += fmt::format(":{}", others);
    setenv("LD_PRELOAD", list.c_str(), 1);
    set_option(Option::sim, simulator.chip);
}

std::string_view simulated_chip() {
    const Simulator* const named = find_simulator(option_text(Option::sim));
    return named && dlopen(library_of(*named).c_str(), RTLD_LAZY | RTLD_NOLOAD) ? named->chip : "";
}

void simulate(const Simulator& simulator, char** arguments) {
    if (simulated_chip() == simulator.chip) return;
    const char* const preloaded = getenv("LD_PRELOAD");
    if (option_text(Option::sim) == simulator.chip && preloaded &&
        std::string_view(preloaded).starts_with(library_of(simulator)))
        throw std::runtime_error("cannot preload " + library_of(simulator));
    preload(simulator);
    execv("/proc/self/exe", arguments);
    throw std::system_error(errno, std::generic_category(), "cannot start again with the simulator");
}

std::string choose_driver(const Target& target) {
    std::string driver = target.driver;
    if (const Simulator* const simulator = find_simulator(target.chip)) {
        if (!driver.empty() && driver != simulator->driver)
            throw UsageError(fmt::format("the driver of {} is {}", simulator->chip, simulator->driver));
        driver = simulator->driver;
        simulate(*simulator, target.arguments);
    }
    if (driver.empty()) driver = option_text(Option::driver);
    if (driver.empty()) driver = "cpu";
    if (const Family* const family = family_of_driver(driver); driver != "cpu" && !(family && family->bring_up))
        throw UsageError(fmt::format("this build has no driver named {:?}: see `tepui info`", driver));
    set_option(Option::driver, driver);
    return driver;
}

}  // namespace tepui::tools
