// Follows the most that each word can be, and drops the checks of indices that cannot fail:
//
//     %i = load_system[local_id_x]         in a group of 64
//     %j = iadd %i, 64
//     %fits = ult %j, 128            =>    true
#include <algorithm>
#include <bit>

#include "compiler/ir/rewrite.h"
#include "compiler/ir/signature.h"
#include "compiler/passes/gpu.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr uint64_t any_word = UINT32_MAX;

class Bounds {
public:
    Bounds(const Function& function, std::span<const uint32_t, 3> workgroup_size) : function_(function) {
        most_.assign(function.values.size(), any_word);
        for (const Instr& instr : function.instrs) {
            if (instr.result_count != 1 || function.width(instr.result()) != Width::b32) continue;
            const uint64_t axis = instr.immediate - static_cast<uint64_t>(SystemValue::local_id_x);
            most_[instr.first_result] =
                instr.op == Op::load_system && axis < 3 ? workgroup_size[axis] - 1 : std::min(of(instr), any_word);
        }
    }

    // Whether the first operand is always below the second, or at most that if `or_equal`.
    bool in_order(const Instr& instr, bool or_equal) const {
        const std::span<const Value> operands = function_.operands(instr);
        const std::optional<uint64_t> limit = constant_value(function_, operands[1]);
        return limit && function_.width(operands[0]) == Width::b32 && most_[index(operands[0])] < *limit + or_equal;
    }

private:
    // More than a word holds, if it may wrap.
    uint64_t of(const Instr& instr) const {
        const std::span<const Value> operands = function_.operands(instr);
        const auto most = [&](size_t i) { return most_[index(operands[i])]; };
        const auto known = [&](size_t i) { return constant_value(function_, operands[i]); };
        switch (instr.op) {
        case Op::constant: return instr.immediate;
        case Op::iand:
        case Op::umin: return std::min(most(0), most(1));
        case Op::ior:
        case Op::ixor: return std::bit_ceil(std::max(most(0), most(1)) + 1) - 1;
        case Op::select: return std::max(most(1), most(2));
        case Op::iadd: return most(0) + most(1);
        case Op::isub: return known(0) >= most(1) ? most(0) : any_word;
        case Op::imul: return most(0) * most(1);
        case Op::ishl: return known(1) ? most(0) << *known(1) % 32 : any_word;
        case Op::ushr: return most(0) >> known(1).value_or(0) % 32;
        case Op::udiv: return known(1) > 0U ? most(0) / *known(1) : any_word;
        case Op::umod: return known(1) > 0U ? *known(1) - 1 : any_word;
        default: return any_word;
        }
    }

    const Function& function_;
    std::vector<uint64_t> most_;
};

}  // namespace

void fold_bounds(Function& function, std::span<const uint32_t, 3> workgroup_size) {
    const Function source = std::move(function);
    function = {};
    const Bounds bounds(source, workgroup_size);
    Builder builder(function);
    Rewriter rewriter(source, builder);
    while (const Instr* instr = rewriter.next()) {
        if (instr->op == Op::ult && bounds.in_order(*instr, false)) rewriter.replace({builder.constant(1, Width::b1)});
        if (instr->op == Op::umin && bounds.in_order(*instr, true)) rewriter.replace({rewriter.operands()[0]});
    }
}

}  // namespace tepui::passes
