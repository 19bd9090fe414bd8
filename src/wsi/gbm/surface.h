#pragma once

#include <atomic>

#include "wsi/gbm/buffer.h"

namespace tepui::wsi::gbm {

// The buffers of a surface. EGL fills them, and the application locks each while its display shows it. Safe to use from
// any thread.
class Chain {
public:
    // `first` settles the modifier of the others.
    explicit Chain(std::shared_ptr<Node> node, std::unique_ptr<Buffer> first);

    // Has `fill` write to a buffer that is not locked, which then is the front one.
    template <class Fill>
    Result<void> swap(Fill fill) {
        const std::lock_guard lock(mutex_);
        Slot& slot = TRY(free_slot());
        fill(*slot.buffer);
        slot.frame = ++frames_;
        front_ = &slot;
        return {};
    }

    // Null if nothing was swapped since the last call.
    Buffer* lock_front();
    void release(const gbm_bo* buffer);
    bool has_free();
    // The gbm_surface is gone.
    void close();

    const std::shared_ptr<Node> node;
    const BufferDesc desc;
    std::atomic<bool> has_window = false;

private:
    struct Slot {
        std::unique_ptr<Buffer> buffer;  // made when it is first needed
        bool locked = false;
        uint64_t frame = 0;  // the one that it holds, counted from 1
    };

    Result<Slot&> free_slot();

    std::mutex mutex_;
    std::array<Slot, 4> slots_;  // on screen, queued, finished, and one to fill
    Slot* front_ = nullptr;
    uint64_t frames_ = 0;
};

struct Surface : gbm_surface {
    std::shared_ptr<Chain> chain;
};

}  // namespace tepui::wsi::gbm
