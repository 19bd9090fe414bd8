// What the allocator knows of a GPU beyond its machine::Target, which has the files, and the sizes, alignments and
// reach of their values. target.cpp describes Maxwell, and tesla.cpp Tesla.
#pragma once

#include "compiler/machine/program.h"

namespace tepui::nv50 {

using machine::Block;
using machine::Def;
using machine::Field;
using machine::Instr;
using machine::Operand;
using machine::Pressure;
using machine::Program;
using machine::Reg;
using machine::Type;
using machine::Value;

// An operand or result with this modifier must be in the register after that of the one before it. Until the allocator
// condenses such a run into one compound value, its parts are values like any other.
constexpr Field joined{"joined", 15};

// By value.
using Definitions = std::vector<Instr*>;
Definitions find_definitions(const Program& program);

// A copy of a constant, which is made again rather than spilled.
inline bool is_loaded_constant(const Instr& instr) {
    return instr.op == machine::pseudo::parallel_copy && instr.operands.size() == 1 && !instr.defs[0].fixed &&
           (instr.operands[0].is_constant() || instr.operands[0].is_external());
}

struct FileRules {
    static constexpr uint8_t local_memory = 0xff;

    uint8_t unit = 4;                  // the bytes of its smallest value. It has 256 units at most, and a value 8
    uint8_t spills_to = local_memory;  // or the kind to which a copy takes its values
};

struct RegisterRules {
    std::span<const FileRules> files;
    // Whether an instruction's first run of results overwrites its first run of operands. Null if none does.
    bool (*is_tied)(const Instr& instr) = nullptr;
    // The operand in whose register the first result has a better encoding, or Def::none.
    uint8_t (*preferred_operand)(const Instr& instr, const Definitions& definitions) = nullptr;
};

}  // namespace tepui::nv50
