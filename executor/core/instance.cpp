#include "executor/core/instance.hpp"

#include "executor/core/runtime.hpp"

namespace oribi::core {

void Instance::attach(void* storage) noexcept {
    shared = new (storage) layout::Instance{runtime_functions()};
    shared->fuel = Heat::fuel_per_tick;
    shared->owner = this;
    set_memory(nullptr, std::nullopt);
}

void Instance::set_memory(memory::LinearMemory* linear, std::optional<std::uint32_t> maximum) noexcept {
    static constexpr MemoryView no_memory;
    memory = linear;
    max_pages = maximum;
    shared->memory = linear != nullptr ? &linear->view() : &no_memory;
}

Slot& Instance::global(std::uint32_t index) const noexcept {
    Slot& slot = shared->globals()[index];
    return index < wasm().imported_globals ? *reinterpret_cast<Slot*>(slot.low) : slot;
}

Slot Instance::evaluate(const wasm::Initializer& initializer) const noexcept {
    switch (initializer.kind) {
    case wasm::Initializer::Kind::global: return global(initializer.u32());
    case wasm::Initializer::Kind::function:
        return {reinterpret_cast<std::uintptr_t>(&shared->functions[initializer.u32()]), 0};
    default: return {initializer.bits[0], initializer.bits[1]};
    }
}

}  // namespace oribi::core
