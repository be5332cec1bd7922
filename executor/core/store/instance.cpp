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
    default: return {initializer.bits[0], initializer.bits[1]};
    }
}

std::uint64_t Instance::element(std::uint32_t segment, std::size_t position) const {
    const wasm::ElementSegment& declared = wasm().elements[segment];
    return declared.type.is_traced() ? traced_elements[segment][position] : evaluate(declared.elements[position]).low;
}

}  // namespace oribi::core
