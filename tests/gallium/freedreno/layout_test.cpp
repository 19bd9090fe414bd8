#include <gtest/gtest.h>

#include "gallium/drivers/freedreno/pass.h"

namespace tepui::freedreno {
namespace {

using Offsets = std::vector<uint64_t>;

Offsets level_offsets(const pipe::TextureDesc& desc, bool tiled) {
    const SurfaceLayout layout(desc, format_info(desc.format).bytes, tiled);
    Offsets offsets;
    for (uint32_t level = 0; level < desc.levels; ++level) offsets.push_back(layout.levels[level].offset);
    return offsets;
}

pipe::TextureDesc texture(Format format, uint32_t width, uint32_t height, uint32_t levels) {
    pipe::TextureDesc desc;
    desc.format = format;
    desc.width = width;
    desc.height = height;
    desc.levels = levels;
    return desc;
}

// As the vendor's driver has them, from Mesa 26.1's src/freedreno/fdl/fd6_layout_test.c.
TEST(FreedrenoLayout, LevelsLieWhereTheVendorPutsThem) {
    EXPECT_EQ(level_offsets(texture(Format::rgba8_unorm, 513, 32, 7), false),
              (Offsets{0, 73728, 94208, 100352, 102400, 102912, 103168}));
    EXPECT_EQ(level_offsets(texture(Format::r8_unorm, 129, 1, 7), true),
              (Offsets{0, 8192, 12288, 16384, 20480, 20608, 20736}));
}

Targets color_and_depth(uint32_t width, uint32_t height, uint32_t samples) {
    Targets targets;
    const Image image{.width = width, .height = height, .padded = true};
    targets.storage[0] = {nullptr, image, Format::rgba8_unorm, 1};
    targets.storage[1] = {nullptr, image, Format::d32_float, pipe::Aspects::depth};
    targets.plane_count = 2;
    targets.width = width;
    targets.height = height;
    targets.samples = samples;
    return targets;
}

TEST(FreedrenoBins, FitGmemAndPipesHoldEachOnce) {
    constexpr uint32_t gmem_size = 480 << 10;
    for (const uint32_t chip_id : {0x06010800, 0x06030001, 0x06050002}) {
        for (const auto& [width, height, samples] :
             {std::array<uint32_t, 3>{1, 1, 1}, {1920, 1080, 1}, {3840, 2160, 4}, {16384, 33, 1}}) {
            Targets targets = color_and_depth(width, height, samples);
            const std::optional<Bins> bins = plan_bins(targets, *find_chip(chip_id), gmem_size);
            ASSERT_TRUE(bins) << width;
            EXPECT_GE(bins->columns * bins->width, width);
            EXPECT_GE(bins->rows * bins->height, height);
            const uint32_t plane_size = bins->width * bins->height * samples * 4;
            EXPECT_GE(targets.storage[1].gmem_offset, plane_size);
            EXPECT_LE(targets.storage[1].gmem_offset + plane_size, gmem_size);

            std::vector<int> owners(bins->count());
            ASSERT_LE(bins->pipe_count(), max_pipes);
            for (uint32_t index = 0; index < bins->pipe_count(); ++index) {
                const auto [x, y, columns, rows] = bins->pipe(index);
                for (uint32_t bin = 0; bin < columns * rows; ++bin)
                    ++owners.at((y + bin / columns) * bins->columns + x + bin % columns);
            }
            EXPECT_EQ(owners, std::vector<int>(bins->count(), 1));
        }
    }
}

TEST(FreedrenoBins, NoneWhereAStoreWouldSpillOverTheFramebuffer) {
    Targets targets = color_and_depth(100, 100, 1);
    targets.width = 90;
    EXPECT_FALSE(plan_bins(targets, *find_chip(0x06030001), 1 << 20));
}

TEST(FreedrenoPass, IsTiledWhenThatSavesTripsToMemory) {
    const Targets targets = color_and_depth(100, 100, 1);
    constexpr PlaneActions cleared{.clear = 1, .store = true}, kept{.load = true, .store = true}, scratch{.clear = 1};
    EXPECT_TRUE(pays_to_tile(targets.planes(), std::array{cleared, cleared}));
    EXPECT_TRUE(pays_to_tile(targets.planes(), std::array{kept, scratch}));
    EXPECT_FALSE(pays_to_tile(targets.planes(), std::array{kept, cleared}));
    EXPECT_FALSE(pays_to_tile(targets.planes(), std::array{kept, kept}));
}

}  // namespace
}  // namespace tepui::freedreno
