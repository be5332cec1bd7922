// Calls, jumps and the instance's state. A WebAssembly call is a native one, with its frame on the native stack.
#include "executor/interpreter/handler.hpp"

#include <alloca.h>

namespace oribi::interpreter {
namespace {

using wasm::Op;

Slot* slots_at(std::byte* frame, std::uint32_t offset) { return reinterpret_cast<Slot*>(frame + offset); }

template <bool wide>
void copy(void* to, const void* from) {
    std::memmove(to, from, wide ? sizeof(Slot) : sizeof(Slot::low));
}

void copy_slots(Slot* to, const Slot* from, std::uint32_t count, bool wide) {
#pragma GCC unroll 1
    for (std::uint32_t i = 0; i < count; ++i) {
        to[i].low = from[i].low;
        if (wide) to[i].high = from[i].high;
    }
}

[[gnu::cold]] const Routine* translate_now(Machine& machine, std::uint32_t function) noexcept try {
    return &machine.program.translate(function);
} catch (...) {
    machine.supervisor.on_exception();
    return nullptr;
}

/// Not inlined, so that the frame is gone when it returns.
[[gnu::noinline]] void run(const Routine& routine, Slot* slots, Machine& machine, const MemoryView& memory,
                           const std::atomic<bool>& stop) noexcept {
    auto* const frame = static_cast<Slot*>(alloca(routine.frame_slots * sizeof(Slot)));
    copy_slots(frame, slots, routine.params, routine.wide);
    for (std::uint32_t local = routine.params; local < routine.locals; ++local) {
        frame[local] = {};
        asm("");  // Keeps this from becoming `memset`, which is slower for the usual few locals.
    }
    const Step* step = routine.steps.data();
    do {
        step = step->handler(step, reinterpret_cast<std::byte*>(frame), machine, memory, stop);
    } while (step != nullptr);
    copy_slots(slots, frame + routine.locals, routine.results, routine.wide);
}

/// False if the run has stopped.
[[gnu::always_inline]] inline bool invoke(std::uint32_t function, Slot* slots, Machine& machine,
                                          const MemoryView& memory, const std::atomic<bool>& stop) noexcept {
    if (machine.depth == 0) [[unlikely]] {
        trap(machine, TrapKind::call_depth);
    } else {
        const Running running{machine.supervisor, function};
        --machine.depth;
        if (const Routine* routine = machine.program.routine(function)) [[likely]] {
            run(*routine, slots, machine, memory, stop);
        } else if (function < machine.program.module().imported_functions) {
            const layout::Import& import = machine.instance.imports[function];
            machine.instance.depth = machine.depth;
            import.call(import.state, *machine.instance.caller, slots);
        } else if (const Routine* translated = translate_now(machine, function)) {
            run(*translated, slots, machine, memory, stop);
        }
        ++machine.depth;
    }
    if (!stop.load(std::memory_order_relaxed)) [[likely]]
        return true;
    machine.supervisor.on_unwind(function);
    return false;
}

ORIBI_HANDLER(call) {
    if (!invoke(step->b, slots_at(frame, step->a), machine, memory, stop)) return nullptr;
    ORIBI_CONTINUE_AT(step + 1);
}

ORIBI_HANDLER(call_indirect) {
    const auto element = read<std::uint32_t>(frame + step->c);
    Slot* const slots = slots_at(frame, step->a);
    layout::Instance& instance = machine.instance;
    std::optional<std::uint32_t> function;
    if (machine.antelope) {
        const auto table = machine.program.constant_table();
        if (element < table.size()) function = table[element];
        if (!function || machine.program.module().functions[*function].type != step->b)
            return trap(machine, TrapKind::indirect_call);
    } else {
        const layout::Table& table = *instance.tables[step->immediate];
        if (element >= table.size || table.elements[element] == 0) return trap(machine, TrapKind::indirect_call);
        const auto* const target = reinterpret_cast<const layout::FunctionRef*>(table.elements[element]);
        if (target->instance == &instance && target->type == step->b) {
            function = target->index;
        } else {
            instance.depth = machine.depth;
            instance.runtime.call_reference(&instance, target, step->b, slots);
        }
    }
    if (function ? !invoke(*function, slots, machine, memory, stop) : stop.load()) return nullptr;
    ORIBI_CONTINUE_AT(step + 1);
}

ORIBI_HANDLER(state) {
    layout::Instance& instance = machine.instance;
    Slot* const slots = slots_at(frame, step->a);
    switch (const auto op = static_cast<Op>(step->immediate)) {
    case Op::memory_size: slots->low = memory.size / page_size; break;
    case Op::ref_func: slots->set(&instance.functions[step->b]); break;
    case Op::table_size: slots->low = instance.tables[step->b]->size; break;
    case Op::table_get:
    case Op::table_set: {
        const layout::Table& table = *instance.tables[step->b];
        const auto element = slots->get<std::uint32_t>();
        if (element >= table.size) return trap(machine, TrapKind::table_out_of_bounds);
        if (op == Op::table_get)
            slots->low = table.elements[element];
        else
            table.elements[element] = slots[1].low;
        break;
    }
    default:
        instance.runtime.execute(&instance, static_cast<std::uint32_t>(op), step->b, step->c, slots);
        if (stop.load(std::memory_order_relaxed)) return nullptr;
    }
    ORIBI_CONTINUE_AT(step + 1);
}

ORIBI_HANDLER(constant) {
    write(frame + step->out, step->immediate);
    ORIBI_CONTINUE_AT(step + 1);
}

template <bool wide>
ORIBI_HANDLER(move) {
    copy<wide>(frame + step->out, frame + step->a);
    ORIBI_CONTINUE_AT(step + 1);
}

ORIBI_HANDLER(move_many) {
    copy_slots(slots_at(frame, step->out), slots_at(frame, step->a), step->b, true);
    ORIBI_CONTINUE_AT(step + 1);
}

template <bool wide>
ORIBI_HANDLER(select) {
    copy<wide>(frame + step->out, frame + (read<std::uint32_t>(frame + step->c) != 0 ? step->a : step->b));
    ORIBI_CONTINUE_AT(step + 1);
}

Slot* global(const Step* step, Machine& machine) {
    Slot* const slot = machine.instance.globals() + step->b;
    return step->c != 0 ? slot->get<Slot*>() : slot;
}

template <bool wide>
ORIBI_HANDLER(global_get) {
    copy<wide>(frame + step->out, global(step, machine));
    ORIBI_CONTINUE_AT(step + 1);
}

template <bool wide>
ORIBI_HANDLER(global_set) {
    copy<wide>(global(step, machine), frame + step->a);
    ORIBI_CONTINUE_AT(step + 1);
}

ORIBI_HANDLER(jump) { ORIBI_JUMP(step); }

ORIBI_HANDLER(jump_table) {
    const Step* const taken = step + 1 + std::min(read<std::uint32_t>(frame + step->a), step->b);
    copy_slots(slots_at(frame, taken->a), slots_at(frame, step->c), static_cast<std::uint32_t>(step->immediate), true);
    ORIBI_JUMP(taken);
}

ORIBI_HANDLER(leave) { return nullptr; }

ORIBI_HANDLER(unreachable) { return trap(machine, TrapKind::unreachable); }

}  // namespace

const Step* trap(Machine& machine, TrapKind kind) noexcept {
    machine.supervisor.on_trap(kind, std::nullopt);
    return nullptr;
}

const Step* trap_out_of_bounds(Machine& machine, std::uint64_t address) noexcept {
    machine.supervisor.on_trap(TrapKind::out_of_bounds, std::max(address, machine.instance.memory->size));
    return nullptr;
}

const ControlHandlers& control_handlers() noexcept {
    static constexpr ControlHandlers handlers{
        .constant = constant,
        .move = {move<false>, move<true>},
        .move_many = move_many,
        .select = {select<false>, select<true>},
        .global_get = {global_get<false>, global_get<true>},
        .global_set = {global_set<false>, global_set<true>},
        .jump = jump,
        .jump_table = jump_table,
        .leave = leave,
        .unreachable = unreachable,
        .call = call,
        .call_indirect = call_indirect,
        .state = state,
    };
    return handlers;
}

void entry(layout::Instance* instance, std::uint32_t depth, const void* call, Slot* slots) noexcept {
    const auto& [program, function, supervisor] = *static_cast<const Call*>(call);
    Machine machine{program, *instance, supervisor, depth, program.module().profile == Profile::antelope};
    invoke(function, slots, machine, *instance->memory, *instance->stop);
}

}  // namespace oribi::interpreter
