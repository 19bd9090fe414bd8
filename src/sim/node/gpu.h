// What a vendor's folder supplies: a GPU, and its kernel driver's side of an open render node.
#pragma once

#include <string_view>

#include "sim/node/queue.h"
#include "sim/node/scanout.h"

namespace tepui::sim {

// What DRM_IOCTL_VERSION and sysfs say.
struct Identity {
    const char* driver;  // "amdgpu"
    const char* description;
    int major, minor;
    uint16_t pci_vendor = 0, pci_device = 0;
    uint8_t pci_revision = 0;
    const char* compatible = nullptr;  // from the device tree: a platform device has this instead
    int patch = 0;                     // the third part of the version
};

// The argument of an ioctl, as a kernel sees it: a copy, with zeros behind the client's bytes.
struct Argument {
    std::span<std::byte> bytes;  // the client's

    template <class T>
    T& as() const {
        static_assert(sizeof(T) <= least_room);
        return *reinterpret_cast<T*>(bytes.data());
    }
    static constexpr size_t least_room = 1024;
};

// An array that an ioctl points to.
template <class T>
std::span<T> user_array(uint64_t pointer, size_t count) {
    if (count > 0 && pointer == 0) refuse(EFAULT, "an array of {} is at address 0", count);
    return {reinterpret_cast<T*>(pointer), count};
}

// A DRM syncobj. Each point of its timeline has a job; a binary one has only point 0.
struct SyncObject {
    std::map<uint64_t, uint64_t> jobs;

    void signal_after(uint64_t job, uint64_t point = 0);
    // Nothing if no work has been submitted for that point.
    std::optional<uint64_t> job_of(uint64_t point) const;
};

// An open node. All calls hold the kernel's lock. It is destroyed after its last descriptor is closed and its jobs are
// done.
class File {
public:
    explicit File(Queue& queue) : queue_(queue) {}
    virtual ~File() = default;

    // One of the driver's own, numbered from DRM_COMMAND_BASE. Returns 0 or -errno, or throws a Refusal.
    virtual int driver_ioctl(unsigned number, const Argument& argument) = 0;
    // Any ioctl: those that all DRM drivers have are answered here.
    int ioctl(const Identity& identity, unsigned number, const Argument& argument);

    // Refuses with ENOENT if there is none.
    const std::shared_ptr<Buffer>& buffer(uint32_t handle) const;
    SyncObject& sync_object(uint32_t handle) const;
    // One that no ioctl of the driver's own has made.
    uint32_t add_plain_buffer(std::shared_ptr<Buffer> buffer);
    // Where mmap on the node finds a buffer.
    static constexpr unsigned mmap_shift = 36;
    static uint64_t mmap_offset(uint32_t handle) { return uint64_t{handle} << mmap_shift; }

protected:
    uint32_t add_buffer(std::shared_ptr<Buffer> buffer);
    uint32_t add_sync_object(std::shared_ptr<SyncObject> object);
    // A sync_file for a job. It waits for the job, so that the file can be born signalled.
    int export_fence(uint64_t job);
    // The buffer gains a handle through PRIME, or loses its handle. Closing unmaps it from `addresses_`.
    virtual void imported(uint32_t /*handle*/) {}
    virtual void closing(uint32_t /*handle*/) {}

    Queue& queue_;
    AddressSpace addresses_;

private:
    int buffer_ioctl(unsigned number, const Argument& argument);
    int sync_ioctl(unsigned number, const Argument& argument);
    int wait_for_sync_objects(std::span<const uint32_t> handles, std::span<const uint64_t> points, uint32_t flags,
                              int64_t deadline, uint32_t& first_signaled);

    std::map<uint32_t, std::shared_ptr<Buffer>> buffers_;
    std::map<uint32_t, std::shared_ptr<SyncObject>> sync_objects_;
};

class Gpu {
public:
    virtual ~Gpu() = default;
    virtual Identity identity() const = 0;
    virtual std::unique_ptr<File> open(Queue& queue) = 0;
    virtual std::unique_ptr<Tilings> display_tilings() const { return nullptr; }
};

// Each simulator defines this. Null if the chip is not one of its own.
std::unique_ptr<Gpu> create_gpu(std::string_view chip);

}  // namespace tepui::sim
