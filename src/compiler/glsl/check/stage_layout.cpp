// Declarations that are only qualifiers: the defaults of blocks, and the layout of the stage as a whole.
#include "compiler/glsl/check/declarations.h"

namespace tepui::glsl {
namespace {

using ir::Primitive;
using ir::Stage;

// Later declarations must agree with the first.
template <class T>
void settle(Context& context, std::optional<T>& setting, const T& value, Location at) {
    if (setting && *setting != value) context.log.fail(at, "this conflicts with an earlier layout");
    setting = value;
}

bool is_strip(Primitive primitive) {
    return primitive == Primitive::line_strip || primitive == Primitive::triangle_strip;
}

void declare_geometry_input(Context& context, const Layout& layout) {
    allow_only(context, layout, {LayoutKey::primitive}, "the input of a geometry shader");
    if (!layout.has(LayoutKey::primitive)) return;
    const Location at = layout.at(LayoutKey::primitive);
    const auto primitive = static_cast<Primitive>(layout.value(LayoutKey::primitive));
    if (is_strip(primitive)) context.log.fail(at, "a strip is not an input primitive");
    const bool is_first = !context.unit.layout.input_primitive;
    settle(context, context.unit.layout.input_primitive, primitive, at);
    context.input_vertices = vertices_of(primitive);
    if (!is_first) return;
    for (const Variable* variable : context.unit.globals)
        if (variable->type->is_array()) size_geometry_input(context, *variable, at);
}

void declare_geometry_output(Context& context, const Layout& layout) {
    allow_only(context, layout, {LayoutKey::primitive, LayoutKey::max_vertices}, "the output of a geometry shader");
    if (layout.has(LayoutKey::primitive)) {
        const Location at = layout.at(LayoutKey::primitive);
        const auto primitive = static_cast<Primitive>(layout.value(LayoutKey::primitive));
        if (primitive != Primitive::points && !is_strip(primitive))
            context.log.fail(at, "the output primitive is points, line_strip or triangle_strip");
        settle(context, context.unit.layout.output_primitive, primitive, at);
    }
    if (layout.has(LayoutKey::max_vertices)) {
        const Location at = layout.at(LayoutKey::max_vertices);
        const uint32_t count = layout.value(LayoutKey::max_vertices),
                       limit = context.options.limits.geometry_output_vertices;
        if (count > limit) context.log.fail(at, "a geometry shader can emit at most {} vertices", limit);
        settle(context, context.unit.layout.max_vertices, count, at);
    }
}

void declare_workgroup(Context& context, const Layout& layout, Location at) {
    constexpr LayoutKey axes[] = {LayoutKey::local_size_x, LayoutKey::local_size_y, LayoutKey::local_size_z};
    allow_only(context, layout, {axes[0], axes[1], axes[2]}, "the input of a compute shader");
    const ir::Limits& limits = context.options.limits;
    std::array<uint32_t, 3> size = {1, 1, 1};
    for (size_t i = 0; i < size.size(); ++i) {
        if (layout.has(axes[i])) size[i] = layout.value(axes[i]);
        if (size[i] == 0 || size[i] > limits.workgroup_size[i])
            context.log.fail(layout.at(axes[i]), "this size must be from 1 to {}", limits.workgroup_size[i]);
    }
    if (uint64_t{size[0]} * size[1] * size[2] > limits.workgroup_invocations)
        context.log.fail(at, "a workgroup has at most {} invocations", limits.workgroup_invocations);
    settle(context, context.unit.layout.workgroup_size, size, at);
}

}  // namespace

void declare_defaults(Context& context, const Specifiers& specifiers) {
    const Layout& layout = specifiers.layout;
    const Keyword storage = specifiers.storage;
    const bool is_input = storage == Keyword::kw_in;
    if (!context.scopes.is_global() || !specifiers.has(Group::layout))
        context.log.fail(specifiers.at, "these qualifiers declare nothing");
    allow_only(context, specifiers, {Group::layout, Group::storage}, "a default layout");

    if (storage == Keyword::kw_uniform && layout.has(LayoutKey::offset) && !context.language.es) {
        allow_only(context, layout, {LayoutKey::binding, LayoutKey::offset}, "the default for atomic counters");
        context.log.warn(specifiers.at,
                         "this has no effect; the default offset of a binding needs 'uniform atomic_uint;'");
    } else if (storage == Keyword::kw_uniform || storage == Keyword::kw_buffer) {
        allow_only(context, layout, {LayoutKey::packing, LayoutKey::matrix_order}, "the default for blocks");
        const Mode mode = check_storage(context, specifiers);
        apply_block_layout(context, layout, mode,
                           mode == Mode::uniform ? context.uniform_defaults : context.buffer_defaults);
    } else if (context.stage() == Stage::geometry && is_input) {
        declare_geometry_input(context, layout);
    } else if (context.stage() == Stage::geometry && storage == Keyword::kw_out) {
        declare_geometry_output(context, layout);
    } else if (context.stage() == Stage::compute && is_input) {
        declare_workgroup(context, layout, specifiers.at);
    } else if (context.stage() == Stage::fragment && is_input) {
        allow_only(context, layout, {LayoutKey::early_fragment_tests}, "the input of a fragment shader");
        context.unit.layout.early_fragment_tests = true;
    } else {
        context.log.fail(specifiers.at, "this stage has no such default layout");
    }
}

}  // namespace tepui::glsl
