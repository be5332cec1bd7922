#include "executor/core/run/runtime.hpp"

#include "compiler/wasm/fuel.hpp"
#include "executor/core/run/objects.hpp"
#include "executor/core/run/run.hpp"
#include "executor/core/run/stack_switch.hpp"
#include "executor/core/run/steps.hpp"
#include "executor/core/run/waiting.hpp"

namespace oribi::core {
namespace {

using wasm::Op;

constexpr std::uint64_t cannot_grow = ~std::uint64_t{0};

std::uint64_t number(const Slot& operand, ValueType type) {
    return type == ValueType::i64 ? operand.low : operand.get<std::uint32_t>();
}

std::uint64_t grow_memory(Run& run, Instance& instance, std::uint32_t index, const Slot& operand) {
    const auto& [linear, maximum] = instance.memories[index];
    const wasm::Size& declared = instance.wasm().memories[index];
    const bool may_shrink = instance.wasm().traits().memory_may_shrink;
    // This avoids `number`, whose 64-bit load would stall on the recent 32-bit store of the operand.
    const auto pages = operand.get<std::uint32_t>();
    if (!may_shrink && (pages > layout::max_memory_pages || (declared.is_64() && operand.low != pages)))
        return cannot_grow;
    const std::int64_t change = static_cast<std::int32_t>(pages);
    const std::uint32_t before = linear->pages();
    if (change == 0) return before;

    const std::int64_t after = before + change;
    std::int64_t together = change;
    for (const Memory& memory : instance.memories) together += memory.linear->pages();
    const std::uint64_t most = maximum.value_or(declared.is_64() ? layout::max_memory_pages : wasm::max_pages);
    if (after < 0 || (change > 0 && (std::cmp_greater(after, most) || together > run.max_pages()))) return cannot_grow;
    linear->resize(static_cast<std::uint32_t>(after));
    run.memory_moved();
    return before;
}

std::uint64_t grow_table(Table& table, std::uint64_t value, std::uint64_t count) {
    constexpr std::uint64_t limit = wasm::max_table_elements;
    const std::uint64_t before = table.size;
    if (count > std::min(table.maximum.value_or(limit) - before, limit - *table.owners_elements)) return cannot_grow;
    table.resize(before + count, value);
    return before;
}

/// An instruction on a range of a memory or a table: its operands are a destination, a source or value, and a count.
class Bulk {
public:
    /// `to` and `from` are the types of the two addresses. The count has the narrower of those types.
    Bulk(Run& run, const Slot* operands, ValueType to, ValueType from) noexcept
        : run_{run},
          to_{number(operands[0], to)},
          value_{operands[1].low},
          from_{number(operands[1], from)},
          count_{number(operands[2], to == from ? to : ValueType::i32)} {}

    template <class T>
    void fill(std::span<T> target) const {
        if (!fits<T>(to_, target.size())) return;
        in_steps(run_, count_, false, [&](std::uint64_t done, std::uint64_t count) {
            std::fill_n(target.data() + to_ + done, count, static_cast<T>(value_));
        });
    }

    template <class T>
    void copy(std::span<T> target, std::span<const T> source) const {
        if (!fits<T>(to_, target.size()) || !fits<T>(from_, source.size())) return;
        in_steps(run_, count_, to_ > from_, [&](std::uint64_t done, std::uint64_t count) {
            std::memmove(target.data() + to_ + done, source.data() + from_ + done, count * sizeof(T));
        });
    }

    void initialise(std::span<std::uint64_t> table, const Instance& instance, std::uint32_t segment) const {
        if (!fits<std::uint64_t>(to_, table.size()) || !fits<std::uint64_t>(from_, instance.element_count(segment)))
            return;
        for (std::uint64_t i = 0; i < count_; ++i) table[to_ + i] = instance.element(segment, from_ + i);
    }

private:
    template <class T>
    [[nodiscard]] bool fits(std::uint64_t start, std::uint64_t size) const noexcept {
        if (count_ <= size && start <= size - count_) return true;
        if constexpr (std::same_as<T, std::byte>)
            run_.set_trap(TrapKind::out_of_bounds, std::max(start, size));
        else
            run_.set_trap(TrapKind::table_out_of_bounds);
        return false;
    }

    Run& run_;
    std::uint64_t to_;
    std::uint64_t value_;
    std::uint64_t from_;
    std::uint64_t count_;
};

/// What a bulk instruction costs for its count, which is paid before its ranges are checked.
std::uint64_t fuel_for_count(const wasm::Module& module, Op op, std::uint32_t index, std::uint32_t second,
                             const Slot* operands) {
    const auto count = [&](const wasm::Size& a, const wasm::Size& b) {
        // No range that is in bounds is this long, and so a run with no limit gets the trap for its range.
        constexpr std::uint64_t longest = std::uint64_t{1} << 40;
        if (!a.is_64() || !b.is_64()) [[likely]]
            return std::uint64_t{operands[2].get<std::uint32_t>()};
        return std::min(operands[2].low, longest);
    };
    switch (op) {
    case Op::memory_fill: return wasm::fuel_for_bytes(count(module.memories[index], module.memories[index]));
    case Op::memory_copy: return wasm::fuel_for_bytes(count(module.memories[index], module.memories[second]));
    case Op::memory_init: return wasm::fuel_for_bytes(count({}, {}));
    case Op::table_fill: return count(module.tables[index].size, module.tables[index].size);
    case Op::table_copy: return count(module.tables[index].size, module.tables[second].size);
    case Op::table_init: return count({}, {});
    default: return wasm::is_on_objects(op) ? fuel_for_elements(module, op, index, operands) : 0;
    }
}

/// A move that costs nothing more does not test the fuel either, since native code may make it inline.
void execute_metered(Run& run, Instance& instance, Op op, std::uint32_t index, std::uint32_t second, Slot* cells) {
    const auto pay = [&](std::uint64_t fuel) { return fuel == 0 || run.pay(fuel, Run::Payee::bulk); };
    if (op != Op::memory_grow && op != Op::table_grow) {
        if (pay(fuel_for_count(instance.wasm(), op, index, second, cells)))
            execute(run, instance, op, index, second, cells);
        return;
    }
    // Growing is paid for afterwards, since an attempt that fails adds nothing.
    const auto size_in_fuel = [&]() -> std::uint64_t {
        return op == Op::memory_grow ? instance.memories[index].linear->pages() * page_size / wasm::bytes_for_one_fuel
                                     : instance.table(index).size;
    };
    const std::uint64_t before = size_in_fuel();
    execute(run, instance, op, index, second, cells);
    pay(std::max(size_in_fuel(), before) - before);
}

/// An allocator often asks for that.
bool grows_by_nothing(layout::Instance& shared, Op op, std::uint32_t index, const Slot* cells) {
    return op == Op::memory_grow && cells[0].get<std::uint32_t>() == 0 &&
           !Instance::of(shared).wasm().memories[index].is_64();
}

void execute_for_guest(layout::Instance* shared, std::uint32_t op, std::uint32_t index, std::uint32_t second,
                       Slot* cells) noexcept {
    Run& run = Run::of(*shared->caller);
    try {
        if (run.is_metered() && !grows_by_nothing(*shared, static_cast<Op>(op), index, cells)) [[unlikely]]
            return execute_metered(run, Instance::of(*shared), static_cast<Op>(op), index, second, cells);
        execute(run, Instance::of(*shared), static_cast<Op>(op), index, second, cells);
    } catch (...) {
        run.set_exception();
    }
}

void call_reference(layout::Instance* shared, const layout::FunctionRef* target, std::uint32_t type,
                    Slot* cells) noexcept {
    Run& run = Run::of(*shared->caller);
    if (!Instance::of(*shared).has_type(*target, type)) return run.set_trap(TrapKind::indirect_call);
    run.call_from_guest(*target, false, cells);
}

}  // namespace

layout::Runtime runtime_functions() noexcept { return {oribi_unwind, execute_for_guest, call_reference}; }

layout::Import import_of(const layout::FunctionRef& function) noexcept {
    return {[](void* state, Caller& caller, Slot* cells) noexcept {
                Run::of(caller).call_from_guest(*static_cast<const layout::FunctionRef*>(state), true, cells);
            },
            const_cast<layout::FunctionRef*>(&function)};
}

void execute(Run& run, Instance& instance, Op op, std::uint32_t index, std::uint32_t second, Slot* cells) {
    if (wasm::is_on_objects(op)) return execute_on_objects(run, instance, op, index, second, cells);
    constexpr ValueType i32 = ValueType::i32;
    const wasm::Module& module = instance.wasm();
    const auto memory = [&](std::uint32_t which) {
        const MemoryView& view = instance.memories[which].linear->view();
        return std::span{view.base, view.size};
    };
    const auto table = [&](std::uint32_t which) { return std::span{instance.table(which).storage}; };
    const auto in_memory = [&](std::uint32_t which) { return module.memories[which].address; };
    const auto in_table = [&](std::uint32_t which) { return module.tables[which].size.address; };
    switch (op) {
    case Op::throw_: return run.throw_new(*instance.tags[index], cells);
    case Op::throw_ref: return run.throw_again(cells->low);
    case Op::try_table:
        return run.try_to_catch(index == wasm::Catch::any_tag ? nullptr : instance.tags[index], second != 0, cells);
    case Op::memory_grow: return cells->set(grow_memory(run, instance, index, *cells));
    case Op::memory_fill: return Bulk{run, cells, in_memory(index), in_memory(index)}.fill(memory(index));
    case Op::memory_copy:
        return Bulk{run, cells, in_memory(index), in_memory(second)}.copy(memory(index), Bytes{memory(second)});
    case Op::memory_init:
        return Bulk{run, cells, in_memory(second), i32}.copy(memory(second), instance.data_segment(index));
    case Op::data_drop: instance.dropped_data[index] = true; return;
    case Op::table_grow:
        return cells->set(grow_table(instance.table(index), cells[0].low, number(cells[1], in_table(index))));
    case Op::table_fill: return Bulk{run, cells, in_table(index), in_table(index)}.fill(table(index));
    case Op::table_copy:
        return Bulk{run, cells, in_table(index), in_table(second)}.copy(table(index),
                                                                        std::span<const std::uint64_t>{table(second)});
    case Op::table_init: return Bulk{run, cells, in_table(second), i32}.initialise(table(second), instance, index);
    case Op::elem_drop:
        instance.dropped_elements[index] = true;
        instance.traced_elements[index] = std::vector<std::uint64_t>{};
        return;
    case Op::atomic_notify:
    case Op::atomic_wait: return wait_or_notify(run, instance, op, index, second, cells);
    default: throw std::logic_error{"the runtime was asked to execute an instruction that engines do themselves"};
    }
}

}  // namespace oribi::core

void* oribi_find_landing(oribi::layout::Instance* instance, std::uint32_t trap,
                         oribi::core::Registers* registers) noexcept {
    oribi::core::Run& run = oribi::core::Run::of(*instance->caller);
    if (trap != 0) run.set_trap(static_cast<oribi::TrapKind>(trap));
    return run.find_handler(*registers) ? nullptr : run.leave(registers->pc - 1, registers->sp);
}
