// Texels, colour output and vertex attributes as generated code, against the host's packing and plain arithmetic.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "format/pack.h"
#include "gallium/drivers/cpu/lower/color_output.h"
#include "gallium/drivers/cpu/lower/vertex_fetch.h"
#include "gallium/drivers/cpu/resource.h"
#include "lanes.h"
#include "util/arithmetic.h"

namespace tepui::test {
namespace {

using pipe::BlendFactor;
using pipe::BlendOp;

std::vector<Format> color_formats() {
    std::vector<Format> formats;
    for (const Format format : all<Format>)
        if (format_info(format).is_color() && !format_info(format).is_compressed()) formats.push_back(format);
    return formats;
}

// Rows of random texels, the first all ones and the second all zeros.
std::vector<Row> random_texels() {
    std::mt19937 random(1);
    std::vector<Row> rows(1024);
    for (Row& row : rows)
        for (uint32_t& word : row) word = random();
    rows[0].fill(~0U);
    rows[1].fill(0);
    return rows;
}

Rgba host_color(const FormatInfo& format, const uint32_t* words) {
    return unpack_color(format, reinterpret_cast<const std::byte*>(words));
}

aux::Words part(const RowValues& in, size_t first) { return {in[first], in[first + 1], in[first + 2], in[first + 3]}; }

TEST(TexelCode, UnpacksAsTheHostDoes) {
    const std::vector<Row> rows = random_texels();
    for (const Format format : color_formats()) {
        const FormatInfo& info = format_info(format);
        const auto colors =
            run_lanes(rows, nullptr, [&](auto, const RowValues& in) { return aux::unpack_color(info, part(in, 0)); });
        for (size_t row = 0; row < rows.size(); ++row) {
            const Rgba expected = host_color(info, rows[row].data());
            for (size_t i = 0; i < 4; ++i) {
                const float want = real(expected[i]), got = real(colors[row][i]);
                if (expected[i] == colors[row][i] || (!info.is_integer() && std::isnan(want) && std::isnan(got)))
                    continue;
                ASSERT_TRUE(!info.is_integer() && want != 0 && want != 1) << format_name(format) << " gives " << got;
                ASSERT_NEAR(got, want, std::abs(want) * (info.srgb ? 2e-4 : 2e-7)) << format_name(format);
            }
        }
    }
}

TEST(TexelCode, PackingUndoesUnpacking) {
    const std::vector<Row> rows = random_texels();
    for (const Format format : color_formats()) {
        const FormatInfo& info = format_info(format);
        if (info.layout != Layout::plain) continue;
        const auto texels = run_lanes(rows, nullptr, [&](auto, const RowValues& in) {
            return aux::pack_color(info, aux::unpack_color(info, part(in, 0)));
        });
        for (size_t row = 0; row < rows.size(); ++row) {
            const Rgba expected = host_color(info, rows[row].data()), got = host_color(info, texels[row].data());
            for (size_t i = 0; i < 4; ++i) {
                if (!info.is_integer() && std::isnan(real(expected[i])) && std::isnan(real(got[i]))) continue;
                ASSERT_EQ(got[i], expected[i]) << format_name(format) << " row " << row;
            }
        }
    }
}

TEST(TexelCode, PackingClamps) {
    const std::tuple<Format, Row, uint32_t> cases[] = {
        {Format::rgba8_unorm, {bits(-1), bits(2), bits(NAN), bits(0.5F)}, 0x8000ff00},
        {Format::rgba8_snorm, {bits(-2), bits(2), bits(0), bits(-0.5F)}, 0xc0007f81},
        {Format::rg16_sint, {static_cast<uint32_t>(-40000), 40000}, 0x7fff8000},
        {Format::rgb10a2_uint, {2000, 0, 0, 9}, 0xc00003ff},
        {Format::rg11b10_float, {bits(1e9F), bits(-1), bits(INFINITY)}, 0xf80007bf},
    };
    for (const auto& [format, color, expected] : cases) {
        const FormatInfo& info = format_info(format);
        const auto texels =
            run_lanes({color}, nullptr, [&](auto, const RowValues& in) { return aux::pack_color(info, part(in, 0)); });
        EXPECT_EQ(texels[0][0], expected) << format_name(format);
    }
}

using Color = std::array<float, 4>;
constexpr Color blend_constant{0.2F, 0.4F, 0.9F, 0.7F};

// A row is the colour, the second colour and the destination.
std::vector<std::array<uint32_t, 4>> run_output(Format format, const pipe::TargetBlend& blend,
                                                const std::vector<Row>& rows) {
    return run_lanes(rows, &blend_constant, [&](ir::Address constant, const RowValues& in) {
        return cpu::output_color({format, blend, part(in, 0), part(in, 4), constant}, [&] { return part(in, 8); });
    });
}

float expected_blend(const pipe::BlendEquation& equation, const Row& row, const Rgba& old, size_t i) {
    const float source = real(row[i]), destination = real(old[i]);
    const float saturate = i == 3 ? 1 : std::min(real(row[3]), 1 - real(old[3]));
    const float factors[] = {0,
                             source,
                             real(row[3]),
                             destination,
                             real(old[3]),
                             blend_constant[i],
                             blend_constant[3],
                             real(row[4 + i]),
                             real(row[7]),
                             saturate};
    const auto factor = [&](BlendFactor which) {
        const auto number = static_cast<size_t>(which);
        return number % 2 ? 1 - factors[number / 2] : factors[number / 2];
    };
    const float a = source * factor(equation.source), b = destination * factor(equation.destination);
    const float results[] = {a + b, a - b, b - a, std::min(source, destination), std::max(source, destination)};
    return std::clamp(results[static_cast<size_t>(equation.op)], 0.0F, 1.0F);
}

TEST(ColorOutput, BlendsWithinOneStep) {
    std::mt19937 random(2);
    std::vector<Row> rows = random_texels();
    rows.resize(64);
    for (Row& row : rows)
        for (size_t i = 0; i < 8; ++i) row[i] = bits(static_cast<float>(random() % 1001) / 1000);
    const auto equation = [&] {
        return pipe::BlendEquation{random() % 4 ? BlendOp::add : static_cast<BlendOp>(random() % 5),
                                   static_cast<BlendFactor>(random() % 19), static_cast<BlendFactor>(random() % 19)};
    };
    for (const Format format : {Format::rgba8_unorm, Format::bgrx8_unorm, Format::r8_unorm, Format::rgba16_unorm}) {
        const FormatInfo& info = format_info(format);
        for (int round = 0; round < 60; ++round) {
            const pipe::TargetBlend blend{true, equation(), equation(),
                                          static_cast<uint8_t>(round % 4 ? 15 : random() % 16)};
            const auto texels = run_output(format, blend, rows);
            for (size_t row = 0; row < rows.size(); ++row) {
                const Rgba old = host_color(info, &rows[row][8]), got = host_color(info, texels[row].data());
                for (size_t i = 0; i < 4; ++i) {
                    const bool written = info.channels[i] && (blend.write_mask >> i & 1);
                    const float want =
                        written ? expected_blend(i < 3 ? blend.rgb : blend.alpha, rows[row], old, i) : real(old[i]);
                    ASSERT_NEAR(real(got[i]), want, written ? 1.02 / low_bits(info.channels[i].bits) : 0)
                        << format_name(format) << " round " << round;
                }
            }
        }
    }
}

TEST(ColorOutput, LogicOpsAreTheirTruthTables) {
    const Row row{0b0011, 0, 0, 0, 0, 0, 0, 0, 0b0101};
    for (uint8_t table = 0; table < 16; ++table)
        EXPECT_EQ(run_output(Format::r8_uint, {.logic_op = pipe::LogicOp{table}}, {row})[0][0] & 15, table);
}

TEST(ColorOutput, ReadsTheDestinationOnlyWhenItMatters) {
    EXPECT_FALSE(cpu::reads_destination(Format::rgbx8_unorm, {.write_mask = 0b0111}));
    EXPECT_TRUE(cpu::reads_destination(Format::rgba8_unorm, {.write_mask = 0b0111}));
    const pipe::TargetBlend add{.enabled = true, .rgb = {.destination = BlendFactor::one}};
    EXPECT_TRUE(cpu::reads_destination(Format::rgba8_unorm, add));
    EXPECT_FALSE(cpu::reads_destination(Format::rgba8_uint, add));
}

template <class T, size_t size>
std::vector<std::array<uint32_t, 4>> fetch(const T (&data)[size], pipe::VertexAttribute attribute,
                                           const std::vector<Row>& elements) {
    const auto buffer = std::make_shared<cpu::Buffer>(sizeof(data));
    std::memcpy(buffer->memory->data(), data, sizeof(data));
    attribute.buffer = buffer;
    const cpu::VertexDescriptor descriptor = cpu::describe_attribute(attribute);
    return run_lanes(elements, &descriptor, [&](ir::Address at, const RowValues& in) {
        return cpu::fetch_vertex(at, attribute.format, in[0]);
    });
}

Rgba floats(float x, float y, float z, float w) { return {bits(x), bits(y), bits(z), bits(w)}; }

TEST(VertexFetch, ConvertsEachType) {
    using enum pipe::VertexType;
    using enum pipe::VertexConversion;
    const auto first = [](const auto& data, pipe::VertexFormat format) {
        return fetch(data, {.format = format}, {{0}})[0];
    };
    const int8_t bytes[] = {-128, 127, 0, -1};
    EXPECT_EQ(first(bytes, {i8, 3, normalized}), floats(-1, 1, 0, 1));
    EXPECT_EQ(first(bytes, {u8, 4, scaled, true}), floats(0, 127, 128, 255));
    EXPECT_EQ(first(bytes, {i8, 1, integer}), (Rgba{static_cast<uint32_t>(-128), 0, 0, 1}));
    const uint32_t words[] = {0xffffffff, 0x00018000};
    EXPECT_EQ(first(words, {u32, 1, normalized}), floats(1, 0, 0, 1));
    EXPECT_EQ(first(words, {fixed16_16, 2}), floats(-0x1p-16F, 1.5F, 0, 1));
    EXPECT_EQ(first(words, {i2_10_10_10, 4}), floats(-1, -1, -1, -1));
    const double doubles[] = {-0.1, 1e300, 0, 3};
    EXPECT_EQ(first(doubles, {f64, 4}), floats(-0.1F, INFINITY, 0, 3));
}

TEST(VertexFetch, ElementsOutsideTheBufferAreZero) {
    const float data[] = {1, 2, 3, 4, 5};
    const auto values = fetch(data, {.offset = -80, .stride = 8, .format = {.components = 2}},
                              {{9}, {10}, {11}, {12}, {10 + (1U << 29)}});
    const float expected[] = {0, 1, 3, 0, 0};
    for (size_t i = 0; i < values.size(); ++i) EXPECT_EQ(real(values[i][0]), expected[i]) << i;
}

}  // namespace
}  // namespace tepui::test
