// A draw: indices become primitives, which go through the vertex or geometry stage in order.
#include <numeric>

#include "sim/adreno/geometry_stage.h"
#include "sim/adreno/patch_stage.h"
#include "sim/adreno/work.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint64_t most_indices = 1 << 25, most_vertices = 1 << 28;
constexpr uint32_t most_control_points = 32;

Topology topology_of(hw::adreno::Primitive type) {
    using enum hw::adreno::Primitive;
    switch (type) {
    case points_sized:
    case points: return Topology::points;
    case rectangles:
    case lines: return Topology::lines;
    case line_strip: return Topology::line_strip;
    case line_loop: return Topology::line_loop;
    case triangles: return Topology::triangles;
    case triangle_fan: return Topology::triangle_fan;
    case triangle_strip: return Topology::triangle_strip;
    case lines_adjacency: return Topology::lines_adjacency;
    case line_strip_adjacency: return Topology::line_strip_adjacency;
    case triangles_adjacency: return Topology::triangles_adjacency;
    case triangle_strip_adjacency: return Topology::triangle_strip_adjacency;
    default: fault("primitive type {} is not simulated", static_cast<unsigned>(type));
    }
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
    const bool provoking_first = !control.provoking_vtx_last;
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

// Calls `feed` with the last stage before the rasteriser.
template <class Feed>
void run_pipeline(Machine& machine, const DrawInitiator& initiator, VertexSource& source, Feed feed) {
    machine.storing_unit = Unit::draw_store;
    machine.streamout.begin_draw();
    Setup setup(machine, initiator);
    initiator.gs_enable ? feed(GeometryStage(machine, source, setup)) : feed(VertexStage(machine, source, setup));
    setup.finish();
    machine.caches.end_work();
}

void draw_primitives(Machine& machine, Draw& work) {
    const std::vector<Primitive> primitives = assemble_draw(machine, work);
    machine.counters.add(Statistic::input_primitives, primitives.size() * work.instances);
    if (primitives.empty()) {
        for (uint32_t i = 0; i < work.instances && machine.visibility.is_binning(); ++i)
            machine.visibility.end_instance();
        return;
    }
    VertexShader shader(machine);
    run_pipeline(machine, work.initiator, shader, [&](auto stage) {
        for (uint32_t i = 0; i < (work.visible ? work.visible->size() : work.instances); ++i) {
            VisibleInstance* const visible = work.visible ? &(*work.visible)[i] : nullptr;
            for (uint32_t id = 0; id < primitives.size(); ++id)
                if (!visible || visible->next_is_visible())
                    stage.add({primitives[id], visible ? visible->instance : i, id, id + 1 == primitives.size()});
        }
        stage.finish();
    });
}

void draw_patches(Machine& machine, const Draw& work) {
    const uint32_t size =
        static_cast<uint32_t>(work.initiator.primitive) - static_cast<uint32_t>(hw::adreno::Primitive::patches);
    if (size - 1 >= most_control_points) fault("tessellation needs patches");
    if (work.visible || machine.visibility.is_binning()) fault("the simulator does not bin patches");
    const std::vector<uint32_t> indices = fetch_indices(machine, work);
    machine.counters.add(Statistic::input_primitives, uint64_t{work.count / size} * work.instances);
    PatchShaders shaders(machine, work.initiator.patch_type);
    run_pipeline(machine, work.initiator, shaders, [&](auto stage) {
        for (uint32_t instance = 0; instance < work.instances; ++instance) {
            for (uint32_t id = 0; id < work.count / size; ++id) {
                for (const Primitive& primitive :
                     shaders.tessellate(std::span(indices).subspan(size_t{id} * size, size), instance, id))
                    stage.add({primitive, instance, id});
                stage.finish();
            }
        }
    });
}

}  // namespace

void draw(Machine& machine, Draw work) {
    const StateRegisters& registers = machine.registers;
    const DrawInitiator& initiator = work.initiator;
    if (work.count > most_indices || uint64_t{work.count} * work.instances > most_vertices)
        hang("{} instances of {} vertices outlast the timeout", work.instances, work.count);
    if (registers.get<PcStereoRenderingCntl>().enable) fault("multiple views are not simulated");
    if (initiator.tess_enable != registers.get<SpHsConfig>().enabled ||
        initiator.tess_enable != registers.get<SpDsConfig>().enabled ||
        initiator.gs_enable != registers.get<SpGsConfig>().enabled)
        fault("the packet and the registers SP_xS_CONFIG disagree on which stages there are");
    machine.counters.add(Statistic::input_vertices, uint64_t{work.count} * work.instances);
    initiator.tess_enable ? draw_patches(machine, work) : draw_primitives(machine, work);
}

}  // namespace tepui::sim::adreno
