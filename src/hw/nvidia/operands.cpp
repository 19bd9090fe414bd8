// The order of texture arguments is that of Mesa's nv50_ir_lowering_nvc0.cpp and nv50_ir_ra.cpp.
#include "hw/nvidia/operands.h"

#include <algorithm>
#include <bit>

namespace tepui::hw::nvidia {
namespace {

using Counts = std::array<uint8_t, Instruction::slots>;
constexpr unsigned d = 0, e = 1, a = 2, b = 3, c = 4;

uint8_t registers_of(Type type) { return static_cast<uint8_t>((bytes_of(type) + 3) / 4); }
uint8_t channels_of(const Instruction& instruction) {
    return static_cast<uint8_t>(std::popcount(instruction[mod::mask]));
}

void count_texture(const Instruction& instruction, Counts& counts) {
    const TextureLayout layout = texture_layout(instruction);
    const uint8_t results = channels_of(instruction);
    counts[d] = instruction.opcode >= Opcode::texs ? std::min<uint8_t>(results, 2) : results;
    counts[e] = results - counts[d];
    counts[a] = layout.in_first;
    counts[b] = layout.count - layout.in_first;
}

void count_surface(const Instruction& instruction, Counts& counts) {
    const Dimension dimension = instruction[mod::dimension];
    const bool is_atomic = instruction.opcode == Opcode::suatom;
    counts[a] = static_cast<uint8_t>(axes_of(dimension) + is_array(dimension));
    counts[d] = counts[b] =
        instruction[mod::raw] || is_atomic ? registers_of(instruction[mod::type]) : channels_of(instruction);
    if (is_atomic && instruction[mod::atomic] == Atomic::compare_and_swap) counts[b] *= 2;
}

}  // namespace

TextureLayout texture_layout(const Instruction& instruction) {
    using enum Argument;
    TextureLayout layout;
    const auto add = [&](Argument argument, bool present = true) {
        if (present) layout.arguments[layout.count++] = argument;
    };
    const Opcode opcode = instruction.opcode;
    const Dimension dimension = instruction[mod::dimension];
    const unsigned axes = axes_of(dimension);
    const bool bindless = instruction[mod::bindless], has_offsets = instruction[mod::offsets] != Offsets::none;
    const bool handle_first = opcode == Opcode::txd || opcode == Opcode::txq;

    add(handle, bindless && handle_first);
    if (opcode == Opcode::txq) {
        add(level);
        layout.in_first = layout.count;
        return layout;
    }
    add(layer, is_array(dimension) && opcode != Opcode::txd);
    add(x);
    add(y, axes > 1);
    add(z, axes > 2);
    if (opcode == Opcode::txd) {
        add(layer, (is_array(dimension) || has_offsets) && layout.count < 4);
        layout.in_first = layout.count;
        for (const Argument derivative : {dx_dx, dx_dy, dy_dx, dy_dy}) add(derivative, axes > 1 || derivative < dy_dx);
        return layout;
    }
    layout.in_first = layout.count;
    add(handle, bindless);
    add(level, instruction[mod::level] >= Level::bias);
    add(offsets, has_offsets);
    add(more_offsets, instruction[mod::offsets] == Offsets::four);
    add(reference, instruction[mod::shadow]);
    add(sample, instruction[mod::multisample]);
    if (opcode >= Opcode::texs)
        layout.in_first = layout.count <= 2 || (opcode == Opcode::tlds && is_array(dimension)) ? 1 : 2;
    return layout;
}

Counts register_counts(const Instruction& instruction) {
    using enum Opcode;
    Counts counts{1, 1, 1, 1, 1, 1};
    const Opcode opcode = instruction.opcode;
    if (is_texture(opcode)) {
        count_texture(instruction, counts);
    } else if (opcode >= suld && opcode <= suatom) {
        count_surface(instruction, counts);
    } else if (opcode >= dadd && opcode <= dsetp) {
        counts[a] = counts[b] = counts[c] = 2;
        counts[d] = opcode == dset ? 1 : 2;
    } else if (opcode >= f2f && opcode <= i2i) {
        counts[d] = registers_of(instruction[mod::type]);
        counts[a] = registers_of(instruction[mod::source_type]);
    } else if (opcode >= ldc && opcode <= cctl) {
        counts[d] = counts[b] = counts[c] = registers_of(instruction[mod::type]);
        counts[a] = instruction[mod::wide_address] ? 2 : 1;
    } else if (opcode == ald || opcode == ast) {
        counts[opcode == ald ? d : b] = registers_of(instruction[mod::type]);
    }
    for (unsigned i = 0; i < Instruction::slots; ++i) {
        const Operand& operand = instruction.slot(i);
        const bool has_register =
            operand.file == File::gpr || operand.file == File::address || operand.file == File::constant;
        if (!has_register || operand.reg == rz) counts[i] = 0;
    }
    return counts;
}

}  // namespace tepui::hw::nvidia
