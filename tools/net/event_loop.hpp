#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace boost::asio {
class io_context;
}

namespace oribi::net {

struct Listening {
    std::string address;  ///< With the port that was chosen for port 0.
    bool is_loopback = false;
};

/// Runs the work of servers and connections, on whichever threads call `run`.
class EventLoop {
public:
    EventLoop();
    ~EventLoop();

    /// Returns once `stop` has been called. After some work the thread polls for more, this long, before it sleeps.
    void run(std::chrono::microseconds patience = {});
    /// Any thread may call these two.
    void stop();
    void post(std::function<void()> work);

    /// Calls `work` again and again, with this pause between calls.
    void every(std::chrono::milliseconds pause, std::function<void()> work);

    [[nodiscard]] boost::asio::io_context& context() noexcept { return *context_; }

private:
    std::unique_ptr<boost::asio::io_context> context_;
};

/// While it lives, the first SIGINT or SIGTERM calls `stop` on a thread of its own. If the process is still there after
/// `patience`, or at another signal, it exits at once, so whatever it stores must be safe from a crash.
class StopOnSignal {
public:
    StopOnSignal(std::function<void()> stop, std::chrono::seconds patience);
    ~StopOnSignal();

private:
    struct Watch;
    std::unique_ptr<Watch> watch_;
};

}  // namespace oribi::net
