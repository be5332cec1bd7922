#pragma once

#include <cstdint>

namespace oribi::chain {

/// The versions that can be written. Leap 3 to 5 read nothing later than the first.
enum class SnapshotVersion : std::uint8_t { leap = 6, spring = 8 };

}  // namespace oribi::chain
