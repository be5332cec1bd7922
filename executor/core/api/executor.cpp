#include "executor/core/api/executor_state.hpp"
#include "executor/core/run/signals.hpp"
#include "executor/core/store/store.hpp"

namespace oribi {
namespace core {
namespace {

/// A guest that can make the host nest without end would otherwise use up the address space.
constexpr std::size_t max_nesting = 256;

}  // namespace

Arguments::Arguments(const FunctionType& type, std::span<const Value> values) {
    if (!std::ranges::equal(type.params, values, {}, {}, &Value::type)) [[unlikely]] {
        FunctionType given{{}, type.results};
        for (const Value& value : values) given.params.push_back(value.type());
        throw std::invalid_argument{"a function of type " + to_string(type) + " was called as " + to_string(given)};
    }
    if (const std::size_t count = std::max(values.size(), type.results.size()); count > few_.size())
        many_.resize(count);
    std::ranges::transform(values, cells(), &Value::bits);
}

ExecutorState::Nesting::Nesting(ExecutorState& executor) : executor_{executor} {
    if (executor.nesting_ == executor.levels_.size()) [[unlikely]] {
        if (executor.nesting_ == max_nesting)
            throw ResourceError{"runs are nested more than " + std::to_string(max_nesting) + " deep"};
        executor.levels_.push_back(std::make_unique<Level>());
    }
    ++executor.nesting_;
}

ExecutorState::ExecutorState(std::shared_ptr<EngineState> engine)
    : engine_{std::move(engine)}, alarm_{engine_->watchdog()} {
    install_signal_handlers();
}

void ExecutorState::run_action(Run& run, const std::shared_ptr<LoadedModule>& module, const Code* code,
                               std::uint32_t function, Slot* cells) {
    const wasm::Module& wasm = module->wasm();
    if (module->initial_state().pages > run.max_pages()) return run.set_trap(TrapKind::memory_limit);
    if (const auto failure = module->initial_state().failure)
        return run.set_trap(*failure, {}, "a segment does not fit");

    // The self-check runs all contracts in one memory, because that is where a faulty reset is most likely to show.
    const bool self_check = engine_->options().self_check;
    ActionInstance& pooled = level().actions.choose(*module, self_check ? 1 : ActionInstancePool::usual_capacity);
    Instance& instance = pooled.fresh_instance(module, code);
    if (self_check && !pooled.memory().is_as_new())
        throw std::logic_error{"self-check: bytes of an earlier action survived the reset"};

    run.reserve_stack_for_contract(instance.bytes_per_call(), wasm.type_of(function).params.size());
    if (wasm.start) run.call(instance, *wasm.start, nullptr);
    run.call(instance, function, cells);
    run.abandoned() ? pooled.memory().undo_all() : pooled.memory().undo_marked();
}

Outcome ExecutorState::run(const std::shared_ptr<LoadedModule>& module, std::uint32_t function,
                           std::span<const Value> values, const RunOptions& options) {
    // A host function may drop the caller's handle, so from then on only the instance keeps the module alive.
    const FunctionType& type = module->wasm().type_of(function);
    Arguments arguments{type, values};
    if (module->wasm().traits().fresh_instance_per_run) {
        const bool huge = options.max_pages > layout::max_native_action_pages;
        if (huge) module->validate();
        return with_run(module->wasm(), options, [&](Run& run) {
            const bool may_start = huge || run.await_code(*module);
            const Code* const code = huge ? nullptr : module->tiers().code();
            if (may_start) run_action(run, module, code, function, arguments.cells());
            return run.finish(type.results, arguments.cells(), code == nullptr);
        });
    }

    StoreState store;
    return with_run(module->wasm(), options, [&](Run& run) {
        if (!run.await_code(*module)) return run.finish({}, nullptr, module->tiers().code() == nullptr);
        Instance& instance = store.link(module);
        store.check_arguments(instance, function, arguments.cells());
        store.initialise(run, instance);
        store.call(run, instance, function, arguments.cells());
        return run.finish(type.results, arguments.cells(), instance.code == nullptr);
    });
}

}  // namespace core

Executor::Executor(const Engine& engine) : state_{std::make_unique<core::ExecutorState>(core::Access::state(engine))} {}
Executor::Executor(Executor&& other) noexcept = default;
Executor& Executor::operator=(Executor&& other) noexcept = default;
Executor::~Executor() = default;

Outcome Executor::run(const Function& function, std::span<const Value> arguments, const RunOptions& options) {
    return state_->run(core::Access::module(function), core::Access::index(function), arguments, options);
}

void Executor::interrupt() noexcept { state_->interrupt(); }

}  // namespace oribi
