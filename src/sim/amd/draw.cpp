#include "sim/amd/draw.h"

#include <algorithm>

#include "sim/amd/geometry_stage.h"
#include "sim/amd/hull_stage.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

constexpr uint64_t most_indices = 1 << 25, most_vertices = 1 << 28;

Topology topology_of(PrimitiveType type) {
    switch (type) {
    case PrimitiveType::patch:  // its control points
    case PrimitiveType::point_list: return Topology::points;
    case PrimitiveType::line_list: return Topology::lines;
    case PrimitiveType::line_strip: return Topology::line_strip;
    case PrimitiveType::line_loop: return Topology::line_loop;
    case PrimitiveType::rectangle_list:
    case PrimitiveType::triangle_list: return Topology::triangles;
    case PrimitiveType::triangle_fan: return Topology::triangle_fan;
    case PrimitiveType::triangle_strip: return Topology::triangle_strip;
    case PrimitiveType::quad_list: return Topology::quads;
    case PrimitiveType::quad_strip: return Topology::quad_strip;
    case PrimitiveType::polygon: return Topology::polygon;
    case PrimitiveType::line_list_adjacency: return Topology::lines_adjacency;
    case PrimitiveType::line_strip_adjacency: return Topology::line_strip_adjacency;
    case PrimitiveType::triangle_list_adjacency: return Topology::triangles_adjacency;
    case PrimitiveType::triangle_strip_adjacency: return Topology::triangle_strip_adjacency;
    default: fault("primitive type {} is not simulated", static_cast<unsigned>(type));
    }
}

unsigned index_bytes(const RegisterFile& registers) {
    switch (registers.get<VgtIndexType>().index_type) {
    case IndexSize::u8: return 1;
    case IndexSize::u16: return 2;
    case IndexSize::u32: return 4;
    }
    fault("the index type is invalid");
}

std::vector<uint32_t> fetch_indices(const Machine& machine, const Draw& work) {
    std::vector<uint32_t> indices(work.count);
    if (!work.indices) {
        for (uint32_t i = 0; i < work.count; ++i) indices[i] = i;
        return indices;
    }
    const IndexBuffer& buffer = *work.indices;
    const uint64_t bytes = index_bytes(machine.registers), address = buffer.address + bytes * buffer.first;
    const uint64_t present = std::min(work.count, buffer.size - std::min(buffer.first, buffer.size));
    if (present == 0) return indices;
    machine.caches.read(Unit::prefetch_parser, address, bytes * present);
    const std::byte* data = machine.memory->readable(address, bytes * present);
    for (uint64_t i = 0; i < present; ++i) std::memcpy(&indices[i], data + bytes * i, bytes);
    return indices;
}

// Of one instance, with vertex IDs.
std::vector<Primitive> assemble_draw(const Machine& machine, const Draw& work, Topology topology,
                                     bool provoking_first) {
    const RegisterFile& registers = machine.registers;
    const std::vector<uint32_t> indices = fetch_indices(machine, work);
    std::vector<Primitive> primitives;
    uint32_t start = 0;
    if (work.indices && registers.get<VgtMultiPrimIbResetEn>().reset_en) {
        const bool all_bits = registers.get<VgtMultiPrimIbResetEn>().match_all_bits;
        const uint32_t restart =
            registers.get<VgtMultiPrimIbResetIndx>().value & low_bits(all_bits ? 32 : 8 * index_bytes(registers));
        for (uint32_t i = 0; i < work.count; ++i) {
            if (indices[i] != restart) continue;
            assemble(topology, start, i - start, provoking_first, primitives);
            start = i + 1;
        }
    }
    assemble(topology, start, work.count - start, provoking_first, primitives);

    const uint32_t offset = registers.get<VgtIndxOffset>().value;
    const uint32_t least = registers.get<VgtMinVtxIndx>().value, most = registers.get<VgtMaxVtxIndx>().value;
    for (Primitive& primitive : primitives)
        for (uint32_t& vertex : std::span(primitive.vertices).first(primitive.count))
            vertex = std::max(std::min(indices[vertex] + offset, most), least);
    return primitives;
}

VgtShaderStagesEn check_stages(const RegisterFile& registers) {
    const auto stages = registers.get<VgtShaderStagesEn>();
    if (stages.primgen_en) fault("primitive shaders are not simulated");
    const bool has_patches = registers.get<VgtPrimitiveType>().prim_type == PrimitiveType::patch;
    const EsStage es = !stages.gs_en ? EsStage::off : has_patches ? EsStage::domain : EsStage::real;
    const VsStage vs = stages.gs_en ? VsStage::copy_shader : has_patches ? VsStage::domain : VsStage::real;
    if (stages.ls_en != has_patches || stages.hs_en != has_patches || stages.es_en != es || stages.vs_en != vs ||
        stages.gs_en != (registers.get<VgtGsMode>().mode == GsMode::scenario_g))
        fault("VGT_SHADER_STAGES_EN, VGT_GS_MODE and the primitive type do not fit together");
    registers.get<IaMultiVgtParam>();  // it only shares out the work, but must be set
    return stages;
}

}  // namespace

void draw(Machine& machine, const Draw& work) {
    const RegisterFile& registers = machine.registers;
    const uint32_t instances = registers.get<VgtNumInstances>().value;
    if (work.count == 0 || instances == 0) return;
    if (work.count > most_indices || uint64_t{work.count} * instances > most_vertices)
        hang("{} instances of {} vertices outlast the timeout", instances, work.count);

    const VgtShaderStagesEn stages = check_stages(registers);
    const PrimitiveType type = registers.get<VgtPrimitiveType>().prim_type;
    // A geometry shader gets every other triangle of a strip with adjacency turned, whichever vertex provokes.
    const bool provoking_first = !registers.get<PaSuScModeCntl>().provoking_vtx_last ||
                                 (stages.gs_en && type == PrimitiveType::triangle_strip_adjacency);
    const std::vector<Primitive> primitives = assemble_draw(machine, work, topology_of(type), provoking_first);
    machine.statistics.input_vertices += uint64_t{work.count} * instances;
    machine.statistics.input_primitives +=
        std::ranges::count(primitives, false, &Primitive::second_half) * uint64_t{instances};
    if (primitives.empty()) return;

    const auto vertices = std::make_unique<VertexStage>(machine, type == PrimitiveType::rectangle_list);
    std::optional<GeometryStage> geometry;
    PrimitiveSink& sink = stages.gs_en ? geometry.emplace(machine, *vertices) : static_cast<PrimitiveSink&>(*vertices);
    const uint32_t first_instance = registers.get<VgtInstanceBaseId>().value;
    const uint32_t first_id = registers.get<VgtPrimitiveidReset>().value;
    for (uint32_t instance = first_instance; instance - first_instance < instances; ++instance) {
        if (stages.hs_en) {
            HullStage(machine, sink).draw(primitives, instance);
            continue;
        }
        uint32_t id = first_id - 1;
        for (const Primitive& primitive : primitives) sink.add({primitive, instance, id += !primitive.second_half});
    }
    sink.finish();
}

}  // namespace tepui::sim::amd
