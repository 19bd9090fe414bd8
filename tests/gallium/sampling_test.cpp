// Generated sampling code, against the specification's formulas.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "format/pack.h"
#include "gallium/drivers/cpu/gutters.h"
#include "gallium/drivers/cpu/lower/sample.h"
#include "gallium/drivers/cpu/lower/texel_access.h"
#include "gallium/drivers/cpu/resource.h"
#include "lanes.h"

namespace tepui::test {
namespace {

using ir::Dimension;
using ir::Op;
using pipe::Filter;
using pipe::MipFilter;
using pipe::Wrap;

constexpr Wrap wraps[] = {Wrap::repeat,          Wrap::mirrored_repeat, Wrap::clamp_to_edge,
                          Wrap::clamp_to_border, Wrap::clamp,           Wrap::mirror_clamp_to_edge};

// A row is three coordinates, a level, and three offsets.
class Sampling : public testing::Test {
protected:
    // Red is random, and the other channels are one.
    void bind(const pipe::TextureDesc& desc) {
        texture = std::make_shared<cpu::Texture>(desc);
        bindings.textures[0] = {.texture = texture, .format = desc.format, .levels = desc.levels, .layers = desc.depth};
        sampler.border = {0, bits(1), bits(1), bits(1)};
        for (uint32_t l = 0; l < desc.levels; ++l) {
            const cpu::Level& level = texture->level(l);
            for (uint32_t i = 0; i < level.width * level.height * level.depth; ++i)
                set(texture->texel(l, i % level.width, i / level.width % level.height, i / level.width / level.height),
                    uniform(0, 1));
            texture->gutters()->note_write(l, 0, level.depth);
        }
    }
    void set(std::byte* texel, float red) const {
        pack_color(format_info(texture->desc().format), {bits(red), bits(1), bits(1), bits(1)}, texel);
    }
    float uniform(float low, float high) { return std::uniform_real_distribution(low, high)(random); }

    std::vector<std::array<uint32_t, 4>> run(Op op, const std::vector<Row>& rows, bool offset = false) {
        const cpu::BindingKey key({.textures = 1}, bindings);
        cpu::ViewDescriptor descriptor;
        key.fill_table(bindings, reinterpret_cast<std::byte*>(&descriptor));
        return run_lanes(rows, &descriptor, [&](ir::Address table, const RowValues& in) {
            ir::TextureOperands operands{.coordinates = {in[0], in[1], in[2]}, .level = in[3]};
            if (offset) operands.offset = {in[4], in[5], in[6]};
            const cpu::View view(key.texture(0), {.dimension = texture->desc().dimension}, table, 0);
            return op == Op::fetch ? cpu::load_texel(view, operands, Op::read)
                                   : cpu::sample_texture(view, ir::Stage::fragment, op, operands);
        });
    }

    // -1 for the border.
    static int wrap(Wrap mode, int i, int size, bool linear) {
        const auto mirror = [](int a) { return a >= 0 ? a : -1 - a; };
        if (mode == Wrap::repeat) return (i % size + size) % size;
        if (mode == Wrap::mirrored_repeat) return size - 1 - mirror(wrap(Wrap::repeat, i, 2 * size, linear) - size);
        if (mode == Wrap::mirror_clamp_to_edge) return std::min(mirror(i), size - 1);
        if (mode == Wrap::clamp_to_edge || (mode == Wrap::clamp && !linear)) return std::clamp(i, 0, size - 1);
        return i >= 0 && i < size ? i : -1;
    }

    double red(uint32_t level, std::array<int, 3> at) const {
        if (std::ranges::count(at, -1) != 0) return 0;
        return real(unpack_color(format_info(texture->desc().format), texture->texel(level, at[0], at[1], at[2]))[0]);
    }

    double filter(const Row& row, uint32_t level, bool linear) const {
        const uint32_t axes = ir::TextureAccess{.dimension = texture->desc().dimension}.axes();
        const cpu::Level& extent = texture->level(level);
        const std::array size{int(extent.width), int(extent.height), int(extent.depth)};
        double sum = 0;
        for (uint32_t corner = 0; corner < (linear ? 1U << axes : 1); ++corner) {
            std::array<int, 3> at{};
            double weight = 1;
            for (uint32_t i = 0; i < axes; ++i) {
                const double s = sampler.wrap[i] == Wrap::clamp ? std::clamp(real(row[i]), 0.0F, 1.0F) : real(row[i]);
                const double u = s * size[i] + static_cast<int32_t>(row[4 + i]) - (linear ? 0.5 : 0);
                const int second = corner >> i & 1;
                if (linear) weight *= second ? u - std::floor(u) : 1 - (u - std::floor(u));
                at[i] = wrap(sampler.wrap[i], static_cast<int>(std::floor(u)) + second, size[i], linear);
            }
            sum += weight * red(level, at);
        }
        return sum;
    }

    double expected(const Row& row) const {
        const bool linear = (real(row[3]) > 0 ? sampler.min_filter : sampler.mag_filter) == Filter::linear;
        const double lod =
            sampler.mip_filter == MipFilter::none ? 0 : std::clamp<double>(real(row[3]), 0, texture->desc().levels - 1);
        if (sampler.mip_filter == MipFilter::nearest) return filter(row, std::lround(lod), linear);
        return std::lerp(filter(row, std::floor(lod), linear), filter(row, std::ceil(lod), linear),
                         lod - std::floor(lod));
    }

    void choose_sampler() {
        sampler.min_filter = static_cast<Filter>(random() % 2);
        sampler.mag_filter = static_cast<Filter>(random() % 2);
        sampler.mip_filter = static_cast<MipFilter>(random() % 3);
        for (Wrap& mode : sampler.wrap) mode = wraps[random() % 6];
    }

    std::mt19937 random{3};
    std::shared_ptr<cpu::Texture> texture;
    pipe::Bindings bindings;
    pipe::Sampler& sampler = bindings.samplers[0];
};

TEST_F(Sampling, FiltersAndWrapsAsSpecified) {
    const pipe::TextureDesc textures[] = {
        {Dimension::d2, Format::rgba8_unorm, 37, 20, 1, 6}, {Dimension::d2, Format::r8_unorm, 16, 16, 1, 5},
        {Dimension::d2, Format::b5g6r5_unorm, 5, 9, 1, 2},  {Dimension::d2, Format::bgra8_srgb, 8, 3, 1, 4},
        {Dimension::d1, Format::rgba16_float, 7, 1, 1, 3},  {Dimension::d3, Format::rgba32_float, 5, 4, 6, 3},
    };
    for (int round = 0; round < 300; ++round) {
        bind(textures[round % 6]);
        choose_sampler();
        const bool offset = round % 5 == 0 && std::ranges::count(sampler.wrap, Wrap::clamp) == 0;
        // Scattered points, then blocks of close ones.
        std::vector<Row> rows(128);
        for (size_t row = 0; row < rows.size(); ++row) {
            const bool close = row >= 32 && row % 16 != 0;
            for (size_t i = 0; i < 4; ++i)
                rows[row][i] = bits(close ? real(rows[row / 16 * 16][i]) + uniform(-0.06F, 0.06F)
                                          : uniform(-1.5F, i < 3 ? 2.5F : 4));
            for (size_t i = 4; i < 7 && offset; ++i) rows[row][i] = random() % 16 - 8;
        }
        const auto colors = run(Op::sample_level, rows, offset);
        for (size_t row = 0; row < rows.size(); ++row) {
            ASSERT_NEAR(real(colors[row][0]), expected(rows[row]), 3.0 / 512) << "round " << round << ", row " << row;
            ASSERT_EQ(real(colors[row][3]), 1) << "round " << round;
        }
    }
}

TEST_F(Sampling, PicturesAtTheirOwnSizeAreExact) {
    bind({Dimension::d2, Format::bgra8_unorm, 21, 13});
    for (int round = 0; round < 60; ++round) {
        choose_sampler();
        std::ranges::replace(sampler.wrap, Wrap::clamp, Wrap::repeat);
        std::vector<Row> rows;
        for (int block = 0; block < 16; ++block) {
            const int left = static_cast<int>(random() % 30) - 6, top = static_cast<int>(random() % 20) - 3;
            for (int lane = 0; lane < 16; ++lane) {
                const int x = left + lane % 4, y = top + (block % 2 ? lane : -lane) / 4;
                rows.push_back({bits((x + 0.5F) / 21), bits((y + 0.5F) / 13)});
            }
        }
        const auto colors = run(Op::sample_level, rows);
        for (size_t row = 0; row < rows.size(); ++row)
            ASSERT_NEAR(real(colors[row][0]), filter(rows[row], 0, false), 1e-6)
                << "round " << round << ", row " << row;
    }
}

TEST_F(Sampling, AnyCoordinateStaysInsideTheTexture) {
    const float odd[] = {NAN, -NAN, INFINITY, -INFINITY, 1e30F, -1e30F, 0x1p31F, -1e-30F, 0, 1};
    std::vector<Row> rows(256);
    for (Row& row : rows)
        for (size_t i = 0; i < 7; ++i) row[i] = i < 4 ? bits(odd[random() % 10]) : random();
    for (int round = 0; round < 120; ++round) {
        const Dimension dimension = std::array{Dimension::d2, Dimension::d3, Dimension::cube}[round % 3];
        bind({dimension, Format::rgba8_unorm, 6, 6, dimension == Dimension::d2 ? 1U : 6U, 3});
        choose_sampler();
        sampler.seamless_cube = round % 2;
        sampler.max_anisotropy = round % 5 ? 1 : 16;
        for (const auto& color : run(Op::sample_bias, rows, dimension != Dimension::cube && round % 2))
            ASSERT_EQ(real(color[1]), 1) << "round " << round;
    }
}

TEST_F(Sampling, DerivativesChooseTheLevel) {
    bind({Dimension::d2, Format::r32_float, 64, 64, 1, 7});
    sampler = {.mip_filter = MipFilter::linear, .lod_bias = 0.25F};
    for (const float step : {0.5F, 1.0F, 3.0F, 11.0F}) {
        std::vector<Row> rows(16);
        for (uint32_t lane = 0; lane < 16; ++lane) {
            const uint32_t x = lane % 4, y = lane / 4;
            rows[lane] = {bits((0.3F + x * step) / 64), bits((0.3F + y * step / 2) / 64), 0,
                          bits(std::log2(step) + 0.25F)};
        }
        const auto colors = run(Op::sample, rows);
        for (size_t lane = 0; lane < 16; ++lane)
            EXPECT_NEAR(real(colors[lane][0]), expected(rows[lane]), 0.008) << step;
    }
}

TEST_F(Sampling, SeamlessCubesAreContinuousAtEdgesAndCorners) {
    bind({Dimension::cube, Format::rgba8_unorm, 4, 4, 6});
    sampler.min_filter = sampler.mag_filter = Filter::linear;
    std::vector<Row> rows;
    for (int i = 0; i < 600; ++i) {
        const float a = random() % 2 ? 1 : -1, b = random() % 2 ? 1 : -1, along = uniform(-1, 1);
        for (const float nudge : {0.9999F, 1.0001F}) {
            Row& row = rows.emplace_back();
            row[i % 3] = bits(a * nudge), row[(i + 1) % 3] = bits(b), row[(i + 2) % 3] = bits(along);
        }
    }
    const auto colors = run(Op::sample_level, rows);
    for (size_t i = 0; i < rows.size(); i += 2) ASSERT_NEAR(real(colors[i][0]), real(colors[i + 1][0]), 8e-3) << i;
}

TEST_F(Sampling, GatherGoesCounterClockwiseFromTheUpperLeft) {
    bind({Dimension::d2, Format::r32_float, 4, 4});
    sampler.wrap = {Wrap::repeat, Wrap::mirrored_repeat};
    const auto texels = run(Op::gather, {{bits(0), bits(-0.25F)}})[0];
    const std::array<int, 3> expected[] = {{3, 0}, {0, 0}, {0, 1}, {3, 1}};
    for (size_t i = 0; i < 4; ++i) EXPECT_EQ(real(texels[i]), red(0, expected[i])) << i;
}

TEST_F(Sampling, FetchesOutOfRangeAreZero) {
    bind({Dimension::d2, Format::rg32_float, 8, 4, 1, 2});
    const auto texels = run(Op::fetch, {{3, 1, 0, 1}, {4, 1, 0, 1}, {0, ~0U, 0, 0}, {0, 0, 0, 2}, {1U << 29, 0, 0, 0}});
    EXPECT_EQ(real(texels[0][0]), red(1, {3, 1}));
    for (size_t i = 1; i < texels.size(); ++i) EXPECT_EQ(texels[i][1], 0U) << i;
}

// The rows of lanes that are not active are read too, at the first lane's column, which a smaller level may not have.
TEST_F(Sampling, FetchesFromSeveralLevelsDoNotReadRows) {
    bind({Dimension::d2, Format::rgba8_unorm, 64, 64, 1, 7});
    const cpu::BindingKey key({.textures = 1}, bindings);
    for (const bool constant : {true, false}) {
        ir::Function function;
        ir::Builder builder(function);
        const ir::Value lane = builder.emit(Op::lane_index)[0];
        const cpu::View view(key.texture(0), {.dimension = Dimension::d2}, {builder, builder.emit(Op::arguments)[0]},
                             0);
        cpu::load_texel(view, {.coordinates = {lane, lane}, .level = constant ? builder.constant(2) : lane}, Op::read);
        EXPECT_EQ(std::ranges::count(function.instrs, Op::read_rows, &ir::Instr::op), constant ? 1 : 0);
    }
}

TEST_F(Sampling, KeysIgnoreWhatDoesNotChangeTheCode) {
    bind({Dimension::d2, Format::rgba8_unorm, 8, 8});
    const cpu::BindingKey before({.textures = 1}, bindings);
    bind({Dimension::d2, Format::rgba8_unorm, 5, 3});
    sampler.mip_filter = MipFilter::linear, sampler.wrap[2] = Wrap::repeat, sampler.lod_bias = 2;
    bindings.samplers[1].mag_filter = Filter::linear;
    EXPECT_TRUE(cpu::BindingKey({.textures = 1}, bindings) == before);
    sampler.mag_filter = Filter::linear;
    EXPECT_FALSE(cpu::BindingKey({.textures = 1}, bindings) == before);
}

}  // namespace
}  // namespace tepui::test
