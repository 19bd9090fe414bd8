// Inputs, outputs and uniforms: which types, qualifiers and layouts each may have.
#include <algorithm>

#include "compiler/glsl/check/declarations.h"
#include "compiler/glsl/check/features.h"
#include "util/arithmetic.h"

namespace tepui::glsl {
namespace {

using ir::BaseType;
using ir::Stage;

constexpr uint32_t counter_bytes = 4;

bool is_attribute(const Context& context, Mode mode) { return context.stage() == Stage::vertex && mode == Mode::input; }
bool is_color(const Context& context, Mode mode) { return context.stage() == Stage::fragment && mode == Mode::output; }
bool contains_integer(const Type& type) { return type.contains(BaseType::int32) || type.contains(BaseType::uint32); }

void check_attribute(Context& context, const Declarator& declarator) {
    const Type& type = *declarator.type;
    const Location at = declarator.name.at;
    allow_only(context, declarator.specifiers, {Group::storage, Group::layout, Group::precision}, "a vertex input");
    allow_only(context, declarator.specifiers.layout, {LayoutKey::location}, "a vertex input");
    if (!type.without_arrays()->is_numeric()) context.log.error(at, "a vertex input cannot be of type {}", type);
    if (contains_integer(type)) context.require(at, feature::integers, "an integer input");
    if (type.is_array()) context.require(at, {150}, "an array as a vertex input");
}

void check_color(Context& context, const Declarator& declarator) {
    const Type &type = *declarator.type, &element = *type.without_arrays();
    const Layout& layout = declarator.specifiers.layout;
    allow_only(context, declarator.specifiers, {Group::storage, Group::layout, Group::precision, Group::invariant},
               "a fragment output");
    allow_only(context, layout, {LayoutKey::location, LayoutKey::index}, "a fragment output");
    if (!element.is_numeric() || element.is_matrix() || (context.language.es && type.depth > 1))
        context.log.error(declarator.name.at, "a fragment output cannot be of type {}", type);
    if (layout.has(LayoutKey::index) && (!layout.has(LayoutKey::location) || layout.value(LayoutKey::index) > 1))
        context.log.error(layout.at(LayoutKey::index), "'index' needs a location beside it, and must be 0 or 1");
}

void check_image(Context& context, const Declarator& declarator, Variable& variable) {
    namespace memory = ir::memory_qualifier;
    const Layout& layout = declarator.specifiers.layout;
    const Location at = declarator.name.at;
    ir::Qualifiers& qualifiers = variable.qualifiers;
    if (!layout.has(LayoutKey::format)) {
        if (context.language.es || !(qualifiers.memory & memory::writeonly))
            context.log.error(at, "an image needs a format in its layout{}",
                              context.language.es ? "" : ", or 'writeonly'");
        return;
    }
    qualifiers.format = static_cast<ir::ImageFormat>(layout.value(LayoutKey::format));
    const std::string_view format = ir::name_of(qualifiers.format);
    if (ir::kind_of(qualifiers.format) != variable.type->without_arrays()->texture.kind)
        context.log.error(layout.at(LayoutKey::format), "'{}' is not a format of {}", format, *variable.type);
    if (context.language.es && !format.starts_with("r32") &&
        !(qualifiers.memory & (memory::readonly | memory::writeonly)))
        context.log.error(at, "an image of format '{}' must be readonly or writeonly", format);
}

void place_counter(Context& context, const Declarator& declarator, Variable& variable) {
    const Location at = declarator.name.at;
    if (variable.type->is_unsized()) context.log.fail(at, "an array of atomic counters needs a size");
    uint32_t& next = counter_offset(context, declarator.specifiers.layout, at);
    const uint32_t first = next, size = counter_bytes * variable.type->scalars;
    const uint32_t limit = context.options.limits.atomic_buffer_size;
    if (!range_fits(first, size, limit)) context.log.fail(at, "an atomic counter buffer has at most {} bytes", limit);
    variable.qualifiers.offset = first;
    next += size;
}

// Each scalar, vector, matrix and opaque value of a uniform takes one location.
uint64_t uniform_locations(const Type& type) {
    if (type.is_array()) return uniform_locations(*type.element) * std::max(type.length, 1U);
    uint64_t count = !type.is_struct();
    for (const ir::Member& member : type.members) count += uniform_locations(*member.type);
    return count;
}

}  // namespace

Mode check_storage(Context& context, const Specifiers& specifiers) {
    using enum Keyword;
    if (specifiers.storage == none) return Mode::global;
    const Token& word = *specifiers.words[Group::storage];
    const Stage stage = context.stage();
    const auto only_if = [&](bool allowed, Mode mode) {
        if (!allowed) context.log.fail(word.at, "'{}' cannot be used in this stage", word.text());
        return mode;
    };
    switch (specifiers.storage) {
    case kw_uniform: return Mode::uniform;
    case kw_buffer: return Mode::buffer;
    case kw_shared: return only_if(stage == Stage::compute, Mode::shared);
    case kw_attribute: return only_if(stage == Stage::vertex, Mode::input);
    case kw_varying: return only_if(stage != Stage::compute, stage == Stage::fragment ? Mode::input : Mode::output);
    case kw_inout: context.log.fail(word.at, "'inout' is only for parameters");
    default:
        context.require(word.at,
                        {130, 300,
                         feature::attribute_locations.extensions | feature::fragment_conventions.extensions |
                             Extension::ARB_separate_shader_objects},
                        "'in' or 'out' at global scope");
        return only_if(stage != Stage::compute, specifiers.storage == kw_in ? Mode::input : Mode::output);
    }
}

void check_invariant(Context& context, Mode mode, Builtin builtin, Location at) {
    const bool fragment = context.stage() == Stage::fragment;
    bool allowed = mode == Mode::output && (!fragment || context.has(Since{130, 100}));
    if (mode == Mode::input && context.stage() != Stage::vertex)
        allowed = !context.language.has(Since{420, 300}) && !(context.language.es && builtin == Builtin::front_facing);
    if (!allowed) context.log.error(at, "only what passes from one stage to the next can be invariant");
}

void check_varying(Context& context, const Declarator& declarator, Mode mode, const ir::Qualifiers& qualifiers) {
    const Type& type = *declarator.type;
    const Location at = declarator.name.at;
    const Specifiers& specifiers = declarator.specifiers;
    const bool old_keyword = specifiers.storage == Keyword::kw_varying;
    if (old_keyword && specifiers.has(Group::interpolation))
        context.log.error(specifiers.words[Group::interpolation]->at,
                          "an interpolation needs 'in' or 'out', not 'varying'");
    // ES passes arrays and structures, but not one within another.
    if (type.contains(BaseType::boolean) || (context.language.es && type.depth > 1))
        context.log.fail(at, "a value of type {} cannot pass between stages", type);
    if (type.contains(BaseType::structure)) context.require(at, {150, 300}, "a structure between stages");
    if (!contains_integer(type)) return;

    context.require(at, feature::integers, "an integer between stages");
    const bool interpolated = mode == Mode::input ? context.stage() == Stage::fragment
                                                  : context.language.es && context.language.version == 300;
    if (interpolated && qualifiers.interpolation != ir::Interpolation::flat && context.has(feature::integers))
        context.log.error(at, "'{}' holds integers, so it must be flat", declarator.name.text());
}

void check_stage_variable(Context& context, const Declarator& declarator, Variable& variable) {
    const Specifiers& specifiers = declarator.specifiers;
    const Layout& layout = specifiers.layout;
    if (specifiers.storage == Keyword::kw_attribute && !context.language.es)
        allow_only(context, layout, {}, "'attribute', but only 'in'");
    const bool at_edge = is_attribute(context, variable.mode) || is_color(context, variable.mode);
    if (is_attribute(context, variable.mode)) {
        check_attribute(context, declarator);
    } else if (is_color(context, variable.mode)) {
        check_color(context, declarator);
    } else {
        allow_only(
            context, specifiers,
            {Group::invariant, Group::interpolation, Group::layout, Group::sampling, Group::storage, Group::precision},
            "an input or output");
        allow_only(context, layout, {LayoutKey::location}, "an input or output");
        check_varying(context, declarator, variable.mode, variable.qualifiers);
    }
    if (specifiers.has(Group::invariant) && !is_attribute(context, variable.mode))
        check_invariant(context, variable.mode, Builtin::none, specifiers.words[Group::invariant]->at);
    if (layout.has(LayoutKey::location)) {
        Since since = at_edge ? feature::attribute_locations : feature::separate_shaders;
        since.extensions.add(Extension::EXT_separate_shader_objects);
        context.require(layout.at(LayoutKey::location), since, "a location here");
    }
    variable.qualifiers.location = layout.value(LayoutKey::location);
    variable.qualifiers.index = layout.value(LayoutKey::index);
    size_geometry_input(context, variable, declarator.name.at);
}

void size_geometry_input(Context& context, const Variable& variable, Location at) {
    if (context.stage() != Stage::geometry || variable.mode != Mode::input) return;
    const Type* type = variable.type;
    if (!type->is_array()) context.log.fail(at, "an input of a geometry shader must be an array");
    if (type->is_unsized()) {
        if (!context.unit.layout.input_primitive) return;
        if (variable.max_index >= static_cast<int32_t>(context.input_vertices))
            context.log.fail(at, "'{}' has been indexed beyond the {} vertices of the input primitive", variable.name,
                             context.input_vertices);
        return set_length(type, context.input_vertices);
    }
    if (context.input_vertices != 0 && type->length != context.input_vertices)
        context.log.fail(at, "'{}' has {} elements, but the input primitive has {} vertices", variable.name,
                         type->length, context.input_vertices);
    context.input_vertices = type->length;
}

void check_binding(Context& context, const Layout& layout, const Type* type, uint32_t bindings) {
    if (!layout.has(LayoutKey::binding)) return;
    if (!range_fits(layout.value(LayoutKey::binding), std::max(type->array_elements(), 1U), bindings))
        context.log.fail(layout.at(LayoutKey::binding), "this needs more than the {} bindings that there are",
                         bindings);
}

uint32_t& counter_offset(Context& context, const Layout& layout, Location at) {
    if (!layout.has(LayoutKey::binding)) context.log.fail(at, "an atomic counter needs a binding");
    const uint32_t bindings = context.options.limits.combined_atomic_buffers;
    check_binding(context, layout, ir::atomic_counter_type(), bindings);
    context.counter_offsets.resize(bindings);
    uint32_t& next = context.counter_offsets[layout.value(LayoutKey::binding)];
    if (layout.has(LayoutKey::offset)) next = layout.value(LayoutKey::offset);
    if (next % counter_bytes != 0) context.log.fail(at, "the offset of an atomic counter must be a multiple of four");
    return next;
}

void check_uniform(Context& context, const Declarator& declarator, Variable& variable) {
    using enum LayoutKey;
    const Specifiers& specifiers = declarator.specifiers;
    const Layout& layout = specifiers.layout;
    const ir::Limits& limits = context.options.limits;
    const Type& element = *variable.type->without_arrays();
    allow_only(context, specifiers,
               {Group::storage, Group::layout, Group::precision, element.is_image() ? Group::memory : Group::storage},
               "this uniform");
    if (element.is_image()) {
        allow_only(context, layout, {location, binding, format}, "an image");
        check_binding(context, layout, variable.type, limits.combined_images);
        check_image(context, declarator, variable);
    } else if (element.is_sampler()) {
        allow_only(context, layout, {location, binding}, "a sampler");
        check_binding(context, layout, variable.type, limits.combined_textures);
    } else if (element.is_atomic_counter()) {
        allow_only(context, layout, {binding, offset}, "an atomic counter");
        place_counter(context, declarator, variable);
    } else {
        allow_only(context, layout, {location}, "this uniform");
    }
    variable.qualifiers.binding = layout.value(binding);
    variable.qualifiers.location = layout.value(location);
    if (!layout.has(location)) return;
    context.require(layout.at(location), feature::uniform_locations, "the location of a uniform");
    context.require(layout.at(location), feature::attribute_locations, "the location of a uniform");
    if (!range_fits(layout.value(location), uniform_locations(*variable.type), limits.uniform_locations))
        context.log.error(layout.at(location), "this needs more than the {} locations that there are",
                          limits.uniform_locations);
}

// A shader writes its colours in one way: gl_FragColor, gl_FragData, or outputs of its own.
void check_fragment_writes(Context& context) {
    const auto way_of = [](const Variable* output) -> std::optional<Builtin> {
        switch (output->builtin) {
        case Builtin::secondary_frag_color: return Builtin::frag_color;
        case Builtin::secondary_frag_data: return Builtin::frag_data;
        case Builtin::frag_color:
        case Builtin::frag_data:
        case Builtin::none: return output->builtin;
        default: return std::nullopt;
        }
    };
    const Variable* first = nullptr;
    for (const Variable* variable : context.unit.globals) {
        const auto write = context.output_writes.find(variable);
        if (write == context.output_writes.end()) continue;
        if (variable->builtin == Builtin::frag_depth && context.language.es && context.unit.layout.early_fragment_tests)
            context.log.error(write->second, "a shader with early fragment tests cannot write its depth");
        if (!way_of(variable)) continue;
        if (!first) first = variable;
        if (way_of(first) != way_of(variable))
            context.log.error(write->second, "a shader cannot write both '{}' and '{}'", first->name, variable->name);
    }
}

}  // namespace tepui::glsl
