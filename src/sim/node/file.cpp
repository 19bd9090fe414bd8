// The ioctls that every DRM driver has, after the kernel's drm_ioctl.c, drm_gem.c, drm_prime.c and drm_syncobj.c.
#include <drm.h>
#include <fcntl.h>

#include <algorithm>

#include "sim/node/dma_buf.h"
#include "sim/node/gpu.h"

namespace tepui::sim {
namespace {

constexpr unsigned number_of(unsigned long request) { return _IOC_NR(request); }

// Handles are the lowest free numbers from 1, so that a driver that uses a closed one meets another object.
template <class T>
uint32_t add_handle(std::map<uint32_t, T>& table, T object) {
    uint32_t handle = table.size() + 1;
    if (!table.empty() && table.rbegin()->first >= handle)
        for (handle = 1; table.contains(handle);) ++handle;
    table.emplace(handle, std::move(object));
    return handle;
}

void copy_string(std::string_view text, char* to, __kernel_size_t& length) {
    if (to) text.copy(to, length);
    length = text.size();
}

int get_version(const Identity& identity, drm_version& version) {
    version.version_major = identity.major;
    version.version_minor = identity.minor;
    version.version_patchlevel = identity.patch;
    copy_string(identity.driver, version.name, version.name_len);
    copy_string("0", version.date, version.date_len);
    copy_string(identity.description, version.desc, version.desc_len);
    return 0;
}

int get_cap(drm_get_cap& cap) {
    switch (cap.capability) {
    case DRM_CAP_PRIME: cap.value = DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT; return 0;
    case DRM_CAP_TIMESTAMP_MONOTONIC:
    case DRM_CAP_DUMB_BUFFER:
    case DRM_CAP_CRTC_IN_VBLANK_EVENT:
    case DRM_CAP_SYNCOBJ:
    case DRM_CAP_SYNCOBJ_TIMELINE:
    case DRM_CAP_ADDFB2_MODIFIERS: cap.value = 1; return 0;
    default: return -EINVAL;
    }
}

}  // namespace

void SyncObject::signal_after(uint64_t job, uint64_t point) {
    if (point == 0) jobs.clear();
    jobs[point] = job;
}

std::optional<uint64_t> SyncObject::job_of(uint64_t point) const {
    if (jobs.empty()) return std::nullopt;
    if (point == 0) return jobs.rbegin()->second;
    const auto reached = jobs.lower_bound(point);
    return reached == jobs.end() ? std::nullopt : std::optional(reached->second);
}

const std::shared_ptr<Buffer>& File::buffer(uint32_t handle) const {
    const auto found = buffers_.find(handle);
    if (found == buffers_.end()) refuse(ENOENT, "no buffer has handle {}", handle);
    return found->second;
}

SyncObject& File::sync_object(uint32_t handle) const {
    const auto found = sync_objects_.find(handle);
    if (found == sync_objects_.end()) refuse(ENOENT, "no syncobj has handle {}", handle);
    return *found->second;
}

uint32_t File::add_buffer(std::shared_ptr<Buffer> buffer) { return add_handle(buffers_, std::move(buffer)); }

uint32_t File::add_plain_buffer(std::shared_ptr<Buffer> buffer) {
    const uint32_t handle = add_buffer(std::move(buffer));
    imported(handle);
    return handle;
}

uint32_t File::add_sync_object(std::shared_ptr<SyncObject> object) {
    return add_handle(sync_objects_, std::move(object));
}

int File::export_fence(uint64_t job) {
    queue_.wait(job);
    return create_sync_file();
}

int File::ioctl(const Identity& identity, unsigned number, const Argument& argument) {
    if (number >= DRM_COMMAND_BASE && number < DRM_COMMAND_END)
        return driver_ioctl(number - DRM_COMMAND_BASE, argument);
    switch (number) {
    case number_of(DRM_IOCTL_VERSION): return get_version(identity, argument.as<drm_version>());
    case number_of(DRM_IOCTL_GET_CAP): return get_cap(argument.as<drm_get_cap>());
    case number_of(DRM_IOCTL_GEM_CLOSE):
    case number_of(DRM_IOCTL_PRIME_HANDLE_TO_FD):
    case number_of(DRM_IOCTL_PRIME_FD_TO_HANDLE): return buffer_ioctl(number, argument);
    default: return sync_ioctl(number, argument);
    }
}

int File::buffer_ioctl(unsigned number, const Argument& argument) {
    if (number == number_of(DRM_IOCTL_GEM_CLOSE)) {
        const uint32_t handle = argument.as<drm_gem_close>().handle;
        if (!buffers_.contains(handle)) refuse(EINVAL, "GEM_CLOSE: no buffer has handle {}", handle);
        closing(handle);
        addresses_.unmap(*buffers_[handle]);
        buffers_.erase(handle);
        return 0;
    }
    auto& prime = argument.as<drm_prime_handle>();
    if (number == number_of(DRM_IOCTL_PRIME_HANDLE_TO_FD)) {
        if (prime.flags & ~(DRM_CLOEXEC | DRM_RDWR)) refuse(EINVAL, "PRIME_HANDLE_TO_FD: flags {:#x}", prime.flags);
        const std::shared_ptr<Buffer> exported = buffer(prime.handle);
        exported->shared = true;
        queue_.wait(exported->last_write);
        prime.fd = export_dma_buf(*exported, prime.flags & DRM_CLOEXEC);
        return prime.fd < 0 ? -errno : 0;
    }
    const std::shared_ptr<Buffer> found = import_dma_buf(prime.fd);
    if (!found) return -EINVAL;
    const auto known = std::ranges::find_if(buffers_, [&](const auto& entry) { return entry.second == found; });
    prime.handle = known != buffers_.end() ? known->first : add_plain_buffer(found);
    return 0;
}

int File::sync_ioctl(unsigned number, const Argument& argument) {
    const auto handles = [](const auto& request) {
        return user_array<const uint32_t>(request.handles, request.count_handles);
    };
    const auto points = [](const auto& request) { return user_array<uint64_t>(request.points, request.count_handles); };

    switch (number) {
    case number_of(DRM_IOCTL_SYNCOBJ_CREATE): {
        auto& request = argument.as<drm_syncobj_create>();
        request.handle = add_sync_object(std::make_shared<SyncObject>());
        if (request.flags & DRM_SYNCOBJ_CREATE_SIGNALED) sync_object(request.handle).signal_after(0);
        return 0;
    }
    case number_of(DRM_IOCTL_SYNCOBJ_DESTROY): {
        const uint32_t handle = argument.as<drm_syncobj_destroy>().handle;
        if (!sync_objects_.erase(handle)) refuse(EINVAL, "SYNCOBJ_DESTROY: no syncobj has handle {}", handle);
        return 0;
    }
    case number_of(DRM_IOCTL_SYNCOBJ_HANDLE_TO_FD): {
        auto& request = argument.as<drm_syncobj_handle>();
        if (request.flags != DRM_SYNCOBJ_HANDLE_TO_FD_FLAGS_EXPORT_SYNC_FILE) return -EOPNOTSUPP;
        const std::optional<uint64_t> job = sync_object(request.handle).job_of(0);
        if (!job) return -EINVAL;
        request.fd = export_fence(*job);
        return request.fd < 0 ? -errno : 0;
    }
    case number_of(DRM_IOCTL_SYNCOBJ_FD_TO_HANDLE): {
        const auto& request = argument.as<drm_syncobj_handle>();
        if (request.flags != DRM_SYNCOBJ_FD_TO_HANDLE_FLAGS_IMPORT_SYNC_FILE) return -EOPNOTSUPP;
        if (!is_signalled(request.fd)) return -EINVAL;
        sync_object(request.handle).signal_after(0);
        return 0;
    }
    case number_of(DRM_IOCTL_SYNCOBJ_WAIT): {
        auto& request = argument.as<drm_syncobj_wait>();
        return wait_for_sync_objects(handles(request), {}, request.flags, request.timeout_nsec, request.first_signaled);
    }
    case number_of(DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT): {
        auto& request = argument.as<drm_syncobj_timeline_wait>();
        return wait_for_sync_objects(handles(request), points(request), request.flags, request.timeout_nsec,
                                     request.first_signaled);
    }
    case number_of(DRM_IOCTL_SYNCOBJ_RESET):
        for (const uint32_t handle : handles(argument.as<drm_syncobj_array>())) sync_object(handle).jobs.clear();
        return 0;
    case number_of(DRM_IOCTL_SYNCOBJ_SIGNAL):
        for (const uint32_t handle : handles(argument.as<drm_syncobj_array>())) sync_object(handle).signal_after(0);
        return 0;
    case number_of(DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL): {
        const auto& request = argument.as<drm_syncobj_timeline_array>();
        for (uint32_t i = 0; i < request.count_handles; ++i) {
            SyncObject& object = sync_object(handles(request)[i]);
            object.signal_after(object.job_of(0).value_or(0), points(request)[i]);
        }
        return 0;
    }
    case number_of(DRM_IOCTL_SYNCOBJ_QUERY): {
        const auto& request = argument.as<drm_syncobj_timeline_array>();
        for (uint32_t i = 0; i < request.count_handles; ++i) {
            points(request)[i] = 0;
            for (const auto& [point, job] : sync_object(handles(request)[i]).jobs)
                if (queue_.done(job) || request.flags & DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED)
                    points(request)[i] = point;
        }
        return 0;
    }
    case number_of(DRM_IOCTL_SYNCOBJ_TRANSFER): {
        const auto& request = argument.as<drm_syncobj_transfer>();
        const std::optional<uint64_t> job = sync_object(request.src_handle).job_of(request.src_point);
        if (!job) refuse(EINVAL, "SYNCOBJ_TRANSFER: point {} has no fence", request.src_point);
        sync_object(request.dst_handle).signal_after(*job, request.dst_point);
        return 0;
    }
    default: return -EACCES;  // what a render node says to the ioctls of a primary one
    }
}

int File::wait_for_sync_objects(std::span<const uint32_t> handles, std::span<const uint64_t> points, uint32_t flags,
                                int64_t deadline, uint32_t& first_signaled) {
    if (handles.empty()) refuse(EINVAL, "SYNCOBJ_WAIT without a handle");
    const bool all = flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL;
    for (;;) {
        // Work that is yet to be submitted is no earlier than the next job.
        const uint64_t next = queue_.submitted() + 1;
        uint64_t awaited = all ? 0 : next;
        for (size_t i = 0; i < handles.size(); ++i) {
            const std::optional<uint64_t> job = sync_object(handles[i]).job_of(points.empty() ? 0 : points[i]);
            if (!job && !(flags & (DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE)))
                refuse(EINVAL, "SYNCOBJ_WAIT: syncobj {} has no fence", handles[i]);
            if (all ? job.value_or(next) > awaited : job.value_or(next) < awaited) {
                awaited = job.value_or(next);
                if (!all) first_signaled = i;
            }
        }
        if (awaited != next && flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE) return 0;
        if (!queue_.wait(awaited, std::max<int64_t>(deadline, 0))) return -ETIME;
        if (awaited != next) return 0;
    }
}

}  // namespace tepui::sim
