#pragma once

#include "tools/chain/types.hpp"

#include <chrono>

namespace oribi::chain {

/// The machine's time, or that of the first slot if it is set to before then.
[[nodiscard]] inline Time wall_time() {
    const auto now = std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
    return std::max(now.time_since_epoch().count(), first_slot_time);
}

}  // namespace oribi::chain
