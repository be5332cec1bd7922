#pragma once

#include "executor/core/store/linking.hpp"

#include <list>

namespace oribi::core {

class Run;

/// Owns instances that last beyond a call. They may refer to each other, so all live as long as it does.
class StoreState {
public:
    /// Links a module and makes its parts. Throws `ModuleError` if an import cannot be met.
    [[nodiscard]] Instance& link(const std::shared_ptr<LoadedModule>& module);

    /// Applies the instance's segments and runs its start function. A trap stops `run`, and what was done stays done.
    void initialise(Run& run, Instance& instance);

    void call(Run& run, Instance& instance, std::uint32_t function, Slot* cells);

    /// Throws `std::invalid_argument` for a reference that is not this store's, or not of its parameter's declared
    /// type.
    void check_references(const Instance& instance, std::uint32_t function, std::span<const Value> arguments) const;

    /// Offers an instance's exports to later modules, as the imports of this module name.
    void publish(std::string_view name, Instance& instance) { published_[std::string{name}] = &instance; }

private:
    /// A host function that is given an `exnref`, which it may keep.
    struct PinningImport {
        layout::Import host;
        ExceptionHeap& exceptions;
        std::span<const ValueType> params;
    };

    /// An instance with what it points to.
    struct Record {
        Instance instance;
        std::vector<Slot> block;  ///< The `layout::Instance` and the cells after it.
        std::vector<layout::Import> imports;
        std::vector<layout::FunctionRef> functions;
        std::vector<layout::Table*> tables;
        std::vector<layout::Memory> memories;
        std::list<Table> own_tables;
        std::uint64_t own_table_elements = 0;
        std::list<memory::LastingMemory> own_memories;
        std::list<Tag> own_tags;
        std::list<PinningImport> pinning_imports;
    };

    void resolve(Record& record, const wasm::Import& import);
    void pin_arguments(Record& record, std::uint32_t import);
    static void allocate(Record& record);
    static void allocate_memories(Record& record);
    void add_roots(const Instance& instance);
    [[nodiscard]] bool holds_function(std::uint64_t reference) const;

    std::vector<std::unique_ptr<Record>> records_;
    std::map<std::string, Instance*, std::less<>> published_;
    TypeNumbers types_;
    ExceptionHeap exceptions_;
};

}  // namespace oribi::core
