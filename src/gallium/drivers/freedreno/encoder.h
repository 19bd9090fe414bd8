// A context's next submission, and the state of the GPU between its passes, copies and dispatches.
#pragma once

#include "gallium/drivers/freedreno/device.h"
#include "gallium/drivers/freedreno/stream.h"

namespace tepui::freedreno {

class Encoder {
public:
    Encoder(Device& owner, drm::Batch& memory);

    // The stream that the kernel runs. Each submission sets up the GPU anew, as other processes come in between.
    Writer& main(size_t extra = 0);
    // The same, for work that must see all that was written before. What it writes is flushed when the next begins.
    Writer& begin_work(size_t extra = 0);
    // Or for a dispatch, which need not wait for another.
    Writer& begin_dispatch(size_t extra);
    void barrier() { after_dispatch_ = false; }

    // Waits until all earlier writes are in memory, and no cache holds anything older.
    void flush_caches(Writer& out) const;
    // An event whose name ends in _ts, when the time is of no interest.
    void stamped_event(Writer& out, Event event) const;
    // The CCU caches colour and depth in GMEM, so it has to make way for bins. It must be clean.
    void place_ccu(Writer& out, bool tiled) const;
    uint32_t gmem_for_bins() const;

    drm::Upload upload(size_t size, size_t alignment) {
        uploaded_bytes_ += size;
        return batch.upload(size, alignment);
    }
    // 16 bytes for the GPU's own use.
    uint64_t scratch_address() const { return control_->address + 64; }

    bool is_full() const;
    std::span<const drm::Commands> finish();

    Device& device;
    const Chip& chip;
    drm::Batch& batch;
    Stream draws;  // of the open pass, which the main stream calls once, or once for each bin
    Stream snippets;

private:
    void set_up(Writer& out) const;

    Stream main_;
    drm::MemoryRef control_;
    std::vector<drm::Commands> finished_;
    uint64_t uploaded_bytes_ = 0;
    bool unflushed_ = false, after_dispatch_ = false;
};

// Ends all groups of draw state.
void forget_draw_state(Writer& out);

}  // namespace tepui::freedreno
