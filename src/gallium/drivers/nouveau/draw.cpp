// A draw: the state that is stale, then its vertices between BEGIN and END.
#include <algorithm>
#include <cstring>

#include "gallium/auxiliary/vertex_format.h"
#include "gallium/drivers/nouveau/context.h"
#include "gallium/drivers/nouveau/formats.h"
#include "gallium/drivers/nouveau/preamble.h"
#include "gallium/drivers/nouveau/state.h"
#include "util/arithmetic.h"

namespace tepui::nouveau {
namespace {

using ir::Stage;
using pipe::Dirty;

nv::Topology topology_of(ir::Primitive primitive) {
    // The hardware has quads, quad strips and polygons before these.
    return static_cast<nv::Topology>(static_cast<uint32_t>(primitive) +
                                     (primitive >= ir::Primitive::lines_adjacency ? 3 : 0));
}

FragmentKey fragment_key(const Program& program, const pipe::DrawState& state, const pipe::Framebuffer& framebuffer) {
    const pipe::Blend& blend = state.blend;
    const bool multisampled = is_multisampled(state, framebuffer);
    nv50::FragmentKey key{.resources = resource_key(program.info(Stage::fragment), state.bindings[Stage::fragment]),
                          .targets = multisampled && blend.alpha_to_coverage,
                          .dual_source = is_dual_source(blend),
                          .multisample = multisampled,
                          .per_sample = multisampled && blend.sample_shading};
    for (uint32_t i = 0; i < (key.dual_source ? 1 : ir::max_color_targets); ++i)
        key.targets |= (framebuffer.colors[i].texture && blend.targets[i].write_mask) << i;
    return {key};
}

VertexKey vertex_key(const Program& program, const pipe::DrawState& state, const pipe::Framebuffer& framebuffer) {
    const auto resources = [&](Stage stage) { return resource_key(program.info(stage), state.bindings[stage]); };
    const auto& writes = program.info(program.last_vertex_stage()).outputs;
    VertexKey key{.last = {.resources = resources(program.last_vertex_stage()),
                           .point_size = state.rasterizer.program_point_size && writes[ir::slot::point_size],
                           .layer = framebuffer.layers > 1 && writes[ir::slot::layer]},
                  .vertex_resources = resources(Stage::vertex),
                  .feedback = state.feedback.counter && !program.source().feedback.empty()};
    for (const unsigned i : SetBits(state.rasterizer.clip_distances))
        key.last.clip_distances |= writes[ir::slot::clip_distance + i] << i;
    for (const unsigned i : SetBits(program.info(Stage::vertex).attributes))
        if (is_fetched_as_words(state.attributes[i].format)) key.formats[i] = state.attributes[i].format;
    return key;
}

// Those from the draw's offset on.
uint32_t indices_in_buffer(const pipe::Draw& draw) {
    return (draw.indices->size() - std::min(draw.index_offset, draw.indices->size())) / draw.index_size;
}

}  // namespace

void Context::emit_draw(const pipe::DrawState& state, Dirty dirty, const pipe::Draw& asked) {
    pipe::Draw draw = asked;
    if (draw.index_size) {
        const uint32_t present = indices_in_buffer(draw);
        if (present <= (draw.indirect ? 0 : draw.first)) {
            stale_ |= dirty.bits;
            return;
        }
        draw.count = std::min(draw.count, present - draw.first);
    }
    const Program& program = own(*state.program);
    std::vector<uint8_t> edge_flags;
    if (program.edge_flags() && has_outlines(state.rasterizer) && !draw.indirect)
        edge_flags = read_edge_flags(state.attributes[*program.edge_flags()], draw);

    open_stream();
    if (draw.index_size) bind_indices(draw);
    if (const uint32_t stale = stale_ | dirty.bits) {
        update_state(state, stale);
        stale_ = 0;
    }
    emit_barrier();
    if (program.writes_stencil()) return emit_stencil_passes(state, draw);
    emit_vertices(draw, edge_flags);
}

void Context::update_state(const pipe::DrawState& state, uint32_t stale, uint16_t stencil_pass) {
    const Program& program = own(*state.program);
    const pipe::Framebuffer& targets = framebuffer();
    if (stale & Stale::targets) emit_framebuffer(stream_, batch(), targets, device_.gpu().chip);

    if (stale & ~(Dirty::constants | Dirty::buffers | Dirty::viewport | Dirty::depth_stencil | Stale::counters)) {
        DrawKey key{vertex_key(program, state, targets), fragment_key(program, state, targets)};
        key.fragment.stencil_pass = stencil_pass;
        const Variant* variant = &program.variant(device_, key);
        if (std::exchange(variant_, variant) != variant) stale |= Dirty::program;
    }
    if (stale & Dirty::program) {
        binder_.bind_code(*variant_);
        stream_.set(nv::ApiMandatedEarlyZ{program.source().shaders[Stage::fragment]->early_fragment_tests});
    }
    for (const Shader& shader : variant_->shaders)
        binder_.bind_stage(program, shader, state.bindings[shader.stage], stale);
    if (stale & (Dirty::program | Dirty::attributes))
        binder_.bind_attributes(program.info(Stage::vertex).attributes, state.attributes);

    if (stale & (Dirty::rasterizer | Dirty::program))
        emit_rasterizer(stream_, state.rasterizer, variant_->last_vertex_stage());
    if (stale & (Dirty::viewport | Stale::targets)) emit_viewport(stream_, state, targets);
    if (stale & (Dirty::depth_stencil | Stale::targets)) emit_depth_stencil(stream_, state.depth_stencil, targets);
    if (stale & (Dirty::blend | Dirty::rasterizer | Dirty::program | Stale::targets))
        emit_blend(stream_, state, targets, variant_->fragment().fragment);

    if (stale & Stale::counters) stream_.set(nv::ZpassPixelCount{is_counting(pipe::QueryType::samples_passed)});
    if (stale & Dirty::feedback) {
        stop_feedback();
        if (state.feedback.counter && !program.source().feedback.empty())
            feedback_.start(state.feedback, program.source());
        stream_.set(nv::StreamOutput{feedback_.is_active()});
    }
    if (stale & (Dirty::feedback | Dirty::program))
        feedback_.set_layout(program.source(), variant_->last_vertex_stage());
}

void Context::bind_indices(const pipe::Draw& draw) {
    const uint64_t size = uint64_t{indices_in_buffer(draw)} * draw.index_size;
    uint64_t address = use(*draw.indices) + draw.index_offset;
    if (address % draw.index_size != 0) {
        const drm::MemoryRef aligned = device_.allocator().allocate(size, drm::Heap::device);
        emit_copy(aligned, 0, drm::own(*draw.indices).memory, draw.index_offset, size);
        address = aligned->address;
    }
    stream_.set(nv::IndexBuffer{address, address + size - 1, static_cast<uint32_t>(std::countr_zero(draw.index_size))});
    stream_.set(nv::DaPrimitiveRestart{draw.restart});
    if (draw.restart) stream_.set(nv::DaPrimitiveRestartIndex{draw.restart_index});
}

void Context::emit_vertices(const pipe::Draw& draw, std::span<const uint8_t> edge_flags) {
    const nv::Topology topology = topology_of(draw.primitive);
    const bool indexed = draw.index_size != 0;
    const uint32_t base_vertex = indexed ? draw.base_vertex : 0;
    stream_.set(nv::GlobalBaseVertexIndex{base_vertex});
    stream_.set(nv::VertexIdBase{base_vertex});

    if (!draw.indirect && (draw.instances == 1 || !edge_flags.empty())) {
        const auto add = [&](uint32_t first, uint32_t count) {
            stream_.emit(indexed ? nv::DrawIndexBuffer::reg : nv::DrawVertexArray::reg,
                         std::array{draw.first + first, count});
        };
        stream_.set(nv::GlobalBaseInstanceIndex{draw.first_instance});
        stream_.reserve(draw.instances * (8 + size_t{4} * edge_flags.size()));  // no BEGIN may stay open
        for (uint32_t instance = 0; instance < draw.instances; ++instance) {
            stream_.emit(nv::Begin{topology, instance ? nv::Instance::next : nv::Instance::first});
            if (edge_flags.empty()) add(0, draw.count);
            for (auto run = edge_flags.begin(); run != edge_flags.end();) {
                const auto end = std::find(run, edge_flags.end(), !*run);
                stream_.emit(nv::EdgeFlag{*run != 0});
                add(run - edge_flags.begin(), end - run);
                run = end;
            }
            stream_.emit(nv::End{});
        }
        if (!edge_flags.empty()) stream_.emit(nv::EdgeFlag{true});
        return;
    }

    const uint32_t macro = method_of(indexed ? Macro::draw_indices : Macro::draw_arrays),
                   begin = nv::Begin{topology}.pack();
    const uint32_t dwords = indexed ? 5 : 4;
    stream_.forget<nv::GlobalBaseInstanceIndex>();
    if (!draw.indirect) {
        const std::array words{begin,
                               draw.count,
                               draw.instances,
                               draw.first,
                               indexed ? base_vertex : draw.first_instance,
                               draw.first_instance};
        return stream_.emit(macro, std::span(words).first(1 + dwords), nv::PushMode::increment_once);
    }
    stream_.forget<nv::GlobalBaseVertexIndex>();
    stream_.forget<nv::VertexIdBase>();
    const drm::Memory& arguments = *drm::own(*draw.indirect).memory;
    if (batch().use_of(arguments) == drm::Use::write) stream_.emit(nv::SetReference{});
    stream_.emit(macro, std::array{begin},
                 drm::Commands{arguments.bo, use(*draw.indirect) + draw.indirect_offset, dwords});
}

// The first pass does all else that the shader does, and writes zeros. Each of the others sets one bit.
void Context::emit_stencil_passes(const pipe::DrawState& state, const pipe::Draw& draw) {
    stale_ = Stale::variant | Stale::counters | Dirty::depth_stencil;
    pipe::DepthStencil tests = state.depth_stencil;
    tests.front.reference = tests.back.reference = 0;
    emit_depth_stencil(stream_, tests, framebuffer());
    emit_vertices(draw, {});

    stream_.set(nv::ZpassPixelCount{});
    tests.depth_test = false;
    for (const unsigned bit : SetBits(tests.stencil_test ? tests.front.write_mask : 0)) {
        update_state(state, Stale::variant, bit + 1);
        barrier();  // a blit may read the texture that it renders to
        emit_barrier();
        tests.front = tests.back = {
            .pass = pipe::StencilOp::replace, .reference = 0xff, .write_mask = static_cast<uint8_t>(1 << bit)};
        emit_depth_stencil(stream_, tests, framebuffer());
        emit_vertices(draw, {});
    }
}

// The hardware takes an edge flag from a method, not from a vertex, so the CPU has to read them.
std::vector<uint8_t> Context::read_edge_flags(const pipe::VertexAttribute& attribute, const pipe::Draw& draw) {
    if (!attribute.buffer) return {};
    const auto contents = [&](pipe::Buffer& buffer) { return map(buffer, 0, buffer.size(), {pipe::Access::read}); };
    const std::byte* values = contents(*attribute.buffer);
    const std::byte* indices = draw.index_size ? contents(*draw.indices) + draw.index_offset : nullptr;
    const uint32_t size = aux::element_size(attribute.format) / attribute.format.components;
    std::vector<uint8_t> flags(draw.count);
    for (uint32_t i = 0; i < draw.count; ++i) {
        uint32_t vertex = indices ? 0 : draw.first + i;
        if (indices) std::memcpy(&vertex, indices + (size_t{draw.first} + i) * draw.index_size, draw.index_size);
        const uint64_t offset =
            attribute.offset + uint64_t{vertex + (indices ? draw.base_vertex : 0)} * attribute.stride;
        flags[i] = range_fits(offset, size, attribute.buffer->size()) &&
                   std::any_of(values + offset, values + offset + size, [](std::byte b) { return b != std::byte{}; });
    }
    return flags;
}

}  // namespace tepui::nouveau
