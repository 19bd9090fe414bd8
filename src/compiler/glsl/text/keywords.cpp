#include "compiler/glsl/text/keywords.h"

#include "compiler/glsl/check/features.h"
#include "compiler/glsl/text/diagnostics.h"

namespace tepui::glsl {
namespace {

using enum Extension;
using enum Keyword;
using ir::BaseType;
using ir::Dimension;
using ir::Type;

constexpr Since always{110, 100}, never{};
constexpr Since memory_qualifiers{420, 310, ARB_shader_image_load_store | ARB_shader_storage_buffer_object};

struct KeywordRow {
    std::string_view text;
    Keyword keyword;
    Since since = always;
    Since reserved = never;
    bool only_es100 = false;  // of the ES versions, the later ones reserve the keyword
};

constexpr KeywordRow keywords[] = {
    {"attribute", kw_attribute, always, always, true},
    {"break", kw_break},
    {"buffer", kw_buffer, {430, 310, ARB_shader_storage_buffer_object}},
    {"case", kw_case, {130, 300}},
    {"centroid", kw_centroid, {120, 300}},
    {"coherent", kw_coherent, memory_qualifiers, {0, 300}},
    {"const", kw_const},
    {"continue", kw_continue},
    {"default", kw_default, {130, 300}, always},
    {"discard", kw_discard},
    {"do", kw_do},
    {"else", kw_else},
    {"false", kw_false},
    {"flat", kw_flat, {130, 300}, {0, 100}},
    {"for", kw_for},
    {"highp", kw_highp, {130, 100}, {120}},
    {"if", kw_if},
    {"in", kw_in},
    {"inout", kw_inout},
    {"invariant", kw_invariant, {120, 100}},
    {"layout",
     kw_layout,
     {140, 300,
      AMD_conservative_depth | ARB_conservative_depth | ARB_compute_shader | ARB_explicit_attrib_location |
          ARB_explicit_uniform_location | ARB_fragment_coord_conventions | ARB_separate_shader_objects |
          ARB_shader_atomic_counters | ARB_shader_image_load_store | ARB_shader_storage_buffer_object |
          ARB_shading_language_420pack | ARB_uniform_buffer_object | EXT_separate_shader_objects}},
    {"lowp", kw_lowp, {130, 100}, {120}},
    {"mediump", kw_mediump, {130, 100}, {120}},
    {"noperspective", kw_noperspective, {130}, {0, 300}},
    {"out", kw_out},
    {"precision", kw_precision, {130, 100}, {120}},
    {"readonly", kw_readonly, memory_qualifiers, {0, 300}},
    {"restrict", kw_restrict, memory_qualifiers, {0, 300}},
    {"return", kw_return},
    {"sample", kw_sample, {400, 320, OES_shader_multisample_interpolation}, {0, 300}},
    {"shared", kw_shared, feature::compute},
    {"smooth", kw_smooth, {130, 300}},
    {"struct", kw_struct},
    {"subroutine", kw_subroutine, {400, 0, ARB_shader_subroutine}, {0, 300}},
    {"switch", kw_switch, {130, 300}, always},
    {"true", kw_true},
    {"uniform", kw_uniform},
    {"varying", kw_varying, always, always, true},
    {"volatile", kw_volatile, memory_qualifiers, always},
    {"while", kw_while},
    {"writeonly", kw_writeonly, memory_qualifiers, {0, 300}},
    {"__component", kw_component, never},
    {"__constant", kw_constant, never},
    {"__gather_offset", kw_gather_offset, never},
    {"__interpolant", kw_interpolant, never},
    {"__memory", kw_memory, never},
    {"__texel_offset", kw_texel_offset, never},
};

struct ReservedWords {
    Since since;
    std::string_view words;  // each between spaces
    bool only_es100 = false;
};

constexpr ReservedWords reserved_words[] = {
    {always,
     " asm cast class enum extern external fixed fvec2 fvec3 fvec4 goto half hvec2 hvec3 hvec4 inline input interface"
     " long namespace noinline output public sampler3DRect short sizeof static template this typedef union unsigned"
     " using "},
    {always, " packed ", true},
    {{130, 100}, " superp "},
    {{130, 300}, " active common filter partition "},
    {{130}, " row_major image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow "},
    {{0, 300}, " patch resource "},
};

struct GenericRow {
    std::string_view text;
    Generic generic;
    BaseType base = BaseType::float32;
    uint32_t rows = 1;
};

constexpr GenericRow generics[] = {
    {"genType", Generic::scalar_or_vector},
    {"genIType", Generic::scalar_or_vector, BaseType::int32},
    {"genUType", Generic::scalar_or_vector, BaseType::uint32},
    {"genBType", Generic::scalar_or_vector, BaseType::boolean},
    {"vec", Generic::vector},
    {"ivec", Generic::vector, BaseType::int32},
    {"uvec", Generic::vector, BaseType::uint32},
    {"bvec", Generic::vector, BaseType::boolean},
    {"mat", Generic::matrix},
    {"matT", Generic::transposed},
    {"matC", Generic::column},
    {"matR", Generic::row},
    {"gscalar", Generic::kind},
    {"gvec4", Generic::kind, BaseType::float32, 4},
};

struct TypeAvailability {
    Since since, reserved;
};

TypeAvailability sampler_availability(const ir::TextureShape& shape) {
    const bool floating = shape.kind == ir::ScalarKind::floating;
    if (shape.external) return {{0, 0, OES_EGL_image_external | OES_EGL_image_external_essl3}};
    if (shape.rectangle)
        return floating ? TypeAvailability{{140, 0, ARB_texture_rectangle}, always} : TypeAvailability{{140}, {0, 300}};
    if (shape.dimension == Dimension::buffer) return {{140, 320, EXT_texture_buffer | OES_texture_buffer}, {130, 300}};
    if (shape.dimension == Dimension::multisample) {
        if (shape.arrayed)
            return {{150, 320, ARB_texture_multisample | OES_texture_storage_multisample_2d_array}, {0, 300}};
        return {{150, 310, ARB_texture_multisample}, {0, 300}};
    }
    if (shape.dimension == Dimension::cube && shape.arrayed) return {{400, 320, ARB_texture_cube_map_array}};

    const uint16_t es = shape.dimension == Dimension::d1 ? 0 : 300;
    if (!floating || (shape.dimension == Dimension::cube && shape.shadow)) return {{130, es}, {0, 300}};
    if (shape.arrayed) return {{130, es, EXT_texture_array}, {0, 300}};
    if (shape.dimension == Dimension::d1) return {{110}, always};
    if (shape.dimension == Dimension::d3) return {{110, 300, OES_texture_3D}, always};
    if (shape.shadow) return {{110, 300, EXT_shadow_samplers}, always};
    return {always};
}

TypeAvailability image_availability(const ir::TextureShape& shape) {
    if (shape.dimension == Dimension::buffer)
        return {{420, 320, ARB_shader_image_load_store | EXT_texture_buffer | OES_texture_buffer}, {130, 300}};
    const bool in_es = (shape.dimension == Dimension::d2 && !shape.rectangle) || shape.dimension == Dimension::d3 ||
                       (shape.dimension == Dimension::cube && !shape.arrayed);
    const bool late = shape.rectangle || shape.dimension == Dimension::multisample ||
                      (shape.dimension == Dimension::cube && shape.arrayed);
    return {{420, static_cast<uint16_t>(in_es ? 310 : 0), ARB_shader_image_load_store},
            late ? Since{0, 310} : Since{130, 300}};
}

TypeAvailability availability(const Type& type, std::string_view text) {
    switch (type.base) {
    case BaseType::uint32: return {{130, 300}};
    case BaseType::float64: return {{400}, type.is_matrix() ? never : always};
    case BaseType::int64:
    case BaseType::uint64: return {};
    case BaseType::sampler: return sampler_availability(type.texture);
    case BaseType::image: return image_availability(type.texture);
    case BaseType::atomic_counter: return {{420, 310, ARB_shader_atomic_counters}, {0, 300}};
    default: return {text.find('x') == std::string_view::npos ? always : Since{120, 300}};
    }
}

const Type* find_type(std::string_view text) {
    if (text == "mat2x2" || text == "mat3x3" || text == "mat4x4") text.remove_suffix(2);
    for (const Type& type : ir::predefined_types())
        if (type.name == text) return &type;
    return nullptr;
}

bool applies(const Since& since, bool only_es100, const Language& language) {
    return language.has(since) && !(only_es100 && language.es && !language.is_es100());
}

Word classify_generic(std::string_view text) {
    for (const GenericRow& row : generics)
        if (row.text == text) return {generic_type, row.generic, ir::basic_type(row.base, row.rows)};
    if (text.starts_with("gsampler") || text.starts_with("gimage"))
        return {generic_type, Generic::kind, find_type(text.substr(1))};
    return {};
}

bool is_reserved(std::string_view text, const Language& language) {
    if (text.size() < 3 || text[0] < 'a') return false;
    for (const ReservedWords& row : reserved_words) {
        if (!applies(row.since, row.only_es100, language)) continue;
        for (size_t at = row.words.find(text); at != std::string_view::npos; at = row.words.find(text, at + 1))
            if (row.words[at - 1] == ' ' && row.words[at + text.size()] == ' ') return true;
    }
    return false;
}

}  // namespace

Word classify_word(std::string_view text, const Language* language) {
    if (text.size() < 2) return {};
    for (const KeywordRow& row : keywords) {
        if (row.text != text) continue;
        if (!language || applies(row.since, row.only_es100, *language)) return {row.keyword};
        return {.keyword = language->has(row.reserved) ? reserved : none, .since = row.only_es100 ? never : row.since};
    }
    if (const Type* type = find_type(text)) {
        const TypeAvailability available = availability(*type, text);
        if (!language || language->has(available.since))
            return {.keyword = type_name, .type = type, .since = available.since};
        return {.keyword = language->has(available.reserved) ? reserved : none, .since = available.since};
    }
    if (!language) return classify_generic(text);
    return {is_reserved(text, *language) ? reserved : none};
}

void suggest_keywords(Suggestion& suggestion, const Language& language) {
    for (const KeywordRow& row : keywords)
        if (applies(row.since, row.only_es100, language)) suggestion.consider(row.text);
}

void suggest_types(Suggestion& suggestion, const Language& language) {
    for (const Type& type : ir::predefined_types())
        if (language.has(availability(type, type.name).since)) suggestion.consider(type.name);
}

}  // namespace tepui::glsl
