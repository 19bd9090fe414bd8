// The process's worker threads. They start on first use, with signals blocked. Where threads are refused, or another
// caller has the pool, the calling thread does all the work.
#pragma once

#include <atomic>
#include <cstddef>

namespace tepui {

// The most threads that work at once, the caller included: the affinity mask, the cgroup's quota, or TEPUI_THREADS.
unsigned thread_count();

void run_on_threads(void (*work)(void* context, unsigned thread), void* context);

// Calls work(0) here, and work(i) on each other thread that is ready before that returns. So `work` should take tasks
// from a shared counter. An exception from any call is thrown here, once all have ended.
template <class Work>
void run_on_threads(Work work) {
    run_on_threads([](void* context, unsigned thread) { (*static_cast<Work*>(context))(thread); }, &work);
}

// Calls task(index, thread) once for each index below `count`.
template <class Task>
void parallel_for(size_t count, Task task) {
    std::atomic<size_t> next = 0;
    const auto work = [&](unsigned thread) {
        for (size_t index = next++; index < count; index = next++) task(index, thread);
    };
    if (count > 1) return run_on_threads(work);
    work(0);
}

}  // namespace tepui
