// One compiled shader, with all that linking needs to know of it.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "compiler/glsl/language.h"
#include "compiler/glsl/tree.h"
#include "util/arena.h"

namespace tepui::glsl {

enum class DepthLayout : uint8_t { none, any, greater, less, unchanged };

// What the unit's layout qualifiers say of the whole stage.
struct StageLayout {
    std::optional<ir::Primitive> input_primitive, output_primitive;
    std::optional<uint32_t> max_vertices;
    std::optional<std::array<uint32_t, 3>> workgroup_size;
    bool origin_upper_left = false, pixel_center_integer = false;
    bool early_fragment_tests = false;
    DepthLayout depth = DepthLayout::none;
};

struct Unit {
    Arena arena;
    Language language;  // its extensions are all that were enabled at any point
    StageLayout layout;
    bool invariant_all = false;  // #pragma STDGL invariant(all)
    bool redeclares_per_vertex_in = false, redeclares_per_vertex_out = false;

    // Every variable at global scope in order of declaration, and the built-in ones that the text names. A const
    // variable is Mode::global and read_only; its uses are Constants.
    std::vector<const Variable*> globals;
    Block initializers;  // assign the Mode::global variables, before main

    // The shader's own, declared or defined. Recursion within the unit has been refused.
    std::vector<const Signature*> functions;
    const Signature* main = nullptr;  // if defined here
    uint32_t variable_count = 0;
};

}  // namespace tepui::glsl
