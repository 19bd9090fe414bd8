#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <map>
#include <random>

#include "sim/reference/assembly.h"
#include "sim/reference/raster.h"
#include "sim/reference/sampler.h"
#include "sim/reference/tessellate.h"

namespace tepui::sim {
namespace {

Color floats(const Texel& texel) { return std::bit_cast<Color>(texel); }

TEST(Texel, EveryHalfSurvivesARoundTrip) {
    for (uint32_t half = 0; half <= 0xffff; ++half) {
        if (std::isnan(half_to_float(half))) continue;
        ASSERT_EQ(float_to_half(half_to_float(half)), half);
    }
    EXPECT_EQ(half_to_float(1), 0x1p-24F);
    EXPECT_EQ(float_to_half(1 + 0x1p-11F), 0x3c00);  // a tie goes to even
    EXPECT_EQ(float_to_half(1 + 0x3p-11F), 0x3c02);
    EXPECT_EQ(float_to_half(1e6F), 0x7c00);
    EXPECT_EQ(float_to_half(1e6F, true), 0x7bff);
}

TEST(Texel, ABlockIsDecodedWhateverBitsItsFormatNames) {
    const std::array<uint32_t, 2> red{0xf800, 0};
    const Texel texel = decode({{8, 8, 8, 8}, Number::unorm, Packing::bc1}, std::as_bytes(std::span(red)).data());
    EXPECT_EQ(texel, (Texel{as_bits(1), 0, 0, as_bits(1)}));
}

TEST(Texel, PacksAndUnpacks) {
    const struct {
        TexelFormat format;
        Color color;
        uint32_t bits;
    } cases[] = {
        {{{5, 6, 5}}, {1, 0, 1, 1}, 0xf81f},
        {{{8, 8}, Number::snorm}, {-1, 1, 0, 1}, 0x7f81},
        {{{11, 11, 10}, Number::floating}, {1, 2, 0.5F, 1}, 0x702003c0},
        {{{}, Number::floating, Packing::shared_exponent}, {1, 0.5F, 0, 1}, 0x80010100},
        {{{10, 10, 10, 2}, Number::sscaled}, {-512, 511, 0, -1}, 0xc007fe00},
    };
    for (const auto& [format, color, bits] : cases) {
        uint32_t packed = 0;
        encode(format, std::bit_cast<Texel>(color), reinterpret_cast<std::byte*>(&packed));
        EXPECT_EQ(packed, bits);
        EXPECT_EQ(floats(decode(format, reinterpret_cast<const std::byte*>(&bits))), color);
    }
}

// Red is x + 10 y + 100 layer + 1000 level.
struct Numbered : Image {
    Texel texel(uint32_t level, uint32_t x, uint32_t y, uint32_t z) const override {
        return {as_bits(static_cast<float>(x + 10 * y + 100 * z + 1000 * level))};
    }
    Numbered() {
        size = {4, 4, 1};
        last_level = 2;
    }
};

TEST(Sampler, WrapsFiltersAndChoosesLevels) {
    const auto red = [](Wrap wrap, float s, float lod = 0) {
        const Sampler sampler{Filter::linear, Filter::linear, MipFilter::linear, {wrap, Wrap::clamp_to_edge}};
        return floats(sample(Numbered(), sampler, {.position = {s, 0}, .lod = lod}))[0];
    };
    EXPECT_EQ(red(Wrap::repeat, 0), 1.5F);
    EXPECT_EQ(red(Wrap::mirror, 1.375F), 2);
    EXPECT_EQ(red(Wrap::clamp_to_edge, 9), 3);
    EXPECT_EQ(red(Wrap::clamp_to_border, 9), 0);
    EXPECT_EQ(red(Wrap::clamp_to_half_border, 9), 1.5F);
    EXPECT_EQ(red(Wrap::mirror_once_to_edge, -0.375F), 1);
    EXPECT_EQ(red(Wrap::clamp_to_edge, 0, 1.25F), 1250);
    EXPECT_EQ(level_of_detail(Numbered(), {}, {1, 0}, {0, 0.25F}), 2);
}

TEST(Sampler, GathersAcrossTheEdgeOfACube) {
    Numbered cube;
    cube.cube = true;
    // The left edge of +x meets the right edge of +z.
    const auto texels = gather(cube, {}, {.position = {0, 0.5F}});
    EXPECT_EQ(floats({texels[0][0], texels[1][0], texels[2][0], texels[3][0]}), (Color{423, 20, 10, 413}));
}

TEST(Assembly, KeepsTheWindingAndPlacesTheProvokingVertex) {
    const auto second = [](Topology topology, bool provoking_first) {
        std::vector<Primitive> primitives;
        assemble(topology, 10, 8, provoking_first, primitives);
        return std::vector(primitives[1].vertices.begin(), primitives[1].vertices.begin() + primitives[1].count);
    };
    using Vertices = std::vector<uint32_t>;
    EXPECT_EQ(second(Topology::triangle_strip, false), (Vertices{12, 11, 13}));
    EXPECT_EQ(second(Topology::triangle_strip, true), (Vertices{11, 13, 12}));
    EXPECT_EQ(second(Topology::triangle_fan, true), (Vertices{12, 13, 10}));
    EXPECT_EQ(second(Topology::polygon, false), (Vertices{12, 13, 10}));
    EXPECT_EQ(second(Topology::triangle_strip_adjacency, false), (Vertices{14, 10, 12, 15, 16, 17}));
}

// A target of 16 by 16 that counts how often each pixel is drawn.
struct Canvas : QuadSink {
    void shade(const Interpolants& interpolants, std::span<const Quad> quads) override {
        last = interpolants;
        for (const Quad& quad : quads)
            for (int i = 0; i < 4; ++i)
                if (quad.coverage[i]) ++hits[{quad.x + i % 2, quad.y + i / 2}];
    }
    void draw(std::initializer_list<Vertex> vertices) { Rasterizer(state, *this).draw(vertices); }

    RasterState state{.scale = {8, 8, 0.5F}, .translate = {8, 8, 0.5F}, .right = 16, .bottom = 16};
    std::map<std::pair<int, int>, int> hits;
    Interpolants last;
};

TEST(Rasterizer, AFanDrawsEachPixelOnce) {
    std::mt19937 random(1);
    for (int round = 0; round < 50; ++round) {
        const auto on_grid = [&] { return static_cast<float>(random() % 31) / 16 - 0.9375F; };
        const Vertex middle{{on_grid(), on_grid(), 0, 1}};
        const float far = round % 2 ? 1 : 1e9F;
        const Vertex corners[] = {{{-far, -far, 0, 1}}, {{far, -far, 0, 1}}, {{far, far, 0, 1}}, {{-far, far, 0, 1}}};
        Canvas canvas;
        for (int i = 0; i < 4; ++i) canvas.draw({middle, corners[i], corners[(i + 1) % 4]});
        ASSERT_EQ(canvas.hits.size(), 256);
        for (const auto& [pixel, count] : canvas.hits) ASSERT_EQ(count, 1);
    }
}

TEST(Rasterizer, WeightsAreOfTheVerticesBeforeClipping) {
    Canvas canvas;
    canvas.draw({{{-1, -1, 0, 1}}, {{3, -3, 9, 3}}, {{-1, 1, 0, 1}}});
    EXPECT_LT(canvas.hits.size(), 100);
    EXPECT_NEAR(canvas.last.linear(4, 0)[1], 0.25, 1e-3);
    EXPECT_NEAR(canvas.last.perspective(4, 0)[1], 0.1, 1e-3);
}

TEST(Rasterizer, ALineHasItsFirstPixelAndNotItsLast) {
    const Vertex left{{-0.9375F, 0.0625F, 0, 1}}, right{{-0.4375F, 0.0625F, 0, 1}};
    Canvas forward, backward;
    forward.draw({left, right});
    backward.state.stipple_pattern = 0b0101;
    backward.draw({right, left});
    EXPECT_EQ(forward.hits, (decltype(forward.hits){{{0, 8}, 1}, {{1, 8}, 1}, {{2, 8}, 1}, {{3, 8}, 1}}));
    EXPECT_EQ(backward.hits, (decltype(forward.hits){{{4, 8}, 1}, {{2, 8}, 1}}));
}

TEST(Tessellate, TrianglesCoverTheDomainOnceAndTurnOneWay) {
    for (const Domain domain : {Domain::quads, Domain::triangles}) {
        for (const Spacing spacing : {Spacing::equal, Spacing::fractional_odd, Spacing::fractional_even}) {
            for (const float level : {1.0F, 2.0F, 3.5F, 8.0F}) {
                const auto [at, triangles] =
                    tessellate({domain, spacing, false, false, {1, level, level, 1}, {level, level}});
                double area = 0;
                for (const Primitive& triangle : triangles) {
                    const auto a = at[triangle.vertices[0]], b = at[triangle.vertices[1]], c = at[triangle.vertices[2]];
                    area += std::abs((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])) / 2;
                    EXPECT_GE((b[0] - a[0]) * (c[1] - a[1]), (c[0] - a[0]) * (b[1] - a[1]));
                }
                EXPECT_NEAR(area, domain == Domain::quads ? 1 : 0.5, 1e-4);
            }
        }
    }
}

TEST(Tessellate, CountsAreTheSpecifications) {
    EXPECT_EQ(tessellate({.outer = {4, 4, 4, 4}, .inner = {4, 4}}).primitives.size(), 32U);
    EXPECT_EQ(
        tessellate({.domain = Domain::triangles, .points = true, .outer = {3, 3, 3}, .inner = {3}}).primitives.size(),
        12U);
    EXPECT_EQ(tessellate({.domain = Domain::isolines, .outer = {3, 5}}).primitives.size(), 15U);
    EXPECT_TRUE(tessellate({.outer = {4, 0, 4, 4}}).primitives.empty());
}

}  // namespace
}  // namespace tepui::sim
