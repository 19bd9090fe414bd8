#include "compiler/ir/module.h"

#include <fmt/core.h>

#include <algorithm>

namespace tepui::ir {
namespace {

// These give the name of what differs, or null.

const char* compare_qualifiers(const Qualifiers& a, const Qualifiers& b, bool precision) {
    if (precision && a.precision != b.precision) return "precisions";
    if (effective(a.interpolation) != effective(b.interpolation)) return "interpolation qualifiers";
    if (a.sampling != b.sampling) return "centroid or sample qualifiers";
    if (a.format != b.format) return "image formats";
    if (a.memory != b.memory) return "memory qualifiers";
    if (a.row_major != b.row_major) return "matrix layouts";
    return nullptr;
}

const char* compare_members(const Type* a, const Type* b, bool precision) {
    a = a->without_arrays();
    b = b->without_arrays();
    if (a->packing != b->packing) return "layouts";
    for (size_t i = 0; i < a->members.size(); ++i) {
        const Member &x = a->members[i], &y = b->members[i];
        if (const char* what = compare_qualifiers(x.qualifiers, y.qualifiers, precision)) return what;
        if (const char* what = compare_members(x.type, y.type, precision)) return what;
    }
    return nullptr;
}

// An array declared without a length takes that of the other declaration, which must hold its highest index. The result
// is null if the types differ otherwise.
const Type* unify_types(const Type* a, const Type* b, Arena& arena) {
    if (a->is_array() && b->is_array()) {
        const Type* element = unify_types(a->element, b->element, arena);
        const uint32_t length = std::max(a->length, b->length);
        if (!element || (a->length < length && !a->implicit_length) || (b->length < length && !b->implicit_length))
            return nullptr;
        return array_type(arena, element, length, a->implicit_length && b->implicit_length);
    }
    if (!a->is_block() || !b->is_block() || a->members.size() != b->members.size())
        return same_type(a, b) ? a : nullptr;
    std::vector<Member> members(a->members.begin(), a->members.end());
    for (size_t i = 0; i < members.size(); ++i) {
        members[i].type = unify_types(members[i].type, b->members[i].type, arena);
        if (!members[i].type || members[i].name != b->members[i].name) return nullptr;
    }
    return block_type(arena, a->name, members, a->packing);
}

bool unify_number(int32_t& into, int32_t other) {
    if (into < 0) into = other;
    return other < 0 || into == other;
}

const char* unify_qualifiers(Symbol& into, const Symbol& other, uint16_t es_version) {
    Qualifiers& a = into.qualifiers;
    const Qualifiers& b = other.qualifiers;
    if (!unify_number(a.location, b.location)) return "locations";
    if (!unify_number(a.index, b.index)) return "indices";
    if (!unify_number(a.binding, b.binding)) return "bindings";
    if (!unify_number(a.offset, b.offset)) return "offsets";
    if (into.builtin) {
        // One shader's redeclaration holds for those that have none.
        if (into.redeclared && other.redeclared) return compare_qualifiers(a, b, false);
        if (other.redeclared) a = b;
        return nullptr;
    }
    if (a.invariant != b.invariant) return "invariance";
    // Applications for ES 2.0 commonly declare a uniform in both stages, at the default precision, and use it in one.
    const bool precision = !into.is_block() && (es_version >= 300 || (es_version != 0 && into.used && other.used));
    if (into.is_block()) {
        const bool private_name = into.storage == Storage::uniform || into.storage == Storage::buffer;
        if (private_name ? into.name.empty() != other.name.empty() : into.name != other.name) return "instance names";
    } else if (const char* what = compare_qualifiers(a, b, precision)) {
        return what;
    }
    return compare_members(into.type, other.type, precision);
}

}  // namespace

std::string describe(const Symbol& symbol) {
    constexpr std::string_view names[] = {"input", "output", "uniform", "buffer", "shared variable", "global variable"};
    return fmt::format("{}{} `{}`", names[static_cast<size_t>(symbol.storage)], symbol.is_block() ? " block" : "",
                       symbol.link_name());
}

Result<void> unify(Symbol& into, const Symbol& other, uint16_t es_version, Arena& arena) {
    if (into.storage != other.storage)
        return Failure{fmt::format("{} is also declared as {}", describe(into), describe(other))};
    const Type* type = unify_types(into.type, other.type, arena);
    if (!type) {
        const std::string a = to_string(into.type), b = to_string(other.type);
        if (a == b) return Failure{fmt::format("{} is declared with different members", describe(into))};
        return Failure{fmt::format("{} is declared as both {} and {}", describe(into), a, b)};
    }
    const char* what = unify_qualifiers(into, other, es_version);
    if (into.initializer.empty()) into.initializer = other.initializer;
    if (!other.initializer.empty() && !std::ranges::equal(into.initializer, other.initializer)) what = "initialisers";
    if (what) return Failure{fmt::format("{} is declared with different {}", describe(into), what)};
    into.type = type;
    into.used |= other.used;
    into.assigned |= other.assigned;
    into.redeclared |= other.redeclared;
    return {};
}

}  // namespace tepui::ir
