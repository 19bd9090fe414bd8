#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "commands.h"
#include "simulators.h"
#include "util/log.h"
#include "vendor.h"

namespace tepui::tools {
namespace {

// As shells have them.
constexpr int not_executable_status = 126, not_found_status = 127;

bool select_driver(const std::string& driver) {
    std::string names;
    for (const Device& device : list_devices()) {
        if (device.driver == driver) {
            set_option(Option::driver, driver);
            return true;
        }
        names += " " + device.driver;
    }
    log("there is no driver named '{}'; this build has:{}", driver, names);
    return false;
}

}  // namespace

int run(const RunRequest& request, char** command) {
    if (!request.system_driver) select_vendor();
    if (const Simulator* simulator = find_simulator(request.chip)) {
        preload(*simulator);
        if (!request.system_driver) set_option(Option::driver, simulator->driver);
    }
    if (!request.driver.empty() && !select_driver(request.driver)) return usage_status;

    execvp(command[0], command);
    const int cause = errno;
    log("cannot run {}: {}", command[0], std::strerror(cause));
    return cause == ENOENT ? not_found_status : not_executable_status;
}

}  // namespace tepui::tools
