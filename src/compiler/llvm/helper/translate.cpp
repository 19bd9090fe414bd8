// A lowered kernel's control flow is the same for all of a block's lanes, so it becomes real branches. Values that
// differ between lanes are vectors, and the rest are scalars.
#include "compiler/llvm/helper/translate.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "compiler/ir/scopes.h"
#include "compiler/llvm/helper/memory.h"
#include "compiler/llvm/helper/stretches.h"

namespace tepui::jit {
namespace {

using ir::AluType;
using ir::Instr;
using ir::Op;
using ir::Value;
using ir::Width;
using passes::Divergence;
using passes::is_reloaded;
using passes::Placement;

static_assert(lanes == passes::block_lanes);

class Translator {
public:
    Translator(Emitter& emitter, const ir::Function& function)
        : e_(emitter),
          memory_(emitter),
          function_(function),
          divergence_(passes::analyze_divergence(function)),
          placements_(passes::place_instructions(function, divergence_)),
          scopes_(function),
          stretches_(cut_into_stretches(function, divergence_, placements_)),
          homes_(function.values.size()) {}

    void run(uint32_t item_size) {
        translate(Placement::once, 0, function_.instrs.size());
        park_shared_values();
        item_size_ = item_size;
        const V items = e_.parameter(1);
        items_end_ = e_.address(items, e_.binary(LLVMMul, e_.parameter(2), item_size));
        e_.repeat(items, items_end_,
                  [&](V item) { return stretches_.ends.size() == 1 ? run_item(item) : run_batch(item); });
        LLVMBuildRetVoid(e_);
    }

private:
    // A word that stays as it is in memory is loaded anew wherever it is used. The load and its broadcast fold into the
    // instruction that needs it, while a register that held it would mostly be spilled, as a whole vector.
    struct Home {
        V value = nullptr;
        V parked = nullptr;  // its address on the stack
    };
    struct Frame {
        const Instr *head, *tail;
        Block other;  // the `else` branch, or the top of the loop
        Block after;
    };

    bool in_lanes(Value value) const { return divergence_[index(value)] == Divergence::lane; }
    Home& home(Value value) { return homes_[index(value)]; }

    Type type_of(Value value) const {
        const Width width = function_.width(value);
        if (in_lanes(value)) return width == Width::b1 ? e_.boolean_lanes() : e_.vector(e_.i32);
        return width == Width::b1 ? e_.i1 : width == Width::b32 ? e_.i32 : e_.i64;
    }

    // A word as `word`, which is i32 or f32, and any other value as it is.
    V get(Value value, Type word) {
        const Home& from = home(value);
        const Instr& instr = function_.definition(value);
        const bool is_word = function_.width(value) == Width::b32;
        if (from.parked) return e_.load(word, from.parked, 4);
        if (is_reloaded(function_, instr)) {
            const std::span<const Value> in = function_.operands(instr);
            return e_.load(word,
                           e_.address(address(in[0], in[1]), e_.integer(4 * (index(value) - instr.first_result))));
        }
        if (function_.values[index(value)].instr < stretch_begin_ && is_kept(value))
            return e_.load(is_word ? e_.shaped(from.value, word) : type_of(value), field(value));
        return is_word ? e_.convert(LLVMBitCast, from.value, word) : from.value;
    }
    V get(Value value) { return get(value, e_.i32); }
    V get_lanes(Value value, Type word) {
        const V own = get(value, word);
        if (e_.is_vector(own)) return own;
        if (function_.width(value) != Width::b1) return e_.splat(own);
        return e_.target.has_mask_registers() ? e_.splat(own) : e_.splat(e_.convert(LLVMSExt, own, e_.i32));
    }
    V get_lanes(Value value) { return get_lanes(value, e_.i32); }
    std::vector<V> get_lanes(std::span<const Value> values) {
        std::vector<V> vectors;
        for (Value value : values) vectors.push_back(get_lanes(value));
        return vectors;
    }
    void define(const Instr& instr, const std::vector<V>& results) {
        for (uint32_t i = 0; i < instr.result_count; ++i) home(instr.result(i)).value = results[i];
    }
    V address(Value base, Value offset) { return e_.address(get(base), get(offset)); }

    bool is_kept(Value value) {
        return record_ && stretches_.fields[index(value)] != Stretches::not_kept && !LLVMIsConstant(home(value).value);
    }
    V field(Value value) { return e_.address(record_, e_.integer(stretches_.fields[index(value)])); }

    // These two return the item that comes next.
    V run_item(V item) {
        item_ = item;
        translate(Placement::each_item, 0, function_.instrs.size());
        return e_.address(item, e_.integer(item_size_));
    }

    V run_batch(V first_item) {
        const V records = e_.stack_memory(stretches_.batch_size * stretches_.record_size);
        const auto [next_item, records_end] = fill_records(first_item, records);
        const Block some = e_.new_block(), done = e_.new_block();
        e_.branch(e_.compare(LLVMIntEQ, records, records_end), done, some);
        e_.continue_in(some);
        for (size_t i = 1; i < stretches_.ends.size(); ++i) {
            e_.repeat(records, records_end, [&](V record) {
                record_ = record;
                stretch_begin_ = stretches_.ends[i - 1];
                translate(Placement::each_item, stretch_begin_, stretches_.ends[i]);
                return next_record();
            });
        }
        e_.jump(done);
        e_.continue_in(done);
        return next_item;
    }

    V next_record() { return e_.address(record_, e_.integer(stretches_.record_size)); }

    // The first stretch. Returns where the items and the records that it has got through end.
    std::pair<V, V> fill_records(V first_item, V records) {
        const Block top = e_.new_block(), bottom = e_.new_block(), more = e_.new_block(), after = e_.new_block();
        const V item = item_ = e_.phi(top, e_.pointer), record = record_ = e_.phi(top, e_.pointer);
        const V records_end = e_.phi(bottom, e_.pointer);
        e_.feed(item, first_item);
        e_.feed(record, records);
        e_.jump(top);
        e_.continue_in(top);

        uint32_t at = 0;
        for (const uint32_t filter : stretches_.filters) {
            translate(Placement::each_item, std::exchange(at, filter + 1), filter);
            const Block passed = e_.new_block();
            e_.feed(records_end, record);
            e_.branch(get(function_.operands(function_.instrs[filter])[0]), passed, bottom);
            e_.continue_in(passed);
        }
        translate(Placement::each_item, at, stretches_.ends[0]);
        e_.feed(records_end, next_record());
        e_.jump(bottom);

        e_.continue_in(bottom);
        const V next_item = e_.address(item, e_.integer(item_size_));
        e_.branch(e_.compare(LLVMIntEQ, next_item, items_end_), after, more);
        e_.continue_in(more);
        const V full = e_.address(records, e_.integer(stretches_.batch_size * stretches_.record_size));
        e_.feed(item, next_item);
        e_.feed(record, records_end);
        e_.branch(e_.compare(LLVMIntEQ, records_end, full), after, top);
        e_.continue_in(after);
        return {next_item, records_end};
    }

    void translate(Placement now, uint32_t begin, uint32_t end) {
        for (uint32_t i = begin; i < end; ++i) {
            const Instr& instr = function_.instrs[i];
            if (placements_[i] != now || is_reloaded(function_, instr)) continue;
            const ir::OpInfo& op = info(instr.op);
            if (op.is(ir::OpInfo::alu)) {
                home(instr.result()).value = alu(instr);
            } else if (op.is(ir::OpInfo::control)) {
                control(i);
            } else if (instr.op == Op::only_lanes) {
                mask_ = get_lanes(function_.operands(instr)[0]);
            } else if (op.is(ir::OpInfo::reads | ir::OpInfo::writes) || op.results == ir::OpInfo::many) {
                access_memory(instr, std::exchange(mask_, nullptr));
            } else {
                home(instr.result()).value = other(instr);
            }
            for (uint32_t j = 0; j < instr.result_count; ++j)
                if (is_kept(instr.result(j))) e_.store(home(instr.result(j)).value, field(instr.result(j)));
        }
    }

    // Moves the words that are known before the items, and that those use, to the stack.
    void park_shared_values() {
        for (size_t i = 0; i < placements_.size(); ++i) {
            if (placements_[i] != Placement::each_item) continue;
            for (Value operand : function_.operands(function_.instrs[i])) {
                const bool shared = placements_[function_.values[index(operand)].instr] == Placement::once;
                if (!shared || home(operand).parked || function_.width(operand) != Width::b32) continue;
                const V word = get(operand);
                if (!LLVMIsConstant(word)) e_.store(word, home(operand).parked = e_.stack_memory(4), 4);
            }
        }
    }

    V alu(const Instr& instr) {
        const std::span<const Value> in = function_.operands(instr);
        std::vector<V> operands;
        for (size_t i = 0; i < in.size(); ++i) {
            const AluType type = info(instr.op).types[1 + i];
            const Type word = type == AluType::F || type == AluType::F32 || selects_floats(instr) ? e_.f32 : e_.i32;
            operands.push_back(in_lanes(instr.result()) ? get_lanes(in[i], word) : get(in[i], word));
        }
        return emit_alu(e_, instr.op, operands);
    }

    // Bits have no type, but it costs to move them between a CPU's integer and floating-point units.
    bool selects_floats(const Instr& instr) {
        if (instr.op != Op::select) return false;
        for (Value operand : function_.operands(instr)) {
            const V own = home(operand).value;
            if (own && LLVMTypeOf(own) == e_.shaped(own, e_.f32)) return true;
        }
        return false;
    }

    V other(const Instr& instr) {
        const std::span<const Value> in = function_.operands(instr);
        const auto as_integer = [&](V pointer) { return e_.convert(LLVMPtrToInt, pointer, e_.i64); };
        switch (instr.op) {
        case Op::constant: return LLVMConstInt(type_of(instr.result()), instr.immediate, false);
        case Op::arguments: return as_integer(e_.parameter(0));
        case Op::item: return as_integer(item_);
        case Op::scratch: return as_integer(e_.parameter(3));
        case Op::lane_index: return e_.constants(e_.i32, lanes, [](unsigned i) { return i; });
        case Op::lane_mask: return e_.from_bits(get(in[0]));
        case Op::ballot: return e_.to_bits(get_lanes(in[0]));
        case Op::swap_lanes: {
            const V own = get(in[0], e_.f32);
            return e_.is_vector(own) ? e_.shuffle(own, own, lanes, [&](unsigned i) { return i ^ instr.immediate; })
                                     : own;
        }
        case Op::from_lane: {
            const V own = get(in[0]);
            return e_.is_vector(own) ? LLVMBuildExtractElement(e_, own, e_.integer(instr.immediate), "") : own;
        }
        case Op::read_rows: return memory_.load_rows(get(in[0]), get_lanes(in[1]), get_lanes(in[2]));
        case Op::read_table: {
            if (in_lanes(in[1])) return memory_.look_up(e_.address(get(in[0]), e_.integer(0)), get_lanes(in[1]));
            const V offset = e_.binary(LLVMShl, e_.binary(LLVMAnd, get(in[1]), 15), 2);
            return e_.load(e_.i32, e_.address(get(in[0]), offset));
        }
        default: std::abort();
        }
    }

    void access_memory(const Instr& instr, V mask) {
        const std::span<const Value> in = function_.operands(instr);
        const auto each_lane = [&] { return LaneAccess{get(in[0]), get_lanes(in[1]), mask}; };
        switch (instr.op) {
        case Op::load_block: home(instr.result()).value = e_.load(e_.vector(e_.i32), address(in[0], in[1])); break;
        case Op::store_block: store_block(address(in[0], in[1]), get_lanes(in[2]), mask); break;
        case Op::store_global:
            if (std::ranges::none_of(in, [&](Value value) { return in_lanes(value); })) return store_scalars(instr);
            memory_.store(each_lane(), instr.immediate, get_lanes(in.subspan(2)));
            break;
        case Op::read_window:
            define(instr, memory_.look_up_window(address(in[0], in[1]), get(in[2]), get_lanes(in.subspan(3))));
            break;
        case Op::atomic_global:
            home(instr.result()).value = memory_.atomic(each_lane(), ir::AtomicAccess::unpack(instr.immediate).op,
                                                        get_lanes(in[2]), get_lanes(in.back()));
            break;
        default:
            if (!in_lanes(instr.result())) return load_scalars(instr);
            define(instr, memory_.load(each_lane(), instr.immediate, instr.result_count));
        }
    }

    void load_scalars(const Instr& instr) {
        const std::span<const Value> in = function_.operands(instr);
        const V first = address(in[0], in[1]);
        for (uint32_t i = 0; i < instr.result_count; ++i) {
            const V at = e_.address(first, e_.integer(i * instr.immediate));
            const V loaded = e_.load(LLVMIntTypeInContext(e_.context, 8 * instr.immediate), at);
            home(instr.result(i)).value = LLVMBuildZExtOrBitCast(e_, loaded, type_of(instr.result(i)), "");
        }
    }

    void store_scalars(const Instr& instr) {
        const std::span<const Value> in = function_.operands(instr);
        const Type type = LLVMIntTypeInContext(e_.context, 8 * instr.immediate);
        for (uint32_t i = 0; Value value : in.subspan(2)) {
            e_.store(LLVMBuildTruncOrBitCast(e_, get(value), type, ""),
                     e_.address(address(in[0], in[1]), e_.integer(i++ * instr.immediate)));
        }
    }

    // AVX2's masked store is slow on AMD's CPUs, and NEON has none.
    void store_block(V address, V words, V mask) {
        if (!mask) {
            e_.store(words, address);
        } else if (e_.target.has_mask_registers()) {
            e_.intrinsic("llvm.masked.store", {LLVMTypeOf(words), e_.pointer}, {words, address, e_.integer(1), mask});
        } else {
            e_.store(e_.select(e_.to_condition(mask), words, e_.load(LLVMTypeOf(words), address)), address);
        }
    }

    void make_phis(const Instr& instr, Block in) {
        for (uint32_t i = 0; i < instr.result_count; ++i)
            home(instr.result(i)).value = e_.phi(in, type_of(instr.result(i)));
    }

    void feed(const Instr& target, std::span<const Value> values) {
        for (uint32_t i = 0; i < values.size(); ++i) {
            const Value phi = target.result(i);
            e_.feed(home(phi).value, in_lanes(phi) ? get_lanes(values[i]) : get(values[i]));
        }
    }

    void jump(Block to, const Instr& target, std::span<const Value> values, Block next) {
        feed(target, values);
        e_.jump(to);
        e_.continue_in(next);
    }

    // A window is read where it pays, and that is the case to be fast in.
    bool reads_window(uint32_t scope) const {
        for (uint32_t i = scope + 1; !info(function_.instrs[i].op).is(ir::OpInfo::control); ++i)
            if (function_.instrs[i].op == Op::read_window) return true;
        return false;
    }

    void control(uint32_t at) {
        const Instr& instr = function_.instrs[at];
        const std::span<const Value> in = function_.operands(instr);
        switch (instr.op) {
        case Op::if_: {
            const Instr& tail = function_.instrs[scopes_.end(scopes_.end(at))];
            const Frame& frame = ifs_.emplace_back(Frame{&instr, &tail, e_.new_block(), e_.new_block()});
            make_phis(tail, frame.after);
            const Block then = e_.new_block();
            e_.branch(get(in[0]), then, frame.other,
                      reads_window(at)                ? then
                      : reads_window(scopes_.end(at)) ? frame.other
                                                      : nullptr);
            e_.continue_in(then);
            break;
        }
        case Op::else_: jump(ifs_.back().after, *ifs_.back().tail, in, ifs_.back().other); break;
        case Op::end_if:
            jump(ifs_.back().after, instr, in, ifs_.back().after);
            ifs_.pop_back();
            break;
        case Op::loop: {
            const Instr& tail = function_.instrs[scopes_.end(at)];
            const Frame& frame = loops_.emplace_back(Frame{&instr, &tail, e_.new_block(), e_.new_block()});
            make_phis(instr, frame.other);
            make_phis(tail, frame.after);
            jump(frame.other, instr, in, frame.other);
            break;
        }
        case Op::break_if: {
            const Block stay = e_.new_block();
            feed(*loops_.back().tail, in.subspan(1));
            e_.branch(get(in[0]), loops_.back().after, stay);
            e_.continue_in(stay);
            break;
        }
        default: jump(loops_.back().other, *loops_.back().head, in, loops_.back().after); loops_.pop_back();
        }
    }

    Emitter& e_;
    Memory memory_;
    const ir::Function& function_;
    const std::vector<Divergence> divergence_;
    const std::vector<Placement> placements_;
    const ir::Scopes scopes_;
    const Stretches stretches_;
    std::vector<Home> homes_;
    std::vector<Frame> ifs_, loops_;
    uint32_t item_size_ = 0;
    V items_end_ = nullptr, item_ = nullptr, record_ = nullptr, mask_ = nullptr;
    uint32_t stretch_begin_ = 0;
};

}  // namespace

void translate(Emitter& emitter, const ir::Function& function, uint32_t item_size) {
    Translator(emitter, function).run(item_size);
}

}  // namespace tepui::jit
