#pragma once

#include <oribi/executor.hpp>
#include "executor/core/run/stack_switch.hpp"
#include "executor/core/run/watchdog.hpp"
#include "executor/core/store/instance.hpp"
#include "memory/gs.hpp"

namespace oribi::core {

/// One call from the embedder into guest code, from start to outcome. While it exists it is its thread's current run,
/// which is how signal handlers find it. Destroying it gives the embedder back its GS base and MXCSR.
class Run final : public Caller, private interpreter::Supervisor {
public:
    Run(Alarm& alarm, bool outermost, memory::Stack& stack, const wasm::Traits& traits, const RunOptions& options);
    ~Run();

    [[nodiscard]] static Run* current() noexcept;
    [[nodiscard]] static Run& of(const Caller& caller) noexcept {
        return static_cast<Run&>(const_cast<Caller&>(caller));
    }

    [[nodiscard]] interpreter::Supervisor& supervisor() noexcept { return *this; }
    [[nodiscard]] std::uint32_t max_pages() const noexcept { return max_pages_; }
    [[nodiscard]] Instance& instance() const noexcept { return activation_.load(std::memory_order_relaxed)->instance; }

    /// Waits for a module's code if that is its strategy. False if the run has stopped.
    [[nodiscard]] bool await_code(LoadedModule& module) {
        return module.tiers().await_code([this] { return gives_up_compiling(); }) && !stopping();
    }
    /// For work on code that the run needs: true once it has stopped. Its trap then says what it was doing.
    [[nodiscard]] bool gives_up_compiling() noexcept override { return was_compiling_ = stopping(); }

    /// Makes a stack that a contract cannot use up: no call takes more than `bytes_per_call`, except that the first
    /// also has so many arguments.
    void reserve_stack_for_contract(std::size_t bytes_per_call, std::size_t arguments);
    /// Makes a stack for instances that trap if they use it up, and returns its top.
    const std::byte* reserve_stack();
    /// Calls a function on that stack with the whole depth budget, unless the run has stopped.
    void call(Instance& instance, std::uint32_t function, Slot* cells) noexcept;
    /// Calls a function for guest code that is running, on its stack. An import has taken a frame of its own.
    void call_from_guest(const layout::FunctionRef& target, bool as_import, Slot* cells) noexcept;
    /// The current instance's memory has been resized.
    void memory_moved() const noexcept;

    // Ways to stop. The first one counts.
    void set_trap(TrapKind kind, std::optional<std::uint64_t> address = std::nullopt, std::string detail = {}) noexcept;
    void set_exit(std::int32_t code) noexcept;
    /// Takes the exception being handled.
    void set_exception() noexcept;

    // The guest's own exceptions.
    void throw_new(const Tag& tag, const Slot* payload);
    void throw_again(std::uint64_t reference);
    /// Lets the run go on if an exception has stopped it and has this tag, or any if that is null.
    void try_to_catch(const Tag* tag, bool with_reference, Slot* values);
    /// If an exception has stopped the run, unwinds `registers` to the nearest landing in the current instance.
    [[nodiscard]] bool find_handler(Registers& registers) noexcept;

    /// Notes the functions that are live at `pc`, and returns the argument for `oribi_leave`.
    [[nodiscard]] void* leave(std::uintptr_t pc, const std::byte* sp) noexcept;

    // For signal handlers.
    [[nodiscard]] bool is_guest_code(std::uintptr_t pc) const noexcept;
    /// Takes a fault of guest code if it is in the guest's window or below its stack. `no_memory` is a page that the
    /// system cannot supply.
    [[nodiscard]] bool claim_fault(const void* address, bool no_memory) noexcept;
    /// Stops this run and those around it as their deadlines and interruptions say. True if this one is to stop.
    bool stop_if_due() noexcept;
    /// Gives the time that the watchdog has counted to the function that is running at `pc`.
    void take_sample(std::uintptr_t pc, const std::byte* sp) noexcept;
    /// `leave`, from an arbitrary instruction.
    [[nodiscard]] void* abandon(std::uintptr_t pc, const std::byte* sp) noexcept;
    [[nodiscard]] bool abandoned() const noexcept { return abandoned_; }

    /// The outcome, with `results` read from `cells` if nothing stopped the run. Throws what a host function threw.
    [[nodiscard]] Outcome finish(std::span<const ValueType> results, const Slot* cells, bool interpreted);

private:
    /// The stay of a run in one instance.
    struct Activation {
        Instance& instance;
        void* landing;
        std::uint32_t depth;                             ///< What it was entered with.
        const layout::FunctionRef* successor = nullptr;  ///< What it ends with a tail call of.
    };

    struct TraceEntry {
        const wasm::Module* module;
        std::uint32_t function;
    };

    enum class Ending : std::uint8_t { none, trap, thrown, exit, exception, no_memory };

    /// For what only this thread's signal handlers look at.
    template <class T>
    static void publish(std::atomic<T>& place, T value) noexcept {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        place.store(value, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }

    void on_trap(TrapKind kind, std::optional<std::uint64_t> address) noexcept override { set_trap(kind, address); }
    void on_exception() noexcept override { set_exception(); }
    void on_stack_overflow() noexcept override;
    void on_unwind(std::uint32_t function) noexcept override { add_to_trace(function); }

    bool end_with(Ending ending) noexcept;
    void use_stack(std::size_t bytes);
    /// Returns the frame's successor.
    const layout::FunctionRef* activate(Instance& instance, std::uint32_t function, std::uint32_t depth, Slot* cells,
                                        void* stack) noexcept;
    void enter(Instance& instance, std::uint32_t function, std::uint32_t depth, Slot* cells, void* stack) noexcept;
    void switch_to(Activation* activation) noexcept;
    bool add_to_trace(std::uint32_t function) noexcept;
    bool add_to_trace(const CodeFrame& frame, const std::byte* sp) noexcept;
    [[nodiscard]] Trap describe_trap();
    [[nodiscard]] std::string describe_thrown() const;

    const memory::Gs& gs_ = memory::Gs::get();
    Alarm& alarm_;
    memory::Stack& stack_;
    Run* const outer_;
    /// That of the executor's run around this one, which may be waiting on another thread.
    const std::optional<Alarm::Setting> enclosing_;
    const wasm::Traits& traits_;
    const std::uint32_t max_pages_;
    const std::uint32_t max_depth_;
    Clock::time_point deadline_;
    const unsigned embedder_mxcsr_;
    mutable std::optional<const void*> embedder_gs_;

    std::atomic<Activation*> activation_{nullptr};
    std::atomic<bool> stopped_{false};
    std::atomic<TrapKind> due_{};  ///< Apart from the rest, because a signal may set it at any moment.
    Ending ending_ = Ending::none;
    bool abandoned_ = false;
    bool was_compiling_ = false;
    bool may_have_used_much_stack_ = false;
    TrapKind trap_{};
    std::optional<std::uint64_t> address_;
    std::string detail_;
    std::int32_t exit_code_ = 0;
    std::exception_ptr exception_;
    Exception thrown_;
    std::vector<Slot> relayed_;  ///< The arguments of a frame's successor.
    /// The last frame in the trace. A handler that declines an exception unwinds from its frame again.
    const std::byte* traced_up_to_ = nullptr;
    std::size_t trace_size_ = 0;
    std::array<TraceEntry, 64> trace_;
};

/// What `Caller::trap` throws. It is no `std::exception`, so that a host function's own handlers let it pass.
struct HostTrap {};

}  // namespace oribi::core
