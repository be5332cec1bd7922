#pragma once

#include "executor/core/run/run.hpp"

namespace oribi::core {

/// Does what `execute` does, for any instruction of garbage collection. The interpreter leaves them all to this, and
/// native code those that are rare or long.
void execute_on_objects(Run& run, Instance& instance, wasm::Op op, std::uint32_t index, std::uint32_t second,
                        Slot* cells);

/// What such an instruction costs for the elements that it makes or changes.
[[nodiscard]] std::uint64_t fuel_for_elements(const wasm::Module& module, wasm::Op op, std::uint32_t index,
                                              const Slot* operands);

}  // namespace oribi::core
