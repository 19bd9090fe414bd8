// Assembly text to machine code, for a3xx to a6xx. docs/tools.md describes the text.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "hw/adreno/statistics.h"
#include "util/result.h"

namespace tepui::ir3 {

struct Assembly {
    std::vector<uint64_t> words;  // padded with nops
    hw::adreno::Statistics statistics;
};

// A failure begins with the number of its line: "12: add.f: src2 is 2048, and its field holds 0 to 2047".
Result<Assembly> assemble(std::string_view text, hw::adreno::Generation generation);

}  // namespace tepui::ir3
