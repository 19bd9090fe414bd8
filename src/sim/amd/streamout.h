// The vertex grouper's part in transform feedback. It only counts: the vertex shader stores, where its SGPRs tell it.
#pragma once

#include <optional>

#include "sim/amd/register_file.h"

namespace tepui::sim::amd {

class Streamout {
public:
    struct Counters {
        uint64_t needed = 0, written = 0;  // primitives
    };

    explicit Streamout(const RegisterFile& registers) : registers_(registers) {}

    bool is_enabled(unsigned stream) const;
    // In dwords. A buffer that no stream writes needs none.
    std::optional<uint32_t> offset(unsigned buffer) const { return offsets_[buffer]; }
    void set_offset(unsigned buffer, uint32_t dwords) { offsets_[buffer] = dwords; }
    // Moves the offsets past as many of the primitives as fit, and returns how many those are.
    uint32_t append(unsigned stream, uint32_t primitives, uint32_t vertices_each);
    const Counters& counters(unsigned stream) const { return counters_[stream]; }

    // The command processor sees the offsets only after SO_VGTSTREAMOUT_FLUSH, and a wait for it.
    void flush() { progress_ = progress_ == Progress::seen ? Progress::seen : Progress::flushed; }
    void waited() { progress_ = progress_ == Progress::moved ? Progress::moved : Progress::seen; }
    uint32_t filled_size(unsigned buffer) const;

    void begin_submission();

private:
    enum class Progress : uint8_t { seen, moved, flushed };

    uint32_t known_offset(unsigned buffer) const;

    const RegisterFile& registers_;
    std::array<std::optional<uint32_t>, 4> offsets_;
    std::array<Counters, 4> counters_;
    Progress progress_ = Progress::seen;
};

}  // namespace tepui::sim::amd
