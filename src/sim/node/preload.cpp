// The C library's functions by which a process meets the node. Whatever is not about the node goes on to the real ones.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

#include <climits>
#include <cstdio>
#include <cstdlib>

#include "sim/node/dma_buf.h"
#include "sim/node/sysfs.h"

static_assert(sizeof(void*) == 8, "stat and stat64, and their like, must be the same function");

// The function that this library's own hides.
#define REAL(name)                                                                             \
    [] {                                                                                       \
        static const auto real = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name)); \
        return real;                                                                           \
    }()

// Exports `function` as `name`, whatever the C library's headers have redirected or fortified.
#define EXPORT(name, function) \
    extern "C" [[gnu::visibility("default"), gnu::alias(#function)]] decltype(function) exported_##name __asm__(#name)

namespace tepui::sim {
namespace {

using Status = struct stat;

template <class T>
T fail(int error, T result) {
    errno = error;
    return result;
}

int as_system_call(int result) { return result < 0 ? fail(-result, -1) : result; }

bool is_node(int fd, Status& status) {
    const int saved = errno;
    const bool found = REAL(fstat)(fd, &status) == 0 && Node::owns(status);
    errno = saved;
    return found;
}

int open_virtual(const VirtualFile& file, int flags) {
    if (file.kind == VirtualFile::node) return as_system_call(Node::get()->open(file.minor, flags));
    if (file.kind != VirtualFile::text) return fail(file.kind == VirtualFile::missing ? ENOENT : EACCES, -1);
    const int fd = memfd_create("tepui-sim-sysfs", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
    if (fd < 0 || pwrite(fd, file.content.data(), file.content.size(), 0) >= 0) return fd;
    close(fd);
    return fail(EIO, -1);
}

int stat_virtual(const VirtualFile& file, Status* status) {
    if (file.kind == VirtualFile::missing) return fail(ENOENT, -1);
    *status = {};
    status->st_mode = file.kind == VirtualFile::node   ? S_IFCHR | 0666
                      : file.kind == VirtualFile::text ? S_IFREG | 0444
                                                       : S_IFDIR | 0555;
    if (file.kind == VirtualFile::node) status->st_rdev = makedev(node_major, static_cast<unsigned>(file.minor));
    return 0;
}

// A virtual folder is an open real one, for which readdir gives other entries.
struct Listings {
    struct Listing {
        std::vector<dirent> entries;
        size_t read = 0;
    };
    std::mutex mutex;
    std::map<DIR*, Listing> open;
};

Listings& listings() {
    static auto* const all = new Listings;
    return *all;
}

}  // namespace

extern "C" {

int sim_open(const char* path, int flags, mode_t mode) {
    if (const auto file = find_virtual_file(path)) return open_virtual(*file, flags);
    return REAL(open)(path, flags, mode);
}

int sim_open_checked(const char* path, int flags) { return sim_open(path, flags, 0); }

int sim_openat(int folder, const char* path, int flags, mode_t mode) {
    if (const auto file = find_virtual_file(path)) return open_virtual(*file, flags);
    return REAL(openat)(folder, path, flags, mode);
}

FILE* sim_fopen(const char* path, const char* mode) {
    const auto file = find_virtual_file(path);
    if (!file) return REAL(fopen)(path, mode);
    const int fd = open_virtual(*file, O_CLOEXEC);
    return fd < 0 ? nullptr : fdopen(fd, mode);
}

int sim_stat(const char* path, Status* status) {
    const auto file = find_virtual_file(path);
    return file ? stat_virtual(*file, status) : REAL(stat)(path, status);
}

int sim_fstat(int fd, Status* status) {
    const int result = REAL(fstat)(fd, status);
    const std::optional<Minor> minor = result == 0 ? Node::owns(*status) : std::nullopt;
    return minor ? stat_virtual({.kind = VirtualFile::node, .minor = *minor}, status) : result;
}

int sim_access(const char* path, int mode) {
    const auto file = find_virtual_file(path);
    if (!file) return REAL(access)(path, mode);
    return file->kind == VirtualFile::missing ? fail(ENOENT, -1) : 0;
}

ssize_t sim_readlink(const char* path, char* target, size_t size) {
    const auto file = find_virtual_file(path);
    if (!file) return REAL(readlink)(path, target, size);
    if (file->kind != VirtualFile::link) return fail(file->kind == VirtualFile::missing ? ENOENT : EINVAL, -1);
    return static_cast<ssize_t>(file->content.copy(target, size));
}

char* sim_realpath(const char* path, char* resolved) {
    const auto file = find_virtual_file(path);
    if (!file) return REAL(realpath)(path, resolved);
    if (file->kind == VirtualFile::missing) return fail<char*>(ENOENT, nullptr);
    const char* target = file->kind == VirtualFile::link ? file->content.c_str() : path;
    return resolved ? std::strcpy(resolved, target) : strdup(target);
}

DIR* sim_opendir(const char* path) {
    const auto file = find_virtual_file(path);
    if (file && file->kind != VirtualFile::directory)
        return fail<DIR*>(file->kind == VirtualFile::missing ? ENOENT : ENOTDIR, nullptr);
    DIR* folder = REAL(opendir)(file ? "/" : path);
    if (file && folder) {
        const std::lock_guard lock(listings().mutex);
        std::vector<dirent>& entries = listings().open[folder].entries;
        for (const std::string& name : file->entries)
            name.copy(entries.emplace_back(dirent{.d_ino = 1}).d_name, NAME_MAX);
    }
    return folder;
}

dirent* sim_readdir(DIR* folder) {
    {
        const std::lock_guard lock(listings().mutex);
        if (const auto found = listings().open.find(folder); found != listings().open.end()) {
            auto& [entries, read] = found->second;
            return read < entries.size() ? &entries[read++] : nullptr;
        }
    }
    return REAL(readdir)(folder);
}

int sim_closedir(DIR* folder) {
    {
        const std::lock_guard lock(listings().mutex);
        listings().open.erase(folder);
    }
    return REAL(closedir)(folder);
}

int sim_ioctl(int fd, unsigned long request, void* argument) {
    if (Status status; is_node(fd, status)) return as_system_call(Node::get()->ioctl(status, request, argument));
    const int result = REAL(ioctl)(fd, request, argument);
    const bool is_unknown = result < 0 && (errno == ENOTTY || errno == ENOSYS);  // the second is qemu-user 7's
    return is_unknown ? as_system_call(shared_file_ioctl(fd, request, argument)) : result;
}

off_t sim_lseek(int fd, off_t offset, int from) {
    const off_t result = REAL(lseek)(fd, offset, from);
    return from == SEEK_END && offset == 0 && result > 0 ? end_without_label(fd, result) : result;
}

void* sim_mmap(void* address, size_t size, int protection, int flags, int fd, off_t offset) {
    const auto real_mmap = REAL(mmap);
    Status status;
    if (flags & MAP_ANONYMOUS || !is_node(fd, status)) return real_mmap(address, size, protection, flags, fd, offset);
    uint64_t within = offset;
    const std::shared_ptr<Buffer> buffer = Node::get()->buffer_at(status, within, size);
    if (!buffer) return fail(EINVAL, MAP_FAILED);
    return real_mmap(address, size, protection, flags, buffer->fd(), static_cast<off_t>(within));
}

}  // extern "C"

EXPORT(open, sim_open);
EXPORT(open64, sim_open);
EXPORT(__open_2, sim_open_checked);
EXPORT(__open64_2, sim_open_checked);
EXPORT(openat, sim_openat);
EXPORT(openat64, sim_openat);
EXPORT(fopen, sim_fopen);
EXPORT(fopen64, sim_fopen);
EXPORT(stat, sim_stat);
EXPORT(stat64, sim_stat);
EXPORT(fstat, sim_fstat);
EXPORT(fstat64, sim_fstat);
EXPORT(access, sim_access);
EXPORT(readlink, sim_readlink);
EXPORT(__readlink_chk, sim_readlink);
EXPORT(realpath, sim_realpath);
EXPORT(__realpath_chk, sim_realpath);
EXPORT(opendir, sim_opendir);
EXPORT(readdir, sim_readdir);
EXPORT(readdir64, sim_readdir);
EXPORT(closedir, sim_closedir);
EXPORT(ioctl, sim_ioctl);
EXPORT(lseek, sim_lseek);
EXPORT(lseek64, sim_lseek);
EXPORT(mmap, sim_mmap);
EXPORT(mmap64, sim_mmap);

}  // namespace tepui::sim
