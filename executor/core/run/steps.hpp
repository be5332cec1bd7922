#pragma once

#include <oribi/caller.hpp>

#include <algorithm>

namespace oribi::core {

/// Calls `step` with the start and the length of each part of a range. A range can be gigabytes long, and a deadline
/// can stop the work between two parts.
void in_steps(const Caller& run, std::uint64_t count, bool backwards, auto step) {
    constexpr std::uint64_t longest = 256 << 10;
    for (std::uint64_t done = 0; done < count && !run.stopping(); done += longest) {
        const std::uint64_t length = std::min(longest, count - done);
        step(backwards ? count - done - length : done, length);
    }
}

}  // namespace oribi::core
