#pragma once

// The baseline compiler: wasm straight to x86-64, a function at a time, in time and memory linear in its size.
// Its code calls and is called as LLVM's is, and uses nothing beyond x86-64-v2.

#include "compiler/baseline/notebook.hpp"
#include "compiler/wasm/module.hpp"
#include "memory/layout.hpp"

#include <memory>

namespace oribi::baseline {

/// Where calls of one function go now. Each call passes this word's address in `rax`.
using Target = std::atomic<const void*>;

/// One entry of a constant table. An empty entry has a type that no module has.
struct TableEntry {
    const Target* target = nullptr;
    std::uint32_t type = ~std::uint32_t{0};
};

/// A module, and the addresses that its code holds.
struct Links {
    const wasm::Module& module;
    /// One for each function, and then for each type one that calls a reference of another instance or type.
    const Target* targets = nullptr;
    std::span<const TableEntry> table;
    /// Makes a target's code and returns it, or stops the run.
    const void* (*resolve)(layout::Instance*, const Target*) noexcept = nullptr;
    /// Baseline code subtracts an estimate of the instructions that it executes from `Instance::countdown`, and calls
    /// this when the countdown runs out. If this is null, the code counts nothing. `loop` is the site of a loop at
    /// whose head the frame can move to optimised code, or else 0. To move it, this sets `Instance::handed_over` and
    /// returns a target that holds that code.
    const Target* (*on_tick)(layout::Instance*, std::uint32_t function, std::uint32_t loop) noexcept = nullptr;
    Notebook* notebook = nullptr;  ///< Needed with `on_tick`.
    bool counts_branches = false;
};

/// What a routine has on the stack, and where it goes on if a call throws. Offsets are from its start.
struct Frame {
    /// The routine ends with a table of these, in ascending order.
    struct Landing {
        std::uint32_t after_call;
        std::uint32_t offset;
    };

    /// Below the return address.
    [[nodiscard]] std::uint32_t bytes_at(std::uint32_t offset) const noexcept {
        return offset == 0 || offset == return_offset || offset == tail_call_offset ? 0 : bytes;
    }
    /// For the last byte of a call in the routine at `start`. 0 if it has none.
    [[nodiscard]] std::uint32_t landing_of(const std::byte* start, std::uint32_t offset) const noexcept;

    std::uint32_t bytes;
    std::uint32_t return_offset;     ///< Where the routine's only `ret` is.
    std::uint32_t tail_call_offset;  ///< Where the jump that all its tail calls share is, or 0.
    std::uint32_t saved;             ///< The bits of `layout::SavedRegisters`.
    std::uint32_t landings_offset;
    std::uint32_t landings;
};

/// Code that runs at any address that is a multiple of 4.
struct Routine {
    /// The code from `offset` until the next row is that of the instruction at a site.
    struct Site {
        std::uint32_t offset;
        std::uint32_t site;
    };

    Bytes bytes;
    Frame frame{};
    std::span<const Site> sites;  ///< Empty unless the module has source lines.
};

/// False for a module whose code would be out of all proportion to its size: one that passes hundreds of values in
/// each of its instructions, or has a function of over ten megabytes. Its bodies are validated.
[[nodiscard]] bool accepts(const wasm::Module& module);

/// No function of that module takes more stack, and no routine that one of them calls.
[[nodiscard]] std::size_t largest_frame(const wasm::Module& module);

struct Workspace;

/// Makes the code for one of `Links::targets`, a little at a time. It may pass from one thread to another.
class Compilation {
public:
    /// `links` must outlive it.
    Compilation(const Links& links, std::uint32_t target);
    Compilation(const Compilation&) = delete;
    Compilation& operator=(const Compilation&) = delete;
    ~Compilation();

    /// Does a few thousand instructions. After the last it returns the routine, whose bytes last as long as this does.
    [[nodiscard]] std::optional<Routine> advance();
    /// Does all that is left.
    [[nodiscard]] Routine finish();

private:
    const Links& links_;
    std::uint32_t target_;
    std::unique_ptr<Workspace> workspace_;
    bool is_finished_ = false;
};

// The bytes of these last until this thread compiles again.

/// A `layout::Entry`.
[[nodiscard]] Routine compile_entry(const Links& links, std::uint32_t type);

/// What a target holds at first. It calls `Links::resolve`, and goes on at the result.
[[nodiscard]] Routine compile_resolver(const Links& links);

/// Code that jumps through a target, for callers that need a fixed address. It has no frame.
[[nodiscard]] Routine compile_stub(const Target& target);

}  // namespace oribi::baseline
