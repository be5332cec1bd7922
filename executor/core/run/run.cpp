// How a run starts, and how it enters an instance.

#include "executor/core/run/run.hpp"

#include "executor/core/run/signals.hpp"
#include "executor/core/run/stack_switch.hpp"
#include "support/sanitizers.hpp"

#include <xmmintrin.h>

namespace oribi::core {
namespace {

constexpr std::uint32_t default_wasm2_depth = 20'000;

// Outside Antelope the stack has a fixed size. Sizing it for the largest frame at the greatest depth would let a module
// choose how much of the host's memory it takes.
constexpr std::size_t least_stack_bytes = std::size_t{1} << 30;
constexpr std::size_t stack_bytes_per_frame = 2048;

/// A contract that can use more stack than this gives the pages back after each action.
constexpr std::size_t most_stack_bytes_kept = 64 << 20;

/// This MXCSR rounds to nearest, keeps subnormals and masks every exception. Its low bits are only status flags.
constexpr unsigned wasm_mxcsr = 0x1f80;
constexpr unsigned mxcsr_flags = 0x3f;

__attribute__((tls_model("initial-exec"))) constinit thread_local std::atomic<Run*> current_run{nullptr};

std::optional<std::int64_t> fuel_limit_of(const wasm::Module& module, const RunOptions& options) {
    constexpr std::uint64_t most = std::numeric_limits<std::int64_t>::max();
    if (module.is_metered()) return std::min(options.fuel.value_or(most), most);
    if (options.fuel) throw std::invalid_argument{"a limit on fuel needs a module of a metered engine"};
    return std::nullopt;
}

}  // namespace

Run* Run::current() noexcept { return current_run.load(std::memory_order_relaxed); }

Run::Run(Alarm& alarm, bool outermost, Stacks& stacks, const wasm::Module& module, const RunOptions& options)
    : alarm_{alarm},
      stack_{stacks.calls},
      root_stack_{&stacks.roots},
      outer_{current()},
      enclosing_{outermost ? std::nullopt : std::optional{alarm.setting()}},
      traits_{module.traits()},
      max_pages_{std::min(
          options.max_pages.value_or(traits_.defaults_to_chain_limits ? Limits{}.max_pages : layout::max_memory_pages),
          layout::max_memory_pages)},
      max_depth_{options.max_call_depth.value_or(traits_.defaults_to_chain_limits ? Limits{}.max_call_depth
                                                                                  : default_wasm2_depth)},
      fuel_limit_{fuel_limit_of(module, options)},
      if_thrown_{options.if_thrown},
      heap_bounds_{options.max_heap_bytes, options.collects_at_every_allocation},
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
        // The fence ensures that either this run sees the embedder's flag, or `interrupt` sees this run.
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
    if (current.code == nullptr || current.memories.empty()) return;
    if (!embedder_gs_) embedder_gs_ = gs_.base();
    gs_.set_base(current.shared->memory->base);
}

layout::Fuel& Run::current_fuel() noexcept {
    const Activation* const active = activation_.load(std::memory_order_relaxed);
    return active != nullptr ? active->instance.shared->fuel : fuel_;
}

wasm::Root* Run::top_of_roots() const noexcept {
    const Activation* const active = activation_.load(std::memory_order_relaxed);
    return active != nullptr ? active->instance.shared->roots : first_roots_;
}

bool Run::make_room(Heap& heap, std::uint64_t bytes, TrapKind if_lacking) {
    const Heap::Room room =
        heap.make_room(bytes, {top_of_roots(), reinterpret_cast<wasm::Root*>(root_stack_->top())}, stopped_);
    if (room == Heap::Room::lacking)
        set_trap(if_lacking, {}, "the limit is " + std::to_string(heap.max_bytes()) + " bytes");
    return room == Heap::Room::made;
}

// Inlining this would make each caller save registers that its usual path, with nothing to pay, does not need.
[[gnu::noinline]] bool Run::pay(std::uint64_t fuel, Payee payee) noexcept {
    if (!is_metered()) return true;
    layout::Fuel& own = current_fuel();
    own.tested = own.left = std::cmp_greater(fuel, own.left) ? -1 : own.left - static_cast<std::int64_t>(fuel);
    if (own.left < 0) [[unlikely]] {
        set_trap(TrapKind::out_of_fuel);
        return false;
    }
    // These counters exist only under a profiler, which notes the host function that is running.
    if (std::vector<std::uint64_t>& counters = instance().fuel_by_function; !counters.empty())
        counters[std::min<std::size_t>(payee == Payee::host ? running.load() : counters.size(), counters.size() - 1)] +=
            fuel;
    return true;
}

void Run::switch_to(Activation* activation) noexcept {
    publish(activation_, activation);
    if (activation != nullptr) memory_ = activation->instance.host_memory;
}

const layout::FunctionRef* Run::activate(Instance& instance, std::uint32_t function, std::uint32_t depth, Slot* cells,
                                         void* stack) noexcept {
    // An instance may be entered again while it is on the stack, even by another run.
    layout::Instance& shared = *instance.shared;
    const auto* const their_stop = std::exchange(shared.stop, &stopped_);
    Caller* const their_caller = std::exchange(shared.caller, this);
    Activation* const outer = activation_.load(std::memory_order_relaxed);
    const layout::Fuel their_fuel =
        is_metered() ? std::exchange(shared.fuel, layout::Fuel{current_fuel()}) : layout::Fuel{};
    wasm::Root* const their_roots = std::exchange(shared.roots, top_of_roots());
    Activation activation{instance, stack, depth};
    switch_to(&activation);

    if (instance.code != nullptr) {
        memory_moved();
        const layout::Entry entry = instance.code->entry(instance.wasm().functions[function].type);
        oribi_enter(&shared, depth, instance.code->function(function), cells, entry, &activation.landing);
    } else {
        const interpreter::Call call{instance.module->program(), function, *this};
        oribi_enter(&shared, depth, &call, cells, interpreter::entry, &activation.landing);
    }

    switch_to(outer);
    if (outer != nullptr) memory_moved();
    if (is_metered()) {
        current_fuel() = std::exchange(shared.fuel, their_fuel);
        if (ModuleProfile* const profile = instance.module->profile()) profile->take_fuel(instance.fuel_by_function);
    }
    // A run that stops while a frame moves to optimised code must not leave that frame for the next call to resume.
    shared.handed_over = nullptr;
    shared.roots = their_roots;
    shared.stop = their_stop;
    shared.caller = their_caller;
    return activation.successor;
}

void Run::enter(Instance& instance, std::uint32_t function, std::uint32_t depth, Slot* cells, void* stack) noexcept {
    const layout::FunctionRef* next = activate(instance, function, depth, cells, stack);
    if (next == nullptr) [[likely]]
        return;
    std::vector<Slot> values;
    while (next != nullptr && !stopping()) {
        values.swap(relayed_);
        next = activate(Instance::of(*next->instance), next->index, depth, values.data(), stack);
    }
    if (!stopping()) std::copy_n(values.begin(), instance.wasm().type_of(function).results.size(), cells);
}

void Run::use_stack(std::size_t bytes) {
    stack_.reserve(bytes);
    stack_floor = stack_.bytes().data() + layout::host_stack_bytes;
}

void Run::reserve_stack_for_contract(std::size_t bytes_per_call, std::size_t arguments) {
    const std::size_t bytes = (max_depth_ + std::size_t{2}) * bytes_per_call + arguments * sizeof(Slot);
    may_have_used_much_stack_ = bytes > most_stack_bytes_kept;
    use_stack(bytes + layout::host_stack_bytes);
}

void Run::reserve_stacks(const Run* outer) {
    use_stack(std::max(least_stack_bytes, max_depth_ * stack_bytes_per_frame));
    if (outer != nullptr) root_stack_ = outer->root_stack_;
    root_stack_->reserve(layout::root_stack_bytes);
    first_roots_ = outer != nullptr ? outer->top_of_roots() : reinterpret_cast<wasm::Root*>(root_stack_->top());
    roots_floor = root_stack_->bytes().data();
}

void Run::call(Instance& instance, std::uint32_t function, Slot* cells) noexcept {
    if (stopping()) return;
    [[maybe_unused]] const AnnouncedStack announced{stack_.bytes()};
    enter(instance, function, max_depth_, cells, stack_.top());
}

void Run::call_from_guest(const layout::FunctionRef& target, bool as_import, Slot* cells) noexcept {
    if (!has_stack_for(0)) return on_stack_overflow();
    Activation& activation = *activation_.load(std::memory_order_relaxed);
    Instance& callee = Instance::of(*target.instance);
    const std::uint32_t depth = activation.instance.shared->depth;
    if (depth + (as_import ? 1 : 0) != activation.depth || !activation.instance.wasm().traits().allows_tail_calls)
        return enter(callee, target.index, depth, cells, nullptr);

    // No function of this activation has a frame left, so this is a tail call. The activation returns first, and
    // `enter` then calls its successor. Instances that keep tail-calling each other thus use no more stack.
    try {
        const FunctionType& type = callee.wasm().type_of(target.index);
        relayed_.assign(cells, cells + type.params.size());
        relayed_.resize(std::max(type.params.size(), type.results.size()));
        activation.successor = &target;
    } catch (...) {
        set_exception();
    }
}

}  // namespace oribi::core
