// Moves, jumps and the instance's state.
#include "executor/interpreter/handler.hpp"

namespace oribi::interpreter {
namespace {

using wasm::Op;

template <bool wide>
void copy(void* to, const void* from) {
    std::memmove(to, from, wide ? sizeof(Slot) : sizeof(Slot::low));
}

ORIBI_HANDLER(state) {
    layout::Instance& instance = machine.instance;
    Slot* const cells = cells_at(frame, step->a);
    switch (const auto op = static_cast<Op>(step->immediate)) {
    case Op::memory_size:
        cells->low = (step->b == 0 ? memory : *instance.memories[step->b].view).size / page_size;
        break;
    case Op::ref_as_non_null:
        if (cells->low == 0) return trap(machine, TrapKind::null_reference);
        break;
    case Op::ref_func: cells->set(&instance.functions[step->b]); break;
    case Op::table_size: cells->low = instance.tables[step->b]->size; break;
    case Op::table_get:
    case Op::table_set: {
        const layout::Table& table = *instance.tables[step->b];
        const std::uint64_t element = read_address(frame + step->a, machine.program.module().tables[step->b].size);
        if (element >= table.size) return trap(machine, TrapKind::table_out_of_bounds);
        if (op == Op::table_get)
            cells->low = table.elements[element];
        else
            table.elements[element] = cells[1].low;
        break;
    }
    default:
        instance.runtime.execute(&instance, static_cast<std::uint32_t>(op), step->b, step->c, cells);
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
    copy_cells(cells_at(frame, step->out), cells_at(frame, step->a), step->b, true);
    ORIBI_CONTINUE_AT(step + 1);
}

template <bool wide>
ORIBI_HANDLER(select) {
    copy<wide>(frame + step->out, frame + (read<std::uint32_t>(frame + step->c) != 0 ? step->a : step->b));
    ORIBI_CONTINUE_AT(step + 1);
}

Slot* global(const Step* step, Machine& machine) {
    Slot* const cell = machine.instance.globals() + step->b;
    return step->c != 0 ? cell->get<Slot*>() : cell;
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
    copy_cells(cells_at(frame, taken->a), cells_at(frame, step->c), static_cast<std::uint32_t>(step->immediate), true);
    ORIBI_JUMP(taken);
}

ORIBI_HANDLER(pay) {
    layout::Instance& instance = machine.instance;
    instance.fuel.left -= static_cast<std::int64_t>(step->immediate);
    if (step->c != 0) {
        instance.fuel.tested = instance.fuel.left;
        if (instance.fuel.left < 0) return trap(machine, TrapKind::out_of_fuel);
    }
    if (instance.fuel_by_function != nullptr) instance.fuel_by_function[step->b] += step->immediate;
    ORIBI_CONTINUE_AT(step + 1);
}

wasm::Root* root(const Step* step, const std::byte* frame) {
    return reinterpret_cast<wasm::Root*>(read<std::byte*>(frame + step->b) +
                                         static_cast<std::int64_t>(step->immediate));
}

ORIBI_HANDLER(load_root) {
    write(frame + step->out, *root(step, frame));
    ORIBI_CONTINUE_AT(step + 1);
}

ORIBI_HANDLER(store_root) {
    *root(step, frame) = read<wasm::Root>(frame + step->a);
    ORIBI_CONTINUE_AT(step + 1);
}

ORIBI_HANDLER(cover) {
    machine.instance.roots = root(step, frame);
    ORIBI_CONTINUE_AT(step + 1);
}

ORIBI_HANDLER(leave) { return nullptr; }

ORIBI_HANDLER(unreachable) { return trap(machine, TrapKind::unreachable); }

}  // namespace

const Step* trap(Machine& machine, TrapKind kind) noexcept {
    machine.supervisor.on_trap(kind, std::nullopt);
    return nullptr;
}

const Step* trap_out_of_bounds(Machine& machine, const MemoryView& memory, std::uint64_t address) noexcept {
    machine.supervisor.on_trap(TrapKind::out_of_bounds, std::max(address, memory.size));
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
        .load_root = load_root,
        .store_root = store_root,
        .cover = cover,
        .pay = pay,
        .state = state,
    };
    return handlers;
}

}  // namespace oribi::interpreter
