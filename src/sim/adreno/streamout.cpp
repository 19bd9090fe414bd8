#include "sim/adreno/streamout.h"

#include "sim/adreno/machine.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {

void Streamout::seek(VpcSoMappingWptr pointer) {
    if (pointer.reset) table_ = {};
    next_row_ = pointer.addr;
}

void Streamout::append(VpcSoMappingPort row) { table_[next_row_++ % table_.size()] = row; }

void Streamout::begin_draw() {
    const StateRegisters& registers = machine_.registers;
    const auto control = registers.get<VpcSoCntl>();
    enabled_ = registers.get<VpcSoOverride>().disable ? 0 : control.stream_enable;
    const uint32_t stream_of[] = {control.buf0_stream, control.buf1_stream, control.buf2_stream, control.buf3_stream};
    for (const unsigned index : SetBits(enabled_)) {
        Stream& stream = streams_[index] = {};
        const auto add = [&](uint32_t location, uint32_t buffer, uint32_t offset) {
            if (stream_of[buffer] == 0) fault("streamout writes to buffer {}, which VPC_SO_CNTL has off", buffer);
            stream.buffers |= 1U << buffer;
            stream.copies.push_back({location, buffer, offset});
        };
        for (uint32_t i = 0; i < rows_of_stream; ++i) {
            const VpcSoMappingPort& row = table_[index * rows_of_stream + i];
            if (row.a_en) add(2 * i, row.a_buf, row.a_off);
            if (row.b_en) add(2 * i + 1, row.b_buf, row.b_off);
        }
    }
}

// A primitive goes to all of its stream's buffers, or to none.
void Streamout::write(uint32_t index, std::span<const VertexWords> primitive) {
    StateRegisters& registers = machine_.registers;
    const Stream& stream = streams_[index];
    ++counts_[index].generated;
    std::array<uint64_t, buffer_count> addresses{}, strides{}, ends{};
    for (const unsigned i : SetBits(stream.buffers)) {
        const uint32_t offset = registers.get<VpcSoBufferOffset>(i).value;
        addresses[i] = registers.get<VpcSoBufferBase>(i).address + offset;
        strides[i] = registers.get<VpcSoBufferStride>(i).value;
        ends[i] = offset + primitive.size() * strides[i];
        if (ends[i] > registers.get<VpcSoBufferSize>(i).value) return;
    }
    ++counts_[index].written;
    for (size_t vertex = 0; vertex < primitive.size(); ++vertex) {
        for (const auto [location, buffer, offset] : stream.copies) {
            const uint32_t word = location < primitive[vertex].size() ? primitive[vertex][location] : 0;
            const uint64_t address = addresses[buffer] + vertex * strides[buffer] + offset;
            std::memcpy(machine_.writable(Unit::streamout, address, sizeof word), &word, sizeof word);
        }
    }
    for (const unsigned i : SetBits(stream.buffers))
        registers.set(VpcSoBufferOffset{static_cast<uint32_t>(ends[i])}, i);
}

// It counts dwords.
void Streamout::flush_offset(uint32_t buffer) {
    const StateRegisters& registers = machine_.registers;
    machine_.memory->write(registers.get<VpcSoFlushBase>(buffer).address,
                           registers.get<VpcSoBufferOffset>(buffer).value / 4);
}

void Streamout::write_counts() { machine_.memory->write(machine_.registers.get<VpcSoQueryBase>().address, counts_); }

}  // namespace tepui::sim::adreno
