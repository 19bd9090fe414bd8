#include "sim/nvidia/geometry_stage.h"

#include "util/arithmetic.h"

namespace tepui::sim::nvidia {
namespace {

Topology topology_of(nv::OutputTopology topology) {
    switch (topology) {
    case nv::OutputTopology::points: return Topology::points;
    case nv::OutputTopology::line_strip: return Topology::line_strip;
    case nv::OutputTopology::triangle_strip: return Topology::triangle_strip;
    }
    fault("the geometry shader's header has no valid topology");
}

}  // namespace

GeometryStage::GeometryStage(Machine& machine, const Vertices& inputs, unsigned input_vertices, bool provoking_first)
    : machine_(machine),
      program_(machine, nv::ShaderType::geometry, input_vertices),
      inputs_(inputs),
      outputs_(program_.header, machine.methods.enabled<nv::ColorClamp>()),
      topology_(topology_of(program_.header.topology)),
      provoking_first_(provoking_first) {
    const Header& header = program_.header;
    if (header.most_vertices == 0 || header.most_vertices > 1024 || header.invocations == 0 || header.invocations > 32)
        fault("a geometry shader has 1 to 32 invocations, and room for 1 to 1,024 vertices");
}

std::span<const NumberedPrimitive> GeometryStage::shade(std::span<const NumberedPrimitive> primitives) {
    primitives_ = primitives;
    outputs_.resize(warp_lanes);
    for (uint32_t invocation = 0; invocation < program_.header.invocations; ++invocation) {
        program_.run({.lanes = low_bits(primitives.size()), .attributes = this, .invocation = invocation});
        for (unsigned lane = 0; lane < primitives.size(); ++lane) {
            cut(lane);
            threads_[lane].emitted = 0;
        }
        machine_.counters.geometry_invocations += primitives.size();
    }
    made_.clear();
    for (Thread& thread : threads_) {
        made_.insert(made_.end(), thread.made.begin(), thread.made.end());
        thread.made.clear();
    }
    machine_.counters.geometry_primitives += made_.size();
    return made_;
}

uint32_t GeometryStage::load(unsigned lane, unsigned vertex, uint32_t address) {
    if (!program_.header.reads(address)) return Vertices::default_at(address);
    if (address == attribute::primitive_id) return primitives_[lane].id;
    return inputs_.get(primitives_[lane].shape.vertices[vertex], address);
}

void GeometryStage::store(unsigned lane, uint32_t address, uint32_t value, bool defined) {
    outputs_.set(lane, address, defined ? value : 0);
}

void GeometryStage::emit(unsigned lane, unsigned stream, hw::nvidia::Emit what) {
    using hw::nvidia::Emit;
    Thread& thread = threads_[lane];
    if (what != Emit::cut && thread.emitted < program_.header.most_vertices) {
        if (stream >= 4) fault("there is no stream {}", stream);
        if (stream != thread.stream) cut(lane);
        thread.stream = stream;
        ++thread.emitted;
        thread.strip.push_back(outputs_.size());
        outputs_.resize(outputs_.size() + 1);
        outputs_.copy(lane, thread.strip.back());
    }
    if (what == Emit::cut || what == Emit::vertex_then_cut) cut(lane);
}

void GeometryStage::cut(unsigned lane) {
    Thread& thread = threads_[lane];
    std::vector<Primitive> shapes;
    assemble(topology_, 0, thread.strip.size(), provoking_first_, shapes);
    for (Primitive& shape : shapes) {
        for (uint32_t& vertex : std::span(shape.vertices).first(shape.count)) vertex = thread.strip[vertex];
        thread.made.push_back({shape, primitives_[lane].id, thread.stream});
    }
    thread.strip.clear();
}

}  // namespace tepui::sim::nvidia
