// Clipping, culling and rasterisation of one primitive at a time. Window y counts the rows of the target, and the
// centre of a pixel is at one half.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace tepui::sim {

struct Vertex {
    std::array<float, 4> position{};  // in clip space
    std::array<float, 8> distances{};
    float point_size = 1;
    bool edge = true;  // whether the edge that starts here is drawn, where a polygon becomes lines or points
};

enum class FillMode : uint8_t { point, line, fill };

struct DepthOffset {
    float scale = 0;  // times the greatest slope of depth across a pixel
    float units = 0;  // added as it is; with `float_depth`, times 2 ^ (the exponent of the greatest depth - 23)
    float clamp = 0;
    bool float_depth = false;
};

struct RasterState {
    struct Face {
        bool cull = false;
        FillMode fill = FillMode::fill;
        DepthOffset offset;
    };

    bool clip = true;  // if not, positions are taken as they are
    bool clip_near = true, clip_far = true;
    bool depth_from_zero = false;                    // the near plane is z = 0, not z = -w
    bool clip_points_by_center = false;              // against the viewport's sides too
    uint8_t clip_distances = 0, cull_distances = 0;  // masks of Vertex::distances

    bool divide_by_w = true;
    std::array<float, 3> scale{1, 1, 1}, translate{};

    // Whether a triangle faces front if (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0) is positive in the window.
    bool front_is_positive = true;
    Face front, back;
    DepthOffset point_and_line_offset;

    // Pixels of [left, right) by [top, bottom) alone are drawn. Nothing is clipped at the viewport's sides.
    int32_t left = 0, top = 0, right = 0, bottom = 0;
    bool owns_bottom_edge = false;  // a sample on a horizontal edge belongs to the shape with smaller y, not greater
    unsigned samples = 1;
    std::array<std::array<float, 2>, 16> sample_positions{{{0.5F, 0.5F}}};  // within the pixel

    float line_width = 1;
    bool rectangular_lines = false;  // else a parallelogram, whose ends lie along the minor axis
    uint16_t stipple_pattern = 0xffff, stipple_factor = 1;
};

// Pixels (x, y), (x + 1, y), (x, y + 1) and (x + 1, y + 1), with x and y even.
struct Quad {
    int32_t x, y;
    std::array<uint16_t, 4> coverage;  // masks of samples
};

// What varies across a piece of a primitive, at any point of the window.
struct Interpolants {
    struct Plane {
        double at_origin = 0, per_x = 0, per_y = 0;
        double operator()(double x, double y) const { return at_origin + per_x * x + per_y * y; }
    };
    // Of the vertices that were passed in, whatever clipping made of them.
    using Weights = std::array<float, 3>;

    Weights perspective(double x, double y) const {
        const double w = 1 / inverse_w(x, y);
        const auto second = static_cast<float>(over_w[0](x, y) * w), third = static_cast<float>(over_w[1](x, y) * w);
        return {1 - second - third, second, third};
    }
    Weights linear(double x, double y) const {
        const auto second = static_cast<float>(over_w[0](x, y) * w[0]),
                   third = static_cast<float>(over_w[1](x, y) * w[1]);
        return {1 - second - third, second, third};
    }

    Plane depth;  // with the offset, and not clamped
    Plane inverse_w;
    std::array<Plane, 2> point_coordinate;  // from 0 to 1 across a point, growing with x and y
    bool front_facing = true;
    FillMode shape = FillMode::fill;
    // Of the second and third vertex: the weight divided by w, and the vertex's own w.
    std::array<Plane, 2> over_w;
    std::array<double, 2> w{};
};

class QuadSink {
public:
    virtual ~QuadSink() = default;
    // Never with no quads, nor with one that covers nothing.
    virtual void shade(const Interpolants& interpolants, std::span<const Quad> quads) = 0;
};

struct Corner;

class Rasterizer {
public:
    Rasterizer(const RasterState& state, QuadSink& sink);
    ~Rasterizer();

    // A point, a line or a triangle. Returns whether any of it was left after clipping.
    bool draw(std::span<const Vertex> vertices);
    // GPUs' rectangles: three corners, and the fourth is opposite the one that shares a side with both others.
    void draw_rectangle(std::span<const Vertex, 3> vertices);
    void restart_stipple() { stipple_position_ = 0; }

private:
    using Point = std::array<double, 2>;

    void begin(std::span<const Vertex> vertices);
    void draw_polygon();
    void draw_point(const Corner& corner, double offset);
    void draw_line(const Corner& from, const Corner& to, double offset);
    // Finds the quads of a convex outline, which may go round either way.
    void cover(std::span<const Point> outline);
    void stipple(const Interpolants::Plane& distance);
    void flush();

    const RasterState& state_;
    QuadSink& sink_;
    std::span<const Vertex> vertices_;
    std::vector<Corner> corners_;
    Interpolants interpolants_;
    std::vector<Quad> quads_;
    double stipple_position_ = 0;
};

}  // namespace tepui::sim
