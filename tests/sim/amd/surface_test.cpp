// Mesa reaches tiled surfaces only through the GPU, so it would render as well with a wrong tiling. The expected
// offsets are what AMD's addrlib, as Mesa 25.0 has it, gives for Renoir.
#include "sim/amd/surface.h"

#include <gtest/gtest.h>

#include "sim/amd/chip.h"

namespace tepui::sim::amd {
namespace {

using enum hw::amd::SwizzleMode;

struct KnownElement {
    SurfaceShape shape;
    uint32_t level;
    std::array<uint32_t, 4> position;  // x, y, z and sample
    uint64_t offset;
};

constexpr KnownElement known_elements[] = {
    {{0, d_4kb_x, false, 16, 8, 402, 258, 1, 1, 403}, 0, {5, 172, 1, 3}, 0x154f110},
    {{0, d_4kb_x, false, 8, 1, 133, 462, 1, 8, 255}, 2, {27, 80, 0, 0}, 0xa5b28},
    {{0, d_4kb_x, false, 8, 1, 1401, 100, 1, 8, 175}, 6, {3, 0, 1, 0}, 0x391228},
    {{0, d_4kb_x, true, 16, 1, 940, 1641, 4, 7, 1423}, 5, {20, 35, 0, 0}, 0x1a05230},
    {{0, d_4kb_x, true, 2, 1, 1458, 126, 2, 9, 191}, 1, {415, 47, 0, 0}, 0x793fe},
    {{0, d_64kb_x, false, 16, 1, 982, 166, 1, 5, 319}, 4, {53, 7, 3, 0}, 0x13aa0b0},
    {{0, d_64kb_x, false, 8, 1, 1870, 530, 1, 9, 895}, 1, {917, 25, 3, 0}, 0x3041c58},
    {{0, d_64kb_x, false, 8, 2, 822, 50, 1, 1, 831}, 0, {166, 40, 1, 0}, 0xf6660},
    {{0, d_64kb_x, true, 16, 1, 1799, 1120, 2, 9, 1727}, 8, {6, 2, 0, 0}, 0x2b122a0},
    {{0, d_64kb_x, true, 8, 1, 177, 2035, 1, 4, 511}, 1, {53, 800, 0, 0}, 0x326988},
    {{0, linear, false, 2, 1, 146, 459, 1, 8, 917}, 7, {0, 1, 0, 0}, 0x72600},
    {{0, linear, false, 4, 1, 48, 834, 1, 4, 1564}, 1, {10, 279, 4, 0}, 0x1ccd28},
    {{0, linear, true, 2, 1, 47, 148, 7, 6, 292}, 4, {1, 8, 0, 0}, 0x11e02},
    {{0, linear, true, 4, 1, 381, 612, 30, 9, 1224}, 1, {83, 13, 2, 0}, 0x48134c},
    {{0, s_4kb_x, false, 1, 2, 1318, 675, 1, 1, 1343}, 0, {760, 139, 5, 0}, 0x971bb8},
    {{0, s_4kb_x, false, 16, 1, 158, 2029, 1, 11, 239}, 9, {0, 1, 0, 0}, 0x58f510},
    {{0, s_4kb_x, false, 16, 1, 93, 63, 1, 4, 95}, 1, {7, 8, 0, 0}, 0x184c0},
    {{0, s_4kb_x, true, 8, 1, 1925, 431, 11, 6, 647}, 5, {32, 3, 0, 0}, 0x40b0030},
    {{0, s_4kb_x, true, 8, 1, 245, 249, 62, 8, 375}, 2, {21, 20, 0, 0}, 0x36f808},
    {{0, s_64kb, false, 1, 1, 247, 63, 1, 6, 511}, 2, {34, 9, 1, 0}, 0x34892},
    {{0, s_64kb, false, 16, 1, 1722, 79, 1, 6, 255}, 4, {91, 0, 5, 0}, 0x28028c0},
    {{0, s_64kb_x, false, 2, 8, 578, 361, 1, 1, 639}, 0, {99, 300, 0, 6}, 0x29f846},
    {{0, s_64kb_x, false, 4, 1, 115, 91, 1, 7, 255}, 2, {24, 2, 1, 0}, 0x34920},
    {{0, s_64kb_x, false, 4, 1, 226, 124, 1, 8, 255}, 7, {0, 0, 1, 0}, 0x70400},
    {{0, s_64kb_x, true, 16, 1, 419, 44, 11, 6, 79}, 1, {198, 0, 2, 0}, 0x5d1380},
    {{0, s_64kb_x, true, 8, 1, 102, 934, 12, 8, 191}, 7, {0, 5, 0, 0}, 0x10d4a10},
    {{0, z_4kb_x, false, 1, 1, 601, 47, 1, 7, 191}, 2, {140, 2, 1, 0}, 0x2f298},
    {{0, z_4kb_x, false, 4, 1, 48, 79, 1, 6, 95}, 5, {0, 1, 0, 0}, 0x8408},
    {{0, z_4kb_x, false, 4, 4, 63, 83, 1, 1, 63}, 0, {43, 48, 0, 1}, 0xe954},
    {{0, z_4kb_x, true, 1, 1, 50, 388, 1, 7, 95}, 6, {0, 5, 0, 0}, 0x7d902},
    {{0, z_4kb_x, true, 4, 1, 361, 80, 4, 8, 127}, 2, {4, 14, 0, 0}, 0xfd940},
    {{0, z_64kb_x, false, 2, 1, 191, 152, 1, 8, 511}, 2, {35, 22, 0, 0}, 0x14f5a},
    {{0, z_64kb_x, false, 2, 8, 1677, 261, 1, 1, 1727}, 0, {1552, 22, 3, 0}, 0x1ad3280},
    {{0, z_64kb_x, false, 4, 1, 64, 72, 1, 6, 127}, 5, {0, 1, 0, 0}, 0x608},
    {{0, z_64kb_x, true, 1, 1, 103, 702, 8, 8, 255}, 6, {0, 0, 0, 0}, 0x434000},
    {{0, z_64kb_x, true, 16, 1, 43, 127, 73, 3, 79}, 1, {5, 55, 33, 0}, 0x621a70},
};

TEST(Surface, ElementsLieWhereAddrlibHasThem) {
    for (const KnownElement& known : known_elements) {
        const auto [x, y, z, sample] = known.position;
        EXPECT_EQ(SurfaceLevel(chips[0].address_config(), known.shape, known.level).address(x, y, z, sample),
                  known.offset)
            << "row " << &known - known_elements;
    }
}

}  // namespace
}  // namespace tepui::sim::amd
