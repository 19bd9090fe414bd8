#include "sim/node/buffer.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <mutex>
#include <unordered_map>

#include "util/arithmetic.h"

namespace tepui::sim {
namespace {

struct Registry {
    std::mutex mutex;
    std::unordered_map<uint64_t, std::weak_ptr<Buffer>> by_inode;
    uint64_t total_size = 0;
};

Registry& registry() {
    static auto* const all = new Registry;
    return *all;
}

}  // namespace

Buffer::Buffer(Descriptor file, uint64_t inode, std::byte* data, uint64_t size)
    : file_(std::move(file)), inode_(inode), data_(data), size_(size) {}

Buffer::~Buffer() {
    munmap(data_, size_);
    const std::lock_guard lock(registry().mutex);
    registry().total_size -= size_;
    std::unordered_map<uint64_t, std::weak_ptr<Buffer>>& known = registry().by_inode;
    if (const auto entry = known.find(inode_); entry != known.end() && entry->second.expired()) known.erase(entry);
}

std::shared_ptr<Buffer> Buffer::adopt(Descriptor file) {
    struct stat status{};
    if (fstat(file.get(), &status) != 0) return nullptr;
    const std::lock_guard lock(registry().mutex);
    if (auto known = registry().by_inode[status.st_ino].lock()) return known;

    const uint64_t size = status.st_size / page_size * page_size;  // without a dma-buf's label
    void* data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    if (data == MAP_FAILED) return nullptr;
    std::shared_ptr<Buffer> buffer(new Buffer(std::move(file), status.st_ino, static_cast<std::byte*>(data), size));
    registry().by_inode[status.st_ino] = buffer;
    registry().total_size += buffer->size();
    return buffer;
}

std::shared_ptr<Buffer> Buffer::create(uint64_t size) {
    Descriptor file(memfd_create("tepui-sim-buffer", MFD_CLOEXEC));
    if (!file || ftruncate(file.get(), static_cast<off_t>(align_up(size, page_size))) != 0) return nullptr;
    return adopt(std::move(file));
}

std::shared_ptr<Buffer> Buffer::import(int fd) {
    if (fcntl(fd, F_GET_SEALS) < 0) return nullptr;  // only memfds have seals
    return adopt(Descriptor(fcntl(fd, F_DUPFD_CLOEXEC, 0)));
}

uint64_t Buffer::total_size() {
    const std::lock_guard lock(registry().mutex);
    return registry().total_size;
}

}  // namespace tepui::sim
