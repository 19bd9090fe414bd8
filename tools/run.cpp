#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "commands.h"
#include "util/log.h"
#include "util/options.h"
#include "vendor.h"

namespace tepui::tools {
namespace {

// As shells have them.
constexpr int not_executable_status = 126, not_found_status = 127;

bool select_driver(const std::string& driver) {
    std::string names;
    for (const Device& device : list_devices()) {
        if (device.driver == driver)
            return setenv(option_table()[static_cast<size_t>(Option::driver)].variable, driver.c_str(), 1) == 0;
        names += " " + device.driver;
    }
    log("there is no driver named '{}'; this build has:{}", driver, names);
    return false;
}

}  // namespace

int run(const std::string& driver, char** command) {
    select_vendor();
    if (!driver.empty() && !select_driver(driver)) return usage_status;

    execvp(command[0], command);
    const int cause = errno;
    log("cannot run {}: {}", command[0], std::strerror(cause));
    return cause == ENOENT ? not_found_status : not_executable_status;
}

}  // namespace tepui::tools
