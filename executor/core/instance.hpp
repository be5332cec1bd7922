#pragma once

#include "executor/core/loaded_module.hpp"

namespace oribi::core {

struct Table : layout::Table {
    void resize(std::uint32_t count, std::uint64_t value) {
        storage.resize(count, value);
        elements = storage.data();
        size = count;
    }

    ValueType type = ValueType::funcref;
    std::optional<std::uint32_t> maximum;
    std::vector<std::uint64_t> storage;
};

/// The runtime's record of an instance. What it points to belongs to an `ActionSlot` or a `Store`.
struct Instance {
    [[nodiscard]] static Instance& of(layout::Instance& shared) noexcept {
        return *static_cast<Instance*>(shared.owner);
    }

    /// Makes `storage` this instance's `layout::Instance`.
    void attach(void* storage) noexcept;
    void set_memory(memory::LinearMemory* linear, std::optional<std::uint32_t> maximum) noexcept;

    [[nodiscard]] const wasm::Module& wasm() const noexcept { return module->wasm(); }
    /// The most native stack that one of its calls takes.
    [[nodiscard]] std::size_t bytes_per_call() const noexcept {
        return code != nullptr ? code->bytes_per_call() : module->program().bytes_per_call();
    }
    [[nodiscard]] Slot& global(std::uint32_t index) const noexcept;
    [[nodiscard]] Table& table(std::uint32_t index) const noexcept {
        return static_cast<Table&>(*shared->tables[index]);
    }
    [[nodiscard]] Slot evaluate(const wasm::Initializer& initializer) const noexcept;

    std::shared_ptr<LoadedModule> module;
    const Code* code = nullptr;  ///< Null if it is interpreted.
    layout::Instance* shared = nullptr;
    memory::LinearMemory* memory = nullptr;
    std::optional<std::uint32_t> max_pages;  ///< As the memory's owner declared it.
    std::vector<bool> dropped_elements;
    std::vector<bool> dropped_data;
};

}  // namespace oribi::core
