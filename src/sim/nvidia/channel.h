// The host and the front end: they read push buffers, and hand each method to its class.
#pragma once

#include "hw/nvidia/macro_engine.h"
#include "sim/nvidia/draw.h"
#include "sim/nvidia/transfer.h"

namespace tepui::sim::nvidia {

struct PushEntry {
    uint64_t address;
    uint32_t dwords;
    bool prefetched = true;
};

class Channel final : nv::MacroHost {
public:
    explicit Channel(const Chip& chip);

    // `objects` is a mask of the subchannels whose classes the kernel has created.
    void run(const Memory& memory, std::span<const PushEntry> entries, uint32_t objects);

private:
    uint32_t read_method(uint32_t method) const override { return machine_.methods.shadow(method); }
    void call_method(uint32_t method, uint32_t value) override;
    [[noreturn]] void fail(const std::string& why, bool hangs) const override { throw Fault{why, hangs}; }

    void receive(uint32_t method, uint32_t value);
    void host_method(uint32_t method, uint32_t value);
    void class_method(uint32_t method, uint32_t value);
    // Each returns false if the method is not one of its own.
    bool cache_method(uint32_t address, uint32_t value);
    bool constant_method(uint32_t address, uint32_t value);
    void action(uint32_t address, uint32_t value);

    Machine machine_;
    nv::MacroEngine macros_;
    Drawer drawer_;
    Uploader uploader_;
    uint32_t objects_ = 0, bound_ = 0;
    nv::Subchannel current_ = nv::Subchannel::graphics;
    uint32_t code_pointer_ = 0, start_pointer_ = 0, constant_offset_ = 0;
    std::vector<uint64_t> releases_;  // of this submission
    bool draws_ = true, dispatches_ = true, blits_ = true;
};

}  // namespace tepui::sim::nvidia
