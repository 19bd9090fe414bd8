#include "gallium/drivers/cpu/geometry/triangles.h"

#include "gallium/drivers/cpu/geometry/planes.h"
#include "gallium/drivers/cpu/simd.h"

namespace tepui::cpu::TEPUI_ISA {
namespace {

using Math = TriangleMath<Ints, Floats, Doubles>;

// One corner of each of a vector of triangles.
struct Corner {
    const uint32_t* vertices;
    Ints offsets;

    Ints words(uint32_t row) const { return gather(vertices + row * lanes, offsets); }
    Floats floats(uint32_t row) const { return Floats(words(row)); }
};

Ints faces_back(const RasterState& raster, Floats area) { return raster.state.front_is_ccw ? area < 0 : area > 0; }

// A vector of Primitives and their varyings, a row for each word.
union Rows {
    Math::Record record;
    Ints words[sizeof(Primitive) / 4 + 3 * ir::slot::count + 3];
};

}  // namespace

[[gnu::flatten]] void cull_triangles(const RasterState& raster, const uint32_t* vertices,
                                     const PrimitiveList& triangles, Survivors& survivors) {
    const int32_t cull_front = raster.state.cull_front ? -1 : 0;
    const int32_t cull_back = raster.state.cull_back ? -1 : 0;
    uint32_t count = 0;
    for (uint32_t first = 0; first < triangles.count; first += width) {
        Math::Vertex v[3];
        Ints any_codes{};
        Ints all_codes = ~any_codes;
#pragma GCC unroll 3
        for (int i = 0; i < 3; ++i) {
            const Corner corner{vertices, load(&triangles.corners[i][first])};
            v[i].x = corner.words(row::fixed_x);
            v[i].y = corner.words(row::fixed_y);
            const Ints codes = corner.words(row::outcodes);
            any_codes |= codes;
            all_codes &= codes;
        }
        Math::Record record;
        const Floats area = Math::area(v);
        const Ints back = faces_back(raster, area);
        const uint32_t culled = sign_bits(Math::bound(record, v, raster.viewport, raster.multisample) | (area == 0) |
                                          (back & cull_back) | (~back & cull_front));
        const uint32_t clipped = sign_bits((any_codes & static_cast<int32_t>(raster.clip_codes)) != 0);
        const uint32_t inside = sign_bits((all_codes & static_cast<int32_t>(raster.reject_codes)) == 0);
        const uint32_t present = sign_bits(count_from(static_cast<int32_t>(first - triangles.count)));
        for (uint32_t kept = present & inside & (clipped | ~culled); kept != 0; kept &= kept - 1, ++count) {
            const uint32_t lane = __builtin_ctz(kept);
#pragma GCC unroll 3
            for (int i = 0; i < 3; ++i) survivors.corners[i][count] = triangles.corners[i][first + lane];
            survivors.ids[count] = triangles.ids[first + lane];
            survivors.needs_clipping[count] = (clipped >> lane & 1) != 0;
        }
    }
    for (PrimitiveList::Column& column : survivors.corners) std::memset(&column[count], 0, sizeof(Ints));
    survivors.count = count;
}

[[gnu::flatten]] void set_up_triangles(const Call& call, uint32_t call_index, const uint32_t* vertices,
                                       const Survivors& survivors, std::byte* records) {
    const RasterState& raster = *call.raster;
    const Program& program = *call.program;
    const size_t size = program.primitive_size;
    Rows rows;
    for (uint32_t first = 0; first < survivors.count; first += width) {
        Corner corners[3];
        Math::Vertex v[3];
#pragma GCC unroll 3
        for (int i = 0; i < 3; ++i) {
            const Corner& corner = corners[i] = {vertices, load(&survivors.corners[i][first])};
            v[i] = {corner.words(row::fixed_x),
                    corner.words(row::fixed_y),
                    corner.floats(row::depth),
                    corner.floats(row::inverse_w),
                    {Floats{} + static_cast<float>(i == 1), Floats{} + static_cast<float>(i == 2)}};
        }
        Math::Record& record = rows.record;
        const Floats area = Math::area(v);
        record.draw = Ints{} + static_cast<int32_t>(call_index);
        record.back_facing = faces_back(raster, area) & 1;
        Math::bound(record, v, raster.viewport, raster.multisample);
        Math::set_edges(record, v, area);
        Math::set_planes(record, v, Math::gradients(v, area));
        if (raster.state.offset_fill) record.depth.value += Math::depth_offset(record.depth, v, raster);
        for (int i = 0; i < 2; ++i) record.w[i] = 1 / v[i + 1].inverse_w;

        size_t word = sizeof(Primitive) / 4;
        const Corner& provoking = corners[raster.state.provoking_first ? 0 : 2];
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
        for (word = 0; word < size / 4; word += 4)
            store_transposed(&rows.words[word], records + first * size + word * 4, size, survivors.count - first);
    }
}

}  // namespace tepui::cpu::TEPUI_ISA
