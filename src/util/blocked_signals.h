#pragma once

#include <csignal>

namespace tepui {

// Blocks every signal in this thread for as long as it lives. A thread that starts meanwhile keeps them blocked.
class BlockedSignals {
public:
    BlockedSignals() {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &host_);
    }
    ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &host_, nullptr); }
    BlockedSignals(const BlockedSignals&) = delete;
    BlockedSignals& operator=(const BlockedSignals&) = delete;

private:
    sigset_t host_;
};

}  // namespace tepui
