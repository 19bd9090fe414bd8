// The one table of extensions.
#include "gl/extensions.h"

#include "gl/dispatch.h"

namespace tepui::gl {
namespace {

// The APIs that list an extension.
constexpr uint8_t es2 = 1, es3 = 2, es31 = 4, core = 8, compat = 16;
constexpr uint8_t es3_up = es3 | es31, es = es2 | es3_up, desktop = core | compat, every = es | desktop;

// What an extension asks of a device, beyond what the API's version does.
enum class Feature : uint8_t { none, compute, dual_source, anisotropy, float_targets, norm16 };

struct Row {
    Ext extension;
    uint8_t apis;
    Feature feature = Feature::none;
};

constexpr Row rows[] = {
    {Ext::AMD_conservative_depth, desktop},
    {Ext::ANGLE_texture_compression_dxt3, every},
    {Ext::ANGLE_texture_compression_dxt5, every},
    {Ext::ARB_ES2_compatibility, desktop},
    {Ext::ARB_ES3_compatibility, desktop},
    {Ext::ARB_arrays_of_arrays, desktop},
    {Ext::ARB_base_instance, desktop},
    {Ext::ARB_blend_func_extended, desktop},
    {Ext::ARB_buffer_storage, desktop},
    {Ext::ARB_clear_buffer_object, desktop},
    {Ext::ARB_color_buffer_float, desktop},
    {Ext::ARB_compatibility, compat},
    {Ext::ARB_compute_shader, desktop, Feature::compute},
    {Ext::ARB_conservative_depth, desktop},
    {Ext::ARB_copy_buffer, desktop},
    {Ext::ARB_debug_output, desktop},
    {Ext::ARB_depth_buffer_float, desktop},
    {Ext::ARB_depth_clamp, desktop},
    {Ext::ARB_depth_texture, compat},
    {Ext::ARB_direct_state_access, desktop},
    {Ext::ARB_draw_buffers, desktop},
    {Ext::ARB_draw_buffers_blend, desktop},
    {Ext::ARB_draw_elements_base_vertex, desktop},
    {Ext::ARB_draw_indirect, desktop, Feature::compute},
    {Ext::ARB_draw_instanced, desktop},
    {Ext::ARB_explicit_attrib_location, desktop},
    {Ext::ARB_explicit_uniform_location, desktop},
    {Ext::ARB_fragment_coord_conventions, desktop},
    {Ext::ARB_fragment_shader, desktop},
    {Ext::ARB_framebuffer_no_attachments, desktop, Feature::compute},
    {Ext::ARB_framebuffer_object, desktop},
    {Ext::ARB_framebuffer_sRGB, desktop},
    {Ext::ARB_get_program_binary, desktop},
    {Ext::ARB_get_texture_sub_image, desktop},
    {Ext::ARB_half_float_pixel, desktop},
    {Ext::ARB_half_float_vertex, desktop},
    {Ext::ARB_instanced_arrays, desktop},
    {Ext::ARB_internalformat_query, desktop},
    {Ext::ARB_invalidate_subdata, desktop},
    {Ext::ARB_map_buffer_alignment, desktop},
    {Ext::ARB_map_buffer_range, desktop},
    {Ext::ARB_multi_draw_indirect, desktop, Feature::compute},
    {Ext::ARB_multisample, compat},
    {Ext::ARB_multitexture, compat},
    {Ext::ARB_occlusion_query, compat},
    {Ext::ARB_occlusion_query2, desktop},
    {Ext::ARB_pixel_buffer_object, desktop},
    {Ext::ARB_point_parameters, compat},
    {Ext::ARB_point_sprite, compat},
    {Ext::ARB_program_interface_query, desktop},
    {Ext::ARB_provoking_vertex, desktop},
    {Ext::ARB_sample_shading, desktop},
    {Ext::ARB_sampler_objects, desktop},
    {Ext::ARB_seamless_cube_map, desktop},
    {Ext::ARB_separate_shader_objects, desktop},
    {Ext::ARB_shader_atomic_counters, desktop, Feature::compute},
    {Ext::ARB_shader_bit_encoding, desktop},
    {Ext::ARB_shader_image_load_store, desktop, Feature::compute},
    {Ext::ARB_shader_image_size, desktop, Feature::compute},
    {Ext::ARB_shader_objects, desktop},
    {Ext::ARB_shader_storage_buffer_object, desktop, Feature::compute},
    {Ext::ARB_shader_subroutine, desktop},
    {Ext::ARB_shader_texture_lod, desktop},
    {Ext::ARB_shading_language_100, compat},
    {Ext::ARB_shading_language_420pack, desktop},
    {Ext::ARB_shading_language_packing, desktop},
    {Ext::ARB_shadow, compat},
    {Ext::ARB_stencil_texturing, desktop},
    {Ext::ARB_sync, desktop},
    {Ext::ARB_texture_border_clamp, compat},
    {Ext::ARB_texture_buffer_object, desktop},
    {Ext::ARB_texture_buffer_object_rgb32, desktop},
    {Ext::ARB_texture_buffer_range, desktop},
    {Ext::ARB_texture_compression, compat},
    {Ext::ARB_texture_compression_rgtc, desktop},
    {Ext::ARB_texture_cube_map, compat},
    {Ext::ARB_texture_env_add, compat},
    {Ext::ARB_texture_env_combine, compat},
    {Ext::ARB_texture_env_crossbar, compat},
    {Ext::ARB_texture_env_dot3, compat},
    {Ext::ARB_texture_filter_anisotropic, desktop, Feature::anisotropy},
    {Ext::ARB_texture_float, desktop},
    {Ext::ARB_texture_gather, desktop},
    {Ext::ARB_texture_mirror_clamp_to_edge, desktop},
    {Ext::ARB_texture_mirrored_repeat, compat},
    {Ext::ARB_texture_multisample, desktop},
    {Ext::ARB_texture_non_power_of_two, desktop},
    {Ext::ARB_texture_query_levels, desktop},
    {Ext::ARB_texture_query_lod, desktop},
    {Ext::ARB_texture_rectangle, desktop},
    {Ext::ARB_texture_rg, desktop},
    {Ext::ARB_texture_rgb10_a2ui, desktop},
    {Ext::ARB_texture_stencil8, desktop},
    {Ext::ARB_texture_storage, desktop},
    {Ext::ARB_texture_storage_multisample, desktop},
    {Ext::ARB_texture_swizzle, desktop},
    {Ext::ARB_timer_query, desktop},
    {Ext::ARB_transform_feedback2, desktop},
    {Ext::ARB_transpose_matrix, compat},
    {Ext::ARB_uniform_buffer_object, desktop},
    {Ext::ARB_vertex_array_bgra, desktop},
    {Ext::ARB_vertex_array_object, desktop},
    {Ext::ARB_vertex_attrib_binding, desktop},
    {Ext::ARB_vertex_buffer_object, compat},
    {Ext::ARB_vertex_shader, desktop},
    {Ext::ARB_vertex_type_10f_11f_11f_rev, desktop},
    {Ext::ARB_vertex_type_2_10_10_10_rev, desktop},
    {Ext::ARB_window_pos, compat},
    {Ext::EXT_EGL_image_storage, es3_up | desktop},
    {Ext::EXT_abgr, desktop},
    {Ext::EXT_base_instance, es3_up},
    {Ext::EXT_bgra, compat},
    {Ext::EXT_blend_color, compat},
    {Ext::EXT_blend_equation_separate, desktop},
    {Ext::EXT_blend_func_extended, es, Feature::dual_source},
    {Ext::EXT_blend_func_separate, compat},
    {Ext::EXT_blend_minmax, es | compat},
    {Ext::EXT_blend_subtract, compat},
    {Ext::EXT_buffer_storage, es31},
    {Ext::EXT_color_buffer_float, es3_up, Feature::float_targets},
    {Ext::EXT_color_buffer_half_float, es, Feature::float_targets},
    {Ext::EXT_compiled_vertex_array, compat},
    {Ext::EXT_copy_texture, compat},
    {Ext::EXT_depth_clamp, es},
    {Ext::EXT_discard_framebuffer, es},
    {Ext::EXT_disjoint_timer_query, es},
    {Ext::EXT_draw_buffers, es},
    {Ext::EXT_draw_buffers2, desktop},
    {Ext::EXT_draw_buffers_indexed, es3_up},
    {Ext::EXT_draw_elements_base_vertex, es},
    {Ext::EXT_draw_instanced, every},
    {Ext::EXT_draw_range_elements, compat},
    {Ext::EXT_float_blend, es3_up, Feature::float_targets},
    {Ext::EXT_fog_coord, compat},
    {Ext::EXT_frag_depth, es},
    {Ext::EXT_framebuffer_blit, desktop},
    {Ext::EXT_framebuffer_multisample, desktop},
    {Ext::EXT_framebuffer_object, compat},
    {Ext::EXT_framebuffer_sRGB, desktop},
    {Ext::EXT_instanced_arrays, es},
    {Ext::EXT_map_buffer_range, es},
    {Ext::EXT_multi_draw_arrays, es | compat},
    {Ext::EXT_occlusion_query_boolean, es},
    {Ext::EXT_packed_depth_stencil, desktop},
    {Ext::EXT_packed_float, desktop},
    {Ext::EXT_packed_pixels, compat},
    {Ext::EXT_pixel_buffer_object, desktop},
    {Ext::EXT_point_parameters, compat},
    {Ext::EXT_provoking_vertex, desktop},
    {Ext::EXT_read_format_bgra, es},
    {Ext::EXT_render_snorm, es31},
    {Ext::EXT_rescale_normal, compat},
    {Ext::EXT_robustness, es},
    {Ext::EXT_sRGB, es},
    {Ext::EXT_sRGB_write_control, es3_up},
    {Ext::EXT_secondary_color, compat},
    {Ext::EXT_separate_shader_objects, es},
    {Ext::EXT_separate_specular_color, compat},
    {Ext::EXT_shader_integer_mix, es3_up | desktop},
    {Ext::EXT_shader_texture_lod, es},
    {Ext::EXT_shadow_funcs, compat},
    {Ext::EXT_shadow_samplers, es},
    {Ext::EXT_stencil_wrap, compat},
    {Ext::EXT_subtexture, compat},
    {Ext::EXT_texture, compat},
    {Ext::EXT_texture3D, compat},
    {Ext::EXT_texture_array, desktop},
    {Ext::EXT_texture_border_clamp, es},
    {Ext::EXT_texture_buffer, es31},
    {Ext::EXT_texture_compression_dxt1, every},
    {Ext::EXT_texture_compression_rgtc, es3_up | desktop},
    {Ext::EXT_texture_compression_s3tc, every},
    {Ext::EXT_texture_compression_s3tc_srgb, es3_up},
    {Ext::EXT_texture_env_add, compat},
    {Ext::EXT_texture_env_combine, compat},
    {Ext::EXT_texture_env_dot3, compat},
    {Ext::EXT_texture_filter_anisotropic, every, Feature::anisotropy},
    {Ext::EXT_texture_format_BGRA8888, es},
    {Ext::EXT_texture_integer, desktop},
    {Ext::EXT_texture_lod_bias, compat},
    {Ext::EXT_texture_mirror_clamp_to_edge, es},
    {Ext::EXT_texture_norm16, es31, Feature::norm16},
    {Ext::EXT_texture_object, compat},
    {Ext::EXT_texture_rg, es},
    {Ext::EXT_texture_sRGB, desktop},
    {Ext::EXT_texture_sRGB_R8, es3_up},
    {Ext::EXT_texture_sRGB_RG8, es3_up},
    {Ext::EXT_texture_sRGB_decode, es3_up | desktop},
    {Ext::EXT_texture_shared_exponent, desktop},
    {Ext::EXT_texture_snorm, desktop},
    {Ext::EXT_texture_storage, es},
    {Ext::EXT_texture_swizzle, desktop},
    {Ext::EXT_texture_type_2_10_10_10_REV, es},
    {Ext::EXT_timer_query, desktop},
    {Ext::EXT_transform_feedback, desktop},
    {Ext::EXT_unpack_subimage, es},
    {Ext::EXT_vertex_array, compat},
    {Ext::EXT_vertex_array_bgra, desktop},
    {Ext::KHR_context_flush_control, every},
    {Ext::KHR_debug, every},
    {Ext::KHR_no_error, every},
    {Ext::KHR_robustness, every},
    {Ext::MESA_shader_integer_functions, desktop},
    {Ext::NV_conditional_render, desktop},
    {Ext::NV_fbo_color_attachments, es},
    {Ext::NV_primitive_restart, compat},
    {Ext::NV_texgen_reflection, compat},
    {Ext::OES_EGL_image, every},
    {Ext::OES_EGL_image_external, es},
    {Ext::OES_EGL_image_external_essl3, es3_up},
    {Ext::OES_EGL_sync, es},
    {Ext::OES_compressed_ETC1_RGB8_texture, es},
    {Ext::OES_depth24, es},
    {Ext::OES_depth_texture, es},
    {Ext::OES_depth_texture_cube_map, es},
    {Ext::OES_draw_buffers_indexed, es3_up},
    {Ext::OES_draw_elements_base_vertex, es},
    {Ext::OES_element_index_uint, es},
    {Ext::OES_fbo_render_mipmap, es},
    {Ext::OES_get_program_binary, es},
    {Ext::OES_mapbuffer, es},
    {Ext::OES_packed_depth_stencil, es},
    {Ext::OES_required_internalformat, es},
    {Ext::OES_rgb8_rgba8, es},
    {Ext::OES_sample_shading, es3_up},
    {Ext::OES_sample_variables, es3_up},
    {Ext::OES_shader_image_atomic, es31},
    {Ext::OES_shader_multisample_interpolation, es3_up},
    {Ext::OES_standard_derivatives, es},
    {Ext::OES_surfaceless_context, es},
    {Ext::OES_texture_3D, es},
    {Ext::OES_texture_border_clamp, es},
    {Ext::OES_texture_buffer, es31},
    {Ext::OES_texture_float, es},
    {Ext::OES_texture_float_linear, es},
    {Ext::OES_texture_half_float, es},
    {Ext::OES_texture_half_float_linear, es},
    {Ext::OES_texture_npot, es},
    {Ext::OES_texture_stencil8, es3_up},
    {Ext::OES_texture_storage_multisample_2d_array, es31},
    {Ext::OES_vertex_array_object, es},
    {Ext::OES_vertex_half_float, es},
    {Ext::SGIS_generate_mipmap, compat},
    {Ext::SGIS_texture_border_clamp, compat},
    {Ext::SGIS_texture_edge_clamp, compat},
    {Ext::SGIS_texture_lod, compat},
};

bool has_feature(const pipe::Device& device, Feature feature) {
    const pipe::Limits& limits = device.limits();
    const ir::StageLimits& compute = limits.shader.stages[ir::Stage::compute];
    switch (feature) {
    case Feature::none: break;
    case Feature::compute: return compute.storage_buffers >= 8 && compute.images >= 8 && compute.atomic_buffers >= 1;
    case Feature::dual_source: return limits.shader.dual_source_targets > 0;
    case Feature::anisotropy: return limits.anisotropy >= 16;
    case Feature::float_targets: return device.supports(Format::rgba32_float, pipe::Usage::render_target, 1);
    case Feature::norm16: return device.supports(Format::rgba16_unorm, pipe::Usage::render_target, 1);
    }
    return true;
}

uint8_t api_bit(Api api, unsigned version) {
    if (api != Api::es) return version == 0 ? 0 : api == Api::core ? core : compat;
    return version >= 31 ? es31 : version >= 30 ? es3 : es2;
}

}  // namespace

unsigned max_version(const pipe::Device& device, Api api) {
    const pipe::Limits& limits = device.limits();
    const bool has_es3 = limits.samples >= 4 && limits.shader.color_targets >= 4 && limits.shader.feedback_buffers >= 4;
    if (api == Api::es) return !has_es3 ? 20 : has_feature(device, Feature::compute) ? 31 : 30;
    const bool has_gl33 = has_es3 && limits.shader.color_targets >= 8 &&
                          limits.shader.geometry_output_vertices >= 256 && has_feature(device, Feature::dual_source) &&
                          has_feature(device, Feature::float_targets);
    return has_gl33 ? 33 : 0;
}

std::vector<Ext> find_extensions(const pipe::Device& device, Api api) {
    const uint8_t bit = api_bit(api, max_version(device, api));
    std::vector<Ext> extensions;
    for (const Row& row : rows)
        if ((row.apis & bit) && has_feature(device, row.feature)) extensions.push_back(row.extension);
    return extensions;
}

std::vector<std::string_view> list_extensions(const pipe::Device& device, Api api) {
    std::vector<std::string_view> names;
    for (const Ext extension : find_extensions(device, api)) names.emplace_back(extension_name(extension));
    return names;
}

}  // namespace tepui::gl
