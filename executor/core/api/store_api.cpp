// The public handles of a store and its instances.
#include <oribi/store.hpp>
#include "executor/core/api/executor_state.hpp"
#include "executor/core/store/store.hpp"

namespace oribi {

using core::Access;

Store::Store() : state_{std::make_shared<core::StoreState>()} {}

Store::Instantiation Store::instantiate(Executor& executor, const Module& module, const RunOptions& options) const {
    if (Access::module(module)->wasm().traits().fresh_instance_per_run)
        throw std::invalid_argument{"an Antelope module gets a fresh instance for every run, and cannot be in a store"};
    const std::shared_ptr<core::StoreState> store = state_;
    core::LoadedModule& loaded = *Access::module(module);
    core::Instance* instance = nullptr;
    Instantiation made;
    made.outcome = Access::state(executor)->with_run(loaded.wasm(), options, [&](core::Run& run) {
        if (!run.await_code(loaded)) return run.finish({}, nullptr, loaded.tiers().code() == nullptr);
        instance = &store->link(Access::module(module));
        store->initialise(run, *instance);
        return run.finish({}, nullptr, instance->code == nullptr);
    });
    if (made.outcome.ok() && !made.outcome.exit_code) made.instance = Access::make<Instance>(store, instance);
    return made;
}

void Store::publish(std::string_view module_name, const Instance& instance) const {
    if (Access::store(instance) != state_) throw std::invalid_argument{"the instance belongs to another store"};
    state_->publish(module_name, *Access::instance(instance));
}

void Store::hold(const Value& reference) const { state_->host_references().hold(reference); }

void Store::release(const Value& reference) const { state_->host_references().release(reference); }

std::uint64_t Store::heap_bytes() const noexcept { return state_->heap().used_bytes(); }

Module Instance::module() const { return Access::make<Module>(instance_->module); }

std::optional<Value> Instance::global(std::string_view name) const {
    const wasm::Export* const entry = instance_->wasm().find_export(name);
    if (entry == nullptr || entry->kind != ExternKind::global) return std::nullopt;
    return store_->global(*instance_, entry->index);
}

std::span<std::byte> Instance::memory() const noexcept {
    return {instance_->host_memory->base, instance_->host_memory->size};
}

Outcome Instance::call(Executor& executor, const Function& function, std::span<const Value> arguments,
                       const RunOptions& options) const {
    if (Access::module(function) != instance_->module)
        throw std::invalid_argument{"the function belongs to another module than the instance"};
    // A host function may drop this handle.
    const std::shared_ptr<core::StoreState> store = store_;
    core::Instance& instance = *instance_;
    const FunctionType& type = function.type();
    core::Arguments cells{type, arguments};
    store->check_arguments(instance, Access::index(function), cells.cells());
    return Access::state(executor)->with_run(instance.wasm(), options, [&](core::Run& run) {
        store->call(run, instance, Access::index(function), cells.cells());
        return run.finish(type.results, cells.cells(), instance.code == nullptr);
    });
}

}  // namespace oribi
