#pragma once

// Changes of tier at chosen moments, which in real use only heat brings about.

#include "executor/core/api/engine_state.hpp"
#include "executor/core/api/loaded_module.hpp"

namespace oribi::test {

[[nodiscard]] inline core::Tiers& tiers_of(const Module& module) { return core::Access::module(module)->tiers(); }

[[nodiscard]] inline const wasm::Module& wasm_of(const Module& module) { return core::Access::module(module)->wasm(); }

/// Waits until calls of the function go to LLVM's code. The index wraps around.
inline void optimise(const Module& module, std::uint64_t function) {
    tiers_of(module).optimise(function % wasm_of(module).functions.size());
}

}  // namespace oribi::test
