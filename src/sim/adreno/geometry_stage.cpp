// The vertex flags are as Mesa's ir3_nir_lower_tess.c has them.
#include "sim/adreno/geometry_stage.h"

#include "hw/adreno/packet.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint32_t stream_flags = 3, starts_strip = 4;

}  // namespace

GeometryStage::GeometryStage(Machine& machine, VertexSource& source, Setup& setup)
    : machine_(machine),
      setup_(setup),
      source_(source),
      shader_(machine.shader(machine.shader_state(StageKind::geometry))),
      outputs_(machine.registers, setup.last_stage()),
      shape_(machine.registers.get<PcGsParam0>()),
      header_register_(machine.registers.get<VfdCntl5>().regid_gsheader),
      id_register_(source.primitive_id_register()) {}

void GeometryStage::add(const InputPrimitive& primitive) {
    if ((waiting_.size() + 1) * primitive.indices.count > wave_lanes) finish();
    waiting_.push_back(primitive);
}

void GeometryStage::finish() {
    if (waiting_.empty()) return;
    run_vertices();
    const uint32_t invocations = waiting_.size() * (shape_.gs_invocations + 1);
    const uint32_t threads = invocations * (shape_.gs_vertices_out + 1);
    for (uint32_t first = 0; first < threads; first += wave_lanes)
        run_threads(first, std::min(threads - first, wave_lanes));
    machine_.counters.add(Statistic::geometry_shaders, invocations);
    waiting_.clear();
}

void GeometryStage::run_vertices() {
    VertexIds ids;
    Lanes headers{}, primitive_ids{};
    for (uint32_t i = 0; i < waiting_.size(); ++i) {
        for (uint32_t vertex = 0; vertex < waiting_[i].indices.count; ++vertex, ++ids.count) {
            ids.index[ids.count] = waiting_[i].indices.vertices[vertex];
            ids.instance[ids.count] = waiting_[i].instance;
            headers[ids.count] = header_of(i, vertex, 0, 0);
            primitive_ids[ids.count] = waiting_[i].id;
        }
    }
    local_.assign(16 * waiting_.size() * std::max(machine_.registers.get<PcPrimitiveCntl6>().stride_in_vpc, 1U), {});
    Wave& wave = source_.start(ids, local_);
    wave.set(header_register_, headers);
    wave.set(id_register_, primitive_ids);
    source_.run(wave);

    if (!wave.chained()) fault("the stage before the geometry shader does not chain to it");
    for (unsigned lane = 0; lane < ids.count; ++lane)
        if ((header_register_ != unused_register && wave.get(header_register_, lane) != headers[lane]) ||
            (id_register_ != unused_register && wave.get(id_register_, lane) != primitive_ids[lane]))
            fault("the stage before the geometry shader does not hand on the header and the primitive's ID");
}

// Threads count the vertices of an invocation, then invocations, then primitives.
void GeometryStage::run_threads(uint32_t first, unsigned lanes) {
    const uint32_t vertices = shape_.gs_vertices_out + 1, of_primitive = vertices * (shape_.gs_invocations + 1);
    Lanes headers{}, primitive_ids{}, flags;
    for (uint32_t lane = 0, thread = first; lane < lanes; ++lane, ++thread) {
        headers[lane] = header_of(thread / of_primitive, 0, thread % of_primitive / vertices, thread % vertices);
        primitive_ids[lane] = waiting_[thread / of_primitive].id;
    }
    Wave& wave = machine_.waves(StageKind::geometry)[0];
    shader_.start(wave, {.lanes = hw::bit_mask(lanes), .local = local_});
    wave.set(header_register_, headers);
    wave.set(id_register_, primitive_ids);
    shader_.run(wave);
    outputs_.read(wave, lanes);
    wave.get(machine_.registers.get<SpGsOutputCntl>().flags_regid, false, flags);

    for (uint32_t lane = 0, thread = first; lane < lanes; ++lane, ++thread) {
        if (thread % vertices == 0) strip_length_ = 0;
        if (wave.survivors() >> lane & 1) emit(outputs_[lane], flags[lane], primitive_ids[lane]);
        if ((thread + 1) % of_primitive == 0) setup_.end_input_primitive(waiting_[thread / of_primitive].ends_instance);
    }
}

void GeometryStage::emit(VertexWords vertex, uint32_t flags, uint32_t primitive_id) {
    if (flags & starts_strip) strip_length_ = 0;
    std::ranges::rotate(last_vertices_, last_vertices_.begin() + 1);
    last_vertices_.back().assign(vertex.begin(), vertex.end());
    const unsigned count = shape_.gs_output == GsOutput::points ? 1 : shape_.gs_output == GsOutput::lines ? 2 : 3;
    if (++strip_length_ < count) return;

    std::array<VertexWords, 3> vertices{last_vertices_[0], last_vertices_[1], last_vertices_[2]};
    // Every other triangle is turned, in a way that leaves the provoking vertex where it is.
    if (count == 3 && (strip_length_ % 2 == 0) == (shape_.gs_output == GsOutput::triangles_cw))
        std::swap(vertices[1], vertices[machine_.registers.get<PcCntl>().provoking_vtx_last ? 0 : 2]);
    machine_.counters.add(Statistic::geometry_primitives, 1);
    setup_.add(flags & stream_flags, std::span(vertices).last(count), primitive_id);
}

}  // namespace tepui::sim::adreno
