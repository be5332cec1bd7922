#include "executor/core/run.hpp"

#include "executor/core/signals.hpp"
#include "executor/core/stack_switch.hpp"
#include "memory/sanitizers.hpp"

#include <xmmintrin.h>

namespace oribi::core {
namespace {

constexpr std::uint32_t default_wasm2_depth = 20'000;

/// Host functions run on the guest's stack, and get as much of it as a main thread has.
constexpr std::size_t host_stack_bytes = 8 << 20;

/// Round to nearest, keep subnormals, raise nothing. The low bits only record what has happened.
constexpr unsigned wasm_mxcsr = 0x1f80;
constexpr unsigned mxcsr_flags = 0x3f;

__attribute__((tls_model("initial-exec"))) constinit thread_local std::atomic<Run*> current_run{nullptr};

/// For what only this thread's signal handlers look at.
template <class T>
void publish(std::atomic<T>& place, T value) noexcept {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    place.store(value, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
}

}  // namespace

Run* Run::current() noexcept { return current_run.load(std::memory_order_relaxed); }

Run::Run(Alarm& alarm, bool outermost, memory::Stack& stack, Profile profile, const RunOptions& options)
    : alarm_{alarm},
      stack_{stack},
      outer_{current()},
      enclosing_{outermost ? std::nullopt : std::optional{alarm.setting()}},
      max_pages_{
          std::min(options.max_pages.value_or(profile == Profile::antelope ? Limits{}.max_pages : wasm::max_pages),
                   wasm::max_pages)},
      max_depth_{options.max_call_depth.value_or(profile == Profile::antelope ? Limits{}.max_call_depth
                                                                              : default_wasm2_depth)},
      deadline_{std::min({options.deadline.value_or(never), outer_ != nullptr ? outer_->deadline_ : never,
                          enclosing_ ? enclosing_->deadline : never})},
      embedder_mxcsr_{_mm_getcsr()} {
    const pid_t thread = prepare_thread();
    context_ = options.context;
    stop_ = &stopped_;
    if ((embedder_mxcsr_ & ~mxcsr_flags) != wasm_mxcsr) _mm_setcsr(wasm_mxcsr);
    if (!enclosing_) alarm_.begin();
    publish(current_run, this);
    alarm_.set({thread, deadline_});
    if (options.interrupted != nullptr) {
        // Either this sees the flag, or `interrupt` sees this run.
        std::atomic_thread_fence(std::memory_order_seq_cst);
        if (*options.interrupted) alarm_.interrupt();
    }
    if (deadline_ != never || outer_ != nullptr || alarm_.interrupted()) stop_if_due();
}

Run::~Run() {
    publish(current_run, outer_);
    if (enclosing_)
        alarm_.set(*enclosing_);
    else
        alarm_.end();
    if (embedder_gs_) gs_.set_base(*embedder_gs_);
    if (_mm_getcsr() != embedder_mxcsr_) _mm_setcsr(embedder_mxcsr_);
}

void Run::memory_moved() const noexcept {
    const Instance& current = instance();
    if (current.code == nullptr || current.memory == nullptr) return;
    if (!embedder_gs_) embedder_gs_ = gs_.base();
    gs_.set_base(current.memory->view().base);
}

void Run::switch_to(Frame* frame) noexcept {
    publish(frame_, frame);
    if (frame != nullptr) memory_ = frame->instance.shared->memory;
}

void Run::enter(Instance& instance, std::uint32_t function, std::uint32_t depth, Slot* slots, void* stack) noexcept {
    // An instance may be entered again while it is on the stack, even by another run.
    layout::Instance& shared = *instance.shared;
    const auto* const their_stop = std::exchange(shared.stop, &stopped_);
    Caller* const their_caller = std::exchange(shared.caller, this);
    Frame* const outer = frame_.load(std::memory_order_relaxed);
    Frame frame{instance, stack};
    switch_to(&frame);

    if (instance.code != nullptr) {
        memory_moved();
        const layout::Entry entry = instance.code->entry(instance.wasm().functions[function].type);
        oribi_enter(&shared, depth, instance.code->function(function), slots, entry, &frame.landing);
    } else {
        const interpreter::Call call{instance.module->program(), function, *this};
        oribi_enter(&shared, depth, &call, slots, interpreter::entry, &frame.landing);
    }

    switch_to(outer);
    if (outer != nullptr) memory_moved();
    shared.stop = their_stop;
    shared.caller = their_caller;
}

void Run::call(Instance& instance, std::uint32_t function, Slot* slots, std::size_t bytes_per_call) {
    if (stopping()) return;
    stack_.reserve((max_depth_ + std::size_t{2}) * bytes_per_call + host_stack_bytes);
    [[maybe_unused]] const memory::AnnouncedStack announced{stack_.bytes()};
    enter(instance, function, max_depth_, slots, stack_.top());
}

void Run::call_from_guest(const layout::FunctionRef& target, std::uint32_t depth, Slot* slots) noexcept {
    enter(Instance::of(*target.instance), target.index, depth, slots, nullptr);
}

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

void Run::set_exit(std::int32_t code) noexcept {
    if (!stopping() && end_with(Ending::exit)) exit_code_ = code;
}

void Run::set_exception() noexcept {
    if (end_with(Ending::exception)) exception_ = std::current_exception();
}

bool Run::add_to_trace(std::uint32_t function) noexcept {
    if (trace_size_ == trace_.size()) return false;
    trace_[trace_size_++] = {&instance().wasm(), function};
    return true;
}

void* Run::leave(std::uintptr_t pc, const std::byte* sp) noexcept {
    if (ending_ == Ending::trap || ending_ == Ending::none)
        instance().code->walk(pc, sp, stack_.bytes(), [&](std::uint32_t index) { return add_to_trace(index); });
    return frame_.load(std::memory_order_relaxed)->landing;
}

void* Run::abandon(std::uintptr_t pc, const std::byte* sp) noexcept {
    abandoned_ = true;
    return leave(pc, sp);
}

void Run::take_sample(std::uintptr_t pc, const std::byte* sp) noexcept {
    const Clock::duration time = alarm_.take_sampled_time();
    if (time == Clock::duration{} || frame_.load(std::memory_order_relaxed) == nullptr) return;
    ModuleProfile* const profile = instance().module->profile();
    if (profile == nullptr) return;
    if (!is_guest_code(pc)) return profile->add_sample(running, time);
    instance().code->walk(pc, sp, stack_.bytes(), [&](std::uint32_t function) {
        profile->add_sample(function, time);
        return false;
    });
}

bool Run::is_guest_code(std::uintptr_t pc) const noexcept {
    const Frame* const frame = frame_.load(std::memory_order_relaxed);
    return frame != nullptr && frame->instance.code != nullptr && frame->instance.code->contains(pc);
}

bool Run::claim_fault(const void* address, bool no_memory) noexcept {
    const std::uint64_t offset =
        reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory_->base);
    if (!has_memory() || offset >= layout::window_bytes) return false;
    if (no_memory || offset < memory_->size)
        end_with(Ending::no_memory);
    else
        set_trap(TrapKind::out_of_bounds, offset);
    return true;
}

bool Run::stop_if_due() noexcept {
    TrapKind due = outer_ != nullptr && outer_->stop_if_due() ? outer_->due_.load() : TrapKind{};
    if (alarm_.interrupted())
        due = TrapKind::interrupted;
    else if (due == TrapKind{} && deadline_ != never && Clock::now() >= deadline_)
        due = TrapKind::deadline;
    if (due == TrapKind{}) return false;
    publish(due_, due);
    publish(stopped_, true);
    return true;
}

Trap Run::describe_trap() {
    Trap trap{trap_, std::move(detail_), address_, {}};
    for (const auto& [module, function] : std::span{trace_}.first(trace_size_)) {
        const bool known = function < module->functions.size();
        trap.backtrace.push_back({function, known ? std::string{module->functions[function].name} : std::string{}});
    }
    return trap;
}

Outcome Run::finish(std::span<const ValueType> results, const Slot* slots, bool interpreted) {
    Outcome outcome;
    outcome.interpreted = interpreted;
    const TrapKind due = due_;
    if (due != TrapKind{} && (ending_ == Ending::none || (ending_ == Ending::trap && trap_ == TrapKind::interrupted))) {
        ending_ = Ending::trap;
        trap_ = due;
    }
    switch (ending_) {
    case Ending::none:
        for (std::size_t i = 0; i < results.size(); ++i) outcome.results.emplace_back(results[i], slots[i]);
        break;
    case Ending::trap: outcome.trap = describe_trap(); break;
    case Ending::exit: outcome.exit_code = exit_code_; break;
    case Ending::exception: std::rethrow_exception(exception_);
    case Ending::no_memory: throw ResourceError{"the system has no memory for a page that the guest touched"};
    }
    return outcome;
}

}  // namespace oribi::core

namespace oribi {

// A trap is recorded before it is thrown. The exception only gets the host function out of the way, and a host function
// that swallows it cannot undo the trap.
void Caller::trap(TrapKind kind, std::string_view detail) const {
    core::Run::of(*this).set_trap(kind, std::nullopt, std::string{detail});
    throw core::HostTrap{};
}

void Caller::out_of_bounds(std::uint32_t address, std::uint64_t length) const {
    core::Run::of(*this).set_trap(
        TrapKind::out_of_bounds, std::max<std::uint64_t>(address, memory_->size),
        "a host function was given " + std::to_string(length) + " bytes at " + std::to_string(address));
    throw core::HostTrap{};
}

void Caller::exit(std::int32_t code) noexcept { core::Run::of(*this).set_exit(code); }

void Caller::fail_with_current_exception() noexcept { core::Run::of(*this).set_exception(); }

}  // namespace oribi
