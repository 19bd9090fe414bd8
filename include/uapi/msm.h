#pragma once

#include <cstdint>

#include <sys/ioctl.h>

// The ioctls of Linux's msm driver, interface version 1.12, for which libdrm installs no header.
// Numbers and layouts are those of the kernel's include/uapi/drm/msm_drm.h.
namespace tepui::msm {

constexpr uint32_t pipe_3d = 0x10;
constexpr uint32_t pipe_mask = 0xffff;

// An absolute time of CLOCK_MONOTONIC.
struct Deadline {
    int64_t seconds;
    int64_t nanoseconds;
};

enum class Param : uint32_t {
    gpu_id = 1,
    gmem_size,
    chip_id,
    max_frequency,
    timestamp,
    gmem_base,
    priorities,
    per_process_tables,
    faults,
    suspends,
    profiling,
    process_name,
    command_line,
    address_start,
    address_size,
    highest_bank_bit,
};

struct ParamArgs {
    uint32_t pipe;
    Param param;
    uint64_t value;
    uint32_t length;
    uint32_t pad;
};

struct GemNew {
    static constexpr uint32_t scanout = 1, gpu_read_only = 2, cached = 0x10000, write_combined = 0x20000,
                              uncached = 0x40000, cached_coherent = 0x80000, cache_mask = 0xf0000;
    uint64_t size;
    uint32_t flags;
    uint32_t handle;
};

enum class Info : uint32_t { mmap_offset, address, set_name, name, set_address, flags, set_metadata, metadata };

struct GemInfo {
    uint32_t handle;
    Info info;
    uint64_t value;
    uint32_t length;
    uint32_t pad;
};

struct CpuPrep {
    static constexpr uint32_t read = 1, write = 2, no_wait = 4, boost = 8;
    uint32_t handle;
    uint32_t op;
    Deadline deadline;
};

struct CpuFini {
    uint32_t handle;
};

struct Madvise {
    static constexpr uint32_t will_need = 0, dont_need = 1;
    uint32_t handle;
    uint32_t advice;
    uint32_t retained;
};

struct SubmitBuffer {
    static constexpr uint32_t read = 1, write = 2, dump = 4, no_implicit_sync = 8;
    uint32_t flags;
    uint32_t handle;
    uint64_t presumed_address;
};

enum class CommandType : uint32_t { run = 1, target, context_restore };

struct SubmitCommand {
    CommandType type;
    uint32_t buffer_index;
    uint32_t offset;
    uint32_t size;  // in bytes
    uint32_t pad;
    uint32_t relocation_count;
    uint64_t relocations;
};

struct SubmitSyncobj {
    static constexpr uint32_t reset = 1;
    uint32_t handle;
    uint32_t flags;
    uint64_t point;
};

struct Submit {
    static constexpr uint32_t no_implicit_sync = 1U << 31, fence_fd_in = 1U << 30, fence_fd_out = 1U << 29,
                              sudo = 1U << 28, syncobj_in = 1U << 27, syncobj_out = 1U << 26,
                              fence_number_in = 1U << 25;
    uint32_t flags;  // with the pipe
    uint32_t fence;
    uint32_t buffer_count;
    uint32_t command_count;
    uint64_t buffers;
    uint64_t commands;
    int32_t fence_fd;
    uint32_t queue;
    uint64_t in_syncobjs;
    uint64_t out_syncobjs;
    uint32_t in_syncobj_count;
    uint32_t out_syncobj_count;
    uint32_t syncobj_stride;
    uint32_t pad;
};

struct WaitFence {
    static constexpr uint32_t boost = 1;
    uint32_t fence;
    uint32_t flags;
    Deadline deadline;
    uint32_t queue;
};

struct QueueNew {
    uint32_t flags;
    uint32_t priority;
    uint32_t id;
};

struct QueueQuery {
    static constexpr uint32_t faults = 0;
    uint64_t data;
    uint32_t id;
    uint32_t param;
    uint32_t length;
    uint32_t pad;
};

static_assert(sizeof(ParamArgs) == 24 && sizeof(GemNew) == 16 && sizeof(GemInfo) == 24 && sizeof(CpuPrep) == 24);
static_assert(sizeof(Madvise) == 12 && sizeof(SubmitBuffer) == 16 && sizeof(SubmitCommand) == 32);
static_assert(sizeof(SubmitSyncobj) == 16 && sizeof(Submit) == 72 && sizeof(WaitFence) == 32);
static_assert(sizeof(QueueNew) == 12 && sizeof(QueueQuery) == 24);

// A driver's own ioctls count from 0x40.
constexpr uint32_t get_param = _IOWR('d', 0x40, ParamArgs);
constexpr uint32_t set_param = _IOW('d', 0x41, ParamArgs);
constexpr uint32_t gem_new = _IOWR('d', 0x42, GemNew);
constexpr uint32_t gem_info = _IOWR('d', 0x43, GemInfo);
constexpr uint32_t cpu_prep = _IOW('d', 0x44, CpuPrep);
constexpr uint32_t cpu_fini = _IOW('d', 0x45, CpuFini);
constexpr uint32_t submit = _IOWR('d', 0x46, Submit);
constexpr uint32_t wait_fence = _IOW('d', 0x47, WaitFence);
constexpr uint32_t madvise = _IOWR('d', 0x48, Madvise);
constexpr uint32_t queue_new = _IOWR('d', 0x4a, QueueNew);
constexpr uint32_t queue_close = _IOW('d', 0x4b, uint32_t);
constexpr uint32_t queue_query = _IOW('d', 0x4c, QueueQuery);

}  // namespace tepui::msm
