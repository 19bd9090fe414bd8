// Packets in GPU memory, in as many chunks as they need.
#pragma once

#include "gallium/drivers/freedreno/writer.h"
#include "gallium/drm/batch.h"

namespace tepui::freedreno {

class Stream {
public:
    // More than any function here writes, but for data and loops whose length the application chooses.
    static constexpr size_t usual_room = 1024;

    Stream(drm::Allocator& allocator, drm::Batch& batch) : allocator_(allocator), batch_(batch) {}

    // Has room for usual_room + `extra` dwords in a row.
    Writer& writer(size_t extra = 0) {
        if (static_cast<size_t>(end_ - writer_.position()) < usual_room + extra) [[unlikely]]
            grow(usual_room + extra);
        return writer_;
    }

    // A stream is either cut into snippets...
    template <class Write>
    Snippet record(size_t extra, Write write) {
        start_ = writer_.position();
        write(writer(extra));
        const uint32_t* const first = std::exchange(start_, writer_.position());
        return {address_of(first), static_cast<uint32_t>(start_ - first)};
    }
    // ...or taken whole: all that was written since clear().
    std::span<const drm::Commands> runs();
    bool is_empty() const { return runs_.empty() && start_ == writer_.position(); }
    void clear();

    // Of the chunks that were filled since the last submit().
    uint64_t filled_bytes() const { return filled_bytes_; }
    // Puts the open chunk in the batch. It serves the next one too.
    void submit();

private:
    uint64_t address_of(const uint32_t* word) const {
        return chunk_->address + (reinterpret_cast<const std::byte*>(word) - chunk_->data);
    }
    void grow(size_t dwords);

    drm::Allocator& allocator_;
    drm::Batch& batch_;
    drm::MemoryRef chunk_;
    Writer writer_;
    uint32_t *start_ = nullptr, *end_ = nullptr;
    std::vector<drm::Commands> runs_;
    uint64_t filled_bytes_ = 0;
};

}  // namespace tepui::freedreno
