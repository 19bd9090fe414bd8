// The units of one stage, joined: what they declare at global scope is one set of variables and functions.
#pragma once

#include <unordered_map>

#include "compiler/glsl/unit.h"
#include "compiler/ir/module.h"

namespace tepui::glsl {

struct Global {
    ir::Symbol symbol;  // with every array sized but a storage block's last; it refers to the units and to the arena
    Builtin builtin = Builtin::none;
    bool initialized = false, constant_initializer = false;
};

struct Definition {
    const Signature* signature = nullptr;
    uint32_t unit = 0;
};

struct JoinedStage {
    Arena arena;
    std::vector<const Unit*> units;
    StageLayout layout;
    ir::PerVertex per_vertex_in, per_vertex_out;
    std::vector<Global> globals;
    std::vector<std::vector<uint32_t>> global_of;  // for each unit, which of the above each of its globals is
    std::unordered_multimap<std::string_view, Definition> functions;  // only if there are several units
    Definition main;
    std::vector<Definition> subroutines;  // by index, with gaps if the shaders give indices

    // Of a function that a unit only declares; the signature is null if no other defines it.
    Definition find_definition(const Signature& declaration) const;
};

Result<JoinedStage> join(std::vector<const Unit*> units);

uint32_t vertices_in(ir::Primitive primitive);

}  // namespace tepui::glsl
