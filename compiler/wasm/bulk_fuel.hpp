#pragma once

// What bytes cost in fuel, for bulk instructions and host functions alike.

#include <algorithm>
#include <cstdint>

namespace oribi::wasm {

inline constexpr std::uint64_t bytes_for_one_fuel = 8;

/// The price of a bulk instruction or of a builtin covers this many bytes, which is all that native code moves inline.
inline constexpr std::uint64_t bytes_in_price = 128;

[[nodiscard]] constexpr std::uint64_t fuel_for_bytes(std::uint64_t bytes) noexcept {
    return (std::max(bytes, bytes_in_price) - bytes_in_price) / bytes_for_one_fuel;
}

}  // namespace oribi::wasm
