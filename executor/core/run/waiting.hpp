#pragma once

#include "executor/core/run/run.hpp"

namespace oribi::core {

/// Executes `memory.atomic.wait` or `notify` on so many bytes. The static offset follows the operands in `cells`.
void wait_or_notify(Run& run, const Instance& instance, wasm::Op op, std::uint32_t memory, std::uint32_t bytes,
                    Slot* cells);

}  // namespace oribi::core
