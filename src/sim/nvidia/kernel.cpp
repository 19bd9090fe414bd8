// The ioctls of Linux 6.1's nouveau, after nouveau_abi16.c, nouveau_usif.c and nouveau_gem.c. Replays need
// three of Linux 6.6, from nouveau_uvmm.c and nouveau_exec.c.
#include <algorithm>
#include <atomic>
#include <set>

#include "sim/node/gpu.h"
#include "sim/node/injection.h"
#include "sim/nvidia/channel.h"
#include "sim/nvidia/display.h"
#include "uapi/nouveau.h"
#include "util/arithmetic.h"

namespace tepui::sim::nvidia {
namespace {

using namespace nouveau_abi;

constexpr uint64_t gart_size = uint64_t{4} << 30;
// Above 4 GiB, so that a driver that loses the upper half of an address meets a fault.
constexpr uint64_t first_address = uint64_t{1} << 32, address_end = uint64_t{1} << 40;

struct Client {
    explicit Client(const Chip& chip) : channel(chip) {}
    Channel channel;
    uint32_t objects = 0;  // by subchannel
    std::atomic<bool> killed = false;
};

class NouveauFile final : public File {
public:
    NouveauFile(Queue& queue, const Chip& chip) : File(queue), chip_(chip) {}

    int driver_ioctl(unsigned number, const Argument& argument) override {
        switch (static_cast<Command>(number)) {
        case Command::get_param: return get_param(argument.as<GetParam>());
        case Command::channel_alloc: return create_channel(argument.as<ChannelAlloc>());
        case Command::channel_free: return free_channel(argument.as<ChannelFree>().channel);
        case Command::object: return call_object(argument);
        case Command::vm_init: return take_addresses();
        case Command::vm_bind: return bind(argument.as<VmBind>());
        case Command::exec: return submit(argument.as<Exec>());
        case Command::gem_new: return create_buffer(argument.as<GemNew>());
        case Command::gem_pushbuf: return submit(argument.as<GemPushbuf>());
        case Command::gem_cpu_prep: return wait_for_buffer(argument.as<GemCpuPrep>());
        case Command::gem_cpu_fini: buffer(argument.as<uint32_t>()); return 0;
        case Command::gem_info: return describe_buffer(argument.as<GemInfo>());
        }
        refuse(EINVAL, "nouveau's ioctl {:#x} is unknown or not simulated", number);
    }

private:
    int get_param(GetParam& request) const {
        constexpr uint64_t pcie = 2, soc = 3;
        switch (request.param) {
        case Param::pci_vendor: request.value = chip_.compatible ? 0 : 0x10de; return 0;
        case Param::pci_device: request.value = chip_.pci_device; return 0;
        case Param::bus_type: request.value = chip_.compatible ? soc : pcie; return 0;
        case Param::vram_size: request.value = chip_.vram; return 0;
        case Param::gart_size: request.value = gart_size; return 0;
        case Param::chipset: request.value = chip_.chipset + injects(Injection::unknown_chip); return 0;
        case Param::graph_units: request.value = chip_.multiprocessors << 8 | 1; return 0;
        case Param::time: request.value = monotonic_time(); return 0;
        case Param::has_bo_usage: request.value = 1; return 0;
        }
        return -EINVAL;
    }

    const std::shared_ptr<Client>& client(uint64_t channel, int error) const {
        const auto found = clients_.find(channel);
        if (found == clients_.end()) refuse(error, "there is no channel {}", channel);
        return found->second;
    }

    int create_channel(ChannelAlloc& request) {
        if (request.selector == ChannelAlloc::by_engine && request.engine > ChannelAlloc::graphics) return -ENOSYS;
        if (injects(Injection::firmware)) return -ENODEV;
        request = {};
        while (clients_.contains(request.channel)) ++request.channel;
        has_begun_ = true;
        request.pushbuf_domains = domain::vram | domain::gart;
        clients_[request.channel] = std::make_shared<Client>(chip_);
        return 0;
    }

    int free_channel(int32_t channel) {
        client(channel, ENOENT);
        clients_.erase(channel);
        queue_.wait(queue_.submitted());
        return 0;
    }

    int call_object(const Argument& argument) {
        const auto& call = argument.as<ObjectCall>();
        if (call.version != 0 || argument.bytes.size() < sizeof call) refuse(ENOSYS, "NVIF: the header is unknown");
        switch (call.type) {
        case ObjectCall::list_classes: return list_classes(argument);
        case ObjectCall::create: return create_object(argument.as<CreateObject>());
        case ObjectCall::destroy: return 0;
        case ObjectCall::method: return describe_device(argument.as<DeviceInfo>());
        }
        refuse(EINVAL, "NVIF: call {} is unknown or not simulated", static_cast<unsigned>(call.type));
    }

    int list_classes(const Argument& argument) const {
        auto& request = argument.as<ListClasses>();
        client(request.call.token, EINVAL);
        if (argument.bytes.size() != sizeof request + request.count * sizeof(ListClasses::Entry))
            refuse(EINVAL, "NVIF: the list has no room for {} classes", request.count);
        auto* entries = reinterpret_cast<ListClasses::Entry*>(&request + 1);
        for (size_t i = 0; i < std::min<size_t>(request.count, chip_.classes.size()); ++i)
            entries[i] = {chip_.classes[i], -1, -1};
        request.count = chip_.classes.size();
        return 0;
    }

    int create_object(const CreateObject& request) {
        if (request.call.route != ObjectCall::to_channel) {
            if (request.object_class != CreateObject::device_class) refuse(EINVAL, "NVIF: a client makes only devices");
            device_ = request.object;
            return 0;
        }
        Client& owner = *client(request.call.token, EINVAL);
        if (request.object_class == CreateObject::software_class) return 0;
        const auto* found = std::ranges::find(chip_.classes, request.object_class);
        if (found == chip_.classes.end())
            refuse(EINVAL, "NVIF: {} has no class {:#x}", chip_.name, request.object_class);
        owner.objects |= 1U << (found - chip_.classes.begin());
        return 0;
    }

    int describe_device(DeviceInfo& info) const {
        if (info.call.object != device_ || info.method != 0) refuse(EINVAL, "NVIF: only a device's INFO is simulated");
        info.platform = chip_.compatible ? DeviceInfo::soc : DeviceInfo::pcie;
        info.chipset = chip_.chipset;
        info.family = DeviceInfo::maxwell;
        info.ram_size = info.ram_user = chip_.vram;
        chip_.name.copy(info.chip, sizeof info.chip - 1);
        chip_.name.copy(info.name, sizeof info.name - 1);
        return 0;
    }

    int create_buffer(GemNew& request) {
        GemInfo& info = request.info;
        if (info.size == 0) refuse(EINVAL, "GEM_NEW: the size is 0");
        const uint32_t domains = info.domain & (chip_.vram ? domain::vram | domain::gart : domain::gart);
        if (!domains) refuse(ENOMEM, "GEM_NEW: {} has no memory of domains {:#x}", chip_.name, info.domain);
        if (info.size >= gart_size || Buffer::total_size() + info.size > gart_size + chip_.vram) return -ENOMEM;
        const std::shared_ptr<Buffer> created = Buffer::create(info.size);
        if (!created) return -ENOMEM;
        created->domains = domains;
        created->kind = info.tile_flags >> GemInfo::kind_shift & 0xff;
        created->flags = info.tile_mode;
        created->alignment = request.alignment;
        info.handle = add_buffer(created);
        imported(info.handle);
        return describe_buffer(info);
    }

    void imported(uint32_t handle) override {
        const std::shared_ptr<Buffer>& added = buffer(handle);
        if (!added->domains) added->domains = domain::gart;
        has_begun_ = true;
        if (!client_places_ &&
            !addresses_.place(added, first_address, address_end, std::max(added->alignment, page_size)))
            refuse(ENOSPC, "the address space is full");
    }

    int describe_buffer(GemInfo& info) const {
        const Buffer& known = *buffer(info.handle);
        info.domain = known.domains & domain::vram ? domain::vram : domain::gart;
        info.size = known.size();
        info.address = client_places_ ? 0 : addresses_.find(known)->address;
        info.map_offset = mmap_offset(info.handle);
        info.tile_mode = known.flags;
        info.tile_flags = known.kind << GemInfo::kind_shift | GemInfo::not_contiguous;
        return 0;
    }

    int wait_for_buffer(const GemCpuPrep& request) {
        const Buffer& known = *buffer(request.handle);
        const uint64_t job = request.flags & GemCpuPrep::write ? known.last_use : known.last_write;
        return queue_.wait(job, request.flags & GemCpuPrep::no_wait ? 0 : never) ? 0 : -EBUSY;
    }

    std::vector<BufferUse> read_list(const GemPushbuf& request) const {
        std::vector<BufferUse> list;
        std::set<uint32_t> seen;
        for (const PushbufBuffer& entry : user_array<const PushbufBuffer>(request.buffers, request.buffer_count)) {
            Buffer* const listed = buffer(entry.handle).get();
            if (!seen.insert(entry.handle).second)
                refuse(EINVAL, "GEM_PUSHBUF: buffer {} is listed twice", entry.handle);
            if (!(entry.valid_domains & listed->domains &
                  (entry.write_domains ? entry.write_domains : entry.read_domains)))
                refuse(EINVAL, "GEM_PUSHBUF: buffer {} cannot be in any domain that is asked for", entry.handle);
            list.push_back({listed, entry.write_domains != 0});
        }
        return list;
    }

    int submit(GemPushbuf& request) {
        const std::shared_ptr<Client> owner = client(request.channel, ENOENT);
        if (client_places_) refuse(ENOSYS, "GEM_PUSHBUF after VM_INIT");
        if (owner->killed) return -ENODEV;
        request.vram_available = chip_.vram;
        request.gart_available = gart_size;
        request.suffix[0] = request.suffix[1] = 0;
        if (request.entry_count == 0) return 0;
        if (request.entry_count > GemPushbuf::most_entries || request.buffer_count > GemPushbuf::most_buffers)
            refuse(EINVAL, "GEM_PUSHBUF: {} entries and {} buffers", request.entry_count, request.buffer_count);
        if (request.relocation_count > 0) refuse(EINVAL, "GEM_PUSHBUF: relocations are not simulated");

        const std::vector<BufferUse> list = read_list(request);
        std::vector<PushEntry> entries;
        for (const PushbufEntry& entry : user_array<const PushbufEntry>(request.entries, request.entry_count)) {
            if (entry.buffer_index >= list.size()) refuse(EINVAL, "GEM_PUSHBUF: an entry's buffer is not in the list");
            const uint64_t length = entry.length & ~PushbufEntry::no_prefetch;
            if ((entry.offset | length) % 4 != 0 || length > PushbufEntry::no_prefetch)
                refuse(EINVAL, "GEM_PUSHBUF: an entry has {} bytes from {}", length, entry.offset);
            const uint64_t address = addresses_.find(*list[entry.buffer_index].buffer)->address + entry.offset;
            entries.push_back(
                {address, static_cast<uint32_t>(length / 4), !(entry.length & PushbufEntry::no_prefetch)});
        }
        enqueue(request.channel, list, std::move(entries));
        return 0;
    }

    int take_addresses() {
        if (std::exchange(has_begun_, true)) refuse(ENOSYS, "VM_INIT after a buffer or a channel");
        client_places_ = true;
        return 0;
    }

    int bind(const VmBind& request) {
        if (!client_places_) refuse(ENOSYS, "VM_BIND before VM_INIT");
        if (request.flags || request.wait_count || request.signal_count)
            refuse(EINVAL, "VM_BIND: only the kind that runs at once is simulated");
        for (const VmBindOp& op : user_array<const VmBindOp>(request.ops, request.op_count)) {
            if (op.op == VmBindOp::unmap) {
                if (!addresses_.unmap(op.address)) refuse(ENOENT, "VM_BIND: nothing starts at {:#x}", op.address);
                continue;
            }
            const std::shared_ptr<Buffer>& mapped = buffer(op.handle);
            if (op.op != VmBindOp::map || op.kind > 0xff || (op.address | op.offset | op.size) % page_size != 0 ||
                !range_fits(op.offset, op.size, mapped->size()) || !range_fits(op.address, op.size, address_end) ||
                !addresses_.map({op.address, op.size, mapped, op.offset}))
                refuse(EINVAL, "VM_BIND: {} bytes of buffer {} cannot go to {:#x}", op.size, op.handle, op.address);
            mapped->kind = op.kind;
        }
        return 0;
    }

    // All that is mapped is resident.
    int submit(const Exec& request) {
        if (!client_places_) refuse(ENOSYS, "EXEC before VM_INIT");
        if (client(request.channel, ENOENT)->killed) return -ENODEV;
        std::vector<PushEntry> entries;
        for (const ExecEntry& entry : user_array<const ExecEntry>(request.entries, request.entry_count))
            entries.push_back({entry.address, entry.length / 4, !(entry.flags & ExecEntry::no_prefetch)});
        const Memory mappings = addresses_.view({});
        std::vector<BufferUse> list;
        for (const Memory::Region& region : mappings.regions()) list.push_back({region.buffer.get()});
        for (const Sync& signal : user_array<const Sync>(request.signals, request.signal_count))
            sync_object(signal.handle).signal_after(queue_.submitted() + !entries.empty(), signal.point);
        if (!entries.empty()) enqueue(request.channel, list, std::move(entries));
        return 0;
    }

    void enqueue(uint32_t channel, std::span<const BufferUse> list, std::vector<PushEntry> entries) {
        const std::shared_ptr<Client> owner = client(channel, ENOENT);
        Job job{addresses_.view(list), channel};
        for (const PushEntry& entry : entries) job.commands.push_back({entry.address, entry.dwords});
        job.run = [owner, entries = std::move(entries), objects = owner->objects](const Memory& memory) {
            if (!owner->killed) owner->channel.run(memory, entries, objects);
        };
        job.finish = [owner](const Fault* caught) {
            if (caught) owner->killed = true;
        };
        queue_.submit(std::move(job));
    }

    const Chip& chip_;
    bool has_begun_ = false, client_places_ = false;
    std::optional<uint64_t> device_;
    std::map<uint64_t, std::shared_ptr<Client>> clients_;
};

class Nouveau final : public Gpu {
public:
    explicit Nouveau(const Chip& chip) : chip_(chip) {}

    Identity identity() const override {
        return {.driver = "nouveau",
                .description = "nVidia Riva/TNT/GeForce/Quadro/Tesla/Tegra K1+",
                .major = 1,
                .minor = 3,
                .pci_vendor = 0x10de,
                .pci_device = chip_.pci_device,
                .pci_revision = 0xa2,
                .compatible = chip_.compatible,
                .patch = 1};
    }
    std::unique_ptr<File> open(Queue& queue) override { return std::make_unique<NouveauFile>(queue, chip_); }
    std::unique_ptr<Tilings> display_tilings() const override { return nvidia::display_tilings(chip_); }

private:
    const Chip& chip_;
};

}  // namespace
}  // namespace tepui::sim::nvidia

std::unique_ptr<tepui::sim::Gpu> tepui::sim::create_gpu(std::string_view chip) {
    const auto* found = std::ranges::find(nvidia::chips, chip, &nvidia::Chip::name);
    return found == std::end(nvidia::chips) ? nullptr : std::make_unique<nvidia::Nouveau>(*found);
}
