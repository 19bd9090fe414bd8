// The geometry of cube maps.
#pragma once

#include "compiler/ir/expression.h"

namespace tepui::cpu {

using Vector = std::array<ir::Float, 3>;

// Where a direction meets the cube.
class CubePoint {
public:
    explicit CubePoint(const Vector& direction);

    ir::Int face;
    Vector coordinates;  // two, from 0 to 1

    // How the coordinates change with the direction.
    Vector derivative(const Vector& change) const;

private:
    Vector to_face(const Vector& vector) const;

    ir::Bool x_major_, z_major_;
    ir::UInt sign_;
    Vector projected_;  // two coordinates from -1 to 1, and the reciprocal of the major axis
};

struct CubeTexel {
    ir::Int face, x, y;
};

// The texel that lies just across an edge of `face`. `axis` (0 for x) is the one that leaves it, at its `high` or low
// end, and `along` is the index on the other axis.
CubeTexel cross_edge(ir::Int face, uint32_t axis, ir::Bool high, ir::Int along, ir::Int size);

}  // namespace tepui::cpu
