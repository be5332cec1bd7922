#include "executor/core/runtime.hpp"

#include "executor/core/run.hpp"
#include "executor/core/stack_switch.hpp"
#include "support/sanitizers.hpp"

namespace oribi::core {
namespace {

using wasm::Op;

constexpr std::uint32_t cannot_grow = ~std::uint32_t{0};

std::uint32_t grow_memory(Run& run, Instance& instance, std::uint32_t operand) {
    const std::uint32_t before = instance.memory->pages();
    // Antelope reads the operand as signed, and a negative one shrinks the memory.
    const bool may_shrink = instance.wasm().profile == Profile::antelope;
    const std::int64_t change = may_shrink ? std::int64_t{static_cast<std::int32_t>(operand)} : operand;
    const std::int64_t after = before + change;
    if (change == 0) return before;
    if (after < 0 || (change > 0 && after > std::min(run.max_pages(), instance.max_pages.value_or(wasm::max_pages))))
        return cannot_grow;
    instance.memory->resize(static_cast<std::uint32_t>(after));
    run.memory_moved();
    return before;
}

std::uint32_t grow_table(Table& table, std::uint64_t value, std::uint32_t count) {
    const std::uint32_t before = table.size;
    if (std::uint64_t{before} + count >
        std::min(table.maximum.value_or(wasm::max_table_elements), wasm::max_table_elements))
        return cannot_grow;
    table.resize(before + count, value);
    return before;
}

/// An instruction on a range of a memory or a table: its operands are a destination, a source or value, and a count.
class Bulk {
public:
    Bulk(Run& run, const Slot* operands) noexcept
        : run_{run},
          to_{operands[0].get<std::uint32_t>()},
          value_{operands[1].low},
          from_{operands[1].get<std::uint32_t>()},
          count_{operands[2].get<std::uint32_t>()} {}

    template <class T>
    void fill(std::span<T> target) const {
        if (!fits<T>(to_, target.size())) return;
        in_steps(false, [&](std::uint64_t done, std::uint64_t count) {
            std::fill_n(target.data() + to_ + done, count, static_cast<T>(value_));
        });
    }

    template <class T>
    void copy(std::span<T> target, std::span<const T> source) const {
        if (!fits<T>(to_, target.size()) || !fits<T>(from_, source.size())) return;
        in_steps(to_ > from_, [&](std::uint64_t done, std::uint64_t count) {
            std::memmove(target.data() + to_ + done, source.data() + from_ + done, count * sizeof(T));
        });
    }

    void initialise(std::span<std::uint64_t> table, const Instance& instance,
                    std::span<const wasm::Initializer> elements) const {
        if (!fits<std::uint64_t>(to_, table.size()) || !fits<std::uint64_t>(from_, elements.size())) return;
        for (std::uint64_t i = 0; i < count_; ++i) table[to_ + i] = instance.evaluate(elements[from_ + i]).low;
    }

private:
    template <class T>
    [[nodiscard]] bool fits(std::uint64_t start, std::uint64_t size) const noexcept {
        if (start + count_ <= size) return true;
        if constexpr (std::same_as<T, std::byte>)
            run_.set_trap(TrapKind::out_of_bounds, std::max(start, size));
        else
            run_.set_trap(TrapKind::table_out_of_bounds);
        return false;
    }

    /// A range can be gigabytes long, so a deadline gets a look in between steps.
    template <class Step>
    void in_steps(bool backwards, Step step) const {
        constexpr std::uint64_t longest = 256 << 10;
        for (std::uint64_t done = 0; done < count_ && !run_.stopping(); done += longest) {
            const std::uint64_t count = std::min(longest, count_ - done);
            step(backwards ? count_ - done - count : done, count);
        }
    }

    Run& run_;
    std::uint64_t to_;
    std::uint64_t value_;
    std::uint64_t from_;
    std::uint64_t count_;
};

ORIBI_NEVER_RETURNS void unwind(layout::Instance* shared, std::uint32_t trap) noexcept {
    Run& run = Run::of(*shared->caller);
    if (trap != 0) run.set_trap(static_cast<TrapKind>(trap));
    // Above this frame's base are the saved frame pointer, the return address, and then the caller's frame.
    const auto* const sp = static_cast<const std::byte*>(__builtin_frame_address(0)) + 2 * sizeof(void*);
    oribi_leave(run.leave(reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)) - 1, sp));
}

void execute_for_guest(layout::Instance* shared, std::uint32_t op, std::uint32_t index, std::uint32_t second,
                       Slot* slots) noexcept {
    Run& run = Run::of(*shared->caller);
    try {
        execute(run, Instance::of(*shared), static_cast<Op>(op), index, second, slots);
    } catch (...) {
        run.set_exception();
    }
}

void call_reference(layout::Instance* shared, const layout::FunctionRef* target, std::uint32_t type,
                    Slot* slots) noexcept {
    Run& run = Run::of(*shared->caller);
    if (Instance::of(*target->instance).wasm().types[target->type] != Instance::of(*shared).wasm().types[type])
        return run.set_trap(TrapKind::indirect_call);
    run.call_from_guest(*target, shared->depth, slots);
}

}  // namespace

layout::Runtime runtime_functions() noexcept { return {unwind, execute_for_guest, call_reference}; }

layout::Import import_of(const layout::FunctionRef& function) noexcept {
    return {[](void* state, Caller& caller, Slot* slots) noexcept {
                Run& run = Run::of(caller);
                run.call_from_guest(*static_cast<const layout::FunctionRef*>(state), run.instance().shared->depth,
                                    slots);
            },
            const_cast<layout::FunctionRef*>(&function)};
}

void execute(Run& run, Instance& instance, Op op, std::uint32_t index, std::uint32_t second, Slot* slots) {
    const wasm::Module& module = instance.wasm();
    const auto memory = [&] { return std::span{instance.memory->view().base, instance.memory->view().size}; };
    const auto table = [&](std::uint32_t which) { return std::span{instance.table(which).storage}; };
    switch (op) {
    case Op::memory_grow: return slots->set(grow_memory(run, instance, slots->get<std::uint32_t>()));
    case Op::memory_fill: return Bulk{run, slots}.fill(memory());
    case Op::memory_copy: return Bulk{run, slots}.copy(memory(), Bytes{memory()});
    case Op::memory_init:
        return Bulk{run, slots}.copy(memory(), instance.dropped_data[index] ? Bytes{} : module.data[index].bytes);
    case Op::data_drop: instance.dropped_data[index] = true; return;
    case Op::table_grow:
        return slots->set(grow_table(instance.table(index), slots[0].low, slots[1].get<std::uint32_t>()));
    case Op::table_fill: return Bulk{run, slots}.fill(table(index));
    case Op::table_copy: return Bulk{run, slots}.copy(table(index), std::span<const std::uint64_t>{table(second)});
    case Op::table_init: {
        const std::span elements{module.elements[index].elements};
        return Bulk{run, slots}.initialise(table(second), instance,
                                           instance.dropped_elements[index] ? elements.first(0) : elements);
    }
    case Op::elem_drop: instance.dropped_elements[index] = true; return;
    default: throw std::logic_error{"the runtime was asked to execute an instruction that engines do themselves"};
    }
}

}  // namespace oribi::core
