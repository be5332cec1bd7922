#include "tools/spring/contract_cache.hpp"
#include "tools/spring/executor_pool.hpp"
#include "tools/spring/imports.hpp"

#include <oribi/executor.hpp>
#include <oribi/spring/adapter.hpp>

#include <eosio/chain/apply_context.hpp>
#include <eosio/chain/code_object.hpp>
#include <eosio/chain/global_property_object.hpp>
#include <eosio/chain/transaction_context.hpp>

namespace oribi::spring {
namespace {

namespace chain = eosio::chain;

/// Stops a run when the transaction's timer expires or the node interrupts it. Either may call from a signal handler.
class TimerWatch {
public:
    TimerWatch(chain::transaction_checktime_timer& timer, Executor& executor) : timer_{timer}, executor_{executor} {
        using State = chain::platform_timer::state_t;
        timer.set_expiration_callback([](void* self) { static_cast<TimerWatch*>(self)->expire(); }, this);
        if (const State state = timer.timer_state(); state == State::timed_out || state == State::interrupted) expire();
    }
    TimerWatch(const TimerWatch&) = delete;
    TimerWatch& operator=(const TimerWatch&) = delete;
    ~TimerWatch() { timer_.set_expiration_callback(nullptr, nullptr); }

    [[nodiscard]] const std::atomic<bool>& expired() const noexcept { return expired_; }

private:
    void expire() noexcept {
        expired_ = true;
        executor_.interrupt();
    }

    chain::transaction_checktime_timer& timer_;
    Executor& executor_;
    std::atomic<bool> expired_;
};

/// The sender of a transaction does not pay for the node's own work.
class Unbilled {
public:
    explicit Unbilled(chain::transaction_context& transaction) : transaction_{transaction} {
        transaction.pause_billing_timer();
    }
    Unbilled(const Unbilled&) = delete;
    Unbilled& operator=(const Unbilled&) = delete;
    ~Unbilled() { transaction_.resume_billing_timer(); }

private:
    chain::transaction_context& transaction_;
};

ContractCache::Key key_of(const chain::digest_type& hash) { return std::to_array(hash._hash); }

[[noreturn]] void fail(const std::string& cause) {
    FC_THROW_EXCEPTION(chain::wasm_execution_error, "${cause}", ("cause", cause));
}

std::string describe(const Trap& trap) {
    // Clients and tests know a bad address by these words.
    std::string text = trap.kind == TrapKind::out_of_bounds ? "access violation: " : "";
    text += to_string(trap.kind);
    if (!trap.detail.empty()) text += ": " + trap.detail;
    if (!trap.backtrace.empty()) text += " in function " + std::to_string(trap.backtrace.front().function);
    return text;
}

}  // namespace

class Adapter::State {
public:
    explicit State(const AdapterOptions& options)
        : contracts{options.loaded_bytes}, engine_{options.engine}, waits_{options.engine.strategy == Strategy::aot} {}

    void apply(const chain::digest_type& hash, chain::apply_context& context) try {
        actions.fetch_add(1, std::memory_order_relaxed);
        std::optional<Function> function = contracts.find(key_of(hash));
        if (!function) function = load(hash, context);
        run(*function, context);
    } catch (const ModuleError& error) {
        fail(error.what());
    } catch (const ResourceError& error) {
        // Spring takes any other exception for a failed transaction, which other nodes would accept.
        elog("Oribi ran out of a resource: ${cause}", ("cause", error.what()));
        throw std::bad_alloc{};
    }

    ContractCache contracts;
    std::atomic<std::uint64_t> actions;
    std::atomic<std::uint64_t> interpreted;

private:
    Function load(const chain::digest_type& hash, chain::apply_context& context) {
        const Unbilled unbilled{context.trx_context};
        const auto& code = context.control.db().get<chain::code_object, chain::by_code_hash>(hash).code;
        // A block that is being applied is more urgent than a transaction that may never be in one.
        const Module module =
            engine_.load(std::as_bytes(std::span{code.data(), code.size()}), imports_,
                         {.rules = Rules::antelope_deployed, .priority = context.is_applying_block() ? 1 : 0});
        const std::optional<Function> function = module.function("apply");
        if (!function || function->type() != FunctionType{{ValueType::i64, ValueType::i64, ValueType::i64}, {}})
            fail("the contract exports no apply that takes three i64");
        if (waits_) module.wait();
        contracts.add(key_of(hash), *function, code.size());
        return *function;
    }

    void run(const Function& function, chain::apply_context& context) {
        ExecutorPool::Lease lease{executors_};
        Executor& executor = lease.executor();
        const TimerWatch watch{context.trx_context.transaction_timer, executor};
        RunOptions options{.context = &context, .interrupted = &watch.expired()};
        if (context.control.is_builtin_activated(chain::builtin_protocol_feature_t::configurable_wasm_limits)) {
            const chain::wasm_config& limits = context.control.get_global_properties().wasm_configuration;
            options.max_pages = limits.max_pages;
            options.max_call_depth = limits.max_call_depth;
        }
        const chain::action& action = context.get_action();
        const Outcome outcome = executor.run(
            function, {context.get_receiver().to_uint64_t(), action.account.to_uint64_t(), action.name.to_uint64_t()},
            options);
        if (outcome.interpreted) interpreted.fetch_add(1, std::memory_order_relaxed);
        if (!outcome.trap) return;
        // Spring knows which of its limits has passed, and throws the exception for that one.
        if (outcome.trap->kind == TrapKind::interrupted) context.trx_context.checktime();
        fail(describe(*outcome.trap));
    }

    Engine engine_;
    Imports imports_ = spring_imports();
    bool waits_;
    ExecutorPool executors_{engine_};
};

Adapter::Adapter(const AdapterOptions& options) : state_{std::make_shared<State>(options)} {}

void Adapter::install(chain::controller& controller) const {
    controller.get_wasm_interface().substitute_apply = [state = state_](
                                                           const chain::digest_type& hash, std::uint8_t /*vm_type*/,
                                                           std::uint8_t /*vm_version*/, chain::apply_context& context) {
        state->apply(hash, context);
        return true;
    };
}

bool Adapter::is_loaded(const fc::sha256& code_hash) const {
    return state_->contracts.find(key_of(code_hash)).has_value();
}

Counts Adapter::counts() const noexcept { return {state_->actions, state_->interpreted}; }

}  // namespace oribi::spring
