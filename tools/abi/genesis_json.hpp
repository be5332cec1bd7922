#pragma once

#include "tools/abi/abi.hpp"
#include "tools/chain/state/genesis.hpp"

#include <filesystem>

namespace oribi::abi {

/// Defines `config`, `wasm_limits` and `genesis` for the structs of those names, with a node's names for their fields.
[[nodiscard]] Abi parameter_types();

/// The genesis that nodeos takes when it is given none.
[[nodiscard]] chain::Genesis default_genesis();

/// Reads a `genesis.json`. What it leaves out is as in `default_genesis`. Throws `InputError`.
[[nodiscard]] chain::Genesis read_genesis(const std::filesystem::path& file);

}  // namespace oribi::abi
