#include "support.h"

#include <cmath>
#include <stdexcept>

#include "compiler/ir/parse.h"
#include "compiler/ir/print.h"
#include "compiler/ir/scopes.h"
#include "compiler/ir/signature.h"

namespace tepui::ir {
namespace {

class Executor {
public:
    Executor(const Function& function, std::span<const uint32_t> inputs)
        : function_(function), scopes_(function), inputs_(inputs), values_(function.values.size()) {
        for (const Local& local : function.locals) locals_.emplace_back(local.length);
    }

    std::vector<uint32_t> run() {
        for (uint32_t at = 0; at < function_.instrs.size(); ++at) {
            const Instr& instr = function_.instrs[at];
            operands_.clear();
            for (const Value operand : function_.operands(instr)) operands_.push_back(values_[index(operand)]);
            if (info(instr.op).is(OpInfo::control)) {
                at = jump(instr.op, at);
            } else if (instr.op == Op::discard_if) {
                if (operands_[0]) break;
            } else {
                step(instr);
            }
        }
        return outputs_;
    }

private:
    uint32_t pass_to(uint32_t receiver, size_t skipped = 0) {
        const Instr& instr = function_.instrs[receiver];
        for (uint32_t i = 0; i < instr.result_count; ++i) values_[instr.first_result + i] = operands_[skipped + i];
        return receiver;
    }

    // Returns the instruction after which the lane goes on.
    uint32_t jump(Op op, uint32_t at) {
        switch (op) {
        case Op::if_: return operands_[0] ? at : scopes_.end(at);
        case Op::else_: return pass_to(scopes_.end(at));
        case Op::break_if: return operands_[0] ? pass_to(scopes_.end(scopes_.loop_of(at)), 1) : at;
        case Op::end_loop:
            if (++trips_ > 1000000) throw std::runtime_error("a loop does not end");
            return pass_to(scopes_.of(at));
        default: return pass_to(at);
        }
    }

    uint64_t input(uint64_t word) const { return word < inputs_.size() ? inputs_[word] : 0; }

    void step(const Instr& instr) {
        uint64_t* results = values_.data() + instr.first_result;
        if (info(instr.op).is(OpInfo::alu)) {
            *results = evaluate(instr.op, alu_width(function_, instr.op, function_.operands(instr)), operands_);
        } else if (instr.op == Op::constant) {
            *results = instr.immediate;
        } else if (instr.op == Op::load_input) {
            *results = input(instr.immediate);
        } else if (instr.op == Op::load_constant) {
            for (uint32_t i = 0; i < instr.result_count; ++i) results[i] = input(operands_[0] / 4 + i);
        } else if (instr.op == Op::store_output) {
            outputs_.push_back(operands_[0]);
        } else if (instr.op == Op::load_local) {
            const std::vector<uint64_t>& local = locals_[instr.immediate];
            *results = operands_[0] < local.size() ? local[operands_[0]] : 0;
        } else if (instr.op == Op::store_local) {
            std::vector<uint64_t>& local = locals_[instr.immediate];
            if (operands_[0] < local.size()) local[operands_[0]] = operands_[1];
        } else {
            throw std::runtime_error("cannot execute " + std::string(info(instr.op).name));
        }
    }

    const Function& function_;
    const Scopes scopes_;
    std::span<const uint32_t> inputs_;
    std::vector<uint64_t> values_, operands_;
    std::vector<std::vector<uint64_t>> locals_;
    std::vector<uint32_t> outputs_;
    uint32_t trips_ = 0;
};

}  // namespace

Function parse(std::string_view text) {
    Result<Function> function = parse_function(text);
    if (!function) throw std::runtime_error(function.error().message + "\n" + std::string(text));
    return function.take();
}

std::string normalize(std::string_view text) { return to_string(parse(text)); }

std::vector<uint32_t> execute(const Function& function, std::span<const uint32_t> inputs) {
    return Executor(function, inputs).run();
}

bool same_result(uint32_t a, uint32_t b) {
    return a == b || (std::isnan(float_value(a, Width::b32)) && std::isnan(float_value(b, Width::b32)));
}

std::span<const uint32_t> awkward_words() {
    static constexpr uint32_t words[] = {0,          1,          2,          3,          8,          24,
                                         31,         32,         0xff,       0x01ffffff, 0x7fffffff, 0x80000000,
                                         0xfffffff9, 0xffffffff, 0x12345678, 0x3f000000, 0x3f800000, 0xbf800000,
                                         0x40200000, 0xc0400000, 0x4f000001, 0x7f7fffff, 0x7f800000, 0xff800000};
    return words;
}

}  // namespace tepui::ir
