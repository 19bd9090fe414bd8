// The layouts are AMD's, as its address library (Mesa 25.0's src/amd/addrlib/src/gfx9) computes them.
#include "sim/amd/surface.h"

#include <algorithm>
#include <bit>
#include <map>
#include <string_view>

#include "sim/amd/data_format.h"
#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using Extent = std::array<uint32_t, 3>;

enum class Order : uint8_t { depth, standard, display, rotated };
constexpr unsigned sample_axis = 3, pipe_shift = 8;

// All that decides where an element lies within its block.
struct Swizzle {
    uint8_t block_log2, element_log2, samples_log2;
    Order order;
    bool thick;                    // a block has several slices
    uint8_t pipe_bits, bank_bits;  // that an XOR spreads

    auto operator<=>(const Swizzle&) const = default;
};

Swizzle swizzle_of(const AddressConfig& config, const SurfaceShape& shape) {
    const auto mode = static_cast<unsigned>(shape.mode);
    if (mode >= 28 || (mode >= 12 && mode < 20) || mode % 4 == 3) fault("swizzle mode {} is not simulated", mode);
    Swizzle swizzle{.block_log2 = static_cast<uint8_t>(8 + 4 * (mode / 4 % 4)),
                    .element_log2 = static_cast<uint8_t>(std::countr_zero(shape.element_bytes)),
                    .samples_log2 = static_cast<uint8_t>(std::countr_zero(shape.samples)),
                    .order = static_cast<Order>(mode % 4)};
    swizzle.thick = shape.is_3d && swizzle.order != Order::display;
    if (shape.is_3d && !swizzle.thick) swizzle.order = Order::standard;
    if (mode >= 20) {
        swizzle.pipe_bits = std::min<unsigned>(config.pipes_log2, swizzle.block_log2 - pipe_shift);
        swizzle.bank_bits = std::min<unsigned>(config.banks_log2, swizzle.block_log2 - pipe_shift - swizzle.pipe_bits);
    }

    const bool multisampled = shape.samples > 1;
    const unsigned most_bytes = swizzle.order != Order::depth || swizzle.thick ? 16 : multisampled ? 4 : 8;
    if (!std::has_single_bit(shape.element_bytes) || shape.element_bytes > most_bytes)
        fault("swizzle mode {} has no layout for elements of {} bytes", mode, shape.element_bytes);
    if (swizzle.block_log2 == 8 && (shape.is_3d || multisampled || shape.levels > 1))
        fault("blocks of 256 bytes cannot hold slices, samples or mip levels");
    if (shape.samples > 8 || (multisampled && (shape.is_3d || shape.levels > 1)))
        fault("a multisampled surface is 2D, of one level and of at most 8 samples");
    return swizzle;
}

// The coordinate bits that the lowest address bits above an element's bytes take, by the element's size.
std::string_view first_bits(const Swizzle& swizzle) {
    static constexpr std::string_view thin[3][5] = {
        {"x0y0x1y1x2y2", "x0y0x1y1x2", "x0y0x1y1", "x0y0x1"},
        {"x0x1x2x3y0y1y2y3", "x0x1x2y0y1y2x3", "x0x1y0y1y2x2", "x0y0y1x1x2", "y0y1x0x1"},
        {"x0x1x2y1y0y2x3y3", "x0x1x2y0y1y2x3", "x0x1y0x2y1y2", "x0y0x1x2y1", "x0y0x1y1"}};
    static constexpr std::string_view thick[2][5] = {
        {"x0y0x1y1z0z1x2z2y2x3", "x0y0x1y1z0z1z2y2x2", "x0y0x1z0y1z1y2x2", "x0y0z0x1z1y1x2", "x0y0z0z1y1x1"},
        {"x0x1x2x3y0y1z0z1z2y2", "x0x1x2y0y1z0z1z2y2", "x0x1y0y1z0z1y2x2", "x0y0y1z0z1x1x2", "y0y1z0z1x0x1"}};
    return (swizzle.thick ? thick : thin)[static_cast<unsigned>(swizzle.order)][swizzle.element_log2];
}

// For each address bit, the coordinate bits whose XOR it is: 16 for each axis. It goes on past the block, as the pipe
// and bank bits take in bits from there.
using Equation = std::array<uint64_t, 36>;

constexpr uint64_t term(unsigned axis, unsigned bit) { return bit < 16 ? uint64_t{1} << (16 * axis + bit) : 0; }

Equation interleave(const Swizzle& swizzle, std::array<uint8_t, 3>& block_log2) {
    Equation equation{};
    // Samples lie next to each other in the depth order, and in the others each has its own part of the block.
    const unsigned inner = swizzle.order == Order::depth ? swizzle.samples_log2 : 0;
    const unsigned outer_start = swizzle.block_log2 - (swizzle.samples_log2 - inner);
    unsigned position = swizzle.element_log2;
    for (unsigned i = 0; i < inner; ++i) equation[position++] = term(sample_axis, i);

    std::array<uint8_t, 3> taken{};
    const auto take = [&](unsigned axis, unsigned bit) {
        equation[position++] = term(axis, bit);
        ++taken[axis];
        if (position == outer_start) block_log2 = taken;
    };
    for (std::string_view bits = first_bits(swizzle); !bits.empty(); bits.remove_prefix(2))
        take(bits[0] - 'x', bits[1] - '0');
    while (position < equation.size()) {
        const unsigned axis = (swizzle.thick ? "xzy"[position % 3] : "yx"[(position - inner) % 2]) - 'x';
        take(axis, taken[axis]);
    }
    for (unsigned i = outer_start; i < swizzle.block_log2; ++i)
        equation[i] = (swizzle.pipe_bits ? equation[i] : 0) ^ term(sample_axis, i - outer_start);
    return equation;
}

// The `count` bits from `start` take in the bits above them, the highest first, and those of the slice.
void spread(const Swizzle& swizzle, unsigned start, unsigned count, Equation& equation) {
    const unsigned folds = swizzle.thick ? 2 : 1, top = start + (folds + 1) * count - 1;
    for (unsigned i = 0; i < count; ++i) {
        for (unsigned fold = 0; fold < folds; ++fold) equation[start + i] ^= equation[top - folds * i - fold];
        if (!swizzle.thick && swizzle.samples_log2 == 0)
            equation[start + i] ^= term(2, start - pipe_shift + count - 1 - i);
    }
}

SurfaceLevel::Pattern make_pattern(const Swizzle& swizzle) {
    SurfaceLevel::Pattern pattern{};
    Equation equation = interleave(swizzle, pattern.block_log2);
    spread(swizzle, pipe_shift, swizzle.pipe_bits, equation);
    spread(swizzle, pipe_shift + swizzle.pipe_bits, swizzle.bank_bits, equation);
    for (unsigned axis = 0; axis < 4; ++axis) {
        for (unsigned bit = 0; bit < 14; ++bit) {
            unsigned column = 0;
            for (unsigned i = 0; i < swizzle.block_log2; ++i) column |= ((equation[i] & term(axis, bit)) != 0) << i;
            auto& table = bit < 7 ? pattern.low[axis] : pattern.high[axis];
            const unsigned filled = 1U << bit % 7;
            for (unsigned value = 0; value < filled; ++value) table[filled + value] = table[value] ^ column;
        }
    }
    return pattern;
}

const SurfaceLevel::Pattern& pattern_of(const Swizzle& swizzle) {
    thread_local std::map<Swizzle, SurfaceLevel::Pattern> patterns;
    const auto known = patterns.find(swizzle);
    return (known != patterns.end() ? known : patterns.emplace(swizzle, make_pattern(swizzle)).first)->second;
}

// In blocks. Level 1 lies beside level 0, across the longest axis, and the later ones follow it along that axis, but
// for level 3, which again goes across. From the first level that fits half a block, all share one block: the tail.
struct MipChain {
    MipChain(const Swizzle& swizzle, const Extent& elements, const std::array<uint8_t, 3>& block_log2, uint32_t levels,
             uint32_t level) {
        const unsigned halved = swizzle.thick && swizzle.block_log2 == 12 ? 1 : 0;
        bool in_tail = levels > 1;
        for (unsigned axis = 0; axis < 3; ++axis) {
            size[axis] = divide_up(elements[axis], 1U << block_log2[axis]);
            in_tail &= elements[axis] << (axis == halved) <= 1U << block_log2[axis];
        }
        const unsigned along = std::ranges::max_element(size) - size.begin(), across = along == 1 ? 0 : 1;
        const uint32_t level_1_across = divide_up(size[across], 2);

        uint32_t last_start = 0;  // the last level with a block of its own
        for (Extent blocks = size; !in_tail && last_start + 1 < levels;) {
            const unsigned axis = ++last_start == 1 || last_start == 3 ? across : along;
            if (last_start <= level) start[axis] += blocks[axis];
            in_tail = blocks[halved] == 1 && std::ranges::max(blocks) <= 2;
            for (uint32_t& count : blocks) count = divide_up(count, 2);
        }
        if (last_start > 0) size[across] += level_1_across + (level_1_across == 1 && last_start > 2);
        grows_down = levels > 1 && (last_start == 0 || across == 1);

        static constexpr uint8_t tail_places[] = {128, 64, 32, 16, 8, 6, 5, 4, 3, 2, 1, 0};  // in 256 bytes
        if (!in_tail || level < last_start) return;
        const unsigned place = level - last_start + 16 - swizzle.block_log2;
        if (place >= std::size(tail_places)) fault("level {} lies past the end of the mip tail", level);
        tail_offset = tail_places[place] << 8;
    }

    Extent size{}, start{};
    uint32_t tail_offset = 0;
    bool grows_down = false;
};

void expect_epitch(const SurfaceShape& shape, uint32_t extent) {
    if (shape.epitch + 1 != extent)
        fault("epitch is {}, but {} levels of {} by {} elements need {}", shape.epitch, shape.levels, shape.width,
              shape.height, extent - 1);
}

// A surface of one level may have any pitch that its blocks allow.
uint32_t free_pitch(const SurfaceShape& shape, uint32_t alignment) {
    const uint32_t pitch = shape.epitch + 1;
    if (pitch < shape.width || pitch % alignment != 0)
        fault("epitch is {}, but the pitch must be a multiple of {} elements and hold {}", shape.epitch, alignment,
              shape.width);
    return pitch;
}

}  // namespace

SurfaceLevel::SurfaceLevel(const AddressConfig& config, const SurfaceShape& shape, uint32_t level) {
    if (level >= shape.levels) fault("level {} of a surface that has {}", level, shape.levels);
    shape.mode == hw::amd::SwizzleMode::linear ? lay_out_linear(shape, level) : lay_out_tiled(config, shape, level);
}

// The levels lie below each other, all with the pitch of the first.
void SurfaceLevel::lay_out_linear(const SurfaceShape& shape, uint32_t level) {
    if (shape.samples > 1) fault("a multisampled surface cannot be linear");
    const uint32_t alignment = 256 >> std::countr_zero(shape.element_bytes);
    block_bytes_ = shape.element_bytes;
    row_bytes_ =
        uint64_t{block_bytes_} * (shape.levels > 1 ? align_up(shape.width, alignment) : free_pitch(shape, alignment));
    uint32_t rows = 0;
    for (uint32_t i = 0; i < shape.levels; ++i) {
        if (i == level) base_ = shape.address + rows * row_bytes_;
        rows += divide_up(shape.height, 1U << i);
    }
    if (shape.levels > 1) expect_epitch(shape, rows);
    slice_bytes_ = rows * row_bytes_;
}

void SurfaceLevel::lay_out_tiled(const AddressConfig& config, const SurfaceShape& shape, uint32_t level) {
    const Swizzle swizzle = swizzle_of(config, shape);
    pattern_ = &pattern_of(swizzle);
    block_log2_ = pattern_->block_log2;
    block_bytes_ = 1U << swizzle.block_log2;

    MipChain chain(swizzle, {shape.width, shape.height, swizzle.thick ? shape.depth : 1}, block_log2_, shape.levels,
                   level);
    if (shape.levels > 1)
        expect_epitch(shape, chain.size[chain.grows_down] << block_log2_[chain.grows_down]);
    else
        chain.size[0] = free_pitch(shape, 1U << block_log2_[0]) >> block_log2_[0];
    row_bytes_ = uint64_t{chain.size[0]} * block_bytes_;
    slice_bytes_ = chain.size[1] * row_bytes_;

    const uint32_t pipe_bank_xor = swizzle.pipe_bits ? shape.address % block_bytes_ : 0;
    if (pipe_bank_xor >> (pipe_shift + swizzle.pipe_bits + swizzle.bank_bits))
        fault("the surface at {:#x} is not aligned to its blocks of {} bytes", shape.address, block_bytes_);
    xor_ = pipe_bank_xor ^ chain.tail_offset;
    base_ = shape.address - pipe_bank_xor + chain.start[2] * slice_bytes_ + chain.start[1] * row_bytes_ +
            uint64_t{chain.start[0]} * block_bytes_;
}

SurfaceShape shape_of(const hw::amd::ImageDescriptor& image) {
    using hw::amd::ImageType;
    if (image.compression_en) fault("the image asks for compression, which is not simulated");
    const ElementFormat format(image.data_format, image.num_format);
    const bool multisampled = image.type == ImageType::msaa_2d || image.type == ImageType::msaa_array_2d;
    const bool is_3d = image.type == ImageType::image_3d;
    return {.address = image.base_address,
            .mode = image.sw_mode,
            .is_3d = is_3d,
            .element_bytes = format.bytes(),
            .samples = multisampled ? 1U << image.last_level : 1,
            .width = divide_up(image.width + 1, format.block_size()),
            .height = divide_up(image.height + 1, format.block_size()),
            .depth = is_3d ? image.depth + 1 : 1,
            .levels = multisampled ? 1 : image.max_mip + 1,
            .epitch = image.pitch};
}

}  // namespace tepui::sim::amd
