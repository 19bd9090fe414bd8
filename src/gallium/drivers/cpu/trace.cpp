#include "gallium/drivers/cpu/trace.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "compiler/ir/expression.h"
#include "compiler/ir/print.h"
#include "compiler/ir/rewrite.h"
#include "util/trace.h"

namespace tepui::cpu {
namespace {

using namespace ir;

// One result of an instruction, or the instruction if it has none.
struct Record {
    uint32_t run, entry;
    uint64_t value;
};

struct Entry {
    std::string result;  // its name
    unsigned bits = 32;
    std::string text;  // of the instruction, if this is its last entry
    uint32_t line = 0;
};

// Kernels have its address, so it stays for good.
struct Journal {
    static constexpr uint32_t capacity = 1 << 16;

    uint32_t runs = 0, count = 0;
    std::array<Record, capacity> records;
    std::vector<Entry> entries;  // of all shaders so far
    std::mutex mutex;
};

Journal& journal() {
    static auto* const the_journal = new Journal;
    return *the_journal;
}

Bool is_traced(Builder& builder, const Shader& shader, const TraceTarget& target) {
    const auto system = [&](SystemValue first, uint32_t axis = 0) {
        return builder.emit(Op::load_system, {}, static_cast<uint32_t>(first) + axis)[0];
    };
    Bool traced = target.is_pixel ? !Bool(builder, system(SystemValue::helper_invocation)) : Bool(builder, true);
    for (uint32_t axis = 0; axis < (target.is_pixel ? 2 : 3); ++axis) {
        const UInt position =
            target.is_pixel ? truncate_to_int(Float(builder, system(SystemValue::frag_x, axis))).as<UInt>()
                            : UInt(builder, system(SystemValue::workgroup_id_x, axis)) * shader.workgroup_size[axis] +
                                  UInt(builder, system(SystemValue::local_id_x, axis));
        traced = traced & (position == target.position[axis]);
    }
    return traced;
}

class Recorder {
public:
    Recorder(Builder& builder, Bool traced) : builder_(builder), traced_(traced), run_(UInt(builder, 0U)) {
        when(traced_, [&] { run_.set(increment(journal().runs)); });
    }

    // `text` begins with the names of the results: "%3, %4 = ...".
    void record(uint32_t line, std::string_view text, std::span<const Value> results) {
        std::string_view names = text.substr(std::min(text.find('%'), text.size()));
        when(traced_, [&] {
            if (results.empty()) append({}, UInt(builder_, 0U));
            for (const Value result : results) {
                const std::string_view name = names.substr(0, names.find_first_of(", "));
                names.remove_prefix(name.size() + 2);
                append({std::string(name), builder_.function().width(result) == Width::b64 ? 64U : 32U}, result);
            }
        });
        journal().entries.back().text = text;
        journal().entries.back().line = line;
    }

private:
    Address address_of(const void* data) const { return {builder_, uint64_t{reinterpret_cast<uintptr_t>(data)}}; }

    UInt increment(uint32_t& counter) const {
        const Value operands[] = {address_of(&counter), builder_.constant(0), builder_.constant(1)};
        return {builder_, builder_.emit(Op::atomic_global, operands, AtomicAccess{}.pack())[0]};
    }

    void append(Entry entry, Value value) {
        Value low = value, high = builder_.constant(0);
        if (builder_.function().width(value) == Width::b1) low = select(Bool(builder_, value), UInt(builder_, 1U), 0U);
        if (entry.bits == 64) {
            low = builder_.alu(Op::truncate, {value});
            high = builder_.alu(Op::truncate, {Address(builder_, value) >> uint64_t{32}});
        }
        const UInt number(builder_, static_cast<uint32_t>(journal().entries.size()));
        journal().entries.push_back(std::move(entry));
        const UInt place = increment(journal().count);
        when(place < Journal::capacity, [&] {
            const UInt offset = place * uint32_t{sizeof(Record)};
            builder_.emit(Op::store_global, {address_of(&journal().records), offset, run_.get(), number, low, high}, 4);
        });
    }

    Builder& builder_;
    Bool traced_;
    Variable<UInt> run_;
};

// A line for each instruction but the constants.
std::vector<std::string> lines_of(const Function& function) {
    const std::string text = to_string(function);
    std::vector<std::string> lines;
    for (const auto line : std::views::split(text, '\n') | std::views::drop(function.locals.size()))
        lines.emplace_back(line.begin(), line.end());
    return lines;
}

void print_journal(const TraceTarget& target) {
    Journal& all = journal();
    const auto records = std::span(all.records).first(std::min(std::exchange(all.count, 0), Journal::capacity));
    std::ranges::stable_sort(records, {}, &Record::run);
    std::optional<Trace> trace;
    for (uint32_t run = 0; const Record& record : records) {
        if (std::exchange(run, record.run) != record.run || !trace) trace.emplace(target, 0);
        const Entry& entry = all.entries[record.entry];
        if (!entry.result.empty()) trace->result(entry.result, record.value, entry.bits);
        if (!entry.text.empty()) trace->instruction(entry.line, entry.text);
    }
}

}  // namespace

void add_tracing(Shader& shader) {
    const TraceTarget* const target = TraceTarget::chosen();
    if (!target || shader.stage != (target->is_pixel ? Stage::fragment : Stage::compute)) return;
    const std::lock_guard lock(journal().mutex);
    const std::vector<std::string> lines = lines_of(shader.function);
    const Function source = std::exchange(shader.function, {});
    Builder builder(shader.function);
    Recorder recorder(builder, is_traced(builder, shader, *target));
    Rewriter rewriter(source, builder);

    std::vector<uint32_t> line_of;
    for (uint32_t line = 0; const Instr& instr : source.instrs)
        line_of.push_back(instr.op == Op::constant ? line : line++);
    while (const Instr* const instr = rewriter.next()) {
        if (instr->op == Op::constant || instr->op == Op::else_) continue;
        // A branch is recorded before the lane takes it.
        if (instr->op != Op::if_ && instr->op != Op::break_if) rewriter.keep();
        std::vector<Value> results;
        for (uint32_t i = 0; i < instr->result_count; ++i) results.push_back(rewriter[instr->result(i)]);
        const uint32_t line = line_of[instr - source.instrs.data()];
        recorder.record(line, lines[line], results);
    }
}

TraceScope::TraceScope() {
    if (TraceTarget::chosen()) lock_ = std::unique_lock(journal().mutex);
}

TraceScope::~TraceScope() {
    try {
        if (lock_) print_journal(*TraceTarget::chosen());
    } catch (const std::bad_alloc&) {  // then it goes unprinted
    }
}

}  // namespace tepui::cpu
