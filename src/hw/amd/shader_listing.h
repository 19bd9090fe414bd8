// A captured shader as text, with the descriptors that it reads.
#pragma once

#include <map>

#include "hw/amd/instruction.h"
#include "hw/capture/decoder.h"

namespace tepui::hw::amd {

using KnownScalars = std::map<Reg, uint32_t>;

// Up to the s_endpgm that no branch passes.
std::vector<uint32_t> read_shader(const Submission& submission, uint64_t address);

// One line a descriptor, for a shader that starts with these user SGPRs. Only the shader knows where its driver keeps
// them, so this follows its scalar moves and loads from top to bottom. One that is found by a variable is missed.
std::vector<std::string> find_descriptors(const Submission& submission, std::span<const uint32_t> code,
                                          KnownScalars scalars);

}  // namespace tepui::hw::amd
