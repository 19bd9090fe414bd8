// The msm kernel driver's ioctls and checks, as Linux 6.8 has them (interface 1.12).
#include <drm.h>

#include <algorithm>
#include <bit>
#include <set>

#include "sim/adreno/command_processor.h"
#include "sim/adreno/display.h"
#include "sim/node/dma_buf.h"
#include "sim/node/gpu.h"
#include "sim/node/injection.h"
#include "uapi/msm.h"
#include "util/arithmetic.h"

namespace tepui::sim::adreno {
namespace {

constexpr uint64_t first_address = uint64_t{1} << 32;
constexpr uint64_t system_memory = uint64_t{4} << 30;
constexpr uint32_t priorities = 3;
constexpr uint32_t most_metadata = 128, most_name = 32;

constexpr unsigned number_of(uint32_t request) { return _IOC_NR(request) - DRM_COMMAND_BASE; }

uint64_t time_of(const msm::Deadline& deadline) {
    constexpr int64_t second = 1'000'000'000;
    if (deadline.seconds >= INT64_MAX / second) return never;
    return std::max<int64_t>(deadline.seconds * second + deadline.nanoseconds, 0);
}

struct SubmitQueue {
    std::map<uint32_t, uint64_t> jobs;  // by fence, until they are done
    uint32_t last_fence = 0, faults = 0;
};

class MsmFile final : public File {
public:
    MsmFile(Queue& queue, const Chip& chip) : File(queue), chip_(chip) { queues_[0] = std::make_shared<SubmitQueue>(); }

    int driver_ioctl(unsigned number, const Argument& argument) override {
        switch (number) {
        case number_of(msm::get_param): return get_parameter(argument.as<msm::ParamArgs>());
        case number_of(msm::set_param): return set_parameter(argument.as<msm::ParamArgs>());
        case number_of(msm::gem_new): return create_buffer(argument.as<msm::GemNew>());
        case number_of(msm::gem_info): return buffer_info(argument.as<msm::GemInfo>());
        case number_of(msm::cpu_prep): return wait_for_buffer(argument.as<msm::CpuPrep>());
        case number_of(msm::cpu_fini): buffer(argument.as<msm::CpuFini>().handle); return 0;
        case number_of(msm::madvise): return advise(argument.as<msm::Madvise>());
        case number_of(msm::submit): return submit(argument.as<msm::Submit>());
        case number_of(msm::wait_fence): return wait_for_fence(argument.as<msm::WaitFence>());
        case number_of(msm::queue_new): return create_queue(argument.as<msm::QueueNew>());
        case number_of(msm::queue_close): return close_queue(argument.as<uint32_t>());
        case number_of(msm::queue_query): return query_queue(argument.as<msm::QueueQuery>());
        default: return -EINVAL;
        }
    }

private:
    std::optional<uint64_t> parameter(msm::Param which) const {
        switch (which) {
        case msm::Param::gpu_id: return chip_.gpu_id;
        case msm::Param::gmem_size: return chip_.gmem_size;
        case msm::Param::chip_id: return chip_.chip_id + (injects(Injection::unknown_chip) ? 0x100 : 0);
        case msm::Param::max_frequency: return 710'000'000;
        case msm::Param::timestamp: return clock_ticks();
        case msm::Param::gmem_base: return chip_.gmem_base;
        case msm::Param::priorities: return priorities;
        case msm::Param::per_process_tables: return 0;
        case msm::Param::faults: return *faults_;
        case msm::Param::suspends: return 0;
        case msm::Param::address_start: return first_address;
        case msm::Param::address_size: return chip_.address_space;
        case msm::Param::highest_bank_bit: return chip_.highest_bank_bit;
        default: return std::nullopt;
        }
    }

    int get_parameter(msm::ParamArgs& call) const {
        if (injects(Injection::firmware)) return -ENXIO;
        const std::optional<uint64_t> value = parameter(call.param);
        if (call.pipe != msm::pipe_3d || call.length || call.pad || !value) return -EINVAL;
        call.value = *value;
        return 0;
    }

    // The names only go into crash reports.
    static int set_parameter(const msm::ParamArgs& call) {
        if (call.pipe != msm::pipe_3d) return -EINVAL;
        if (call.param == msm::Param::process_name || call.param == msm::Param::command_line) return 0;
        return call.param == msm::Param::profiling ? -EPERM : -EINVAL;
    }

    int create_buffer(msm::GemNew& call) {
        using Flags = msm::GemNew;
        if (call.flags & ~(Flags::scanout | Flags::gpu_read_only | Flags::cache_mask) ||
            !std::has_single_bit(call.flags & Flags::cache_mask))
            refuse(EINVAL, "GEM_NEW: the flags {:#x} are invalid", call.flags);
        if (call.size == 0) refuse(EINVAL, "GEM_NEW: the size is 0");
        if (!range_fits(Buffer::total_size(), call.size, system_memory)) return -ENOMEM;
        std::shared_ptr<Buffer> created = Buffer::create(call.size);
        if (!created) return -ENOMEM;
        created->flags = call.flags;
        call.handle = add_buffer(std::move(created));
        return 0;
    }

    // A buffer is mapped when its address is first needed.
    std::optional<uint64_t> address_of(uint32_t handle) {
        if (const auto known = placed_.find(handle); known != placed_.end()) return known->second;
        const std::shared_ptr<Buffer>& object = buffer(handle);
        const auto address = addresses_.place(object, first_address, first_address + chip_.address_space, page_size,
                                              !(object->flags & msm::GemNew::gpu_read_only));
        if (address) placed_[handle] = *address;
        return address;
    }

    // Boards differ in the range that their kernels allow. Here a capture of any of them has its addresses.
    int place_at(uint32_t handle, uint64_t address) {
        const std::shared_ptr<Buffer>& object = buffer(handle);
        if (placed_.contains(handle)) return placed_[handle] == address ? 0 : -EBUSY;
        if (address == 0 || address % page_size != 0 || !range_fits(address, object->size(), uint64_t{1} << 48) ||
            !addresses_.map({address, object->size(), object, 0, !(object->flags & msm::GemNew::gpu_read_only)}))
            return -ENOSPC;
        placed_[handle] = address;
        return 0;
    }

    void closing(uint32_t handle) override {
        placed_.erase(handle);
        purgeable_.erase(handle);
    }

    int buffer_info(msm::GemInfo& call) {
        Buffer& object = *buffer(call.handle);
        switch (call.info) {
        case msm::Info::mmap_offset: call.value = mmap_offset(call.handle); return 0;
        case msm::Info::address: call.value = address_of(call.handle).value_or(0); return call.value ? 0 : -ENOSPC;
        case msm::Info::set_address: return place_at(call.handle, call.value);
        case msm::Info::flags: call.value = object.flags; return 0;
        case msm::Info::set_name: return call.length < most_name ? 0 : -EINVAL;
        case msm::Info::set_metadata: {
            if (call.length > most_metadata) return -EOVERFLOW;
            const auto bytes = user_array<const std::byte>(call.value, call.length);
            object.metadata.assign(bytes.begin(), bytes.end());
            return 0;
        }
        case msm::Info::metadata:
            if (call.value && call.length < object.metadata.size()) return -EOVERFLOW;
            call.length = object.metadata.size();
            if (call.value) std::ranges::copy(object.metadata, user_array<std::byte>(call.value, call.length).begin());
            return 0;
        default: return -EINVAL;
        }
    }

    int wait_for_buffer(const msm::CpuPrep& call) {
        using Op = msm::CpuPrep;
        if (call.op & ~(Op::read | Op::write | Op::no_wait | Op::boost))
            refuse(EINVAL, "GEM_CPU_PREP: the operation {:#x} is invalid", call.op);
        const Buffer& object = *buffer(call.handle);
        const uint64_t job = call.op & Op::write ? object.last_use : object.last_write;
        if (call.op & Op::no_wait) return queue_.done(job) ? 0 : -EBUSY;
        return queue_.wait(job, time_of(call.deadline)) ? 0 : -ETIMEDOUT;
    }

    int advise(msm::Madvise& call) {
        buffer(call.handle);
        if (call.advice > msm::Madvise::dont_need) refuse(EINVAL, "GEM_MADVISE: advice {} is invalid", call.advice);
        if (call.advice == msm::Madvise::dont_need) {
            purgeable_.insert(call.handle);
        } else {
            purgeable_.erase(call.handle);
        }
        call.retained = 1;
        return 0;
    }

    const std::shared_ptr<SubmitQueue>& submit_queue(uint32_t id) const {
        const auto found = queues_.find(id);
        if (found == queues_.end()) refuse(ENOENT, "no submit queue has ID {}", id);
        return found->second;
    }

    int create_queue(msm::QueueNew& call) {
        if (call.flags || call.priority >= priorities) return -EINVAL;
        queues_[call.id = ++last_queue_] = std::make_shared<SubmitQueue>();
        return 0;
    }

    int close_queue(uint32_t id) { return id != 0 && queues_.erase(id) ? 0 : -ENOENT; }

    int query_queue(msm::QueueQuery& call) const {
        const uint32_t faults = submit_queue(call.id)->faults;
        if (call.pad || call.param != msm::QueueQuery::faults) return -EINVAL;
        const uint32_t size = std::min<uint32_t>(call.length, sizeof faults);
        if (size > 0) std::memcpy(user_array<std::byte>(call.data, size).data(), &faults, size);
        call.length = size > 0 ? size : sizeof faults;
        return 0;
    }

    std::vector<BufferUse> read_buffers(std::span<const msm::SubmitBuffer> list) {
        using Flags = msm::SubmitBuffer;
        std::vector<BufferUse> uses;
        std::set<uint32_t> seen;
        for (const auto& [flags, handle, presumed] : list) {
            if (flags & ~(Flags::read | Flags::write | Flags::dump | Flags::no_implicit_sync) ||
                !(flags & (Flags::read | Flags::write)))
                refuse(EINVAL, "SUBMIT: buffer {} has the invalid flags {:#x}", handle, flags);
            if (!seen.insert(handle).second) refuse(EINVAL, "SUBMIT: buffer {} is listed twice", handle);
            if (purgeable_.contains(handle)) refuse(EBUSY, "SUBMIT: buffer {} is marked as not needed", handle);
            if (!address_of(handle)) refuse(ENOSPC, "SUBMIT: there is no address for buffer {}", handle);
            uses.push_back({buffer(handle).get(), (flags & Flags::write) != 0});
        }
        return uses;
    }

    std::vector<hw::CommandRange> read_commands(const msm::Submit& call, std::span<const msm::SubmitBuffer> list) {
        std::vector<hw::CommandRange> commands;
        for (const auto& command : user_array<const msm::SubmitCommand>(call.commands, call.command_count)) {
            if (command.type < msm::CommandType::run || command.type > msm::CommandType::context_restore)
                refuse(EINVAL, "SUBMIT: a command has the invalid type {}", static_cast<uint32_t>(command.type));
            if (command.buffer_index >= list.size())
                refuse(EINVAL, "SUBMIT: a command is in buffer {} of {}", command.buffer_index, list.size());
            const uint32_t handle = list[command.buffer_index].handle;
            if (command.size == 0 || (command.size | command.offset) % 4 != 0 ||
                !range_fits(command.offset, command.size, buffer(handle)->size()))
                refuse(EINVAL, "SUBMIT: {} bytes at {:#x} are no dwords of buffer {}", command.size, command.offset,
                       handle);
            if (command.relocation_count) refuse(EINVAL, "SUBMIT: a6xx takes no relocations");
            if (command.type != msm::CommandType::target)
                commands.push_back({*address_of(handle) + command.offset, command.size / 4});
        }
        return commands;
    }

    std::vector<msm::SubmitSyncobj> read_sync_objects(uint64_t first, uint32_t count, uint32_t stride) const {
        std::vector<msm::SubmitSyncobj> entries(count);
        const auto bytes = user_array<const std::byte>(first, size_t{count} * stride);
        for (size_t i = 0; i < count; ++i) {
            std::memcpy(&entries[i], bytes.data() + i * stride, std::min<size_t>(stride, sizeof entries[i]));
            sync_object(entries[i].handle);
        }
        return entries;
    }

    // There is one queue, so whatever a submission could wait for comes before it.
    int submit(msm::Submit& call) {
        using Flags = msm::Submit;
        constexpr uint32_t known = Flags::no_implicit_sync | Flags::fence_fd_in | Flags::fence_fd_out |
                                   Flags::syncobj_in | Flags::syncobj_out | Flags::fence_number_in;
        if ((call.flags & ~known) != msm::pipe_3d || call.pad)
            refuse(EINVAL, "SUBMIT: the flags {:#x} are invalid", call.flags);
        if (call.flags & Flags::fence_fd_in && !is_signalled(call.fence_fd)) return -EINVAL;
        const std::shared_ptr<SubmitQueue> owner = submit_queue(call.queue);
        const auto list = user_array<const msm::SubmitBuffer>(call.buffers, call.buffer_count);
        const std::vector<BufferUse> uses = read_buffers(list);
        const std::vector<hw::CommandRange> commands = read_commands(call, list);
        const auto waits = read_sync_objects(
            call.in_syncobjs, call.flags & Flags::syncobj_in ? call.in_syncobj_count : 0, call.syncobj_stride);
        const auto signals = read_sync_objects(
            call.out_syncobjs, call.flags & Flags::syncobj_out ? call.out_syncobj_count : 0, call.syncobj_stride);
        for (const auto& wait : waits)
            if (!sync_object(wait.handle).job_of(wait.point))
                refuse(EINVAL, "SUBMIT: syncobj {} has no fence", wait.handle);

        // Before the job is queued, as that may wait for it and let other calls in.
        const uint64_t job = queue_.submitted() + 1;
        const uint32_t fence = owner->last_fence =
            call.flags & Flags::fence_number_in ? call.fence : owner->last_fence + 1;
        owner->jobs[call.fence = fence] = job;
        for (const auto& wait : waits)
            if (wait.flags & msm::SubmitSyncobj::reset) sync_object(wait.handle).jobs.clear();
        for (const auto& signal : signals) sync_object(signal.handle).signal_after(job, signal.point);

        if (!machine_) machine_ = std::make_unique<Machine>(chip_);
        const auto run = [&machine = *machine_, commands](const Memory& memory) { execute(machine, memory, commands); };
        const auto finish = [owner, fence, faults = faults_](const Fault* failure) {
            owner->jobs.erase(fence);
            owner->faults += failure != nullptr;
            *faults += failure != nullptr;
        };
        queue_.submit({addresses_.view(uses), 0, commands, run, finish});
        if (call.flags & Flags::fence_fd_out && (call.fence_fd = export_fence(job)) < 0) return -errno;
        return 0;
    }

    int wait_for_fence(const msm::WaitFence& call) {
        const SubmitQueue& owner = *submit_queue(call.queue);
        if (call.flags & ~msm::WaitFence::boost) refuse(EINVAL, "WAIT_FENCE: the flags {:#x} are invalid", call.flags);
        if (static_cast<int32_t>(call.fence - owner.last_fence) > 0)
            refuse(EINVAL, "WAIT_FENCE: fence {} has not been submitted", call.fence);
        const auto job = owner.jobs.find(call.fence);
        return job == owner.jobs.end() || queue_.wait(job->second, time_of(call.deadline)) ? 0 : -ETIMEDOUT;
    }

    const Chip& chip_;
    std::unique_ptr<Machine> machine_;     // each client has its own, as no client can count on what another left
    std::map<uint32_t, uint64_t> placed_;  // addresses, by handle
    std::set<uint32_t> purgeable_;
    std::map<uint32_t, std::shared_ptr<SubmitQueue>> queues_;
    uint32_t last_queue_ = 0;
    std::shared_ptr<uint32_t> faults_ = std::make_shared<uint32_t>();
};

class Msm final : public Gpu {
public:
    explicit Msm(const Chip& chip) : chip_(chip) {}

    Identity identity() const override {
        return {.driver = "msm",
                .description = "MSM Snapdragon DRM",
                .major = 1,
                .minor = 12,
                .compatible = chip_.compatible};
    }
    std::unique_ptr<File> open(Queue& queue) override { return std::make_unique<MsmFile>(queue, chip_); }
    std::unique_ptr<Tilings> display_tilings() const override { return adreno::display_tilings(chip_); }

private:
    const Chip& chip_;
};

}  // namespace
}  // namespace tepui::sim::adreno

std::unique_ptr<tepui::sim::Gpu> tepui::sim::create_gpu(std::string_view chip) {
    const auto* found = std::ranges::find(adreno::chips, chip, &adreno::Chip::name);
    return found == std::end(adreno::chips) ? nullptr : std::make_unique<adreno::Msm>(*found);
}
