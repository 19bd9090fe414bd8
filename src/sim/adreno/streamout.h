// Transform feedback: copies locations of the VPC to buffers, as a table says.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "hw/adreno/registers.h"

namespace tepui::sim::adreno {

class Machine;

// What a vertex passes on, by location.
using VertexWords = std::span<const uint32_t>;

class Streamout {
public:
    explicit Streamout(Machine& machine) : machine_(machine) {}

    // The two registers through which the table is written.
    void seek(hw::adreno::VpcSoMappingWptr pointer);
    void append(hw::adreno::VpcSoMappingPort row);

    void begin_draw();
    void capture(uint32_t stream, std::span<const VertexWords> primitive) {
        if (enabled_ >> stream & 1) write(stream, primitive);
    }

    // The events.
    void flush_offset(uint32_t buffer);
    void write_counts();

private:
    static constexpr uint32_t stream_count = 4, buffer_count = 4, rows_of_stream = 64;

    struct Copy {
        uint32_t location, buffer, offset;
    };
    struct Stream {
        uint32_t buffers = 0;  // a mask
        std::vector<Copy> copies;
    };
    struct Counts {
        uint64_t written, generated;
    };

    void write(uint32_t stream, std::span<const VertexWords> primitive);

    Machine& machine_;
    std::array<hw::adreno::VpcSoMappingPort, size_t{stream_count} * rows_of_stream> table_{};
    uint32_t next_row_ = 0;
    uint32_t enabled_ = 0;  // a mask of streams
    std::array<Stream, stream_count> streams_;
    std::array<Counts, stream_count> counts_{};
};

}  // namespace tepui::sim::adreno
