// A warp's state, and one instruction's view of it.
#pragma once

#include <bit>

#include "sim/nvidia/shader/scoreboard.h"

namespace tepui::sim::nvidia {

constexpr LaneMask all_lanes = ~LaneMask{0};
constexpr uint32_t poison = 0x7fbadbad;  // what a register holds until it is written

template <class Visit>
void for_each_lane(LaneMask lanes, const Visit& visit) {
    for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

constexpr bool has_lane(LaneMask lanes, unsigned lane) { return (lanes >> lane & 1) != 0; }

constexpr LaneMask whole_quads(LaneMask lanes) {
    return ((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & 0x11111111) * 15;
}

struct Register {
    Lanes lanes;
    LaneMask defined;
};

struct Predicate {
    LaneMask lanes = 0, defined = 0;
};

// An entry of the warp's stack: lanes that go on at an address, once all that ran before them have stopped.
struct Token {
    enum class Kind : uint8_t { brk, cont, ret, sync, branch };

    Kind kind;
    uint32_t address;
    LaneMask lanes;
};

struct WarpState {
    std::array<Register, isa::rz + 1> registers;
    unsigned register_count = 0;
    std::array<Predicate, isa::pt + 1> predicates;
    LaneMask carry = 0, zero = 0, sign = 0, flags_defined = 0;
    std::vector<Register> local;  // by word

    Launch launch;
    uint32_t next = 0;  // address
    LaneMask active = 0, exited = 0, helpers = 0;
    std::array<LaneMask, 3> waiting{};  // for a token of each of the first kinds
    std::optional<LaneMask> before_quads;
    std::vector<Token> stack;
    std::array<uint32_t, warp_lanes> emitted{};
    bool at_barrier = false;
    uint32_t executed = 0;
    Scoreboard scoreboard;
};

// Reading an operand narrows `defined`, which a result then inherits.
class Execution {
public:
    Execution(Context& shared, WarpState& state, const Step& current)
        : context(shared), warp(state), step(current), lanes(warp.active & test(step.guard)) {}

    template <class T>
    T operator[](isa::Modifier<T> which) const {
        return step[which];
    }

    // Without the operand's modifiers. The result may be changed, and lasts until the next read of the same source.
    Lanes& read(unsigned source, unsigned word = 0);
    const Register& peek(unsigned source, unsigned word = 0) const {
        const isa::Operand& operand = step.src[source];
        return warp.registers[operand.reg == isa::rz ? isa::rz : operand.reg + word];
    }
    LaneMask test(const isa::Operand& operand) {
        const Predicate& predicate = warp.predicates[operand ? operand.reg : isa::pt];
        defined &= predicate.defined;
        return operand.negate ? ~predicate.lanes : predicate.lanes;
    }

    void write(const Lanes& values, unsigned word = 0, unsigned result = 0);
    void write_predicate(unsigned result, LaneMask value);

    // Writes function(lane) for each.
    template <class Function>
    void compute(const Function& function) {
        Lanes result;
        for (unsigned lane = 0; lane < warp_lanes; ++lane) result[lane] = std::bit_cast<uint32_t>(function(lane));
        write(result);
    }

    // Faults if what has been read so far depends on an unwritten register, in a lane that is no helper.
    void require_defined(const char* what) const;
    LaneMask storing_lanes() const { return lanes & ~warp.helpers; }

    Context& context;
    WarpState& warp;
    const Step& step;
    LaneMask defined = all_lanes;
    LaneMask lanes;  // in which it acts

private:
    std::array<Lanes, 4> sources_;
};

template <class Function>
LaneMask lanes_where(const Function& function) {
    LaneMask mask = 0;
    for (unsigned lane = 0; lane < warp_lanes; ++lane) mask |= static_cast<LaneMask>(function(lane)) << lane;
    return mask;
}

constexpr LaneMask apply(isa::Logic logic, LaneMask a, LaneMask b) {
    switch (logic) {
    case isa::Logic::bit_and: return a & b;
    case isa::Logic::bit_or: return a | b;
    case isa::Logic::bit_xor: return a ^ b;
    default: return b;
    }
}

// Ends the instructions that compare: `passed` meets the predicate in src[2], and goes to predicates or a register.
void finish_comparison(Execution& run, LaneMask passed);
// The first source where `first` has the lane, and else the second. What is not chosen need not be defined.
void finish_selection(Execution& run, LaneMask first);

uint64_t apply_atomic(isa::Modifiers modifiers, uint64_t old, uint64_t operand, uint64_t replacement);

// A file each.
void execute_float(Execution& run);
void execute_conversion(Execution& run);
void execute_integer(Execution& run);
void execute_lanes(Execution& run);
void execute_memory(Execution& run);
void execute_attribute(Execution& run);
void execute_texture(Execution& run);
void execute_surface(Execution& run);
void execute_flow(Execution& run);

}  // namespace tepui::sim::nvidia
