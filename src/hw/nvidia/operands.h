// The registers that an instruction reads and writes, where an operand names only the first of a run.
#pragma once

#include "hw/nvidia/instruction.h"

namespace tepui::hw::nvidia {

// What a texture instruction reads, in the order of its two runs.
enum class Argument : uint8_t {
    handle,
    layer,  // 16 bits. Those of txd are followed by its offsets, if it has any, even where there is no layer
    x,
    y,
    z,
    level,    // or the bias
    offsets,  // four bits for each axis; for a gather, a byte for each
    more_offsets,
    reference,
    sample,
    dx_dx,
    dx_dy,
    dy_dx,
    dy_dy,
    count
};

struct TextureLayout {
    std::array<Argument, 8> arguments{};
    uint8_t count = 0;
    uint8_t in_first = 0;  // how many of them src[0] has
};

TextureLayout texture_layout(const Instruction& instruction);

// By Instruction::slot, and 0 where the operand is no register. A run of two is aligned to two, and a longer one to
// four.
std::array<uint8_t, Instruction::slots> register_counts(const Instruction& instruction);

inline bool reads_flags(const Instruction& instruction) {
    return instruction[mod::extended] ||
           (instruction.opcode == Opcode::imnmx &&
            (instruction[mod::part] == Part::low || instruction[mod::part] == Part::middle));
}

inline bool writes_flags(const Instruction& instruction) {
    return instruction[mod::sets_flags] && instruction.opcode != Opcode::nop;
}

}  // namespace tepui::hw::nvidia
