#include "executor/core/store.hpp"

#include "executor/core/run.hpp"
#include "executor/core/runtime.hpp"

namespace oribi::core {
namespace {

bool satisfies(std::uint32_t size, std::optional<std::uint32_t> maximum, const wasm::Size& wanted) {
    return size >= wanted.initial && (!wanted.maximum || (maximum && *maximum <= *wanted.maximum));
}

}  // namespace

void StoreState::resolve(Record& record, const wasm::Import& import) const {
    if (import.kind == ExternKind::function && record.imports[import.index].call != nullptr) return;
    const auto published = published_.find(import.module);
    const Instance* const owner = published == published_.end() ? nullptr : published->second;
    const wasm::Export* const found = owner == nullptr ? nullptr : owner->wasm().find_export(import.name);
    if (found == nullptr) throw ModuleError{ModuleError::Stage::unlinkable, "unknown import " + full_name(import)};
    const auto require = [&](bool compatible) {
        if (!compatible)
            throw ModuleError{ModuleError::Stage::unlinkable, "incompatible import type for " + full_name(import)};
    };
    require(found->kind == import.kind);

    const wasm::Module& module = record.instance.wasm();
    switch (import.kind) {
    case ExternKind::function:
        require(owner->wasm().type_of(found->index) == module.type_of(import.index));
        record.imports[import.index] = import_of(owner->shared->functions[found->index]);
        break;
    case ExternKind::table: {
        Table& table = owner->table(found->index);
        const wasm::Table& wanted = module.tables[import.index];
        require(table.type == wanted.type && satisfies(table.size, table.maximum, wanted.size));
        record.tables[import.index] = &table;
        break;
    }
    case ExternKind::memory:
        require(satisfies(owner->memory->pages(), owner->max_pages, *module.memory));
        record.instance.set_memory(owner->memory, owner->max_pages);
        break;
    case ExternKind::global: {
        const wasm::Global &global = owner->wasm().globals[found->index], &wanted = module.globals[import.index];
        require(global.type == wanted.type && global.is_mutable == wanted.is_mutable);
        record.instance.shared->globals()[import.index].set(&owner->global(found->index));
        break;
    }
    }
}

void StoreState::allocate(Record& record) {
    Instance& instance = record.instance;
    const wasm::Module& module = instance.wasm();
    for (std::uint32_t i = 0; i < module.functions.size(); ++i)
        record.functions.push_back({instance.code != nullptr ? instance.code->function(i) : nullptr, instance.shared,
                                    module.functions[i].type, i});
    instance.shared->functions = record.functions.data();

    for (std::uint32_t i = module.imported_tables; i < module.tables.size(); ++i) {
        const auto& [type, size] = module.tables[i];
        Table& table = record.own_tables.emplace_back(Table{{}, type, size.maximum, {}});
        table.resize(size.initial, 0);
        record.tables[i] = &table;
    }
    if (module.memory && instance.memory == nullptr) {
        record.own_memory.emplace().resize(module.memory->initial);
        instance.set_memory(&*record.own_memory, module.memory->maximum);
    }
    for (std::uint32_t i = module.imported_globals; i < module.globals.size(); ++i)
        instance.global(i) = instance.evaluate(module.globals[i].initial);
    instance.dropped_elements.resize(module.elements.size());
    instance.dropped_data.resize(module.data.size());
}

Instance& StoreState::link(const std::shared_ptr<LoadedModule>& module) {
    // The stack of that call was sized for the instances that there were.
    if (calls_in_progress_ != 0) throw std::invalid_argument{"a store cannot instantiate during a call into it"};
    const wasm::Module& wasm = module->wasm();
    auto record = std::make_unique<Record>();
    Instance& instance = record->instance;
    instance.module = module;
    record->block.resize(sizeof(layout::Instance) / sizeof(Slot) + wasm.globals.size());
    record->imports.assign(module->imports().begin(), module->imports().end());
    record->tables.resize(wasm.tables.size());
    instance.attach(record->block.data());
    instance.shared->fuel = module->tiers().first_fuel();
    instance.shared->imports = record->imports.data();
    instance.shared->tables = record->tables.data();
    for (const FunctionType& type : wasm.types)
        record->results.resize(std::max(record->results.size(), type.results.size()));
    instance.shared->results = record->results.data();

    for (const wasm::Import& import : wasm.imports) resolve(*record, import);
    instance.code = module->tiers().code();
    allocate(*record);
    bytes_per_call_ = std::max(bytes_per_call_, instance.bytes_per_call() + crossing_bytes);
    return records_.emplace_back(std::move(record))->instance;
}

void StoreState::initialise(Run& run, Instance& instance) {
    const wasm::Module& module = instance.wasm();
    if (module.memory && module.memory->initial > run.max_pages()) return run.set_trap(TrapKind::memory_limit);
    // The specification defines an active segment as an `init` of all of it, and then a drop.
    const auto apply = [&](const auto& segment, wasm::Op init, wasm::Op drop, std::uint32_t index, std::uint32_t table,
                           std::size_t count) {
        if (segment.mode == wasm::SegmentMode::passive || run.stopping()) return;
        std::array<Slot, 3> operands{instance.evaluate(segment.offset), Slot{}, Slot{count, 0}};
        if (segment.mode == wasm::SegmentMode::active) execute(run, instance, init, index, table, operands.data());
        execute(run, instance, drop, index, 0, nullptr);
    };
    for (std::uint32_t i = 0; const wasm::ElementSegment& segment : module.elements)
        apply(segment, wasm::Op::table_init, wasm::Op::elem_drop, i++, segment.table, segment.elements.size());
    for (std::uint32_t i = 0; const wasm::DataSegment& segment : module.data)
        apply(segment, wasm::Op::memory_init, wasm::Op::data_drop, i++, 0, segment.bytes.size());
    if (module.start) call(run, instance, *module.start, nullptr);
}

void StoreState::call(Run& run, Instance& instance, std::uint32_t function, Slot* slots) {
    struct InProgress {
        std::size_t& count;
        ~InProgress() { --count; }
    } const in_progress{++calls_in_progress_};
    run.call(instance, function, slots, bytes_per_call_);
}

void StoreState::check_references(std::span<const Value> values) const {
    for (const Value& value : values) {
        if (value.type() != ValueType::funcref || value.bits().low == 0) continue;
        const auto holds_it = [&](const std::unique_ptr<Record>& record) {
            const std::uint64_t offset = value.bits().low - reinterpret_cast<std::uintptr_t>(record->functions.data());
            return offset < std::span{record->functions}.size_bytes() && offset % sizeof(layout::FunctionRef) == 0;
        };
        if (std::ranges::none_of(records_, holds_it))
            throw std::invalid_argument{"a function reference does not come from the store that it is passed to"};
    }
}

}  // namespace oribi::core
