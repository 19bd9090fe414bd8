// The tessellation primitive generator of OpenGL 4.6, section 11.2.2.
#pragma once

#include <array>
#include <vector>

#include "sim/reference/assembly.h"

namespace tepui::sim {

enum class Domain : uint8_t { quads, triangles, isolines };
enum class Spacing : uint8_t { equal, fractional_odd, fractional_even };

struct Patch {
    Domain domain = Domain::quads;
    Spacing spacing = Spacing::equal;
    bool points = false, clockwise = false;
    std::array<float, 4> outer{};
    std::array<float, 2> inner{};
};

struct Tessellation {
    std::vector<std::array<float, 2>> coordinates;  // u and v, multiples of 2^-16
    std::vector<Primitive> primitives;
};

Tessellation tessellate(const Patch& patch);

}  // namespace tepui::sim
