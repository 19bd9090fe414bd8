// A target with the awkward parts of the real ones: aligned scalars with special registers, vectors with parts of
// dwords, and half registers that alias the low full ones.
#pragma once

#include "compiler/machine/program.h"

namespace tepui::machine::toy {

enum : uint8_t { scalar, vector, full, half };
enum : Opcode { alu = pseudo::count, add, salu, constant, load, store, out, branch };

constexpr Reg scc = 200, vcc = 208, exec = 216;

inline constexpr File files[] = {
    {.name = "s", .bytes = 224, .first_special = 200, .widest_move = 8, .temporary = 196},
    {.name = "v", .bytes = 256},
    {.name = "r", .bytes = 256, .round_robin = true},
};
inline constexpr Kind kinds[] = {
    {.name = "s", .file = 0, .linear = true, .max_alignment = 16},
    {.name = "v", .file = 1, .sub_dword = true},
    {.name = "r", .file = 2},
    {.name = "h", .file = 2, .min_alignment = 2, .max_alignment = 2, .reach = 128},
};
inline constexpr OpInfo ops[] = {
    {.name = "alu", .properties = property::masked, .latency = 3},
    {.name = "add", .properties = property::masked | property::commutative},
    {.name = "salu"},
    {.name = "constant", .properties = property::rematerializable},
    {.name = "load", .properties = property::masked, .reads = 1, .latency = 20},
    {.name = "store", .properties = property::masked, .writes = 1},
    {.name = "out", .properties = property::side_effects},
    {.name = "branch", .properties = property::terminator},
};
inline constexpr Field fields[] = {{"salt", 0, 32}, {"bytewise", 64}};
inline constexpr Field modifiers[] = {{"neg", 0}, {"select", 1, 3}};
inline constexpr Field block_flags[] = {{"uniform", 0}};
inline constexpr std::string_view memory_classes[] = {"global", "shared"};
inline constexpr NamedReg named_regs[] = {{"scc", 0, scc}, {"vcc", 0, vcc}, {"exec", 0, exec}};
inline constexpr const Field &salt = fields[0], &bytewise = fields[1];

inline Access access(const Instr& instr, bool is_def, unsigned index) {
    const uint8_t bytes = is_def ? instr.defs[index].type.bytes : instr.operands[index].type.bytes;
    return instr.get(bytewise) != 0 ? Access{bytes, bytes} : Access{4, 4};
}

inline constexpr Target target{files,       kinds,          ops,        fields,        modifiers,
                               block_flags, memory_classes, named_regs, named_regs[2], access};

}  // namespace tepui::machine::toy
