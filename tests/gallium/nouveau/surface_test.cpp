// The expected numbers follow from Mesa 25.0's nvc0_miptree.c.
#include "gallium/drivers/nouveau/surface.h"

#include <gtest/gtest.h>

namespace tepui::nouveau {
namespace {

std::vector<uint64_t> offsets(const pipe::TextureDesc& desc) {
    const Surface surface = lay_out(desc);
    std::vector<uint64_t> result;
    for (size_t i = 0; i < desc.levels; ++i) result.push_back(surface.levels[i].offset);
    return result;
}

TEST(NouveauSurface, PadsEachLayerToABlockOfTheFirstLevel) {
    const pipe::TextureDesc desc{.format = Format::rgba8_unorm, .width = 100, .height = 100, .depth = 3, .levels = 7};
    EXPECT_EQ(offsets(desc), (std::vector<uint64_t>{0, 57344, 73728, 77824, 78848, 79360, 79872}));
    EXPECT_EQ(lay_out(desc).layer_stride, 81920U);
    EXPECT_EQ(lay_out(desc).size, 245760U);
}

TEST(NouveauSurface, KeepsTheSlicesOfALevelTogether) {
    const pipe::TextureDesc desc{ir::Dimension::d3, Format::rgba8_unorm, 20, 40, 10, 3};
    EXPECT_EQ(offsets(desc), (std::vector<uint64_t>{0, 131072, 147456}));
    EXPECT_EQ(lay_out(desc).levels[0].block_height, 2U);
    EXPECT_EQ(lay_out(desc).levels[0].block_depth, 4U);
}

TEST(NouveauSurface, CountsSamplesAsTexels) {
    EXPECT_EQ(lay_out({.format = Format::d24_unorm_s8_uint, .width = 33, .height = 17, .samples = 4}).size, 20480U);
}

}  // namespace
}  // namespace tepui::nouveau
