#include "sim/reference/sampler.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "util/arithmetic.h"

namespace tepui::sim {
namespace {

constexpr int border = -1;

// Which axis of a direction gives s and t on each face, and with what sign: OpenGL 4.6, table 8.19.
struct FaceAxes {
    int s, s_sign, t, t_sign;
};
constexpr FaceAxes face_axes[6] = {{2, -1, 1, -1}, {2, 1, 1, -1}, {0, 1, 2, 1},
                                   {0, 1, 2, -1},  {0, 1, 1, -1}, {0, -1, 1, -1}};

float signed_axis(const Vector3& vector, int axis, int sign) { return sign < 0 ? -vector[axis] : vector[axis]; }

int wrap_index(Wrap wrap, int index, int size) {
    if (index >= 0 && index < size) return index;
    const int mirrored = index < 0 ? -1 - index : index;
    switch (wrap) {
    case Wrap::repeat: return (index % size + size) % size;
    case Wrap::mirror: return std::min(mirrored % (2 * size), 2 * size - 1 - mirrored % (2 * size));
    case Wrap::clamp_to_edge: return std::clamp(index, 0, size - 1);
    case Wrap::mirror_once_to_edge: return std::min(mirrored, size - 1);
    case Wrap::mirror_once_to_border: return mirrored < size ? mirrored : border;
    default: return border;
    }
}

// The two texels of one axis, and the weight of the second.
struct Taps {
    std::array<int, 2> index{};
    float weight = 0;
};

// One level of an image, as one lookup sees it.
class Level {
public:
    Level(const Image& image, const Sampler& sampler, const Lookup& lookup, uint32_t level, Filter filter)
        : image_(image),
          sampler_(sampler),
          lookup_(lookup),
          level_(level),
          seamless_(image.cube && sampler.seamless_cube && filter == Filter::linear) {
        for (uint32_t axis = 0; axis < image.dimensions; ++axis) taps_[axis] = find_taps(axis, filter);
    }

    Texel filtered() const {
        if (taps_[0].weight == 0 && taps_[1].weight == 0 && taps_[2].weight == 0) return corner(0);
        Color sum{};
        for (unsigned which = 0; which < 1U << image_.dimensions; ++which) {
            float weight = 1;
            for (unsigned axis = 0; axis < 3; ++axis)
                weight *= which >> axis & 1 ? taps_[axis].weight : 1 - taps_[axis].weight;
            if (weight != 0) accumulate(sum, corner(which), weight);
        }
        return std::bit_cast<Texel>(sum);
    }

    // Bit i of `which` takes the second texel of axis i.
    Texel corner(unsigned which) const {
        const int x = taps_[0].index[which & 1], y = taps_[1].index[which >> 1 & 1], z = taps_[2].index[which >> 2];
        if (seamless_) return cube_texel(x, y);
        if (x == border || y == border || z == border) return compared(sampler_.border);
        return compared(image_.texel(level_, x, y, image_.dimensions == 3 ? z : lookup_.layer));
    }

    static void accumulate(Color& sum, const Texel& texel, float weight) {
        for (int i = 0; i < 4; ++i) sum[i] += as_float(texel[i]) * weight;
    }

private:
    int size(unsigned axis) const { return static_cast<int>(minify(image_.size[axis], level_)); }

    Taps find_taps(unsigned axis, Filter filter) const {
        const int texels = size(axis);
        Wrap wrap = image_.cube && sampler_.seamless_cube ? Wrap::clamp_to_edge : sampler_.wrap[axis];
        double u =
            lookup_.position[axis] * (sampler_.normalized ? static_cast<double>(texels) : 1.0) + lookup_.offset[axis];
        u = std::isnan(u) ? 0 : std::clamp(u, -0x1p29, 0x1p29);
        if (wrap == Wrap::mirror_once_to_half_border || wrap == Wrap::clamp_to_half_border) {
            const bool mirror = wrap == Wrap::mirror_once_to_half_border;
            u = std::clamp<double>(mirror ? std::abs(u) : u, 0, texels);
            if (filter == Filter::nearest) wrap = Wrap::clamp_to_edge;
        }
        if (filter == Filter::nearest) {
            // As a float, so that a coordinate which stands for a texel's edge finds that edge.
            const int index = wrap_index(wrap, static_cast<int>(std::floor(static_cast<float>(u))), texels);
            return {{index, index}};
        }
        const int64_t fixed = std::llrint((u - 0.5) * 256);
        const auto first = static_cast<int>(fixed >> 8);
        const float weight = static_cast<float>(fixed & 255) / 256;
        if (seamless_) return {{std::clamp(first, -1, texels), std::clamp(first + 1, -1, texels)}, weight};
        return {{wrap_index(wrap, first, texels), wrap_index(wrap, first + 1, texels)}, weight};
    }

    Texel compared(const Texel& texel) const {
        if (!lookup_.reference) return texel;
        const uint32_t result = as_bits(passes(sampler_.compare, *lookup_.reference, as_float(texel[0])) ? 1 : 0);
        return {result, result, result, result};
    }

    // One step beyond an edge lies on the next face. Beyond a corner, the three texels that meet there are averaged.
    Texel cube_texel(int x, int y) const {
        const int last = size(0) - 1, inside_x = std::clamp(x, 0, last), inside_y = std::clamp(y, 0, last);
        if (x == inside_x && y == inside_y) return compared(image_.texel(level_, x, y, lookup_.layer));
        if (x != inside_x && y != inside_y) {
            if (image_.integer) return cube_texel(inside_x, inside_y);
            Color sum{};
            for (const Texel& texel :
                 {cube_texel(inside_x, inside_y), cube_texel(x, inside_y), cube_texel(inside_x, y)})
                accumulate(sum, texel, 1.0F / 3);
            return std::bit_cast<Texel>(sum);
        }
        const uint32_t face = lookup_.layer % 6;
        const FaceAxes& axes = face_axes[face];
        Vector3 direction;
        direction[face / 2] = static_cast<float>(face % 2 ? -size(0) : size(0));
        direction[axes.s] = static_cast<float>(axes.s_sign * (2 * x - last));
        direction[axes.t] = static_cast<float>(axes.t_sign * (2 * y - last));
        const CubePoint point = project_onto_cube(direction);
        const auto index = [&](float position) {
            return std::min(static_cast<int>(position * static_cast<float>(size(0))), last);
        };
        return compared(image_.texel(level_, index(point.s), index(point.t), lookup_.layer - face + point.face));
    }

    const Image& image_;
    const Sampler& sampler_;
    const Lookup& lookup_;
    uint32_t level_;
    bool seamless_;
    std::array<Taps, 3> taps_;
};

// With 8 bits of fraction. fmin and fmax turn a NaN into a bound.
float clamped_lod(const Sampler& sampler, float lod) {
    return std::rint(std::fmin(std::fmax(lod + sampler.lod_bias, sampler.min_lod), sampler.max_lod) * 256) / 256;
}

}  // namespace

float level_of_detail(const Image& image, const Sampler& sampler, const Vector3& ddx, const Vector3& ddy) {
    float along_x = 0, along_y = 0;
    for (uint32_t axis = 0; axis < image.dimensions; ++axis) {
        const float scale = sampler.normalized ? static_cast<float>(minify(image.size[axis], image.first_level)) : 1;
        along_x += ddx[axis] * scale * ddx[axis] * scale;
        along_y += ddy[axis] * scale * ddy[axis] * scale;
    }
    return std::log2(std::max(along_x, along_y)) / 2;
}

float accessed_level(const Image& image, const Sampler& sampler, float lod) {
    if (sampler.mip_filter == MipFilter::none || image.last_level <= image.first_level) return 0;
    const float level =
        std::clamp(clamped_lod(sampler, lod), 0.0F, static_cast<float>(image.last_level - image.first_level));
    return sampler.mip_filter == MipFilter::linear && !image.integer ? level : std::ceil(level + 0.5F) - 1;
}

Texel sample(const Image& image, const Sampler& sampler, const Lookup& lookup) {
    const Filter filter = image.integer                          ? Filter::nearest
                          : clamped_lod(sampler, lookup.lod) > 0 ? sampler.min_filter
                                                                 : sampler.mag_filter;
    const float level = accessed_level(image, sampler, lookup.lod), share = level - std::floor(level);
    const uint32_t lower = image.first_level + static_cast<uint32_t>(level);
    const Texel first = Level(image, sampler, lookup, lower, filter).filtered();
    if (share == 0) return first;
    Color sum{};
    Level::accumulate(sum, first, 1 - share);
    Level::accumulate(sum, Level(image, sampler, lookup, lower + 1, filter).filtered(), share);
    return std::bit_cast<Texel>(sum);
}

std::array<Texel, 4> gather(const Image& image, const Sampler& sampler, const Lookup& lookup) {
    const Level level(image, sampler, lookup, image.first_level, Filter::linear);
    return {level.corner(0b10), level.corner(0b11), level.corner(0b01), level.corner(0b00)};
}

CubePoint project_onto_cube(const Vector3& direction) {
    const float x = std::abs(direction[0]), y = std::abs(direction[1]), z = std::abs(direction[2]);
    const uint32_t major = z >= x && z >= y ? 2 : y >= x ? 1 : 0, face = 2 * major + (direction[major] < 0);
    const FaceAxes& axes = face_axes[face];
    const float length = 2 * std::abs(direction[major]);
    return {face, signed_axis(direction, axes.s, axes.s_sign) / length + 0.5F,
            signed_axis(direction, axes.t, axes.t_sign) / length + 0.5F};
}

Vector3 project_derivative(const Vector3& direction, const Vector3& derivative) {
    const CubePoint point = project_onto_cube(direction);
    const FaceAxes& axes = face_axes[point.face];
    const auto major = static_cast<int>(point.face / 2);
    const float length = std::abs(direction[major]), growth = signed_axis(derivative, major, point.face % 2 ? -1 : 1);
    return {(signed_axis(derivative, axes.s, axes.s_sign) / 2 - (point.s - 0.5F) * growth) / length,
            (signed_axis(derivative, axes.t, axes.t_sign) / 2 - (point.t - 0.5F) * growth) / length, 0};
}

}  // namespace tepui::sim
