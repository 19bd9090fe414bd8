// What `tepui selftest` makes of its outcomes: lines for a person, JSON for a board farm, and an archive for a bug.
#pragma once

#include "rung.h"

namespace tepui::tools::selftest {

struct Run {
    Subject subject;
    std::string simulated_chip;
    std::vector<Outcome> outcomes;

    // Null if none has.
    const Outcome* failed() const;
};

// A rung's line is printed in these two parts, so that a machine that locks up shows where.
std::string line_before(const Rung& rung);
std::string lines_after(const Outcome& outcome, const Subject& subject);

std::string heading(const Run& run);
std::string verdict(const Run& run);
std::string to_json(const Run& run);

// Adds its own files to the folder, and packs that as a .tar.gz.
Result<void> write_archive(const std::string& path, const Run& run, const std::string& folder);

}  // namespace tepui::tools::selftest
