#include "gallium/drivers/cpu/lower/cube.h"

namespace tepui::cpu {
namespace {

using namespace ir;

// Faces are +x, -x, +y, -y, +z and -z, and their numbers name directions too: these are where s and t grow on each.
constexpr std::array<std::array<uint32_t, 2>, 6> face_axes{{{5, 3}, {4, 3}, {0, 4}, {0, 5}, {0, 3}, {1, 3}}};

enum : uint32_t { enters_by_y = 1, enters_high = 2, reverses = 4 };

// Four bits for each face.
struct Crossings {
    uint32_t faces = 0, flags = 0;
};

constexpr Crossings crossings(uint32_t axis, bool high) {
    Crossings table;
    for (uint32_t face = 0; face < 6; ++face) {
        const uint32_t next = face_axes[face][axis] ^ (high ? 0 : 1);
        const uint32_t entered = face_axes[next][0] / 2 == face / 2 ? 0 : 1;
        const uint32_t flags = entered * enters_by_y + (face_axes[next][entered] == face) * enters_high +
                               (face_axes[next][1 - entered] != face_axes[face][1 - axis]) * reverses;
        table.faces |= next << 4 * face;
        table.flags |= flags << 4 * face;
    }
    return table;
}

}  // namespace

CubePoint::CubePoint(const Vector& direction) {
    const auto [x, y, z] = direction;
    z_major_ = abs(z) >= max(abs(x), abs(y));
    x_major_ = (abs(x) > abs(y)) & !z_major_;
    sign_ = select(z_major_, z, select(x_major_, x, y)).as<UInt>() & 0x80000000U;
    face = select(z_major_, 4, select(x_major_, Int(*x.builder, 0), 2)) + (sign_ >> 31U).as<Int>();

    const Vector local = to_face(direction);
    projected_[2] = 1.0F / local[2];
    for (size_t i = 0; i < 2; ++i) {
        projected_[i] = local[i] * projected_[2];
        coordinates[i] = fma(projected_[i], 0.5F, 0.5F);
    }
}

Vector CubePoint::to_face(const Vector& vector) const {
    const auto [x, y, z] = vector;
    const auto outward = [&](Float value) { return (value.as<UInt>() ^ sign_).as<Float>(); };
    return {select(z_major_, outward(x), select(x_major_, -outward(z), x)), select(x_major_ | z_major_, -y, outward(z)),
            outward(select(z_major_, z, select(x_major_, x, y)))};
}

Vector CubePoint::derivative(const Vector& change) const {
    const Vector local = to_face(change);
    Vector result;
    for (size_t i = 0; i < 2; ++i) result[i] = (local[i] - projected_[i] * local[2]) * (projected_[2] * 0.5F);
    return result;
}

CubeTexel cross_edge(Int face, uint32_t axis, Bool high, Int along, Int size) {
    const Crossings low_end = crossings(axis, false), high_end = crossings(axis, true);
    const auto look_up = [&](uint32_t Crossings::* table) {
        return select(high, UInt(*face.builder, high_end.*table), low_end.*table) >> (face << 2).as<UInt>();
    };
    const auto has = [&](uint32_t flag) { return (look_up(&Crossings::flags) & flag) != 0U; };
    const Int across = select(has(enters_high), size - 1, 0);
    along = select(has(reverses), size - 1 - along, along);
    return {(look_up(&Crossings::faces) & 7U).as<Int>(), select(has(enters_by_y), along, across),
            select(has(enters_by_y), across, along)};
}

}  // namespace tepui::cpu
