// The arithmetic of triangle set-up, for one triangle (int32_t, float, double) or a vector of them. Both must give the
// same bits, or clipping a triangle would change the pixels that remain.
#pragma once

#include "gallium/drivers/cpu/scene.h"

namespace tepui::cpu {

// A vertex in the window. The weights are those of the application's second and third vertex.
template <class I, class F>
struct WindowVertexOf {
    I x, y;  // subpixels
    F depth, inverse_w;
    F weight[2];
};

template <class I, class F, class D>
struct TriangleMath {
    using Vertex = WindowVertexOf<I, F>;
    using Edges = EdgesOf<I>;
    using Record = PrimitiveOf<I, F>;

    template <class To, class From>
    [[gnu::always_inline]] static To convert(From from) {
        if constexpr (std::is_arithmetic_v<From>) {
            return static_cast<To>(from);
        } else {
            return __builtin_convertvector(from, To);
        }
    }
    template <class T>
    [[gnu::always_inline]] static T least(T a, T b) {
        return a < b ? a : b;
    }
    template <class T>
    [[gnu::always_inline]] static T greatest(T a, T b) {
        return a > b ? a : b;
    }
    [[gnu::always_inline]] static F magnitude(F a) { return greatest(a, -a); }

    // Twice the signed area, in subpixels. Its products are exact, so its sign is too.
    [[gnu::always_inline]] static F area(const Vertex* v) {
        return convert<F>(convert<D>(v[1].x - v[0].x) * convert<D>(v[2].y - v[0].y) -
                          convert<D>(v[2].x - v[0].x) * convert<D>(v[1].y - v[0].y));
    }

    // Sets the bounds to the pixels with a sample in the triangle's box. The result is negative if there is none.
    [[gnu::always_inline]] static I bound(Edges& out, const Vertex* v, const Bounds& within, bool multisample) {
        const int32_t first_sample = multisample ? subpixels / 8 : subpixels / 2;
        const auto from = [&](I a, I b, I c, int32_t limit) __attribute__((always_inline)) {
            return greatest((least(least(a, b), c) + (first_sample - 1)) >> subpixel_bits, I{} + limit);
        };
        const auto to = [&](I a, I b, I c, int32_t limit) __attribute__((always_inline)) {
            return least((greatest(greatest(a, b), c) - (first_sample + 1)) >> subpixel_bits, I{} + limit);
        };
        const I left = from(v[0].x, v[1].x, v[2].x, within.left);
        const I bottom = from(v[0].y, v[1].y, v[2].y, within.bottom);
        const I right = to(v[0].x, v[1].x, v[2].x, within.right);
        const I top = to(v[0].y, v[1].y, v[2].y, within.top);
        out.low = left | bottom << 16;
        out.high = right | top << 16;
        return (right - left) | (top - bottom);
    }

    [[gnu::always_inline]] static void set_edges(Edges& out, const Vertex* v, F signed_area) {
        const auto clockwise = signed_area < 0;
        out.x[0] = v[0].x;
        out.y[0] = v[0].y;
        out.x[1] = clockwise ? v[2].x : v[1].x;
        out.y[1] = clockwise ? v[2].y : v[1].y;
        out.x[2] = clockwise ? v[1].x : v[2].x;
        out.y[2] = clockwise ? v[1].y : v[2].y;
    }

    // How far each pixel moves the shares of the second and the third vertex.
    struct Gradients {
        F dx[2], dy[2];

        [[gnu::always_inline]] PlaneOf<F> plane(F v0, F v1, F v2) const {
            return {v0, (v1 - v0) * dx[0] + (v2 - v0) * dx[1], (v1 - v0) * dy[0] + (v2 - v0) * dy[1]};
        }
    };

    [[gnu::always_inline]] static Gradients gradients(const Vertex* v, F signed_area) {
        const F scale = static_cast<float>(subpixels) / signed_area;
        return {{convert<F>(v[2].y - v[0].y) * scale, convert<F>(v[0].y - v[1].y) * scale},
                {convert<F>(v[0].x - v[2].x) * scale, convert<F>(v[1].x - v[0].x) * scale}};
    }

    [[gnu::always_inline]] static void set_planes(Record& out, const Vertex* v, const Gradients& by) {
        out.origin_x = convert<F>(v[0].x) * (1.0F / subpixels);
        out.origin_y = convert<F>(v[0].y) * (1.0F / subpixels);
        out.depth = by.plane(v[0].depth, v[1].depth, v[2].depth);
        out.inverse_w = by.plane(v[0].inverse_w, v[1].inverse_w, v[2].inverse_w);
        for (int i = 0; i < 2; ++i) {
            out.weight[i] = by.plane(v[0].weight[i] * v[0].inverse_w, v[1].weight[i] * v[1].inverse_w,
                                     v[2].weight[i] * v[2].inverse_w);
        }
    }

    // OpenGL 3.3, section 3.6.4.
    [[gnu::always_inline]] static F depth_offset(const PlaneOf<F>& depth, const Vertex* v, const RasterState& raster) {
        F resolution = F{} + raster.depth_resolution;
        if (raster.depth_resolution == 0) {
            const F farthest = greatest(greatest(magnitude(v[0].depth), magnitude(v[1].depth)), magnitude(v[2].depth));
            resolution = __builtin_bit_cast(F, __builtin_bit_cast(I, farthest) & 0x7f800000) * 0x1p-23F;
        }
        return greatest(magnitude(depth.dx), magnitude(depth.dy)) * raster.state.offset_factor +
               resolution * raster.state.offset_units;
    }
};

}  // namespace tepui::cpu
