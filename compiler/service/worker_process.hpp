#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <utility>

namespace oribi::service {

/// The program to run: `configured` unless it is empty, then `ORIBI_COMPILE`, then the one beside this program.
[[nodiscard]] std::filesystem::path find_compiler(std::filesystem::path configured);

class Descriptor {
public:
    explicit Descriptor(int number = -1) noexcept : number_{number} {}
    Descriptor(Descriptor&& other) noexcept : number_{other.release()} {}
    Descriptor& operator=(Descriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    [[nodiscard]] int get() const noexcept { return number_; }
    int release() noexcept { return std::exchange(number_, -1); }

private:
    int number_;
};

/// A running `oribi-compile`. It inherits no descriptor, signal mask or terminal signal, and dies with this object.
class WorkerProcess {
public:
    /// Throws `std::system_error`.
    explicit WorkerProcess(const std::filesystem::path& program);
    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;
    ~WorkerProcess();

    [[nodiscard]] Descriptor& socket() noexcept { return socket_; }

    /// The start of what it has printed since the last call.
    [[nodiscard]] std::string take_output();

    /// For a worker that hung up: how it ended, and its last words.
    [[nodiscard]] std::string cause_of_death();

private:
    /// Ends the process. False if its status is lost, as when the embedder ignores SIGCHLD.
    bool reap(int& status) noexcept;

    Descriptor socket_;
    Descriptor output_;
    pid_t pid_ = 0;
};

}  // namespace oribi::service
