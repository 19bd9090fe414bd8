// The visibility streams, in which the binning pass notes the bins that each primitive reaches.
//
// Bins are grouped in pipes. A pipe's draw stream has a mask of bins for each instance of each draw. If that is not
// empty, the dwords follow that the instance takes in the primitive stream: masks, each with the length of its run.
// Numbers are in Elias's gamma code. The hardware's format, which the freedreno wiki describes, has further flags and
// checksums, so a stream that is sized for it has room for this one. Nothing but the GPU reads either.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "hw/adreno/registers.h"
#include "sim/reference/raster.h"

namespace tepui::sim::adreno {

class Machine;

class BitReader {
public:
    BitReader() = default;
    BitReader(const std::byte* data, uint64_t bytes) : data_(data), end_(8 * bytes) {}

    // These fault at the end.
    uint32_t bits(uint32_t count);
    uint32_t number();

private:
    const std::byte* data_ = nullptr;
    uint64_t position_ = 0, end_ = 0;
};

// An instance of a draw that reaches the bin.
class VisibleInstance {
public:
    VisibleInstance(uint32_t number, BitReader runs, uint32_t bin_count, uint32_t bin)
        : instance(number), runs_(runs), bin_count_(bin_count), bin_(bin) {}

    // Of each of its primitives in turn.
    bool next_is_visible();

    uint32_t instance;

private:
    BitReader runs_;
    uint32_t bin_count_, bin_, left_ = 0;
    bool visible_ = false;
};

class Visibility {
public:
    explicit Visibility(Machine& machine) : machine_(machine) {}
    void reset();

    // Writing, between the events binning_start and binning_end.
    void start_binning();
    bool is_binning() const { return !pipes_.empty(); }
    void cover(std::span<const Quad> quads);
    void end_primitive();
    void end_instance();
    void finish_binning();

    // Reading.
    void select_bin(const hw::adreno::CpSetBinData5& bin);
    std::vector<VisibleInstance> next_draw(uint32_t instances);

private:
    struct BitWriter {
        void bits(uint32_t value, uint32_t count);
        void number(uint32_t value);

        std::vector<uint32_t> words;
        uint32_t spare = 0;  // bits of the last word
    };
    struct Pipe {
        void end_run();

        uint32_t bin_count = 0;
        uint32_t primitive_bins = 0, run_bins = 0, run_length = 0, instance_bins = 0, reached_bins = 0;
        size_t instance_start = 0;
        BitWriter draws, primitives;
    };
    struct Bin {
        uint32_t pipe = 0, bit = 0;  // no bit if it is in no pipe
    };
    struct Reading {
        hw::adreno::CpSetBinData5 bin;  // its primitive stream moves on
        BitReader draws;
    };

    uint32_t store(const BitWriter& stream, uint64_t address, uint32_t room, const char* kind);

    Machine& machine_;
    hw::adreno::VscBinSize bin_size_;
    uint32_t columns_ = 0, rows_ = 0;
    std::vector<Bin> bins_;
    std::vector<Pipe> pipes_;
    std::optional<Reading> reading_;
};

}  // namespace tepui::sim::adreno
