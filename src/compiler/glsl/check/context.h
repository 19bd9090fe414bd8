// The state of one compile, which the parser and the checks share.
#pragma once

#include <forward_list>
#include <unordered_map>
#include <vector>

#include "compiler/glsl/check/scopes.h"
#include "compiler/glsl/compile.h"
#include "compiler/glsl/text/diagnostics.h"
#include "compiler/glsl/tree_builder.h"

namespace tepui::glsl {

// An expression, and where a message about it should point.
struct Operand {
    const Expr* expr;
    Location at;

    const Type& type() const { return *expr->type; }
};

// What the generic types stand for in one overload of the library.
struct Instance {
    uint8_t rows = 1, columns = 1;
    ir::ScalarKind kind = ir::ScalarKind::floating;
};

struct Overload {
    Signature* signature;
    Location at;
    bool has_prototype = false;
    const Token* body = nullptr;  // of a built-in, which is parsed when it is first chosen
    Instance instance;
};

struct Overloads {
    std::vector<Overload> all;
    std::string text;  // these three for built-ins
    Source source{""};
    std::vector<Token> tokens;
};

struct BlockDefaults {
    ir::Packing packing = ir::Packing::shared;
    bool row_major = false;
};

struct Context {
    const Options& options;
    Unit& unit;
    Arena& scratch;  // for what the unit does not keep
    NameTable& names;
    Diagnostics& log;
    ExtensionSet warned;

    const Language& language = unit.language;
    Arena& arena = unit.arena;
    TreeBuilder build{unit};
    Scopes scopes{scratch};
    bool in_library = false;

    std::forward_list<Overloads> overloads;
    std::vector<const Signature*> callees;                        // of the function being parsed
    std::vector<Location> function_places;                        // one for each of Unit::functions
    std::vector<Operand> write_only_uses;                         // in this statement, and not yet seen to be written
    std::unordered_map<const Type*, uint32_t> implicit_lengths;   // of the unsized members of blocks
    std::unordered_map<const Type*, uint32_t> nested_members;     // of each structure, at all depths
    std::unordered_map<const Variable*, Location> output_writes;  // the first of each fragment output

    BlockDefaults uniform_defaults, buffer_defaults;
    std::vector<uint32_t> counter_offsets;  // the next of each binding
    uint32_t input_vertices = 0;            // that a geometry shader's layout or a sized input has fixed

    ir::Stage stage() const { return language.stage; }
    bool has(const Since& since) const { return in_library || language.has(since); }

    // An error, unless the dialect has it: "`what` needs GLSL 1.30".
    void require(Location at, const Since& since, std::string_view what);
    // "GLSL 1.30 or GL_EXT_texture_array"; empty if nothing that this shader could ask for has it.
    std::string ways_to_get(const Since& since) const;

    const Word& word(Name* name);
};

// The tree is constant to its readers, but the front end learns more of what it has made as it reads on.
template <class T>
T& editable(const T* made_here) {
    return const_cast<T&>(*made_here);
}

}  // namespace tepui::glsl
