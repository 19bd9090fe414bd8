#include "util/write.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>

namespace tepui {

// Both signals go to the thread that writes, so it can hold them back and take its own away.
int write_all(int file, std::span<const std::byte> bytes) {
    sigset_t signals, before, pending;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    sigpending(&pending);

    int error = 0;
    while (!bytes.empty() && error == 0) {
        if (const ssize_t written = write(file, bytes.data(), bytes.size()); written >= 0)
            bytes = bytes.subspan(written);
        else if (errno != EINTR)
            error = errno;
    }

    if (const int raised = error == EPIPE ? SIGPIPE : SIGXFSZ; error != 0 && sigismember(&pending, raised) == 0) {
        const timespec at_once{};
        sigemptyset(&signals);
        sigaddset(&signals, raised);
        sigtimedwait(&signals, nullptr, &at_once);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return error;
}

}  // namespace tepui
