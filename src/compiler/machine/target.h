// What the shared passes know of a GPU: its registers, its opcodes and their timing.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace tepui::machine {

struct Instr;

// A register, as its offset in bytes into its file: v3 is 12, and its high half is 14.
using Reg = uint16_t;
constexpr Reg no_reg = 0xffff;

// A register file. The allocator hands out the bytes below a limit that each call gives. The rest are special (vcc,
// m0, scc): a value gets there only by being fixed there or wishing to be, and still counts toward pressure.
struct File {
    std::string_view name;  // of its registers, which text numbers in dwords: v3, and v3.2 two bytes on
    uint16_t bytes = 0;     // special registers included
    uint16_t first_special = bytes;
    uint8_t widest_move = 4;  // one `move` copies up to this many bytes, aligned to their number
    Reg temporary = no_reg;   // a dword kept free to break cycles of copies. Without it, `swap` does.
    // Hands registers out in turn, not lowest first, so that fewer false dependencies hinder schedule_allocated().
    bool round_robin = false;
};

constexpr unsigned max_files = 4;

// A way to use a file. Kinds of one file alias, as Adreno's half and full registers do.
struct Kind {
    std::string_view name;  // text gives a type as this and a size: v2 in dwords, v2b in bytes
    uint8_t file = 0;
    bool linear = false;  // the same for all kinds of a file
    // A value is aligned to its size, rounded up to a power of two and clamped to these: 4 and 16 for SGPRs.
    uint8_t min_alignment = 4, max_alignment = 4;
    // Instructions differ in how they can reach a part of a dword, and Target::access says. Pressure counts whole
    // dwords.
    bool sub_dword = false;
    uint16_t reach = 0xffff;  // the bytes of the file that it can address
};

struct Type {
    uint8_t kind = 0;
    uint8_t bytes = 0;

    bool operator==(const Type&) const = default;
};

// Bytes of each file.
struct Pressure {
    std::array<int, max_files> bytes{};

    int& operator[](unsigned file) { return bytes[file]; }
    int operator[](unsigned file) const { return bytes[file]; }
    bool operator==(const Pressure&) const = default;
    Pressure& operator+=(const Pressure& other) {
        for (unsigned file = 0; file < max_files; ++file) bytes[file] += other[file];
        return *this;
    }
    Pressure& operator-=(const Pressure& other) {
        for (unsigned file = 0; file < max_files; ++file) bytes[file] -= other[file];
        return *this;
    }
    friend Pressure operator+(Pressure a, const Pressure& b) { return a += b; }
    friend Pressure operator-(Pressure a, const Pressure& b) { return a -= b; }
    void raise_to(const Pressure& other) {
        for (unsigned file = 0; file < max_files; ++file) bytes[file] = std::max(bytes[file], other[file]);
    }
    bool exceeds(const Pressure& limit) const {
        bool over = false;
        for (unsigned file = 0; file < max_files; ++file) over |= bytes[file] > limit[file];
        return over;
    }
};

// Named bits of an instruction (128, and no field crosses bit 64), of an operand or result (16), or of a block (32).
// Text shows those that are not zero, so the fields of one list do not overlap.
struct Field {
    std::string_view name;
    uint8_t shift = 0, bits = 1;

    constexpr uint64_t mask() const { return ((uint64_t{1} << bits) - 1) << shift % 64; }
    constexpr uint32_t get(uint64_t word) const { return static_cast<uint32_t>((word & mask()) >> shift % 64); }
    constexpr uint64_t with(uint64_t word, uint32_t to) const {
        return (word & ~mask()) | (uint64_t{to} << shift % 64 & mask());
    }
};

using Opcode = uint16_t;

// Opcodes that every target has. Its own count on from pseudo::count.
namespace pseudo {
enum : Opcode {
    phi,
    start,          // the first instruction, whose results are what the hardware loads, fixed or not
    parallel_copy,  // result i is operand i, which may be of another file, a constant or external
    collect,        // the operands side by side, as one vector. Undefined ones cost nothing.
    split,          // the reverse. It is free where the vector dies, and so is an unused result.
    logical_start,
    logical_end,
    spill,   // value, constant offset in bytes into the file's spill area
    reload,  // constant offset
    move,    // from lower_copies(), between physical registers: one operand, one result
    swap,    // likewise; its two results are the registers to exchange, and its operands the same two
    count,
};
}  // namespace pseudo

namespace property {
enum : uint16_t {
    side_effects = 1 << 0,  // never dead or shared, and in order with others that have them
    terminator = 1 << 1,    // ends a block. It defines no value, and reads none if the block has one successor.
    fence = 1 << 2,         // never dead or shared, and nothing is moved across it
    masked = 1 << 3,        // reads Target::lane_mask without saying so
    convergent = 1 << 4,    // its result depends on which lanes are active: shared only within a block, between fences
    commutative = 1 << 5,   // in its first two operands
    // Cheap enough to run again rather than be spilled, if it has one result and no operand in a register.
    rematerializable = 1 << 6,
    // The wait for its result is the hardware's, and does not count toward the delay slots of other instructions.
    interlocked = 1 << 7,
    first_of_target = 1 << 8,  // this bit and those above are the target's
};
}  // namespace property

constexpr unsigned max_wait_flags = 2;

struct OpInfo {
    std::string_view name;
    uint16_t properties = 0;
    uint8_t reads = 0, writes = 0;  // what Instr's start as
    uint16_t latency = 1;           // from its issue to that of an instruction that reads its result
    uint8_t issue = 1;              // from its issue to the next
    // If not 0, the first read of a result waits for all that have this flag and are under way, as with Adreno's (sy).
    uint8_t wait_flag = 0;
};

// How an instruction reaches a part of a dword.
struct Access {
    uint8_t alignment = 4;
    uint8_t bytes = 0;  // for a result, how many bytes are overwritten, if that is more than its size
};

struct NamedReg {
    std::string_view name;
    uint8_t file = 0;
    Reg reg = no_reg;
};

struct Target {
    std::span<const File> files;
    std::span<const Kind> kinds;
    std::span<const OpInfo> ops;  // from pseudo::count
    std::span<const Field> fields, modifiers, block_flags;
    std::span<const std::string_view> memory_classes;
    std::span<const NamedReg> named_regs;
    NamedReg lane_mask;  // exec, where instructions write it as a physical register

    // For an operand or result of a sub_dword kind that is not whole dwords, in one of the target's instructions.
    // Without the hook, all start at a dword's first byte and a result overwrites the rest.
    Access (*access)(const Instr& instr, bool is_def, unsigned index) = nullptr;
    // Replaces OpInfo::latency, for a result that `consumer` reads as that operand.
    unsigned (*latency)(const Instr& producer, const Instr& consumer, unsigned operand) = nullptr;
    // For how long a wait the scheduler would rather spend one delay slot. By default, for none.
    uint16_t wait_per_slot = 0xffff;

    const OpInfo& info(Opcode op) const { return op < pseudo::count ? pseudo_ops[op] : ops[op - pseudo::count]; }
    unsigned alignment(Type type) const;
    int footprint(Type type) const;  // what a value adds to pressure

    static const OpInfo pseudo_ops[pseudo::count];
};

}  // namespace tepui::machine
