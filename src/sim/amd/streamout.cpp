#include "sim/amd/streamout.h"

#include <algorithm>

#include "sim/node/fault.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {

using namespace hw::amd;

bool Streamout::is_enabled(unsigned stream) const {
    return registers_.get<VgtStrmoutConfig>().streamout_en >> stream & 1;
}

uint32_t Streamout::known_offset(unsigned buffer) const {
    if (!offsets_[buffer]) fault("no STRMOUT_BUFFER_UPDATE of this submission has given buffer {} an offset", buffer);
    return *offsets_[buffer];
}

uint32_t Streamout::append(unsigned stream, uint32_t primitives, uint32_t vertices_each) {
    const uint32_t buffers = registers_.get<VgtStrmoutBufferConfig>().stream_buffer_en >> 4 * stream & 15;
    const auto step = [&](unsigned buffer) {
        return vertices_each * registers_.get<VgtStrmoutVtxStride>(buffer).in_dwords;
    };
    uint32_t fitting = buffers ? primitives : 0;
    for (const unsigned buffer : SetBits(buffers)) {
        const uint32_t size = registers_.get<VgtStrmoutBufferSize>(buffer).in_dwords;
        const uint32_t room = size > 0 ? size - std::min(size, known_offset(buffer)) : 0;
        if (size == 0 || step(buffer) > 0) fitting = room > 0 ? std::min(fitting, room / step(buffer)) : 0;
    }
    if (fitting > 0) {
        for (const unsigned buffer : SetBits(buffers)) offsets_[buffer] = known_offset(buffer) + fitting * step(buffer);
        progress_ = Progress::moved;
    }
    counters_[stream].needed += primitives;
    counters_[stream].written += fitting;
    return fitting;
}

uint32_t Streamout::filled_size(unsigned buffer) const {
    if (progress_ != Progress::seen)
        fault("the filled size is stored without SO_VGTSTREAMOUT_FLUSH and a wait for CP_STRMOUT_CNTL");
    return 4 * known_offset(buffer);
}

void Streamout::begin_submission() {
    offsets_ = {};
    progress_ = Progress::seen;
}

}  // namespace tepui::sim::amd
