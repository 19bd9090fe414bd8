// The local data share. Each dword remembers whether it is defined, as a register does. Past the workgroup's allocation
// silicon drops stores and reads zero; here such a read is undefined, so that too small an allocation shows.
#include <algorithm>

#include "sim/amd/shader/transfer.h"
#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

uint8_t* find(Workgroup& group, uint32_t address, unsigned bytes) {
    return range_fits(address, bytes, group.lds.size()) ? &group.lds[address] : nullptr;
}

// Where a dword of the data is, from the lane's address.
uint32_t offset_of(const Step& step, unsigned dword, unsigned dwords) {
    using enum Opcode;
    if (!step.row.has(property::paired)) return step.mods.offset + 4 * dword;
    const bool strided = step.opcode == ds_read2st64_b32 || step.opcode == ds_read2st64_b64 ||
                         step.opcode == ds_write2st64_b32 || step.opcode == ds_write2st64_b64;
    const unsigned element = dwords / 2, index = step.mods.offset >> dword / element * 8 & 255;
    return 4 * (index * element * (strided ? 64 : 1) + dword % element);
}

void load(Wave& wave, const Step& step) {
    const unsigned dwords = dwords_of(step.row.dst[0]), bytes = unit_bytes(step.row);
    const Lanes addresses = wave.lanes(step.src[0]);
    const uint64_t undefined_address = wave.undefined(step.src[0]);
    for (unsigned dword = 0; dword < dwords; ++dword) {
        const uint32_t offset = offset_of(step, dword, dwords);
        uint64_t undefined = undefined_address;
        for (const unsigned lane : SetBits(wave.exec())) {
            const uint32_t address = addresses[lane] + offset;
            const uint8_t* memory = find(wave.group, address, bytes);
            load_unit(step.row, memory, wave.lanes(step.dst[0] + dword)[lane]);
            if (!memory || !wave.group.lds_defined[address / 4]) undefined |= lane_bit(lane);
        }
        if (step.row.has(property::d16)) undefined &= wave.undefined(step.dst[0]);
        wave.mark_written(step.dst[0] + dword, 1, wave.exec(), undefined);
    }
}

void store(Wave& wave, const Step& step) {
    const unsigned first = dwords_of(step.row.src[1]), dwords = first + dwords_of(step.row.src[2]);
    const unsigned bytes = unit_bytes(step.row);
    for (unsigned dword = 0; dword < dwords; ++dword) {
        const Reg data = dword < first ? step.src[1] + dword : step.src[2] + dword - first;
        const uint32_t offset = offset_of(step, dword, dwords);
        for (const unsigned lane : SetBits(wave.exec())) {
            const uint32_t address = wave.lanes(step.src[0])[lane] + offset;
            uint8_t* memory = find(wave.group, address, bytes);
            if (!memory) continue;
            store_unit(step.row, wave.lanes(data)[lane], memory);
            const bool defined = !(wave.undefined(data) >> lane & 1);
            if (defined || bytes == 4)
                wave.group.lds_defined[address / 4] = wave.group.lds_defined[(address + bytes - 1) / 4] = defined;
        }
    }
}

// The forms that return a value and those of 64 bits are 32 and 64 opcodes on.
Atomic atomic_of(const OpcodeInfo& row) {
    using enum Atomic;
    // clang-format off
    constexpr Atomic atomics[] = {
        add, subtract, reversed_subtract, increment, decrement, signed_min, signed_max, unsigned_min, unsigned_max,
        bit_and, bit_or, bit_xor, mask_or, swap, swap, swap, compare_swap, float_compare_swap, float_min, float_max,
        swap, float_add};
    // clang-format on
    if (row.number >= 128) fault("the instruction is not simulated");
    return atomics[row.number % 32];
}

void update(Wave& wave, const Step& step) {
    const Atomic atomic = atomic_of(step.row);
    const unsigned dwords = dwords_of(step.row.src[1]);
    // Unlike the atomics of memory, these have the expected value first.
    const bool compares = atomic == Atomic::compare_swap || atomic == Atomic::float_compare_swap;
    const Reg data = step.src[compares ? 2 : 1], second = step.src[2] == reg::none ? data : step.src[compares ? 1 : 2];
    const uint64_t undefined_data = wave.undefined_in(data, dwords) | wave.undefined_in(second, dwords);
    uint64_t undefined = 0;
    for (const unsigned lane : SetBits(wave.exec())) {
        const uint32_t address = wave.lanes(step.src[0])[lane] + step.mods.offset;
        uint8_t* memory = find(wave.group, address, 4 * dwords);
        const uint64_t old = apply_atomic(atomic, memory, dwords, read_lane(wave, data, dwords, lane),
                                          read_lane(wave, second, dwords, lane));
        if (step.dst[0] != reg::none) write_lane(wave, step.dst[0], dwords, lane, old);
        const bool was_defined = memory && wave.group.lds_defined[address / 4];
        const bool is_defined = (was_defined || atomic == Atomic::swap) && !(undefined_data >> lane & 1);
        if (!was_defined) undefined |= lane_bit(lane);
        if (memory) std::fill_n(&wave.group.lds_defined[address / 4], dwords, is_defined);
    }
    if (step.dst[0] != reg::none) wave.mark_written(step.dst[0], dwords, wave.exec(), undefined);
}

}  // namespace

void run_lds(Wave& wave, const Step& step) {
    if (step.row.has(property::load)) return load(wave, step);
    if (step.src[0] != reg::none) wave.require_lanes(step.src[0], 1, wave.exec(), "the address");
    step.row.has(property::store) ? store(wave, step) : update(wave, step);
}

}  // namespace tepui::sim::amd
