#pragma once

#include "memory/layout.hpp"

#include <array>

namespace oribi::core {

/// What guest code relies on after a call. The assembly knows this layout.
struct Registers {
    std::array<std::uint64_t, layout::SavedRegisters::count> preserved;
    std::uintptr_t pc;
    const std::byte* sp;
};

}  // namespace oribi::core

extern "C" {

/// Calls `entry` with the first four arguments. `*stack` is the top of the stack to do that on, or null for the current
/// one, and is replaced by what `oribi_leave` takes.
void oribi_enter(oribi::layout::Instance* instance, std::uint32_t depth, const void* code, oribi::Slot* cells,
                 oribi::layout::Entry entry, void** stack) noexcept;

/// Returns from that `oribi_enter` at once. No frame in between may own anything.
/// It is not declared `noreturn`, which would make sanitizers look for a stack that they know.
void oribi_leave(void* landing) noexcept;

/// `Runtime::unwind`. It gives its caller's registers to `oribi_find_landing`.
void oribi_unwind(oribi::layout::Instance* instance, std::uint32_t trap) noexcept;

/// Returns what `oribi_leave` takes, or null to go on with `registers` as it has changed them.
[[gnu::visibility("hidden")]] void* oribi_find_landing(oribi::layout::Instance* instance, std::uint32_t trap,
                                                       oribi::core::Registers* registers) noexcept;
}
