#include "gl/legacy/matrix.h"

#include <cmath>
#include <numbers>

namespace tepui::gl::legacy {

Matrix Matrix::translation(const Vec3& by) {
    Matrix result;
    for (size_t i = 0; i < 3; ++i) result.at(i, 3) = by[i];
    return result;
}

Matrix Matrix::scaling(const Vec3& by) {
    Matrix result;
    for (size_t i = 0; i < 3; ++i) result.at(i, i) = by[i];
    return result;
}

Matrix Matrix::rotation(float degrees, const Vec3& axis) {
    Matrix result;
    const Vec3 u = normalized(axis);
    if (u == Vec3{}) return result;
    const double angle = degrees * std::numbers::pi / 180, cosine = std::cos(angle), sine = std::sin(angle);
    for (size_t i = 0; i < 3; ++i) {
        const size_t j = (i + 1) % 3, k = (i + 2) % 3;
        const double shared = (1 - cosine) * u[i] * u[j];
        result.at(i, i) = static_cast<float>(cosine + (1 - cosine) * u[i] * u[i]);
        result.at(i, j) = static_cast<float>(shared - sine * u[k]);
        result.at(j, i) = static_cast<float>(shared + sine * u[k]);
    }
    return result;
}

Matrix Matrix::transposed() const {
    Matrix result;
    for (size_t i = 0; i < 16; ++i) result.elements[i] = at(i / 4, i % 4);
    return result;
}

// Gauss-Jordan elimination with partial pivoting.
Matrix Matrix::inverse() const {
    std::array<std::array<double, 8>, 4> rows{};
    for (size_t i = 0; i < 16; ++i) rows[i % 4][i / 4] = elements[i];
    for (size_t i = 0; i < 4; ++i) rows[i][4 + i] = 1;

    for (size_t column = 0; column < 4; ++column) {
        auto& pivot = rows[column];
        for (size_t i = column + 1; i < 4; ++i)
            if (std::abs(rows[i][column]) > std::abs(pivot[column])) pivot.swap(rows[i]);
        if (pivot[column] == 0) return {};
        const double scale = 1 / pivot[column];
        for (double& value : pivot) value *= scale;
        for (auto& other : rows) {
            const double factor = other[column];
            if (&other == &pivot || factor == 0) continue;
            for (size_t k = 0; k < 8; ++k) other[k] -= factor * pivot[k];
        }
    }
    Matrix result;
    for (size_t i = 0; i < 16; ++i) result.elements[i] = static_cast<float>(rows[i % 4][4 + i / 4]);
    return result;
}

Matrix operator*(const Matrix& a, const Matrix& b) {
    Matrix result;
    for (size_t column = 0; column < 4; ++column) {
        const Vec4 product = a * Vec4{b.at(0, column), b.at(1, column), b.at(2, column), b.at(3, column)};
        for (size_t i = 0; i < 4; ++i) result.at(i, column) = product[i];
    }
    return result;
}

Vec4 operator*(const Matrix& matrix, const Vec4& column) {
    Vec4 result;
    for (size_t i = 0; i < 4; ++i) result[i] = dot(matrix.row(i), column);
    return result;
}

float dot(const Vec4& a, const Vec4& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]; }

Vec3 normalized(const Vec3& vector) {
    const float length = std::hypot(vector[0], vector[1], vector[2]);
    return length > 0 ? Vec3{vector[0] / length, vector[1] / length, vector[2] / length} : Vec3{};
}

Vec4 transform_plane(const Matrix& matrix, const Vec4& plane) { return matrix.inverse().transposed() * plane; }

Vec4 saturated(Vec4 color) {
    for (float& value : color) value = value > 0 ? std::fmin(value, 1.0F) : 0;
    return color;
}

}  // namespace tepui::gl::legacy
