#include "compiler/glsl/builtins/constants.h"

#include "compiler/glsl/builtins/variables.h"
#include "compiler/glsl/check/features.h"

namespace tepui::glsl {

std::vector<BuiltinConstant> builtin_constants(const Language& language, const Options& options) {
    using enum Extension;
    const ir::Limits& limits = options.limits;
    const ir::StageLimits &vs = limits.stages[ir::Stage::vertex], &gs = limits.stages[ir::Stage::geometry];
    const ir::StageLimits &fs = limits.stages[ir::Stage::fragment], &cs = limits.stages[ir::Stage::compute];
    const ir::StageLimits &tcs = limits.stages[ir::Stage::tess_control], &tes = limits.stages[ir::Stage::tess_eval];
    const bool desktop = !language.es, counters = language.has(feature::atomic_counters);
    const bool images = language.has(feature::images), compute = language.has(feature::compute);

    std::vector<BuiltinConstant> constants;
    const auto add = [&](bool present, std::initializer_list<BuiltinConstant> rows) {
        if (present) constants.insert(constants.end(), rows);
    };
    add(true, {{"gl_MaxVertexAttribs", {limits.attributes}},
               {"gl_MaxVertexTextureImageUnits", {vs.textures}},
               {"gl_MaxTextureImageUnits", {fs.textures}},
               {"gl_MaxCombinedTextureImageUnits", {limits.combined_textures}},
               {"gl_MaxDrawBuffers", {limits.color_targets}}});
    add(desktop, {{"gl_MaxVertexUniformComponents", {vs.constant_components}},
                  {"gl_MaxFragmentUniformComponents", {fs.constant_components}},
                  {"gl_MaxVaryingFloats", {limits.varying_components}}});
    add(language.es, {{"gl_MaxVertexUniformVectors", {vs.constant_components / 4}},
                      {"gl_MaxFragmentUniformVectors", {fs.constant_components / 4}}});
    add(language.is_es100(), {{"gl_MaxVaryingVectors", {limits.varying_components / 4}}});
    add(language.has(Since{0, 300}), {{"gl_MaxVertexOutputVectors", {vs.output_components / 4}},
                                      {"gl_MaxFragmentInputVectors", {fs.input_components / 4}}});
    add(language.has(EXT_blend_func_extended), {{"gl_MaxDualSourceDrawBuffersEXT", {limits.dual_source_targets}}});
    add(language.compatibility, {{"gl_MaxLights", {max_lights}},
                                 {"gl_MaxClipPlanes", {limits.clip_distances}},
                                 {"gl_MaxTextureUnits", {max_texture_units}},
                                 {"gl_MaxTextureCoords", {max_texture_coords}}});
    add(language.has(Since{130}),
        {{"gl_MaxClipDistances", {limits.clip_distances}}, {"gl_MaxVaryingComponents", {limits.varying_components}}});
    add(language.has(Since{130, 300}),
        {{"gl_MinProgramTexelOffset", {static_cast<uint32_t>(limits.min_texel_offset)}},
         {"gl_MaxProgramTexelOffset", {static_cast<uint32_t>(limits.max_texel_offset)}}});
    add(language.has(feature::geometry),
        {{"gl_MaxVertexOutputComponents", {vs.output_components}},
         {"gl_MaxFragmentInputComponents", {fs.input_components}},
         {"gl_MaxGeometryInputComponents", {gs.input_components}},
         {"gl_MaxGeometryOutputComponents", {gs.output_components}},
         {"gl_MaxGeometryVaryingComponents", {gs.output_components}},
         {"gl_MaxGeometryTextureImageUnits", {gs.textures}},
         {"gl_MaxGeometryOutputVertices", {limits.geometry_output_vertices}},
         {"gl_MaxGeometryTotalOutputComponents", {limits.geometry_total_output_components}},
         {"gl_MaxGeometryUniformComponents", {gs.constant_components}}});
    add(language.has(OES_sample_variables | ARB_ES3_1_compatibility), {{"gl_MaxSamples", {limits.samples}}});
    add(counters, {{"gl_MaxVertexAtomicCounters", {vs.atomic_counters}},
                   {"gl_MaxFragmentAtomicCounters", {fs.atomic_counters}},
                   {"gl_MaxCombinedAtomicCounters", {limits.combined_atomic_counters}},
                   {"gl_MaxAtomicCounterBindings", {limits.combined_atomic_buffers}}});
    add(counters && desktop, {{"gl_MaxGeometryAtomicCounters", {gs.atomic_counters}},
                              {"gl_MaxTessControlAtomicCounters", {tcs.atomic_counters}},
                              {"gl_MaxTessEvaluationAtomicCounters", {tes.atomic_counters}}});
    add(counters && language.es, {{"gl_MaxVertexAtomicCounterBuffers", {vs.atomic_buffers}},
                                  {"gl_MaxFragmentAtomicCounterBuffers", {fs.atomic_buffers}},
                                  {"gl_MaxCombinedAtomicCounterBuffers", {limits.combined_atomic_buffers}},
                                  {"gl_MaxAtomicCounterBufferSize", {limits.atomic_buffer_size}}});
    const uint32_t output_resources = limits.combined_images + limits.combined_storage_buffers + limits.color_targets;
    add(images, {{"gl_MaxImageUnits", {limits.combined_images}},
                 {"gl_MaxVertexImageUniforms", {vs.images}},
                 {"gl_MaxFragmentImageUniforms", {fs.images}},
                 {"gl_MaxCombinedImageUniforms", {limits.combined_images}}});
    add(images && desktop, {{"gl_MaxCombinedImageUnitsAndFragmentOutputs", {output_resources}},
                            {"gl_MaxImageSamples", {0}},
                            {"gl_MaxGeometryImageUniforms", {gs.images}},
                            {"gl_MaxTessControlImageUniforms", {tcs.images}},
                            {"gl_MaxTessEvaluationImageUniforms", {tes.images}}});
    add(language.has({440, 310, ARB_ES3_1_compatibility}),
        {{"gl_MaxCombinedShaderOutputResources", {output_resources}}});
    add(compute, {{"gl_MaxComputeWorkGroupCount", limits.workgroup_count, 3},
                  {"gl_MaxComputeWorkGroupSize", limits.workgroup_size, 3},
                  {"gl_MaxComputeUniformComponents", {cs.constant_components}},
                  {"gl_MaxComputeTextureImageUnits", {cs.textures}},
                  {"gl_MaxComputeImageUniforms", {cs.images}},
                  {"gl_MaxComputeAtomicCounters", {cs.atomic_counters}},
                  {"gl_MaxComputeAtomicCounterBuffers", {cs.atomic_buffers}}});
    return constants;
}

}  // namespace tepui::glsl
