#include "gallium/drivers/nouveau/kernel.h"

#include <drm.h>
#include <drm_fourcc.h>
#include <fmt/core.h>
#include <linux/dma-buf.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <mutex>
#include <thread>

#include "gallium/drivers/nouveau/ioctls.h"
#include "gallium/drivers/nouveau/preamble.h"
#include "hw/nvidia/decoder.h"
#include "util/clock.h"

namespace tepui::nouveau {
namespace {

using namespace nouveau_abi;

constexpr Kind kinds[] = {Kind::color, Kind::z16, Kind::z24_s8, Kind::z32, Kind::z32_s8};
constexpr auto first_tiled_heap = static_cast<unsigned>(drm::Heap::count);
constexpr uint64_t page_size = 4096;

Result<uint64_t> ask(const Descriptor& node, Param param) {
    GetParam request{param};
    TRY(call(node, Command::get_param, request, "nouveau does not describe its GPU"));
    return request.value;
}

struct Bo final : drm::Bo {
    Bo(const Descriptor& owner, drm::Heap in) : node(owner), heap(in) {}
    ~Bo() override {
        if (data) munmap(data, size);
        if (handle) drm::close_handle(node, handle);
    }

    const Descriptor& node;
    drm::Heap heap;
    uint32_t domain = 0;
    uint32_t block_height = 0;  // if it is shared
};

// GemInfo::tile_mode has it here.
constexpr uint32_t block_height_shift = 4;

std::unique_ptr<drm::Bo> shared_as(std::unique_ptr<Bo> bo, const GemInfo& info) {
    bo->handle = info.handle;
    bo->address = info.address;
    bo->size = info.size;
    bo->domain = info.domain & (domain::vram | domain::gart);
    bo->kind = info.tile_flags >> GemInfo::kind_shift & 0xff;
    bo->block_height = info.tile_mode >> block_height_shift & 0xf;
    return bo;
}

// A submission neither gives nor takes a sync file. But from Linux 6.0 on, the fences of a dma-buf can be read and
// added to, and a submission waits for those of the buffers that it writes.
Result<Descriptor> fence_of(const Descriptor& node, const drm::Bo& bo) {
    const Descriptor dma_buf = TRY(drm::export_handle(node, bo.handle));
    dma_buf_export_sync_file request{.flags = DMA_BUF_SYNC_RW};
    if (const int error = drm::call(dma_buf, DMA_BUF_IOCTL_EXPORT_SYNC_FILE, &request))
        return drm::failure("cannot export a fence", error);
    return Descriptor(request.fd);
}

Result<void> add_fence(const Descriptor& node, const drm::Bo& bo, int sync_file) {
    const Descriptor dma_buf = TRY(drm::export_handle(node, bo.handle));
    dma_buf_import_sync_file request{.flags = DMA_BUF_SYNC_WRITE, .fd = sync_file};
    if (const int error = drm::call(dma_buf, DMA_BUF_IOCTL_IMPORT_SYNC_FILE, &request))
        return drm::failure("cannot import a fence", error);
    return {};
}

// The kernel's fences have no numbers: one waits for a buffer. So each submission claims to write one of a ring.
class Channel final : public drm::Channel {
public:
    explicit Channel(Kernel& kernel) : kernel_(kernel), node_(kernel.node()), handle_(node_) {}

    Result<void> open() {
        TRY(handle_.open(kernel_.gpu().chip, used_subchannels));
        const std::vector<uint32_t> words = make_preamble(kernel_.gpu());
        preamble_ = TRY(kernel_.create_bo(page_size * (words.size() * 4 / page_size + 1), drm::Heap::commands));
        std::memcpy(preamble_->data, words.data(), words.size() * 4);
        preamble_dwords_ = words.size();
        return {};
    }

    std::optional<drm::Commands> preamble() const override {
        return {{preamble_.get(), preamble_->address, preamble_dwords_}};
    }
    uint32_t engine() const override { return handle_.id(); }

    Result<uint64_t> submit(std::span<const drm::Commands> commands, std::span<const drm::BoUse> bos) override {
        const std::lock_guard lock(mutex_);
        const drm::Bo& fence = TRY(fence_buffer(submitted_));
        TRY(push(commands, bos, fence));
        return submitted_++;
    }

    Result<bool> wait(uint64_t fence, uint64_t timeout_ns) override {
        const uint64_t start = monotonic_time();
        const bool forever = timeout_ns == UINT64_MAX;
        GemCpuPrep request{fences_[fence % fences_.size()]->handle, forever ? 0 : GemCpuPrep::no_wait};
        // The ioctl has no timeout but its own, of 30 seconds.
        for (int error; (error = call(node_, Command::gem_cpu_prep, request)) != 0;) {
            if (error != EBUSY) return drm::failure("cannot wait for the GPU", error);
            if (monotonic_time() - start >= timeout_ns) return false;
            std::this_thread::sleep_for(std::chrono::microseconds(200));
        }
        return true;
    }

    // The kernel kills a channel that faults or hangs, and then refuses even an empty submission.
    bool was_reset() override {
        GemPushbuf request{.channel = handle_.id()};
        return call(node_, Command::gem_pushbuf, request) == ENODEV;
    }

    Result<Descriptor> export_fence() override {
        const std::lock_guard lock(mutex_);
        const drm::Bo& last = TRY(fence_buffer(submitted_ + fences_.size() - 1));
        return fence_of(node_, last);
    }

    Result<void> await(int sync_file) override {
        const std::lock_guard lock(mutex_);
        const drm::Bo& next = TRY(fence_buffer(submitted_));
        return add_fence(node_, next, sync_file);
    }

private:
    Result<const drm::Bo&> fence_buffer(uint64_t submission) {
        std::unique_ptr<drm::Bo>& fence = fences_[submission % fences_.size()];
        if (!fence) fence = TRY(kernel_.create_bo(page_size, drm::Heap::host));
        return *fence;
    }

    Result<void> push(std::span<const drm::Commands> commands, std::span<const drm::BoUse> bos, const drm::Bo& fence) {
        std::vector<PushbufBuffer> buffers;
        buffers.reserve(bos.size() + 1);
        const auto list = [&](const drm::Bo& bo, bool written) {
            const uint32_t domain = static_cast<const Bo&>(bo).domain;
            buffers.push_back({0, bo.handle, domain, written ? domain : 0, domain, true, domain, bo.address});
        };
        for (const auto& [bo, written] : bos) list(*bo, written);
        list(fence, true);

        std::vector<PushbufEntry> entries;
        entries.reserve(commands.size());
        for (const auto& [bo, address, dwords] : commands) {
            const auto index = static_cast<uint32_t>(std::ranges::find(bos, bo, &drm::BoUse::bo) - bos.begin());
            // Other heaps hold values for methods, which the GPU may be writing.
            const bool early = static_cast<const Bo*>(bo)->heap == drm::Heap::commands;
            entries.push_back(
                {index, 0, address - bo->address, uint64_t{4} * dwords | (early ? 0 : PushbufEntry::no_prefetch)});
        }
        GemPushbuf request{.channel = handle_.id(),
                           .buffer_count = static_cast<uint32_t>(buffers.size()),
                           .buffers = reinterpret_cast<uintptr_t>(buffers.data()),
                           .entry_count = static_cast<uint32_t>(entries.size()),
                           .entries = reinterpret_cast<uintptr_t>(entries.data())};
        return submitted(call(node_, Command::gem_pushbuf, request));
    }

    Kernel& kernel_;
    const Descriptor& node_;
    uint32_t preamble_dwords_ = 0;
    std::unique_ptr<drm::Bo> preamble_;
    std::mutex mutex_;
    uint64_t submitted_ = 0;
    std::array<std::unique_ptr<drm::Bo>, 33> fences_;  // more than a timeline leaves pending
    ChannelHandle handle_;                             // which goes before the buffers that it uses
};

}  // namespace

ChannelHandle::~ChannelHandle() {
    if (id_.channel >= 0) call(node_, Command::channel_free, id_);
}

Result<void> ChannelHandle::open(const Chip& chip, std::span<const nv::Subchannel> subchannels) {
    ChannelAlloc request{.selector = ChannelAlloc::by_engine, .engine = ChannelAlloc::graphics};
    TRY(call(node_, Command::channel_alloc, request, "cannot make a channel"));
    id_.channel = request.channel;
    for (const nv::Subchannel subchannel : subchannels) {
        const uint32_t name = chip.classes[static_cast<size_t>(subchannel)];
        const uint64_t object = reinterpret_cast<uintptr_t>(this) + static_cast<size_t>(subchannel);
        CreateObject created{.call = {.type = ObjectCall::create,
                                      .route = ObjectCall::to_channel,
                                      .token = static_cast<uint64_t>(id_.channel)},
                             .token = object,
                             .object = object,
                             .handle = name,
                             .object_class = static_cast<int32_t>(name)};
        TRY(call(node_, Command::object, created, fmt::format("cannot make an object of class {:#x}", name)));
    }
    return {};
}

drm::Heap heap_of(Kind kind) {
    return static_cast<drm::Heap>(first_tiled_heap + (std::ranges::find(kinds, kind) - std::begin(kinds)));
}

Kernel::Identity Kernel::identity() const { return {"nouveau", gpu_.chip.name, hw::nvidia::make_decoder}; }

uint64_t Kernel::nanoseconds() const {
    const Result<uint64_t> time = ask(node_, Param::time);
    return time ? *time : 0;
}

Result<std::unique_ptr<drm::Bo>> Kernel::create_bo(uint64_t size, drm::Heap heap) {
    const auto index = static_cast<unsigned>(heap);
    const uint32_t kind = index >= first_tiled_heap ? static_cast<uint32_t>(kinds[index - first_tiled_heap]) : 0;
    auto bo = std::make_unique<Bo>(node_, heap);
    bo->domain = gpu_.has_vram && (kind || heap == drm::Heap::device) ? domain::vram : domain::gart;
    // Instructions are prefetched up to 2 KiB ahead. A Tegra does not snoop the CPU's caches.
    GemNew request{.info = {.domain = bo->domain | domain::mappable | (gpu_.has_vram ? 0 : domain::coherent),
                            .size = size + (heap == drm::Heap::commands ? page_size : 0),
                            .tile_flags = kind << GemInfo::kind_shift | GemInfo::not_contiguous},
                   .alignment = drm::Bo::alignment};
    TRY(call(node_, Command::gem_new, request, fmt::format("cannot allocate {} bytes", size)));
    bo->handle = request.info.handle;
    bo->address = request.info.address;
    bo->size = size;
    bo->kind = kind;
    bo->data = TRY(drm::map_buffer(node_, request.info.map_offset, size));
    return std::unique_ptr<drm::Bo>(std::move(bo));
}

Result<std::shared_ptr<drm::Channel>> Kernel::open_channel() {
    auto channel = std::make_shared<Channel>(*this);
    TRY(channel->open());
    return std::shared_ptr<drm::Channel>(std::move(channel));
}

// A Tegra orders the sectors of a GOB in a way of its own.
pipe::Modifier Kernel::block_linear(uint32_t block_height) const {
    const uint64_t desktop_sectors = gpu_.has_vram, kind = static_cast<uint64_t>(Kind::color);
    return pipe::Modifier{DRM_FORMAT_MOD_NVIDIA_BLOCK_LINEAR_2D(0, desktop_sectors, 0, kind, block_height)};
}

Result<std::unique_ptr<drm::Bo>> Kernel::create_shared_bo(uint64_t size, pipe::Modifier modifier) {
    const uint32_t kind = modifier == pipe::Modifier::linear ? 0 : static_cast<uint32_t>(Kind::color);
    auto bo = std::make_unique<Bo>(node_, drm::Heap::device);
    GemNew request{.info = {.domain = gpu_.has_vram ? domain::vram : domain::gart,
                            .size = size,
                            .tile_mode = block_height_of(modifier) << block_height_shift,
                            .tile_flags = kind << GemInfo::kind_shift},
                   .alignment = drm::Bo::alignment};
    TRY(call(node_, Command::gem_new, request, fmt::format("cannot allocate {} bytes", size)));
    return shared_as(std::move(bo), request.info);
}

Result<Descriptor> Kernel::export_bo(const drm::Bo& bo) { return drm::export_handle(node_, bo.handle); }

Result<std::unique_ptr<drm::Bo>> Kernel::import_bo(int dma_buf, uint64_t /*size*/) {
    auto bo = std::make_unique<Bo>(node_, drm::Heap::device);
    GemInfo info{.handle = bo->handle = TRY(drm::import_handle(node_, dma_buf))};
    TRY(call(node_, Command::gem_info, info, "cannot ask for a buffer's layout"));
    return shared_as(std::move(bo), info);
}

// The page tables have the kind, and no modifier overrules them.
Result<pipe::Modifier> Kernel::resolve_modifier(const drm::Bo& bo, pipe::Modifier named) {
    const auto& shared = static_cast<const Bo&>(bo);
    if (named == pipe::Modifier::implicit)
        named = shared.kind ? block_linear(shared.block_height) : pipe::Modifier::linear;
    if (shared.kind != (named == pipe::Modifier::linear ? 0 : static_cast<uint32_t>(Kind::color)))
        return Failure{fmt::format("the buffer's pages are of kind {:#x}, which the modifier is not", shared.kind)};
    return named;
}

bool Kernel::has_sync_files() {
    const Result<std::unique_ptr<drm::Bo>> probe = create_bo(page_size, drm::Heap::host);
    return probe && fence_of(node_, **probe);
}

Result<std::unique_ptr<Kernel>> open_kernel() {
    Descriptor node = TRY(drm::open_render_node("nouveau"));
    const uint64_t chipset = TRY(ask(node, Param::chipset));
    const Chip* chip = std::ranges::find(chips, chipset, &Chip::chipset);
    if (chip == std::end(chips))
        return Failure{fmt::format("{}: NV{:X}; nouveau drives GM107 and GM20B", drm::unknown_chip, chipset)};
    // On Maxwell, each TPC is one multiprocessor.
    const uint64_t units = TRY(ask(node, Param::graph_units)), vram = TRY(ask(node, Param::vram_size));
    return std::make_unique<Kernel>(std::move(node), Gpu{*chip, static_cast<uint32_t>(units >> 8 & 0xffff), vram > 0});
}

}  // namespace tepui::nouveau
