// Two ways to be rid of the copies of constants that legalize() has made.
#include <unordered_map>

#include "compiler/machine/liveness.h"
#include "compiler/machine/passes.h"
#include "compiler/nv50/optimize/optimize.h"

namespace tepui::nv50 {
namespace {

constexpr size_t longest_wait = 400;  // instructions, for which a copy is kept without a use

// A copy gives way to an equal one before it, if a register is free all the way from that one's last use.
class Sharer {
public:
    Sharer(Program& program, int limit)
        : program_(program), limit_(limit), last_use_(program.value_count()), replacement_(program.value_count()) {}

    void run(Block& block, int live) {
        after_.clear();
        for (const Instr* instr : block.instrs) {
            const machine::Demand demand = machine::demand_of(program_, *instr);
            for (const Operand& operand : instr->operands) {
                if (operand.kill && op_of(*instr) != Op::phi)
                    last_use_[operand.id] = static_cast<uint32_t>(after_.size());
            }
            live += demand.change[gpr_file];
            after_.push_back(live);
        }
        latest_.clear();
        for (size_t at = 0; at < block.instrs.size(); ++at) {
            Instr*& instr = block.instrs[at];
            for (Operand& operand : instr->operands) {
                if (operand.is_value() && replacement_[operand.id] != 0) operand.id = replacement_[operand.id];
            }
            if (is_loaded_constant(*instr) && last_use_[instr->defs[0].id] > at && share(*instr, at)) instr = nullptr;
        }
        std::erase(block.instrs, nullptr);
    }

private:
    bool share(const Instr& copy, size_t at) {
        const uint32_t own = copy.defs[0].id;
        uint32_t& earlier = latest_[uint64_t{copy.operands[0].id} << 1 | copy.operands[0].is_external()];
        const size_t from = std::min<size_t>(last_use_[earlier], at);
        if (earlier == 0 || at - from > longest_wait ||
            std::any_of(after_.data() + from, after_.data() + at,
                        [&](int bytes) { return bytes + word.bytes > limit_; })) {
            earlier = own;
            return false;
        }
        for (size_t i = from; i < at; ++i) after_[i] += word.bytes;
        last_use_[earlier] = std::max(last_use_[earlier], last_use_[own]);
        replacement_[own] = earlier;
        return true;
    }

    Program& program_;
    const int limit_;
    std::vector<uint32_t> last_use_, replacement_;  // by value
    std::vector<int> after_;                        // the pressure after each instruction
    std::unordered_map<uint64_t, uint32_t> latest_;
};

}  // namespace

void share_constants(Program& program, int limit) {
    const machine::Liveness liveness = machine::analyze_liveness(program);
    Sharer sharer(program, limit);
    for (size_t b = 0; b < program.blocks.size(); ++b)
        sharer.run(program.blocks[b], machine::pressure_of(program, liveness.live_in[b])[gpr_file]);
}

void fold_long_immediates(Program& program) {
    const Definitions definitions = find_definitions(program);
    for (const Block& block : program.blocks) {
        for (Instr* instr : block.instrs) {
            if (op_of(*instr) != Op::ffma || instr->defs[0].prefers == Def::none ||
                instr->defs[0].reg != instr->operands[2].reg)
                continue;
            const std::span<Operand> factors = instr->operands.first(2);
            if (!is_loaded_immediate(*definitions[factors[1].id])) std::swap(factors[0], factors[1]);
            const Operand& number = definitions[factors[1].id]->operands[0];
            factors[1] = factors[1].get(modifier::neg) != 0 ? negated(number) : number;
        }
    }
    machine::remove_dead_code(program);
}

}  // namespace tepui::nv50
