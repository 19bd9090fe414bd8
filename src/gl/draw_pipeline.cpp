#include <algorithm>
#include <bit>

#include "gl/draw.h"
#include "gl/feedback.h"
#include "gl/legacy_hooks.h"
#include "gl/pipe_state.h"

namespace tepui::gl {
namespace {

constexpr uint32_t binding_bits = Dirty::constants | Dirty::buffers | Dirty::textures;
constexpr Stage graphics_stages[] = {Stage::vertex, Stage::geometry, Stage::fragment};
constexpr size_t max_combinations = 32;

// The input of a geometry shader that a mode feeds. Quads feed none.
GLenum geometry_input(GLenum mode) {
    switch (mode) {
    case GL_LINE_LOOP:
    case GL_LINE_STRIP: return GL_LINES;
    case GL_TRIANGLE_STRIP:
    case GL_TRIANGLE_FAN: return GL_TRIANGLES;
    case GL_LINE_STRIP_ADJACENCY: return GL_LINES_ADJACENCY;
    case GL_TRIANGLE_STRIP_ADJACENCY: return GL_TRIANGLES_ADJACENCY;
    default: return mode;
    }
}

GLenum captured_primitive(GLenum mode) {
    const GLenum input = geometry_input(mode);
    return input == GL_POINTS ? GL_POINTS : input == GL_LINES || input == GL_LINES_ADJACENCY ? GL_LINES : GL_TRIANGLES;
}

ir::Primitive to_primitive(GLenum mode) {
    constexpr auto first_adjacency = static_cast<GLenum>(ir::Primitive::lines_adjacency);
    return static_cast<ir::Primitive>(mode < GL_LINES_ADJACENCY ? mode : mode - GL_LINES_ADJACENCY + first_adjacency);
}

void fill_state_uniforms(Context& context, const DrawTarget& target, Executable& executable) {
    const auto bits = [](auto value) { return std::bit_cast<uint32_t>(static_cast<float>(value)); };
    for (const link::StateUniform& uniform : executable.linked.state) {
        const std::span words(&executable.words[uniform.word], uniform.words);
        if (uniform.name == "gl_DepthRange") {
            const auto [near, far] = context.state->depth_range;
            std::ranges::copy(std::array{bits(near), bits(far), bits(far - near)}, words.begin());
        } else if (uniform.name == "gl_NumSamples") {
            words[0] = target.samples;
        } else if (uniform.name == ir::framebuffer_height_name) {
            words[0] = bits(target.height);
        } else if (context.legacy) {
            context.legacy->fill_uniform(uniform.name, words);
        }
    }
}

void bind_buffers(const BufferBindings& bound, const Executable& executable, const link::StageTables& tables,
                  pipe::Bindings& bindings) {
    for (size_t i = 0; const uint32_t block : tables.uniform_buffers)
        bindings.uniform_buffers[i++] = bound.uniforms[executable.uniform_bindings[block]].resolve();
    for (size_t i = 0; const auto [block, counters] : tables.storage_buffers)
        bindings.storage_buffers[i++] = counters
                                            ? bound.atomics[executable.linked.counter_buffers[block].binding].resolve()
                                            : bound.storages[executable.storage_bindings[block]].resolve();
}

void bind_textures(Context& context, const Executable& executable, const link::StageTables& tables,
                   pipe::Bindings& bindings) {
    for (size_t i = 0; i < tables.textures.size(); ++i) {
        const auto& [word, shape, fetched] = tables.textures[i];
        const SamplerUse use{texture_target(shape), shape.kind, shape.shadow, fetched,
                             shape.shadow && executable.linked.version >= 130};
        resolve_texture_unit(context, executable.words[word], use, bindings.textures[i], bindings.samplers[i]);
    }
    for (size_t i = 0; i < tables.images.size(); ++i)
        resolve_image_unit(context, executable.words[tables.images[i].word], bindings.images[i]);
}

pipe::Feedback make_feedback(const TransformFeedback& object) {
    if (!object.is_capturing()) return {};
    pipe::Feedback feedback{object.counter};
    for (size_t i = 0; i < object.buffers.size(); ++i) feedback.buffers[i] = object.buffers[i].resolve();
    return feedback;
}

Status check_feedback_buffers(const TransformFeedback& object) {
    for (const IndexedBinding& binding : object.buffers)
        if (object.is_capturing() && binding.buffer) TRY(binding.buffer->check_usable());
    return {};
}

const std::shared_ptr<pipe::Program>& own_code(Context& context, Executable& executable) {
    if (!executable.code) executable.code = context.device->create_program(executable.linked.code);
    return executable.code;
}

}  // namespace

Status DrawPipeline::prepare(GLenum mode) {
    if (context_.seen_epoch != context_.shared->epoch) [[unlikely]] {
        context_.seen_epoch = context_.shared->epoch;
        context_.touch(Dirty::everything);
    }
    if (context_.dirty & Dirty::framebuffer) target_ = TRY(check_draw_target(context_));
    if (context_.legacy) context_.legacy->revise_shading(mode);
    if (context_.dirty) TRY(update());
    return check_primitive(mode);
}

// An error leaves Context::dirty as it is, so that the next draw meets it again.
[[gnu::noinline]] Status DrawPipeline::update() {
    uint32_t& dirty = context_.dirty;
    if (dirty & Dirty::program) {
        TRY(update_shading());
        dirty |= binding_bits | Dirty::attributes;
    }
    if (dirty & Dirty::framebuffer) dirty |= Dirty::constants | Dirty::depth_stencil | Dirty::blend;
    if (dirty & Dirty::viewport) dirty |= Dirty::constants;

    if (dirty & Dirty::textures) TRY(check_texture_units(shading_.stages));
    if (dirty & (Dirty::attributes | Dirty::feedback)) {
        TRY(check_vertex_buffers(context_));
        TRY(check_feedback_buffers(*context_.feedback->object));
    }
    update_fixed_state(dirty);
    if (dirty & Dirty::blend) TRY(check_blending());

    if (shading_.code) {
        for (const Stage stage : graphics_stages)
            if (shading_.stages[stage]) update_bindings(dirty, *shading_.stages[stage], stage, state_.bindings[stage]);
        if (dirty & Dirty::attributes)
            update_attributes(context_, *shading_.attributes, uploader_, state_.attributes, client_arrays_);
    }
    if (context_.legacy) context_.legacy->complete_state(dirty, state_);
    unsent_ |= std::exchange(dirty, 0) & pipe::Dirty::all;
    return {};
}

Status DrawPipeline::update_shading() {
    shading_ = {TRY(current_stages(context_))};
    shading_.stages[Stage::compute] = nullptr;
    if (context_.legacy) context_.legacy->complete_shading(shading_);
    if (!shading_.code && shading_.stages[Stage::vertex]) {
        shading_.code = find_code(shading_.stages);
        shading_.attributes = &shading_.stages[Stage::vertex]->linked.attributes;
    }
    state_.program = shading_.code;
    // The constants of a stage that has gone point into a program that may have gone too.
    for (const Stage stage : graphics_stages) state_.bindings[stage].constants = {};
    return {};
}

std::shared_ptr<pipe::Program> DrawPipeline::find_code(const Stages& stages) {
    const std::shared_ptr<Executable>& vertex = stages[Stage::vertex];
    if (std::ranges::all_of(stages, [&](const auto& executable) { return !executable || executable == vertex; }))
        return own_code(context_, *vertex);

    const auto found = std::ranges::find(combinations_, stages, &Shading::stages);
    if (found != combinations_.end()) return found->code;
    if (combinations_.size() == max_combinations) combinations_.erase(combinations_.begin());
    combinations_.push_back({stages, context_.device->create_program(link::combine(linked_programs(stages)))});
    return combinations_.back().code;
}

void DrawPipeline::update_bindings(uint32_t dirty, Executable& executable, Stage stage, pipe::Bindings& bindings) {
    const link::StageTables& tables = executable.linked.tables[stage];
    if (dirty & Dirty::constants) {
        fill_state_uniforms(context_, target_, executable);
        if (!executable.linked.subroutines[stage].uniforms.empty())
            fill_subroutine_uniforms(context_, executable, stage);
        bindings.constants = std::span(executable.words).subspan(tables.first_word, tables.word_count);
    }
    if (dirty & Dirty::buffers) bind_buffers(*context_.buffers, executable, tables, bindings);
    if (dirty & Dirty::textures) bind_textures(context_, executable, tables, bindings);
}

void DrawPipeline::update_fixed_state(uint32_t dirty) {
    const RenderState& state = *context_.state;
    if (dirty & Dirty::rasterizer) state_.rasterizer = make_rasterizer(context_);
    if (dirty & Dirty::viewport) {
        state_.viewport = make_viewport(state);
        state_.scissor = scissor_rect(state);
    }
    if (dirty & Dirty::depth_stencil) state_.depth_stencil = make_depth_stencil(state, target_);
    if (dirty & Dirty::blend) state_.blend = make_blend(state, target_);
    if (dirty & Dirty::feedback) state_.feedback = make_feedback(*context_.feedback->object);
}

Status DrawPipeline::check_blending() const {
    const uint32_t limit = context_.limits.shader.dual_source_targets;
    if (target_.colors >> limit == 0) return {};
    for (const pipe::TargetBlend& target : state_.blend.targets)
        for (const pipe::BlendEquation& equation : {target.rgb, target.alpha})
            if (is_dual_source(equation.source) || is_dual_source(equation.destination))
                return invalid_operation("dual-source blending works with {} draw buffer", limit);
    return {};
}

Status DrawPipeline::check_primitive(GLenum mode) const {
    if (const Executable* executable = shading_.stages[Stage::geometry].get()) {
        const ir::Shader& shader = *executable->linked.code.shaders[Stage::geometry];
        if (geometry_input(mode) != primitive_enum(shader.input_primitive))
            return invalid_operation("the geometry shader takes other primitives than mode {}", mode);
        mode = primitive_enum(shader.output_primitive);
    }
    const TransformFeedback& feedback = *context_.feedback->object;
    if (feedback.is_capturing() && feedback.mode != captured_primitive(mode))
        return invalid_operation("transform feedback captures other primitives than mode {}", mode);
    return {};
}

void DrawPipeline::draw(DrawCall call) {
    const bool empty = !call.indirect && (call.count == 0 || call.instances == 0);
    const bool no_indices = call.index_size && !call.indices && !call.client_indices;
    if (!shading_.code || empty || no_indices || !render_condition_passes(context_)) return;
    call.primitive = to_primitive(call.mode);

    if (client_arrays_.mask) {
        upload_client_arrays(context_, client_arrays_, call, call.client_indices, uploader_, state_.attributes);
        unsent_ |= Dirty::attributes;
    }
    pipe::BufferRange indices;
    if (call.client_indices) {
        indices = uploader_.upload(call.client_indices, size_t{call.count} * call.index_size);
        call.indices = indices.buffer.get();
        call.index_offset = indices.offset;
    }
    begin_drawing(context_);
    context_.pipe->draw(state_, {unsent_}, call);
    unsent_ = 0;
}

Status DrawPipeline::dispatch(const pipe::Dispatch& dispatch) {
    Stages stages;
    stages[Stage::compute] = TRY(current_stages(context_))[Stage::compute];
    if (!stages[Stage::compute]) return invalid_operation("no program with a compute shader is in use");
    TRY(check_texture_units(stages));
    const bool empty = !dispatch.indirect && std::ranges::count(dispatch.groups, 0) > 0;
    if (empty || !render_condition_passes(context_)) return {};

    pipe::Bindings bindings;
    update_bindings(binding_bits, *stages[Stage::compute], Stage::compute, bindings);
    end_pass(context_);  // whose clears may still be waiting
    context_.pipe->dispatch(*own_code(context_, *stages[Stage::compute]), bindings, dispatch);
    return {};
}

[[gnu::flatten]] Status execute_draw(Context& context, const DrawCall& call) {
    TRY(context.draws->prepare(call.mode));
    context.draws->draw(call);
    return {};
}

}  // namespace tepui::gl
