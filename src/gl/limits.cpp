// The answers of glGet* that never change. Those about textures and framebuffers come through images.h.
#include "gl/debug.h"
#include "gl/get.h"
#include "gl/program.h"
#include "gl/vertex_array.h"

namespace tepui::gl {
namespace {

enum class StageLimit : uint8_t {
    uniform_components,
    combined_uniform_components,
    textures,
    uniform_blocks,
    storage_blocks,
    counter_buffers,
    counters,
    images,
    input_components,
    output_components,
    count
};

struct StageLimitNames {
    Stage stage;
    Need need;
    EnumArray<StageLimit, GLenum> names;
};

#define NAMES(stage, textures, inputs, outputs)                                                          \
    {                                                                                                    \
        {                                                                                                \
            GL_MAX_##stage##_UNIFORM_COMPONENTS, GL_MAX_COMBINED_##stage##_UNIFORM_COMPONENTS, textures, \
                GL_MAX_##stage##_UNIFORM_BLOCKS, GL_MAX_##stage##_SHADER_STORAGE_BLOCKS,                 \
                GL_MAX_##stage##_ATOMIC_COUNTER_BUFFERS, GL_MAX_##stage##_ATOMIC_COUNTERS,               \
                GL_MAX_##stage##_IMAGE_UNIFORMS, inputs, outputs                                         \
        }                                                                                                \
    }
constexpr StageLimitNames stage_limit_names[] = {
    {Stage::vertex, need::always, NAMES(VERTEX, GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS, 0, GL_MAX_VERTEX_OUTPUT_COMPONENTS)},
    {Stage::geometry, need::geometry,
     NAMES(GEOMETRY, GL_MAX_GEOMETRY_TEXTURE_IMAGE_UNITS, GL_MAX_GEOMETRY_INPUT_COMPONENTS,
           GL_MAX_GEOMETRY_OUTPUT_COMPONENTS)},
    {Stage::fragment, need::always, NAMES(FRAGMENT, GL_MAX_TEXTURE_IMAGE_UNITS, GL_MAX_FRAGMENT_INPUT_COMPONENTS, 0)},
    {Stage::compute, need::compute, NAMES(COMPUTE, GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS, 0, 0)},
    // The extensions for buffers and images have names for these two stages, even where there are no such shaders.
    {Stage::tess_control, need::desktop, NAMES(TESS_CONTROL, 0, 0, 0)},
    {Stage::tess_eval, need::desktop, NAMES(TESS_EVALUATION, 0, 0, 0)},
};
#undef NAMES

std::optional<Value> get_stage_limit(const Context& context, GLenum name) {
    const ir::Limits& limits = context.limits.shader;
    for (const StageLimitNames& row : stage_limit_names) {
        const ir::StageLimits& stage = limits.stages[row.stage];
        const uint32_t combined = stage.constant_components + stage.uniform_buffers * (limits.uniform_buffer_size / 4);
        const EnumArray<StageLimit, uint32_t> values{{stage.constant_components, combined, stage.textures,
                                                      stage.uniform_buffers, stage.storage_buffers,
                                                      stage.atomic_buffers, stage.atomic_counters, stage.images,
                                                      stage.input_components, stage.output_components}};
        for (const StageLimit limit : all<StageLimit>)
            if (name != 0 && row.names[limit] == name && context.has(row.need)) return values[limit];
    }
    return std::nullopt;
}

struct Limit {
    GLenum name;
    Need need;
    Value (*get)(const pipe::Limits&);
};

constexpr Need gather{.es = 31, .extension = Ext::ARB_texture_gather};
constexpr Need explicit_locations{.es = 31, .extension = Ext::ARB_explicit_uniform_location};
constexpr Need interpolation{.extension = Ext::OES_shader_multisample_interpolation};

#define LIMIT(name, need, ...) {name, need, []([[maybe_unused]] const pipe::Limits& l) { return Value(__VA_ARGS__); }}
constexpr Limit limit_table[] = {
    LIMIT(GL_SUBPIXEL_BITS, need::always, l.subpixel_bits),
    LIMIT(GL_MAX_VIEWPORT_DIMS, need::always, std::array{l.texture_2d_size, l.texture_2d_size}),
    LIMIT(GL_ALIASED_POINT_SIZE_RANGE, need::always, std::array{1.0F, l.point_size}),
    LIMIT(GL_ALIASED_LINE_WIDTH_RANGE, need::always, std::array{1.0F, l.line_width}),
    LIMIT(GL_POINT_SIZE_RANGE, need::desktop, std::array{1.0F, l.point_size}),
    LIMIT(GL_LINE_WIDTH_RANGE, need::desktop, std::array{1.0F, l.line_width}),
    LIMIT(GL_POINT_SIZE_GRANULARITY, need::desktop, 0.125F),
    LIMIT(GL_LINE_WIDTH_GRANULARITY, need::desktop, 0.125F),
    LIMIT(GL_MAX_CLIP_DISTANCES, need::desktop, l.shader.clip_distances),
    LIMIT(GL_MAX_CLIP_DISTANCES, need::always, 0),  // programs ask ES without looking for EXT_clip_cull_distance
    LIMIT(GL_MAX_SAMPLE_MASK_WORDS, need::sample_mask, 1),
    LIMIT(GL_MAX_DUAL_SOURCE_DRAW_BUFFERS, need::dual_source, l.shader.dual_source_targets),
    LIMIT(GL_QUADS_FOLLOW_PROVOKING_VERTEX_CONVENTION, need::compatibility, true),
    LIMIT(GL_MIN_FRAGMENT_INTERPOLATION_OFFSET, interpolation, -0.5F),
    LIMIT(GL_MAX_FRAGMENT_INTERPOLATION_OFFSET, interpolation, 0.5F),
    LIMIT(GL_FRAGMENT_INTERPOLATION_OFFSET_BITS, interpolation, 4),

    LIMIT(GL_MAX_VERTEX_ATTRIBS, need::always, l.shader.attributes),
    LIMIT(GL_MAX_VERTEX_ATTRIB_BINDINGS, need::attribute_bindings, l.shader.attributes),
    LIMIT(GL_MAX_VERTEX_ATTRIB_RELATIVE_OFFSET, need::attribute_bindings, max_relative_offset),
    LIMIT(GL_MAX_VERTEX_ATTRIB_STRIDE, need::attribute_bindings, max_vertex_stride),
    LIMIT(GL_MAX_ELEMENTS_VERTICES, need::es3, 1 << 20),
    LIMIT(GL_MAX_ELEMENTS_INDICES, need::es3, 1 << 20),
    LIMIT(GL_MAX_ELEMENT_INDEX, need::es3, INT32_MAX),
    LIMIT(GL_MIN_MAP_BUFFER_ALIGNMENT, need::desktop, 64),

    LIMIT(GL_SHADER_COMPILER, need::always, true),
    LIMIT(GL_NUM_SHADER_BINARY_FORMATS, need::always, 0),
    LIMIT(GL_SHADER_BINARY_FORMATS, need::always, std::array<GLenum, 0>{}),
    LIMIT(GL_NUM_PROGRAM_BINARY_FORMATS, need::always, 1),
    LIMIT(GL_PROGRAM_BINARY_FORMATS, need::always, program_binary_format),
    LIMIT(GL_MAX_VERTEX_UNIFORM_VECTORS, need::always, l.shader.stages[Stage::vertex].constant_components / 4),
    LIMIT(GL_MAX_FRAGMENT_UNIFORM_VECTORS, need::always, l.shader.stages[Stage::fragment].constant_components / 4),
    LIMIT(GL_MAX_VARYING_VECTORS, need::always, l.shader.varying_components / 4),
    LIMIT(GL_MAX_VARYING_COMPONENTS, need::es3, l.shader.varying_components),
    LIMIT(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS, need::always, l.shader.combined_textures),
    LIMIT(GL_MAX_SUBROUTINES, need::subroutines, ir::max_subroutines),
    LIMIT(GL_MAX_SUBROUTINE_UNIFORM_LOCATIONS, need::subroutines, ir::max_subroutine_locations),
    LIMIT(GL_MAX_UNIFORM_LOCATIONS, explicit_locations, l.shader.uniform_locations),
    LIMIT(GL_MIN_PROGRAM_TEXEL_OFFSET, need::es3, l.shader.min_texel_offset),
    LIMIT(GL_MAX_PROGRAM_TEXEL_OFFSET, need::es3, l.shader.max_texel_offset),
    LIMIT(GL_MIN_PROGRAM_TEXTURE_GATHER_OFFSET, gather, l.shader.min_gather_offset),
    LIMIT(GL_MAX_PROGRAM_TEXTURE_GATHER_OFFSET, gather, l.shader.max_gather_offset),
    LIMIT(GL_MAX_PROGRAM_TEXTURE_GATHER_COMPONENTS_ARB, {.extension = Ext::ARB_texture_gather}, 4),
    LIMIT(GL_MAX_GEOMETRY_OUTPUT_VERTICES, need::geometry, l.shader.geometry_output_vertices),
    LIMIT(GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS, need::geometry, l.shader.geometry_total_output_components),
    LIMIT(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, need::compute, l.shader.workgroup_invocations),
    LIMIT(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE, need::compute, l.shader.shared_memory_size),

    LIMIT(GL_MAX_UNIFORM_BUFFER_BINDINGS, need::es3, uniform_binding_count),
    LIMIT(GL_MAX_UNIFORM_BLOCK_SIZE, need::es3, l.shader.uniform_buffer_size),
    LIMIT(GL_MAX_COMBINED_UNIFORM_BLOCKS, need::es3, l.shader.combined_uniform_buffers),
    LIMIT(GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, need::es3, l.uniform_buffer_alignment),
    LIMIT(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS, need::storage_buffers, storage_binding_count),
    LIMIT(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, need::storage_buffers, l.shader.storage_buffer_size),
    LIMIT(GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS, need::storage_buffers, l.shader.combined_storage_buffers),
    LIMIT(GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT, need::storage_buffers, l.storage_buffer_alignment),
    LIMIT(GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS, need::atomic_counters, atomic_binding_count),
    LIMIT(GL_MAX_ATOMIC_COUNTER_BUFFER_SIZE, need::atomic_counters, l.shader.atomic_buffer_size),
    LIMIT(GL_MAX_COMBINED_ATOMIC_COUNTER_BUFFERS, need::atomic_counters, l.shader.combined_atomic_buffers),
    LIMIT(GL_MAX_COMBINED_ATOMIC_COUNTERS, need::atomic_counters, l.shader.combined_atomic_counters),
    LIMIT(GL_MAX_COMBINED_IMAGE_UNIFORMS, need::images, l.shader.combined_images),
    LIMIT(GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES, need::images,
          l.shader.combined_images + l.shader.combined_storage_buffers + l.shader.color_targets),

    LIMIT(GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS, need::es3, l.shader.feedback_interleaved_components),
    LIMIT(GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS, need::es3, l.shader.feedback_separate_components),
    LIMIT(GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS, need::es3, l.shader.feedback_buffers),
    LIMIT(GL_MAX_SERVER_WAIT_TIMEOUT, need::es3, INT32_MAX),
    LIMIT(GL_GPU_DISJOINT_EXT, {.extension = Ext::EXT_disjoint_timer_query}, false),
    LIMIT(GL_MAX_DEBUG_MESSAGE_LENGTH, need::always, DebugLog::max_message_length),
    LIMIT(GL_MAX_DEBUG_LOGGED_MESSAGES, need::always, DebugLog::max_messages),
    LIMIT(GL_MAX_DEBUG_GROUP_STACK_DEPTH, need::always, DebugLog::max_group_depth),
    LIMIT(GL_MAX_LABEL_LENGTH, need::always, DebugLog::max_label_length),
};
#undef LIMIT

}  // namespace

std::optional<Value> get_limit(const Context& context, GLenum name) {
    for (const Limit& limit : limit_table)
        if (limit.name == name && context.has(limit.need)) return limit.get(context.limits);
    return get_stage_limit(context, name);
}

}  // namespace tepui::gl
