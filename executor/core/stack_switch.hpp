#pragma once

#include "memory/layout.hpp"

extern "C" {

/// Calls `entry` with the first four arguments. `*stack` is the top of the stack to do that on, or null for the current
/// one, and is replaced by what `oribi_leave` takes.
void oribi_enter(oribi::layout::Instance* instance, std::uint32_t depth, const void* code, oribi::Slot* slots,
                 oribi::layout::Entry entry, void** stack) noexcept;

/// Returns from that `oribi_enter` at once. No frame in between may own anything.
/// It is not declared `noreturn`, which would make sanitizers look for a stack that they know.
void oribi_leave(void* landing) noexcept;
}
