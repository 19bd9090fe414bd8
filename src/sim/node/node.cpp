#include "sim/node/node.h"

#include <drm.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include <algorithm>
#include <atomic>

#include "sim/node/injection.h"
#include "util/arithmetic.h"
#include "util/log.h"
#include "util/options.h"

namespace tepui::sim {
namespace {

std::atomic<Node*> the_node;

// Every buffer takes a descriptor, which it does not on a real GPU.
void raise_descriptor_limit() {
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Node::Node(std::unique_ptr<Gpu> gpu, std::string_view chip)
    : gpu_(std::move(gpu)), identity_(gpu_->identity()), queue_(lock_, identity_.driver, std::string(chip)) {
    if (injects(Injection::old_kernel)) identity_.minor = 0;
}

Node* Node::get() {
    static Node* const node = []() -> Node* {
        const std::string_view chip = option_text(Option::sim);
        std::unique_ptr<Gpu> gpu = create_gpu(chip);
        if (!gpu) {
            log("the preloaded simulator has no chip named '{}': see TEPUI_SIM", chip);
            return nullptr;
        }
        raise_descriptor_limit();
        the_node = new Node(std::move(gpu), chip);
        pthread_atfork([] { get()->lock_.lock(); }, [] { get()->lock_.unlock(); },
                       [] {
                           get()->queue_.forget_parent();
                           get()->lock_.unlock();
                       });
        // So that the faults of the last jobs are reported too.
        std::atexit([] {
            const std::lock_guard lock(get()->lock_);
            if (!injects(Injection::fence)) get()->queue_.wait(get()->queue_.submitted());
        });
        return the_node;
    }();
    return node;
}

std::optional<Minor> Node::owns(const struct stat& status) {
    Node* node = the_node;
    if (!node || !S_ISSOCK(status.st_mode)) return std::nullopt;
    const std::lock_guard lock(node->lock_);
    const auto found = node->clients_.find(status.st_ino);
    if (found == node->clients_.end()) return std::nullopt;
    return found->second.primary ? Minor::primary : Minor::render;
}

int Node::open(Minor minor, int flags) {
    if (injects(Injection::permission)) return -EACCES;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return -errno;
    if (!(flags & O_CLOEXEC)) fcntl(ends[0], F_SETFD, 0);
    if (flags & O_NONBLOCK) fcntl(ends[0], F_SETFL, O_NONBLOCK);
    struct stat status{};
    fstat(ends[0], &status);

    const std::lock_guard lock(lock_);
    drop_closed_clients();
    Client& client = clients_.emplace(status.st_ino, Client{Descriptor(ends[1]), gpu_->open(queue_)}).first->second;
    if (minor == Minor::primary) display_.opened(client.primary.emplace(Display::Client{*client.file, ends[1]}));
    return ends[0];
}

void Node::drop_closed_clients() {
    const auto closed = [](const auto& entry) {
        pollfd peer{.fd = entry.second.peer.get()};
        return poll(&peer, 1, 0) == 1;
    };
    if (std::ranges::none_of(clients_, closed)) return;
    queue_.wait(queue_.submitted());
    for (auto next = clients_.begin(); next != clients_.end();) {
        const auto entry = next++;
        if (!closed(*entry)) continue;
        if (entry->second.primary) display_.closed(*entry->second.primary);
        if (queue_.done(queue_.submitted())) clients_.erase(entry);
    }
}

int Node::ioctl(const struct stat& status, unsigned long request, void* argument) {
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE) return -ENOTTY;
    const size_t size = _IOC_SIZE(request);
    if (size > 0 && !argument) return -EFAULT;
    try {
        std::vector<std::byte> copy(std::max(size, Argument::least_room));
        if (_IOC_DIR(request) & _IOC_WRITE) std::memcpy(copy.data(), argument, size);
        const std::lock_guard lock(lock_);
        Client& client = clients_.at(status.st_ino);
        const Argument copied{{copy.data(), size}};
        const auto answer = client.primary ? display_.ioctl(*client.primary, _IOC_NR(request), copied) : std::nullopt;
        const int result = answer ? *answer : client.file->ioctl(identity_, _IOC_NR(request), copied);
        if (_IOC_DIR(request) & _IOC_READ) std::memcpy(argument, copy.data(), size);
        return result;
    } catch (const Refusal& refusal) {
        report("fault", fmt::format("ioctl {:#x} is refused with {}: {}", _IOC_NR(request),
                                    strerrorname_np(refusal.error), refusal.message));
        return -refusal.error;
    } catch (const Fault& caught) {
        report("fault", fmt::format("ioctl {:#x}: {}", _IOC_NR(request), caught.message));
        return -EFAULT;
    } catch (const std::exception&) {
        return -ENOMEM;
    }
}

std::shared_ptr<Buffer> Node::buffer_at(const struct stat& status, uint64_t& offset, uint64_t size) {
    const std::lock_guard lock(lock_);
    try {
        std::shared_ptr<Buffer> buffer = clients_.at(status.st_ino).file->buffer(offset >> File::mmap_shift);
        offset &= File::mmap_offset(1) - 1;
        if (!range_fits(offset, size, buffer->size()))
            refuse(EINVAL, "{} bytes of a buffer of {}", size, buffer->size());
        return buffer;
    } catch (const Refusal& refusal) {
        report("fault", "mmap is refused: " + refusal.message);
        return nullptr;
    }
}

}  // namespace tepui::sim
