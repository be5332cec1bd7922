#pragma once

// Changes of tier at chosen moments, which in real use only heat brings about.

#include "executor/core/api/engine_state.hpp"
#include "executor/core/api/loaded_module.hpp"

namespace oribi::test {

/// A tiered module in which each function is a piece.
[[nodiscard]] inline Module load_in_pieces(const Engine& engine, Bytes wasm, const Imports& imports,
                                           ModuleOptions options = {}) {
    options.strategy = Strategy::tiered;
    options.piece_bytes = 1;
    return engine.load(wasm, imports, options);
}

/// Waits until calls of the function go to LLVM's code. The index wraps around.
inline void optimise(const Module& module, std::uint64_t function) {
    core::LoadedModule& loaded = *core::Access::module(module);
    loaded.tiers().optimise(function % loaded.wasm().functions.size());
}

}  // namespace oribi::test
