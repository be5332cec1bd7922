#pragma once

// The type checks that let one instance import from another.

#include "executor/core/store/instance.hpp"

namespace oribi::core {

/// Whether what `owner` exports has the type that `importer` wants.
[[nodiscard]] bool satisfies(const Instance& owner, const wasm::Export& offered, const Instance& importer,
                             const wasm::Import& wanted);

}  // namespace oribi::core
