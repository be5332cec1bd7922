#pragma once

#include "compiler/wasm/dialect.hpp"
#include "compiler/wasm/module.hpp"

namespace oribi::wasm {

/// Reads and checks a constant expression, and notes in `module` the functions that it names.
[[nodiscard]] Initializer read_constant(Module& module, const Dialect& dialect, Reader& in, Type expected);

/// Notes that a function can be referred to.
Initializer reference_to(Module& module, std::uint32_t function);

}  // namespace oribi::wasm
