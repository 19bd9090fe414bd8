// The dialect that a shader is written in: its version, profile, stage and extensions.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "compiler/ir/stage.h"

namespace tepui::glsl {

// X(name, lowest desktop version, lowest ES version, highest ES version); zero where it does not exist.
#define TEPUI_GLSL_EXTENSIONS(X)                         \
    X(AMD_conservative_depth, 110, 0, 0)                 \
    X(ARB_arrays_of_arrays, 110, 0, 0)                   \
    X(ARB_compatibility, 110, 0, 0)                      \
    X(ARB_compute_shader, 110, 0, 0)                     \
    X(ARB_conservative_depth, 110, 0, 0)                 \
    X(ARB_draw_buffers, 110, 0, 0)                       \
    X(ARB_draw_instanced, 110, 0, 0)                     \
    X(ARB_ES3_1_compatibility, 110, 0, 0)                \
    X(ARB_explicit_attrib_location, 110, 0, 0)           \
    X(ARB_explicit_uniform_location, 110, 0, 0)          \
    X(ARB_fragment_coord_conventions, 110, 0, 0)         \
    X(ARB_sample_shading, 110, 0, 0)                     \
    X(ARB_separate_shader_objects, 110, 0, 0)            \
    X(ARB_shader_atomic_counters, 110, 0, 0)             \
    X(ARB_shader_bit_encoding, 110, 0, 0)                \
    X(ARB_shader_image_load_store, 130, 0, 0)            \
    X(ARB_shader_image_size, 110, 0, 0)                  \
    X(ARB_shader_storage_buffer_object, 110, 0, 0)       \
    X(ARB_shader_subroutine, 110, 0, 0)                  \
    X(ARB_shader_texture_lod, 110, 0, 0)                 \
    X(ARB_shading_language_420pack, 110, 0, 0)           \
    X(ARB_shading_language_packing, 110, 0, 0)           \
    X(ARB_texture_cube_map_array, 110, 0, 0)             \
    X(ARB_texture_gather, 110, 0, 0)                     \
    X(ARB_texture_multisample, 110, 0, 0)                \
    X(ARB_texture_query_levels, 110, 0, 0)               \
    X(ARB_texture_query_lod, 110, 0, 0)                  \
    X(ARB_texture_rectangle, 110, 0, 0)                  \
    X(ARB_uniform_buffer_object, 110, 0, 0)              \
    X(EXT_blend_func_extended, 0, 100, 310)              \
    X(EXT_draw_buffers, 0, 100, 310)                     \
    X(EXT_frag_depth, 0, 100, 100)                       \
    X(EXT_separate_shader_objects, 0, 100, 310)          \
    X(EXT_shader_integer_mix, 130, 300, 310)             \
    X(EXT_shader_texture_lod, 0, 100, 100)               \
    X(EXT_shadow_samplers, 0, 100, 100)                  \
    X(EXT_texture_array, 110, 0, 0)                      \
    X(EXT_texture_buffer, 0, 310, 310)                   \
    X(MESA_shader_integer_functions, 130, 300, 310)      \
    X(OES_EGL_image_external, 0, 100, 310)               \
    X(OES_EGL_image_external_essl3, 0, 300, 310)         \
    X(OES_sample_variables, 0, 300, 310)                 \
    X(OES_shader_image_atomic, 0, 310, 310)              \
    X(OES_shader_multisample_interpolation, 0, 300, 310) \
    X(OES_standard_derivatives, 0, 100, 100)             \
    X(OES_texture_3D, 0, 100, 100)                       \
    X(OES_texture_buffer, 0, 310, 310)                   \
    X(OES_texture_storage_multisample_2d_array, 0, 310, 310)

enum class Extension : uint8_t {
#define X(name, ...) name,
    TEPUI_GLSL_EXTENSIONS(X)
#undef X
        count
};

class ExtensionSet {
public:
    constexpr ExtensionSet() = default;
    constexpr ExtensionSet(Extension extension) : bits_(uint64_t{1} << static_cast<unsigned>(extension)) {}
    static constexpr ExtensionSet every() { return ExtensionSet(~uint64_t{0}); }

    constexpr bool has(ExtensionSet any) const { return bits_ & any.bits_; }
    constexpr void add(ExtensionSet other) { bits_ |= other.bits_; }
    constexpr void remove(ExtensionSet other) { bits_ &= ~other.bits_; }
    constexpr uint64_t bits() const { return bits_; }
    constexpr ExtensionSet operator|(ExtensionSet other) const { return ExtensionSet(bits_ | other.bits_); }

private:
    explicit constexpr ExtensionSet(uint64_t bits) : bits_(bits) {}
    uint64_t bits_ = 0;
};
static_assert(static_cast<unsigned>(Extension::count) <= 64);

constexpr ExtensionSet operator|(Extension a, Extension b) { return ExtensionSet(a) | b; }

std::string_view name_of(Extension extension);  // "GL_OES_texture_3D"
std::optional<Extension> find_extension(std::string_view name);

// Where something exists: from a desktop version, from an ES version, or with any of some extensions. Zero is never.
struct Since {
    uint16_t desktop = 0, es = 0;
    ExtensionSet extensions;
};

struct Language {
    ir::Stage stage = ir::Stage::vertex;
    uint16_t version = 110;  // 100, 300 and 310 in ES
    bool es = false;
    bool compatibility = false;  // what GLSL 1.40 removed is present; never in ES
    ExtensionSet extensions;     // those that the shader has enabled

    bool has(ExtensionSet any) const { return extensions.has(any); }
    bool has(const Since& since) const {
        const uint16_t first = es ? since.es : since.desktop;
        return (first != 0 && version >= first) || has(since.extensions);
    }
    bool is_es100() const { return es && version == 100; }
    bool can_enable(Extension extension) const;
};

}  // namespace tepui::glsl
