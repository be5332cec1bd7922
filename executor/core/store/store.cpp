#include "executor/core/store/store.hpp"

#include "executor/core/run/run.hpp"
#include "executor/core/run/runtime.hpp"

namespace oribi::core {
namespace {

/// The extra cell holds the reference that follows the values of an exception or the arguments of a call.
std::size_t transfer_cells(const wasm::Module& module) { return module.widest_type() + 1; }

}  // namespace

void StoreState::pin_arguments(Record& record, std::uint32_t import) {
    const std::vector<ValueType>& params = record.instance.wasm().type_of(import).params;
    if (std::ranges::count(params, ValueType::exnref) == 0) return;
    const auto call = [](void* state, Caller& caller, Slot* cells) noexcept {
        const auto& [host, exceptions, types] = *static_cast<const PinningImport*>(state);
        exceptions.pin(types, cells);
        host.call(host.state, caller, cells);
    };
    layout::Import& row = record.imports[import];
    row = {call, &record.pinning_imports.emplace_back(PinningImport{row, exceptions_, params})};
}

void StoreState::resolve(Record& record, const wasm::Import& import) {
    if (import.kind == ExternKind::function && record.imports[import.index].call != nullptr)
        return pin_arguments(record, import.index);
    const auto published = published_.find(import.module);
    const Instance* const owner = published == published_.end() ? nullptr : published->second;
    const wasm::Export* const found = owner == nullptr ? nullptr : owner->wasm().find_export(import.name);
    if (found == nullptr) throw ModuleError{ModuleError::Stage::unlinkable, "unknown import " + full_name(import)};
    Instance& instance = record.instance;
    if (!satisfies(*owner, *found, instance, import))
        throw ModuleError{ModuleError::Stage::unlinkable, "incompatible import type for " + full_name(import)};

    switch (import.kind) {
    case ExternKind::function: record.imports[import.index] = import_of(owner->shared->functions[found->index]); break;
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

void StoreState::allocate(Record& record) {
    Instance& instance = record.instance;
    const wasm::Module& module = instance.wasm();
    for (std::uint32_t i = 0; i < module.functions.size(); ++i)
        record.functions.push_back({instance.code != nullptr ? instance.code->function(i) : nullptr, instance.shared,
                                    module.functions[i].type, i});
    instance.shared->functions = record.functions.data();

    for (std::uint32_t i = module.imported_globals; i < module.globals.size(); ++i)
        instance.global(i) = instance.evaluate(module.globals[i].initial);
    for (std::uint32_t i = module.imported_tables; i < module.tables.size(); ++i) {
        const wasm::Table& declared = module.tables[i];
        Table& table = record.own_tables.emplace_back(Table{{}, declared.size.maximum, {}, &record.own_table_elements});
        table.resize(declared.size.initial, instance.evaluate(declared.initial).low);
        record.tables[i] = &table;
    }
    allocate_memories(record);
    for (std::uint32_t i = module.imported_tags; i < module.tags.size(); ++i)
        instance.tags.push_back(&record.own_tags.emplace_back(Tag{&module, i}));
    instance.dropped_elements.resize(module.elements.size());
    instance.dropped_data.resize(module.data.size());
}

void StoreState::add_roots(const Instance& instance) {
    const wasm::Module& module = instance.wasm();
    for (std::uint32_t i = module.imported_globals; i < module.globals.size(); ++i)
        if (module.globals[i].type.kind() == ValueType::exnref) exceptions_.add_root(instance.global(i));
    for (std::uint32_t i = module.imported_tables; i < module.tables.size(); ++i)
        if (module.tables[i].type.kind() == ValueType::exnref) exceptions_.add_root(instance.table(i));
}

Instance& StoreState::link(const std::shared_ptr<LoadedModule>& module) {
    if (exceptions_.is_in_call()) throw std::invalid_argument{"a store cannot instantiate during a call into it"};
    const wasm::Module& wasm = module->wasm();
    wasm.require_tables_to_fit();
    if (!records_.empty() && records_.front()->instance.wasm().is_metered() != wasm.is_metered())
        throw std::invalid_argument{"the modules of a store must all be metered, or none"};
    auto record = std::make_unique<Record>();
    Instance& instance = record->instance;
    instance.module = module;
    instance.exceptions = &exceptions_;
    record->block.resize(layout::cell_offset(wasm.globals.size()) / sizeof(Slot) + transfer_cells(wasm));
    record->imports.assign(module->imports().begin(), module->imports().end());
    record->tables.resize(wasm.tables.size());
    instance.attach(record->block.data());
    instance.prepare_fuel_counters();
    instance.shared->countdown = module->tiers().first_countdown();
    instance.shared->imports = record->imports.data();
    instance.shared->tables = record->tables.data();
    if (!records_.empty()) {
        types_.assign(records_.front()->instance);
        types_.assign(instance);
    }

    for (const wasm::Import& import : wasm.imports) resolve(*record, import);
    instance.code = module->tiers().code();
    allocate(*record);
    records_.push_back(std::move(record));
    add_roots(instance);
    return instance;
}

void StoreState::initialise(Run& run, Instance& instance) {
    const wasm::Module& module = instance.wasm();
    if (module.initial_pages() > run.max_pages()) return run.set_trap(TrapKind::memory_limit);
    // The specification defines an active segment as an `init` of all of it, and then a drop.
    const auto apply = [&](const auto& segment, wasm::Op init, wasm::Op drop, std::uint32_t index, std::uint32_t target,
                           std::size_t count) {
        if (segment.mode == wasm::SegmentMode::passive || run.stopping()) return;
        std::array<Slot, 3> operands{instance.evaluate(segment.offset), Slot{}, Slot{count, 0}};
        if (segment.mode == wasm::SegmentMode::active) execute(run, instance, init, index, target, operands.data());
        execute(run, instance, drop, index, 0, nullptr);
    };
    for (std::uint32_t i = 0; const wasm::ElementSegment& segment : module.elements)
        apply(segment, wasm::Op::table_init, wasm::Op::elem_drop, i++, segment.table, segment.elements.size());
    for (std::uint32_t i = 0; const wasm::DataSegment& segment : module.data)
        apply(segment, wasm::Op::memory_init, wasm::Op::data_drop, i++, segment.memory, segment.bytes.size());
    if (module.start) call(run, instance, *module.start, nullptr);
}

void StoreState::call(Run& run, Instance& instance, std::uint32_t function, Slot* cells) {
    if (run.stopping()) return;
    const ExceptionHeap::Call outer = exceptions_.begin_call(run.reserve_stack());
    run.call(instance, function, cells);
    exceptions_.end_call(outer);
    if (!run.stopping()) exceptions_.pin(instance.wasm().type_of(function).results, cells);
}

bool StoreState::holds_function(std::uint64_t reference) const {
    return std::ranges::any_of(records_, [&](const std::unique_ptr<Record>& record) {
        const std::uint64_t offset = reference - reinterpret_cast<std::uintptr_t>(record->functions.data());
        return offset < std::span{record->functions}.size_bytes() && offset % sizeof(layout::FunctionRef) == 0;
    });
}

void StoreState::check_references(const Instance& instance, std::uint32_t function,
                                  std::span<const Value> arguments) const {
    const wasm::Module& module = instance.wasm();
    for (std::size_t i = 0; const wasm::Type declared : module.signatures[module.functions[function].type].params) {
        const auto reference = arguments[i++].as<std::uint64_t>();
        if (!declared.is_reference() || (reference == 0 && declared.has_default())) continue;
        wasm::Type given = declared.kind();
        if (reference != 0 && given == ValueType::exnref && exceptions_.find(reference) == nullptr)
            throw std::invalid_argument{"an exception reference does not come from the store that it is passed to"};
        if (reference != 0 && given == ValueType::funcref) {
            if (!holds_function(reference))
                throw std::invalid_argument{"a function reference does not come from the store that it is passed to"};
            const auto& target = *reinterpret_cast<const layout::FunctionRef*>(reference);
            given = Instance::of(*target.instance).in_store(wasm::Type::function(target.type));
        }
        if (reference == 0 || !given.non_null().matches(instance.in_store(declared)))
            throw std::invalid_argument{"argument " + std::to_string(i) + " is not a " + describe(declared)};
    }
}

}  // namespace oribi::core
