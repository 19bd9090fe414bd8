#include "sim/node/injection.h"

#include <algorithm>

#include "util/log.h"
#include "util/options.h"

namespace tepui::sim {

bool injects(Injection injection) {
    static const auto chosen = [] {
        const std::string_view name = option_text(Option::sim_fault);
        const auto* found = std::ranges::find(injection_names, name);
        if (!name.empty() && found == std::end(injection_names))
            log("ignoring TEPUI_SIM_FAULT={}: `tepui selftest --help` lists the faults", name);
        return static_cast<Injection>(found - injection_names);
    }();
    return injection == chosen;
}

}  // namespace tepui::sim
