// The render node, /dev/dri/renderD128, as preload.cpp presents it to a process.
#pragma once

#include <sys/stat.h>

#include "sim/node/gpu.h"

namespace tepui::sim {

class Node {
public:
    // That of the chip which TEPUI_SIM names, made on first use. Null, with a message, if this library lacks the chip.
    static Node* get();
    // Whether a descriptor of this status is an open node. Cheap, and creates nothing.
    static bool owns(const struct stat& status);

    const Identity& identity() const { return identity_; }

    // As the system calls, but an error is -errno.
    int open(int flags);
    int ioctl(const struct stat& status, unsigned long request, void* argument);
    // The buffer at an mmap offset, which becomes the offset within it. Null if the range is not all in one.
    std::shared_ptr<Buffer> buffer_at(const struct stat& status, uint64_t& offset, uint64_t size);

private:
    // A client's descriptor is one end of a socket pair. So the host's kernel counts its duplicates, and the other end
    // tells when the last is closed.
    struct Client {
        Descriptor peer;
        std::unique_ptr<File> file;
    };

    Node(std::unique_ptr<Gpu> gpu, std::string_view chip);
    void drop_closed_clients();

    std::mutex lock_;
    std::unique_ptr<Gpu> gpu_;
    Identity identity_;
    Queue queue_;
    std::map<ino_t, Client> clients_;
};

}  // namespace tepui::sim
