#include "util/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "util/arithmetic.h"
#include "util/blocked_signals.h"
#include "util/float_mode.h"
#include "util/options.h"

namespace tepui {
namespace {

constexpr unsigned max_threads = 64;

unsigned usable_cpus() {
    cpu_set_t allowed;
    unsigned cpus = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : max_threads;
    // "QUOTA PERIOD", or "max PERIOD" for no limit: Linux's admin-guide/cgroup-v2.rst.
    if (std::FILE* file = std::fopen("/sys/fs/cgroup/cpu.max", "re")) {
        unsigned quota = 0;
        unsigned period = 0;
        if (std::fscanf(file, "%u %u", &quota, &period) == 2 && period != 0)
            cpus = std::min(cpus, divide_up(quota, period));
        std::fclose(file);
    }
    return cpus;
}

// A frame has several short phases, and waking a sleeper between two takes longer than these few dozen microseconds.
template <class Ready>
void spin_until(Ready ready) {
    for (int i = 0; i < 2000 && !ready(); ++i) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
}

class Pool {
public:
    using Work = void (*)(void*, unsigned);

    // Threads do not survive a fork, and locks may be held across it, so a child abandons its parent's pool.
    static Pool& instance() {
        static std::atomic<Pool*> current = nullptr;
        Pool* pool = current;
        if (pool && pool->process_ == getpid()) return *pool;
        auto* fresh = new Pool;
        if (current.compare_exchange_strong(pool, fresh)) return *fresh;
        delete fresh;
        return *pool;
    }

    void run(Work work, void* context) {
        const std::unique_lock turn(turn_, std::try_to_lock);
        if (!turn) return work(context, 0);
        if (generation_ == 0) start_threads();

        std::unique_lock lock(mutex_);
        work_ = work;
        context_ = context;
        ++generation_;
        lock.unlock();
        posted_.notify_all();

        std::exception_ptr failure = attempt(work, context, 0);
        lock.lock();
        work_ = nullptr;
        lock.unlock();
        spin_until([&] { return working_ == 0; });
        lock.lock();
        finished_.wait(lock, [&] { return working_ == 0; });
        if (failure_) failure = std::exchange(failure_, nullptr);
        if (failure) std::rethrow_exception(failure);
    }

private:
    static std::exception_ptr attempt(Work work, void* context, unsigned thread) {
        try {
            work(context, thread);
            return nullptr;
        } catch (...) {
            return std::current_exception();
        }
    }

    void start_threads() {
        const BlockedSignals blocked;
        for (unsigned i = 1; i < thread_count(); ++i) {
            pthread_t thread;
            const auto main = [](void* pool) -> void* { static_cast<Pool*>(pool)->serve(); };
            if (pthread_create(&thread, nullptr, main, this) != 0) break;
            pthread_setname_np(thread, "tepui");
            pthread_detach(thread);
        }
    }

    [[noreturn]] void serve() {
        const DefaultFloatMode float_mode;
        const unsigned thread = ++started_;
        for (uint64_t seen = 0;;) {
            spin_until([&] { return generation_ != seen; });
            std::unique_lock lock(mutex_);
            posted_.wait(lock, [&] { return generation_ != seen; });
            seen = generation_;
            const Work work = work_;
            void* const context = context_;
            if (!work) continue;
            ++working_;
            lock.unlock();
            const std::exception_ptr failure = attempt(work, context, thread);
            lock.lock();
            if (failure) failure_ = failure;
            if (--working_ == 0) finished_.notify_one();
        }
    }

    const pid_t process_ = getpid();
    std::mutex turn_;   // held by the caller whose work is posted
    std::mutex mutex_;  // guards what follows; the atomics are also watched without it
    std::condition_variable posted_, finished_;
    Work work_ = nullptr;
    void* context_ = nullptr;
    std::exception_ptr failure_;
    std::atomic<uint64_t> generation_ = 0;
    std::atomic<unsigned> working_ = 0, started_ = 0;
};

}  // namespace

unsigned thread_count() {
    static const unsigned count = std::clamp(option_number(Option::threads).value_or(usable_cpus()), 1U, max_threads);
    return count;
}

void run_on_threads(void (*work)(void*, unsigned), void* context) {
    if (thread_count() == 1) return work(context, 0);
    Pool::instance().run(work, context);
}

void parallel_for(size_t count, void (*task)(void*, size_t, unsigned), void* context) {
    if (count <= 1) {
        if (count == 1) task(context, 0, 0);
        return;
    }
    // Whoever takes an index first claims one of those that are left, so the two ends never cross.
    struct alignas(64) Run {
        std::atomic<ptrdiff_t> left;
        size_t first;
        std::atomic<size_t> end;
    };
    const unsigned threads = thread_count();
    std::vector<Run> runs(threads);
    for (unsigned i = 0; i < threads; ++i) {
        runs[i].first = i == 0 ? 0 : runs[i - 1].end.load();
        runs[i].left = static_cast<ptrdiff_t>((count + i) / threads);
        runs[i].end = runs[i].first + runs[i].left;
    }
    run_on_threads([&](unsigned thread) {
        while (runs[thread].left-- > 0) task(context, runs[thread].first++, thread);
        for (unsigned i = 1; i < threads; ++i)
            for (Run& other = runs[(thread + i) % threads]; other.left-- > 0;) task(context, --other.end, thread);
    });
}

}  // namespace tepui
