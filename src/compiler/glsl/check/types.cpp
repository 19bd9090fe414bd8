// Array and structure types.
#include <algorithm>

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/check/declarations.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"

namespace tepui::glsl {

uint32_t check_array_size(Context& context, const Operand& size) {
    if (!size.type().is_integer() || !size.type().is_scalar())
        context.log.fail(size.at, "the size of an array must be an integer, not {}", size.type());
    if (!is_constant(size.expr)) context.log.fail(size.at, "the size of an array must be a constant expression");
    const uint32_t length = size.expr->as<Constant>().words[0];
    if (length == 0 || (size.type().base == ir::BaseType::int32 && length > INT32_MAX))
        context.log.fail(size.at, "the size of an array must be greater than zero");
    return length;
}

void check_type_size(Context& context, const Type* type, Location at) {
    if (type->depth > max_type_depth)
        context.log.stop(at, "arrays and structures nest deeper than the limit of {} levels", max_type_depth);
    if (type->scalars > max_type_scalars)
        context.log.fail(at, "{} exceeds the limit of {} scalars", *type, max_type_scalars);
    if (type->members.empty()) return;

    // Copying a type or laying it out visits each of these, and every level of structures can double them.
    uint32_t members = 0;
    for (const ir::Member& member : type->members) members += 1 + context.nested_members[member.type->without_arrays()];
    if (members > max_nested_members)
        context.log.stop(at, "with the structures in it, {} exceeds the limit of {} members", *type,
                         max_nested_members);
    context.nested_members[type] = members;
}

void check_value_size(Context& context, const Type* type, Location at) {
    if (type->scalars > max_value_scalars)
        context.log.fail(at, "{} exceeds the limit of {} scalars outside a buffer", *type, max_value_scalars);
}

const Type* make_array(Context& context, const Type* element, uint32_t length, Location at) {
    if (element->is_void()) context.log.fail(at, "there are no arrays of void");
    if (element->is_array()) context.require(at, feature::arrays_of_arrays, "an array of arrays");
    const Type* type = ir::array_type(context.arena, element, length);
    check_type_size(context, type, at);
    return type;
}

const Type* with_sizes_of(Context& context, const Type* declared, const Type* actual) {
    if (!declared->is_array() || !actual->is_array()) return declared;
    return ir::array_type(context.arena, with_sizes_of(context, declared->element, actual->element),
                          declared->length ? declared->length : actual->length);
}

void set_length(const Type* array, uint32_t length) {
    editable(array).length = length;
    editable(array).scalars = std::min<uint64_t>(uint64_t{array->element->scalars} * length, UINT32_MAX);
}

bool has_unsized(const Type* type) { return type->array_elements() == 0; }

void add_member(Context& context, MemberList& list, const Declarator& member, const ir::Qualifiers& qualifiers) {
    const Token& name = member.name;
    if (member.type->is_void()) context.log.fail(name.at, "a member cannot be void");
    if (list.members.size() == max_members)
        context.log.stop(name.at, "this exceeds the limit of {} members", max_members);
    if (std::ranges::count(list.names, name.name, &Token::name))
        context.log.fail(name.at, "two members are named '{}'", name.text());
    // An array without a size gets one in place, so the member needs its own.
    const Type* type = member.type->is_unsized() ? make_array(context, member.type->element, 0, name.at) : member.type;
    list.members.push_back({name.text(), type, qualifiers});
    list.members.back().qualifiers.precision = resolve_precision(context, member.specifiers, type, name.at);
    list.names.push_back(&name);
}

void add_struct_member(Context& context, MemberList& list, const Declarator& member) {
    check_identifier(context, member.name);
    allow_only(context, member.specifiers, {Group::precision}, "a member of a structure");
    if (has_unsized(member.type)) context.log.fail(member.name.at, "an array in a structure needs a size");
    if (member.type->contains(ir::BaseType::atomic_counter))
        context.log.error(member.name.at, "an atomic counter cannot be in a structure");
    add_member(context, list, member, {});
}

const Type* declare_struct(Context& context, const Token& name, const MemberList& list) {
    const bool named = name.is(TokenKind::word);
    const Type* type = ir::struct_type(context.arena, named ? name.text() : "", list.members);
    check_type_size(context, type, name.at);
    if (named) declare(context, name, {.kind = Symbol::Kind::type, .type = type});
    return type;
}

}  // namespace tepui::glsl
