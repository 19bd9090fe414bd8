#include "backends.h"

#include <algorithm>

#include "simulators.h"

namespace tepui::tools {
namespace {

struct Row {
    std::string_view chip;
    const Backend* backend;
};

constexpr Row rows[] = {
    {"renoir", &aco_backend}, {"a320", &ir3_backend},   {"a420", &ir3_backend},   {"a530", &ir3_backend},
    {"a630", &ir3_backend},   {"gm107", &nv50_backend}, {"gm20b", &nv50_backend},
};

}  // namespace

std::vector<std::string> compiler_chips() {
    std::vector<std::string> chips;
    for (const Row& row : rows) chips.emplace_back(row.chip);
    return chips;
}

std::string_view compiler_chip_of(std::string_view driver) {
    for (const Row& row : rows)
        if (const Simulator* const simulator = find_simulator(row.chip); simulator && simulator->driver == driver)
            return row.chip;
    return {};
}

const Backend& backend_of(std::string_view chip) { return *std::ranges::find(rows, chip, &Row::chip)->backend; }

}  // namespace tepui::tools
