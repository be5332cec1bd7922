// How a run stops, and the outcome that it then has.

#include "executor/core/run/run.hpp"

namespace oribi::core {

bool Run::end_with(Ending ending) noexcept {
    // An exit takes effect only when its host function returns, so a failure before then replaces it.
    if (ending_ != Ending::none && ending_ != Ending::exit) return false;
    ending_ = ending;
    publish(stopped_, true);
    return true;
}

void Run::set_trap(TrapKind kind, std::optional<std::uint64_t> address, std::string detail) noexcept {
    if (!end_with(Ending::trap)) return;
    detail_.swap(detail);
    trap_ = kind;
    address_ = address;
}

void Run::on_stack_overflow() noexcept {
    // A contract's stack is sized so that it cannot overflow. If it ever did, a trap would give a result that other
    // nodes do not get, so the run ends with a lack of resources.
    if (traits_.stack_always_suffices) return (void)end_with(Ending::no_memory);
    set_trap(TrapKind::call_depth);
}

void Run::set_exit(std::int32_t code) noexcept {
    if (!stopping() && end_with(Ending::exit)) exit_code_ = code;
}

void Run::set_exception() noexcept {
    if (end_with(Ending::exception)) exception_ = std::current_exception();
}

bool Run::add_to_trace(std::uint32_t function, std::uint32_t site) noexcept {
    if (trace_size_ == trace_.size()) return false;
    trace_[trace_size_++] = {instance().module.get(), function, site};
    return true;
}

bool Run::add_to_trace(const CodeFrame& frame, const std::byte* sp) noexcept {
    if (trace_size_ == trace_.size()) return false;
    if (std::less_equal{}(sp, traced_up_to_)) return true;
    traced_up_to_ = sp;
    return frame.visit_functions(
        [&](std::uint32_t function, std::uint32_t site) { return add_to_trace(function, site); });
}

void* Run::leave(std::uintptr_t pc, const std::byte* sp) noexcept {
    if (ending_ == Ending::trap || ending_ == Ending::none || (ending_ == Ending::exception && if_thrown_ != nullptr))
        instance().code->walk_frames(pc, sp, stack_.bytes(), [&](const CodeFrame& frame, const std::byte* at) {
            return add_to_trace(frame, at);
        });
    return activation_.load(std::memory_order_relaxed)->landing;
}

Trap Run::describe_trap() {
    Trap trap{trap_, std::move(detail_), address_, {}};
    for (const auto& [module, function, site] : std::span{trace_}.first(trace_size_)) {
        const std::vector<wasm::Function>& functions = module->wasm().functions;
        StackFrame& frame = trap.backtrace.emplace_back(StackFrame{function});
        if (function < functions.size()) frame.name = functions[function].name;
        if (site == 0) continue;
        frame.offset = site - 1;
        frame.debug_info = module->debug_info();
    }
    return trap;
}

std::uint64_t Run::settle_fuel() noexcept {
    const bool is_exact = ending_ != Ending::trap && ending_ != Ending::no_memory;
    if (is_exact && fuel_.left < 0) {
        ending_ = Ending::trap;
        trap_ = TrapKind::out_of_fuel;
        trace_size_ = 0;
    }
    return *fuel_limit_ - std::max<std::int64_t>(is_exact ? fuel_.left : fuel_.tested, 0);
}

Outcome Run::finish(std::span<const ValueType> results, const Slot* cells, bool interpreted) {
    Outcome outcome;
    outcome.interpreted = interpreted;
    const TrapKind due = due_;
    if (due != TrapKind{} && (ending_ == Ending::none || ending_ == Ending::thrown ||
                              (ending_ == Ending::trap && trap_ == TrapKind::interrupted))) {
        ending_ = Ending::trap;
        trap_ = due;
        if (was_compiling_) detail_ = "its code was still being compiled";
    }
    if (is_metered()) outcome.fuel = settle_fuel();
    if (may_have_used_much_stack_ || (trap_ == TrapKind::call_depth && !traits_.stack_always_suffices))
        stack_.discard();
    // The roots of an enclosing run may be on the same stack.
    if (trap_ == TrapKind::call_depth && reinterpret_cast<std::byte*>(first_roots_) == root_stack_->top() &&
        first_roots_ != nullptr)
        root_stack_->discard();
    switch (ending_) {
    case Ending::none:
        for (std::size_t i = 0; i < results.size(); ++i) outcome.results.emplace_back(results[i], cells[i]);
        break;
    case Ending::thrown:
        trap_ = TrapKind::uncaught_exception;
        detail_ = describe_thrown();
        [[fallthrough]];
    case Ending::trap: outcome.trap = describe_trap(); break;
    case Ending::exit: outcome.exit_code = exit_code_; break;
    case Ending::exception:
        if (if_thrown_ != nullptr) {
            trap_ = TrapKind::host;
            outcome.trap = describe_trap();
            *if_thrown_ = std::move(outcome);
        }
        std::rethrow_exception(exception_);
    case Ending::no_memory: throw ResourceError{"the system has no memory for a page that the guest touched"};
    }
    return outcome;
}

}  // namespace oribi::core
