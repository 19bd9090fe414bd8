// The vector ALU in two layers. A kernel is an opcode's arithmetic on plain lanes. A VectorOperation is what surrounds
// it in one instruction: which part of which register each source is, signs, denormals, and where the result goes.
// Halves reach a kernel as floats and packed operations run it twice, so v_add_f32, v_add_f16 and v_pk_add_f16 share
// one.
#pragma once

#include <array>

#include "hw/amd/instruction.h"
#include "sim/amd/shader/compute_unit.h"

namespace tepui::sim::amd {

struct Alu {
    // A source's words; `high` of 64-bit ones only. A mask is lanes of all ones or all zeros.
    std::array<const uint32_t*, 3> low, high;
    uint64_t active;   // a kernel may compute other lanes too
    bool clamp;        // for integers
    bool wants_flags;  // the instruction has a carry
    uint8_t relation;  // of a comparison: accept less, equal, greater and unordered, from bit 0 on
    alignas(64) Lanes result, result_high, flags;
};

using Kernel = void (*)(Alu& alu);

// Null for the opcodes of the other, and for those that are not simulated.
Kernel float_kernel(hw::amd::Opcode opcode);
Kernel integer_kernel(hw::amd::Opcode opcode);

struct VectorOperation {
    VectorOperation() = default;
    explicit VectorOperation(const hw::amd::Instruction& instruction);

    struct Source {
        hw::amd::Reg reg = hw::amd::reg::none;
        hw::amd::Type type = hw::amd::Type::none;
        hw::amd::SdwaSelect select = hw::amd::SdwaSelect::dword;
        bool sext = false, neg = false, abs = false;
        bool as_bits = false;  // a half that is not made a float
    };
    using Sources = std::array<Source, 3>;

    Kernel kernel = nullptr;
    Sources sources, high_sources;  // the second, of a packed operation's second run
    unsigned count = 0;
    hw::amd::Type type = hw::amd::Type::none;  // of the kernel's result
    hw::amd::SdwaSelect place = hw::amd::SdwaSelect::dword;
    hw::amd::Unused rest = hw::amd::Unused::pad;
    bool packed = false;
    bool always_flushes = false;
    bool merges = false;  // it assembles its result from parts of the sources, which need not all be defined
};

}  // namespace tepui::sim::amd
