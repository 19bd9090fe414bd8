// A load writes its registers, and an export reads them, some time after it was issued. Three counters say how many are
// still under way. Those of one kind finish in order, so to wait for one is to let its counter fall to the number of
// later ones. Scalar loads finish in any order.
#include "compiler/aco/emit/pending.h"

namespace tepui::aco {
namespace {

using amd::Encoding;
using amd::WaitCounts;

enum class Kind : uint8_t { vector_memory, lds, scalar_memory, pixel_export, position_export, parameter_export };
using Events = std::vector<Event<Kind>>;

bool is_export(Kind kind) { return kind >= Kind::pixel_export; }

uint8_t& counter_of(WaitCounts& counts, Kind kind) {
    return kind == Kind::vector_memory ? counts.vm : is_export(kind) ? counts.exp : counts.lgkm;
}

std::optional<Kind> kind_of(const amd::Instruction& instr) {
    const Encoding encoding = info(instr.opcode).encoding;
    if (amd::is_vmem(encoding)) return Kind::vector_memory;
    if (encoding == Encoding::ds) return Kind::lds;
    if (encoding == Encoding::smem) return Kind::scalar_memory;
    if (encoding != Encoding::exp) return std::nullopt;
    return instr.mods.target < amd::export_target::pos0     ? Kind::pixel_export
           : instr.mods.target < amd::export_target::param0 ? Kind::position_export
                                                            : Kind::parameter_export;
}

void issue(Events& events, Kind kind, const Footprint& footprint) {
    WaitCounts most;
    for (Event<Kind>& event : events) {
        if (event.kind == kind && kind != Kind::scalar_memory && event.age + 1 < counter_of(most, kind)) ++event.age;
    }
    if (!is_export(kind)) {
        add_event(events, {kind, footprint.results[0]});  // a store has no registers, and matters to barriers
        return;
    }
    for (const Range& source : footprint.sources) add_event(events, {kind, source});
}

// An s_waitcnt from selection is a barrier, which waits for whatever memory other waves can see.
bool is_barrier(const CodeLine& line) { return line.instr.opcode == amd::Opcode::s_waitcnt; }

void add_needs(WaitCounts& wait, const Events& events, const CodeLine& line, const Footprint& footprint) {
    for (const Event<Kind>& event : events) {
        if (footprint.writes(event.registers) || (!is_export(event.kind) && footprint.reads(event.registers)) ||
            (is_barrier(line) && event.kind <= Kind::lds)) {
            counter_of(wait, event.kind) = std::min(counter_of(wait, event.kind), event.age);
        }
    }
}

// One wait serves the next few instructions too, as long as that holds up no further access to memory.
void add_needs_ahead(WaitCounts& wait, const Events& events, std::span<const CodeLine> lines) {
    constexpr size_t few = 6;
    WaitCounts longer = wait;
    for (const CodeLine& line : lines.first(std::min(lines.size(), few))) {
        const std::optional<Kind> kind = kind_of(line.instr);
        if (kind && !is_export(*kind)) return;
        if (line.label != CodeLine::no_label) break;
        add_needs(longer, events, line, Footprint(line));
    }
    wait = longer;
}

void step(Events& events, std::span<const CodeLine> lines, std::vector<CodeLine>& out) {
    const CodeLine& line = lines.front();
    const std::optional<Kind> kind = kind_of(line.instr);
    const Footprint footprint(line);
    WaitCounts wait;
    add_needs(wait, events, line, footprint);
    if (wait != WaitCounts()) {
        add_needs_ahead(wait, events, lines);
        out.push_back(program_control(amd::Opcode::s_waitcnt, wait.pack()));
        std::erase_if(events, [&](const Event<Kind>& event) { return event.age >= counter_of(wait, event.kind); });
    }
    if (!is_barrier(line)) out.push_back(line);
    if (kind) issue(events, *kind, footprint);
}

}  // namespace

void insert_waits(std::vector<CodeLine>& code) { follow_events<Kind>(code, step); }

}  // namespace tepui::aco
