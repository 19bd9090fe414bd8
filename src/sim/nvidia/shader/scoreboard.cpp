#include "sim/nvidia/shader/scoreboard.h"

#include <algorithm>
#include <bit>

#include "sim/node/fault.h"

namespace tepui::sim::nvidia {
namespace {

constexpr uint8_t bit_of(uint8_t barrier) { return barrier < isa::barrier_count ? 1 << barrier : 0; }

}  // namespace

void Scoreboard::reset(unsigned registers) {
    cycle_ = 0;
    std::fill_n(cells_.begin(), std::min(registers, first_predicate), Cell{});
    std::fill(cells_.begin() + first_predicate, cells_.end(), Cell{});
    armed_ = {};
    pending_.clear();
}

// visit(cell, is_write)
template <class Visit>
void Scoreboard::for_each_cell(const Step& step, const Visit& visit) {
    for (unsigned i = 0; i < Step::slots; ++i) {
        const isa::Operand& operand = step.slot(i);
        for (unsigned k = 0; k < step.counts[i]; ++k) visit(operand.reg + k, i < Step::first_source);
        if (operand.file == isa::File::predicate && operand.reg != isa::pt)
            visit(first_predicate + operand.reg, i < Step::first_source);
    }
    if (isa::reads_flags(step)) visit(flags, false);
    if (isa::writes_flags(step)) visit(flags, true);
}

std::string Scoreboard::name(unsigned cell) {
    if (cell == flags) return "CC";
    return cell < first_predicate ? fmt::format("R{}", cell) : fmt::format("P{}", cell - first_predicate);
}

void Scoreboard::retire(unsigned barriers, bool all) {
    std::erase_if(pending_, [&](const Pending& access) {
        const bool done = all || (access.barriers & barriers) != 0;
        cells_[access.cell].pending -= done;
        return done;
    });
}

void Scoreboard::wait(unsigned barriers) {
    for (unsigned left = barriers; left != 0; left &= left - 1) {
        const unsigned barrier = std::countr_zero(left);
        if (cycle_ < armed_[barrier])
            fault("it waits for barrier {} before that is set: the instruction that sets it must stall for {}", barrier,
                  isa::barrier_latency);
    }
    retire(barriers, false);
}

void Scoreboard::check_pending(unsigned cell, bool is_write, LaneMask lanes) const {
    for (const Pending& access : pending_) {
        if (access.cell != cell || !(access.is_write || is_write) || (access.lanes & lanes) == 0) continue;
        fault("it {} {}, which the instruction at {:#x} may still be {}: {}", is_write ? "writes" : "reads", name(cell),
              access.address, access.is_write ? "writing" : "reading",
              access.barriers == 0
                  ? "that sets no barrier"
                  : fmt::format("nothing has waited for barrier {}", std::countr_zero(access.barriers)));
    }
}

void Scoreboard::add_pending(const Pending& access) {
    // A loop that never waits must not make the list grow.
    if (cells_[access.cell].pending != 0) {
        for (Pending& earlier : pending_) {
            if (earlier.cell != access.cell || earlier.address != access.address || earlier.is_write != access.is_write)
                continue;
            earlier.lanes |= access.lanes;
            return;
        }
    }
    pending_.push_back(access);
    ++cells_[access.cell].pending;
}

void Scoreboard::issue(const Step& step, LaneMask lanes) {
    const isa::Control& control = step.control;
    if (control.wait != 0) wait(control.wait);

    const auto check = [&](unsigned cell, bool is_write, LaneMask in) {
        const Cell& state = cells_[cell];
        if (!is_write && cycle_ < state.ready)
            fault("it reads {} {} cycles before that is written: the stall counts are too low", name(cell),
                  state.ready - cycle_);
        if (state.pending != 0) check_pending(cell, is_write, in);
    };
    if (step.guard.reg != isa::pt) check(first_predicate + step.guard.reg, false, ~LaneMask{0});
    for_each_cell(step, [&](unsigned cell, bool is_write) { check(cell, is_write, lanes); });

    if (isa::info(step.opcode).timing == isa::Timing::fixed) {
        for_each_cell(step, [&](unsigned cell, bool is_write) {
            const bool is_predicate = cell >= first_predicate && cell != flags;
            if (is_write) cells_[cell].ready = cycle_ + (is_predicate ? isa::predicate_latency : isa::register_latency);
        });
    } else if (lanes != 0) {
        for_each_cell(step, [&](unsigned cell, bool is_write) {
            const uint8_t barriers = bit_of(control.write) | (is_write ? 0 : bit_of(control.read));
            add_pending({static_cast<uint16_t>(cell), barriers, is_write, lanes, step.address});
        });
    }
    for (const uint8_t barrier : {control.read, control.write})
        if (barrier != isa::no_barrier) armed_[barrier] = cycle_ + isa::barrier_latency;

    cycle_ += control.stall;
    // The control 0x7e0 lets everything complete. Mesa's library of doubles has no other, nor has NV50_PROG_SCHED=0.
    if (control == isa::Control{.stall = 0}) {
        cycle_ += isa::predicate_latency;
        retire(0, true);
    }
}

}  // namespace tepui::sim::nvidia
