// A draw: indices become primitives, which go through the vertex or geometry stage in order.
#include <numeric>

#include "sim/adreno/geometry_stage.h"
#include "sim/adreno/work.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint64_t most_indices = 1 << 25, most_vertices = 1 << 28;

Topology topology_of(hw::adreno::Primitive type) {
    using enum hw::adreno::Primitive;
    switch (type) {
    case points_sized:
    case points: return Topology::points;
    case lines: return Topology::lines;
    case line_strip: return Topology::line_strip;
    case line_loop: return Topology::line_loop;
    case rectangles:
    case triangles: return Topology::triangles;
    case triangle_fan: return Topology::triangle_fan;
    case triangle_strip: return Topology::triangle_strip;
    case lines_adjacency: return Topology::lines_adjacency;
    case line_strip_adjacency: return Topology::line_strip_adjacency;
    case triangles_adjacency: return Topology::triangles_adjacency;
    case triangle_strip_adjacency: return Topology::triangle_strip_adjacency;
    }
    fault("primitive type {} is not simulated", static_cast<unsigned>(type));
}

// Those past the buffer's end are 0.
std::vector<uint32_t> fetch_indices(Machine& machine, const Draw& work) {
    std::vector<uint32_t> indices(work.count);
    if (!work.indices) {
        std::iota(indices.begin(), indices.end(), 0);
        return indices;
    }
    if (work.initiator.index_size > IndexSize::bits32) fault("the size of indices is invalid");
    const auto [address, size, first] = *work.indices;
    const uint64_t bytes = 1U << static_cast<unsigned>(work.initiator.index_size);
    const uint64_t present = std::min(work.count, size - std::min(first, size));
    if (present == 0) return indices;
    const std::byte* data = machine.readable(Unit::vertex_fetch, address + bytes * first, bytes * present);
    for (uint64_t i = 0; i < present; ++i) std::memcpy(&indices[i], data + bytes * i, bytes);
    return indices;
}

// Of one instance, with the vertices' indices.
std::vector<Primitive> assemble_draw(Machine& machine, const Draw& work) {
    const auto control = machine.registers.get<PcCntl>();
    const Topology topology = topology_of(work.initiator.primitive);
    // A geometry shader gets every other triangle of a strip with adjacency turned, whichever vertex provokes.
    const bool provoking_first =
        !control.provoking_vtx_last || (work.initiator.gs_enable && topology == Topology::triangle_strip_adjacency);
    const std::vector<uint32_t> indices = fetch_indices(machine, work);
    std::vector<Primitive> primitives;
    uint32_t start = 0;
    if (work.indices && control.primitive_restart) {
        const uint32_t restart = machine.registers.get<PcRestartIndex>().value;
        for (uint32_t i = 0; i < work.count; ++i) {
            if (indices[i] != restart) continue;
            assemble(topology, start, i - start, provoking_first, primitives);
            start = i + 1;
        }
    }
    assemble(topology, start, work.count - start, provoking_first, primitives);
    for (Primitive& primitive : primitives)
        for (uint32_t& vertex : std::span(primitive.vertices).first(primitive.count)) vertex = indices[vertex];
    return primitives;
}

template <class Stage>
void feed(Stage stage, Draw& work, std::span<const Primitive> primitives) {
    const size_t instances = work.visible ? work.visible->size() : work.instances;
    for (uint32_t i = 0; i < instances; ++i) {
        VisibleInstance* const visible = work.visible ? &(*work.visible)[i] : nullptr;
        for (uint32_t id = 0; id < primitives.size(); ++id)
            if (!visible || visible->next_is_visible())
                stage.add({primitives[id], visible ? visible->instance : i, id, id + 1 == primitives.size()});
    }
    stage.finish();
}

}  // namespace

void draw(Machine& machine, Draw work) {
    const StateRegisters& registers = machine.registers;
    if (work.count > most_indices || uint64_t{work.count} * work.instances > most_vertices)
        hang("{} instances of {} vertices outlast the timeout", work.instances, work.count);
    if (registers.get<SpHsConfig>().enabled || registers.get<SpDsConfig>().enabled ||
        registers.get<PcStereoRenderingCntl>().enable)
        fault("tessellation and multiple views are not simulated");
    if (work.initiator.gs_enable != registers.get<SpGsConfig>().enabled)
        fault("the packet and SP_GS_CONFIG disagree on whether there is a geometry shader");

    const std::vector<Primitive> primitives = assemble_draw(machine, work);
    machine.counters.add(Statistic::input_vertices, uint64_t{work.count} * work.instances);
    machine.counters.add(Statistic::input_primitives, primitives.size() * work.instances);
    if (primitives.empty()) {
        for (uint32_t i = 0; i < work.instances && machine.visibility.is_binning(); ++i)
            machine.visibility.end_instance();
        return;
    }
    machine.storing_unit = Unit::draw_store;
    machine.streamout.begin_draw();
    Setup setup(machine, work.initiator);
    if (work.initiator.gs_enable) {
        feed(GeometryStage(machine, setup, primitives[0].count), work, primitives);
    } else {
        feed(VertexStage(machine, setup), work, primitives);
    }
    setup.finish();
    machine.caches.end_work();
}

}  // namespace tepui::sim::adreno
