// The amdgpu kernel driver's ioctls and checks, as Linux 6.1 has them (interface 3.49).
#include <algorithm>
#include <utility>

#include "sim/amd/command_processor.h"
#include "sim/amd/display.h"
#include "sim/amd/info.h"
#include "sim/node/gpu.h"
#include "util/arithmetic.h"

namespace tepui::sim::amd {
namespace {

using hw::amd::gpu_address;

struct Context {
    std::map<std::pair<uint32_t, uint32_t>, std::vector<uint64_t>> jobs;  // by IP and ring; a fence counts from 1
    uint64_t guilty_job = never;                                          // it and all later ones are lost
    bool stopped = false;                                                 // the GPU's thread alone uses this
};

// What the chunks of one CS say.
struct Request {
    std::vector<hw::CommandRange> commands;
    uint32_t ip = 0, ring = 0;
    bool invalidate_caches = false;
    std::optional<std::vector<uint32_t>> handles;
    std::shared_ptr<Buffer> fence_buffer;
    uint32_t fence_offset = 0;
    std::vector<drm_amdgpu_cs_chunk_syncobj> signals;
};

template <class T>
std::span<const T> chunk_items(const drm_amdgpu_cs_chunk& chunk) {
    return user_array<const T>(chunk.chunk_data, size_t{4} * chunk.length_dw / sizeof(T));
}

template <class T>
const T& chunk_item(const drm_amdgpu_cs_chunk& chunk) {
    if (chunk_items<T>(chunk).empty()) refuse(EINVAL, "CS: chunk {} is too short", chunk.chunk_id);
    return chunk_items<T>(chunk).front();
}

// Timeouts are times, and a negative one never comes.
uint64_t deadline_of(uint64_t timeout) { return static_cast<int64_t>(timeout) < 0 ? never : timeout; }

class AmdgpuFile final : public File {
public:
    AmdgpuFile(Queue& queue, Machine& machine) : File(queue), machine_(machine) {}

    int driver_ioctl(unsigned number, const Argument& argument) override {
        switch (number) {
        case DRM_AMDGPU_INFO: return query_info(machine_.chip, argument.as<drm_amdgpu_info>());
        case DRM_AMDGPU_GEM_CREATE: return create_buffer(argument.as<drm_amdgpu_gem_create>());
        case DRM_AMDGPU_GEM_MMAP: return map_for_cpu(argument.as<drm_amdgpu_gem_mmap>());
        case DRM_AMDGPU_GEM_VA: return map_for_gpu(argument.as<drm_amdgpu_gem_va>());
        case DRM_AMDGPU_GEM_METADATA: return metadata(argument.as<drm_amdgpu_gem_metadata>());
        case DRM_AMDGPU_GEM_OP: return buffer_operation(argument.as<drm_amdgpu_gem_op>());
        case DRM_AMDGPU_GEM_WAIT_IDLE: return wait_for_buffer(argument.as<drm_amdgpu_gem_wait_idle>());
        case DRM_AMDGPU_CTX: return context_operation(argument.as<drm_amdgpu_ctx>());
        case DRM_AMDGPU_BO_LIST: return list_operation(argument.as<drm_amdgpu_bo_list>());
        case DRM_AMDGPU_CS: return submit(argument.as<drm_amdgpu_cs>());
        case DRM_AMDGPU_WAIT_CS: return wait_for_fence(argument.as<drm_amdgpu_wait_cs>());
        case DRM_AMDGPU_WAIT_FENCES: return wait_for_fences(argument.as<drm_amdgpu_wait_fences>());
        case DRM_AMDGPU_FENCE_TO_HANDLE: return fence_to_handle(argument.as<drm_amdgpu_fence_to_handle>());
        case DRM_AMDGPU_GEM_USERPTR: return -ENODEV;  // as a kernel built without it
        default: refuse(EINVAL, "amdgpu's ioctl {:#x} is unknown or not simulated", number);
        }
    }

private:
    int create_buffer(drm_amdgpu_gem_create& request) {
        constexpr uint64_t allowed = AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED | AMDGPU_GEM_CREATE_NO_CPU_ACCESS |
                                     AMDGPU_GEM_CREATE_CPU_GTT_USWC | AMDGPU_GEM_CREATE_VRAM_CLEARED |
                                     AMDGPU_GEM_CREATE_VM_ALWAYS_VALID | AMDGPU_GEM_CREATE_EXPLICIT_SYNC |
                                     create_discardable;
        const drm_amdgpu_gem_create_in in = request.in;
        if (in.domain_flags & ~allowed) refuse(EINVAL, "GEM_CREATE: flags {:#x}", in.domain_flags);
        if (in.domains & ~uint64_t{AMDGPU_GEM_DOMAIN_CPU | AMDGPU_GEM_DOMAIN_GTT | AMDGPU_GEM_DOMAIN_VRAM})
            refuse(EINVAL, "GEM_CREATE: domains {:#x} are unknown or not simulated", in.domains);
        if (in.bo_size == 0) refuse(EINVAL, "GEM_CREATE: the size is 0");
        if (in.bo_size >= gtt_size || Buffer::total_size() + in.bo_size > gtt_size + vram_size) return -ENOMEM;
        std::shared_ptr<Buffer> created = Buffer::create(in.bo_size);
        if (!created) return -ENOMEM;
        created->flags = in.domain_flags;
        created->domains = in.domains;
        created->alignment = in.alignment;
        request = {};
        request.out.handle = add_buffer(created);
        if (in.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID) always_listed_.push_back(request.out.handle);
        return 0;
    }

    void imported(uint32_t handle) override {
        if (!buffer(handle)->domains) buffer(handle)->domains = AMDGPU_GEM_DOMAIN_GTT;
    }
    void closing(uint32_t handle) override { std::erase(always_listed_, handle); }

    int map_for_cpu(drm_amdgpu_gem_mmap& request) const {
        if (buffer(request.in.handle)->flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS)
            refuse(EPERM, "GEM_MMAP: buffer {} was created with NO_CPU_ACCESS", request.in.handle);
        request.out.addr_ptr = mmap_offset(request.in.handle);
        return 0;
    }

    int map_for_gpu(const drm_amdgpu_gem_va& request) {
        constexpr uint32_t allowed = AMDGPU_VM_DELAY_UPDATE | AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE |
                                     AMDGPU_VM_PAGE_EXECUTABLE | AMDGPU_VM_MTYPE_MASK | page_no_allocate;
        const uint64_t address = gpu_address(request.va_address), size = request.map_size;
        if (request.va_address < reserved_addresses ||
            (request.va_address >= address_hole_start && request.va_address < -address_hole_start) ||
            !range_fits(address, size, gpu_address(-reserved_addresses)))
            refuse(EINVAL, "GEM_VA: {} bytes at {:#x} are outside the address space", size, request.va_address);
        if (request.flags & ~allowed) refuse(EINVAL, "GEM_VA: flags {:#x} are unknown or not simulated", request.flags);
        if (request.operation != AMDGPU_VA_OP_MAP && request.operation != AMDGPU_VA_OP_UNMAP)
            refuse(EINVAL, "GEM_VA: operation {} is unknown or not simulated", request.operation);

        const std::shared_ptr<Buffer>& mapped = buffer(request.handle);
        if (request.operation == AMDGPU_VA_OP_UNMAP) {
            const Mapping* mapping = addresses_.find(address);
            if (!mapping || mapping->buffer != mapped || !addresses_.unmap(address))
                refuse(ENOENT, "GEM_VA: buffer {} has no mapping that starts at {:#x}", request.handle, address);
            return 0;
        }
        if ((address | size | request.offset_in_bo) % page_size != 0 || size == 0)
            refuse(EINVAL, "GEM_VA: {} bytes at {:#x} are not whole pages", size, address);
        if (!range_fits(request.offset_in_bo, size, mapped->size()))
            refuse(EINVAL, "GEM_VA: {} bytes from {} of a buffer of {}", size, request.offset_in_bo, mapped->size());
        if (!addresses_.map(
                {address, size, mapped, request.offset_in_bo, !!(request.flags & AMDGPU_VM_PAGE_WRITEABLE)}))
            refuse(EINVAL, "GEM_VA: {} bytes at {:#x} overlap another mapping", size, address);
        return 0;
    }

    int metadata(drm_amdgpu_gem_metadata& request) const {
        std::vector<std::byte>& stored = buffer(request.handle)->metadata;
        const auto bytes = std::as_writable_bytes(std::span(&request.data, 1));
        if (request.op == AMDGPU_GEM_METADATA_OP_GET_METADATA) {
            request.data = {};
            std::ranges::copy(stored, bytes.begin());
        } else if (request.op == AMDGPU_GEM_METADATA_OP_SET_METADATA &&
                   request.data.data_size_bytes <= sizeof request.data.data) {
            stored.assign(bytes.begin(), bytes.end());
        } else {
            refuse(EINVAL, "GEM_METADATA: operation {} with {} bytes", request.op, request.data.data_size_bytes);
        }
        return 0;
    }

    int buffer_operation(const drm_amdgpu_gem_op& request) const {
        const Buffer& asked = *buffer(request.handle);
        if (request.op != AMDGPU_GEM_OP_GET_GEM_CREATE_INFO)
            refuse(EINVAL, "GEM_OP: operation {} is unknown or not simulated", request.op);
        user_array<drm_amdgpu_gem_create_in>(request.value, 1)[0] = {asked.size(), asked.alignment, asked.domains,
                                                                     asked.flags};
        return 0;
    }

    int wait_for_buffer(drm_amdgpu_gem_wait_idle& request) {
        const bool idle = queue_.wait(buffer(request.in.handle)->last_use, deadline_of(request.in.timeout));
        request.out = {.status = !idle};
        return 0;
    }

    const std::shared_ptr<Context>& context(uint32_t id) const {
        const auto found = contexts_.find(id);
        if (found == contexts_.end()) refuse(EINVAL, "no context has number {}", id);
        return found->second;
    }

    int context_operation(drm_amdgpu_ctx& request) {
        const drm_amdgpu_ctx_in in = request.in;
        request = {};
        if (in.op == AMDGPU_CTX_OP_ALLOC_CTX) {
            if (in.priority > AMDGPU_CTX_PRIORITY_NORMAL) return -EACCES;
            contexts_[request.out.alloc.ctx_id = ++last_id_] = std::make_shared<Context>();
            return 0;
        }
        const bool guilty = context(in.ctx_id)->guilty_job != never;
        switch (in.op) {
        case AMDGPU_CTX_OP_FREE_CTX: contexts_.erase(in.ctx_id); return 0;
        case AMDGPU_CTX_OP_QUERY_STATE:
            request.out.state.reset_status = guilty ? AMDGPU_CTX_UNKNOWN_RESET : AMDGPU_CTX_NO_RESET;
            return 0;
        case AMDGPU_CTX_OP_QUERY_STATE2:
            request.out.state.flags = guilty ? AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY : 0;
            return 0;
        default: return -EINVAL;
        }
    }

    std::vector<uint32_t> read_list(const drm_amdgpu_bo_list_in& list) const {
        if (list.bo_number > 0 && list.bo_info_size < sizeof(uint32_t))
            refuse(EINVAL, "a buffer list has entries of {} bytes", list.bo_info_size);
        const auto entries = user_array<const std::byte>(list.bo_info_ptr, size_t{list.bo_number} * list.bo_info_size);
        std::vector<uint32_t> handles(list.bo_number);
        for (size_t i = 0; i < handles.size(); ++i) {
            std::memcpy(&handles[i], &entries[i * list.bo_info_size], sizeof(uint32_t));
            buffer(handles[i]);
        }
        return handles;
    }

    int list_operation(drm_amdgpu_bo_list& request) {
        const drm_amdgpu_bo_list_in in = request.in;
        const uint32_t handle = in.operation == AMDGPU_BO_LIST_OP_CREATE ? ++last_id_ : in.list_handle;
        if (in.operation > AMDGPU_BO_LIST_OP_UPDATE) refuse(EINVAL, "BO_LIST: operation {}", in.operation);
        if (in.operation == AMDGPU_BO_LIST_OP_DESTROY)
            lists_.erase(handle);
        else
            lists_[handle] = read_list(in);
        request.out = {.list_handle = handle};
        return 0;
    }

    void read_commands(const drm_amdgpu_cs_chunk_ib& chunk, Request& request) const {
        if (chunk.ip_instance != 0 || chunk.ring >= ring_count(chunk.ip_type))
            refuse(EINVAL, "CS: IP {} has no ring {}", chunk.ip_type, chunk.ring);
        if (!request.commands.empty() && (chunk.ip_type != request.ip || chunk.ring != request.ring))
            refuse(EINVAL, "CS: a submission to several rings is not simulated");
        if (chunk.flags & (AMDGPU_IB_FLAG_CE | AMDGPU_IB_FLAGS_SECURE)) refuse(EINVAL, "CS: flags {:#x}", chunk.flags);
        request.ip = chunk.ip_type;
        request.ring = chunk.ring;
        request.invalidate_caches |= (chunk.flags & AMDGPU_IB_FLAG_EMIT_MEM_SYNC) != 0;
        request.commands.push_back({gpu_address(chunk.va_start), chunk.ib_bytes / 4});
    }

    // All work runs in order, so what a job waits for need only exist.
    void read_chunk(const drm_amdgpu_cs_chunk& chunk, Request& request) const {
        const auto expect_fence = [&](uint32_t handle, uint64_t point) {
            if (!sync_object(handle).job_of(point)) refuse(EINVAL, "CS: syncobj {} has no fence to wait for", handle);
        };
        switch (chunk.chunk_id) {
        case AMDGPU_CHUNK_ID_IB: return read_commands(chunk_item<drm_amdgpu_cs_chunk_ib>(chunk), request);
        case AMDGPU_CHUNK_ID_BO_HANDLES: request.handles = read_list(chunk_item<drm_amdgpu_bo_list_in>(chunk)); return;
        case AMDGPU_CHUNK_ID_FENCE: {
            const auto& fence = chunk_item<drm_amdgpu_cs_chunk_fence>(chunk);
            request.fence_buffer = buffer(fence.handle);
            request.fence_offset = fence.offset;
            if (request.fence_buffer->size() != page_size || !range_fits(fence.offset, 8, page_size) ||
                fence.offset % 8)
                refuse(EINVAL, "CS: the user fence must lie in a buffer of one page");
            return;
        }
        case AMDGPU_CHUNK_ID_DEPENDENCIES:
        case AMDGPU_CHUNK_ID_SCHEDULED_DEPENDENCIES:
            for (const auto& each : chunk_items<drm_amdgpu_cs_chunk_dep>(chunk))
                job_of({each.ctx_id, each.ip_type, each.ip_instance, each.ring, each.handle});
            return;
        case AMDGPU_CHUNK_ID_SYNCOBJ_IN:
            for (const auto& each : chunk_items<drm_amdgpu_cs_chunk_sem>(chunk)) expect_fence(each.handle, 0);
            return;
        case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT:
            for (const auto& each : chunk_items<drm_amdgpu_cs_chunk_syncobj>(chunk))
                expect_fence(each.handle, each.point);
            return;
        case AMDGPU_CHUNK_ID_SYNCOBJ_OUT:
            for (const auto& each : chunk_items<drm_amdgpu_cs_chunk_sem>(chunk))
                request.signals.push_back({each.handle});
            return;
        case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL:
            for (const auto& each : chunk_items<drm_amdgpu_cs_chunk_syncobj>(chunk)) request.signals.push_back(each);
            return;
        default: refuse(EINVAL, "CS: chunk {} is unknown", chunk.chunk_id);
        }
    }

    Request read_request(const drm_amdgpu_cs_in& in) const {
        Request request;
        for (const uint64_t pointer : user_array<const uint64_t>(in.chunks, in.num_chunks))
            read_chunk(user_array<const drm_amdgpu_cs_chunk>(pointer, 1)[0], request);
        if (request.commands.empty()) refuse(EINVAL, "CS without a command buffer");
        for (const auto& signal : request.signals) sync_object(signal.handle);
        if (in.bo_list_handle) {
            if (request.handles) refuse(EINVAL, "CS with two lists of buffers");
            if (!lists_.contains(in.bo_list_handle)) refuse(ENOENT, "CS: no list has handle {}", in.bo_list_handle);
            request.handles = lists_.at(in.bo_list_handle);
        }
        return request;
    }

    int submit(drm_amdgpu_cs& call) {
        const std::shared_ptr<Context> owner = context(call.in.ctx_id);
        if (owner->guilty_job != never) return -ECANCELED;
        const Request request = read_request(call.in);
        std::vector<BufferUse> uses;
        for (const uint32_t handle : always_listed_) uses.push_back({buffer(handle).get()});
        if (request.handles)
            for (const uint32_t handle : *request.handles) uses.push_back({buffer(handle).get()});

        // Before the job is queued, as that may wait for it and let other calls in.
        const uint64_t job = queue_.submitted() + 1;
        std::vector<uint64_t>& jobs = owner->jobs[{request.ip, request.ring}];
        jobs.push_back(job);
        const uint64_t fence = call.out.handle = jobs.size();
        for (const auto& signal : request.signals) sync_object(signal.handle).signal_after(job, signal.point);

        const auto run = [&machine = machine_, owner, commands = request.commands, ip = request.ip,
                          invalidate = request.invalidate_caches](const Memory& memory) {
            if (std::exchange(owner->stopped, true)) return;
            execute(machine, memory, {commands, ip == AMDGPU_HW_IP_COMPUTE, invalidate});
            owner->stopped = false;
        };
        const auto finish = [owner, job, fence, page = request.fence_buffer,
                             offset = request.fence_offset](const Fault* failure) {
            if (failure) owner->guilty_job = job;
            if (page && job < owner->guilty_job)
                __atomic_store_n(reinterpret_cast<uint64_t*>(page->data() + offset), fence, __ATOMIC_RELEASE);
        };
        queue_.submit({addresses_.view(uses), request.ip, request.commands, run, finish});
        return 0;
    }

    uint64_t job_of(const drm_amdgpu_fence& fence) const {
        if (fence.ring >= ring_count(fence.ip_type)) refuse(EINVAL, "IP {} has no ring {}", fence.ip_type, fence.ring);
        const std::vector<uint64_t>& jobs = context(fence.ctx_id)->jobs[{fence.ip_type, fence.ring}];
        const uint64_t number = fence.seq_no == ~uint64_t{0} ? jobs.size() : fence.seq_no;
        if (number > jobs.size()) refuse(EINVAL, "fence {} has not been submitted", number);
        return number > 0 ? jobs[number - 1] : 0;
    }

    // 1 if the fence has passed, 0 if not, or -errno.
    int wait(const drm_amdgpu_fence& fence, uint64_t timeout) {
        const std::shared_ptr<Context> owner = context(fence.ctx_id);
        const uint64_t job = job_of(fence);
        if (!queue_.wait(job, deadline_of(timeout))) return 0;
        return job >= owner->guilty_job ? -ECANCELED : 1;
    }

    int wait_for_fence(drm_amdgpu_wait_cs& request) {
        const drm_amdgpu_wait_cs_in in = request.in;
        const int passed = wait({in.ctx_id, in.ip_type, in.ip_instance, in.ring, in.handle}, in.timeout);
        request.out.status = passed == 0;
        return std::min(passed, 0);
    }

    int wait_for_fences(drm_amdgpu_wait_fences& request) {
        const auto fences = user_array<const drm_amdgpu_fence>(request.in.fences, request.in.fence_count);
        if (fences.empty()) refuse(EINVAL, "WAIT_FENCES without a fence");
        const auto [first, last] = std::ranges::minmax_element(fences, {}, [&](auto& fence) { return job_of(fence); });
        const int passed = wait(request.in.wait_all ? *last : *first, request.in.timeout_ns);
        request.out = {passed > 0, static_cast<uint32_t>(first - fences.begin())};
        return std::min(passed, 0);
    }

    int fence_to_handle(drm_amdgpu_fence_to_handle& request) {
        const uint64_t job = job_of(request.in.fence);
        if (request.in.what == AMDGPU_FENCE_TO_HANDLE_GET_SYNC_FILE_FD) {
            const int fd = export_fence(job);
            request.out.handle = fd;
            return fd < 0 ? -errno : 0;
        }
        if (request.in.what != AMDGPU_FENCE_TO_HANDLE_GET_SYNCOBJ) return -EOPNOTSUPP;
        request.out.handle = add_sync_object(std::make_shared<SyncObject>());
        sync_object(request.out.handle).signal_after(job);
        return 0;
    }

    // Of Linux 6.1, and not in the header of libdrm 2.4.114.
    static constexpr uint32_t create_discardable = 1 << 12, page_no_allocate = 1 << 9;

    Machine& machine_;
    std::map<uint32_t, std::shared_ptr<Context>> contexts_;
    std::map<uint32_t, std::vector<uint32_t>> lists_;
    std::vector<uint32_t> always_listed_;
    uint32_t last_id_ = 0;
};

class Amdgpu final : public Gpu {
public:
    explicit Amdgpu(const Chip& chip) : machine_(chip) {}

    Identity identity() const override {
        return {"amdgpu", "AMD GPU", 3, 49, 0x1002, machine_.chip.pci_device, machine_.chip.pci_revision};
    }
    std::unique_ptr<File> open(Queue& queue) override { return std::make_unique<AmdgpuFile>(queue, machine_); }
    std::unique_ptr<Tilings> display_tilings() const override { return amd::display_tilings(machine_.chip); }

private:
    Machine machine_;
};

}  // namespace
}  // namespace tepui::sim::amd

std::unique_ptr<tepui::sim::Gpu> tepui::sim::create_gpu(std::string_view chip) {
    const auto* found = std::ranges::find(amd::chips, chip, &amd::Chip::name);
    return found == std::end(amd::chips) ? nullptr : std::make_unique<amd::Amdgpu>(*found);
}
