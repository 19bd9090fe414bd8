// Maxwell has no interlocks: the control words must keep every instruction behind what it depends on. The executor
// completes each instruction at once, and this checks that the control words would have made silicon do the same.
#pragma once

#include "sim/nvidia/shader/context.h"

namespace tepui::sim::nvidia {

class Scoreboard {
public:
    void reset(unsigned registers);
    // Faults if the instruction could meet a register too early, in the lanes where it acts.
    void issue(const Step& step, LaneMask lanes);
    uint32_t cycle() const { return cycle_; }

private:
    // Predicates follow the registers, and the flags come last.
    static constexpr unsigned first_predicate = 256, flags = first_predicate + isa::pt;

    // An access by an instruction of variable latency, which has completed once one of `barriers` has been waited for.
    struct Pending {
        uint16_t cell;
        uint8_t barriers;
        bool is_write;
        LaneMask lanes;
        uint32_t address;
    };

    struct Cell {
        uint32_t ready = 0;  // the cycle
        uint32_t pending = 0;
    };

    template <class Visit>
    static void for_each_cell(const Step& step, const Visit& visit);
    static std::string name(unsigned cell);
    void wait(unsigned barriers);
    void retire(unsigned barriers, bool all);
    void check_pending(unsigned cell, bool is_write, LaneMask lanes) const;
    void add_pending(const Pending& access);

    uint32_t cycle_ = 0;
    std::array<Cell, flags + 1> cells_{};
    std::array<uint32_t, isa::barrier_count> armed_{};  // the cycle from which a wait sees each barrier
    std::vector<Pending> pending_;
};

}  // namespace tepui::sim::nvidia
