#include "compiler/llvm/jit.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "compiler/llvm/process.h"
#include "util/blocked_signals.h"
#include "util/disk_cache.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::jit {
namespace {

// A helper that keeps dying is left dead.
constexpr int most_starts = 3;

Tier read_tier() {
    const std::string_view text = option_text(Option::tier);
    if (text == "interpret") return Tier::interpret;
    if (text == "compile") return Tier::compile;
    if (!text.empty() && text != "both") log("ignoring TEPUI_TIER={}: it is neither interpret nor compile", text);
    return Tier::both;
}

Result<void> check_isa([[maybe_unused]] Isa isa) {
#ifdef __x86_64__
    if (isa == Isa::baseline) return Failure{"compiled code needs AVX2 and FMA"};
#endif
    return {};
}

// The format is that of the Linux kernel's tools/perf/Documentation/jit-interface.txt.
void tell_perf(const void* address, size_t size, std::string_view name) {
    const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600));
    const std::string line = fmt::format("{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(address), size, name);
    if (write(file.get(), line.data(), line.size()) < 0) log("cannot write {}", path);
}

}  // namespace

// The process has one, never destroyed. A forked child abandons its parent's, whose locks it may have found held.
class Service {
public:
    static Service& get() {
        [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, abandon);
        Service* service = current.load();
        if (service) return *service;
        auto fresh = std::make_unique<Service>();
        return current.compare_exchange_strong(service, fresh.get()) ? *fresh.release() : *service;
    }

    std::shared_ptr<Code> find_or_add(std::string_view name, Bytes request) {
        const Digest key = digest_bytes(request.data(), request.size());
        std::unique_lock lock(queue_mutex_);
        if (std::shared_ptr<Code> code = known_[key].lock()) return code;
        lock.unlock();

        // Here, and not behind the compiles that wait.
        const std::optional<Bytes> image = helper_ ? cache_.load(disk_key(request)) : std::nullopt;
        auto code = std::make_shared<Code>(name, std::move(request));
        if (image && code->map(*image)) code->request_ = {};

        lock.lock();
        known_[key] = code;
        if (known_.size() >= sweep_at_) {
            std::erase_if(known_, [](const auto& entry) { return entry.second.expired(); });
            sweep_at_ = 2 * known_.size() + 64;
        }
        return code;
    }

    static void urge(const std::shared_ptr<Code>& code, uint64_t weight) {
        code->weight_.fetch_add(weight, std::memory_order_relaxed);
        Service& service = get();
        if (code->queued_with_.exchange(&service) != &service && !code->entry()) service.enqueue(code);
    }

    // The thread lives only while there is work.
    void enqueue(const std::shared_ptr<Code>& code) {
        const std::lock_guard lock(queue_mutex_);
        queue_.push_back(code);
        if (draining_) return;
        const BlockedSignals blocked;
        pthread_t thread{};
        draining_ = pthread_create(&thread, nullptr, drain, this) == 0;
        if (draining_) {
            pthread_detach(thread);
        } else {
            queue_.clear();
        }
    }

    void serve(Code& code) {
        const std::lock_guard lock(helper_mutex_);
        const Bytes request = std::move(code.request_);
        if (request.empty()) return;
        const Result<void> made = make(code, request);
        if (!made && debug_enabled("kernels")) log("{} stays interpreted: {}", code.name_, made.error().message);
    }

    Result<void> probe() {
        const std::lock_guard lock(helper_mutex_);
        return Code("probe", {}).map(TRY(ask_helper(encode_request({}, {}))));
    }

private:
    struct DigestHash {
        size_t operator()(const Digest& digest) const { return digest.low; }
    };

    static void abandon() {
        if (Service* parents = current.exchange(nullptr)) parents->socket_ = Descriptor();
    }

    static void* drain(void* self) {
        pthread_setname_np(pthread_self(), "tepui-compile");
        Service& service = *static_cast<Service*>(self);
        while (const std::shared_ptr<Code> code = service.next()) {
            try {
                service.serve(*code);
            } catch (const std::bad_alloc&) {
                // That kernel stays interpreted.
            }
        }
        return nullptr;
    }

    std::shared_ptr<Code> next() {
        const std::lock_guard lock(queue_mutex_);
        std::shared_ptr<Code> heaviest;
        uint64_t most = 0;
        for (const std::weak_ptr<Code>& waiting : queue_) {
            std::shared_ptr<Code> code = waiting.lock();
            const uint64_t weight = code ? code->weight_ = code->weight_ / 2 : 0;
            if (!code || (heaviest && weight <= most)) continue;
            heaviest = std::move(code);
            most = weight;
        }
        std::erase_if(queue_, [&](const std::weak_ptr<Code>& waiting) {
            return waiting.expired() || waiting.lock() == heaviest;
        });
        draining_ = heaviest != nullptr;
        return heaviest;
    }

    Digest disk_key(const Bytes& request) const {
        return digest_bytes(request.data(), request.size(), helper_->identity);
    }

    Result<void> make(Code& code, const Bytes& request) {
        if (refusal_) return *refusal_;
        if (!helper_) return helper_.error();
        const Bytes image = TRY(ask_helper(request));
        cache_.store(disk_key(request), image);
        Result<void> mapped = code.map(image);
        if (!mapped) refusal_ = mapped.error();
        return mapped;
    }

    Result<Bytes> ask_helper(const Bytes& request) {
        if (!helper_) return helper_.error();
        if (!socket_) {
            if (starts_ == most_starts) return Failure{fmt::format("{} has failed too often", helper_->path)};
            ++starts_;
            socket_ = TRY(start_helper(helper_->path));
        }
        std::optional<Bytes> reply;
        try {
            if (send_message(socket_.get(), request)) reply = receive_message(socket_.get());
        } catch (const std::bad_alloc&) {
            // The reply is half read, so the socket is of no more use.
        }
        if (reply) return decode_reply(std::move(*reply));
        socket_ = Descriptor();
        return Failure{fmt::format("{} ended without a reply", helper_->path)};
    }

    static inline constinit std::atomic<Service*> current = nullptr;

    std::mutex queue_mutex_;
    std::unordered_map<Digest, std::weak_ptr<Code>, DigestHash> known_;
    size_t sweep_at_ = 0;
    std::vector<std::weak_ptr<Code>> queue_;
    bool draining_ = false;

    const Result<HelperFile> helper_ = find_helper();
    const DiskCache cache_{DiskCache::default_directory()};

    std::mutex helper_mutex_;
    Descriptor socket_;
    int starts_ = 0;
    std::optional<Failure> refusal_;  // of executable memory
};

Code::~Code() {
    if (Entry start = entry()) munmap(reinterpret_cast<void*>(start), size_);
}

Result<void> Code::map(const Bytes& image) {
    const auto refused = [] { return Failure{fmt::format("no executable memory: {}", strerrordesc_np(errno))}; };
    void* pages = mmap(nullptr, image.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) return refused();
    std::memcpy(pages, image.data(), image.size());
    if (mprotect(pages, image.size(), PROT_READ | PROT_EXEC) != 0) {
        Failure failure = refused();
        munmap(pages, image.size());
        return failure;
    }
    __builtin___clear_cache(static_cast<char*>(pages), static_cast<char*>(pages) + image.size());
    size_ = image.size();
    entry_.store(reinterpret_cast<Entry>(pages), std::memory_order_release);
    if (debug_enabled("perf")) tell_perf(pages, size_, name_);
    return {};
}

Tier chosen_tier() {
    static const Tier tier = read_tier();
    return tier;
}

std::shared_ptr<Code> compile(std::string_view name, const ir::Function& function, const Options& options,
                              Urgency urgency) {
    if (!check_isa(options.isa)) return std::make_shared<Code>(name, Bytes());
    Service& service = Service::get();
    std::shared_ptr<Code> code = service.find_or_add(name, encode_request(options, function));
    if (urgency == Urgency::now && !code->entry()) service.serve(*code);
    if (urgency == Urgency::background) urge(code, 0);
    return code;
}

void urge(const std::shared_ptr<Code>& code, uint64_t weight) { Service::urge(code, weight); }

Result<void> check_available() {
    TRY(check_isa(host_isa()));
    return Service::get().probe();
}

}  // namespace tepui::jit
