#include "gl/legacy/commands.h"

#include "gl/legacy/immediate.h"
#include "gl/legacy/lists.h"

namespace tepui::gl::legacy {
namespace {

// The lists name definitions, between spaces. A name that ends in * stands for all that begin so.
constexpr std::string_view vertex_commands =
    " vertex vertex_p vertex_attrib vertex_attrib_i vertex_attrib_p color color_p secondary_color secondary_color_p"
    " normal normal_p tex_coord tex_coord_p multi_tex_coord multi_tex_coord_p fog_coord index edge_flag material"
    " array_element eval_coord eval_point* call_list call_lists begin end primitive_restart_nv ";

constexpr std::string_view rectangle_commands = " rect rectdv rectfv rectiv rectsv ";

// Section 5.5.1 of the OpenGL 3.3 compatibility profile. A command with a result, or with a pointer that the lists
// below do not account for, is never recorded either.
constexpr std::string_view unlisted_commands =
    " new_list end_list delete_* flush finish pixel_store enable_client_state disable_client_state "
    "client_active_texture"
    " push_client_attrib pop_client_attrib lock_arrays_ext unlock_arrays_ext primitive_restart_index"
    " enable_vertex_attrib_array disable_vertex_attrib_array vertex_attrib_format vertex_attrib_i_format"
    " vertex_attrib_binding vertex_binding_divisor bind_vertex_* bind_buffer* copy_buffer_sub_data "
    "flush_mapped_buffer_range"
    " invalidate_* bind_framebuffer bind_renderbuffer framebuffer_* renderbuffer_storage* blit_framebuffer "
    "generate_mipmap"
    " tex_storage_* tex_buffer* tex_image_2d_multisample tex_image_3d_multisample egl_image_* compile_shader"
    " release_shader_compiler attach_shader detach_shader link_program validate_program* program_parameteri"
    " bind_program_pipeline active_shader_program pop_debug_group memory_barrier* direct ";

constexpr std::pair<std::string_view, Listing> listings[] = {
    {unlisted_commands, Listing::executes},
    {" tex_image_* tex_sub_image_* draw_pixels bitmap polygon_stipple ", Listing::image},
    {" compressed_tex_* pixel_map* draw_buffers uniform_subroutinesuiv ", Listing::bytes},
    {" draw_arrays_instanced* draw_elements_instanced* dispatch_compute_indirect ", Listing::refuses},
    {" draw_arrays* draw_elements* draw_range_elements* multi_draw_* array_element call_lists map_1 map_2"
     " rectdv rectfv rectiv rectsv ",
     Listing::expands},
};

bool is_among(std::string_view names, std::string_view name) {
    for (size_t start = 1, end = 0; (end = names.find(' ', start)) != std::string_view::npos; start = end + 1) {
        const std::string_view listed = names.substr(start, end - start);
        if (listed.ends_with('*') ? name.starts_with(listed.substr(0, listed.size() - 1)) : name == listed) return true;
    }
    return false;
}

Listing find_listing(const EntryPoint& entry) {
    for (const auto& [names, listing] : listings)
        if (is_among(names, entry.definition)) return listing;
    return entry.is_plain ? Listing::copies : Listing::executes;
}

}  // namespace

Traits find_traits(const EntryPoint& entry) {
    const bool in_primitive = is_among(vertex_commands, entry.definition);
    return {true, in_primitive, in_primitive || is_among(rectangle_commands, entry.definition), find_listing(entry)};
}

Status admit(Profile& profile, const EntryPoint& entry) {
    const Traits& traits = traits_of(profile, entry);
    if (traits.in_primitive) return {};
    if (profile.immediate->is_inside()) return invalid_operation("it comes between glBegin and glEnd");
    if (!traits.keeps_waiting) profile.immediate->flush();
    return {};
}

Status execute(Profile& profile, const EntryPoint& entry, Word* words) {
    TRY(admit(profile, entry));
    return entry.invoke(profile.context, words);
}

Status Profile::intercept(const EntryPoint& entry, Word* words) {
    return is_compiling(*this) ? compile(*this, entry, words) : execute(*this, entry, words);
}

void Profile::update_intercepting() { context.intercepting = immediate->is_busy() || is_compiling(*this); }

}  // namespace tepui::gl::legacy
