#pragma once

#include <array>
#include <cstddef>

namespace tepui::gl::legacy {

using Vec3 = std::array<float, 3>;
using Vec4 = std::array<float, 4>;

// Column by column, as GL stores them.
struct Matrix {
    std::array<float, 16> elements{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

    static Matrix translation(const Vec3& by);
    static Matrix scaling(const Vec3& by);
    static Matrix rotation(float degrees, const Vec3& axis);

    float& at(size_t row, size_t column) { return elements[4 * column + row]; }
    float at(size_t row, size_t column) const { return elements[4 * column + row]; }
    Vec4 row(size_t i) const { return {at(i, 0), at(i, 1), at(i, 2), at(i, 3)}; }

    Matrix transposed() const;
    // The identity, if it is singular.
    Matrix inverse() const;

    bool operator==(const Matrix&) const = default;
};

Matrix operator*(const Matrix& a, const Matrix& b);
Vec4 operator*(const Matrix& matrix, const Vec4& column);

float dot(const Vec4& a, const Vec4& b);
// Zero stays zero.
Vec3 normalized(const Vec3& vector);
// The plane that holds the transformed points of `plane`.
Vec4 transform_plane(const Matrix& matrix, const Vec4& plane);
// To [0, 1].
Vec4 saturated(Vec4 color);

}  // namespace tepui::gl::legacy
