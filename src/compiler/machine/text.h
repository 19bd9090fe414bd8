// The machine IR as text, for tests and debugging.
//
//     b0: -> b1, b2                            successors in both graphs; or `logical -> b1 linear -> b1, b2`
//         %1:s2@s0, %2:v1@v0 = start           @ fixes a register; after allocation, # says which was chosen
//         %3:v1 = v_add_f32 %2{neg}, 1.5 [clamp, omod:2]
//         %4:v1{tied:2} = v_mac_f32 %3, ext:4, undef:v1, s2@exec, after %1 [reads:shared]
//     b1 [depth:1]: -> b3
//
// A result may also be {early}, {prefers:N} or wish for a register, as in %5:s2#vcc. A constant that is not four
// bytes gives its size: 1:2. Predecessors are in the order of the blocks. A first block needs no label, and a
// comment starts with a semicolon.
#pragma once

#include <string>

#include "compiler/machine/program.h"
#include "util/result.h"

namespace tepui::machine {

std::string to_string(const Program& program);
std::string to_string(const Program& program, const Instr& instr);

// Values keep their numbers. The program is not validated.
Result<Program> parse_program(const Target& target, std::string_view text);

}  // namespace tepui::machine
