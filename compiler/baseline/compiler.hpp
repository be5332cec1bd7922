#pragma once

// The baseline compiler: wasm straight to x86-64, a function at a time, in time and memory linear in its size.
// Its code calls and is called as LLVM's is, and uses nothing beyond x86-64-v2.

#include "compiler/wasm/module.hpp"
#include "memory/layout.hpp"

namespace oribi::baseline {

/// Where calls of one function go now. Each call passes this word's address in `rax`.
using Target = std::atomic<const void*>;

/// Of Antelope's constant table. An empty slot has a type that no module has.
struct TableSlot {
    const Target* target = nullptr;
    std::uint32_t type = ~std::uint32_t{0};
};

/// A module, and the addresses that its code holds.
struct Links {
    const wasm::Module& module;
    /// One for each function, and then for each type one that calls a reference of another instance or type.
    const Target* targets = nullptr;
    std::span<const TableSlot> table;
    /// Makes a target's code and returns it, or stops the run.
    const void* (*resolve)(layout::Instance*, const Target*) noexcept = nullptr;
    /// Called when `Instance::fuel` has run out in a function, which is an estimate of the instructions executed. If it
    /// is null, none are counted.
    void (*refuel)(layout::Instance*, std::uint32_t function) noexcept = nullptr;
};

/// Code that runs at any address. The bytes last until this thread compiles again.
struct Routine {
    Bytes bytes;
    std::uint32_t frame_bytes = 0;    ///< Below the return address, except at the first instruction and the `ret`.
    std::uint32_t return_offset = 0;  ///< Of that one `ret`.
};

/// False for a module whose code would be out of all proportion to its size: one that passes hundreds of values in
/// each of its instructions, or has a function of over ten megabytes. Its bodies are validated.
[[nodiscard]] bool accepts(const wasm::Module& module);

/// No routine of that module takes more stack.
[[nodiscard]] std::size_t largest_frame(const wasm::Module& module);

/// The code for one of `Links::targets`.
[[nodiscard]] Routine compile(const Links& links, std::uint32_t target);

/// A `layout::Entry`.
[[nodiscard]] Routine compile_entry(const Links& links, std::uint32_t type);

/// What a target holds at first. It calls `Links::resolve`, and goes on at the result.
[[nodiscard]] Routine compile_resolver(const Links& links);

/// Code that jumps through a target, for callers that need a fixed address. It has no frame.
[[nodiscard]] Routine compile_stub(const Target& target);

}  // namespace oribi::baseline
