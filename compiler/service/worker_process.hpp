#pragma once

#include "support/descriptor.hpp"
#include "support/sanitizers.hpp"

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <string>

namespace oribi::service {

/// The program to run: `configured` unless it is empty, then `ORIBI_COMPILE`, then the one beside this program.
[[nodiscard]] std::filesystem::path find_compiler(std::filesystem::path configured);

/// A sanitizer's shadow memory counts as heap, and is larger than any limit.
inline constexpr bool can_limit_memory = !has_shadow_memory;

struct Death {
    std::string cause;
    bool from_outside = false;  ///< Another process killed the worker, so its task may not be at fault.
};

/// A running `oribi-compile`. It inherits no descriptor, signal mask or terminal signal, and dies with this object.
class WorkerProcess {
public:
    /// Throws `std::system_error`. `memory_bytes` limits its heap, unless it is 0.
    explicit WorkerProcess(const std::filesystem::path& program, std::uint64_t memory_bytes = 0);
    WorkerProcess(const WorkerProcess&) = delete;
    WorkerProcess& operator=(const WorkerProcess&) = delete;
    ~WorkerProcess();

    [[nodiscard]] Descriptor& socket() noexcept { return socket_; }

    /// Returns the start of what the worker has printed since the last call.
    [[nodiscard]] std::string take_output();

    /// Returns the CPU time that the worker has used since it started, or 0 once it has gone.
    [[nodiscard]] std::chrono::nanoseconds cpu_time() const noexcept;

    /// Tells how a worker that hung up has ended, and what it printed last.
    [[nodiscard]] Death death();

private:
    /// Ends the process. Returns false if its status is lost, as when the embedder ignores SIGCHLD.
    bool reap(int& status) noexcept;

    std::uint64_t memory_bytes_;
    Descriptor socket_;
    Descriptor output_;
    pid_t pid_ = 0;
};

}  // namespace oribi::service
