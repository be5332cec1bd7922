#pragma once

#include "compiler/wasm/opcodes.hpp"
#include "memory/layout.hpp"

namespace oribi::core {

class Run;
struct Instance;

/// The functions that all engines call back.
[[nodiscard]] layout::Runtime runtime_functions() noexcept;

/// Executes an instruction that changes the size of something or works on a range, or throws or catches. Its operands
/// are in `cells`, where its result goes. A trap stops the run.
void execute(Run& run, Instance& instance, wasm::Op op, std::uint32_t index, std::uint32_t second, Slot* cells);

/// An import that is another instance's function.
[[nodiscard]] layout::Import import_of(const layout::FunctionRef& function) noexcept;

}  // namespace oribi::core
