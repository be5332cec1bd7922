#include "tools/spring/imports.hpp"
#include "tools/spring/runtime.hpp"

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

Runtime::CodeHash key_of(const chain::digest_type& hash) { return std::to_array(hash._hash); }

[[noreturn]] void fail(const std::string& cause) {
    FC_THROW_EXCEPTION(chain::wasm_execution_error, "${cause}", ("cause", cause));
}

}  // namespace

class Adapter::State : public Runtime {
public:
    explicit State(const AdapterOptions& options) : Runtime{options, spring_imports()} {}

    void apply(const chain::digest_type& hash, chain::apply_context& context) try {
        std::optional<Function> function = find(key_of(hash));
        // While billing is paused so is the timer. Between the turns, the block's deadline and an interruption still
        // end the transaction, and the next one that calls the contract goes on from there.
        for (; !function; context.trx_context.checktime()) function = load_unbilled(hash, context);
        deliver(*function, context);
    } catch (const ModuleError& error) {
        fail(error.what());
    } catch (const ResourceError& error) {
        // Spring takes any other exception for a failed transaction, which other nodes would accept.
        elog("Oribi ran out of a resource: ${cause}", ("cause", error.what()));
        throw std::bad_alloc{};
    }

private:
    std::optional<Function> load_unbilled(const chain::digest_type& hash, chain::apply_context& context) {
        constexpr std::chrono::milliseconds turn{2};
        const Unbilled unbilled{context.trx_context};
        const auto& code = context.control.db().get<chain::code_object, chain::by_code_hash>(hash).code;
        return load(key_of(hash), std::as_bytes(std::span{code.data(), code.size()}), context.is_applying_block(),
                    turn);
    }

    void deliver(const Function& function, chain::apply_context& context) {
        ExecutorPool::Lease leased = lease();
        Executor& executor = leased.executor();
        const TimerWatch watch{context.trx_context.transaction_timer, executor};
        RunOptions options{.context = &context, .interrupted = &watch.expired()};
        if (context.control.is_builtin_activated(chain::builtin_protocol_feature_t::configurable_wasm_limits)) {
            const chain::wasm_config& limits = context.control.get_global_properties().wasm_configuration;
            options.max_pages = limits.max_pages;
            options.max_call_depth = limits.max_call_depth;
        }
        const chain::action& action = context.get_action();
        const std::optional<Trap> trap = run(
            executor, function,
            {context.get_receiver().to_uint64_t(), action.account.to_uint64_t(), action.name.to_uint64_t()}, options);
        if (!trap) return;
        // Spring knows which of its limits has passed, and throws the exception for that one.
        if (trap->kind == TrapKind::interrupted) context.trx_context.checktime();
        fail(describe(*trap));
    }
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

bool Adapter::is_loaded(const fc::sha256& code_hash) const { return state_->find(key_of(code_hash)).has_value(); }

Counts Adapter::counts() const noexcept { return state_->counts(); }

}  // namespace oribi::spring
