// The C API for executors, stores and instances.
#include "executor/core/api/c_support.hpp"

#include <algorithm>

namespace oribi::c_api {
namespace {

RunOptions run_options(const oribi_run_options* given) {
    if (given == nullptr) return {};
    RunOptions options{given->context};
    if (given->max_pages != 0) options.max_pages = given->max_pages;
    if (given->max_call_depth != 0) options.max_call_depth = given->max_call_depth;
    if (given->deadline_ns != 0) options.deadline.emplace(std::chrono::nanoseconds{given->deadline_ns});
    if (given->fuel != 0) options.fuel = given->fuel;
    if (given->max_heap_bytes != 0) options.max_heap_bytes = given->max_heap_bytes;
    return options;
}

/// Calls `run`, and tells C how that has ended.
oribi_status report(oribi_outcome* outcome, auto run) noexcept {
    oribi_outcome ending{};
    const oribi_status status = guarded([&] {
        const Outcome ran = run();
        ending = {ORIBI_TRAP_NONE, ran.exit_code.has_value(), ran.interpreted, ran.exit_code.value_or(0), ran.fuel};
        if (!ran.trap) return;
        ending.trap = static_cast<oribi_trap_kind>(ran.trap->kind);
        fail(ORIBI_TRAPPED,
             std::string{to_string(ran.trap->kind)} + (ran.trap->detail.empty() ? "" : ": ") + ran.trap->detail);
    });
    if (outcome != nullptr) *outcome = ending;
    return status == ORIBI_OK && ending.trap != ORIBI_TRAP_NONE ? ORIBI_TRAPPED : status;
}

/// Converts the values of a call, which `run` makes.
Outcome call(const Function& function, std::span<const oribi_value> arguments, std::span<oribi_value> results,
             auto run) {
    if (results.size() != function.type().results.size())
        throw std::invalid_argument{"the wrong number of results for " + to_string(function.type())};
    // An action has three arguments, and passing them should not allocate.
    std::array<Value, 4> few{0, 0, 0, 0};
    std::vector<Value> many(arguments.size() > few.size() ? arguments.size() : 0, Value{0});
    const std::span<Value> values{many.empty() ? few.data() : many.data(), arguments.size()};
    std::ranges::transform(arguments, values.begin(), from_c);
    Outcome outcome = run(values);
    std::ranges::transform(outcome.results, results.begin(), to_c);
    return outcome;
}

}  // namespace
}  // namespace oribi::c_api

using namespace oribi;
using namespace oribi::c_api;

oribi_status oribi_executor_new(const oribi_engine* engine, oribi_executor** executor) {
    return create(executor, [&] { return Executor{*engine}; });
}

void oribi_executor_delete(oribi_executor* executor) { delete executor; }

oribi_status oribi_run(oribi_executor* executor, const oribi_function* function, const oribi_value* arguments,
                       size_t argument_count, oribi_value* results, size_t result_count,
                       const oribi_run_options* options, oribi_outcome* outcome) {
    const auto run = [&](std::span<const Value> values) {
        return executor->run(*function, values, run_options(options));
    };
    return report(outcome, [&] { return call(*function, {arguments, argument_count}, {results, result_count}, run); });
}

void oribi_executor_interrupt(oribi_executor* executor) { executor->interrupt(); }

oribi_status oribi_store_new(oribi_store** store) {
    return create(store, [] { return Store{}; });
}

void oribi_store_delete(oribi_store* store) { delete store; }

oribi_status oribi_store_publish(const oribi_store* store, const char* module_name, const oribi_instance* instance) {
    return guarded([&] { store->publish(module_name, *instance); });
}

oribi_status oribi_store_hold(const oribi_store* store, oribi_value reference) {
    return guarded([&] { store->hold(from_c(reference)); });
}

oribi_status oribi_store_release(const oribi_store* store, oribi_value reference) {
    return guarded([&] { store->release(from_c(reference)); });
}

uint64_t oribi_store_heap_bytes(const oribi_store* store) { return store->heap_bytes(); }

oribi_status oribi_instance_new(const oribi_store* store, oribi_executor* executor, const oribi_module* module,
                                const oribi_run_options* options, oribi_outcome* outcome, oribi_instance** instance) {
    *instance = nullptr;
    return report(outcome, [&] {
        Store::Instantiation made = store->instantiate(*executor, *module, run_options(options));
        if (made.instance) *instance = std::make_unique<oribi_instance>(oribi_instance{*made.instance}).release();
        return std::move(made.outcome);
    });
}

void oribi_instance_delete(oribi_instance* instance) { delete instance; }

oribi_status oribi_instance_call(const oribi_instance* instance, oribi_executor* executor,
                                 const oribi_function* function, const oribi_value* arguments, size_t argument_count,
                                 oribi_value* results, size_t result_count, const oribi_run_options* options,
                                 oribi_outcome* outcome) {
    const auto run = [&](std::span<const Value> values) {
        return instance->call(*executor, *function, values, run_options(options));
    };
    return report(outcome, [&] { return call(*function, {arguments, argument_count}, {results, result_count}, run); });
}

oribi_status oribi_instance_global(const oribi_instance* instance, const char* name, oribi_value* value) {
    return guarded([&] {
        const std::optional<Value> found = instance->global(name);
        if (!found) throw std::invalid_argument{"no global named " + std::string{name} + " is exported"};
        *value = to_c(*found);
    });
}

void* oribi_instance_memory(const oribi_instance* instance, size_t* size) {
    *size = instance->memory().size();
    return instance->memory().data();
}
