#pragma once

#include <chrono>
#include <cstdint>

namespace oribi {

/// How much wasm is optimised at a time. Only small functions are inlined across pieces, but a larger piece would keep
/// a running program waiting for longer.
inline constexpr std::uint32_t usual_piece_bytes = 28 * 1024;

/// What compiling may cost, so that a hostile module cannot take over a machine. 0 lifts a limit.
struct CompileLimits {
    std::chrono::milliseconds cpu_time = std::chrono::seconds{60};  ///< For each piece of a module.
    std::uint64_t memory_bytes = std::uint64_t{2} << 30;            ///< For each worker.
    std::uint64_t code_bytes = std::uint64_t{512} << 20;            ///< For a module's native code.

    friend bool operator==(const CompileLimits&, const CompileLimits&) = default;
};

}  // namespace oribi
