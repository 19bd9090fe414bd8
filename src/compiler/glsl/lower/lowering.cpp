#include "compiler/glsl/lower/lowering.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/glsl/lower.h"

namespace tepui::glsl {
namespace {

Result<void> check_versions(std::span<const Unit* const> units) {
    for (const Unit* unit : units) {
        const Language &a = units[0]->language, &b = unit->language;
        if (a.es != b.es) return Failure{"error: shaders in GLSL ES cannot be linked with shaders in desktop GLSL\n"};
        if (a.es && a.version != b.version)
            return Failure{fmt::format("error: shaders of GLSL ES {} and {} cannot be linked\n", a.version, b.version)};
    }
    return {};
}

Result<ir::Module> lower_stage(std::vector<const Unit*> units) {
    const JoinedStage stage = TRY(join(std::move(units)));
    ir::Module module;
    for (const Unit* unit : stage.units) {
        module.version =
            unit == stage.units[0] ? unit->language.version : std::max(module.version, unit->language.version);
        module.es = unit->language.es;
        module.invariant_all |= unit->invariant_all;
    }
    for (const auto [function, unit] : stage.subroutines) {
        ir::Subroutine& subroutine = module.subroutines.emplace_back();
        if (!function) continue;
        subroutine.name = module.arena.copy(function->name);
        for (const Signature* type : function->subroutine_types)
            subroutine.types.push_back(module.arena.copy(type->name));
    }
    module.per_vertex_in = stage.per_vertex_in;
    module.per_vertex_out = stage.per_vertex_out;
    ir::Shader& shader = module.shader;
    shader.stage = stage.units[0]->language.stage;
    shader.early_fragment_tests = stage.layout.early_fragment_tests;
    shader.input_primitive = stage.layout.input_primitive.value_or(shader.input_primitive);
    shader.output_primitive = stage.layout.output_primitive.value_or(shader.output_primitive);
    shader.max_vertices = stage.layout.max_vertices.value_or(0);
    shader.workgroup_size = stage.layout.workgroup_size.value_or(shader.workgroup_size);
    try {
        Lowering(stage, module).run();
    } catch (Lowering::Refusal& refusal) {
        return Failure{std::move(refusal.message)};
    }
    return module;
}

}  // namespace

Result<std::vector<ir::Module>> lower(std::span<const Unit* const> units) {
    TRY(check_versions(units));
    std::vector<ir::Module> modules;
    for (const ir::Stage stage : all<ir::Stage>) {
        std::vector<const Unit*> of_stage;
        std::ranges::copy_if(units, std::back_inserter(of_stage),
                             [&](const Unit* unit) { return unit->language.stage == stage; });
        if (of_stage.empty()) continue;
        Result<ir::Module> module = lower_stage(std::move(of_stage));
        if (!module) return Failure{fmt::format("error: {} shader: {}\n", ir::name_of(stage), module.error().message)};
        modules.push_back(module.take());
    }
    return modules;
}

Lowering::Lowering(const JoinedStage& stage, ir::Module& module)
    : stage_(stage), module_(module), builder_(module.shader.function) {
    for (const Unit* unit : stage.units) bindings_.emplace_back(unit->variable_count);
}

void Lowering::run() {
    declare_globals();
    for (uint32_t unit = 0; unit < stage_.units.size(); ++unit) {
        Frame frame{unit};
        frame_ = &frame;
        lower(stage_.units[unit]->initializers);
        frame_ = nullptr;
    }
    run_function(stage_.main);
    // Such a position must be rounded as that of the fixed function, which declares nothing invariant.
    if (calls_ftransform_) builder_.exact = false;
    if (module_.shader.stage != ir::Stage::geometry) store_outputs();
}

Lowering::Descent::Descent(Lowering& lowering) : lowering_(lowering) {
    lowering.charge(1);
    if (++lowering.depth_ > max_lowered_depth)
        throw Refusal{fmt::format("calls, statements and expressions nest more than {} deep", max_lowered_depth)};
}

void Lowering::charge(uint64_t work) {
    size_ += work;
    if (size_ > max_lowered_size)
        throw Refusal{fmt::format("with its calls inlined it has more than {} operations", max_lowered_size)};
}

std::span<Value> Lowering::allocate(uint32_t count) {
    charge(count);
    return scratch_.array<Value>(count);
}

Scalars Lowering::one(Value value) { return {scratch_.make<Value>(value), 1}; }

Scalars Lowering::collect(ir::Results results) {
    const std::span<Value> values = allocate(results.count);
    for (uint32_t i = 0; i < results.count; ++i) values[i] = results[i];
    return values;
}

Value Lowering::to_word(Value value) {
    if (builder_.function().width(value) != ir::Width::b1) return value;
    return builder_.alu(ir::Op::select, {value, word(1), word(0)});
}

Value Lowering::from_word(Value value, const Type* type) {
    if (!type->is_boolean() || builder_.function().width(value) == ir::Width::b1) return value;
    return builder_.alu(ir::Op::ine, {value, word(0)});
}

uint32_t Lowering::entry_for(std::vector<ir::Reference>& table, ir::Reference reference) {
    constexpr size_t max_entries = 256;  // what an instruction can name
    const size_t entry = std::ranges::find(table, reference) - table.begin();
    if (entry == max_entries) throw Refusal{fmt::format("it uses more than {} textures or buffers", max_entries)};
    if (entry == table.size()) table.push_back(reference);
    return entry;
}

}  // namespace tepui::glsl
