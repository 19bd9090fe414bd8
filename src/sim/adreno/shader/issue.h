// One instruction on its way through one wave: its operands, with every check that reading and writing them implies.
//
// The timing rules are those that Mesa's ir3_legalize.c and ir3_delay.c keep to on the a630.
#pragma once

#include <string_view>
#include <utility>

#include "hw/adreno/instruction.h"
#include "sim/adreno/shader/wave_state.h"
#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {

// How the program learns that an instruction has completed.
enum class Completion : uint8_t {
    slots,         // an ALU's result is there after its delay slots, and its sources are read at once
    ss,            // the result is there, and the sources are free, after (ss)
    sy,            // the result is there after (sy); the sources are free after either flag
    local_atomic,  // the result is there after (ss); the sources are free after either flag
};

class Issue {
public:
    Issue(Stage& on_stage, WaveState& in_wave, const hw::adreno::Instruction& what)
        : stage(on_stage), wave(in_wave), instruction(what), lanes(in_wave.active & in_wave.predicated) {}

    Stage& stage;
    WaveState& wave;
    const hw::adreno::Instruction& instruction;
    LaneMask lanes;  // that execute it

    LaneMask storing_lanes() const { return lanes & ~wave.helpers; }

    // Starts a result, which is defined where all that is read from now on is.
    void begin(Completion completion = Completion::slots);

    // The result lies in `scratch` or in the register itself. Half values are in the low 16 bits.
    // `late`: the slots after its issue at which the instruction reads it.
    const Lanes& read(Register reg, Lanes& scratch, unsigned late = 0);
    // Any file. A constant is its whole word, even if it is named as a half.
    const Lanes& read(const hw::adreno::Operand& operand, unsigned component, Lanes& scratch, unsigned late = 0);
    Lanes read(const hw::adreno::Operand& operand, unsigned component = 0);
    uint32_t read_uniform(const hw::adreno::Operand& operand, std::string_view what);

    void write(Register reg, const Lanes& values, unsigned late = 0);
    void write(const hw::adreno::Operand& operand, unsigned component, const Lanes& values, unsigned late = 0);
    void write_constants(uint32_t first, std::span<const uint32_t> words);

    // Ends an instruction that fetches its sources late.
    void hold_sources();

    LaneMask defined() const { return defined_; }
    void set_defined(LaneMask lanes) { defined_ = lanes; }
    void require_defined(LaneMask where, std::string_view what) const;

private:
    [[noreturn]] void report_busy(Register reg, const Cell& cell, LaneMask where) const;
    bool is_scalar() const;
    bool waits_by_itself(const Cell& cell) const { return cell.by_scalar_alu && is_scalar(); }
    RegisterFile::Place place(Register reg) const;
    void check_read(Register reg, RegisterFile::Place place, LaneMask where, unsigned late);
    void store(Register reg, RegisterFile::Place place, LaneMask where, const Lanes& values, unsigned late);
    uint32_t constant(int index);
    const Lanes& read_relative(const hw::adreno::Operand& operand, int base, Lanes& scratch, unsigned late);
    template <class Visit>
    void for_each_address(Visit visit);

    Completion completion_ = Completion::slots;
    LaneMask defined_ = ~LaneMask{0};
    std::optional<Origin> origin_;
    std::array<RegisterFile::Place, 24> sources_;
    unsigned source_count_ = 0;
};

// "fragment shader, instruction 3 at 0x1018, `rcp r0.x, r0.y`"
std::string describe_instruction(const Stage& stage, uint32_t index);
std::string name_of(Register reg);

// The units. Each runs an instruction of its categories, repeats included.
void run_move(Issue& issue);
void run_alu(Issue& issue);
void run_texture(Issue& issue);
void run_memory(Issue& issue);
void run_prefetches(Stage& stage, WaveState& wave);

// Runs until the wave ends or has passed a barrier. A fault is given the name and address of its instruction.
void run_wave(Stage& stage, WaveState& wave);

}  // namespace tepui::sim::adreno
