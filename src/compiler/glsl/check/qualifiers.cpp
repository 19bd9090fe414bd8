#include "compiler/glsl/check/qualifiers.h"

#include <algorithm>

#include "compiler/glsl/check/features.h"

namespace tepui::glsl {
namespace {

using ir::BaseType;
using ir::Precision;

struct LayoutRow {
    std::string_view word;
    LayoutKey key;
    Since since;
    int32_t value = -1;  // negative if the shader gives it, after '='
};

template <class Enum>
constexpr LayoutRow choice(std::string_view word, LayoutKey key, Since since, Enum value) {
    return {word, key, since, static_cast<int32_t>(value)};
}

constexpr Since any_version{110, 100};  // what is qualified decides
constexpr Since blocks{140, 300, Extension::ARB_uniform_buffer_object | Extension::ARB_shader_storage_buffer_object};

constexpr LayoutRow layout_words[] = {
    {"location", LayoutKey::location, any_version},
    {"index",
     LayoutKey::index,
     {330, 0,
      Extension::ARB_explicit_attrib_location | Extension::ARB_explicit_uniform_location |
          Extension::EXT_blend_func_extended}},
    {"binding",
     LayoutKey::binding,
     {420, 310,
      Extension::ARB_shading_language_420pack | Extension::ARB_shader_atomic_counters |
          Extension::ARB_shader_storage_buffer_object}},
    {"offset", LayoutKey::offset, feature::atomic_counters},
    choice("shared", LayoutKey::packing, blocks, ir::Packing::shared),
    choice("packed", LayoutKey::packing, blocks, ir::Packing::packed),
    choice("std140", LayoutKey::packing, blocks, ir::Packing::std140),
    choice("std430", LayoutKey::packing, feature::storage_blocks, ir::Packing::std430),
    choice("column_major", LayoutKey::matrix_order, blocks, false),
    choice("row_major", LayoutKey::matrix_order, blocks, true),
    choice("origin_upper_left", LayoutKey::origin_upper_left, feature::fragment_conventions, true),
    choice("pixel_center_integer", LayoutKey::pixel_center_integer, feature::fragment_conventions, true),
    choice("depth_any", LayoutKey::depth, feature::conservative_depth, DepthLayout::any),
    choice("depth_greater", LayoutKey::depth, feature::conservative_depth, DepthLayout::greater),
    choice("depth_less", LayoutKey::depth, feature::conservative_depth, DepthLayout::less),
    choice("depth_unchanged", LayoutKey::depth, feature::conservative_depth, DepthLayout::unchanged),
    choice("early_fragment_tests", LayoutKey::early_fragment_tests, feature::images, true),
    choice("points", LayoutKey::primitive, feature::geometry, ir::Primitive::points),
    choice("lines", LayoutKey::primitive, feature::geometry, ir::Primitive::lines),
    choice("lines_adjacency", LayoutKey::primitive, feature::geometry, ir::Primitive::lines_adjacency),
    choice("line_strip", LayoutKey::primitive, feature::geometry, ir::Primitive::line_strip),
    choice("triangles", LayoutKey::primitive, feature::geometry, ir::Primitive::triangles),
    choice("triangles_adjacency", LayoutKey::primitive, feature::geometry, ir::Primitive::triangles_adjacency),
    choice("triangle_strip", LayoutKey::primitive, feature::geometry, ir::Primitive::triangle_strip),
    {"max_vertices", LayoutKey::max_vertices, feature::geometry},
    {"local_size_x", LayoutKey::local_size_x, feature::compute},
    {"local_size_y", LayoutKey::local_size_y, feature::compute},
    {"local_size_z", LayoutKey::local_size_z, feature::compute},
};

LayoutRow format_row(ir::ImageFormat format) {
    const std::string_view word = ir::name_of(format);
    const bool in_es = word.starts_with("r32") || (word.starts_with("rgba") && format != ir::ImageFormat::rgba16 &&
                                                   format != ir::ImageFormat::rgba16_snorm);
    return choice(word, LayoutKey::format, {420, static_cast<uint16_t>(in_es ? 310 : 0), feature::images.extensions},
                  format);
}

LayoutRow find_layout_word(Context& context, const Token& token) {
    // On the desktop, these words are the only ones whose case does not matter.
    std::string text(token.text());
    for (char& c : text)
        if (!context.language.es && c >= 'A' && c <= 'Z') c += 'a' - 'A';
    for (const LayoutRow& row : layout_words)
        if (row.word == text) return row;
    for (const ir::ImageFormat format : all<ir::ImageFormat>)
        if (ir::name_of(format) == text) return format_row(format);

    Suggestion suggestion(text);
    for (const LayoutRow& row : layout_words) suggestion.consider(row.word);
    for (const ir::ImageFormat format : all<ir::ImageFormat>) suggestion.consider(ir::name_of(format));
    context.log.fail(token.at, "'{}' is not a layout qualifier{}", token.text(), suggestion.text());
}

// Records the keyword's meaning.
Group apply_keyword(Specifiers& specifiers, Keyword keyword) {
    using enum Keyword;
    ir::Qualifiers& qualifiers = specifiers.qualifiers;
    const auto from = [&](Keyword first) { return static_cast<int>(keyword) - static_cast<int>(first); };
    if (keyword == kw_const) return Group::constant;
    if (keyword == kw_layout) return Group::layout;
    if (keyword == kw_subroutine) return Group::subroutine;
    if (keyword == kw_invariant) {
        qualifiers.invariant = true;
        return Group::invariant;
    }
    if (keyword <= kw_shared) {
        specifiers.storage = keyword;
        return Group::storage;
    }
    if (keyword <= kw_noperspective) {
        constexpr ir::Interpolation modes[] = {ir::Interpolation::smooth, ir::Interpolation::flat,
                                               ir::Interpolation::noperspective};
        qualifiers.interpolation = modes[from(kw_smooth)];
        return Group::interpolation;
    }
    if (keyword <= kw_sample) {
        qualifiers.sampling = keyword == kw_sample ? ir::Sampling::sample : ir::Sampling::centroid;
        return Group::sampling;
    }
    if (keyword <= kw_highp) {
        qualifiers.precision = static_cast<Precision>(from(kw_lowp) + 1);
        return Group::precision;
    }
    if (keyword <= kw_writeonly) {
        qualifiers.memory |= 1 << from(kw_coherent);
        return Group::memory;
    }
    specifiers.demand = static_cast<Demand>(from(kw_constant) + 1);
    return Group::constant;
}

// Whose default precision a type takes; null if it can have none.
const Type* precision_class(const Type* type) {
    type = type->without_arrays();
    if (type->is_numeric()) return ir::basic_type(type->is_float() ? BaseType::float32 : BaseType::int32);
    return type->is_opaque() ? type : nullptr;
}

void check_counter_precision(Context& context, const Type* type, Precision precision, Location at) {
    if (context.language.es && type->is_atomic_counter() && precision != Precision::high)
        context.log.error(at, "an atomic counter is always highp");
}

}  // namespace

bool Specifiers::empty() const { return std::ranges::count(words, nullptr) == std::ssize(words); }

void add_qualifier(Context& context, Specifiers& specifiers, const Token& word, Keyword keyword) {
    const uint8_t memory_before = specifiers.qualifiers.memory;
    const Group group = apply_keyword(specifiers, keyword);
    const bool any_order = context.has(feature::any_qualifier_order);
    const bool may_repeat =
        group == Group::memory ? memory_before != specifiers.qualifiers.memory : group == Group::layout && any_order;
    if (specifiers.has(group) && !may_repeat)
        context.log.error(word.at, "'{}' cannot join '{}'", word.text(), specifiers.words[group]->text());

    for (const Group earlier : all<Group>) {
        // layout() may stand on either side of invariant and the interpolation, and memory qualifiers anywhere.
        const bool free = earlier == Group::memory || earlier == Group::layout;
        if (!any_order && specifiers.has(earlier) && earlier > group && !free)
            context.log.error(word.at, "'{}' must come before '{}'", word.text(), specifiers.words[earlier]->text());
    }
    specifiers.words[group] = &word;
}

void add_layout_qualifier(Context& context, Layout& layout, const Token& word, std::optional<int32_t> value) {
    const LayoutRow row = find_layout_word(context, word);
    if (!context.has(row.since)) context.require(word.at, row.since, fmt::format("'{}'", row.word));
    if (value.has_value() != (row.value < 0))
        context.log.fail(word.at, "'{}' {} value", word.text(), value ? "takes no" : "needs '=' and a");
    const Layout::Entry entry{&word, value.value_or(row.value)};
    const Layout::Entry& earlier = layout.entries[row.key];
    const bool overrides = row.key == LayoutKey::packing || row.key == LayoutKey::matrix_order ||
                           row.key == LayoutKey::binding || row.key == LayoutKey::offset ||
                           (value && context.has(feature::any_qualifier_order));
    if (earlier.word && !overrides &&
        (earlier.value != entry.value || (row.key == LayoutKey::primitive && !context.has(feature::pack420))))
        context.log.error(word.at, "'{}' conflicts with the '{}' before it", word.text(), earlier.word->text());
    layout.entries[row.key] = entry;
}

void allow_only(Context& context, const Specifiers& specifiers, std::initializer_list<Group> groups,
                std::string_view what) {
    for (const Group group : all<Group>)
        if (const Token* word = specifiers.words[group]; word && !std::ranges::count(groups, group))
            context.log.error(word->at, "'{}' cannot qualify {}", word->text(), what);
}

void allow_only(Context& context, const Layout& layout, std::initializer_list<LayoutKey> keys, std::string_view what) {
    for (const LayoutKey key : all<LayoutKey>)
        if (const Token* word = layout.entries[key].word; word && !std::ranges::count(keys, key))
            context.log.error(word->at, "'{}' cannot qualify {}", word->text(), what);
}

Precision resolve_precision(Context& context, const Specifiers& specifiers, const Type* type, Location at) {
    const Type* family = precision_class(type);
    Precision precision = specifiers.qualifiers.precision;
    if (!family && precision != Precision::none)
        context.log.error(specifiers.words[Group::precision]->at, "{} cannot have a precision", *type);
    if (!family || !context.language.es || context.in_library) return Precision::none;

    if (precision == Precision::none) precision = context.scopes.precision(family);
    if (precision == Precision::none) {
        context.log.error(at, "{} has no default precision; give one here, or declare 'precision mediump {};'", *family,
                          *family);
        context.scopes.set_precision(family, Precision::high);  // to say it once
    }
    check_counter_precision(context, family, precision, at);
    return precision;
}

void set_default_precision(Context& context, Precision precision, const Type* type, Location at) {
    if (precision_class(type) != type)
        context.log.fail(at, "a default precision is for float, int or an opaque type, not {}", *type);
    check_counter_precision(context, type, precision, at);
    context.scopes.set_precision(type, precision);
}

void set_initial_precisions(Context& context) {
    if (!context.language.es) return;
    Scopes& scopes = context.scopes;
    const bool fragment = context.stage() == ir::Stage::fragment;
    scopes.set_precision(ir::atomic_counter_type(), Precision::high);
    for (const ir::TextureShape shape : {ir::TextureShape{}, {.dimension = ir::Dimension::cube}, {.external = true}})
        scopes.set_precision(ir::sampler_type(shape), Precision::low);
    if (context.language.is_es100()) scopes.set_precision(ir::sampler_type({.shadow = true}), Precision::low);
    scopes.set_precision(ir::basic_type(BaseType::int32), fragment ? Precision::medium : Precision::high);
    if (!fragment) scopes.set_precision(ir::basic_type(BaseType::float32), Precision::high);
}

}  // namespace tepui::glsl
