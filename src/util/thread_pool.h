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

// Calls task(index, thread) once for each index below `count`. A thread starts on a run of indices of its own, and then
// takes from the far ends of the others' runs. So it mostly gets the same indices as last time, and seldom the
// neighbour of what another is working on: either would make cache lines travel between cores.
void parallel_for(size_t count, void (*task)(void* context, size_t index, unsigned thread), void* context);

template <class Task>
void parallel_for(size_t count, Task task) {
    parallel_for(
        count, [](void* context, size_t index, unsigned thread) { (*static_cast<Task*>(context))(index, thread); },
        &task);
}

}  // namespace tepui
