// Calls and exceptions. A WebAssembly call is a native one, with its frame on the native stack. An exception leaves
// functions as a trap does, except that a call in a `try_table` goes on at the clauses.
#include "executor/interpreter/handler.hpp"

#include <alloca.h>

#include <utility>

namespace oribi::interpreter {
namespace {

using wasm::Op;

Slot* transfer_cells(const Machine& machine) {
    return machine.instance.globals() + machine.program.module().globals.size();
}

[[gnu::cold]] const Routine* translate_now(Machine& machine, std::uint32_t function) noexcept try {
    return machine.program.translate(function, [&] { return machine.supervisor.gives_up_compiling(); });
} catch (...) {
    machine.supervisor.on_exception();
    return nullptr;
}

/// Takes a root frame for a function whose locals have their first values. False if the root stack has no room.
[[gnu::noinline]] bool open_root_frame(const Routine& routine, Slot* frame, Machine& machine) noexcept {
    const wasm::Roots& roots = *routine.roots;
    const std::ptrdiff_t room = reinterpret_cast<std::byte*>(machine.instance.roots) - machine.supervisor.roots_floor;
    if (room < roots.end_offset() - wasm::Roots::covering(roots.operands)) return false;
    machine.instance.roots -= roots.locals.size();
    std::ranges::transform(roots.locals, machine.instance.roots,
                           [&](std::uint32_t local) { return frame[local].get<wasm::Root>(); });
    frame[routine.frame_cells - 2].set(machine.instance.roots);
    return true;
}

/// Not inlined, so that the frame is gone when it returns.
[[gnu::noinline]] void run(const Routine& routine, Slot* cells, Machine& machine, const MemoryView& memory,
                           const std::atomic<bool>& stop) noexcept {
    // A recursion need have no jump, and each of its frames may have many locals to clear.
    if (stop.load(std::memory_order_relaxed)) [[unlikely]]
        return;
    if (!machine.supervisor.has_stack_for(routine.frame_cells * sizeof(Slot))) [[unlikely]]
        return machine.supervisor.on_stack_overflow();
    auto* const frame = static_cast<Slot*>(alloca(routine.frame_cells * sizeof(Slot)));
    copy_cells(frame, cells, routine.params, routine.wide);
    for (std::uint32_t local = routine.params; local < routine.locals; ++local) {
        frame[local] = {};
        asm("");  // Keeps this from becoming `memset`, which is slower for the usual few locals.
    }
    if (routine.keeps_site) frame[routine.frame_cells - 1] = {};
    if (routine.roots != nullptr && !open_root_frame(routine, frame, machine)) [[unlikely]]
        return machine.supervisor.on_stack_overflow();
    const Step* step = routine.steps.data();
    do {
        step = step->handler(step, reinterpret_cast<std::byte*>(frame), machine, memory, stop);
    } while (step != nullptr);
    if (routine.roots != nullptr) [[unlikely]]
        machine.instance.roots = frame[routine.frame_cells - 2].get<wasm::Root*>() + routine.roots->locals.size();
    if (routine.keeps_site && stop.load(std::memory_order_relaxed))
        machine.site = frame[routine.frame_cells - 1].get<std::uint32_t>();
    copy_cells(cells, frame + routine.locals, routine.results, routine.wide);
}

/// Runs a function until it returns or names a successor. False if the run has stopped.
[[gnu::always_inline]] inline bool start(std::uint32_t function, Slot* cells, Machine& machine,
                                         const MemoryView& memory, const std::atomic<bool>& stop) noexcept {
    if (machine.depth == 0) [[unlikely]] {
        trap(machine, TrapKind::call_depth);
    } else {
        const Running running{machine.supervisor, function};
        --machine.depth;
        if (const Routine* routine = machine.program.routine(function)) [[likely]] {
            run(*routine, cells, machine, memory, stop);
        } else if (function < machine.program.module().imported_functions) {
            const layout::Import& import = machine.instance.imports[function];
            machine.instance.depth = machine.depth;
            import.call(import.state, *machine.instance.caller, cells);
        } else if (const Routine* translated = translate_now(machine, function)) {
            run(*translated, cells, machine, memory, stop);
        }
        ++machine.depth;
    }
    if (!stop.load(std::memory_order_relaxed)) [[likely]]
        return true;
    machine.supervisor.on_unwind(function, std::exchange(machine.site, 0));
    return false;
}

bool is_at_hand(const Callee& callee, const Machine& machine) {
    return callee.reference->instance == &machine.instance &&
           (callee.reference->type == callee.type ||
            is_subtype(callee.reference->type, callee.type, machine.program.module().definitions));
}

bool call_through_runtime(const Callee& callee, Slot* cells, Machine& machine, const std::atomic<bool>& stop) {
    machine.instance.depth = machine.depth;
    machine.instance.runtime.call_reference(&machine.instance, callee.reference, callee.type, cells);
    return !stop.load(std::memory_order_relaxed);
}

/// Makes the tail call that a function has ended with, and those that follow from it.
[[gnu::noinline]] bool follow_tail_calls(Slot* results, Machine& machine, const MemoryView& memory,
                                         const std::atomic<bool>& stop) noexcept {
    const std::vector<FunctionType>& types = machine.program.module().types;
    const auto count = static_cast<std::uint32_t>(types[machine.successor.type].results.size());
    // A host function may enter this instance again, so it cannot be given the transfer cells.
    auto* const cells = static_cast<Slot*>(alloca(machine.program.tail_call_cells() * sizeof(Slot)));
    while (machine.successor.reference != nullptr) {
        const Callee callee = std::exchange(machine.successor, {});
        copy_cells(cells, transfer_cells(machine), static_cast<std::uint32_t>(types[callee.type].params.size()), true);
        if (is_at_hand(callee, machine) ? !start(callee.reference->index, cells, machine, memory, stop)
                                        : !call_through_runtime(callee, cells, machine, stop))
            return false;
    }
    copy_cells(results, cells, count, true);
    return true;
}

/// False if the run has stopped.
[[gnu::always_inline]] inline bool invoke(std::uint32_t function, Slot* cells, Machine& machine,
                                          const MemoryView& memory, const std::atomic<bool>& stop) noexcept {
    if (!start(function, cells, machine, memory, stop)) return false;
    return machine.successor.reference == nullptr || follow_tail_calls(cells, machine, memory, stop);
}

/// Where to go on once the run has stopped.
const Step* landing_of(const Step* step) { return step->out == 0 ? nullptr : step + step->out; }

/// Its reference is null after a trap.
template <Op op>
Callee callee_of(const Step* step, const std::byte* frame, Machine& machine) {
    if constexpr (wasm::is_direct_call(op)) {
        const layout::FunctionRef& function = machine.instance.functions[step->b];
        return {&function, function.type};
    } else if constexpr (wasm::calls_reference(op)) {
        const auto* const reference =
            reinterpret_cast<const layout::FunctionRef*>(read<std::uint64_t>(frame + step->c));
        if (reference == nullptr) trap(machine, TrapKind::null_reference);
        return {reference, step->b};
    } else {
        const auto index = static_cast<std::uint32_t>(step->immediate);
        const layout::Table& table = *machine.instance.tables[index];
        const std::uint64_t element = read_address(frame + step->c, machine.program.module().tables[index].size);
        const std::uint64_t reference = element < table.size ? table.elements[element] : 0;
        if (reference == 0) trap(machine, TrapKind::indirect_call);
        return {reinterpret_cast<const layout::FunctionRef*>(reference), step->b};
    }
}

ORIBI_HANDLER(call) {
    if (!invoke(step->b, cells_at(frame, step->a), machine, memory, stop)) return landing_of(step);
    ORIBI_CONTINUE_AT(step + 1);
}

ORIBI_HANDLER(call_in_constant_table) {
    const auto element = read<std::uint32_t>(frame + step->c);
    const auto table = machine.program.constant_table();
    const std::optional<std::uint32_t> function = element < table.size() ? table[element] : std::nullopt;
    if (!function || machine.program.module().functions[*function].type != step->b)
        return trap(machine, TrapKind::indirect_call);
    if (!invoke(*function, cells_at(frame, step->a), machine, memory, stop)) return nullptr;
    ORIBI_CONTINUE_AT(step + 1);
}

template <Op op>
ORIBI_HANDLER(call_reference) {
    const Callee callee = callee_of<op>(step, frame, machine);
    if (callee.reference == nullptr) return nullptr;
    Slot* const cells = cells_at(frame, step->a);
    if (is_at_hand(callee, machine) ? !invoke(callee.reference->index, cells, machine, memory, stop)
                                    : !call_through_runtime(callee, cells, machine, stop))
        return landing_of(step);
    ORIBI_CONTINUE_AT(step + 1);
}

template <Op op>
ORIBI_HANDLER(tail_call) {
    machine.successor = callee_of<op>(step, frame, machine);
    copy_cells(transfer_cells(machine), cells_at(frame, step->a), step->out, true);
    return nullptr;
}

ORIBI_HANDLER(throw_) {
    machine.instance.runtime.execute(&machine.instance, static_cast<std::uint32_t>(step->immediate), step->b, 0,
                                     cells_at(frame, step->a));
    return landing_of(step);
}

ORIBI_HANDLER(try_clause) {
    machine.instance.runtime.execute(&machine.instance, static_cast<std::uint32_t>(Op::try_table), step->b, step->c,
                                     cells_at(frame, step->a));
    return step + (stop.load(std::memory_order_relaxed) ? 1 : static_cast<std::int32_t>(step->out));
}

ORIBI_HANDLER(decline) { return landing_of(step); }

}  // namespace

Handler call_handler(Op op, const wasm::Traits& traits) noexcept {
    switch (op) {
    case Op::call: return call;
    case Op::call_indirect: return traits.constant_table ? call_in_constant_table : call_reference<Op::call_indirect>;
    case Op::call_ref: return call_reference<Op::call_ref>;
    case Op::return_call: return tail_call<Op::return_call>;
    case Op::return_call_indirect: return tail_call<Op::return_call_indirect>;
    default: return tail_call<Op::return_call_ref>;
    }
}

const ExceptionHandlers& exception_handlers() noexcept {
    static constexpr ExceptionHandlers handlers{throw_, try_clause, decline};
    return handlers;
}

void entry(layout::Instance* instance, std::uint32_t depth, const void* call, Slot* cells) noexcept {
    const auto& [program, function, supervisor] = *static_cast<const Call*>(call);
    Machine machine{program, *instance, supervisor, depth, program.module().traits()};
    invoke(function, cells, machine, *instance->memory, *instance->stop);
}

}  // namespace oribi::interpreter
