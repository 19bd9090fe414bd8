#include "gallium/drivers/cpu/geometry/triangles.h"

#include "gallium/drivers/cpu/geometry/planes.h"
#include "gallium/drivers/cpu/simd.h"

namespace tepui::cpu::TEPUI_ISA {
namespace {

using Math = TriangleMath<Ints, Floats, Doubles>;

// Groups begin here, as only the clipper needs the position.
constexpr uint32_t first_row = row::outcodes;

// One corner of each of a vector of triangles. Rows are cheapest to read in their order.
class Corner {
public:
    void open(const uint32_t* grouped, const uint32_t* offsets) {
        grouped_ = grouped;
        const Ints vertices = load(offsets);
        store(offsets_, vertices + (vertices & 15) * 3);
        rows_ = load_transposed(grouped_, offsets_);
        group_ = 0;
    }

    Ints words(uint32_t row) {
        const uint32_t group = (row - first_row) / 4;
        if (group != group_) rows_ = load_transposed(grouped_ + group * 4 * lanes, offsets_);
        group_ = group;
        return rows_[(row - first_row) % 4];
    }
    Floats floats(uint32_t row) { return Floats(words(row)); }

private:
    FourRows rows_;
    uint32_t offsets_[width];
    const uint32_t* grouped_;
    uint32_t group_;
};

Ints faces_back(const RasterState& raster, Floats area) { return raster.state.front_is_ccw ? area < 0 : area > 0; }

// The lanes whose triangle fits a stamp, and is short enough for edge functions of 32 bits.
Ints fits_stamp(const Math::Edges& bounds, const Math::Vertex* v) {
    constexpr int32_t reach = 8 * subpixels;
    Ints lengths{};
#pragma GCC unroll 2
    for (int i = 1; i < 3; ++i) lengths |= (v[i].x - v[0].x + reach) | (v[i].y - v[0].y + reach);
    return ((lengths & -2 * reach) | ((bounds.high - bounds.low) & ~pack_pixel(3, 3)) |
            ((bounds.high ^ bounds.low) & ~pack_pixel(tile_size - 1, tile_size - 1))) == 0;
}

// Which of the 4 by 4 pixels from the low bound on are inside, by the rules of tile/rasterizer.cpp. Other lanes than
// those of `fits` give junk.
Ints cover_stamp(const Math::Edges& bounds, const Math::Vertex* v, Floats area, Ints fits) {
    const Ints x = (bounds.low & 0xffff) * subpixels + subpixels / 2,
               y = (bounds.low >> 16) * subpixels + subpixels / 2;
    const Ints clockwise = area < 0;
    Ints a[3], b[3], at_row[3];
#pragma GCC unroll 3
    for (int e = 0; e < 3; ++e) {
        const Math::Vertex &from = v[e], &to = v[(e + 1) % 3];
        a[e] = (((from.y - to.y) ^ clockwise) - clockwise) & fits;
        b[e] = (((to.x - from.x) ^ clockwise) - clockwise) & fits;
        const Ints excluded = (a[e] < 0) | ((a[e] == 0) & (b[e] < 0));
        at_row[e] = (a[e] * (x - from.x) + b[e] * (y - from.y) + excluded) >> subpixel_bits;
    }
    Words outside{};
#pragma GCC unroll 4
    for (int row = 0; row < 4; ++row) {
        Ints at[3] = {at_row[0], at_row[1], at_row[2]};
#pragma GCC unroll 4
        for (int column = 0; column < 4; ++column) {
            outside = outside >> 1 | (Words(at[0] | at[1] | at[2]) & 0x80000000U);
            for (int e = 0; e < 3; ++e) at[e] += a[e];
        }
        for (int e = 0; e < 3; ++e) at_row[e] += b[e];
    }
    const Ints size = (bounds.high - bounds.low) & pack_pixel(3, 3);
    return Ints(~outside >> 16) & ((2 << (size & 3)) - 1) * 0x1111 & ((16 << (size >> 14)) - 1);
}

// A vector of records, a row for each word.
union Rows {
    struct {
        Math::Edges edges;
        Math::Record record;
    };
    Ints words[(sizeof(Edges) + sizeof(Primitive)) / 4 + 3 * ir::slot::count + 5];
};

}  // namespace

[[gnu::flatten]] void group_rows(const uint32_t* vertices, uint32_t rows, uint32_t count, uint32_t* grouped) {
    for (uint32_t first = 0; first < count; first += width) {
        const uint32_t offset = VertexLayout::offset(rows, first);
        for (uint32_t row = first_row; row < rows; row += 4) {
            const uint32_t* const from = vertices + offset + row * lanes;
            const Ints four[] = {load(from), load(from + lanes), load(from + 2 * lanes), load(from + 3 * lanes)};
            uint32_t* const to = grouped + offset + first % lanes * 3 + (row - first_row) * lanes;
            store_transposed(four, reinterpret_cast<std::byte*>(to), sizeof(Quad), width);
        }
    }
}

[[gnu::flatten]] void cull_triangles(const RasterState& raster, const uint32_t* grouped, const PrimitiveList& triangles,
                                     Survivors& survivors) {
    const int32_t cull_front = raster.state.cull_front ? -1 : 0;
    const int32_t cull_back = raster.state.cull_back ? -1 : 0;
    uint32_t count = 0, unstamped = 0;
    for (uint32_t first = 0; first < triangles.count; first += width) {
        Math::Vertex v[3];
        Ints any_codes{};
        Ints all_codes = ~any_codes;
#pragma GCC unroll 3
        for (int i = 0; i < 3; ++i) {
            Corner corner;
            corner.open(grouped, &triangles.corners[i][first]);
            v[i].x = corner.words(row::fixed_x);
            v[i].y = corner.words(row::fixed_y);
            any_codes |= corner.words(row::outcodes);
            all_codes &= corner.words(row::outcodes);
        }
        // Beyond the guard band, coordinates are junk that could overflow.
        const Ints clipped = (any_codes & static_cast<int32_t>(raster.clip_codes)) != 0;
        for (Math::Vertex& vertex : v) {
            vertex.x &= ~clipped;
            vertex.y &= ~clipped;
        }

        Math::Edges bounds;
        const Floats area = Math::area(v);
        const Ints back = faces_back(raster, area);
        Ints culled = (Math::bound(bounds, v, raster.viewport, raster.multisample) < 0) | (area == 0) |
                      (back & cull_back) | (~back & cull_front);
        Ints stamps = clipped;
        if (const Ints fits = fits_stamp(bounds, v) & ~culled; !raster.multisample && sign_bits(fits) != 0) {
            const Ints covered = cover_stamp(bounds, v, area, fits);
            culled |= fits & (covered == 0);
            stamps |=
                fits & (covered | (bounds.low & (tile_size - 1)) << 16 | (bounds.low & (tile_size - 1) << 16) << 8);
        }

        const Ints inside = (all_codes & static_cast<int32_t>(raster.reject_codes)) == 0;
        const Ints present = count_from(static_cast<int32_t>(first - triangles.count));
        const uint32_t kept = sign_bits(present & inside & (clipped | ~culled));
#pragma GCC unroll 3
        for (int i = 0; i < 3; ++i)
            store_compressed(&survivors.corners[i][count], load(&triangles.corners[i][first]), kept);
        store_compressed(&survivors.ids[count], load(&triangles.ids[first]), kept);
        store_compressed(&survivors.lows[count], bounds.low, kept);
        store_compressed(&survivors.highs[count], bounds.high, kept);
        store_compressed(&survivors.stamps[count], stamps, kept);
        count += __builtin_popcount(kept);
        unstamped |= kept & sign_bits(stamps == 0);
    }
    for (PrimitiveList::Column& column : survivors.corners) store(&column[count], Ints{});
    survivors.count = count;
    survivors.need_edges = unstamped != 0;
}

[[gnu::flatten]] void set_up_triangles(const Call& call, const uint32_t* grouped, const Survivors& survivors,
                                       std::byte* records) {
    const RasterState& raster = *call.raster;
    const Program& program = *call.program;
    const size_t skipped = survivors.need_edges ? 0 : sizeof(Edges);
    const size_t size = sizeof(Edges) + program.primitive_size - skipped;
    Rows rows;
    for (uint32_t first = 0; first < survivors.count; first += width) {
        claim(records + (first + 2 * width) * size, width * size);
        Corner corners[3];
        Math::Vertex v[3];
        const Ints junk =
            (load(&survivors.stamps[first]) < 0) | (count_from(static_cast<int32_t>(first - survivors.count)) >= 0);
#pragma GCC unroll 3
        for (int i = 0; i < 3; ++i) {
            Corner& corner = corners[i];
            corner.open(grouped, &survivors.corners[i][first]);
            v[i] = {corner.words(row::fixed_x) & ~junk,
                    corner.words(row::fixed_y) & ~junk,
                    corner.floats(row::depth),
                    corner.floats(row::inverse_w),
                    {Floats{} + static_cast<float>(i == 1), Floats{} + static_cast<float>(i == 2)}};
        }
        const Floats area = Math::area(v);
        rows.edges.low = load(&survivors.lows[first]);
        rows.edges.high = load(&survivors.highs[first]);
        Math::set_edges(rows.edges, v, area);
        Math::Record& record = rows.record;
        record.back_facing = faces_back(raster, area) & 1;
        Math::set_planes(record, v, Math::gradients(v, area));
        if (raster.state.offset_fill) record.depth.value += Math::depth_offset(record.depth, v, raster);

        size_t word = (sizeof(Edges) + sizeof(Primitive)) / 4;
        for (int i = 1; program.has_noperspective && i < 3; ++i) rows.words[word++] = Ints(1 / v[i].inverse_w);
        Corner& provoking = corners[raster.state.provoking_first ? 0 : 2];
        for (const VaryingSource& varying : program.varyings) {
            if (varying.flat) {
                rows.words[word++] =
                    varying.row == row::none ? load(&survivors.ids[first]) : provoking.words(varying.row);
                continue;
            }
            const Floats base = corners[0].floats(varying.row);
            rows.words[word++] = Ints(base);
            rows.words[word++] = Ints(corners[1].floats(varying.row) - base);
            rows.words[word++] = Ints(corners[2].floats(varying.row) - base);
        }
        for (size_t at = 0; at < size; at += sizeof(Quad))
            store_transposed(&rows.words[(skipped + at) / 4], records + first * size + at, size,
                             survivors.count - first);
    }
}

}  // namespace tepui::cpu::TEPUI_ISA
