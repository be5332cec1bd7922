#pragma once

#include <csignal>
#include <initializer_list>
#include <system_error>

namespace oribi {

/// A thread started under this takes none of the signals that the embedder expects on its own threads.
class BlockedSignals {
public:
    BlockedSignals() {
        sigset_t blocked;
        ::sigfillset(&blocked);
        // A blocked fault would end the process without its crash handler.
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS}) ::sigdelset(&blocked, fault);
        if (const int error = ::pthread_sigmask(SIG_BLOCK, &blocked, &before_))
            throw std::system_error{error, std::generic_category(), "blocking signals"};
    }
    BlockedSignals(const BlockedSignals&) = delete;
    ~BlockedSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_;
};

}  // namespace oribi
