// Uniform, storage, input and output blocks.
#include <algorithm>

#include "compiler/glsl/bounds.h"
#include "compiler/glsl/check/declarations.h"
#include "compiler/glsl/check/features.h"
#include "compiler/glsl/check/names.h"

namespace tepui::glsl {
namespace {

bool is_in_memory(Mode mode) { return mode == Mode::uniform || mode == Mode::buffer; }

void check_memory_member(Context& context, const BlockHeader& block, const Specifiers& specifiers) {
    const Group memory = block.mode == Mode::buffer ? Group::memory : Group::storage;
    allow_only(context, specifiers, {Group::layout, Group::storage, Group::precision, memory},
               "a member of this block");
    allow_only(context, specifiers.layout, {LayoutKey::matrix_order}, "a member of this block");
}

void declare_block_name(Context& context, const Token& name, Mode mode) {
    Symbol* symbol = context.scopes.find(name.name);
    const uint32_t bit = 1U << static_cast<unsigned>(mode);
    // Different interfaces may share a name.
    if (!symbol || symbol->kind != Symbol::Kind::block || (symbol->block_modes & bit))
        symbol = declare(context, name, {.kind = Symbol::Kind::block});
    symbol->block_modes |= bit;
}

}  // namespace

void apply_block_layout(Context& context, const Layout& layout, Mode mode, BlockDefaults& defaults) {
    if (layout.has(LayoutKey::matrix_order)) defaults.row_major = layout.value(LayoutKey::matrix_order);
    if (!layout.has(LayoutKey::packing)) return;
    defaults.packing = static_cast<ir::Packing>(layout.value(LayoutKey::packing));
    if (defaults.packing == ir::Packing::std430 && mode != Mode::buffer)
        context.log.error(layout.at(LayoutKey::packing), "std430 is only for storage blocks");
}

BlockHeader begin_block(Context& context, const Specifiers& specifiers, const Token& name) {
    using enum Keyword;
    const Keyword storage = specifiers.storage;
    if (!context.scopes.is_global()) context.log.fail(name.at, "a block must be at global scope");
    if (storage != kw_uniform && storage != kw_buffer && storage != kw_in && storage != kw_out)
        context.log.fail(name.at, "a block must be 'uniform', 'buffer', 'in' or 'out'");
    BlockHeader block{specifiers, name, check_storage(context, specifiers)};
    if (is_in_memory(block.mode)) {
        const bool is_uniform = block.mode == Mode::uniform;
        if (is_uniform) context.require(name.at, feature::uniform_blocks, "a uniform block");
        allow_only(context, specifiers, {Group::layout, Group::storage, is_uniform ? Group::storage : Group::memory},
                   "this block");
        allow_only(context, specifiers.layout, {LayoutKey::packing, LayoutKey::matrix_order, LayoutKey::binding},
                   "this block");
        block.layout = is_uniform ? context.uniform_defaults : context.buffer_defaults;
        apply_block_layout(context, specifiers.layout, block.mode, block.layout);
        return block;
    }
    context.require(name.at, feature::io_blocks, "an input or output block");
    if (context.stage() == (block.mode == Mode::input ? ir::Stage::vertex : ir::Stage::fragment))
        context.log.fail(name.at, "vertex inputs and fragment outputs cannot be in a block");
    allow_only(context, specifiers, {Group::layout, Group::storage}, "this block");
    allow_only(context, specifiers.layout, {LayoutKey::location}, "this block");
    if (specifiers.layout.has(LayoutKey::location))
        context.require(specifiers.layout.at(LayoutKey::location), feature::separate_shaders,
                        "the location of a block");
    return block;
}

void add_block_member(Context& context, const BlockHeader& block, MemberList& list, const Declarator& member) {
    const Specifiers& specifiers = member.specifiers;
    const Location at = member.name.at;
    if (block.name.text() != "gl_PerVertex") check_identifier(context, member.name);
    if (specifiers.has(Group::storage) && specifiers.storage != block.specifiers.storage)
        context.log.error(specifiers.words[Group::storage]->at, "a member's storage must be that of its block");
    if (member.type->contains_opaque()) context.log.fail(at, "a member of a block cannot be of type {}", *member.type);
    if (context.language.es && !list.members.empty() && list.members.back().type->is_unsized())
        context.log.fail(list.names.back()->at, "only the last member of a storage block may lack a size");
    if (has_unsized(member.type) &&
        (has_unsized(member.type->element) || (context.language.es && block.mode != Mode::buffer)))
        context.log.fail(at, "'{}' needs a size", member.name.text());

    ir::Qualifiers qualifiers = specifiers.qualifiers;
    if (is_in_memory(block.mode)) {
        check_memory_member(context, block, specifiers);
        const Layout& layout = specifiers.layout;
        qualifiers.row_major =
            layout.has(LayoutKey::matrix_order) ? layout.value(LayoutKey::matrix_order) : block.layout.row_major;
        qualifiers.memory |= block.specifiers.qualifiers.memory;
    } else {
        allow_only(context, specifiers,
                   {Group::invariant, Group::interpolation, Group::sampling, Group::storage, Group::precision},
                   "a member of this block");
        check_varying(context, member, block.mode, qualifiers);
    }
    add_member(context, list, member, qualifiers);
}

const Type* end_block(Context& context, const BlockHeader& block, const MemberList& list) {
    const Type* type = ir::block_type(context.arena, block.name.text(), list.members, block.layout.packing);
    check_type_size(context, type, block.name.at);
    return type;
}

void declare_block(Context& context, const BlockHeader& block, const MemberList& list, const Declarator& instance) {
    if (block.name.text() == "gl_PerVertex") return redeclare_per_vertex(context, block, list, instance);
    const Layout& layout = block.specifiers.layout;
    const ir::Limits& limits = context.options.limits;
    const Type* type = instance.type;
    const Location at = instance.name.at;
    if (has_unsized(type) && (context.language.es || block.mode == Mode::uniform || has_unsized(type->element)))
        context.log.fail(at, "an array of blocks needs a size");
    if (type->is_array() && type->element->is_array() && context.language.es)
        context.log.fail(at, "GLSL ES does not allow an array of arrays of blocks");
    if (block.mode != Mode::buffer) check_value_size(context, type, at);
    check_binding(context, layout, type,
                  block.mode == Mode::uniform ? limits.combined_uniform_buffers : limits.combined_storage_buffers);

    const bool named = instance.name.is(TokenKind::word);
    Variable* variable = context.build.variable(named ? instance.name.text() : "", type, block.mode);
    variable->qualifiers.binding = layout.value(LayoutKey::binding);
    variable->qualifiers.location = layout.value(LayoutKey::location);
    variable->qualifiers.row_major = block.layout.row_major;
    size_geometry_input(context, *variable, at);
    declare_block_name(context, block.name, block.mode);
    if (named) declare(context, instance.name, {.variable = variable});
    for (size_t i = 0; !named && i < list.names.size(); ++i)
        declare(context, *list.names[i], {.variable = variable, .member = static_cast<int32_t>(i)});
    context.unit.globals.push_back(variable);
}

// Members of blocks that still lack a size get the least that holds their highest index.
void size_block_members(Context& context) {
    for (const Variable* variable : context.unit.globals) {
        const Type* block = variable->type->without_arrays();
        if (!block->is_block()) continue;
        const bool is_buffer = variable->mode == Mode::buffer;
        for (const ir::Member& member : block->members.first(block->members.size() - is_buffer)) {
            if (!member.type->is_unsized()) continue;
            set_length(member.type, std::max<uint32_t>(context.implicit_lengths[member.type], !is_buffer));
            editable(member.type).implicit_length = true;
            editable(block).scalars = std::min<uint64_t>(uint64_t{block->scalars} + member.type->scalars, UINT32_MAX);
        }
        for (uint32_t pass = block->depth; pass < variable->type->depth; ++pass)
            for (const Type* array = variable->type; array->is_array(); array = array->element)
                set_length(array, array->length);
        if (!is_buffer && variable->type->scalars > max_value_scalars)
            context.log.error({}, "block '{}' exceeds the limit of {} scalars", block->name, max_value_scalars);
    }
}

}  // namespace tepui::glsl
