// Each element of a local that is only ever indexed by constants is a variable, and becomes SSA values:
//
//     store_local[0] 0, %a
//     if %c                             if %c
//         store_local[0] 0, %b    =>    else %b
//     end_if                            %x = end_if %a
//     %x = load_local[0] 0
//
// An `if` or a loop carries only the variables that it assigns and that may be read afterwards. Deep nesting can still
// make that the product of depth and variables, so past a budget the remaining locals stay in memory.
#include "compiler/ir/scopes.h"
#include "compiler/passes/copier.h"
#include "compiler/passes/steps.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr uint32_t none = ~0U;
constexpr uint64_t max_elements = 1 << 20;
constexpr int64_t base_budget = 1 << 18, budget_per_instr = 4;

bool is_access(const Instr& instr) { return instr.op == Op::load_local || instr.op == Op::store_local; }

class Promoter {
public:
    explicit Promoter(const Function& function)
        : function_(function),
          scopes_(function),
          copier_(function),
          first_element_(function.locals.size(), 0),
          next_access_(function.instrs.size(), none),
          construct_of_(function.instrs.size(), none),
          budget_(base_budget + budget_per_instr * function.instrs.size()) {}

    bool plan() {
        number_elements();
        find_accesses();
        bool any = false;
        for (uint32_t local = 0; local < first_element_.size(); ++local) {
            const uint32_t first = first_element_[local];
            if (first == none) continue;
            bool accessed = false;
            for (uint32_t i = 0; i < function_.locals[local].length && budget_ >= 0; ++i) accessed |= place(first + i);
            if (budget_ < 0) {
                give_up_from(local);
                return any;
            }
            any |= accessed;
        }
        return any || beyond_end_;
    }

    Function run() {
        for (uint32_t i = 0; i < function_.instrs.size(); ++i) {
            const Instr& instr = function_.instrs[i];
            if (info(instr.op).is(OpInfo::control)) {
                copy_control(instr, i);
            } else if (is_access(instr) && first_element_[instr.immediate] != none) {
                replace_access(instr);
            } else {
                copier_.copy(instr);
            }
        }
        return copier_.finish();
    }

private:
    struct Variable {
        uint32_t first_access = none, last_access = none;
        Width width{};
        Value value = Value::none;  // none stands for zero
    };

    struct Construct {
        std::vector<uint32_t> carried;
        std::vector<Value> on_entry;
        uint32_t exits = 1;
    };

    void number_elements() {
        for (const Instr& instr : function_.instrs) {
            if (is_access(instr) && !constant_value(function_, function_.operands(instr)[0])) {
                first_element_[instr.immediate] = none;
            }
        }
        for (uint32_t i = 0; i < first_element_.size(); ++i) {
            const Local& local = function_.locals[i];
            if (variables_.size() + local.length > max_elements) first_element_[i] = none;
            if (first_element_[i] == none) continue;
            first_element_[i] = variables_.size();
            variables_.resize(variables_.size() + local.length, {.width = local.width});
        }
    }

    // Null beyond the local's end.
    Variable* variable_of(const Instr& access) {
        const uint64_t element = *constant_value(function_, function_.operands(access)[0]);
        if (element >= function_.locals[access.immediate].length) return nullptr;
        return &variables_[first_element_[access.immediate] + element];
    }

    Construct& construct(uint32_t scope) { return constructs_[construct_of_[scopes_.construct(scope)]]; }

    void find_accesses() {
        for (uint32_t i = 0; i < function_.instrs.size(); ++i) {
            const Instr& instr = function_.instrs[i];
            if (instr.op == Op::if_ || instr.op == Op::loop) {
                construct_of_[i] = constructs_.size();
                constructs_.emplace_back();
            }
            // What earlier runs have spent.
            if (closes_scope(instr.op) || instr.op == Op::break_if) budget_ -= instr.operand_count;
            if (instr.op == Op::break_if) ++construct(scopes_.loop_of(i)).exits;
            if (!is_access(instr) || first_element_[instr.immediate] == none) continue;
            if (Variable* variable = variable_of(instr)) {
                (variable->first_access == none ? variable->first_access : next_access_[variable->last_access]) = i;
                variable->last_access = i;
            } else {
                beyond_end_ = true;
            }
        }
    }

    // The scope outside of which a variable's value does not matter: that of a store which comes before all the other
    // accesses and holds them, as with a variable declared there.
    uint32_t home_of(const Variable& variable) const {
        const uint32_t scope = scopes_.of(variable.first_access);
        const bool declared = function_.instrs[variable.first_access].op == Op::store_local && scope != Scopes::top &&
                              variable.last_access < scopes_.end(scope);
        return declared ? scope : Scopes::top;
    }

    // Has every construct between a store and the variable's home carry it.
    bool place(uint32_t id) {
        const Variable& variable = variables_[id];
        if (variable.first_access == none) return false;
        const uint32_t home = home_of(variable);
        for (uint32_t access = variable.first_access; access != none; access = next_access_[access]) {
            if (function_.instrs[access].op != Op::store_local) continue;
            for (uint32_t scope = scopes_.of(access); scope != home; scope = scopes_.parent(scope)) {
                Construct& around = construct(scope);
                if (!around.carried.empty() && around.carried.back() == id) break;
                around.carried.push_back(id);
                budget_ -= around.exits;
            }
        }
        return true;
    }

    void give_up_from(uint32_t local) {
        for (Construct& around : constructs_) {
            while (!around.carried.empty() && around.carried.back() >= first_element_[local]) around.carried.pop_back();
        }
        for (; local < first_element_.size(); ++local) first_element_[local] = none;
    }

    void replace_access(const Instr& instr) {
        Variable* variable = variable_of(instr);
        if (instr.op == Op::load_local) {
            copier_[instr.result()] = variable ? read(*variable) : copier_.constant(0, function_.width(instr.result()));
        } else if (variable) {
            variable->value = copier_[function_.operands(instr)[1]];
        }
    }

    Value read(const Variable& variable) {
        return variable.value != Value::none ? variable.value : copier_.constant(0, variable.width);
    }

    void copy_control(const Instr& instr, uint32_t at) {
        const bool begins = instr.op == Op::if_ || instr.op == Op::loop;
        Construct& around = construct(begins ? at : instr.op == Op::break_if ? scopes_.loop_of(at) : scopes_.of(at));
        std::vector<Value>& operands = copier_.operands(instr);
        for (const uint32_t id : around.carried) {
            if (instr.op == Op::if_) {
                around.on_entry.push_back(variables_[id].value);
            } else {
                operands.push_back(read(variables_[id]));
            }
        }
        copier_.copy(instr, operands);

        for (size_t i = 0; i < around.carried.size(); ++i) {
            Variable& variable = variables_[around.carried[i]];
            if (instr.op == Op::else_) {
                variable.value = around.on_entry[i];
            } else if (instr.op == Op::end_loop && around.exits == 1) {
                variable.value = Value::none;  // a loop without a break has no results
            } else if (instr.op != Op::if_ && instr.op != Op::break_if) {
                variable.value = copier_.add_result(variable.width);
            }
        }
    }

    const Function& function_;
    const Scopes scopes_;
    Copier copier_;
    std::vector<uint32_t> first_element_;  // by local: its first variable, or none if it stays in memory
    std::vector<uint32_t> next_access_;    // by instruction: the next access to the same variable
    std::vector<uint32_t> construct_of_;   // by `if` and loop
    std::vector<Variable> variables_;
    std::vector<Construct> constructs_;
    int64_t budget_;
    bool beyond_end_ = false;
};

}  // namespace

bool promote_locals(Function& function) {
    if (function.locals.empty()) return false;
    Promoter promoter(function);
    if (!promoter.plan()) return false;
    function = promoter.run();
    return true;
}

}  // namespace tepui::passes
