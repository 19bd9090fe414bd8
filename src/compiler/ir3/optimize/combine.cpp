// One sweep, in which an instruction looks at those that define its operands:
//
//     %2 = mul_f %0, %1
//     %4 = add_f %3, %2{neg}                 =>     %6:h = mad_f32 %0{neg}, %1, %3 [sat]
//     %5 = max_f %4, 0 [sat]
//     %6:h = mov %5 [f32 to f16]
//
// The hardware rounds the product of a multiply-add, so fusing changes no result, and exact code may have it too.
#include "compiler/ir3/optimize/optimize.h"
#include "compiler/machine/passes.h"

namespace tepui::ir3 {
namespace {

bool has_abs(const Instr& instr) {
    return std::ranges::any_of(instr.operands, [](const Operand& operand) { return operand.get(modifier::abs) != 0; });
}

bool is_product(Op op) { return op == Op::mul_f || op == Op::mad_f32 || op == Op::mad_f16; }

class Combiner {
public:
    explicit Combiner(Program& program)
        : program_(program), uses_(machine::count_uses(program)), values_(program.value_count()) {
        for (const Block& block : program.blocks) {
            for (const Instr* instr : block.instrs) {
                if (op_of(*instr) != Op::add_f || has_abs(*instr)) continue;
                for (const Operand& operand : instr->operands) values_[operand.is_value() ? operand.id : 0].sums += 1;
            }
        }
    }

    void run() {
        for (Block& block : program_.blocks) {
            loop_depth_ = block.loop_depth;
            std::erase_if(block.instrs, [&](Instr* instr) { return visit(*instr); });
        }
    }

private:
    struct State {
        Instr* definition = nullptr;
        uint32_t loop_depth = 0;
        uint32_t depth = 0;  // the longest chain of instructions that leads to it
        uint32_t sums = 0;   // of its uses, those that could become a multiply-add
    };

    // Returns whether another instruction has taken its place.
    bool visit(Instr& instr) {
        const Op op = op_of(instr);
        if (op == Op::add_f) fuse_product(instr);
        if (op == Op::add_u) fuse_integer_product(instr);
        if (op == Op::split) trim_load(instr);
        Instr* const producer = instr.operands.empty() ? nullptr : only_for(instr.operands[0]);
        const bool absorbed = producer != nullptr && absorbs(*producer, instr);
        if (absorbed) producer->defs[0] = instr.defs[0];

        uint32_t depth = 0;
        for (const Operand& operand : instr.operands) depth = std::max(depth, state(operand).depth);
        for (const Def& def : instr.defs)
            values_[def.id] = {absorbed ? producer : &instr, loop_depth_, depth + 1, values_[def.id].sums};
        return absorbed;
    }

    const State& state(const Operand& operand) const { return values_[operand.is_value() ? operand.id : 0]; }

    // The instruction that defines the operand, if nothing else reads it.
    Instr* only_for(const Operand& operand) const {
        return operand.is_value() && uses_[operand.id] == 1 ? state(operand).definition : nullptr;
    }

    void replace(Instr& instr, Op op, std::initializer_list<Operand> operands) {
        set_op(instr, op);
        instr.operands = program_.create(instr.op, {}, operands)->operands;
    }

    bool is_fusable(const Operand& term) const {
        const State& value = state(term);
        const Instr* product = value.definition;
        return product != nullptr && op_of(*product) == Op::mul_f && value.sums == uses_[term.id] &&
               value.loop_depth == loop_depth_ && !has_abs(*product) && product->get(field::saturate) == 0 &&
               is_half(product->operands[0]) == is_half(term);
    }

    // Of two products, the one that is ready later: the other then comes in as the third source, which is read last.
    void fuse_product(Instr& sum) {
        const std::span<const Operand> terms = sum.operands;
        const bool first = is_fusable(terms[0]), second = is_fusable(terms[1]);
        if (has_abs(sum) || (!first && !second)) return;
        const size_t side = first && (!second || state(terms[0]).depth > state(terms[1]).depth) ? 0 : 1;
        const Operand term = terms[side];
        const std::span<const Operand> factors = state(term).definition->operands;
        // The product lives on for its other uses.
        for (const Operand& factor : factors) uses_[factor.is_value() ? factor.id : 0] += uses_[term.id] > 1 ? 1 : 0;
        replace(sum, is_half(term) ? Op::mad_f16 : Op::mad_f32,
                {term.get(modifier::neg) != 0 ? negated(factors[0]) : factors[0], factors[1], terms[1 - side]});
    }

    void fuse_integer_product(Instr& sum) {
        for (size_t side = 0; side < 2; ++side) {
            const Instr* product = only_for(sum.operands[side]);
            if (product == nullptr || op_of(*product) != Op::mul_s24) continue;
            return replace(sum, Op::mad_s24, {product->operands[0], product->operands[1], sum.operands[1 - side]});
        }
    }

    // Whether the producer can apply the consumer to its own result, which it is then set to do.
    static bool absorbs(Instr& producer, const Instr& consumer) {
        const Op op = op_of(producer);
        const Operand& result = consumer.operands[0];
        const bool is_arithmetic = op == Op::add_f || is_product(op);
        switch (op_of(consumer)) {
        case Op::max_f:
            if (consumer.get(field::saturate) == 0 || !consumer.operands[1].is_constant() ||
                consumer.operands[1].id != 0 || result.modifiers != 0 ||
                !(is_arithmetic || op == Op::min_f || op == Op::max_f))
                return false;
            producer.set(field::saturate, 1);
            return true;
        case Op::absneg_f:
            if (op != Op::mul_f || result.get(modifier::abs) != 0 || producer.get(field::saturate) != 0) return false;
            producer.operands[0] = negated(producer.operands[0]);
            return true;
        case Op::mov:
            // A result of the other width is converted as by a plain `cov`.
            return (is_arithmetic || op == Op::bary_f) && is_half(producer.operands[0]) == is_half(result) &&
                   consumer.get(field::rounding) == 0 &&
                   consumer.get(field::type) <= static_cast<uint32_t>(isa::Type::f32) &&
                   consumer.get(field::source_type) <= static_cast<uint32_t>(isa::Type::f32);
        default: return false;
        }
    }

    void trim_load(Instr& split) {
        Instr* load = only_for(split.operands[0]);
        if (load == nullptr || op_of(*load) != Op::ldc) return;
        std::span<Def> parts = split.defs;
        while (parts.size() > 1 && uses_[parts.back().id] == 0) parts = parts.first(parts.size() - 1);
        while (parts.size() > 1 && uses_[parts.front().id] == 0) parts = parts.subspan(1);
        Setter{load}.with(field::offset, parts.data() - split.defs.data()).with(field::count, parts.size());
        split.defs = parts;
        program_.types[load->defs[0].id] = load->defs[0].type = split.operands[0].type = words(parts.size());
    }

    Program& program_;
    std::vector<uint32_t> uses_;
    std::vector<State> values_;
    uint32_t loop_depth_ = 0;
};

}  // namespace

void combine(Program& program) { Combiner(program).run(); }

}  // namespace tepui::ir3
