// The qualifiers of one declaration as they were written, and the rules that hold wherever they stand.
#pragma once

#include <initializer_list>

#include "compiler/glsl/check/context.h"

namespace tepui::glsl {

// Words that exclude each other, such as std140 and packed, share a key and differ in its value.
enum class LayoutKey : uint8_t {
    location,
    index,
    binding,
    offset,
    packing,
    matrix_order,
    format,
    origin_upper_left,
    pixel_center_integer,
    depth,
    early_fragment_tests,
    primitive,
    max_vertices,
    local_size_x,
    local_size_y,
    local_size_z,
    count
};

struct Layout {
    struct Entry {
        const Token* word = nullptr;  // null if the key is not given
        int32_t value = -1;
    };
    EnumArray<LayoutKey, Entry> entries{};

    bool has(LayoutKey key) const { return entries[key].word; }
    int32_t value(LayoutKey key) const { return entries[key].value; }
    Location at(LayoutKey key) const { return entries[key].word->at; }
};

// Kinds of qualifier, in the order that older versions demand.
enum class Group : uint8_t {
    invariant,
    interpolation,
    layout,
    subroutine,
    sampling,
    constant,
    storage,
    precision,
    memory,
    count
};

struct Specifiers {
    Location at{};
    EnumArray<Group, const Token*> words{};  // null where there is none
    Keyword storage = Keyword::none;
    Demand demand = Demand::none;
    ir::Qualifiers qualifiers;  // all but what `layout` holds
    Layout layout;
    std::span<const Signature* const> subroutine_types;

    bool has(Group group) const { return words[group]; }
    bool empty() const;
};

// Of any qualifier but the contents of layout().
void add_qualifier(Context& context, Specifiers& specifiers, const Token& word, Keyword keyword);
void add_layout_qualifier(Context& context, Layout& layout, const Token& word, std::optional<int32_t> value);

// Errors for all others. `what` completes "'flat' cannot qualify ...".
void allow_only(Context& context, const Specifiers& specifiers, std::initializer_list<Group> groups,
                std::string_view what);
void allow_only(Context& context, const Layout& layout, std::initializer_list<LayoutKey> keys, std::string_view what);

// What the declaration says, or else the default of the scope.
ir::Precision resolve_precision(Context& context, const Specifiers& specifiers, const Type* type, Location at);
void set_default_precision(Context& context, ir::Precision precision, const Type* type, Location at);
void set_initial_precisions(Context& context);

}  // namespace tepui::glsl
