#pragma once

#include "executor/core/api/loaded_module.hpp"
#include "executor/core/store/exceptions.hpp"

namespace oribi::core {

class HostReferences;

struct Table : layout::Table {
    void resize(std::uint64_t count, std::uint64_t value) {
        storage.resize(count, value);
        elements = storage.data();
        *owners_elements += count - std::exchange(size, count);
    }

    std::optional<std::uint64_t> maximum;
    std::vector<std::uint64_t> storage;
    /// The number of elements in all the tables of the instance that defines this table.
    std::uint64_t* owners_elements;
};

struct Memory {
    memory::LinearMemory* linear;
    std::optional<std::uint64_t> maximum;  ///< The maximum that the defining module declared.
};

/// The runtime's record of an instance. What it points to belongs to an `ActionInstance` or a `Store`.
struct Instance {
    [[nodiscard]] static Instance& of(layout::Instance& shared) noexcept {
        return *static_cast<Instance*>(shared.owner);
    }

    /// Makes `storage` this instance's `layout::Instance`.
    void attach(void* storage) noexcept;
    /// Shows generated code and host functions the first of `memories`.
    void share_memory() noexcept;

    /// Prepares `fuel_by_function` for the instance's module. It has one more counter, for bulk instructions.
    void prepare_fuel_counters();

    [[nodiscard]] const wasm::Module& wasm() const noexcept { return module->wasm(); }
    /// The most native stack that one call of a contract takes.
    [[nodiscard]] std::size_t bytes_per_call() const noexcept {
        return code != nullptr ? code->bytes_per_call() : module->program().bytes_per_call();
    }
    [[nodiscard]] Slot& global(std::uint32_t index) const noexcept;
    [[nodiscard]] Table& table(std::uint32_t index) const noexcept {
        return static_cast<Table&>(*shared->tables[index]);
    }
    /// For any initialiser but an expression.
    [[nodiscard]] Slot evaluate(const wasm::Initializer& initializer) const;

    /// A segment that was dropped is empty.
    [[nodiscard]] Bytes data_segment(std::uint32_t index) const {
        return dropped_data[index] ? Bytes{} : wasm().data[index].bytes;
    }
    [[nodiscard]] std::size_t element_count(std::uint32_t segment) const {
        return dropped_elements[segment] ? 0 : wasm().elements[segment].elements.size();
    }
    [[nodiscard]] std::uint64_t element(std::uint32_t segment, std::size_t position) const;

    /// The header of one of the module's types. Equal types have the same header in all the instances of a store.
    [[nodiscard]] std::uint32_t& type_header(std::uint32_t type) const noexcept {
        return *reinterpret_cast<std::uint32_t*>(reinterpret_cast<std::byte*>(shared) +
                                                 layout::type_header_offset(type));
    }
    [[nodiscard]] std::uint32_t type_number(std::uint32_t type) const noexcept {
        return type_header(type) >> layout::header_shift;
    }
    /// Returns `type` with the index of the defined type that it names replaced by its `type_number`.
    [[nodiscard]] wasm::Type in_store(wasm::Type type) const noexcept {
        return type.renumbered([this](std::uint32_t index) { return type_number(index); });
    }
    /// Whether a function of the store has one of the module's types, or a subtype of it.
    [[nodiscard]] bool has_type(const layout::FunctionRef& function, std::uint32_t type) const {
        return wasm::is_subtype(function.header >> layout::header_shift, type_number(type), heap->types());
    }

    std::shared_ptr<LoadedModule> module;
    const Code* code = nullptr;  ///< Null if it is interpreted.
    layout::Instance* shared = nullptr;
    std::vector<Memory> memories;
    const MemoryView* host_memory = nullptr;  ///< The memory that host functions see.
    std::vector<const Tag*> tags;
    // These two belong to its store, and are null in an action's instance.
    Heap* heap = nullptr;
    HostReferences* host_references = nullptr;
    /// The values in each element segment of a traced type. Such a segment may make objects, so it is evaluated once.
    std::vector<std::vector<std::uint64_t>> traced_elements;
    std::vector<std::byte> handed_over;           ///< The room for `layout::Instance::handed_over`.
    std::vector<std::uint64_t> fuel_by_function;  ///< What its module's profile has not been told yet.
    std::vector<bool> dropped_elements;
    std::vector<bool> dropped_data;
};

}  // namespace oribi::core
