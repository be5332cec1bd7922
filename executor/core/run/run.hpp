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
    /// An executor keeps these from one run to the next.
    struct Stacks {
        memory::Stack calls{layout::stack_guard_bytes};
        memory::Stack roots{layout::root_guard_bytes};
    };

    Run(Alarm& alarm, bool outermost, Stacks& stacks, const wasm::Module& module, const RunOptions& options);
    ~Run();

    [[nodiscard]] static Run* current() noexcept;
    [[nodiscard]] static Run& of(const Caller& caller) noexcept {
        return static_cast<Run&>(const_cast<Caller&>(caller));
    }

    [[nodiscard]] interpreter::Supervisor& supervisor() noexcept { return *this; }
    [[nodiscard]] std::uint32_t max_pages() const noexcept { return max_pages_; }
    [[nodiscard]] Instance& instance() const noexcept { return activation_.load(std::memory_order_relaxed)->instance; }

    /// Waits for a module's optimised code if its strategy is `aot`. Returns false if the run has stopped.
    [[nodiscard]] bool await_code(LoadedModule& module) {
        return module.tiers().await_code([this] { return gives_up_compiling(); }) && !stopping();
    }
    /// A compiler that works for this run polls this, which returns true once the run has stopped. The trap then says
    /// that the code was still being compiled.
    [[nodiscard]] bool gives_up_compiling() noexcept override { return was_compiling_ = stopping(); }

    /// Makes a stack that a contract cannot use up. No call takes more than `bytes_per_call`, and the first call also
    /// needs room for `arguments` values.
    void reserve_stack_for_contract(std::size_t bytes_per_call, std::size_t arguments);
    /// Makes the stacks for a store's instances, which trap if they use one up. `outer` is the run that is waiting in a
    /// host function of that store, if there is one. This run then goes on with its root stack, so that the collector
    /// has only one to read.
    void reserve_stacks(const Run* outer);
    /// Calls a function on that stack with the whole depth budget, unless the run has stopped.
    void call(Instance& instance, std::uint32_t function, Slot* cells) noexcept;
    /// Calls a function on behalf of running guest code, on that code's stack. `as_import` says that the call came
    /// through an import, which has already counted one frame.
    void call_from_guest(const layout::FunctionRef& target, bool as_import, Slot* cells) noexcept;
    /// Points the GS base at the current instance's memory, which a resize may have moved.
    void memory_moved() const noexcept;

    /// What fuel is paid for, other than the stretches that the code pays for itself.
    enum class Payee : bool { host, bulk };
    /// Uses fuel while guest code runs, and tests it, if the run is metered. If there is too little, it traps and
    /// returns false.
    [[nodiscard]] bool pay(std::uint64_t fuel, Payee payee) noexcept;
    [[nodiscard]] bool is_metered() const noexcept { return fuel_limit_.has_value(); }

    [[nodiscard]] Heap::Bounds heap_bounds() const noexcept { return heap_bounds_; }
    [[nodiscard]] const std::atomic<bool>& stop_flag() const noexcept { return stopped_; }
    /// Sees to it that objects of so many bytes fit, which may move those that exist. Returns false if the run has
    /// stopped instead.
    [[nodiscard]] bool make_room(Heap& heap, std::uint64_t bytes, TrapKind if_lacking = TrapKind::heap_limit);

    // Each of these stops the run. The first one to be called decides the outcome.
    void set_trap(TrapKind kind, std::optional<std::uint64_t> address = std::nullopt, std::string detail = {}) noexcept;
    void set_exit(std::int32_t code) noexcept;
    /// Stops the run with the C++ exception that is being handled, which `finish` throws again.
    void set_exception() noexcept;

    // The guest's own exceptions.
    void throw_new(const Tag& tag, const Slot* payload);
    void throw_again(std::uint64_t reference);
    /// Resumes the run if a guest exception with this tag has stopped it. A null `tag` catches every exception.
    void try_to_catch(const Tag* tag, bool with_reference, Slot* values);
    /// If an exception has stopped the run, unwinds `registers` to the nearest landing in the current instance.
    [[nodiscard]] bool find_handler(Registers& registers) noexcept;

    /// Notes the functions that are live at `pc`, and returns the argument for `oribi_leave`.
    [[nodiscard]] void* leave(std::uintptr_t pc, const std::byte* sp) noexcept;

    // For signal handlers.
    [[nodiscard]] bool is_guest_code(std::uintptr_t pc) const noexcept;
    /// Ends the run and returns true if a fault of guest code is in the guest's window or below its stack. `no_memory`
    /// says that the page is valid but the system cannot supply it.
    [[nodiscard]] bool claim_fault(const void* address, bool no_memory) noexcept;
    /// Stops this run and the enclosing ones if their deadlines have passed or they were interrupted. Returns true if
    /// this run must stop.
    bool stop_if_due() noexcept;
    /// Gives the time that the watchdog has counted to the function that is running at `pc`.
    void take_sample(std::uintptr_t pc, const std::byte* sp) noexcept;
    /// Does what `leave` does, for a run that a signal stopped at an arbitrary instruction.
    [[nodiscard]] void* abandon(std::uintptr_t pc, const std::byte* sp) noexcept;
    [[nodiscard]] bool abandoned() const noexcept { return abandoned_; }

    /// The outcome, with `results` read from `cells` if nothing stopped the run. Throws what a host function threw.
    [[nodiscard]] Outcome finish(std::span<const ValueType> results, const Slot* cells, bool interpreted);

private:
    /// One entry of the run into an instance, which lasts until the function that was entered returns.
    struct Activation {
        Instance& instance;
        void* landing;
        std::uint32_t depth;  ///< The number of frames that were left on entry.
        /// The function that this activation tail-calls when it ends, if there is one.
        const layout::FunctionRef* successor = nullptr;
    };

    struct TraceEntry {
        const LoadedModule* module;
        std::uint32_t function;
        std::uint32_t site;
    };

    enum class Ending : std::uint8_t { none, trap, thrown, exit, exception, no_memory };

    /// Stores a value that only this thread's signal handlers read, so compiler fences are enough to order it.
    template <class T>
    static void publish(std::atomic<T>& place, T value) noexcept {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        place.store(value, std::memory_order_relaxed);
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }

    void on_trap(TrapKind kind, std::optional<std::uint64_t> address) noexcept override { set_trap(kind, address); }
    void on_exception() noexcept override { set_exception(); }
    void on_stack_overflow() noexcept override;
    void on_unwind(std::uint32_t function, std::uint32_t site) noexcept override { add_to_trace(function, site); }

    bool end_with(Ending ending) noexcept;
    void use_stack(std::size_t bytes);
    /// Runs one activation, and returns the function that it tail-called in another instance, or null.
    const layout::FunctionRef* activate(Instance& instance, std::uint32_t function, std::uint32_t depth, Slot* cells,
                                        void* stack) noexcept;
    void enter(Instance& instance, std::uint32_t function, std::uint32_t depth, Slot* cells, void* stack) noexcept;
    /// Where the fuel is: with the innermost instance, or here between activations.
    [[nodiscard]] layout::Fuel& current_fuel() noexcept;
    [[nodiscard]] wasm::Root* top_of_roots() const noexcept;
    /// The last test of the fuel, which may change the ending. Returns what the run has used.
    [[nodiscard]] std::uint64_t settle_fuel() noexcept;
    void switch_to(Activation* activation) noexcept;
    bool add_to_trace(std::uint32_t function, std::uint32_t site) noexcept;
    bool add_to_trace(const CodeFrame& frame, const std::byte* sp) noexcept;
    [[nodiscard]] Trap describe_trap();
    [[nodiscard]] std::string describe_thrown() const;

    const memory::Gs& gs_ = memory::Gs::get();
    Alarm& alarm_;
    memory::Stack& stack_;
    memory::Stack* root_stack_;
    wasm::Root* first_roots_ = nullptr;  ///< The top of the root stack outside any activation.
    Run* const outer_;
    /// The alarm setting of the executor's enclosing run, which may be waiting on another thread.
    const std::optional<Alarm::Setting> enclosing_;
    const wasm::Traits& traits_;
    const std::uint32_t max_pages_;
    const std::uint32_t max_depth_;
    const std::optional<std::int64_t> fuel_limit_;  ///< Set if the run is metered.
    Outcome* const if_thrown_;
    const Heap::Bounds heap_bounds_;
    Clock::time_point deadline_;
    const unsigned embedder_mxcsr_;
    mutable std::optional<const void*> embedder_gs_;

    std::atomic<Activation*> activation_{nullptr};
    std::atomic<bool> stopped_{false};
    /// A deadline or an interruption. It is kept apart from `trap_`, because a signal may set it at any moment.
    std::atomic<TrapKind> due_{};
    layout::Fuel fuel_{fuel_limit_.value_or(0), fuel_limit_.value_or(0)};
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
    std::vector<Slot> relayed_;  ///< The arguments for an activation's successor.
    /// The stack pointer of the last frame in the trace. A handler that declines an exception unwinds from its own
    /// frame again, and that frame must not be listed twice.
    const std::byte* traced_up_to_ = nullptr;
    std::size_t trace_size_ = 0;
    std::array<TraceEntry, 64> trace_;
};

/// What `Caller::trap` throws. It is no `std::exception`, so that a host function's own handlers let it pass.
struct HostTrap {};

}  // namespace oribi::core
