// Mesa reaches tiled surfaces only through the GPU, so it cannot reveal a wrong layout. These numbers can.
#include "sim/adreno/surface.h"

#include <gtest/gtest.h>

namespace tepui::sim::adreno {
namespace {

using namespace hw::adreno;
using Offsets = std::vector<uint64_t>;

Offsets level_offsets(TextureDescriptor texture, uint32_t levels) {
    Offsets offsets;
    for (uint32_t level = 0; level < levels; ++level)
        offsets.push_back(Surface::of(texture, level, {}).shape().address);
    return offsets;
}

// As the vendor's driver has them, from Mesa 26.1's src/freedreno/fdl/fd6_layout_test.c.
TEST(AdrenoSurface, LevelsLieWhereTheVendorPutsThem) {
    EXPECT_EQ(level_offsets({.format = DataFormat::unorm_8_8_8_8,
                             .width = 385,
                             .height = 128,
                             .pitch_align = 2,
                             .pitch = 1792,
                             .type = TextureType::two_d,
                             .depth = 1},
                            7),
              (Offsets{0, 229376, 294912, 311296, 315392, 317440, 318464}));
    EXPECT_EQ(level_offsets({.tile_mode = TileMode::tiled,
                             .format = DataFormat::unorm_8,
                             .width = 129,
                             .height = 1,
                             .pitch_align = 1,
                             .pitch = 256,
                             .type = TextureType::two_d,
                             .depth = 1},
                            7),
              (Offsets{0, 8192, 12288, 16384, 20480, 20608, 20736}));
    EXPECT_EQ(level_offsets({.tile_mode = TileMode::tiled,
                             .format = DataFormat::float_9_9_9_e5,
                             .width = 128,
                             .height = 128,
                             .pitch_align = 2,
                             .pitch = 512,
                             .type = TextureType::three_d,
                             .array_pitch = 65536,
                             .min_layer_size = 8192,
                             .depth = 32},
                            7),
              (Offsets{0, 2097152, 2359296, 2424832, 2457600, 2473984, 2482176}));
}

// Worked out from Mesa 26.1's src/freedreno/fdl/fd6_tiled_memcpy.cc.
TEST(AdrenoSurface, TilesInterleavePixelsAndScrambleBlocks) {
    const Surface surface({.tile_mode = TileMode::tiled, .pitch = 1024, .width = 256, .height = 32},
                          ElementFormat(DataFormat::unorm_8_8_8_8), {});
    constexpr uint32_t places[][3] = {{1, 0, 4},     {0, 1, 8},    {2, 0, 16},    {0, 2, 32},  {4, 0, 64},
                                      {16, 0, 1792}, {0, 4, 1536}, {32, 0, 2560}, {0, 8, 768}, {0, 16, 16384}};
    for (const auto [x, y, offset] : places) EXPECT_EQ(surface.offset(x, y), offset) << x << ", " << y;
}

}  // namespace
}  // namespace tepui::sim::adreno
