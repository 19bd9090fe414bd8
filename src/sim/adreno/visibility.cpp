#include "sim/adreno/visibility.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/adreno/machine.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint32_t most_bins_in_pipe = 32;

}  // namespace

uint32_t BitReader::bits(uint32_t count) {
    if (count > 32 || count > end_ - position_)
        fault("the visibility stream has ended: the binning pass did not see the same draws");
    uint32_t value = 0;
    for (uint32_t i = 0; i < count; ++i, ++position_)
        value |= (static_cast<uint32_t>(data_[position_ / 8]) >> position_ % 8 & 1) << i;
    return value;
}

uint32_t BitReader::number() {
    uint32_t width = 0;
    while (!bits(1)) ++width;
    const uint32_t low = bits(width);
    return static_cast<uint32_t>(uint64_t{1} << width) | low;
}

bool VisibleInstance::next_is_visible() {
    if (left_ == 0) {
        visible_ = runs_.bits(bin_count_) >> bin_ & 1;
        left_ = runs_.number();
    }
    --left_;
    return visible_;
}

void Visibility::BitWriter::bits(uint32_t value, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i, --spare) {
        if (spare == 0) {
            words.push_back(0);
            spare = 32;
        }
        words.back() |= (value >> i & 1) << (32 - spare);
    }
}

void Visibility::BitWriter::number(uint32_t value) {
    const uint32_t width = std::bit_width(value) - 1;
    bits(1U << width, width + 1);
    bits(value, width);
}

void Visibility::Pipe::end_run() {
    if (run_length == 0) return;
    primitives.bits(run_bins, bin_count);
    primitives.number(std::exchange(run_length, 0));
}

void Visibility::reset() {
    pipes_.clear();
    reading_.reset();
}

void Visibility::start_binning() {
    const StateRegisters& registers = machine_.registers;
    reset();
    bin_size_ = registers.get<VscBinSize>();
    if (bin_size_.binw == 0 || bin_size_.binh == 0) fault("VSC_BIN_SIZE is empty");
    columns_ = registers.get<VscExpandedBinCntl>().nx;
    rows_ = registers.get<VscExpandedBinCntl>().ny;
    bins_.assign(size_t{columns_} * rows_, {});
    for (uint32_t index = 0; index < VscPipeConfigReg::reg_count; ++index) {
        const auto [x, y, width, height] = registers.get<VscPipeConfigReg>(index);
        if (width * height == 0) continue;
        if (width * height > most_bins_in_pipe || x + width > columns_ || y + height > rows_)
            fault("pipe {} has more than {} bins, or some outside VSC_EXPANDED_BIN_CNTL", index, most_bins_in_pipe);
        pipes_.resize(index + 1);
        pipes_[index].bin_count = width * height;
        for (uint32_t bin = 0; bin < width * height; ++bin)
            bins_[(y + bin / width) * columns_ + x + bin % width] = {index, 1U << bin};
    }
}

void Visibility::cover(std::span<const Quad> quads) {
    for (const Quad& quad : quads) {
        const uint32_t column = quad.x / bin_size_.binw, row = quad.y / bin_size_.binh;
        if (column >= columns_ || row >= rows_) continue;
        const Bin& bin = bins_[row * columns_ + column];
        pipes_[bin.pipe].primitive_bins |= bin.bit;
    }
}

void Visibility::end_primitive() {
    for (Pipe& pipe : pipes_) {
        if (pipe.primitive_bins != pipe.run_bins) pipe.end_run();
        pipe.instance_bins |= pipe.run_bins = std::exchange(pipe.primitive_bins, 0);
        ++pipe.run_length;
    }
}

void Visibility::end_instance() {
    for (Pipe& pipe : pipes_) {
        pipe.end_run();
        pipe.draws.bits(pipe.instance_bins, pipe.bin_count);
        std::vector<uint32_t>& words = pipe.primitives.words;
        pipe.instance_bins ? pipe.draws.number(words.size() - pipe.instance_start) : words.resize(pipe.instance_start);
        pipe.instance_start = words.size();
        pipe.primitives.spare = 0;
        pipe.reached_bins |= std::exchange(pipe.instance_bins, 0);
    }
}

// The hardware would cut the stream short, and leave out of the picture what it lost.
uint32_t Visibility::store(const BitWriter& stream, uint64_t address, uint32_t room, const char* kind) {
    const size_t size = stream.words.size() * sizeof(uint32_t);
    if (size > room) fault("a pipe's {} stream needs {} bytes, and has {}", kind, size, room);
    if (size > 0) std::memcpy(machine_.writable(Unit::binning, address, size), stream.words.data(), size);
    return size;
}

void Visibility::finish_binning() {
    StateRegisters& registers = machine_.registers;
    pipes_.resize(VscPipeConfigReg::reg_count);
    for (uint32_t i = 0; i < pipes_.size(); ++i) {
        const uint64_t draws =
            registers.get<VscPipeDataDrawBase>().address + uint64_t{i} * registers.get<VscPipeDataDrawStride>().value;
        const uint64_t primitives =
            registers.get<VscPipeDataPrimBase>().address + uint64_t{i} * registers.get<VscPipeDataPrimStride>().value;
        const uint32_t size = store(pipes_[i].draws, draws, registers.get<VscPipeDataDrawLength>().value, "draw");
        const uint32_t room = registers.get<VscPipeDataPrimLength>().value;
        registers.set(VscPipeDataDrawSizeReg{size}, i);
        registers.set(VscPipeDataPrimSizeReg{store(pipes_[i].primitives, primitives, room, "primitive")}, i);
        registers.set(VscChannelVisibilityReg{pipes_[i].reached_bins}, i);
        const uint64_t size_address = registers.get<VscSizeBase>().address + i * sizeof size;
        std::memcpy(machine_.writable(Unit::binning, size_address, sizeof size), &size, sizeof size);
    }
    pipes_.clear();
    machine_.caches.end_work();
}

void Visibility::select_bin(const CpSetBinData5& bin) {
    if (bin.bin >= bin.bin_count) fault("the pipe has only {} bins", bin.bin_count);
    const auto size = machine_.read<uint32_t>(Unit::command_processor, bin.size_address);
    reading_ = {bin, {machine_.readable(Unit::command_processor, bin.draw_stream, size), size}};
}

std::vector<VisibleInstance> Visibility::next_draw(uint32_t instances) {
    if (!reading_) fault("it uses a visibility stream, and CP_SET_BIN_DATA5 has named none");
    auto& [bin, draws] = *reading_;
    std::vector<VisibleInstance> visible;
    for (uint32_t instance = 0; instance < instances; ++instance) {
        const uint32_t bins = draws.bits(bin.bin_count);
        if (!bins) continue;
        const uint64_t size = uint64_t{draws.number()} * sizeof(uint32_t);
        const BitReader runs(machine_.readable(Unit::command_processor, bin.primitive_stream, size), size);
        bin.primitive_stream += size;
        if (bins >> bin.bin & 1) visible.emplace_back(instance, runs, bin.bin_count, bin.bin);
    }
    return visible;
}

}  // namespace tepui::sim::adreno
