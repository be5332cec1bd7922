#pragma once

#include "tools/abi/abi.hpp"

namespace oribi::abi {

/// A node checks every type that an ABI names before it uses any. This gives its error, in time that is linear in the
/// ABI.
[[nodiscard]] std::optional<antelope::Error> find_fault_in_types(const Abi& abi);

}  // namespace oribi::abi
