// The ioctls of Linux's nouveau driver, interface version 1.3.1, and those of Linux 6.6 by which a client chooses its
// own addresses. libdrm's header is not C++, and lacks the object calls. Numbers and layouts are those of the kernel's
// include/uapi/drm/nouveau_drm.h, nouveau_abi16.h and include/nvif/.
#pragma once

#include <cstdint>

namespace tepui::nouveau_abi {

// From DRM_COMMAND_BASE.
enum class Command : unsigned {
    get_param = 0x00,
    channel_alloc = 0x02,
    channel_free = 0x03,
    object = 0x07,
    vm_init = 0x10,
    vm_bind,
    exec,
    gem_new = 0x40,
    gem_pushbuf,
    gem_cpu_prep,
    gem_cpu_fini,
    gem_info,
};

enum class Param : uint64_t {
    pci_vendor = 3,
    pci_device,
    bus_type,
    vram_size = 8,
    gart_size,
    chipset = 11,
    graph_units = 13,  // GPCs in the low byte, and TPCs above it
    time,
    has_bo_usage,
};

struct GetParam {
    Param param;
    uint64_t value;
};

struct ChannelAlloc {
    static constexpr uint32_t by_engine = ~0U, graphics = 1;
    uint32_t selector, engine;
    int32_t channel;
    uint32_t pushbuf_domains;
    uint32_t notifier_handle;
    uint32_t subchannels[8][2];
    uint32_t subchannel_count;
};

struct ChannelFree {
    int32_t channel;
};

// Each call on an object starts with this. One that is routed to a channel has its number as the token.
struct ObjectCall {
    enum Type : uint8_t { list_classes = 1, create, destroy, method };
    static constexpr uint8_t to_channel = 0xff;
    uint8_t version;
    Type type;
    uint8_t pad[4];
    uint8_t owner, route;
    uint64_t token, object;
};

struct CreateObject {
    static constexpr int32_t device_class = 0x80, software_class = -7;
    ObjectCall call;
    uint8_t version, pad[6], route;
    uint64_t token, object;
    uint32_t handle;
    int32_t object_class;
};

struct ListClasses {
    struct Entry {
        int32_t object_class;
        int16_t least_version, greatest_version;
    };
    ObjectCall call;
    uint8_t version, count, pad[6];  // the entries follow
};

struct DeviceInfo {
    static constexpr uint8_t pcie = 3, soc = 4, maxwell = 9;
    ObjectCall call;
    uint8_t call_version, method, pad[6];
    uint8_t version, platform;
    uint16_t chipset;
    uint8_t revision, family, pad2[2];
    uint64_t ram_size, ram_user;
    char chip[16], name[64];
};

namespace domain {
constexpr uint32_t vram = 2, gart = 4, mappable = 8, coherent = 16;
}

struct GemInfo {
    static constexpr uint32_t not_contiguous = 8, kind_shift = 8;  // the kind of the buffer's pages is a byte
    uint32_t handle, domain;
    uint64_t size, address, map_offset;
    uint32_t tile_mode, tile_flags;
};

struct GemNew {
    GemInfo info;
    uint32_t channel_hint, alignment;
};

struct PushbufBuffer {
    uint64_t user;
    uint32_t handle, read_domains, write_domains, valid_domains;
    uint32_t presumed_valid, presumed_domain;
    uint64_t presumed_address;
};

struct PushbufEntry {
    static constexpr uint64_t no_prefetch = 1 << 23;  // in the length
    uint32_t buffer_index, pad;
    uint64_t offset, length;
};

struct GemPushbuf {
    static constexpr uint32_t most_buffers = 1024, most_entries = 512;
    uint32_t channel, buffer_count;
    uint64_t buffers;
    uint32_t relocation_count, entry_count;
    uint64_t relocations, entries;
    uint32_t suffix[2];
    uint64_t vram_available, gart_available;
};

struct GemCpuPrep {
    static constexpr uint32_t no_wait = 1, write = 4;
    uint32_t handle, flags;
};

// Before any buffer or channel. From then on, VmBind maps buffers and Exec submits.
struct VmInit {
    uint64_t kernel_address, kernel_size;  // the range that is left to the kernel
};

struct VmBindOp {
    enum Op : uint32_t { map, unmap } op;
    uint32_t kind;  // of the pages, in the low byte
    uint32_t handle, pad;
    uint64_t address, offset, size;
};

struct VmBind {
    uint32_t op_count, flags, wait_count, signal_count;
    uint64_t waits, signals, ops;
};

struct Sync {
    uint32_t flags, handle;  // of a sync object
    uint64_t point;
};

struct ExecEntry {
    static constexpr uint32_t no_prefetch = 1;
    uint64_t address;
    uint32_t length, flags;
};

struct Exec {
    uint32_t channel, entry_count, wait_count, signal_count;
    uint64_t waits, signals, entries;
};

static_assert(sizeof(VmBindOp) == 40 && sizeof(VmBind) == 40 && sizeof(ExecEntry) == 16 && sizeof(Exec) == 40);
static_assert(sizeof(ChannelAlloc) == 88 && sizeof(CreateObject) == 56 && sizeof(ListClasses) == 32);
static_assert(sizeof(DeviceInfo) == 136 && sizeof(GemNew) == 48 && sizeof(PushbufBuffer) == 40);
static_assert(sizeof(PushbufEntry) == 24 && sizeof(GemPushbuf) == 64);

}  // namespace tepui::nouveau_abi
