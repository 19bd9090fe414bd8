// An instruction, decoded once into what running it needs.
#pragma once

#include "sim/amd/shader/alu.h"
#include "sim/amd/shader/wave.h"

namespace tepui::sim::amd {

struct Step;
using Handler = void (*)(Wave& wave, const Step& step);

struct Step : hw::amd::Instruction {
    Step(const hw::amd::Instruction& instruction, uint64_t address);

    const hw::amd::OpcodeInfo& row;
    uint64_t address, end;
    Handler run = nullptr;
    Footprint footprint;
    uint16_t sgprs_needed = 0, vgprs_needed = 0;
    VectorOperation operation;
    // The steps that have followed this one: at `end`, and elsewhere.
    std::array<Step*, 2> successors{};
};

void run_scalar_alu(Wave& wave, const Step& step);
void run_program_control(Wave& wave, const Step& step);
Handler cross_lane_handler(hw::amd::Opcode opcode);  // null for what each lane does by itself
void run_vector_alu(Wave& wave, const Step& step);
void run_interpolation(Wave& wave, const Step& step);
void run_export(Wave& wave, const Step& step);
void run_lds(Wave& wave, const Step& step);
void run_scalar_memory(Wave& wave, const Step& step);
void run_buffer(Wave& wave, const Step& step);
void run_flat(Wave& wave, const Step& step);
void run_image(Wave& wave, const Step& step);

// Before the first instruction, and after each, which began with these lanes.
void trace_inputs(Wave& wave);
void trace_step(Wave& wave, const Step& step, uint64_t exec);

// DPP: fills `to` from other lanes of `from`, and narrows `lanes` to those that write a result. Returns the lanes of
// `to` that are undefined.
uint64_t permute(const hw::amd::Modifiers& mods, Wave& wave, hw::amd::Reg from, Lanes& to, uint64_t& lanes);

}  // namespace tepui::sim::amd
