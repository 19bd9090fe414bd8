// What is known of an offset's lowest bits decides how wide an access to memory can be.
#include <algorithm>
#include <bit>

#include "compiler/ir/signature.h"
#include "compiler/passes/gpu.h"

namespace tepui::passes {
namespace {

using namespace ir;

constexpr unsigned deepest = 6, word_bits = 32;

unsigned low_zeros(const Function& function, Value value, unsigned depth) {
    const Instr& instr = function.definition(value);
    if (instr.op == Op::constant) return std::countr_zero(static_cast<uint32_t>(instr.immediate));
    if (depth == deepest) return 0;
    const std::span<const Value> operands = function.operands(instr);
    const auto of = [&](size_t i) { return low_zeros(function, operands[i], depth + 1); };
    switch (instr.op) {
    case Op::iadd:
    case Op::isub:
    case Op::umin: return std::min(of(0), of(1));
    case Op::select: return std::min(of(1), of(2));
    case Op::iand: return std::max(of(0), of(1));
    case Op::imul: return std::min(of(0) + of(1), word_bits);
    case Op::ishl:
        return std::min<unsigned>(of(0) + constant_value(function, operands[1]).value_or(0) % word_bits, word_bits);
    default: return 0;
    }
}

}  // namespace

unsigned known_low_zeros(const Function& function, Value value) { return low_zeros(function, value, 0); }

}  // namespace tepui::passes
