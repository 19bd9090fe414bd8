// Decides which values are read from the constant file, where an ALU instruction needs no register for them.
//
// The driver pushes the start of the default uniform block. What else is the same for a whole draw is computed by the
// preamble, which one lane runs before the first wave: uniform buffers at fixed offsets, and arithmetic on uniforms.
#pragma once

#include <optional>

#include "compiler/ir/function.h"

namespace tepui::ir3 {

struct UniformPlan {
    static constexpr uint32_t no_word = ~0U;

    uint32_t pushed_words = 0, preamble_words = 0;
    bool reads_workgroup_count = false;
    std::vector<bool> is_uniform;  // by instruction: the preamble can run it
    std::vector<uint32_t> word;    // by value: where the preamble stores it

    // The first word that a load_constant reads, if it is pushed.
    std::optional<uint32_t> pushed(const ir::Function& function, const ir::Instr& load) const;
};

// Some of the `vec4s` are left for immediates.
UniformPlan plan_uniforms(const ir::Function& function, uint32_t vec4s, bool with_preamble);

}  // namespace tepui::ir3
