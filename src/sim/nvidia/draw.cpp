#include "sim/nvidia/draw.h"

#include <algorithm>
#include <unordered_map>

#include "sim/nvidia/setup.h"
#include "sim/nvidia/stream_output.h"
#include "sim/nvidia/tessellation_stage.h"
#include "sim/nvidia/vertex_stage.h"

namespace tepui::sim::nvidia {
namespace {

constexpr uint64_t most_elements = 1 << 25;
constexpr size_t primitives_at_once = 1024;

Topology topology_of(nv::Topology topology) {
    if (topology == nv::Topology::line_loop) return Topology::line_loop;
    if (topology == nv::Topology::line_strip) return Topology::line_strip;
    if (topology > nv::Topology::triangle_strip_adjacency) fault("the topology is invalid");
    return static_cast<Topology>(topology);
}

// All that follows the data assembler.
class Pipeline {
public:
    // Patches have no corners.
    Pipeline(Machine& machine, uint32_t instance, unsigned corners, bool provoking_first)
        : has_geometry_(Program::is_enabled(machine, nv::ShaderType::geometry)),
          vertices_(machine, instance, !has_geometry_ && corners > 0),
          stream_output_(machine) {
        if (corners == 0) corners = tessellation_.emplace(machine, vertices_.outputs(), !has_geometry_).corners();
        if (has_geometry_) geometry_.emplace(machine, outputs(), corners, provoking_first);
        if (machine.methods.enabled<nv::RasterEnable>()) setup_.emplace(machine, outputs());
    }

    // The primitives' vertices are positions among the indices.
    void run(std::span<const uint32_t> indices, std::span<const NumberedPrimitive> primitives) {
        vertices_.shade(indices);
        pass_on(primitives);
    }
    void run_patch(std::span<const uint32_t> indices, uint32_t id) {
        vertices_.shade(indices);
        pass_on(tessellation_->shade(id));
    }

private:
    // Of the last stage so far.
    const Vertices& outputs() const {
        return geometry_ ? geometry_->outputs() : tessellation_ ? tessellation_->outputs() : vertices_.outputs();
    }

    void pass_on(std::span<const NumberedPrimitive> primitives) {
        if (!geometry_) return finish(primitives);
        for (size_t first = 0; first < primitives.size(); first += warp_lanes)
            finish(
                geometry_->shade(primitives.subspan(first, std::min<size_t>(warp_lanes, primitives.size() - first))));
    }

    void finish(std::span<const NumberedPrimitive> primitives) {
        for (const NumberedPrimitive& primitive : primitives) {
            const Primitive shape = primitive.shape.drawn();
            stream_output_.capture(outputs(), shape, primitive.stream);
            if (setup_ && primitive.stream == 0) setup_->draw(shape, primitive.id);
        }
    }

    bool has_geometry_;
    VertexStage vertices_;
    std::optional<TessellationStage> tessellation_;
    std::optional<GeometryStage> geometry_;
    StreamOutput stream_output_;
    std::optional<Setup> setup_;
};

}  // namespace

bool Drawer::method(uint32_t address, uint32_t value, bool render_enabled) {
    const MethodState& methods = machine_.methods;
    const auto add_inline = [&](unsigned bits) {
        reserve(32 / bits);
        for (unsigned low = 0; low < 32; low += bits) add(value >> low & low_bits(bits), true);
    };
    switch (address) {
    case nv::Begin::reg: begin(nv::Begin::unpack(value)); break;
    case nv::DrawInlineIndex::reg: add_inline(32); break;
    case nv::DrawInlineIndex2x16::reg: add_inline(16); break;
    case nv::DrawInlineIndex4x8::reg: add_inline(8); break;
    case nv::last_of<nv::DrawVertexArray>: add_array(methods.get<nv::DrawVertexArray>().first, value); break;
    case nv::last_of<nv::DrawIndexBuffer>: add_indexed(methods.get<nv::DrawIndexBuffer>()); break;
    case nv::DrawAuto::reg: {
        const uint32_t start = methods.get<nv::DrawAutoStart>().bytes, stride = methods.get<nv::DrawAutoStride>().bytes;
        add_array(0, stride > 0 && value > start ? (value - start) / stride : 0);
        break;
    }
    case nv::End::reg:
        if (!topology_) fault("no BEGIN has come before it");
        if (render_enabled) draw();
        topology_.reset();
        break;
    default:
        if (topology_ && !elements_.empty() && address != nv::EdgeFlag::reg && address != nv::DrawVertexArray::reg &&
            address != nv::DrawIndexBuffer::reg && address != nv::NoOperation::reg)
            fault("state must not change between the vertices of a draw and its END");
        return false;
    }
    return true;
}

void Drawer::begin(const nv::Begin& how) {
    if (topology_) fault("no END has closed the last BEGIN");
    topology_ = how.topology;
    instance_ = how.instance == nv::Instance::first ? 0 : instance_ + (how.instance == nv::Instance::next);
    elements_.clear();
    restarts_.assign(1, 0);
}

void Drawer::reserve(uint64_t count) const {
    if (!topology_) fault("no BEGIN has come before it");
    if (elements_.size() + count > most_elements) hang("{} vertices outlast the timeout", elements_.size() + count);
}

void Drawer::add(uint32_t index, bool may_restart) {
    const MethodState& methods = machine_.methods;
    if (may_restart && methods.enabled<nv::DaPrimitiveRestart>() &&
        index == methods.get<nv::DaPrimitiveRestartIndex>().value)
        restarts_.push_back(elements_.size());
    else
        elements_.push_back({index, methods.enabled<nv::EdgeFlag>()});
}

void Drawer::add_array(uint32_t first, uint32_t count) {
    reserve(count);
    const bool may_restart = machine_.methods.enabled<nv::DaPrimitiveRestartVertexArray>();
    for (uint32_t i = 0; i < count; ++i) add(first + i, may_restart);
}

// Indices beyond the limit are zeros.
void Drawer::add_indexed(const nv::DrawIndexBuffer& range) {
    reserve(range.count);
    const auto buffer = machine_.methods.get<nv::IndexBuffer>();
    const uint64_t bytes = 1U << buffer.size_log2, start = buffer.address + bytes * range.first;
    if (bytes > 4 || start % bytes != 0) fault("the indices at {:#x} cannot have {} bytes each", start, bytes);
    const uint64_t present =
        start > buffer.last_byte ? 0 : std::min<uint64_t>((buffer.last_byte + 1 - start) / bytes, range.count);
    const std::byte* data = present > 0 ? machine_.readable(Unit::vertex_fetch, start, present * bytes) : nullptr;
    for (uint64_t i = 0; i < range.count; ++i) {
        uint32_t index = 0;
        if (i < present) std::memcpy(&index, data + i * bytes, bytes);
        add(index, true);
    }
}

void Drawer::draw() {
    using enum nv::ShaderType;
    if (elements_.empty()) return;
    if (Program::is_enabled(machine_, vertex_before_cull)) fault("a vertex shader in two parts is not simulated");
    if (!Program::is_enabled(machine_, vertex)) fault("there is no vertex shader");
    if (Program::is_enabled(machine_, tessellation) != (topology_ == nv::Topology::patches))
        fault("patches and a tessellation shader need each other");
    const bool provoking_first = !machine_.methods.get<nv::ProvokingVertex>().last;
    restarts_.push_back(elements_.size());
    machine_.counters.vertices += elements_.size();
    topology_ == nv::Topology::patches ? draw_patches(provoking_first) : draw_primitives(provoking_first);
}

void Drawer::draw_patches(bool provoking_first) {
    std::vector<uint32_t> indices(machine_.methods.get<nv::Patch>().size);
    if (indices.empty() || indices.size() > warp_lanes) fault("a patch cannot have {} vertices", indices.size());
    const auto pipeline = std::make_unique<Pipeline>(machine_, instance_, 0, provoking_first);
    uint32_t id = 0;
    for (size_t run = 1; run < restarts_.size(); ++run) {
        for (size_t first = restarts_[run - 1]; first + indices.size() <= restarts_[run]; first += indices.size()) {
            for (size_t i = 0; i < indices.size(); ++i) indices[i] = elements_[first + i].index;
            pipeline->run_patch(indices, id++);
        }
    }
    machine_.counters.primitives += id;
}

void Drawer::draw_primitives(bool provoking_first) {
    const Topology topology = topology_of(*topology_);

    std::vector<Primitive> shapes;
    for (size_t i = 1; i < restarts_.size(); ++i)
        assemble(topology, restarts_[i - 1], restarts_[i] - restarts_[i - 1], provoking_first, shapes);
    machine_.counters.primitives += std::ranges::count(shapes, false, &Primitive::second_half);
    if (shapes.empty()) return;

    const bool has_edge_flags =
        topology == Topology::triangles || topology == Topology::quads || topology == Topology::polygon;
    const auto pipeline = std::make_unique<Pipeline>(machine_, instance_, shapes[0].count, provoking_first);
    std::vector<uint32_t> indices;
    std::unordered_map<uint32_t, uint32_t> positions;
    std::vector<NumberedPrimitive> batch;
    uint32_t id = -1;
    for (Primitive& shape : shapes) {
        for (unsigned corner = 0; corner < shape.count; ++corner) {
            const Element& element = elements_[shape.vertices[corner]];
            const auto [known, is_new] = positions.try_emplace(element.index, indices.size());
            if (is_new) indices.push_back(element.index);
            shape.vertices[corner] = known->second;
            if (has_edge_flags && !element.edge) shape.edges &= ~(1U << corner);
        }
        batch.push_back({shape, id += !shape.second_half});
        if (batch.size() < primitives_at_once && &shape != &shapes.back()) continue;
        pipeline->run(indices, batch);
        indices.clear();
        positions.clear();
        batch.clear();
    }
}

}  // namespace tepui::sim::nvidia
