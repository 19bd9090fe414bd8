#pragma once

#include <array>

#include "compiler/ir/stage.h"

namespace tepui::ir {

// A stage that a driver lacks has no constants.
struct StageLimits {
    uint32_t constant_components = 0;
    uint32_t input_components = 0, output_components = 0;
    uint32_t textures = 0, uniform_buffers = 0, storage_buffers = 0, atomic_buffers = 0, atomic_counters = 0,
             images = 0;
};

// What a driver can run. The linker enforces these, so that a program that links never fails at a draw.
struct Limits {
    PerStage<StageLimits> stages{};
    uint32_t attributes = 0, varying_components = 0, clip_distances = 0;
    uint32_t color_targets = 0, dual_source_targets = 0, samples = 0;
    uint32_t combined_textures = 0, combined_uniform_buffers = 0, combined_storage_buffers = 0;
    uint32_t combined_atomic_buffers = 0, combined_atomic_counters = 0, combined_images = 0;
    uint32_t uniform_locations = 0;
    uint32_t uniform_buffer_size = 0, storage_buffer_size = 0, atomic_buffer_size = 0;
    int32_t min_texel_offset = 0, max_texel_offset = 0, min_gather_offset = 0, max_gather_offset = 0;
    uint32_t feedback_buffers = 0, feedback_interleaved_components = 0, feedback_separate_components = 0;
    uint32_t geometry_output_vertices = 0, geometry_total_output_components = 0;
    std::array<uint32_t, 3> workgroup_count{}, workgroup_size{};
    uint32_t workgroup_invocations = 0, shared_memory_size = 0;
};

// Enough for OpenGL 3.3 and OpenGL ES 3.1 with room to spare: the cpu driver's limits, and what offline tools check.
constexpr Limits generous_limits() {
    Limits limits{
        .attributes = max_attributes,
        .varying_components = 128,
        .clip_distances = max_clip_distances,
        .color_targets = max_color_targets,
        .dual_source_targets = 1,
        .samples = 4,
        .combined_textures = 3 * max_textures,
        .combined_uniform_buffers = 48,
        .combined_storage_buffers = 32,
        .combined_atomic_buffers = 8,
        .combined_atomic_counters = 4096,
        .combined_images = 3 * max_images,
        .uniform_locations = 16384,
        .uniform_buffer_size = 1 << 16,
        .storage_buffer_size = 1 << 27,
        .atomic_buffer_size = 16384,
        .min_texel_offset = -8,
        .max_texel_offset = 7,
        .min_gather_offset = -32,
        .max_gather_offset = 31,
        .feedback_buffers = max_feedback_buffers,
        .feedback_interleaved_components = 128,
        .feedback_separate_components = 64,
        .geometry_output_vertices = 256,
        .geometry_total_output_components = 1024,
        .workgroup_count = {65535, 65535, 65535},
        .workgroup_size = {1024, 1024, 64},
        .workgroup_invocations = 1024,
        .shared_memory_size = 1 << 15,
    };
    for (const Stage stage : {Stage::vertex, Stage::geometry, Stage::fragment, Stage::compute}) {
        limits.stages[stage] = {
            .constant_components = 16384,
            .input_components = 128,
            .output_components = 128,
            .textures = max_textures,
            .uniform_buffers = max_uniform_buffers,
            .storage_buffers = 16,
            .atomic_buffers = 8,
            .atomic_counters = 4096,
            .images = max_images,
        };
    }
    return limits;
}

}  // namespace tepui::ir
