// The queries of context state, for the parts of GL that share their names or save and restore them.
#pragma once

#include "gl/context.h"

namespace tepui::gl {

// Features that more than one table asks for.
namespace need {
constexpr Need indexed_blend{30, Need::never, Ext::OES_draw_buffers_indexed};
constexpr Need sample_mask{32, 31};
constexpr Need sample_shading{.extension = Ext::ARB_sample_shading, .or_extension = Ext::OES_sample_shading};
constexpr Need geometry{32};
constexpr Need compute{.es = 31, .extension = Ext::ARB_compute_shader};
constexpr Need storage_buffers{.es = 31, .extension = Ext::ARB_shader_storage_buffer_object};
constexpr Need atomic_counters{.es = 31, .extension = Ext::ARB_shader_atomic_counters};
constexpr Need images{.es = 31, .extension = Ext::ARB_shader_image_load_store};
constexpr Need draw_indirect{.es = 31, .extension = Ext::ARB_draw_indirect};
constexpr Need attribute_bindings{.es = 31, .extension = Ext::ARB_vertex_attrib_binding};
constexpr Need subroutines{.extension = Ext::ARB_shader_subroutine};
constexpr Need timers{33, Need::never, Ext::EXT_disjoint_timer_query};
constexpr Need dual_source{33, Need::never, Ext::EXT_blend_func_extended};
constexpr Need buffer_storage{.extension = Ext::ARB_buffer_storage, .or_extension = Ext::EXT_buffer_storage};
}  // namespace need

Result<bool> capability_enabled(Context& context, GLenum capability);
Status set_capability(Context& context, GLenum capability, bool enabled);

// Each gives nothing, or null, for a name that is not its own or that the context lacks.
GLenum* find_hint(Context& context, GLenum target);
std::optional<Value> get_limit(const Context& context, GLenum name);

}  // namespace tepui::gl
