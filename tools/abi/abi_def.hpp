#pragma once

// A whole ABI between the bytes that a chain stores and JSON. Both throw `std::invalid_argument`.

#include "support/json.hpp"

#include <oribi/types.hpp>

namespace oribi::abi {

/// As a node's `get_abi` shows it.
[[nodiscard]] Json abi_def_json(Bytes stored);

/// From an `.abi` file, as JSON or binary, or a node's answer to `get_abi`. What it leaves out is empty.
[[nodiscard]] std::vector<std::byte> abi_def_bytes(std::string_view text);

}  // namespace oribi::abi
