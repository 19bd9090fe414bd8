// One stage of a program before linking: what a front end hands to the linker.
#pragma once

#include <vector>

#include "compiler/ir/program.h"
#include "compiler/ir/type.h"
#include "util/result.h"

namespace tepui::ir {

// A module lists only symbols of the first four.
enum class Storage : uint8_t { input, output, uniform, buffer, shared, global };

// A variable or a block that other stages or the API can see.
struct Symbol {
    std::string_view name;       // of a block, the instance name, which may be empty
    const Type* type = nullptr;  // a geometry shader's inputs lack their outermost array, that of the vertices
    Storage storage = Storage::uniform;
    Qualifiers qualifiers;
    bool builtin = false;
    bool used = false;      // the text refers to it, reachably or not
    bool assigned = false;  // the text writes it
    bool redeclared = false;
    std::span<const uint32_t> initializer;  // of a uniform, flattened
    // Set for a subroutine uniform, which belongs to one stage. Its scalars are indices into Module::subroutines.
    std::string_view subroutine_type;

    bool is_block() const { return type->without_arrays()->is_block(); }
    // What other stages know it by.
    std::string_view link_name() const { return is_block() ? type->without_arrays()->name : name; }
};

// "uniform block `Lights`"
std::string describe(const Symbol& symbol);

// Joins two declarations of one name, from shaders of one stage or, for uniforms and buffers, of any. `es_version` is
// zero on the desktop. `into` may come to refer to the other's type and initialiser, and to the arena.
Result<void> unify(Symbol& into, const Symbol& other, uint16_t es_version, Arena& arena);

// Whether an interface that does not say is interpolated as one that does.
constexpr Interpolation effective(Interpolation interpolation) {
    return interpolation == Interpolation::none ? Interpolation::smooth : interpolation;
}

// A part of a symbol: a scalar of its flattened value, where a sampler, an image or a counter is one scalar, or an
// element of an array of blocks.
struct Reference {
    uint32_t symbol = 0, part = 0;

    bool operator==(const Reference&) const = default;
    constexpr uint64_t pack() const { return uint64_t{symbol} << 32 | part; }
    static constexpr Reference unpack(uint64_t bits) {
        return {static_cast<uint32_t>(bits >> 32), static_cast<uint32_t>(bits)};
    }
};

// The uniform, a float, that turns gl_FragCoord upside down for a shader whose origin is the upper left corner.
constexpr std::string_view framebuffer_height_name = "gl_FramebufferHeightTEPUI";

// Constant arrays that a shader indexes at run time become built-in uniforms without a name, of at most this many words
// in all. They come on top of StageLimits::constant_components.
constexpr uint32_t max_table_words = 1024;

// How shaders treat the block gl_PerVertex on one side of a stage.
struct PerVertex {
    uint32_t members = 0;  // a mask of those in its redeclaration, by the front end's numbers; zero without one
    bool used = false;

    // All that use it must redeclare it alike, or none.
    bool agrees_with(PerVertex other) const {
        return members == other.members || (members == 0 && !used) || (other.members == 0 && !other.used);
    }
};

// A function that subroutine uniforms of these types may select.
struct Subroutine {
    std::string_view name;
    std::vector<std::string_view> types;
};
constexpr uint32_t max_subroutines = 256, max_subroutine_locations = 1024;  // of one stage

// Until it is linked, the shader's instructions name symbols, not slots and bindings:
//
//     inputs and outputs     the immediate is a Reference to a scalar
//     load_constant          the immediate is a symbol, and the offset is into its flattened value
//     all else               the entry indexes a table below; counters are at their offsets in a storage buffer
struct Module {
    Arena arena;  // holds the symbols' names, types and initialisers
    Shader shader;
    std::vector<Symbol> symbols;
    std::vector<Reference> textures, images, uniform_buffers, storage_buffers;
    std::vector<Subroutine> subroutines;

    uint16_t version = 110;  // the highest of the stage's shaders
    bool es = false;
    bool invariant_all = false;  // by the pragma
    PerVertex per_vertex_in, per_vertex_out;
};

}  // namespace tepui::ir
