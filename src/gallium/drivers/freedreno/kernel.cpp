#include "gallium/drivers/freedreno/kernel.h"

#include <drm.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "gallium/drm/node.h"
#include "hw/adreno/decoder.h"
#include "util/clock.h"

namespace tepui::freedreno {
namespace {

Result<void> call(const Descriptor& node, uint32_t request, void* arguments, std::string_view what) {
    if (const int error = drm::call(node, request, arguments)) return drm::failure(what, error);
    return {};
}

struct Bo final : drm::Bo {
    explicit Bo(const Descriptor& owner) : node(owner) {}
    ~Bo() override {
        if (data) munmap(data, size);
        if (handle) drm::close_handle(node, handle);
    }

    Result<uint64_t> ask(msm::Info info) const {
        msm::GemInfo question{.handle = handle, .info = info};
        TRY(call(node, msm::gem_info, &question, "cannot place a buffer"));
        return question.value;
    }

    const Descriptor& node;
};

Result<std::unique_ptr<Bo>> place(std::unique_ptr<Bo> bo, uint32_t handle, uint64_t size) {
    bo->handle = handle;
    bo->size = size;
    bo->address = TRY(bo->ask(msm::Info::address));
    return bo;
}

Result<std::unique_ptr<Bo>> make_bo(const Descriptor& node, uint64_t size, uint32_t flags, uint64_t address = 0) {
    auto bo = std::make_unique<Bo>(node);
    msm::GemNew created{.size = size, .flags = flags};
    TRY(call(node, msm::gem_new, &created, "cannot make a buffer"));
    msm::GemInfo chosen{.handle = bo->handle = created.handle, .info = msm::Info::set_address, .value = address};
    if (address) TRY(call(node, msm::gem_info, &chosen, fmt::format("cannot place a buffer at {:#x}", address)));
    return place(std::move(bo), created.handle, size);
}

Result<uint64_t> ask(const Descriptor& node, msm::Param which) {
    msm::ParamArgs question{.pipe = msm::pipe_3d, .param = which};
    TRY(call(node, msm::get_param, &question, "cannot ask msm about its GPU"));
    return question.value;
}

// An older kernel, or a buffer that has none, leaves `modifier` as it is.
pipe::Modifier exchange_metadata(const Descriptor& node, const drm::Bo& bo, msm::Info way, pipe::Modifier modifier) {
    msm::GemInfo request{bo.handle, way, reinterpret_cast<uintptr_t>(&modifier), sizeof modifier};
    drm::call(node, msm::gem_info, &request);
    return modifier;
}

msm::Deadline deadline_after(uint64_t timeout_ns) {
    constexpr int64_t second = 1'000'000'000;
    // The kernel holds the deadline in 63 bits of nanoseconds.
    const auto deadline = static_cast<int64_t>(monotonic_time() + std::min(timeout_ns, uint64_t{1} << 62));
    return {deadline / second, deadline % second};
}

class Queue final : public drm::Channel {
public:
    explicit Queue(const Descriptor& node) : node_(node) {}
    ~Queue() override {
        if (id_) drm::call(node_, msm::queue_close, &id_);
    }

    Result<void> open(uint32_t priority) {
        msm::QueueNew created{.priority = priority};
        TRY(call(node_, msm::queue_new, &created, "cannot make a submit queue"));
        id_ = created.id;
        return {};
    }

    Result<uint64_t> submit(std::span<const drm::Commands> commands, std::span<const drm::BoUse> bos) override {
        std::vector<msm::SubmitBuffer> buffers;
        buffers.reserve(bos.size());
        for (const auto& [bo, written] : bos)
            buffers.push_back(
                {msm::SubmitBuffer::read | (written ? msm::SubmitBuffer::write : 0), bo->handle, bo->address});
        std::vector<msm::SubmitCommand> runs;
        runs.reserve(commands.size());
        for (const auto& [bo, address, dwords] : commands) {
            const auto index = static_cast<uint32_t>(std::ranges::find(bos, bo, &drm::BoUse::bo) - bos.begin());
            runs.push_back({msm::CommandType::run, index, static_cast<uint32_t>(address - bo->address), 4 * dwords});
        }
        msm::Submit submission{.flags = msm::pipe_3d,
                               .buffer_count = static_cast<uint32_t>(buffers.size()),
                               .command_count = static_cast<uint32_t>(runs.size()),
                               .buffers = reinterpret_cast<uintptr_t>(buffers.data()),
                               .commands = reinterpret_cast<uintptr_t>(runs.data()),
                               .queue = id_};
        TRY(call(node_, msm::submit, &submission, "the kernel refused a submission"));
        return submission.fence;
    }

    Result<bool> wait(uint64_t fence, uint64_t timeout_ns) override {
        msm::WaitFence wait{
            .fence = static_cast<uint32_t>(fence), .deadline = deadline_after(timeout_ns), .queue = id_};
        const int error = drm::call(node_, msm::wait_fence, &wait);
        if (error && error != ETIMEDOUT) return drm::failure("cannot wait for the GPU", error);
        return error == 0;
    }

    // After a hang the kernel runs the work of other queues again, so only the queue that hung loses any.
    bool was_reset() override {
        uint32_t faults = 0;
        msm::QueueQuery query{.data = reinterpret_cast<uintptr_t>(&faults),
                              .id = id_,
                              .param = msm::QueueQuery::faults,
                              .length = sizeof faults};
        return drm::call(node_, msm::queue_query, &query) != 0 || faults != 0;
    }

    Result<Descriptor> export_fence() override {
        msm::Submit nothing{.flags = msm::pipe_3d | msm::Submit::fence_fd_out, .queue = id_};
        TRY(call(node_, msm::submit, &nothing, "cannot export a fence"));
        return Descriptor(nothing.fence_fd);
    }

    Result<void> await(int sync_file) override {
        msm::Submit nothing{.flags = msm::pipe_3d | msm::Submit::fence_fd_in, .fence_fd = sync_file, .queue = id_};
        return call(node_, msm::submit, &nothing, "cannot import a fence");
    }

private:
    const Descriptor& node_;
    uint32_t id_ = 0;  // that of the node's own queue, which is never closed
};

// Choosing addresses needs Linux 5.19, and page tables for each process.
class Player final : public drm::Player {
public:
    explicit Player(std::unique_ptr<Kernel> kernel) : kernel_(std::move(kernel)) {}

    std::string_view chip() const override { return kernel_->chip().name; }

    Result<std::unique_ptr<drm::Bo>> create_bo(uint64_t address, uint64_t size, uint32_t /*kind*/) override {
        if (address == 0) return Failure{"no buffer can be at address 0"};
        return kernel_->create_bo(size, drm::Heap::host, address);
    }

    Result<void> run(uint32_t, std::span<const drm::Commands> commands, std::span<const drm::BoUse> bos) override {
        const std::shared_ptr<drm::Channel> channel = TRY(kernel_->open_channel());
        return run_to_end(*channel, commands, bos);
    }

private:
    std::unique_ptr<Kernel> kernel_;
};

}  // namespace

// Whether the GPU snoops the CPU's caches depends on the system around it, and only an allocation tells.
Kernel::Kernel(Descriptor node, const Chip& chip) : node_(std::move(node)), chip_(chip) {
    msm::GemNew probe{.size = 4096, .flags = host_caching_};
    if (drm::call(node_, msm::gem_new, &probe) == 0) {
        drm::close_handle(node_, probe.handle);
    } else {
        host_caching_ = msm::GemNew::write_combined;
    }
}

Result<uint64_t> Kernel::parameter(msm::Param which) const { return ask(node_, which); }

Kernel::Identity Kernel::identity() const { return {"msm", chip_.name, hw::adreno::make_decoder}; }

Result<std::unique_ptr<drm::Bo>> Kernel::create_bo(uint64_t size, drm::Heap heap, uint64_t address) {
    const uint32_t caching = heap == drm::Heap::host ? host_caching_ : msm::GemNew::write_combined;
    std::unique_ptr<Bo> bo = TRY(make_bo(node_, size, caching, address));
    const uint64_t offset = TRY(bo->ask(msm::Info::mmap_offset));
    bo->data = TRY(drm::map_buffer(node_, offset, size));
    return std::unique_ptr<drm::Bo>(std::move(bo));
}

Result<std::shared_ptr<drm::Channel>> Kernel::open_channel() {
    auto queue = std::make_shared<Queue>(node_);
    const uint64_t priorities = TRY(parameter(msm::Param::priorities));
    TRY(queue->open(priorities / 2));
    return std::shared_ptr<drm::Channel>(std::move(queue));
}

// From Linux 6.8 on, a buffer can have a few bytes of metadata. Mesa keeps the modifier there.
Result<std::unique_ptr<drm::Bo>> Kernel::create_shared_bo(uint64_t size, pipe::Modifier modifier) {
    std::unique_ptr<Bo> bo = TRY(make_bo(node_, size, msm::GemNew::write_combined | msm::GemNew::scanout));
    exchange_metadata(node_, *bo, msm::Info::set_metadata, modifier);
    return bo;
}

Result<Descriptor> Kernel::export_bo(const drm::Bo& bo) { return drm::export_handle(node_, bo.handle); }

Result<std::unique_ptr<drm::Bo>> Kernel::import_bo(int dma_buf, uint64_t size) {
    auto bo = std::make_unique<Bo>(node_);
    const uint32_t handle = TRY(drm::import_handle(node_, dma_buf));
    return TRY(place(std::move(bo), handle, size));
}

Result<pipe::Modifier> Kernel::resolve_modifier(const drm::Bo& bo, pipe::Modifier named) {
    if (named != pipe::Modifier::implicit) return named;
    return exchange_metadata(node_, bo, msm::Info::metadata, pipe::Modifier::linear);
}

Result<std::unique_ptr<Kernel>> open_kernel() {
    Descriptor node = TRY(drm::open_render_node("msm"));
    const uint64_t chip_id = TRY(ask(node, msm::Param::chip_id));
    const Chip& chip = TRY(find_chip(chip_id));
    return std::make_unique<Kernel>(std::move(node), chip);
}

Result<std::unique_ptr<drm::Player>> open_player() { return std::make_unique<Player>(TRY(open_kernel())); }

}  // namespace tepui::freedreno
