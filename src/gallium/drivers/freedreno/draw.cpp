// A draw. State goes out in groups: snippets of packets that the command processor runs before the next draw that it
// does not skip, and only in the passes that they are meant for. A draw writes those whose state has changed.
#include "gallium/drivers/freedreno/context.h"
#include "util/arithmetic.h"

namespace tepui::freedreno {
namespace {

using drm::Use;
using pipe::Dirty;
using pipe::QueryType;

// They run in this order. A pipeline's packets invalidate all that is loaded, so they come first.
enum class Group : uint8_t {
    binning_pipeline,
    pipeline,
    binning_constants,
    binning_uniform_buffers,
    constants,
    uniform_buffers,
    storage,
    textures,
    attributes,
    rasterizer,
    viewport,
    depth_stencil,
    blend,
    fragment_outputs,
    count
};

constexpr bool is_for_binning(Group group) {
    return group == Group::binning_pipeline || group == Group::binning_constants ||
           group == Group::binning_uniform_buffers;
}
constexpr bool is_shared(Group group) { return group >= Group::textures; }

// Each buffer's offset, in dwords, is flushed to a place of its own.
constexpr uint32_t feedback_offset_stride = 32;

// By ir::Primitive.
constexpr EnumArray<ir::Primitive, Primitive> primitives{
    {Primitive::points, Primitive::lines, Primitive::line_loop, Primitive::line_strip, Primitive::triangles,
     Primitive::triangle_strip, Primitive::triangle_fan, Primitive::lines_adjacency, Primitive::line_strip_adjacency,
     Primitive::triangles_adjacency, Primitive::triangle_strip_adjacency}};

bool makes_polygons(const Program& program, ir::Primitive primitive) {
    if (program.has(Stage::geometry)) primitive = program.source().shaders[Stage::geometry]->output_primitive;
    return (primitive >= ir::Primitive::triangles && primitive <= ir::Primitive::triangle_fan) ||
           primitive >= ir::Primitive::triangles_adjacency;
}

bool has_storage(const aux::StageInfo& info) { return info.storage_buffers || info.images; }

// Makes the record of where capture goes on, when a counter is first used.
void start_feedback(drm::Allocator& allocator, const pipe::Feedback& feedback, const ir::Program& program) {
    drm::FeedbackPosition position{
        allocator.allocate(ir::max_feedback_buffers * feedback_offset_stride, drm::Heap::host, drm::Contents::zeros)};
    for (uint32_t i = 0; i < ir::max_feedback_buffers; ++i) {
        if (!program.feedback_strides[i]) continue;
        position.word = i * feedback_offset_stride / sizeof(uint32_t);
        position.start = feedback.buffers[i].offset / sizeof(uint32_t);
        position.stride = program.feedback_strides[i] / sizeof(uint32_t);
        std::memcpy(position.offsets->data + i * feedback_offset_stride, &position.start, sizeof position.start);
    }
    drm::own(*feedback.counter).feedback = std::move(position);
}

}  // namespace

// The entries of one CP_SET_DRAW_STATE.
class Context::Groups {
public:
    void set(Group group, Snippet snippet) {
        const bool renders = !is_for_binning(group);
        writer_.put(CpSetDrawState{.size = snippet.dwords,
                                   .disable = snippet.dwords == 0,
                                   .binning = !renders || is_shared(group),
                                   .gmem = renders,
                                   .sysmem = renders,
                                   .group = static_cast<uint32_t>(group),
                                   .address = snippet.dwords ? snippet.address : 0}
                        .pack());
    }
    void emit(Writer& out) const {
        const std::span<const uint32_t> entries(words_.data(), writer_.position());
        if (entries.empty()) return;
        out.begin<CpSetDrawState>(entries.size());
        out.put(entries);
    }

private:
    std::array<uint32_t, CpSetDrawState::dwords* static_cast<size_t>(Group::count)> words_;
    Writer writer_{words_.data()};
};

// Returns whether it is another than before.
bool Context::choose_pipeline(const pipe::DrawState& state, Dirty dirty) {
    const Program& program = own(*state.program);
    const aux::StageInfo& fragment = program.info(Stage::fragment);
    const Targets& targets = pass_.targets();
    const pipe::Rasterizer& rasterizer = state.rasterizer;
    PipelineKey key = key_;
    if (dirty.any(Dirty::program | Dirty::textures)) {
        const auto clamps = [&](Stage stage) {
            return find_clamps(state.bindings[stage], program.info(stage).textures);
        };
        key.vertex_clamps = clamps(Stage::vertex);
        key.geometry_clamps = clamps(Stage::geometry);
        key.fragment_clamps = clamps(Stage::fragment);
    }
    if (dirty.any(Dirty::program | Dirty::attributes)) {
        key.doubles = {};
        for (const unsigned i : SetBits(program.info(Stage::vertex).attributes))
            if (const pipe::VertexFormat format = state.attributes[i].format; format.type == pipe::VertexType::f64)
                key.doubles[i] = format.components;
    }
    if (dirty.any(Dirty::program | Dirty::rasterizer | Dirty::blend)) {
        const bool multisample = is_multisampled(rasterizer, targets);
        key.fragment = {.color_targets = static_cast<uint8_t>(needed_colors(state, targets) & program.color_targets()),
                        .dual_source = blends_two_sources(state.blend, targets),
                        .multisample = multisample,
                        .per_sample = multisample && state.blend.sample_shading};
        key.clip_distances = rasterizer.clip_distances & program.clip_distances();
        key.point_size = rasterizer.program_point_size && program.writes(ir::slot::point_size);
        key.layer = targets.layers > 1 && program.writes(ir::slot::layer);
        key.point_coordinate_flipped = rasterizer.point_coord_y_down && fragment.reads(ir::SystemValue::point_t);
    }
    if (!dirty.any(Dirty::program) && std::memcmp(&key, &key_, sizeof key) == 0) return false;

    pipeline_ = &use_pipeline(program.pipeline(device_, key));
    key_ = key;
    const aux::StageInfo &vertex = program.info(Stage::vertex), &geometry = program.info(Stage::geometry);
    if (vertex.writes_memory || geometry.writes_memory) pass_.forbid_tiling();
    if (program.has(Stage::geometry) || has_storage(vertex)) pass_.forbid_binning();
    if (pass_.may_bin()) {
        const PipelineKey positions{.vertex_clamps = key.vertex_clamps,
                                    .doubles = key.doubles,
                                    .clip_distances = key.clip_distances,
                                    .point_size = key.point_size,
                                    .binning = true};
        binning_pipeline_ = &use_pipeline(program.pipeline(device_, positions));
    }
    return true;
}

void Context::update_resources(Groups& groups, const pipe::DrawState& state, Dirty dirty) {
    if (!dirty.any(Dirty::program | Dirty::constants | Dirty::buffers | Dirty::textures | Dirty::attributes)) return;
    const Program& program = own(*state.program);
    const bool all = dirty.any(Dirty::program);
    const auto changed = [&](uint32_t bits) { return all || dirty.any(bits); };
    if (pass_.may_bin()) {
        const BoundStages stages(*binning_pipeline_, program, state.bindings);
        if (all) groups.set(Group::binning_pipeline, binning_pipeline_->state);
        if (changed(Dirty::constants)) groups.set(Group::binning_constants, binder_.constants(stages));
        if (changed(Dirty::buffers)) groups.set(Group::binning_uniform_buffers, binder_.uniform_buffers(stages));
    }
    const BoundStages stages(*pipeline_, program, state.bindings);
    if (all) groups.set(Group::pipeline, pipeline_->state);
    if (changed(Dirty::constants)) groups.set(Group::constants, binder_.constants(stages));
    if (changed(Dirty::buffers)) groups.set(Group::uniform_buffers, binder_.uniform_buffers(stages));
    if (changed(Dirty::buffers | Dirty::textures)) groups.set(Group::storage, binder_.storage(stages));
    if (changed(Dirty::textures)) groups.set(Group::textures, binder_.textures(stages));
    if (changed(Dirty::attributes)) groups.set(Group::attributes, binder_.attributes(*pipeline_, state.attributes));
}

void Context::update_fixed_function(Groups& groups, const pipe::DrawState& state, Dirty dirty) {
    const Targets& targets = pass_.targets();
    const auto update = [&](Group group, uint32_t bits, auto write) {
        if (dirty.any(bits | Dirty::rasterizer)) groups.set(group, encoder_.snippets.record(0, write));
    };
    update(Group::rasterizer, 0, [&](Writer& out) { emit_rasterizer(out, state.rasterizer, targets); });
    update(Group::viewport, Dirty::viewport, [&](Writer& out) { emit_viewport(out, state); });
    update(Group::depth_stencil, Dirty::depth_stencil, [&](Writer& out) {
        emit_depth_stencil(out, state, targets);
        pass_.note_tests(tested_aspects(state.depth_stencil, targets));
        if (is_counting(QueryType::primitives_generated)) pass_.forbid_tiling();
    });
    update(Group::blend, Dirty::blend, [&](Writer& out) { emit_blend(out, state, targets); });
    update(Group::fragment_outputs, Dirty::program | Dirty::depth_stencil | Dirty::blend, [&](Writer& out) {
        emit_fragment_outputs(out, state, targets, pipeline_->binaries[Stage::fragment]->fragment,
                              own(*state.program).source().shaders[Stage::fragment]->early_fragment_tests,
                              is_counting(QueryType::samples_passed));
    });
}

// Capture is not in a group: its pass is rendered directly, and skips no draw.
void Context::update_feedback(const pipe::DrawState& state) {
    if (capturing_) {
        // The next draws may read what was captured, or go on where it stopped.
        Writer& out = encoder_.draws.writer();
        out.set(VpcSoCntl{});
        encoder_.flush_caches(out);
        capturing_ = 0;
    }
    const pipe::Feedback& feedback = state.feedback;
    if (!feedback.counter || pipeline_->feedback_state.empty()) return;

    const ir::Program& program = own(*state.program).source();
    const drm::FeedbackPosition& position = drm::own(*feedback.counter).feedback;
    if (!position.offsets) start_feedback(device_.allocator(), feedback, program);
    const uint64_t offsets = batch().use(position.offsets, Use::write);
    pass_.forbid_tiling();
    Writer& out = encoder_.draws.writer();
    for (uint32_t i = 0; i < ir::max_feedback_buffers; ++i) {
        if (!program.feedback_strides[i]) continue;
        const auto& [buffer, start, size] = feedback.buffers[i];
        const size_t end = buffer && start < buffer->size() ? start + std::min(size, buffer->size() - start) : 0;
        const uint64_t offset = offsets + uint64_t{i} * feedback_offset_stride;
        out.set_at(i, VpcSoBufferBase{buffer ? use(*buffer, Use::write) : 0},
                   VpcSoBufferSize{static_cast<uint32_t>(end)}, VpcSoFlushBase{offset});
        out.emit(CpMemToReg{.target = VpcSoBufferOffset::reg + i * VpcSoBufferOffset::reg_stride,
                            .shift_by_2 = true,
                            .unk31 = true,
                            .address = offset});
        capturing_ |= 1U << i;
    }
    out.put(pipeline_->feedback_state);
    out.begin<CpWaitForIdle>(0);
}

void Context::emit_primitives(const pipe::DrawState& state, const pipe::Draw& draw) {
    uint64_t indices = 0;
    uint32_t index_count = 0, count = draw.count;
    if (draw.indices) {
        indices = use(*draw.indices) + draw.index_offset;
        index_count = (draw.indices->size() - std::min(draw.index_offset, draw.indices->size())) >> draw.index_size / 2;
        count = std::min(count, index_count - std::min(draw.first, index_count));
        if (count == 0 && !draw.indirect) return;
    }
    const uint64_t arguments = draw.indirect ? use(*draw.indirect) + draw.indirect_offset : 0;
    Writer& out = encoder_.draws.writer();

    const bool restart = draw.restart && draw.indices;
    const PcCntl control{.primitive_restart = restart, .provoking_vtx_last = !state.rasterizer.provoking_first};
    if (const std::array assembly{control.pack(), restart ? draw.restart_index : ~0U}; assembly != assembly_) {
        assembly_ = assembly;
        out.set(PcRestartIndex{assembly[1]}, control);
    }
    const uint32_t initiator =
        DrawInitiator{.primitive = primitives[draw.primitive],
                      .source = draw.indices ? IndexSource::memory : IndexSource::counter,
                      .use_visibility = true,
                      .index_size = static_cast<IndexSize>(draw.indices ? draw.index_size / 2 : 0),
                      .gs_enable = pipeline_->binaries[Stage::geometry] != nullptr}
            .pack();
    if (draw.indirect) {
        pass_.forbid_binning();
        offsets_.reset();
        out.emit(CpDrawIndirectMulti{initiator, draw.indices ? IndirectDraw::indexed : IndirectDraw::plain, 0, 1},
                 draw.indices ? 6 : 3);
        if (draw.indices) {
            out.put_address(indices);
            out.put(index_count);
        }
        out.put_address(arguments);
        out.put(0);
        return;
    }

    if (pass_.may_bin())
        pass_.note_draw(draw.primitive == ir::Primitive::triangles ? count / 3 : count, draw.instances);
    const std::array offsets{draw.indices ? static_cast<uint32_t>(draw.base_vertex) : draw.first, draw.first_instance};
    if (offsets != offsets_) {
        offsets_ = offsets;
        out.set_all(VfdIndexOffset::reg, offsets);
    }
    if (draw.indices) {
        out.emit(CpDrawIndxOffset{initiator, draw.instances, count, draw.first, indices, index_count});
    } else {
        out.begin<CpDrawIndxOffset>(3);
        out.put(std::array{initiator, draw.instances, count});
    }
}

void Context::emit_one_mode(const pipe::DrawState& state, Dirty dirty, const pipe::Draw& draw) {
    // Each bin starts with no state.
    if (!pass_.has_draws()) {
        dirty = {};
        capturing_ = 0;
        offsets_ = assembly_ = std::nullopt;
    }
    dirty.bits |= std::exchange(stale_, 0);
    if (dirty.bits) {
        constexpr uint32_t key_bits =
            Dirty::program | Dirty::textures | Dirty::attributes | Dirty::rasterizer | Dirty::blend;
        if (dirty.any(key_bits) && choose_pipeline(state, dirty)) dirty.bits |= Dirty::program;
        Groups groups;
        update_resources(groups, state, dirty);
        update_fixed_function(groups, state, dirty);
        if (dirty.any(Dirty::program | Dirty::feedback)) update_feedback(state);
        groups.emit(encoder_.draws.writer());
    }

    emit_primitives(state, draw);
    for (const unsigned i : SetBits(capturing_))
        encoder_.draws.writer().event(static_cast<Event>(static_cast<uint32_t>(Event::flush_so_0) + i));
}

// Where the faces differ in their fill mode, the back ones get a draw of their own, which must count for nothing else.
void Context::emit_unfilled(pipe::DrawState state, const pipe::Draw& draw) {
    const std::shared_ptr<pipe::Program> program = state.program;
    pipe::Rasterizer& rasterizer = state.rasterizer;
    const auto emit_faces = [&] {
        const auto& marked =
            own(*program).with_edge_flags(rasterizer.cull_front ? rasterizer.fill_back : rasterizer.fill_front);
        state.program = marked && draw.primitive == ir::Primitive::triangles ? marked : program;
        emit_one_mode(state, {}, draw);
        stale_ = Dirty{}.bits;
    };
    const bool apart = rasterizer.fill_front != rasterizer.fill_back && !rasterizer.cull_front && !rasterizer.cull_back;
    rasterizer.cull_back |= apart;
    emit_faces();
    if (!apart) return;

    rasterizer.cull_front = std::exchange(rasterizer.cull_back, false);
    state.feedback = {};
    const bool counts = is_counting(QueryType::primitives_generated);
    if (counts) encoder_.draws.writer().event(Event::stop_primitive_ctrs);
    emit_faces();
    if (counts) encoder_.draws.writer().event(Event::start_primitive_ctrs);
}

void Context::emit_draw(const pipe::DrawState& state, Dirty dirty, const pipe::Draw& draw) {
    const Program& program = own(*state.program);
    const bool is_native =
        state.rasterizer.fill_front == state.rasterizer.fill_back && !program.writes(ir::slot::edge_flag);
    if (is_native || !makes_polygons(program, draw.primitive)) return emit_one_mode(state, dirty, draw);
    emit_unfilled(state, draw);
}

}  // namespace tepui::freedreno
