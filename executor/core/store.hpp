#pragma once

#include "executor/core/instance.hpp"

#include <deque>

namespace oribi::core {

class Run;

/// Owns instances under the WebAssembly 2.0 profile. They may refer to each other, so all live as long as it does.
class StoreState {
public:
    /// Links a module and makes its parts. Throws `ModuleError` if an import cannot be met.
    [[nodiscard]] Instance& link(const std::shared_ptr<LoadedModule>& module);

    /// Applies the instance's segments and runs its start function. A trap stops `run`, and what was done stays done.
    void initialise(Run& run, Instance& instance);

    void call(Run& run, Instance& instance, std::uint32_t function, Slot* slots);

    /// Throws `std::invalid_argument` for a `funcref` that is neither null nor one of this store's.
    void check_references(std::span<const Value> values) const;

    /// Offers an instance's exports to later modules, as the imports of this module name.
    void publish(std::string_view name, Instance& instance) { published_[std::string{name}] = &instance; }

private:
    /// For the runtime's own frames between two instances.
    static constexpr std::size_t crossing_bytes = 2048;

    /// An instance with what it points to.
    struct Record {
        Instance instance;
        std::vector<Slot> block;  ///< The `layout::Instance` and the globals.
        std::vector<Slot> results;
        std::vector<layout::Import> imports;
        std::vector<layout::FunctionRef> functions;
        std::vector<layout::Table*> tables;
        std::deque<Table> own_tables;
        std::optional<memory::LastingMemory> own_memory;
    };

    void resolve(Record& record, const wasm::Import& import) const;
    static void allocate(Record& record);

    std::vector<std::unique_ptr<Record>> records_;
    std::map<std::string, Instance*, std::less<>> published_;
    std::size_t bytes_per_call_ = crossing_bytes;  ///< The most native stack that a call takes, in any instance.
    std::size_t calls_in_progress_ = 0;
};

}  // namespace oribi::core
