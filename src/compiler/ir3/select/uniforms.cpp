#include "compiler/ir3/select/uniforms.h"

#include <algorithm>

#include "compiler/ir/signature.h"

namespace tepui::ir3 {
namespace {

using namespace ir;

constexpr uint32_t max_preamble_words = 256;  // what stc reaches without a1.x
constexpr uint32_t spare_words = 64;

// In order of what it takes to have the value.
enum class Cost : uint8_t { free, once, each_lane };

bool is_workgroup_count(const Instr& instr) {
    return instr.op == Op::load_system && instr.immediate >= static_cast<uint64_t>(SystemValue::workgroup_count_x);
}

Cost own_cost(const Function& function, const Instr& instr, const UniformPlan& plan) {
    switch (instr.op) {
    case Op::constant:
    case Op::fneg:
    case Op::fabs: return Cost::free;
    case Op::load_system: return is_workgroup_count(instr) ? Cost::free : Cost::each_lane;
    case Op::load_constant: return plan.pushed(function, instr) ? Cost::free : Cost::once;
    case Op::load_uniform:
    case Op::storage_size:
    case Op::texture_size:
    case Op::texture_levels:
    case Op::image_size: return Cost::once;
    default: return info(instr.op).is(OpInfo::alu) ? Cost::once : Cost::each_lane;
    }
}

std::optional<uint32_t> first_word_within(const Function& function, const Instr& load, uint32_t limit) {
    const std::optional<uint64_t> offset = constant_value(function, function.operands(load)[0]);
    if (!offset || *offset / 4 + load.result_count > limit) return std::nullopt;
    return static_cast<uint32_t>(*offset / 4);
}

}  // namespace

std::optional<uint32_t> UniformPlan::pushed(const Function& function, const Instr& load) const {
    return first_word_within(function, load, pushed_words);
}

UniformPlan plan_uniforms(const Function& function, uint32_t vec4s, bool with_preamble) {
    UniformPlan plan;
    plan.is_uniform.resize(function.instrs.size());
    plan.word.assign(function.values.size(), UniformPlan::no_word);
    for (const Instr& instr : function.instrs) {
        plan.reads_workgroup_count |= is_workgroup_count(instr);
        if (instr.op != Op::load_constant) continue;
        if (const auto first = first_word_within(function, instr, 4 * vec4s - max_preamble_words - spare_words))
            plan.pushed_words = std::max(plan.pushed_words, *first + instr.result_count);
    }
    if (!with_preamble) return plan;

    std::vector<Cost> costs(function.instrs.size());
    std::vector<bool> is_needed(function.values.size());
    for (size_t i = 0; i < costs.size(); ++i) {
        const Instr& instr = function.instrs[i];
        const auto cost_of = [&](Value value) { return costs[function.values[index(value)].instr]; };
        costs[i] = own_cost(function, instr, plan);
        for (const Value operand : function.operands(instr)) costs[i] = std::max(costs[i], cost_of(operand));
        plan.is_uniform[i] = costs[i] != Cost::each_lane;
        if (plan.is_uniform[i]) continue;
        for (const Value operand : function.operands(instr)) is_needed[index(operand)] = cost_of(operand) == Cost::once;
    }
    for (size_t value = 0; value < is_needed.size() && plan.preamble_words < max_preamble_words; ++value) {
        if (is_needed[value]) plan.word[value] = plan.preamble_words++;
    }
    return plan;
}

}  // namespace tepui::ir3
