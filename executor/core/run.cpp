// How a run starts, and how it enters an instance.

#include "executor/core/run.hpp"

#include "executor/core/signals.hpp"
#include "executor/core/stack_switch.hpp"
#include "support/sanitizers.hpp"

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
    [[maybe_unused]] const AnnouncedStack announced{stack_.bytes()};
    enter(instance, function, max_depth_, slots, stack_.top());
}

void Run::call_from_guest(const layout::FunctionRef& target, std::uint32_t depth, Slot* slots) noexcept {
    enter(Instance::of(*target.instance), target.index, depth, slots, nullptr);
}

}  // namespace oribi::core
