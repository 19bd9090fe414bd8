#include "sim/amd/shader/transfer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "sim/amd/shader/bit_operations.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

template <class T, class Float>
T combine(Atomic atomic, T old, T data, T second) {
    using Signed = std::make_signed_t<T>;
    const auto real = [](T bits) { return std::bit_cast<Float>(bits); };
    switch (atomic) {
    case Atomic::swap: return data;
    case Atomic::compare_swap: return old == second ? data : old;
    case Atomic::add: return old + data;
    case Atomic::subtract: return old - data;
    case Atomic::signed_min: return std::min<Signed>(old, data);
    case Atomic::unsigned_min: return std::min(old, data);
    case Atomic::signed_max: return std::max<Signed>(old, data);
    case Atomic::unsigned_max: return std::max(old, data);
    case Atomic::bit_and: return old & data;
    case Atomic::bit_or: return old | data;
    case Atomic::bit_xor: return old ^ data;
    case Atomic::increment: return old >= data ? 0 : old + 1;
    case Atomic::decrement: return old == 0 || old > data ? data : old - 1;
    case Atomic::reversed_subtract: return data - old;
    case Atomic::mask_or: return (old & ~data) | second;
    case Atomic::float_compare_swap: return real(old) == real(second) ? data : old;
    case Atomic::float_min: return std::bit_cast<T>(std::fmin(real(old), real(data)));
    case Atomic::float_max: return std::bit_cast<T>(std::fmax(real(old), real(data)));
    case Atomic::float_add: return std::bit_cast<T>(real(old) + real(data));
    }
    __builtin_unreachable();
}

unsigned component_of(Select select) { return static_cast<unsigned>(select) - static_cast<unsigned>(Select::x); }

}  // namespace

MemoryAccess access_of(const Step& step) {
    const bool atomic = step.row.has(property::atomic), store = step.row.has(property::store);
    const MemoryPath path = step.row.encoding == Encoding::smem ? MemoryPath::scalar : MemoryPath::vector;
    return {path, !store, store || atomic, step.mods.glc || atomic};
}

unsigned unit_bytes(const OpcodeInfo& row) { return row.has(property::bits8) ? 1 : row.has(property::bits16) ? 2 : 4; }

void load_unit(const OpcodeInfo& row, const uint8_t* memory, uint32_t& reg) {
    const unsigned bytes = unit_bytes(row);
    uint32_t value = 0;
    if (memory) bytes == 4 ? std::memcpy(&value, memory, 4) : std::memcpy(&value, memory, bytes);
    if (row.has(property::sign_extends)) value = extract_field<int32_t>(value, 0, 8 * bytes);
    if (row.has(property::d16))
        value = row.has(property::high_half) ? value << 16 | (reg & 0xffff) : (value & 0xffff) | (reg & 0xffff0000);
    reg = value;
}

void store_unit(const OpcodeInfo& row, uint32_t reg, uint8_t* memory) {
    const unsigned bytes = unit_bytes(row);
    if (row.has(property::high_half)) reg >>= 16;
    if (memory) bytes == 4 ? std::memcpy(memory, &reg, 4) : std::memcpy(memory, &reg, bytes);
}

uint64_t read_lane(Wave& wave, Reg first, unsigned dwords, unsigned lane) {
    return wave.lanes(first)[lane] | (dwords == 2 ? uint64_t{wave.lanes(first + 1)[lane]} << 32 : 0);
}

void write_lane(Wave& wave, Reg first, unsigned dwords, unsigned lane, uint64_t value) {
    for (unsigned i = 0; i < dwords; ++i) wave.lanes(first + i)[lane] = value >> 32 * i;
}

uint64_t apply_atomic(Atomic atomic, uint8_t* memory, unsigned dwords, uint64_t data, uint64_t second) {
    if (!memory) return 0;
    uint64_t old = 0;
    std::memcpy(&old, memory, 4 * dwords);
    const uint64_t result = dwords == 2 ? combine<uint64_t, double>(atomic, old, data, second)
                                        : combine<uint32_t, float>(atomic, old, data, second);
    std::memcpy(memory, &result, 4 * dwords);
    return old;
}

void run_memory_atomic(Wave& wave, const Step& step, unsigned dwords, unsigned lane, uint8_t* memory) {
    const auto atomic = static_cast<Atomic>(step.row.number % 16);
    const uint64_t expected = atomic == Atomic::compare_swap ? read_lane(wave, step.src[3] + dwords, dwords, lane) : 0;
    const uint64_t old = apply_atomic(atomic, memory, dwords, read_lane(wave, step.src[3], dwords, lane), expected);
    if (step.mods.glc) write_lane(wave, step.dst[0], dwords, lane, old);
}

Components Swizzle::to_registers(const Components& texel, bool integer) const {
    const uint32_t one = integer ? 1 : as_bits(1);
    Components channels;
    for (unsigned i = 0; i < 4; ++i)
        channels[i] = selects[i] >= Select::x ? texel[component_of(selects[i])] : selects[i] == Select::one ? one : 0;
    return channels;
}

Components Swizzle::to_memory(const Components& channels) const {
    Components texel{};
    for (unsigned i = 4; i-- > 0;) {
        if (selects[i] >= Select::x) texel[component_of(selects[i])] = channels[i];
    }
    return texel;
}

unsigned Swizzle::channels_stored(unsigned components) const {
    const Components bits = to_memory({1, 2, 4, 8});
    unsigned mask = 0;
    for (unsigned i = 0; i < components; ++i) mask |= bits[i];
    return mask;
}

FormattedData::FormattedData(Wave& wave, const Step& step, unsigned channel_mask, NumberFormat number)
    : wave_(wave),
      first_(step.row.has(property::store) ? step.src[3] : step.dst[0]),
      mask_(channel_mask),
      first_half_(step.row.has(property::high_half)),
      number_(number),
      d16_(step.row.has(property::d16) || step.mods.d16) {}

void FormattedData::write(unsigned lane, const Components& channels) const {
    unsigned at = first_half_;
    for (const unsigned channel : SetBits(mask_)) {
        if (d16_) {
            const uint32_t value = channels[channel];
            const uint32_t half = number_ == NumberFormat::uint ? std::min(value, 0xffffU)
                                  : number_ == NumberFormat::sint
                                      ? std::clamp(static_cast<int32_t>(value), -0x8000, 0x7fff) & 0xffff
                                      : float_to_half(as_float(value));
            uint32_t& reg = wave_.lanes(first_ + at / 2)[lane];
            reg = at % 2 ? half << 16 | (reg & 0xffff) : half | (reg & 0xffff0000);
        } else {
            wave_.lanes(first_ + at)[lane] = channels[channel];
        }
        ++at;
    }
}

Components FormattedData::read(unsigned lane) const {
    Components channels{};
    unsigned at = first_half_;
    for (const unsigned channel : SetBits(mask_)) {
        if (d16_) {
            const uint16_t half = wave_.lanes(first_ + at / 2)[lane] >> at % 2 * 16;
            channels[channel] = number_ == NumberFormat::uint   ? half
                                : number_ == NumberFormat::sint ? static_cast<int16_t>(half)
                                                                : as_bits(half_to_float(half));
        } else {
            channels[channel] = wave_.lanes(first_ + at)[lane];
        }
        ++at;
    }
    return channels;
}

void FormattedData::require_defined(unsigned channel_mask) const {
    for (const unsigned channel : SetBits(mask_ & channel_mask)) {
        const unsigned at = std::popcount(mask_ & low_bits(channel));
        wave_.require_lanes(first_ + (d16_ ? at / 2 : at), 1, wave_.exec(), "the data");
    }
}

}  // namespace tepui::sim::amd
