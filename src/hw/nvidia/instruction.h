// One machine instruction of Maxwell (SM50), as plain data. opcodes.inc says what its operands are, and encoding.h
// turns it into its 64 bits and back.
#pragma once

#include <array>
#include <string_view>

#include "hw/nvidia/modifiers.h"

namespace tepui::hw::nvidia {

enum class Opcode : uint8_t {
#define OP(name, timing) name,
#include "hw/nvidia/opcodes.inc"
#undef OP
};
constexpr unsigned opcode_count = static_cast<unsigned>(Opcode::ram) + 1;

enum class Timing : uint8_t { fixed, variable };

struct OpcodeInfo {
    std::string_view name;
    Timing timing;
};

inline constexpr OpcodeInfo opcode_table[] = {
#define OP(name, timing) {#name, Timing::timing},
#include "hw/nvidia/opcodes.inc"
#undef OP
};
constexpr const OpcodeInfo& info(Opcode opcode) { return opcode_table[static_cast<unsigned>(opcode)]; }
constexpr bool is_flow(Opcode opcode) { return opcode >= Opcode::bra; }
constexpr bool is_texture(Opcode opcode) { return opcode >= Opcode::tex && opcode <= Opcode::tld4s; }

constexpr uint8_t rz = 255;  // reads as zero
constexpr uint8_t pt = 7;    // reads as true

enum class Special : uint8_t {
    lane = 0x00,
    primitive_type = 0x10,  // bits 8 to 15 count its vertices
    invocation = 0x11,
    y_direction = 0x12,
    helper = 0x13,
    invocation_info = 0x1d,  // byte 0 times byte 2 is where the primitive's vertices start, for isberd
    thread = 0x20,           // x in bits 0 to 15, y in 16 to 25, z in 26 to 31
    thread_x,
    thread_y,
    thread_z,
    workgroup_x = 0x25,
    workgroup_y,
    workgroup_z,
    lanes_equal = 0x38,
    lanes_less,
    lanes_less_equal,
    lanes_greater,
    lanes_greater_equal,
    clock_low = 0x50,
    clock_high,
};

enum class File : uint8_t {
    none,  // where a form has a register, RZ or PT
    gpr,
    predicate,
    immediate,
    constant,  // c[bank][reg + value]; only ldc has the register
    address,   // [reg + value]
    special,
    target,  // `value` is bytes from the next word
};

struct Operand {
    File file = File::none;
    uint8_t reg = rz;
    uint8_t bank = 0;
    uint8_t select = 0;   // the first byte of the half or byte that is read
    bool negate = false;  // for bits and predicates, the complement
    bool absolute = false;
    uint32_t value = 0;

    explicit operator bool() const { return file != File::none; }
    bool operator==(const Operand&) const = default;
};

constexpr Operand gpr(unsigned reg) { return {.file = File::gpr, .reg = static_cast<uint8_t>(reg)}; }
constexpr Operand predicate(unsigned reg, bool negate = false) {
    return {.file = File::predicate, .reg = static_cast<uint8_t>(reg), .negate = negate};
}
constexpr Operand immediate(uint32_t value) { return {.file = File::immediate, .value = value}; }
constexpr Operand constant(unsigned bank, uint32_t offset) {
    return {.file = File::constant, .bank = static_cast<uint8_t>(bank), .value = offset};
}
constexpr Operand address(unsigned reg, uint32_t offset = 0) {
    return {.file = File::address, .reg = static_cast<uint8_t>(reg), .value = offset};
}

// The cycles from the issue of a `fixed` instruction to that of one which reads its result.
constexpr unsigned register_latency = 6;
constexpr unsigned predicate_latency = 13;
constexpr unsigned barrier_latency = 2;  // from setting a barrier to waiting for it
constexpr unsigned barrier_count = 6;
constexpr uint8_t no_barrier = 7;

// An instruction's 21 bits of the control word that it shares with two others.
struct Control {
    uint8_t stall = 15;  // cycles to the next instruction
    bool yield = false;
    uint8_t write = no_barrier;  // released when the results have been written
    uint8_t read = no_barrier;   // and when the sources have been read
    uint8_t wait = 0;            // a mask of the barriers to wait for, before issue
    uint8_t reuse = 0;           // a mask of the operands to keep for the next instruction

    constexpr uint64_t pack() const { return stall | yield << 4 | write << 5 | read << 8 | wait << 11 | reuse << 17; }
    static constexpr Control unpack(uint64_t bits) {
        const auto take = [&](unsigned low, unsigned width) {
            return static_cast<uint8_t>(bits >> low & ((1U << width) - 1));
        };
        return {take(0, 4), take(4, 1) != 0, take(5, 3), take(8, 3), take(11, 6), take(17, 4)};
    }
    bool operator==(const Control&) const = default;
};

struct Instruction {
    Opcode opcode = Opcode::nop;
    Modifiers modifiers;
    std::array<Operand, 2> dst;
    std::array<Operand, 4> src;
    Operand guard = predicate(pt);
    Control control;

    template <class T>
    T operator[](Modifier<T> which) const {
        return modifiers[which];
    }

    // Results and sources in one numbering.
    static constexpr unsigned slots = 6, first_source = 2;
    Operand& slot(unsigned i) { return i < first_source ? dst[i] : src[i - first_source]; }
    const Operand& slot(unsigned i) const { return i < first_source ? dst[i] : src[i - first_source]; }

    bool operator==(const Instruction&) const = default;
};

// Code is groups of four words: a control word, then three instructions. Addresses are in bytes.
constexpr uint32_t group_bytes = 32;
constexpr uint32_t address_of(uint32_t index) { return index / 3 * group_bytes + 8 + index % 3 * 8; }

}  // namespace tepui::hw::nvidia
