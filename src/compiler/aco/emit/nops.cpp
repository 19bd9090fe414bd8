// The hazards that GFX9 does not check, and the wait states that each needs ("Vega" ISA, section 4.5). An instruction
// is one wait state. Only those are listed that our code can meet.
#include "compiler/aco/emit/pending.h"

namespace tepui::aco {
namespace {

using amd::Encoding;

enum class Hazard : uint8_t {
    sgpr_to_memory,  // the vector ALU writes an SGPR that vector memory reads
    vgpr_to_dpp,     // the vector ALU writes a VGPR that DPP reads
    m0_to_use,       // the scalar ALU writes M0, for interpolation or a message
    store_to_write,  // a store of more than 64 bits reads its data late
    // With XNACK, consecutive scalar loads may be run again as a whole. So none may overwrite what any of them reads.
    clause_reads,
    clause_writes,
};
using Events = std::vector<Event<Hazard>>;

constexpr uint8_t wait_states[] = {5, 2, 1, 1, 1, 1};

unsigned states_left(const Event<Hazard>& event) { return wait_states[static_cast<size_t>(event.kind)] - event.age; }

bool meets(const Event<Hazard>& event, const amd::Instruction& instr, const Footprint& footprint) {
    const amd::OpcodeInfo& row = info(instr.opcode);
    const Range& range = event.registers;
    switch (event.kind) {
    case Hazard::sgpr_to_memory: return amd::is_vmem(row.encoding) && footprint.reads(range);
    case Hazard::vgpr_to_dpp: return instr.form == amd::Form::dpp && footprint.reads(range);
    case Hazard::m0_to_use: return row.has(amd::property::reads_m0);
    case Hazard::store_to_write: return amd::is_valu(row.encoding) && footprint.writes(range);
    case Hazard::clause_reads: return row.encoding == Encoding::smem && footprint.writes(range);
    case Hazard::clause_writes:
        return row.encoding == Encoding::smem && (footprint.reads(range) || footprint.writes(range));
    }
    return false;
}

void pass(Events& events, unsigned states, bool in_clause) {
    std::erase_if(events, [&](Event<Hazard>& event) {
        if (in_clause && event.kind >= Hazard::clause_reads) return false;
        const bool over = states_left(event) <= states;
        event.age += states;
        return over;
    });
}

void note(Events& events, const amd::Instruction& instr, const Footprint& footprint) {
    const Encoding encoding = info(instr.opcode).encoding;
    for (const Range& result : footprint.results) {
        if (result.count == 0) continue;
        if (amd::is_valu(encoding))
            events.push_back({amd::is_vgpr(result.first) ? Hazard::vgpr_to_dpp : Hazard::sgpr_to_memory, result});
        if (result.first == amd::reg::m0) events.push_back({Hazard::m0_to_use, result});
    }
    if (amd::is_vmem(encoding) && footprint.sources[3].count > 2)
        events.push_back({Hazard::store_to_write, footprint.sources[3]});
    if (encoding != Encoding::smem) return;
    add_event(events, {Hazard::clause_writes, footprint.results[0]});
    for (const size_t i : {0, 1}) add_event(events, {Hazard::clause_reads, footprint.sources[i]});
}

void step(Events& events, std::span<const CodeLine> lines, std::vector<CodeLine>& out) {
    const CodeLine& line = lines.front();
    const Footprint footprint(line);
    const bool is_scalar_load = info(line.instr.opcode).encoding == Encoding::smem;
    const bool overwrites_own = is_scalar_load && footprint.reads(footprint.results[0]);
    unsigned states = 0;
    for (const Event<Hazard>& event : events) {
        if (meets(event, line.instr, footprint) || (overwrites_own && event.kind == Hazard::clause_writes))
            states = std::max(states, states_left(event));
    }
    if (states != 0) {
        out.push_back(program_control(amd::Opcode::s_nop, states - 1));
        pass(events, states, false);
    }
    out.push_back(line);
    pass(events, 1, is_scalar_load);
    note(events, line.instr, footprint);
}

}  // namespace

void insert_nops(std::vector<CodeLine>& code) { follow_events<Hazard>(code, step); }

}  // namespace tepui::aco
