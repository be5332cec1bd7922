#pragma once

// The routines that lead into guest code and out of it.

#include "compiler/baseline/assembler.hpp"

namespace oribi::baseline::glue {

[[nodiscard]] Routine entry(Assembler& out, const wasm::Module& module, std::uint32_t type_index);
[[nodiscard]] Routine import(Assembler& out, const wasm::Module& module, std::uint32_t function);
/// It takes the reference in `r10`.
[[nodiscard]] Routine foreign_call(Assembler& out, const wasm::Module& module, std::uint32_t type);
[[nodiscard]] Routine resolver(Assembler& out, const Links& links);

}  // namespace oribi::baseline::glue
