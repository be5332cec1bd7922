#pragma once

#include "compiler/wasm/module.hpp"
#include "memory/layout.hpp"
#include "support/give_up.hpp"

#include <map>
#include <memory>
#include <mutex>

namespace oribi::interpreter {

struct Routine;
class Translation;

/// A module as the interpreter runs it. A function is translated when it is first called, by whichever thread that is.
class Program {
public:
    explicit Program(const wasm::Module& module);
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program();

    [[nodiscard]] const wasm::Module& module() const noexcept { return module_; }

    /// The most native stack that one call takes, apart from the arguments of a call from the host.
    [[nodiscard]] std::size_t bytes_per_call() const noexcept { return bytes_per_call_; }

    /// The most arguments or results that a tail call may have.
    [[nodiscard]] std::size_t tail_call_cells() const noexcept { return tail_call_cells_; }

    /// Null until `translate` has been called for the function.
    [[nodiscard]] const Routine* routine(std::uint32_t function) const noexcept {
        return routines_[function].load(std::memory_order_acquire);
    }
    /// If it gives up it returns null, and the next call goes on from there.
    const Routine* translate(std::uint32_t function, const GiveUp& give_up) const;

    /// The module's table, if its traits say that the table is constant.
    [[nodiscard]] std::span<const std::optional<std::uint32_t>> constant_table() const noexcept { return table_; }

private:
    const wasm::Module& module_;
    mutable std::vector<std::atomic<const Routine*>> routines_;
    mutable std::mutex mutex_;
    mutable std::map<std::uint32_t, std::unique_ptr<Translation>> unfinished_;
    std::vector<std::optional<std::uint32_t>> table_;
    std::size_t tail_call_cells_ = 0;
    std::size_t bytes_per_call_ = 0;
};

/// Hears why the interpreter stops. It must then set the instance's `stop`.
class Supervisor {
public:
    virtual void on_trap(TrapKind kind, std::optional<std::uint64_t> address) noexcept = 0;
    /// Called in a `catch` block.
    virtual void on_exception() noexcept = 0;
    virtual void on_stack_overflow() noexcept = 0;
    /// Called for each live function once the run has stopped, innermost first.
    virtual void on_unwind(std::uint32_t function, std::uint32_t site) noexcept = 0;

    /// Asked while a function is translated.
    [[nodiscard]] virtual bool gives_up_compiling() noexcept = 0;

    /// Whether the caller can take this much more stack, and still leave host functions theirs.
    [[nodiscard, gnu::always_inline]] bool has_stack_for(std::size_t bytes) const noexcept {
        return reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) >=
               reinterpret_cast<std::uintptr_t>(stack_floor) + bytes;
    }

    const std::byte* stack_floor = nullptr;  ///< What lies below this is for host functions.
    const std::byte* roots_floor = nullptr;  ///< The end of the root stack.

    /// The function that is running, if it is not native code. A profiler's signal handler reads this.
    std::atomic<std::uint32_t> running{~std::uint32_t{0}};

protected:
    ~Supervisor() = default;
};

/// Makes a function the one that is running, for a while.
class Running {
public:
    Running(Supervisor& supervisor, std::uint32_t function) noexcept
        : place_{supervisor.running}, before_{place_.load(std::memory_order_relaxed)} {
        place_.store(function, std::memory_order_relaxed);
    }
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() { place_.store(before_, std::memory_order_relaxed); }

private:
    std::atomic<std::uint32_t>& place_;
    std::uint32_t before_;
};

/// What `entry` takes in place of the address of native code.
struct Call {
    const Program& program;
    std::uint32_t function;
    Supervisor& supervisor;
};

/// A `layout::Entry` for functions of every type. It checks every address itself, and so owes nothing to GS or guards.
void entry(layout::Instance* instance, std::uint32_t depth, const void* call, Slot* cells) noexcept;

}  // namespace oribi::interpreter
