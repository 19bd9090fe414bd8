// SSA to steps. Values that control flow merges become copies, which touch the active blocks alone.
#include "compiler/interp/encode.h"

#include <cassert>
#include <utility>

#include "compiler/ir/scopes.h"
#include "compiler/passes/kernel.h"

namespace tepui::interp {
namespace {

using ir::Instr;
using ir::Op;
using ir::Value;
using ir::Width;
using passes::Divergence;
using passes::Placement;

static_assert(row_bytes == passes::block_bytes);

class Encoder {
public:
    explicit Encoder(const ir::Function& function)
        : function_(function),
          divergence_(passes::analyze_divergence(function)),
          scopes_(function),
          homes_(function.values.size()) {}

    Listing run() {
        const std::vector<Placement> placements = passes::place_instructions(function_, divergence_);
        listing_.steps.reserve(2 * function_.instrs.size());
        listing_.registers.push_back({0, false});

        all_lanes_ = mask_ = constant(~0U);
        for (Placement now : {Placement::once, Placement::each_item}) {
            listing_.body = position();
            open_scope();
            for (size_t i = 0; i < placements.size(); ++i)
                if (placements[i] == now) encode(function_.instrs[i]);
            close_scope();
            add(Code::stop, {});
        }
        return std::move(listing_);
    }

private:
    using Register = uint32_t;

    struct Home {
        Register own = 0;
        Register spread = 0;  // a wide copy of a block's value,
        uint32_t epoch = 0;   // good until control flow next forks or joins
    };
    struct Frame {
        Register state;
        const Instr *head, *tail;
        uint32_t top = 0;  // of a loop: its first step
    };

    uint32_t position() const { return listing_.steps.size(); }
    Divergence divergence(Value value) const { return divergence_[index(value)]; }
    bool is_wide(Value value) const { return divergence(value) == Divergence::lane; }
    bool is_64(Value value) const { return function_.width(value) == Width::b64; }

    Register new_register(bool wide) {
        listing_.registers.push_back({position(), wide});
        return listing_.registers.size() - 1;
    }

    Step& add(auto code, std::initializer_list<Register> registers, uint32_t immediate = 0) {
        Step& step = listing_.steps.emplace_back(Step{.code = code_of(code), .immediate = immediate});
        for (int slot = 0; Register id : registers) step.registers[slot++] = id;
        return step;
    }

    // Adds the step that computes a value.
    Step& define(Value value, auto code, std::initializer_list<Register> operands = {}, uint32_t immediate = 0) {
        assert(!is_wide(value) || !is_64(value));
        Step& step = add(code, {homes_[index(value)].own = new_register(is_wide(value))}, immediate);
        for (int slot = a; Register id : operands) step.registers[slot++] = id;
        step.uniform = divergence(value) == Divergence::uniform;
        step.bytes = is_64(value) ? 8 : 4;
        return step;
    }

    Register constant(uint32_t word) { return add(Op::constant, {new_register(false)}, word).registers[result]; }

    // A block's word is read where it is needed, and at the size that is needed.
    bool is_reloaded(Value value) const {
        return divergence(value) == Divergence::block && passes::is_reloaded(function_, function_.definition(value));
    }

    Register own(Value value) {
        if (is_reloaded(value)) encode_load(function_.definition(value), value, all_lanes_);
        return homes_[index(value)].own;
    }
    Register narrow(Value value) {
        assert(!is_wide(value));
        return own(value);
    }
    // A register with a row for every block.
    Register rows(Value value) {
        Home& home = homes_[index(value)];
        if (divergence(value) != Divergence::block) return home.own;
        if (home.epoch == epoch_) return home.spread;
        home = {home.own, new_register(true), epoch_};
        if (is_reloaded(value)) {
            const Instr& read = function_.definition(value);
            const std::span<const Value> in = function_.operands(read);
            const uint32_t offset = function_.definition(in[1]).immediate + 4 * (index(value) - read.first_result);
            add(Code::read_spread, {home.spread, own(in[0])}, offset);
        } else {
            add(Code::spread, {home.spread, home.own});
        }
        return home.spread;
    }

    void encode(const Instr& instr) {
        const ir::OpInfo& op = info(instr.op);
        if (op.is(ir::OpInfo::alu)) return encode_alu(instr);
        if (op.is(ir::OpInfo::control)) return encode_control(instr);
        if (op.is(ir::OpInfo::reads | ir::OpInfo::writes) || instr.op == Op::read) return encode_memory(instr);

        const std::span<const Value> in = function_.operands(instr);
        const Value value = instr.result();
        switch (instr.op) {
        case Op::constant: encode_constant(value, instr.immediate); break;
        case Op::lane_mask: define(value, instr.op, {narrow(in[0])}); break;
        case Op::ballot: define(value, instr.op, {rows(in[0])}); break;
        case Op::swap_lanes:
            if (is_wide(value)) {
                define(value, instr.op, {rows(in[0])}, instr.immediate);
            } else {
                homes_[index(value)] = {own(in[0])};
            }
            break;
        case Op::from_lane: define(value, instr.op, {rows(in[0])}, instr.immediate); break;
        case Op::read_rows: define(value, instr.op, {narrow(in[0]), rows(in[1]), rows(in[2])}); break;
        case Op::read_window:
            for (uint32_t i = 0; i < instr.result_count; ++i)
                define(instr.result(i), instr.op, {narrow(in[0]), narrow(in[1]), rows(in[3 + i]), narrow(in[2])});
            break;
        case Op::read_table:
            if (is_wide(value)) {
                define(value, instr.op, {narrow(in[0]), rows(in[1])});
            } else {
                define(value, Code::read_table_narrow, {narrow(in[0]), narrow(in[1])});
            }
            break;
        default: define(value, instr.op);
        }
    }

    void encode_constant(Value value, uint64_t bits) {
        if (is_64(value)) {
            define(value, Op::constant, {}, bits);
            add(Code::operand, {}, bits >> 32);
        } else {
            define(value, Op::constant, {}, function_.width(value) == Width::b1 ? -bits : bits);
        }
    }

    void encode_alu(const Instr& instr) {
        const Value value = instr.result();
        Register in[3] = {};
        uint8_t operands64 = 0;
        for (int i = 0; Value operand : function_.operands(instr)) {
            operands64 |= is_64(operand) << (a + i);
            in[i++] = is_wide(value) ? rows(operand) : narrow(operand);
        }
        if (operands64 == 0 || instr.op == Op::truncate) {
            define(value, instr.op, {in[0], in[1], in[2]}).arithmetic = operands64 == 0 && !is_64(value);
        } else if (instr.op == Op::iadd) {
            define(value, Code::add64, {in[0], in[1]});
        } else {
            define(value, Code::evaluate, {in[0], in[1], in[2]}, code_of(instr.op)).operands64 = operands64;
        }
    }

    void encode_memory(const Instr& instr) {
        const std::span<const Value> in = function_.operands(instr);
        if (instr.op == Op::only_lanes) {
            mask_ = rows(in[0]);
            return;
        }
        const Register base = narrow(in[0]), lanes = std::exchange(mask_, all_lanes_);
        switch (instr.op) {
        case Op::load_block: define(instr.result(), instr.op, {base, narrow(in[1])}); break;
        case Op::store_block: add(instr.op, {0, base, narrow(in[1]), rows(in[2]), lanes}); break;
        case Op::store_global:
        case Op::atomic_global: encode_write(instr, base, lanes); break;
        default:
            for (uint32_t i = 0; i < instr.result_count; ++i)
                if (!is_reloaded(instr.result(i))) encode_load(instr, instr.result(i), lanes);
        }
    }

    void encode_load(const Instr& instr, Value value, Register lanes) {
        const Value base = function_.operands(instr)[0], offset = function_.operands(instr)[1];
        const uint32_t displacement = (index(value) - instr.first_result) * instr.immediate;
        const Op op = lanes == all_lanes_ ? Op::read : Op::load_global;
        Step& step = is_wide(value) ? define(value, op, {narrow(base), rows(offset), 0, lanes}, displacement)
                                    : define(value, Code::read_narrow, {narrow(base), narrow(offset)}, displacement);
        step.bytes = instr.immediate;
    }

    void encode_write(const Instr& instr, Register base, Register lanes) {
        const std::span<const Value> in = function_.operands(instr);
        for (Value operand : in.subspan(1)) rows(operand);
        if (instr.op == Op::store_global) {
            add(instr.op, {0, base, rows(in[1]), rows(in[2]), lanes}, in.size() - 2).bytes = instr.immediate;
        } else {
            const auto op = static_cast<uint32_t>(ir::AtomicAccess::unpack(instr.immediate).op);
            define(instr.result(), instr.op, {base, rows(in[1]), rows(in[2]), lanes}, op);
        }
        for (Value operand : in.subspan(3)) add(Code::operand, {0, 0, 0, rows(operand)});
    }

    const Instr& end_of(const Instr& opener) const {
        return function_.instrs[scopes_.end(&opener - function_.instrs.data())];
    }

    // A scope is a branch or a loop's body. When no block is left in it, the steps in `skips_` jump to its end.
    void open_scope() {
        skips_.emplace_back();
        ++epoch_;
    }
    void close_scope() {
        for (uint32_t step : skips_.back()) listing_.steps[step].immediate = position();
        skips_.pop_back();
        ++epoch_;
    }
    void may_skip() { skips_.back().push_back(position() - 1); }

    void reserve_results(const Instr& instr) {
        for (uint32_t i = 0; i < instr.result_count; ++i)
            homes_[instr.first_result + i].own = new_register(is_wide(instr.result(i)));
    }

    void copy(Value like, Register to, Register from) {
        if (to == from) return;
        add(divergence(like) == Divergence::block ? Code::copy_blocks : Code::copy, {to, from}).bytes =
            is_64(like) ? 8 : 4;
    }

    // Sets the results of `target`, all at once.
    void copy_to_results(const Instr& target, std::span<const Value> values) {
        std::vector<Register> sources;
        for (uint32_t i = 0; i < values.size(); ++i) {
            const Value to = target.result(i);
            Register source = is_wide(to) ? rows(values[i]) : own(values[i]);
            const bool overwritten = source >= own(target.result()) && source < own(to);
            if (overwritten) {
                const Register saved = new_register(listing_.registers[source].wide);
                add(Code::copy, {saved, std::exchange(source, saved)});
            }
            sources.push_back(source);
        }
        for (uint32_t i = 0; i < values.size(); ++i) copy(target.result(i), own(target.result(i)), sources[i]);
    }

    void encode_control(const Instr& instr) {
        const std::span<const Value> in = function_.operands(instr);
        switch (instr.op) {
        case Op::if_:
            ifs_.push_back({new_register(false), &instr, &end_of(end_of(instr))});
            add(instr.op, {ifs_.back().state, narrow(in[0])});
            open_scope();
            may_skip();
            break;
        case Op::else_:
            reserve_results(*ifs_.back().tail);
            copy_to_results(*ifs_.back().tail, in);
            close_scope();
            add(instr.op, {ifs_.back().state});
            open_scope();
            may_skip();
            break;
        case Op::end_if:
            copy_to_results(instr, in);
            close_scope();
            add(instr.op, {ifs_.back().state});
            may_skip();
            ifs_.pop_back();
            break;
        case Op::loop: begin_loop(instr); break;
        case Op::break_if: break_if(in); break;
        default:
            copy_to_results(*loops_.back().head, in);
            close_scope();
            add(instr.op, {loops_.back().state}, loops_.back().top);
            loops_.pop_back();
        }
    }

    void begin_loop(const Instr& instr) {
        reserve_results(instr);
        copy_to_results(instr, function_.operands(instr));
        const Instr& tail = end_of(instr);
        reserve_results(tail);
        const Register state = new_register(false);
        add(instr.op, {state});
        loops_.push_back({state, &instr, &tail, position()});
        open_scope();
    }

    void break_if(std::span<const Value> in) {
        const Frame& loop = loops_.back();
        const uint32_t test = position();
        add(Op::break_if, {loop.state, narrow(in[0])});
        copy_to_results(*loop.tail, in.subspan(1));
        add(Code::leave, {loop.state});
        may_skip();
        listing_.steps[test].immediate = position();
        ++epoch_;
    }

    const ir::Function& function_;
    const std::vector<Divergence> divergence_;
    const ir::Scopes scopes_;
    Listing listing_;
    std::vector<Home> homes_;
    uint32_t epoch_ = 0;
    Register all_lanes_ = 0, mask_ = 0;
    std::vector<Frame> ifs_, loops_;
    std::vector<std::vector<uint32_t>> skips_;
};

}  // namespace

Listing encode(const ir::Function& function) { return Encoder(function).run(); }

}  // namespace tepui::interp
