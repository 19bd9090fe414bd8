// Maxwell has no interlocks. An instruction stalls the next until results of fixed latency are there, and one of
// variable latency raises a barrier, for which whatever needs its results or overwrites its sources waits.
//
// Barriers count, so several instructions can share one. What is pending follows a lane along its jumps, and is waited
// for before a jump backwards. A jump itself stalls for as long as any fixed result takes.
#include <bitset>
#include <map>

#include "compiler/nv50/emit/emit.h"
#include "hw/nvidia/operands.h"

namespace tepui::nv50 {
namespace {

using isa::Opcode;

// Predicates follow the registers, and the flags come last.
constexpr unsigned first_predicate = 256, flags_cell = first_predicate + isa::pt;
using Cells = std::bitset<flags_cell + 1>;

constexpr uint8_t read_barrier = isa::barrier_count - 1;  // the others are for results
constexpr uint8_t longest_stall = 15;

// visit(cell, is_write)
template <class Visit>
void for_each_cell(const isa::Instruction& instr, const Visit& visit) {
    const auto counts = isa::register_counts(instr);
    for (unsigned i = 0; i < isa::Instruction::slots; ++i) {
        const isa::Operand& operand = instr.slot(i);
        const bool is_write = i < isa::Instruction::first_source;
        for (unsigned k = 0; k < counts[i]; ++k) visit(operand.reg + k, is_write);
        if (operand.file == isa::File::predicate && operand.reg != isa::pt)
            visit(first_predicate + operand.reg, is_write);
    }
    if (isa::reads_flags(instr)) visit(flags_cell, false);
    if (isa::writes_flags(instr)) visit(flags_cell, true);
}

bool is_variable(const isa::Instruction& instr) { return isa::info(instr.opcode).timing == isa::Timing::variable; }

uint8_t least_stall(const isa::Instruction& instr) {
    if (instr.opcode == Opcode::exit || instr.opcode == Opcode::bar || instr.opcode == Opcode::membar)
        return longest_stall;
    return isa::is_flow(instr.opcode) ? isa::predicate_latency : 1;
}

class Controller {
public:
    explicit Controller(Code& code) : code_(code) {}

    void run() {
        for (uint32_t at = 0; at < code_.lines.size(); ++at) {
            if (const auto arrival = arrivals_.extract(at)) merge(pending_, arrival.mapped());
            isa::Instruction& instr = code_.lines[at].instr;
            const uint32_t label = code_.lines[at].label;
            const bool jumps = label != Code::nowhere && instr.opcode != Opcode::ssy && instr.opcode != Opcode::pbk;
            const bool drains = instr.opcode == Opcode::exit || instr.opcode == Opcode::bar ||
                                instr.opcode == Opcode::membar || (jumps && code_.line_of_label[label] <= at);
            instr.control = {.stall = least_stall(instr)};
            wait(instr, drains);
            issue(instr);
            if (jumps && !drains) merge(arrivals_[code_.line_of_label[label]], pending_);
            if (jumps && instr.guard == isa::predicate(isa::pt)) pending_ = {};
        }
    }

private:
    struct Barrier {
        Cells written, read;
    };
    using Pending = std::array<Barrier, isa::barrier_count>;

    static void merge(Pending& into, const Pending& from) {
        for (unsigned i = 0; i < isa::barrier_count; ++i) {
            into[i].written |= from[i].written;
            into[i].read |= from[i].read;
        }
    }

    bool is_idle(unsigned barrier) const { return pending_[barrier].written.none() && pending_[barrier].read.none(); }

    void wait(isa::Instruction& instr, bool drains) {
        uint32_t start = instr.opcode == Opcode::exit ? all_ready_ : 0;
        uint8_t& mask = instr.control.wait;
        if (instr.guard.reg != isa::pt) start = std::max(start, ready_[first_predicate + instr.guard.reg]);
        for_each_cell(instr, [&](unsigned cell, bool is_write) {
            if (!is_write) start = std::max(start, ready_[cell]);
            for (unsigned i = 0; i < isa::barrier_count; ++i)
                mask |= (pending_[i].written[cell] || (is_write && pending_[i].read[cell])) << i;
        });
        for (unsigned i = 0; i < isa::barrier_count; ++i) {
            mask |= (drains && !is_idle(i)) << i;
            if ((mask >> i & 1) == 0) continue;
            pending_[i] = {};
            start = std::max(start, raised_[i] + isa::barrier_latency);
        }
        if (previous_ != nullptr && start > now_) previous_->stall += start - std::exchange(now_, start);
    }

    // With none idle, it shares the latest of an instruction like itself, which will finish just before it.
    uint8_t choose_barrier(bool is_slow) const {
        const auto rank = [&](uint8_t i) {
            return std::tuple(is_idle(i), slow_[i] == is_slow, is_idle(i) ? 0 : raised_[i]);
        };
        uint8_t best = 0;
        for (uint8_t i = 1; i < read_barrier; ++i) best = rank(i) > rank(best) ? i : best;
        return best;
    }

    void issue(isa::Instruction& instr) {
        isa::Control& control = instr.control;
        Cells written, read;
        for_each_cell(instr, [&](unsigned cell, bool is_write) {
            if (is_variable(instr)) {
                (is_write ? written : read)[cell] = true;
            } else if (is_write) {
                const bool is_predicate = cell >= first_predicate && cell != flags_cell;
                ready_[cell] = now_ + (is_predicate ? isa::predicate_latency : isa::register_latency);
                all_ready_ = std::max(all_ready_, ready_[cell]);
            }
        });
        if (written.any()) {
            const bool is_slow =
                instr.opcode >= Opcode::tex || instr.opcode == Opcode::ldg || instr.opcode == Opcode::atom;
            control.write = choose_barrier(is_slow);
            pending_[control.write].written |= written;
            raised_[control.write] = now_;
            slow_[control.write] = is_slow;
        }
        if ((read &= ~written).any()) {
            control.read = read_barrier;
            pending_[read_barrier].read |= read;
            raised_[read_barrier] = now_;
        }
        now_ += control.stall;
        previous_ = &control;
    }

    Code& code_;
    Pending pending_;
    std::map<uint32_t, Pending> arrivals_;  // by the line that is jumped to
    uint32_t now_ = 0, all_ready_ = 0;
    std::array<uint32_t, flags_cell + 1> ready_{};
    std::array<uint32_t, isa::barrier_count> raised_{};
    std::array<bool, isa::barrier_count> slow_{};
    isa::Control* previous_ = nullptr;
};

}  // namespace

void set_controls(Code& code) { Controller(code).run(); }

}  // namespace tepui::nv50
