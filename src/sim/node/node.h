// The GPU's nodes, /dev/dri/renderD128 and card0, as preload.cpp presents them to a process.
#pragma once

#include <sys/stat.h>

#include "sim/node/display.h"

namespace tepui::sim {

constexpr unsigned node_major = 226;
enum class Minor : unsigned { primary = 0, render = 128 };

class Node {
public:
    // That of the chip which TEPUI_SIM names, made on first use. Null, with a message, if this library lacks the chip.
    static Node* get();
    // Which node a descriptor of this status has open, if any. Cheap, and creates nothing.
    static std::optional<Minor> owns(const struct stat& status);

    const Identity& identity() const { return identity_; }

    // As the system calls, but an error is -errno.
    int open(Minor minor, int flags);
    int ioctl(const struct stat& status, unsigned long request, void* argument);
    // The buffer at an mmap offset, which becomes the offset within it. Null if the range is not all in one.
    std::shared_ptr<Buffer> buffer_at(const struct stat& status, uint64_t& offset, uint64_t size);

private:
    // A client's descriptor is one end of a socket pair. So the host's kernel counts its duplicates, and the other end
    // tells when the last is closed.
    struct Client {
        Descriptor peer;
        std::unique_ptr<File> file;
        std::optional<Display::Client> primary;
    };

    Node(std::unique_ptr<Gpu> gpu, std::string_view chip);
    void drop_closed_clients();

    std::mutex lock_;
    std::unique_ptr<Gpu> gpu_;
    Identity identity_;
    Queue queue_;
    Display display_{queue_, gpu_->display_tilings()};
    std::map<ino_t, Client> clients_;
};

}  // namespace tepui::sim
