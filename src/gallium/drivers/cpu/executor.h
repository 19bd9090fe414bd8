// Runs scenes and dispatches on the thread pool, to their end.
//
// A scene takes one or more rounds. In each, the threads first turn batches of primitives into bins, and then render
// tiles, reading the bins in the batches' order. So the pixels do not depend on which thread did what.
#pragma once

#include "gallium/drivers/cpu/geometry/front_end.h"

namespace tepui::cpu {

class Executor {
public:
    Executor();
    ~Executor();

    // `discard` is a mask of the surfaces that need no storing.
    void run(const Scene& scene, uint32_t discard);
    void run(const ComputeKernel& kernel, const ComputeArguments& arguments, uint32_t invocations_per_group);
    void end_frame();

private:
    struct Worker;

    Worker& worker(unsigned thread);
    void print_profile();
    void plan_batches(const Scene& scene, Chunk next);
    size_t bin(const Scene& scene);
    void render(const Scene& scene, std::span<const Bins> batches, uint32_t discard);

    std::vector<std::unique_ptr<Worker>> workers_;  // by thread, made on first use
    std::vector<Chunk> chunks_;                     // the last is where the next round would start
    std::vector<uint32_t> batch_starts_;            // in chunks_, and the end of the last
    std::vector<Bins> bins_;
    std::optional<Profile> profile_;
};

}  // namespace tepui::cpu
