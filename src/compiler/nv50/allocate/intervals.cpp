// A value's interval has a span for each stretch of blocks in which it is live, and so a hole wherever it is not: in
// the other branch of an `if`, or between its last use in a loop and the loop's end.
#include <numeric>
#include <set>

#include "compiler/machine/graph.h"
#include "compiler/nv50/allocate/steps.h"

namespace tepui::nv50 {
namespace {

namespace pseudo = machine::pseudo;

constexpr uint32_t most_units = 8;

class IntervalBuilder {
public:
    explicit IntervalBuilder(AllocationState& state)
        : state_(state),
          program_(state.program),
          contents_(size_t{most_units} * program_.value_count()),
          born_(program_.value_count()) {
        std::iota(contents_.begin(), contents_.end(), 0);
        web_.nodes.reserve(machine::max_files + program_.value_count());
        web_.nodes.resize(machine::max_files);
        web_.places.resize(program_.value_count());
        for (uint8_t file = 0; file < machine::max_files; ++file) web_.nodes[file].file = file;
    }

    Web run() {
        const machine::Liveness liveness = machine::analyze_liveness(program_);
        web_.pressure = liveness.pressure;
        for (size_t b = 0; b < program_.blocks.size(); ++b) {
            for (const uint32_t id : liveness.live_in[b]) born_[id] = now_;
            for (const Instr* instr : program_.blocks[b].instrs) visit(*instr);
            now_ += 2;  // for the copies that phis may need
            for (const uint32_t id : liveness.live_out[b]) close(id, now_);
        }
        return std::move(web_);
    }

private:
    void visit(const Instr& instr) {
        const bool is_phi = instr.op == pseudo::phi;
        for (const Operand& operand : instr.operands) {
            if (operand.kill && !is_phi) close(operand.id, now_ + 1);
        }
        follow_copies(instr);
        for (const Def& def : instr.defs) {
            if (!def.is_value()) continue;
            add_node(def.value());
            born_[def.id] = is_phi || def.early ? now_ : now_ + 1;
            if (def.unused && instr.op != pseudo::split) close(def.id, now_ + 2);
        }
        if (!is_phi) now_ += 2;
    }

    void add_node(Value value) {
        const unsigned file = program_.file_of(value.type), unit = state_.unit_of(value.type);
        const int room = std::min<int>(state_.limit[file], program_.target->kinds[value.type.kind].reach);
        web_.places[value.id].node = static_cast<uint32_t>(web_.nodes.size());
        web_.nodes.push_back({
            .file = static_cast<uint8_t>(file),
            .alignment = static_cast<uint8_t>(program_.target->alignment(value.type) / unit),
            .last = room / static_cast<int>(unit) - static_cast<int>(value.type.bytes / unit),
            .units = std::vector<Interval>(value.type.bytes / unit),
            .values = {value.id},
        });
    }

    void close(uint32_t id, uint32_t end) {
        uint32_t at = most_units * id;
        for (Interval& interval : web_.nodes[web_.places[id].node].units) {
            if (!interval.empty() && interval.back().end >= born_[id]) {
                interval.back().end = end;
            } else {
                interval.push_back({born_[id], end, contents_[at]});
            }
            ++at;
        }
    }

    void inherit(const Def& def, unsigned def_byte, const Operand& from, unsigned from_byte, unsigned bytes) {
        if (!from.is_value() || program_.file_of(from.type) != program_.file_of(def.type)) return;
        const unsigned unit = state_.unit_of(def.type);
        std::copy_n(&contents_[most_units * from.id + from_byte / unit], bytes / unit,
                    &contents_[most_units * def.id + def_byte / unit]);
    }

    void follow_copies(const Instr& instr) {
        machine::for_each_copied(instr, [&](const machine::Copied& part) {
            inherit(part.def, part.def_byte, part.operand, part.operand_byte, part.bytes);
        });
    }

    AllocationState& state_;
    Program& program_;
    Web web_;
    std::vector<uint32_t> contents_;  // by value and unit
    std::vector<uint32_t> born_;      // by value: the start of its present span
    uint32_t now_ = 0;
};

}  // namespace

Web build_intervals(AllocationState& state) { return IntervalBuilder(state).run(); }

std::vector<uint32_t> thin_out(const AllocationState& state, const Web& web) {
    constexpr int tolerance = 256;  // bytes
    std::vector<uint32_t> victims;
    for (uint32_t file = 0; file < state.rules.files.size(); ++file) {
        if (web.pressure[file] <= state.limit[file] + tolerance) continue;
        std::vector<std::pair<Span, uint32_t>> spans;
        for (const Node& node : std::span(web.nodes).subspan(machine::max_files)) {
            if (node.file != file || state.is_brief(node.values[0])) continue;
            for (const Span& span : node.units[0]) spans.emplace_back(span, node.values[0]);
        }
        std::ranges::stable_sort(spans, {}, [](const auto& entry) { return entry.first.start; });
        std::vector<bool> chosen(state.program.value_count());
        std::set<std::pair<uint32_t, uint32_t>> open;  // ends and values
        int bytes = 0;
        const auto close = [&](auto entry) { bytes -= state.program.types[open.extract(entry).value().second].bytes; };
        for (const auto& [span, id] : spans) {
            if (chosen[id]) continue;
            while (!open.empty() && open.begin()->first <= span.start) close(open.begin());
            open.emplace(span.end, id);
            for (bytes += state.program.types[id].bytes; bytes > state.limit[file]; close(std::prev(open.end())))
                chosen[victims.emplace_back(open.rbegin()->second)] = true;
        }
    }
    return victims;
}

}  // namespace tepui::nv50
