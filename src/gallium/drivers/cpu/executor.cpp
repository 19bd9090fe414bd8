#include "gallium/drivers/cpu/executor.h"

#include <algorithm>

#include "gallium/drivers/cpu/tile/back_end.h"
#include "gallium/drivers/cpu/trace.h"
#include "util/arithmetic.h"
#include "util/options.h"
#include "util/thread_pool.h"

namespace tepui::cpu {
namespace {

// A round ends at either limit, which bounds a scene's memory whatever it draws.
constexpr size_t batches_per_round = 1024;
constexpr size_t bytes_per_round = 24 << 20;

// A chunk costs about as much as this many primitives, besides its own.
constexpr uint32_t chunk_overhead = 16;

}  // namespace

struct Executor::Worker {
    explicit Worker(bool profiled) {
        if (profiled) workspace.accounts = std::make_unique<Accounts>();
    }

    Workspace workspace;
    FrontEnd front_end{workspace};
    BackEnd back_end{workspace};
};

Executor::Executor() : workers_(thread_count()) {
    if (debug_enabled("profile")) profile_.emplace();
}

Executor::~Executor() {
    try {
        if (profile_) print_profile();
    } catch (const std::bad_alloc&) {
        // Then it goes unprinted.
    }
}

void Executor::end_frame() {
    if (!profile_) return;
    profile_->add_flush();
    if (profile_->is_due()) print_profile();
}

void Executor::print_profile() {
    for (const std::unique_ptr<Worker>& worker : workers_)
        if (worker) profile_->collect(*worker->workspace.accounts);
    profile_->print();
}

Executor::Worker& Executor::worker(unsigned thread) {
    if (!workers_[thread]) workers_[thread] = std::make_unique<Worker>(profile_.has_value());
    return *workers_[thread];
}

void Executor::run(const Scene& scene, uint32_t discard) {
    const TraceScope trace;
    const uint64_t start = profile_ ? monotonic_time() : 0;
    for (Chunk next{}; next.call < scene.calls.size();) {
        plan_batches(scene, next);
        const size_t done = bin(scene);
        next = chunks_[batch_starts_[done]];
        render(scene, {bins_.data(), done}, next.call < scene.calls.size() ? 0 : discard);
    }
    if (profile_) profile_->add_run(monotonic_time() - start);
}

// Batches grow as a scene does: small ones spread a small scene over the threads, and large ones are cheaper to read.
void Executor::plan_batches(const Scene& scene, Chunk next) {
    chunks_.clear();
    batch_starts_.assign(1, 0);
    while (next.call < scene.calls.size() && batch_starts_.size() <= batches_per_round) {
        const size_t wanted = PrimitiveList::capacity * std::min<size_t>(1 + batch_starts_.size() / 4, 8);
        for (size_t cost = 0; cost < wanted && next.call < scene.calls.size();) {
            const Call& call = scene.calls[next.call];
            const uint32_t capacity = chunk_capacity(call);
            next.count = static_cast<uint32_t>(std::min<uint64_t>(capacity, call.primitive_count() - next.first));
            chunks_.push_back(next);
            cost += next.count * (PrimitiveList::capacity / capacity) + chunk_overhead;
            next.first += next.count;
            if (next.first == call.primitive_count()) next = {.call = next.call + 1};
        }
        batch_starts_.push_back(static_cast<uint32_t>(chunks_.size()));
    }
    chunks_.push_back(next);
}

// Returns how many of the batches were binned before the round's memory ran out.
size_t Executor::bin(const Scene& scene) {
    const size_t batches = batch_starts_.size() - 1;
    bins_.resize(std::max(bins_.size(), batches));
    std::atomic<size_t> next = 0;
    std::atomic<size_t> bytes = 0;
    const auto work = [&](unsigned thread) {
        FrontEnd& front_end = worker(thread).front_end;
        const Accounts::Charge charge = worker(thread).workspace.charge("assembling primitives");
        front_end.binner.reset(scene.target);
        while (bytes < bytes_per_round) {
            const size_t batch = next++;
            if (batch >= batches) break;
            for (uint32_t i = batch_starts_[batch]; i < batch_starts_[batch + 1]; ++i)
                front_end.process(scene, chunks_[i]);
            bytes += front_end.binner.finish(bins_[batch]);
        }
    };
    if (scene.ordered || batches == 1) {
        work(0);
    } else {
        run_on_threads(work);
    }
    return std::min<size_t>(next, batches);
}

void Executor::render(const Scene& scene, std::span<const Bins> batches, uint32_t discard) {
    uint32_t first = ~0U;
    uint32_t end = 0;
    for (const Bins& bins : batches) {
        if (bins.end_tile() == 0) continue;
        first = std::min(first, bins.first_tile());
        end = std::max(end, bins.end_tile());
    }
    if (first >= end) return;
    parallel_for(end - first, [&](size_t i, unsigned thread) {
        worker(thread).back_end.render(scene, batches, first + static_cast<uint32_t>(i), discard);
    });
}

void Executor::run(const ComputeKernel& kernel, const ComputeArguments& arguments, uint32_t invocations_per_group) {
    const TraceScope trace;
    const uint64_t start = profile_ ? monotonic_time() : 0;
    const uint64_t groups = uint64_t{arguments.groups[0]} * arguments.groups[1] * arguments.groups[2];
    const uint64_t per_task =
        std::clamp<uint64_t>(groups / (8 * workers_.size()), 1, divide_up(8192U, invocations_per_group));
    parallel_for(divide_up(groups, per_task), [&](size_t task, unsigned thread) {
        kernel.run(worker(thread).workspace, arguments, task * per_task, std::min(per_task, groups - task * per_task));
    });
    if (profile_) profile_->add_run(monotonic_time() - start);
}

}  // namespace tepui::cpu
