#include "executor/core/store/store.hpp"

#include "executor/core/run/run.hpp"
#include "executor/core/run/runtime.hpp"
#include "executor/core/store/initialization.hpp"

namespace oribi::core {
namespace {

/// The extra cell holds the reference that follows the values of an exception or the arguments of a call.
std::size_t transfer_cells(const wasm::Module& module) {
    std::size_t most = module.widest_type();
    for (const wasm::Definition& type : module.definitions)
        most = std::max<std::size_t>(most, type.form == wasm::Form::array ? wasm::max_fields : type.fields.size());
    return most + 1;
}

}  // namespace

void StoreState::TranslatedImport::call(void* state, Caller& caller, Slot* cells) noexcept try {
    const auto& [host, instance, type] = *static_cast<const TranslatedImport*>(state);
    const auto& [params, results] = instance.wasm().types[type];
    HostReferences& references = *instance.host_references;
    references.give(params, cells);
    // An exception stays held.
    std::vector<Value> lent;
    for (std::size_t i = 0; i < params.size(); ++i)
        if (const Value given{params[i], cells[i]}; params[i] != ValueType::exnref && references.is_handle(given))
            lent.push_back(given);
    try {
        host.call(host.state, caller, cells);
        if (!caller.stopping()) {
            references.check(instance, instance.wasm().signatures[type].results, cells, "the host function's result");
            (void)references.take(Run::of(caller), results, cells);
        }
    } catch (...) {
        caller.fail_with_current_exception();
    }
    for (const Value& value : lent) references.release(value);
} catch (...) {
    caller.fail_with_current_exception();
}

void StoreState::translate_references(Record& record, std::uint32_t import) {
    const FunctionType& type = record.instance.wasm().type_of(import);
    if (std::ranges::none_of(type.params, wasm::is_traced) && std::ranges::none_of(type.results, wasm::is_reference))
        return;
    layout::Import& row = record.imports[import];
    row = {TranslatedImport::call, &record.translated_imports.emplace_back(
                                       TranslatedImport{row, record.instance, record.functions[import].type})};
}

void StoreState::resolve(Record& record, const wasm::Import& import) {
    if (import.kind == ExternKind::function && record.imports[import.index].call != nullptr)
        return translate_references(record, import.index);
    const auto published = published_.find(import.module);
    const Instance* const owner = published == published_.end() ? nullptr : published->second;
    const wasm::Export* const found = owner == nullptr ? nullptr : owner->wasm().find_export(import.name);
    if (found == nullptr) refuse_unknown_import(record.instance.wasm(), import);
    Instance& instance = record.instance;
    if (!satisfies(*owner, *found, instance, import))
        throw ModuleError{ModuleError::Stage::unlinkable, "incompatible import type for " + full_name(import)};

    switch (import.kind) {
    case ExternKind::function:
        record.imports[import.index] = import_of(owner->shared->functions[found->index]);
        record.functions[import.index].header = owner->shared->functions[found->index].header;
        break;
    case ExternKind::table: record.tables[import.index] = &owner->table(found->index); break;
    case ExternKind::memory: instance.memories.push_back(owner->memories[found->index]); break;
    case ExternKind::global: instance.shared->globals()[import.index].set(&owner->global(found->index)); break;
    case ExternKind::tag: instance.tags.push_back(owner->tags[found->index]); break;
    }
}

void StoreState::allocate_memories(Record& record) {
    Instance& instance = record.instance;
    const wasm::Module& module = instance.wasm();
    // No run allows this many pages, so no memory is made, and `initialise` will trap.
    if (module.initial_pages() > layout::max_memory_pages) return;
    for (const wasm::Size& size : std::span{module.memories}.subspan(module.imported_memories)) {
        memory::LastingMemory& linear = record.own_memories.emplace_back(size.is_64());
        linear.resize(static_cast<std::uint32_t>(size.initial));
        instance.memories.push_back({&linear, size.maximum});
    }
    instance.share_memory();
    if (const wasm::Export* const named = module.find_export("memory");
        named != nullptr && named->kind == ExternKind::memory)
        instance.host_memory = &instance.memories[named->index].linear->view();
    const auto address = [](const MemoryView* view) { return reinterpret_cast<std::intptr_t>(view->base); };
    for (const Memory& memory : instance.memories) {
        const MemoryView* const view = &memory.linear->view();
        record.memories.push_back({view, address(view) - address(instance.shared->memory)});
    }
    instance.shared->memories = record.memories.data();
}

void StoreState::lay_out(Record& record) {
    Instance& instance = record.instance;
    const wasm::Module& module = instance.wasm();
    const std::vector<std::uint32_t> numbers = heap_.types().add({instance.module, &module});
    const std::size_t before = numbers.size() * sizeof(std::uint32_t) / sizeof(Slot) + 1;
    record.block.resize(before + layout::cell_offset(module.globals.size()) / sizeof(Slot) + transfer_cells(module));
    instance.attach(&record.block[before]);
    for (std::uint32_t type = 0; type < numbers.size(); ++type)
        instance.type_header(type) = heap_.types().header_of(numbers[type]);

    instance.code = instance.module->tiers().code();
    record.functions.reserve(module.functions.size());
    for (std::uint32_t i = 0; i < module.functions.size(); ++i) {
        const std::uint32_t type = module.functions[i].type;
        record.functions.push_back({instance.code != nullptr ? instance.code->function(i) : nullptr, instance.shared,
                                    type, i, module.definitions[type].base, instance.type_header(type)});
    }
    instance.shared->functions = record.functions.data();
}

void StoreState::allocate(Record& record) {
    Instance& instance = record.instance;
    const wasm::Module& module = instance.wasm();
    for (std::uint32_t i = module.imported_tables; i < module.tables.size(); ++i)
        record.tables[i] =
            &record.own_tables.emplace_back(Table{{}, module.tables[i].size.maximum, {}, &record.own_table_elements});
    allocate_memories(record);
    for (std::uint32_t i = module.imported_tags; i < module.tags.size(); ++i)
        instance.tags.push_back(&record.own_tags.emplace_back(Tag{&module, i, instance.type_number(module.tags[i])}));
    instance.traced_elements.resize(module.elements.size());
    instance.dropped_elements.resize(module.elements.size());
    instance.dropped_data.resize(module.data.size());
}

void StoreState::add_to_heap(Record& record) {
    Instance& instance = record.instance;
    const wasm::Module& module = instance.wasm();
    heap_.add_instance(*instance.shared, record.functions, module.has_heap_types);
    for (Tag& tag : record.own_tags) tag.number = heap_.add_tag(tag);
    for (std::uint32_t i = module.imported_globals; i < module.globals.size(); ++i)
        if (module.globals[i].type.is_traced()) heap_.add_root(instance.global(i));
    for (std::uint32_t i = module.imported_tables; i < module.tables.size(); ++i)
        if (module.tables[i].type.is_traced()) heap_.add_roots(instance.table(i).storage);
    for (std::size_t i = 0; i < module.elements.size(); ++i)
        if (module.elements[i].type.is_traced()) heap_.add_roots(instance.traced_elements[i]);
}

Instance& StoreState::link(const std::shared_ptr<LoadedModule>& module) {
    if (run_ != nullptr) throw std::invalid_argument{"a store cannot instantiate during a call into it"};
    const wasm::Module& wasm = module->wasm();
    wasm.require_tables_to_fit();
    if (!records_.empty() && records_.front()->instance.wasm().is_metered() != wasm.is_metered())
        throw std::invalid_argument{"the modules of a store must all be metered, or none"};
    auto record = std::make_unique<Record>();
    Instance& instance = record->instance;
    instance.module = module;
    instance.heap = &heap_;
    instance.host_references = &host_references_;
    lay_out(*record);
    record->imports.assign(module->imports().begin(), module->imports().end());
    record->tables.resize(wasm.tables.size());
    instance.prepare_fuel_counters();
    instance.shared->countdown = module->tiers().first_countdown();
    instance.shared->imports = record->imports.data();
    instance.shared->tables = record->tables.data();

    for (const wasm::Import& import : wasm.imports) resolve(*record, import);
    allocate(*record);
    add_to_heap(*records_.emplace_back(std::move(record)));
    return instance;
}

StoreState::Visit::Visit(StoreState& store, Run& run) : store_{store}, outer_{store.run_} {
    run.reserve_stacks(outer_);
    hand_heap_to(&run);
}

StoreState::Visit::~Visit() { hand_heap_to(outer_); }

void StoreState::Visit::hand_heap_to(Run* run) noexcept {
    store_.run_ = run;
    if (run == nullptr) return;
    store_.heap_.set_bounds(run->heap_bounds());
    // If the collection stays unfinished, the run has stopped and reads no object.
    (void)store_.heap_.finish_collection(run->stop_flag());
}

void StoreState::initialise(Run& run, Instance& instance) {
    const wasm::Module& module = instance.wasm();
    if (module.initial_pages() > run.max_pages()) return run.set_trap(TrapKind::memory_limit);
    const Visit visit{*this, run};
    initialise_state(run, instance);
    if (module.start) run.call(instance, *module.start, nullptr);
}

void StoreState::call(Run& run, Instance& instance, std::uint32_t function, Slot* cells) {
    const auto& [params, results] = instance.wasm().type_of(function);
    const Visit visit{*this, run};
    if (run.stopping() || !host_references_.take(run, params, cells)) return;
    run.call(instance, function, cells);
    if (!run.stopping()) host_references_.give(results, cells);
}

void StoreState::check_arguments(const Instance& instance, std::uint32_t function, const Slot* arguments) const {
    const wasm::Module& module = instance.wasm();
    host_references_.check(instance, module.signatures[module.functions[function].type].params, arguments, "argument");
}

Value StoreState::global(const Instance& instance, std::uint32_t index) {
    const ValueType type = instance.wasm().globals[index].type.kind();
    if (const std::atomic<bool> never_stops{false}; wasm::is_traced(type)) (void)heap_.finish_collection(never_stops);
    return {type, host_references_.give(type, instance.global(index))};
}

}  // namespace oribi::core
