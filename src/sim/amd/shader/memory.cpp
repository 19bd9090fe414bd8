// Scalar, buffer, flat, global and scratch memory.
#include <algorithm>
#include <utility>

#include "sim/amd/shader/transfer.h"
#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using namespace hw::amd;

// Swizzled memory interleaves the dwords of `width` neighbouring records.
uint64_t swizzled_offset(uint64_t index, uint64_t offset, uint64_t stride, unsigned width) {
    return (index / width * stride + offset / 4 * 4) * width + index % width * 4 + offset % 4;
}

// Each of these says where `bytes` at `offset` in a lane's data are, or that they are out of range.

class BufferAddresses {
public:
    BufferAddresses(Wave& wave, const Step& step, const BufferDescriptor& buffer)
        : buffer_(buffer),
          stride_(buffer.stride),
          scalar_offset_(wave.require(step.src[2], Type::s32, "the offset")),
          immediate_(step.mods.offset),
          indices_(step.mods.idxen ? wave.lanes(step.src[1]) : Lanes{}),
          offsets_(step.mods.offen ? wave.lanes(step.src[1] + step.mods.idxen) : Lanes{}) {
        if (buffer.type != 0) fault("the descriptor is not a buffer's");
        // For an unformatted access by thread, the format's field has the stride's upper bits.
        const bool wide_stride = buffer.add_tid_enable && !step.row.has(property::formatted);
        if (wide_stride) stride_ |= static_cast<uint32_t>(buffer.data_format) << 14;
        unbound_ = buffer.data_format == DataFormat::invalid && !wide_stride;
        counts_records_ = stride_ != 0 && (step.mods.idxen || buffer.add_tid_enable);
    }

    bool is_linear() const { return !buffer_.swizzle_enable; }

    std::optional<uint64_t> operator()(unsigned lane, unsigned offset, unsigned bytes) const {
        const uint64_t index = indices_[lane] + (buffer_.add_tid_enable ? lane : 0);
        const uint64_t within = uint64_t{offsets_[lane] + immediate_} + offset;
        const bool in_range = counts_records_ ? index < buffer_.num_records
                                              : range_fits(within + scalar_offset_, bytes, buffer_.num_records);
        if (unbound_ || !in_range) return std::nullopt;
        return buffer_.base_address + scalar_offset_ +
               (is_linear() ? index * stride_ + within
                            : swizzled_offset(index, within, stride_, 8 << buffer_.index_stride));
    }

private:
    const BufferDescriptor& buffer_;
    uint32_t stride_, scalar_offset_, immediate_;
    bool unbound_, counts_records_;
    Lanes indices_, offsets_;  // copies: a load may overwrite them
};

class FlatAddresses {
public:
    FlatAddresses(Wave& wave, const Step& step) : scratch_(step.row.encoding == Encoding::scratch) {
        const unsigned dwords = src_dwords(step, 1);
        wave.require_lanes(step.src[1], dwords, wave.exec(), "the address");
        if (scratch_) base_ = wave.require(reg::flat_scratch, Type::s64, "the scratch address");
        uint64_t common = step.mods.offset;
        if (step.src[0] != reg::none) common += wave.require(step.src[0], step.row.src[0], "the address");
        for (const unsigned lane : SetBits(wave.exec()))
            addresses_[lane] = common + (dwords ? read_lane(wave, step.src[1], dwords, lane) : 0);
    }

    bool is_linear() const { return !scratch_; }

    std::optional<uint64_t> operator()(unsigned lane, unsigned offset, unsigned) const {
        const uint64_t address = addresses_[lane] + offset;
        return scratch_ ? base_ + swizzled_offset(lane, static_cast<uint32_t>(address), 0, wave_size) : address;
    }

private:
    bool scratch_;
    uint64_t base_ = 0;
    std::array<uint64_t, wave_size> addresses_;
};

void run_unformatted(Wave& wave, const Step& step, const auto& addresses, uint64_t lanes) {
    const OpcodeInfo& row = step.row;
    const MemoryAccess how = access_of(step);
    const auto find = [&](unsigned lane, unsigned offset, unsigned bytes) {
        const std::optional<uint64_t> address = addresses(lane, offset, bytes);
        return address ? wave.group.access(*address, bytes, how) : nullptr;
    };
    // Swizzled memory holds spills and a geometry shader's outputs, which may be undefined and never used.
    if (how.writes && addresses.is_linear()) wave.require_lanes(step.src[3], dwords_of(row.src[3]), lanes, "the data");

    const unsigned dwords = dwords_of(row.has(property::store) ? row.src[3] : row.dst[0]), unit = unit_bytes(row);
    for (const unsigned lane : SetBits(lanes)) {
        if (row.has(property::atomic)) {
            run_memory_atomic(wave, step, dwords, lane, find(lane, 0, 4 * dwords));
            continue;
        }
        uint8_t* const whole = addresses.is_linear() ? find(lane, 0, unit * dwords) : nullptr;
        for (unsigned dword = 0; dword < dwords; ++dword) {
            uint8_t* memory = whole ? whole + 4 * dword : find(lane, 4 * dword, unit);
            if (how.writes) {
                store_unit(row, wave.lanes(step.src[3] + dword)[lane], memory);
            } else {
                load_unit(row, memory, wave.lanes(step.dst[0] + dword)[lane]);
            }
        }
    }
}

void run_formatted(Wave& wave, const Step& step, const BufferDescriptor& buffer, const BufferAddresses& addresses,
                   uint64_t lanes) {
    const bool typed = step.row.encoding == Encoding::mtbuf;
    const DataFormat data_format = typed ? static_cast<DataFormat>(step.mods.data_format) : buffer.data_format;
    const NumberFormat number = typed ? static_cast<NumberFormat>(step.mods.number_format) : buffer.num_format;
    const ElementFormat format =
        data_format == DataFormat::invalid ? ElementFormat() : ElementFormat(data_format, number);
    const Swizzle swizzle = typed ? Swizzle{{Select::x, Select::y, Select::z, Select::w}}
                                  : Swizzle{{buffer.dst_sel_x, buffer.dst_sel_y, buffer.dst_sel_z, buffer.dst_sel_w}};
    const unsigned channels = step.row.has(property::high_half) ? 1 : step.row.number % 4 + 1;
    const FormattedData data(wave, step, low_bits(channels), number);
    const MemoryAccess how = access_of(step);
    if (!addresses.is_linear() && format.bytes() > 4) fault("swizzled elements of more than a dword are not simulated");
    if (how.writes && addresses.is_linear()) data.require_defined(swizzle.channels_stored(format.components()));

    for (const unsigned lane : SetBits(lanes)) {
        const std::optional<uint64_t> address = addresses(lane, 0, format.bytes());
        uint8_t* memory = address && format.bytes() ? wave.group.access(*address, format.bytes(), how) : nullptr;
        if (how.reads) {
            data.write(lane, swizzle.to_registers(memory ? format.load(memory) : Components{}, format.is_integer()));
        } else if (memory) {
            format.store(swizzle.to_memory(data.read(lane)), memory);
        }
    }
}

}  // namespace

void run_scalar_memory(Wave& wave, const Step& step) {
    const OpcodeInfo& row = step.row;
    if (!row.has(property::load | property::store)) {
        if (row.dst[0] != Type::none) wave.write(step.dst[0], 2, {++wave.group.time});
        return;
    }
    uint64_t offset = step.mods.offset, base = 0, size = ~uint64_t{0};
    if (step.src[1] != reg::none) offset += wave.require(step.src[1], Type::s32, "the offset");
    offset &= ~uint64_t{3};
    if (row.src[0] == Type::s128) {
        const auto buffer = BufferDescriptor::from(wave.require_descriptor(step.src[0], 4));
        base = buffer.base_address;
        size = uint64_t{buffer.num_records} * std::max<uint32_t>(buffer.stride, 1);
    } else {
        base = wave.require(step.src[0], Type::s64, "the address") + std::exchange(offset, 0);
    }

    const bool stores = row.has(property::store);
    const unsigned dwords = dwords_of(stores ? row.src[2] : row.dst[0]);
    const uint64_t bytes = offset < size ? std::min<uint64_t>(4 * dwords, (size - offset) / 4 * 4) : 0;
    uint8_t* memory = bytes ? wave.group.access((base + offset) & ~uint64_t{3}, bytes, access_of(step)) : nullptr;
    for (unsigned dword = 0; dword < dwords; ++dword) {
        uint8_t* place = 4 * dword < bytes ? memory + 4 * dword : nullptr;
        if (stores) {
            store_unit(row, wave.require(step.src[2] + dword, Type::s32, "the data"), place);
            continue;
        }
        uint32_t value = 0;
        load_unit(row, place, value);
        wave.write(step.dst[0] + dword, 1, {value});
    }
}

void run_buffer(Wave& wave, const Step& step) {
    const uint64_t exec = wave.exec();
    if (step.opcode == Opcode::buffer_wbinvl1 || step.opcode == Opcode::buffer_wbinvl1_vol || !exec) return;
    const auto buffer = BufferDescriptor::from(wave.require_descriptor(step.src[0], 4));
    const BufferAddresses addresses(wave, step, buffer);

    // A buffer's bounds make a load from anywhere harmless, until its result is used.
    const unsigned address_dwords = src_dwords(step, 1);
    const uint64_t undefined = wave.undefined_in(step.src[1], address_dwords);
    if (!step.row.has(property::load)) wave.require_lanes(step.src[1], address_dwords, exec, "the address");
    if (step.row.has(property::formatted)) {
        run_formatted(wave, step, buffer, addresses, exec & ~undefined);
    } else {
        run_unformatted(wave, step, addresses, exec & ~undefined);
    }
    wave.mark_written(step.dst[0], dst_dwords(step, 0), exec, undefined);
}

void run_flat(Wave& wave, const Step& step) {
    if (!wave.exec()) return;
    run_unformatted(wave, step, FlatAddresses(wave, step), wave.exec());
    wave.mark_written(step.dst[0], dst_dwords(step, 0), wave.exec(), 0);
}

}  // namespace tepui::sim::amd
