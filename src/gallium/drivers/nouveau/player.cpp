// Replays need buffers at given addresses, which only the interface of Linux 6.6 allows. The driver keeps to the older.
#include <fmt/core.h>
#include <sys/mman.h>

#include <map>

#include "gallium/drivers/nouveau/ioctls.h"
#include "gallium/drivers/nouveau/kernel.h"

namespace tepui::nouveau {
namespace {

using namespace nouveau_abi;

Result<void> bind(const Descriptor& node, const VmBindOp& op) {
    VmBind request{.op_count = 1, .ops = reinterpret_cast<uintptr_t>(&op)};
    return call(node, Command::vm_bind, request, fmt::format("cannot map a buffer at {:#x}", op.address));
}

struct BoundBo final : drm::Bo {
    explicit BoundBo(const Descriptor& owner) : node(owner) {}
    ~BoundBo() override {
        if (data) munmap(data, size);
        if (address) static_cast<void>(bind(node, {.op = VmBindOp::unmap, .address = address, .size = size}));
        if (handle) drm::close_handle(node, handle);
    }

    const Descriptor& node;
};

class Player final : public drm::Player {
public:
    explicit Player(std::unique_ptr<Kernel> kernel) : kernel_(std::move(kernel)), node_(kernel_->node()) {}

    // The kernel keeps the upper half of the 40 bits for itself.
    Result<void> open() {
        VmInit halves{uint64_t{1} << 39, uint64_t{1} << 39};
        TRY(call(node_, Command::vm_init, halves, "a replay needs the nouveau of Linux 6.6 or later"));
        drm_syncobj_create created{};
        if (const int error = drm::call(node_, DRM_IOCTL_SYNCOBJ_CREATE, &created))
            return drm::failure("cannot create a sync object", error);
        done_.handle = created.handle;
        return {};
    }

    std::string_view chip() const override { return kernel_->gpu().chip.name; }

    Result<std::unique_ptr<drm::Bo>> create_bo(uint64_t address, uint64_t size, uint32_t kind) override {
        auto bo = std::make_unique<BoundBo>(node_);
        GemNew request{.info = {.domain = domain::gart | domain::mappable | domain::coherent, .size = size}};
        TRY(call(node_, Command::gem_new, request, fmt::format("cannot allocate {} bytes", size)));
        bo->handle = request.info.handle;
        bo->size = size;
        bo->data = TRY(drm::map_buffer(node_, request.info.map_offset, size));
        TRY(bind(node_,
                 {.op = VmBindOp::map, .kind = kind & 0xff, .handle = bo->handle, .address = address, .size = size}));
        bo->address = address;
        return bo;
    }

    // A capture's engine is the number of its channel. All that is mapped is resident.
    Result<void> run(uint32_t engine, std::span<const drm::Commands> commands, std::span<const drm::BoUse>) override {
        using enum nv::Subchannel;
        const auto [place, is_new] = channels_.try_emplace(engine, node_);
        if (is_new) TRY(place->second.open(kernel_->gpu().chip, std::array{graphics, compute, upload, blit, copy}));
        std::vector<ExecEntry> entries;
        for (const drm::Commands& run : commands)
            entries.push_back({run.address, 4 * run.dwords, ExecEntry::no_prefetch});
        TRY(execute(place->second, entries));
        // The kernel kills a channel that faults, and says so at its next submission.
        return execute(place->second, {});
    }

private:
    Result<void> execute(const ChannelHandle& channel, std::span<const ExecEntry> entries) {
        Exec request{.channel = channel.id(),
                     .entry_count = static_cast<uint32_t>(entries.size()),
                     .signal_count = 1,
                     .signals = reinterpret_cast<uintptr_t>(&done_),
                     .entries = reinterpret_cast<uintptr_t>(entries.data())};
        TRY(submitted(call(node_, Command::exec, request)));
        drm_syncobj_wait wait{
            .handles = reinterpret_cast<uintptr_t>(&done_.handle), .timeout_nsec = INT64_MAX, .count_handles = 1};
        if (const int error = drm::call(node_, DRM_IOCTL_SYNCOBJ_WAIT, &wait))
            return drm::failure("cannot wait for the GPU", error);
        return {};
    }

    std::unique_ptr<Kernel> kernel_;
    const Descriptor& node_;
    Sync done_{};
    std::map<uint32_t, ChannelHandle> channels_;
};

}  // namespace

Result<std::unique_ptr<drm::Player>> open_player() {
    auto player = std::make_unique<Player>(TRY(open_kernel()));
    TRY(player->open());
    return player;
}

}  // namespace tepui::nouveau
