// Global variables: the symbols of the module, system values, inputs and outputs.
#include <algorithm>

#include "compiler/glsl/lower/lowering.h"

namespace tepui::glsl {
namespace {

using ir::Storage;
using ir::SystemValue;

template <class Test>
bool any_qualifier(const ir::Symbol& symbol, Test test) {
    return test(symbol.qualifiers) || std::ranges::any_of(symbol.type->without_arrays()->members,
                                                          [&](const ir::Member& of) { return test(of.qualifiers); });
}

}  // namespace

void Lowering::declare_globals() {
    // Whatever an invariant output depends on must be exact, and that is most of a shader that has one.
    builder_.exact = module_.invariant_all || std::ranges::any_of(stage_.globals, [](const Global& global) {
                         return global.symbol.storage == Storage::output &&
                                any_qualifier(global.symbol, [](auto& of) { return of.invariant; });
                     });
    std::vector<const Place*> places;
    for (const Global& global : stage_.globals) {
        const Root* root = declare_global(global);
        places.push_back(root ? whole(root) : nullptr);
    }
    for (uint32_t unit = 0; unit < stage_.units.size(); ++unit) {
        const std::vector<const Variable*>& variables = stage_.units[unit]->globals;
        for (size_t i = 0; i < variables.size(); ++i)
            bindings_[unit][variables[i]->id] = places[stage_.global_of[unit][i]];
    }
}

const Lowering::Root* Lowering::declare_global(const Global& global) {
    const ir::Symbol& symbol = global.symbol;
    ir::Shader& shader = module_.shader;
    Root root{Root::Kind::input, symbol.type};
    switch (symbol.storage) {
    case Storage::global: return symbol.used ? new_local(symbol.type)->root : nullptr;
    case Storage::shared:
        root = {Root::Kind::shared, symbol.type, shader.shared_size / 4};
        shader.shared_size = std::min(shader.shared_size + 4 * symbol.type->scalars, 1U << 30);
        break;
    case Storage::input:
        root.id = add_symbol(symbol);
        root.values = system_values(global);
        if (!root.values.empty()) root.kind = Root::Kind::values;
        shader.per_sample |=
            symbol.used && (global.builtin == Builtin::sample_id || global.builtin == Builtin::sample_position ||
                            any_qualifier(symbol, [](auto& of) { return of.sampling == ir::Sampling::sample; }));
        break;
    case Storage::output: {
        root = *new_local(symbol.type)->root;
        root.written = scratch_.array<bool>(symbol.type->scalars);
        // A loop may emit a vertex before the walk has seen what it writes.
        if (shader.stage == ir::Stage::geometry) std::ranges::fill(root.written, symbol.assigned);
        return outputs_.emplace_back(add_symbol(symbol), scratch_.make<Root>(root)).second;
    }
    case Storage::uniform:
        root = {symbol.is_block() ? Root::Kind::uniform_block : Root::Kind::constants, symbol.type, add_symbol(symbol)};
        break;
    case Storage::buffer: root = {Root::Kind::storage_block, symbol.type, add_symbol(symbol)}; break;
    }
    return scratch_.make<Root>(root);
}

uint32_t Lowering::add_symbol(ir::Symbol symbol) {
    if (module_.shader.stage == ir::Stage::geometry && symbol.storage == Storage::input && symbol.type->is_array())
        symbol.type = symbol.type->element;
    symbol.name = module_.arena.copy(symbol.name);
    symbol.subroutine_type = module_.arena.copy(symbol.subroutine_type);
    symbol.type = ir::copy_type(module_.arena, symbol.type);
    symbol.initializer = module_.arena.copy(symbol.initializer);
    module_.symbols.push_back(symbol);
    return module_.symbols.size() - 1;
}

Value Lowering::system_value(SystemValue first, uint32_t component) {
    return builder_.emit(ir::Op::load_system, {}, static_cast<uint64_t>(first) + component)[0];
}

Scalars Lowering::system_values(const Global& global) {
    SystemValue first{};
    switch (global.builtin) {
    case Builtin::vertex_id: first = SystemValue::vertex_id; break;
    case Builtin::instance_id: first = SystemValue::instance_id; break;
    case Builtin::primitive_id_in: first = SystemValue::primitive_id; break;
    case Builtin::front_facing: first = SystemValue::front_facing; break;
    case Builtin::point_coord: first = SystemValue::point_s; break;
    case Builtin::helper_invocation: first = SystemValue::helper_invocation; break;
    case Builtin::sample_id: first = SystemValue::sample_id; break;
    case Builtin::sample_position: first = SystemValue::sample_x; break;
    case Builtin::sample_mask_in: first = SystemValue::sample_mask_in; break;
    case Builtin::num_workgroups: first = SystemValue::workgroup_count_x; break;
    case Builtin::workgroup_id: first = SystemValue::workgroup_id_x; break;
    case Builtin::local_invocation_id: first = SystemValue::local_id_x; break;
    case Builtin::frag_coord: return fragment_coordinates();
    case Builtin::global_invocation_id:
    case Builtin::local_invocation_index: return invocation_values(global.builtin);
    default: return {};
    }
    const std::span<Value> values = allocate(global.symbol.type->scalars);
    for (uint32_t i = 0; i < values.size(); ++i)
        values[i] = system_value(first, global.builtin == Builtin::sample_mask_in ? 0 : i);
    return values;
}

Scalars Lowering::fragment_coordinates() {
    const std::span<Value> values = allocate(4);
    for (uint32_t i = 0; i < 4; ++i) values[i] = system_value(SystemValue::frag_x, i);
    if (stage_.layout.origin_upper_left) {
        const uint32_t symbol = add_symbol(
            {.name = ir::framebuffer_height_name, .type = ir::basic_type(ir::BaseType::float32), .builtin = true});
        const Value height = builder_.emit(ir::Op::load_constant, {word(0)}, symbol)[0];
        values[1] = builder_.alu(ir::Op::fsub, {height, values[1]});
    }
    if (stage_.layout.pixel_center_integer) {
        for (Value& value : values.first(2))
            value = builder_.alu(ir::Op::fsub, {value, word(std::bit_cast<uint32_t>(0.5F))});
    }
    return values;
}

Scalars Lowering::invocation_values(Builtin builtin) {
    const auto scale_and_add = [&](Value value, uint32_t axis) {
        const Value scaled = builder_.alu(ir::Op::imul, {value, word(module_.shader.workgroup_size[axis])});
        return builder_.alu(ir::Op::iadd, {scaled, system_value(SystemValue::local_id_x, axis)});
    };
    if (builtin == Builtin::local_invocation_index)
        return one(scale_and_add(scale_and_add(system_value(SystemValue::local_id_z), 1), 0));
    const std::span<Value> values = allocate(3);
    for (uint32_t axis = 0; axis < 3; ++axis)
        values[axis] = scale_and_add(system_value(SystemValue::workgroup_id_x, axis), axis);
    return values;
}

Value Lowering::read_input(const Root& root, uint32_t scalar) {
    if (module_.shader.stage != ir::Stage::geometry)
        return builder_.emit(input_read_.op, input_read_.operands, ir::Reference{root.id, scalar}.pack())[0];
    const uint32_t per_vertex = root.type->element->scalars;
    return builder_.emit(ir::Op::load_vertex_input, {word(scalar / per_vertex)},
                         ir::Reference{root.id, scalar % per_vertex}.pack())[0];
}

void Lowering::store_outputs() {
    for (const auto& [symbol, root] : outputs_) {
        charge(root->written.size());
        for (uint32_t i = 0; i < root->written.size(); ++i) {
            if (!root->written[i]) continue;
            const Value value = builder_.emit(ir::Op::load_local, {word(i)}, root->id)[0];
            builder_.emit(ir::Op::store_output, {to_word(value)}, ir::Reference{symbol, i}.pack(), 0);
        }
    }
}

}  // namespace tepui::glsl
