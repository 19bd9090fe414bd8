#include "gallium/drivers/cpu/geometry/front_end.h"

#include <algorithm>
#include <numeric>

#include "gallium/drivers/cpu/geometry/setup.h"
#include "util/arithmetic.h"

namespace tepui::cpu {

using ir::Stage;

uint32_t chunk_capacity(const Call& call) {
    if (!call.geometry_kernel) return PrimitiveList::capacity;
    const uint32_t amplification = std::max(call.program->shader(Stage::geometry).max_vertices, 1U);
    return std::clamp(4096 / amplification, lanes, PrimitiveList::capacity);
}

FrontEnd::FrontEnd(Workspace& workspace) : workspace_(workspace) {
    std::iota(block_numbers_.begin(), block_numbers_.end(), 0);
}

void FrontEnd::process(const Scene& scene, const Chunk& chunk) {
    call_ = &scene.calls[chunk.call];
    call_index_ = chunk.call;
    layers_ = scene.target.layers;
    if (call_->clear) return bin_clear(*call_->clear);

    assembler_.assemble(*call_, chunk.first, chunk.count);
    const uint32_t* const vertices = shade_vertices();
    if (call_->geometry_kernel) return shade_geometry(vertices);
    assembler_.primitives.drop_adjacency();
    prepare_triangles(assembler_.primitives.corner_count, vertices, assembler_.vertices.count);
    consume(assembler_.primitives, vertices);
}

uint32_t* FrontEnd::make_room(std::vector<Row>& rows, const VertexLayout& layout, uint32_t vertices) {
    rows.resize(std::max<size_t>(rows.size(), size_t{vertices / lanes + 1} * layout.rows + 3));
    return rows[0].words;
}

void FrontEnd::bin_clear(const Clear& clear) {
    const Bounds& bounds = clear.bounds;
    for (uint32_t layer = 0; layer < layers_; ++layer) {
        binner.add({.call = call_index_}, pack_pixel(bounds.left, bounds.bottom), pack_pixel(bounds.right, bounds.top),
                   layer);
    }
}

const uint32_t* FrontEnd::shade_vertices() {
    const VertexList& list = assembler_.vertices;
    const VertexArguments arguments{.stage = call_->vertex_arguments,
                                    .projection = call_->raster->projection,
                                    .attributes = call_->attributes,
                                    .divisors = call_->divisors,
                                    .ids = list.ids.data(),
                                    .instances = list.instances.data(),
                                    .vertices = make_room(shaded_, call_->program->vertex_layout, list.count),
                                    .count = list.count,
                                    .first_instance = call_->first_instance};
    call_->vertex_kernel->run(workspace_, &arguments, block_numbers_.data(), divide_up(list.count, lanes));
    return arguments.vertices;
}

void FrontEnd::shade_geometry(const uint32_t* inputs) {
    const PrimitiveList& list = assembler_.primitives;
    const Program& program = *call_->program;
    const uint32_t most = list.count * program.shader(Stage::geometry).max_vertices;
    const GeometryArguments arguments{.stage = call_->geometry_arguments,
                                      .projection = call_->raster->projection,
                                      .inputs = inputs,
                                      .corners = list.corners[0].data(),
                                      .ids = list.ids.data(),
                                      .vertices = make_room(emitted_, program.geometry_layout, most),
                                      .emitted = emitted_counts_.data(),
                                      .count = list.count,
                                      .corner_stride = PrimitiveList::stride};
    call_->geometry_kernel->run(workspace_, &arguments, block_numbers_.data(), divide_up(list.count, lanes));
    prepare_triangles(corner_count(program.shader(Stage::geometry).output_primitive), arguments.vertices, most);
    assemble_strips(arguments.vertices);
}

void FrontEnd::prepare_triangles(uint32_t corners, const uint32_t* vertices, uint32_t count) {
    const pipe::Rasterizer& state = call_->raster->state;
    filled_triangles_ = call_->fragment_kernel && corners == 3 && state.fill_front == pipe::FillMode::fill &&
                        state.fill_back == pipe::FillMode::fill;
    if (!filled_triangles_) return;
    const VertexLayout& layout = call_->program->last_layout();
    TEPUI_FOR_ISA(isa_, group_rows)(vertices, layout.rows, count, make_room(grouped_, layout, count));
}

void FrontEnd::assemble_strips(const uint32_t* vertices) {
    const ir::Shader& shader = call_->program->shader(Stage::geometry);
    const uint32_t rows = call_->program->geometry_layout.rows;
    const uint32_t corners = strips_.corner_count = corner_count(shader.output_primitive);
    const uint32_t swapped = call_->raster->state.provoking_first ? 1 : 0;
    strips_.count = 0;
    for (uint32_t input = 0; input < assembler_.primitives.count; ++input) {
        uint32_t length = 0;
        for (uint32_t i = 0; i < emitted_counts_[input]; ++i) {
            const uint32_t last = input * shader.max_vertices + i;
            const bool starts =
                vertices[VertexLayout::offset(rows, last) + row::outcodes * lanes] & outcode::starts_strip;
            length = starts ? 1 : length + 1;
            if (length < corners) continue;
            const uint32_t n = strips_.count++;
            for (uint32_t corner = 0; corner < corners; ++corner)
                strips_.corners[corner][n] = VertexLayout::offset(rows, last + 1 - corners + corner);
            if (corners == 3 && length % 2 == 0)
                std::swap(strips_.corners[swapped][n], strips_.corners[swapped + 1][n]);
            strips_.ids[n] = assembler_.primitives.ids[input];
            strips_.starts_strip[n] = length == corners;
            if (strips_.count == PrimitiveList::capacity) consume(strips_, vertices);
        }
    }
    consume(strips_, vertices);
}

void FrontEnd::consume(PrimitiveList& list, const uint32_t* vertices) {
    const Accounts::Charge charge = workspace_.charge("culling, setting up and binning");
    if (call_->counters) call_->counters->primitives_generated += list.count;
    if (call_->feedback) capture(list, vertices);
    if (call_->fragment_kernel) {
        list.pad();
        if (filled_triangles_) {
            bin_filled_triangles(list, vertices);
        } else {
            bin_others(list, vertices);
        }
    }
    list.count = 0;
}

void FrontEnd::capture(const PrimitiveList& list, const uint32_t* vertices) const {
    const FeedbackTarget& target = *call_->feedback;
    const ir::Program& source = call_->program->source;
    const VertexLayout& layout = call_->program->last_layout();
    uint32_t& written = *target.vertices_written;
    const uint32_t count = std::min(list.count, (std::max(target.capacity, written) - written) / list.corner_count);
    for (uint32_t i = 0; i < count; ++i) {
        for (uint32_t corner = 0; corner < list.corner_count; ++corner, ++written) {
            for (const ir::FeedbackWord& word : source.feedback) {
                const uint8_t from = layout.row_of[word.slot];
                const uint32_t value = from == row::none ? 0 : vertices[list.corners[corner][i] + from * lanes];
                const size_t offset = size_t{written} * source.feedback_strides[word.buffer] + word.offset;
                std::memcpy(target.buffers[word.buffer] + offset, &value, sizeof(value));
            }
        }
    }
    if (call_->counters) call_->counters->primitives_written += count;
}

uint32_t FrontEnd::layer_of(const uint32_t* vertices, uint32_t first_corner, uint32_t last_corner) const {
    if (layers_ == 1) return 0;
    const uint8_t from = call_->program->last_layout().row_of[ir::slot::layer];
    if (from == row::none) return 0;
    return vertices[(call_->raster->state.provoking_first ? first_corner : last_corner) + from * lanes];
}

void FrontEnd::bin_filled_triangles(const PrimitiveList& list, const uint32_t* vertices) {
    const uint32_t* const grouped = grouped_[0].words;
    TEPUI_FOR_ISA(isa_, cull_triangles)(*call_->raster, grouped, list, survivors_);
    if (survivors_.count == 0) return;
    const size_t edges_size = survivors_.need_edges ? sizeof(Edges) : 0;
    const size_t size = edges_size + call_->program->primitive_size;
    std::byte* const records = binner.allocate(survivors_.count * size);
    TEPUI_FOR_ISA(isa_, set_up_triangles)(*call_, grouped, survivors_, records);

    const auto& [first, second, third] = survivors_.corners;
    for (uint32_t i = 0; i < survivors_.count; ++i) {
        const uint32_t layer = layer_of(vertices, first[i], third[i]);
        if (survivors_.stamps[i] == Survivors::needs_clipping) {
            const Corners corners{vertices, call_->program->last_layout(), {first[i], second[i], third[i]}};
            PrimitiveSetup(*call_, call_index_, corners, survivors_.ids[i], layer, binner).triangle();
        } else {
            const auto* const primitive = reinterpret_cast<const Primitive*>(records + i * size + edges_size);
            binner.add({primitive, call_index_, survivors_.stamps[i]}, survivors_.lows[i], survivors_.highs[i], layer);
        }
    }
}

void FrontEnd::bin_others(const PrimitiveList& list, const uint32_t* vertices) {
    for (uint32_t i = 0; i < list.count; ++i) {
        const auto offset = [&](uint32_t corner) { return list.corners[std::min(corner, list.corner_count - 1)][i]; };
        const Corners corners{vertices, call_->program->last_layout(), {offset(0), offset(1), offset(2)}};
        PrimitiveSetup setup(*call_, call_index_, corners, list.ids[i], layer_of(vertices, offset(0), offset(2)),
                             binner);
        if (list.corner_count == 1) {
            setup.point();
        } else if (list.corner_count == 2) {
            if (list.starts_strip[i]) stipple_ = 0;
            setup.line(stipple_);
        } else {
            setup.triangle();
        }
    }
}

}  // namespace tepui::cpu
