#pragma once

#include <chrono>
#include <cstdint>

namespace oribi {

/// What compiling may cost, so that a hostile module cannot take over a machine. 0 lifts a limit.
struct CompileLimits {
    std::chrono::milliseconds cpu_time = std::chrono::seconds{60};  ///< For each piece of a module.
    std::uint64_t memory_bytes = std::uint64_t{2} << 30;            ///< For each worker.
    std::uint64_t code_bytes = std::uint64_t{512} << 20;            ///< For a module's native code.

    friend bool operator==(const CompileLimits&, const CompileLimits&) = default;
};

}  // namespace oribi
