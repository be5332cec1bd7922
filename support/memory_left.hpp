#pragma once

#include <cstdint>
#include <filesystem>

namespace oribi {

/// How many more bytes this process can fill before the kernel kills it: the least that the machine and each control
/// group above the process leave. Cached files count as room, and so does the free swap that those groups may use.
/// `root` holds `proc` and `sys`.
[[nodiscard]] std::uint64_t memory_left(const std::filesystem::path& root = "/");

/// Throws `std::bad_alloc` unless that much and a margin are left. Linux grants nearly any request for memory, and
/// kills the process without a word when it is used.
void require_memory(std::uint64_t bytes);

/// Calls `require_memory` whenever something has grown by another step.
class MemoryWatch {
public:
    void at(std::uint64_t size) {
        if (size < next_) return;
        next_ = size + step;
        require_memory(step);
    }

private:
    static constexpr std::uint64_t step = 32 << 20;
    std::uint64_t next_ = 2 * step;
};

}  // namespace oribi
