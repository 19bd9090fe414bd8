// What the shared code needs of a kernel driver. Each GPU's driver implements it with that kernel driver's ioctls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "pipe/sharing.h"
#include "util/result.h"

namespace tepui::hw {
class CaptureDecoder;
}

namespace tepui::drm {

// All are mapped into the process, and need no cache maintenance by the CPU.
enum class Heap : uint8_t {
    host,      // the CPU reads it too: buffers, staging, query results
    device,    // the CPU only zeroes it: textures, rings
    commands,  // the CPU writes it and the GPU reads it: packets, descriptors, constants, machine code
    count      // a driver may number heaps of its own from here on
};

// A buffer object, which starts as zeros. Its destructor unmaps and closes it.
struct Bo {
    static constexpr uint64_t alignment = 64 << 10;  // of `address`

    virtual ~Bo() = default;

    uint32_t handle = 0;
    uint64_t address = 0, size = 0;
    std::byte* data = nullptr;  // null if it is shared
    int dma_buf = -1;           // if it is; the allocator keeps that open
    uint32_t kind = 0;          // of its pages, where page tables say how a surface's bytes are arranged
};

struct BoUse {
    const Bo* bo;
    bool written;
};

// A run of packets.
struct Commands {
    const Bo* bo;
    uint64_t address;
    uint32_t dwords;
};

// The kernel's context or submit queue. Its submissions run in order. Safe to use from any thread.
class Channel {
public:
    virtual ~Channel() = default;

    // What must be its first submission, if the GPU keeps a channel's state.
    virtual std::optional<Commands> preamble() const { return std::nullopt; }
    // As a capture numbers the engine that it runs on.
    virtual uint32_t engine() const { return 0; }

    // Returns the kernel's fence. `bos` names each once, those of the commands too.
    virtual Result<uint64_t> submit(std::span<const Commands> commands, std::span<const BoUse> bos) = 0;
    // False if the time runs out. UINT64_MAX never does.
    virtual Result<bool> wait(uint64_t fence, uint64_t timeout_ns) = 0;
    // Whether the GPU has been reset since the channel was opened.
    virtual bool was_reset() = 0;

    // A sync file for all submissions so far, even if there are none.
    virtual Result<Descriptor> export_fence() = 0;
    // Makes all later submissions wait for a sync file.
    virtual Result<void> await(int sync_file) = 0;
};

// Outlives its buffer objects and channels. Safe to use from any thread.
class Kernel {
public:
    // For captures, and the reports of hangs.
    struct Identity {
        std::string_view kernel_driver, chip;
        std::unique_ptr<hw::CaptureDecoder> (*make_decoder)();
    };

    virtual ~Kernel() = default;
    virtual Identity identity() const = 0;

    // `size` is a multiple of 4096.
    virtual Result<std::unique_ptr<Bo>> create_bo(uint64_t size, Heap heap) = 0;
    virtual Result<std::shared_ptr<Channel>> open_channel() = 0;

    // One that a display can scan out. The kernel keeps the modifier, for those who import it and name none.
    virtual Result<std::unique_ptr<Bo>> create_shared_bo(uint64_t size, pipe::Modifier modifier) = 0;
    virtual Result<Descriptor> export_bo(const Bo& bo) = 0;
    // No live Bo is of this dma-buf: the kernel would give both one handle.
    virtual Result<std::unique_ptr<Bo>> import_bo(int dma_buf, uint64_t size) = 0;
    // The modifier that the kernel has kept, if `named` is the implicit one. Fails if the buffer cannot be read so.
    virtual Result<pipe::Modifier> resolve_modifier(const Bo& bo, pipe::Modifier named) = 0;
    virtual bool has_sync_files() { return true; }
};

}  // namespace tepui::drm
