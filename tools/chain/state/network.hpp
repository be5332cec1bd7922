#pragma once

#include <cstdint>

namespace oribi::chain {

/// Whose node software a chain runs, where that changes the rules. A genesis state does not say.
enum class Network : std::uint8_t { antelope, wax };

}  // namespace oribi::chain
