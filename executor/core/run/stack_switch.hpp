#pragma once

#include "memory/layout.hpp"

#include <array>

namespace oribi::core {

/// The registers that guest code relies on after a call. The assembly knows this layout.
struct Registers {
    std::array<std::uint64_t, layout::SavedRegisters::count> preserved;
    std::uintptr_t pc;
    const std::byte* sp;
};

}  // namespace oribi::core

extern "C" {

/// Calls `entry` with the first four arguments. On entry `*stack` is the top of the stack to run on, or null for the
/// current stack. It is then replaced by the argument that `oribi_leave` needs.
void oribi_enter(oribi::layout::Instance* instance, std::uint32_t depth, const void* code, oribi::Slot* cells,
                 oribi::layout::Entry entry, void** stack) noexcept;

/// Returns from that `oribi_enter` at once. No frame in between may own anything.
/// It is not declared `noreturn`, which would make sanitizers look for a stack that they know.
void oribi_leave(void* landing) noexcept;

/// Implements `Runtime::unwind`. It passes its caller's registers to `oribi_find_landing`.
void oribi_unwind(oribi::layout::Instance* instance, std::uint32_t trap) noexcept;

/// Returns the argument for `oribi_leave`, or null if a handler was found. Guest code then resumes with the updated
/// `registers`.
[[gnu::visibility("hidden")]] void* oribi_find_landing(oribi::layout::Instance* instance, std::uint32_t trap,
                                                       oribi::core::Registers* registers) noexcept;
}
