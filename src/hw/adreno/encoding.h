// Instructions to machine words and back.
#pragma once

#include <cstdint>
#include <optional>

#include "hw/adreno/instruction.h"
#include "util/result.h"

namespace tepui::hw::adreno {

// Fails, naming the instruction and the field, on anything that the word cannot hold.
Result<uint64_t> encode(const Instruction& instruction, Generation generation);

// Nothing if the word is no instruction of this generation. Bits that the hardware ignores are dropped.
std::optional<Instruction> decode(uint64_t word, Generation generation);

// Programs are fetched in groups of this many instructions, and padded with nops to fill the last.
constexpr unsigned program_alignment(Generation generation) { return generation == Generation::a3xx ? 4 : 16; }

}  // namespace tepui::hw::adreno
