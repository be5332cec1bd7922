#pragma once

#include "executor/core/store/host_references.hpp"
#include "executor/core/store/linking.hpp"

#include <list>

namespace oribi::core {

class Run;

/// Owns instances that last beyond a call. They may refer to each other, so all live as long as it does.
class StoreState {
public:
    /// Links a module and makes its parts. Throws `ModuleError` if an import cannot be met.
    [[nodiscard]] Instance& link(const std::shared_ptr<LoadedModule>& module);

    /// Gives the instance its first state and runs its start function. A trap stops `run`, and what was done stays
    /// done.
    void initialise(Run& run, Instance& instance);

    /// Takes arguments that `check_arguments` has passed, and gives results, both in the host's form.
    void call(Run& run, Instance& instance, std::uint32_t function, Slot* cells);

    /// Throws `std::invalid_argument` for a reference that is not this store's, or not of its parameter's declared
    /// type.
    void check_arguments(const Instance& instance, std::uint32_t function, const Slot* arguments) const;

    [[nodiscard]] Value global(const Instance& instance, std::uint32_t index);
    [[nodiscard]] HostReferences& host_references() noexcept { return host_references_; }
    [[nodiscard]] const Heap& heap() const noexcept { return heap_; }

    /// Offers an instance's exports to later modules, as the imports of this module name.
    void publish(std::string_view name, Instance& instance) { published_[std::string{name}] = &instance; }

private:
    /// A host function that takes or gives references, which have another form for the host.
    struct TranslatedImport {
        static void call(void* state, Caller& caller, Slot* cells) noexcept;

        layout::Import host;
        const Instance& instance;
        std::uint32_t type;
    };

    /// Makes a run the one that uses the heap, for a while. A host function may start another inside it.
    class Visit {
    public:
        Visit(StoreState& store, Run& run);
        Visit(const Visit&) = delete;
        Visit& operator=(const Visit&) = delete;
        ~Visit();

    private:
        void hand_heap_to(Run* run) noexcept;

        StoreState& store_;
        Run* outer_;
    };

    /// An instance with what it points to.
    struct Record {
        Instance instance;
        std::vector<Slot> block;  ///< The headers of its types, the `layout::Instance`, and the cells after that.
        std::vector<layout::Import> imports;
        std::vector<layout::FunctionRef> functions;
        std::vector<layout::Table*> tables;
        std::vector<layout::Memory> memories;
        std::list<Table> own_tables;
        std::uint64_t own_table_elements = 0;
        std::list<memory::LastingMemory> own_memories;
        std::list<Tag> own_tags;
        std::list<TranslatedImport> translated_imports;
    };

    void lay_out(Record& record);
    void resolve(Record& record, const wasm::Import& import);
    static void translate_references(Record& record, std::uint32_t import);
    static void allocate(Record& record);
    static void allocate_memories(Record& record);
    void add_to_heap(Record& record);

    std::vector<std::unique_ptr<Record>> records_;
    std::map<std::string, Instance*, std::less<>> published_;
    Heap heap_;
    HostReferences host_references_{heap_};
    Run* run_ = nullptr;  ///< The innermost one that has called into the store.
};

}  // namespace oribi::core
