// One file an entry, spread over shards that each keep to their part of the capacity, so that making room reads one
// small directory and needs no lock or index.
#include "util/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "util/arithmetic.h"
#include "util/descriptor.h"
#include "util/options.h"

namespace tepui {
namespace {

constexpr size_t shards = 64;
constexpr size_t disk_block = 4096;

struct Header {
    uint64_t format = 0x0163'6975'7065'74;  // "tepuic", then the version
    Digest key;
    uint64_t checksum = 0;

    bool operator==(const Header&) const = default;
};

Header header_for(const Digest& key, std::span<const std::byte> data) {
    return {.key = key, .checksum = hash_bytes(data.data(), data.size())};
}

std::string file_name(const Digest& key) { return fmt::format("{:016x}{:016x}", key.high, key.low); }

bool is_private(const Descriptor& file, struct stat& status) {
    return file && fstat(file.get(), &status) == 0 && status.st_uid == geteuid() &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

Descriptor open_shard(const std::string& path) {
    Descriptor shard(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat status{};
    return is_private(shard, status) ? std::move(shard) : Descriptor();
}

void make_directories(const std::string& path) {
    for (size_t end = 0; end != std::string::npos;) {
        end = path.find('/', end + 1);
        mkdir(path.substr(0, end).c_str(), S_IRWXU);
    }
}

// Removes the oldest files of a shard until the rest take no more than `capacity`.
void trim(const Descriptor& shard, size_t capacity) {
    struct File {
        std::pair<time_t, long> used;
        size_t size;
        std::string name;
    };
    const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(fcntl(shard.get(), F_DUPFD_CLOEXEC, 0)), closedir);
    if (!listing) return;
    std::vector<File> files;
    while (const dirent* entry = readdir(listing.get())) {
        struct stat status{};
        if (fstatat(shard.get(), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || S_ISDIR(status.st_mode)) continue;
        files.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                         align_up<size_t>(status.st_size, disk_block),
                         entry->d_name});
    }
    std::ranges::sort(files, std::ranges::greater(), &File::used);
    for (size_t kept = 0; const File& file : files) {
        kept += file.size;
        if (kept > capacity) unlinkat(shard.get(), file.name.c_str(), 0);
    }
}

}  // namespace

std::string DiskCache::default_directory() {
    const std::string_view chosen = option_text(Option::cache_dir);
    if (!chosen.empty()) return std::string(chosen == "off" ? "" : chosen);
    // The XDG specification has relative paths ignored.
    if (const char* base = secure_getenv("XDG_CACHE_HOME"); base && *base == '/') return fmt::format("{}/tepui", base);
    if (const char* home = secure_getenv("HOME"); home && *home == '/') return fmt::format("{}/.cache/tepui", home);
    return {};
}

DiskCache::DiskCache(std::string directory, size_t capacity)
    : directory_(std::move(directory)), shard_capacity_(capacity / shards) {}

std::string DiskCache::shard_path(const Digest& key) const {
    return fmt::format("{}/shard-{:02x}", directory_, key.low % shards);
}

std::optional<std::vector<std::byte>> DiskCache::load(const Digest& key) const {
    if (directory_.empty()) return std::nullopt;
    const Descriptor shard = open_shard(shard_path(key));
    const Descriptor file(openat(shard.get(), file_name(key).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    struct stat status{};
    if (!is_private(file, status)) return std::nullopt;
    const size_t size = status.st_size;
    if (size < sizeof(Header) || size > shard_capacity_) return std::nullopt;

    Header header;
    std::vector<std::byte> data(size - sizeof header);
    const iovec parts[] = {{&header, sizeof header}, {data.data(), data.size()}};
    if (readv(file.get(), parts, 2) != status.st_size || header != header_for(key, data)) return std::nullopt;
    futimens(file.get(), nullptr);
    return data;
}

void DiskCache::store(const Digest& key, std::span<const std::byte> data) const {
    const size_t size = sizeof(Header) + data.size(), footprint = align_up(size, disk_block);
    if (directory_.empty() || footprint > shard_capacity_) return;
    // A write beyond the process's limit would end it with SIGXFSZ.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) return;
    const std::string path = shard_path(key);
    make_directories(path);
    const Descriptor shard = open_shard(path);
    if (!shard) return;
    trim(shard, shard_capacity_ - footprint);

    std::string draft = path + "/draft-XXXXXX";
    const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
    if (!file) return;
    Header header = header_for(key, data);
    const iovec parts[] = {{&header, sizeof header}, {const_cast<std::byte*>(data.data()), data.size()}};
    const bool whole = writev(file.get(), parts, 2) == static_cast<ssize_t>(size);
    if (!whole || renameat(AT_FDCWD, draft.c_str(), shard.get(), file_name(key).c_str()) != 0) unlink(draft.c_str());
}

}  // namespace tepui
