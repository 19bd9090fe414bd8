// The expected numbers are what AMD's addrlib, as Mesa 25.0 has it, gives for Renoir.
#include "gallium/drivers/radeonsi/surface.h"

#include <gtest/gtest.h>

namespace tepui::radeonsi {
namespace {

using enum hw::amd::SwizzleMode;
using enum ir::Dimension;

struct KnownPlane {
    hw::amd::SwizzleMode mode;
    ir::Dimension dimension;
    std::array<uint32_t, 3> extent;
    uint8_t levels, samples;
    uint32_t texel_bytes, epitch;
    uint64_t size;
};

constexpr KnownPlane known_planes[] = {
    {d_4kb_x, d2, {26, 70, 2}, 4, 1, 2, 127, 49152},
    {d_4kb_x, d2, {31, 83, 24}, 1, 4, 2, 31, 589824},
    {d_4kb_x, d2, {44, 206, 2}, 5, 1, 8, 127, 425984},
    {d_4kb_x, d2, {64, 44, 30}, 7, 1, 1, 127, 245760},
    {d_4kb_x, d3, {216, 234, 21}, 6, 1, 2, 383, 4128768},
    {d_4kb_x, d3, {27, 39, 6}, 6, 1, 1, 63, 24576},
    {d_4kb_x, d3, {38, 128, 77}, 4, 1, 1, 127, 1261568},
    {d_64kb_x, d2, {472, 668, 3}, 5, 1, 1, 767, 1769472},
    {d_64kb_x, d2, {53, 910, 8}, 1, 4, 16, 63, 30408704},
    {d_64kb_x, d2, {557, 947, 3}, 9, 1, 4, 1023, 12582912},
    {d_64kb_x, d2, {728, 49, 2}, 6, 1, 4, 383, 2359296},
    {d_64kb_x, d3, {196, 120, 23}, 8, 1, 4, 255, 6029312},
    {d_64kb_x, d3, {3067, 3342, 19}, 12, 1, 8, 4607, 2375811072},
    {d_64kb_x, d3, {510, 522, 43}, 7, 1, 1, 767, 25362432},
    {linear, d2, {2304, 170, 5}, 12, 1, 8, 345, 31887360},
    {linear, d2, {24, 82, 1}, 7, 1, 2, 165, 42496},
    {linear, d2, {332, 23, 2}, 7, 1, 8, 47, 270336},
    {linear, d3, {104, 449, 4}, 8, 1, 16, 899, 6451200},
    {linear, d3, {1523, 54, 29}, 5, 1, 2, 105, 9443328},
    {linear, d3, {283, 35, 49}, 4, 1, 16, 66, 15128064},
    {z_4kb_x, d2, {218, 52, 26}, 4, 1, 8, 95, 4472832},
    {z_4kb_x, d2, {36, 109, 3}, 5, 1, 4, 95, 147456},
    {z_4kb_x, d2, {492, 180, 8}, 1, 4, 4, 495, 12189696},
    {z_4kb_x, d2, {549, 201, 2}, 7, 1, 2, 351, 811008},
    {z_4kb_x, d3, {1458, 1344, 44}, 6, 1, 16, 2015, 2260500480},
    {z_4kb_x, d3, {49, 150, 16}, 8, 1, 4, 87, 901120},
    {z_4kb_x, d3, {98, 26, 2}, 4, 1, 1, 63, 114688},
    {z_64kb_x, d2, {35, 238, 3}, 8, 1, 4, 255, 786432},
    {z_64kb_x, d2, {3533, 32, 24}, 12, 1, 1, 767, 66060288},
    {z_64kb_x, d2, {52, 1280, 13}, 1, 4, 2, 127, 17039360},
    {z_64kb_x, d2, {924, 34, 8}, 7, 1, 1, 767, 6291456},
    {z_64kb_x, d3, {121, 31, 1}, 4, 1, 8, 63, 1048576},
    {z_64kb_x, d3, {264, 102, 2}, 9, 1, 16, 175, 12255232},
    {z_64kb_x, d3, {557, 1278, 141}, 11, 1, 16, 847, 2500853760},
};

TEST(Surface, PlanesAreAsAddrlibHasThem) {
    for (const KnownPlane& known : known_planes) {
        const auto [width, height, depth] = known.extent;
        const Plane plane = lay_out_plane({known.dimension, {}, width, height, depth, known.levels, known.samples},
                                          known.texel_bytes, known.mode);
        EXPECT_EQ(plane.epitch, known.epitch) << "row " << &known - known_planes;
        EXPECT_EQ(plane.size, known.size) << "row " << &known - known_planes;
    }
}

TEST(Surface, TheModeSuitsTheTexture) {
    const auto mode_of = [](const pipe::TextureDesc& desc) { return lay_out(desc).main.mode; };
    EXPECT_EQ(mode_of({d1, Format::rgba8_unorm, 1000}), linear);
    EXPECT_EQ(mode_of({d1, Format::d16_unorm, 1000}), z_4kb_x);
    EXPECT_EQ(mode_of({d2, Format::rgba8_unorm, 16, 16}), d_4kb_x);
    EXPECT_EQ(mode_of({d2, Format::rgba8_unorm, 1920, 1080}), d_64kb_x);
    EXPECT_EQ(mode_of({d2, Format::d32_float, 1920, 1080}), z_64kb_x);
    EXPECT_EQ(mode_of({d3, Format::rgba8_unorm, 128, 128, 128}), d_64kb_x);
    EXPECT_EQ(mode_of({d3, Format::rgba8_unorm, 128, 128, 128, 8}), z_64kb_x);
}

TEST(Surface, StencilFollowsDepthInItsMode) {
    const Surface surface = lay_out({d2, Format::d32_float_s8x24_uint, 256, 256});
    EXPECT_EQ(surface.stencil.mode, z_64kb_x);
    EXPECT_EQ(surface.stencil.offset, 4U << 16);
    EXPECT_EQ(surface.size, 5U << 16);
}

}  // namespace
}  // namespace tepui::radeonsi
