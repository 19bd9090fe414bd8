// Fetches instructions, and runs those of categories 0 and 7.
//
// Of lanes that have branched apart, those at the lowest address run. The others are parked, and the hardware looks
// for parked lanes only at instructions with (jp).
#include <algorithm>
#include <bit>

#include "hw/adreno/disassemble.h"
#include "hw/adreno/statistics.h"
#include "sim/adreno/shader/issue.h"

namespace tepui::sim::adreno {
namespace {

using namespace hw::adreno;

// For each wave. The longest loops of the test suites take a tenth of it.
constexpr uint64_t instruction_budget = 20'000'000;

class Flow {
public:
    explicit Flow(Issue& issue) : issue_(issue), wave_(issue.wave), i_(issue.instruction) {}

    // Moves the wave to its next instruction.
    void run() {
        issue_.begin();
        const LaneMask taken = perform();
        if (i_.eq) end_helpers();
        if (taken || !wave_.active)
            branch(taken);
        else
            ++wave_.pc;
    }

private:
    // Returns the lanes that branch.
    LaneMask perform() {
        const LaneMask lanes = issue_.lanes;
        switch (i_.opcode) {
        case Opcode::nop:
        case Opcode::chmask: return 0;
        case Opcode::chsh: wave_.chained = true; [[fallthrough]];
        case Opcode::end: wave_.active = 0; return 0;
        case Opcode::jump: return lanes;
        case Opcode::br: return condition(0);
        case Opcode::brao: return condition(0) | condition(1);
        case Opcode::braa: return condition(0) & condition(1);
        case Opcode::bany: return condition(0) ? lanes : 0;
        case Opcode::ball: return condition(0) == lanes ? lanes : 0;
        case Opcode::getone: return lanes & (lanes - 1);
        case Opcode::getlast: return lanes & ~last_of_clusters();
        case Opcode::shps: return std::exchange(issue_.stage.preamble_started, true) ? lanes : 0;
        case Opcode::shpe: end_preamble(); return 0;
        case Opcode::kill: kill(condition(0)); return 0;
        case Opcode::predt:
        case Opcode::predf: predicate(); return 0;
        case Opcode::prede: wave_.predicated = ~LaneMask{0}; return 0;
        default: fault("the simulator does not have this instruction");
        }
    }

    LaneMask truth(const Operand& predicate) {
        const Lanes values = issue_.read(predicate);
        issue_.require_defined(issue_.storing_lanes(), "the condition");
        LaneMask result = 0;
        for (unsigned lane = 0; lane < wave_lanes; ++lane) result |= LaneMask{values[lane] != 0} << lane;
        return (predicate.negate ? ~result : result) & issue_.lanes;
    }

    LaneMask condition(unsigned n) { return truth(i_.src[n]); }

    void predicate() {
        issue_.lanes = wave_.active;
        Operand source = gpr(p0);
        source.negate = i_.opcode == Opcode::predf;
        wave_.predicated = truth(source);
    }

    LaneMask last_of_clusters() const {
        LaneMask last = 0;
        for (unsigned lane = i_.count - 1; lane < wave_lanes; lane += i_.count) last |= LaneMask{1} << lane;
        return last;
    }

    // A killed lane goes on as a helper, so that its neighbours keep their derivatives.
    void kill(LaneMask lanes) {
        wave_.killed |= lanes;
        wave_.helpers |= lanes;
        if (!(wave_.launch.lanes & ~wave_.helpers)) end_helpers();
    }

    void end_helpers() {
        wave_.active &= ~wave_.helpers;
        std::erase_if(wave_.parked, [&](Progress::Parked& parked) { return !(parked.lanes &= ~wave_.helpers); });
    }

    void end_preamble() const {
        if (!wave_.pending_constants.empty())
            fault("missing ({}): the preamble ends before its constants are written",
                  wave_.pending_constants.front().until_sy ? "sy" : "ss");
    }

    void branch(LaneMask taken) {
        const int64_t target = int64_t{wave_.pc} + i_.offset;
        if (taken && (target < 0 || static_cast<size_t>(target) >= issue_.stage.program->size()))
            fault("the target is outside the shader");

        std::vector<Progress::Parked>& parked = wave_.parked;
        const size_t first_new = parked.size();
        if (taken & wave_.active) parked.push_back({static_cast<uint32_t>(target), taken & wave_.active});
        if (wave_.active & ~taken) parked.push_back({wave_.pc + 1, wave_.active & ~taken});
        wave_.ended = parked.empty();
        if (wave_.ended) return;

        const auto by_pc = [](const Progress::Parked& a, const Progress::Parked& b) { return a.pc < b.pc; };
        const auto next = std::min_element(parked.begin(), parked.end(), by_pc);
        for (const Progress::Parked& waiting : std::span(parked).subspan(first_new))
            if (waiting.pc != next->pc) require_join(waiting.pc);
        wave_.pc = next->pc;
        wave_.active = next->lanes;
        parked.erase(next);
    }

    // Lanes that fall through to a second branch wait where that one leads.
    void require_join(uint32_t pc) const {
        Program& program = *issue_.stage.program;
        const Instruction* at = pc < program.size() ? program.at(pc) : nullptr;
        if (!at || at->jp) return;
        if (pc == wave_.pc + 1 && (at->opcode == Opcode::jump || info(at->opcode).form == Form::branch)) return;
        fault("missing (jp): lanes are left to wait at instruction {}", pc);
    }

    Issue& issue_;
    WaveState& wave_;
    const Instruction& i_;
};

void synchronize(WaveState& wave, const Instruction& instruction) {
    wave.registers.synchronize(instruction.ss, instruction.sy);
    std::erase_if(wave.pending_constants, [&](const Progress::PendingConstants& pending) {
        return pending.until_sy ? instruction.sy : instruction.ss;
    });
    if (instruction.ss) wave.varying_load_pending = wave.local_store_pending = false;
}

void join(WaveState& wave) {
    std::erase_if(wave.parked, [&](const Progress::Parked& parked) {
        if (parked.pc == wave.pc) wave.active |= parked.lanes;
        return parked.pc == wave.pc;
    });
}

void execute(Issue& issue, Category category) {
    switch (category) {
    case Category::move: return run_move(issue);
    case Category::texture: return run_texture(issue);
    case Category::memory: return run_memory(issue);
    case Category::barrier:
        if (issue.instruction.opcode == Opcode::bar && issue.wave.local_store_pending)
            fault("missing (ss): a store to local memory may not have completed");
        return;
    default: return run_alu(issue);
    }
}

// Returns whether the wave goes on.
bool step(Stage& stage, WaveState& wave) {
    const Instruction* instruction = stage.program->at(wave.pc);
    if (!instruction) fault("unknown opcode");
    if (++wave.issued > instruction_budget) hang("the wave has not ended after {} instructions", instruction_budget);
    if (!wave.parked.empty()) join(wave);
    if (instruction->ss || instruction->sy) synchronize(wave, *instruction);

    Issue issue(stage, wave, *instruction);
    const Category category = info(instruction->opcode).category;
    const uint64_t first_slot = wave.slot;
    const uint32_t pc = wave.pc;
    const LaneMask lanes = issue.lanes;
    if (category == Category::flow) {
        Flow(issue).run();
    } else {
        if (issue.lanes) execute(issue, category);
        ++wave.pc;
    }
    for (Trace& trace : wave.launch.traces)
        if (!trace.is_full()) trace.instruction(pc, to_text(*instruction), lanes >> trace.lane & 1);
    // Mesa does not rely on the other categories to fill delay slots.
    wave.slot = first_slot + (category <= Category::alu3 ? issue_slots(*instruction) + instruction->nops : 0);
    if (wave.pc == stage.program->size()) {
        --wave.pc;
        fault("the shader has no end");
    }
    return !wave.ended && instruction->opcode != Opcode::bar;
}

}  // namespace

void run_wave(Stage& stage, WaveState& wave) {
    if (wave.ended) return;
    if (wave.issued == 0) {
        locate([&] { run_prefetches(stage, wave); },
               [&] { return fmt::format("texture prefetch of the shader at {:#x}", stage.state.address); });
        for (Trace& trace : wave.launch.traces) trace.end_inputs();
    }
    locate(
        [&] {
            while (step(stage, wave)) continue;
        },
        [&] { return describe_instruction(stage, wave.pc); });
}

}  // namespace tepui::sim::adreno
