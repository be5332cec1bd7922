#include "executor/core/store/instance.hpp"

#include "executor/core/run/runtime.hpp"

namespace oribi::core {

void Instance::attach(void* storage) noexcept {
    shared = new (storage) layout::Instance{runtime_functions()};
    shared->countdown = Heat::work_per_tick;
    shared->owner = this;
    share_memory();
}

void Instance::share_memory() noexcept {
    static constexpr MemoryView no_memory;
    host_memory = shared->memory = memories.empty() ? &no_memory : &memories[0].linear->view();
}

void Instance::prepare_fuel_counters() {
    const bool is_wanted = wasm().metering == wasm::Metering::by_function;
    fuel_by_function.assign(is_wanted ? wasm().functions.size() + 1 : 0, 0);
    shared->fuel_by_function = is_wanted ? fuel_by_function.data() : nullptr;
}

Slot& Instance::global(std::uint32_t index) const noexcept {
    Slot& cell = shared->globals()[index];
    return index < wasm().imported_globals ? *reinterpret_cast<Slot*>(cell.low) : cell;
}

Slot Instance::evaluate(const wasm::Initializer& initializer) const {
    switch (initializer.kind) {
    case wasm::Initializer::Kind::global: return global(initializer.u32());
    case wasm::Initializer::Kind::function:
        return {reinterpret_cast<std::uintptr_t>(&shared->functions[initializer.u32()]), 0};
    case wasm::Initializer::Kind::expression: {
        // An i32 is also computed in 64 bits, since the low 32 bits of a sum or a product do not depend on the high
        // ones.
        std::vector<std::uint64_t> stack;
        const auto [first, end] = initializer.bits;
        for (const auto& [op, operand] : std::span{wasm().terms}.subspan(first, end - first)) {
            if (op == wasm::Op::constant) {
                stack.push_back(evaluate(operand).low);
                continue;
            }
            const std::uint64_t b = stack.back();
            stack.pop_back();
            std::uint64_t& a = stack.back();
            a = op == wasm::Op::add ? a + b : op == wasm::Op::sub ? a - b : a * b;
        }
        return {stack[0], 0};
    }
    default: return {initializer.bits[0], initializer.bits[1]};
    }
}

}  // namespace oribi::core
