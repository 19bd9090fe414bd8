// What LDS, buffers, flat memory and images have in common: how a lane's registers meet the bytes in memory.
#pragma once

#include "sim/amd/data_format.h"
#include "sim/amd/shader/step.h"

namespace tepui::sim::amd {

MemoryAccess access_of(const Step& step);

// What an unformatted instruction moves at a time: a byte, a half or a dword.
unsigned unit_bytes(const hw::amd::OpcodeInfo& row);
// Null reads as zero.
void load_unit(const hw::amd::OpcodeInfo& row, const uint8_t* memory, uint32_t& reg);
void store_unit(const hw::amd::OpcodeInfo& row, uint32_t reg, uint8_t* memory);

// One dword or two.
uint64_t read_lane(Wave& wave, hw::amd::Reg first, unsigned dwords, unsigned lane);
void write_lane(Wave& wave, hw::amd::Reg first, unsigned dwords, unsigned lane, uint64_t value);

// clang-format off
enum class Atomic : uint8_t {
    // In the order of the opcodes for buffers, images and flat memory.
    swap, compare_swap, add, subtract, signed_min, unsigned_min, signed_max, unsigned_max, bit_and, bit_or, bit_xor,
    increment, decrement,
    // LDS alone
    reversed_subtract, mask_or, float_compare_swap, float_min, float_max, float_add
};
// clang-format on

// `second` is what a comparison expects, or the bits that mask_or sets. Returns what memory held.
uint64_t apply_atomic(Atomic atomic, uint8_t* memory, unsigned dwords, uint64_t data, uint64_t second);
// One lane of a buffer, image or flat atomic. Null memory is left alone, and returns zero.
void run_memory_atomic(Wave& wave, const Step& step, unsigned dwords, unsigned lane, uint8_t* memory);

// A descriptor's dst_sel.
struct Swizzle {
    Components to_registers(const Components& texel, bool integer) const;
    // The inverse. A component that no channel selects is zero.
    Components to_memory(const Components& channels) const;
    // The mask of channels that go to the first `components` of memory.
    unsigned channels_stored(unsigned components) const;

    std::array<hw::amd::Select, 4> selects;
};

// The data registers of a formatted instruction. With d16, two values share one.
class FormattedData {
public:
    FormattedData(Wave& wave, const Step& step, unsigned channel_mask, hw::amd::NumberFormat number);

    void write(unsigned lane, const Components& channels) const;
    // Channels that the instruction lacks are zero.
    Components read(unsigned lane) const;
    void require_defined(unsigned channel_mask) const;

private:
    Wave& wave_;
    hw::amd::Reg first_;
    unsigned mask_, first_half_;
    hw::amd::NumberFormat number_;
    bool d16_;
};

}  // namespace tepui::sim::amd
