#pragma once

#include "tools/chain/consensus/header_state.hpp"
#include "tools/chain/execution/contracts.hpp"
#include "tools/chain/execution/meter.hpp"
#include "tools/chain/execution/receipt_log.hpp"
#include "tools/chain/execution/tariff.hpp"
#include "tools/chain/validation.hpp"

#include <set>

namespace oribi::chain {

/// The block that transactions are being applied in.
struct PendingBlock {
    std::uint32_t number = 0;
    BlockSlot slot = 0;
    Digest previous{};
    Era era = Era::legacy;
    // These two view the block's header state.
    std::span<const Producer> producers;        ///< The active ones.
    const Schedule* latest_schedule = nullptr;  ///< The pending one, or else the active one. Only before Savanna.

    [[nodiscard]] Time time() const noexcept { return time_of(slot); }

    /// Gives a transaction that no user sent its expiration and TaPoS fields.
    void stamp(Transaction& transaction, FeatureSet features) const;
};

[[nodiscard]] inline bool is_out_of_fuel(const Error& error) noexcept {
    return error.trap() != nullptr && error.trap()->kind == TrapKind::out_of_fuel;
}

/// What ends a transaction that has no bill yet.
struct Bounds {
    std::optional<std::chrono::nanoseconds> time;  ///< A wait for the compiler does not count.
    std::size_t memory = 128 << 20;
    // These two need a metered engine.
    std::uint64_t fuel = Tariff::no_limit;
    std::optional<Tariff> tariff;  ///< Bills a client's transaction for its fuel, and so limits that too.

    /// Whether an error comes from these, and so would not come again elsewhere.
    [[nodiscard]] static bool caused(const Error& error) noexcept {
        return error.code() == ErrorCode::deadline_exception ||
               error.code() == ErrorCode::resource_exhausted_exception || is_out_of_fuel(error);
    }
};

/// Runs actions with their notifications and inline actions, and is the chain that their contracts see. After a
/// failure, which throws `Error`, the caller undoes the state and the receipts.
class ActionRunner final : public Chain {
public:
    ActionRunner(State& state, Contracts& contracts);
    /// A runner of read-only transactions, which refuses each write at its host call.
    ActionRunner(const State& state, TableReader& tables, Contracts& contracts);

    /// Starts a transaction. It and `log` must live until the next one starts.
    void begin(const InputTransaction& transaction, Time published, Checks checks, ReceiptLog& log);
    /// Runs its actions. With a `receiver`, that account gets them in place of their own.
    void run(const ActionList& context_free, const ActionList& actions, std::optional<Name> receiver = {});
    /// Ends it with a check of the RAM quotas that it may have passed.
    void finish();
    /// Notes its failure in the trace of the delivery that was running, if one was.
    void trace_failure(const Failure& failure);

    /// If the bounds have a tariff, leaves the transaction only the fuel that so many microseconds buy.
    void limit_cpu(std::uint64_t cpu);
    /// What the transaction's fuel costs so far by that tariff, or 0 without one.
    [[nodiscard]] std::uint64_t cpu_used() const noexcept {
        return bounds && bounds->tariff ? bounds->tariff->cpu_for(fuel_used_) : 0;
    }
    /// The transaction's. Nothing if the engine is not metered.
    [[nodiscard]] std::optional<std::uint64_t> fuel_used() const noexcept {
        return is_metered_ ? std::optional{fuel_used_} : std::nullopt;
    }
    /// That of all transactions, kept or not. It wraps.
    [[nodiscard]] std::uint64_t fuel_ever_used() const noexcept { return fuel_ever_used_; }

    /// As `Runner::use`.
    void use(const antelope::KnownKeys* keys) noexcept { runner_.use(keys); }

    /// Charges or refunds RAM that no delivery answers for.
    void change_ram(const Account& account, std::int64_t bytes);

    /// The state, for writing. In a read-only transaction this fails with `code`.
    [[nodiscard]] State& writable(ErrorCode code) const {
        require(writable_ != nullptr, code, "the chain cannot be changed in a readonly transaction");
        return *writable_;
    }
    [[nodiscard]] State& state() const { return writable(ErrorCode::transaction_exception); }
    /// The account that the latest delivery last asked about in vain.
    [[nodiscard]] std::optional<Name> missed_account() const noexcept { return missed_account_; }
    [[nodiscard]] Contracts& contracts() const noexcept { return contracts_; }
    [[nodiscard]] Checks checks() const noexcept { return checks_; }
    /// The latest delivery. After a failure its console, if the log keeps those, has what was printed.
    [[nodiscard]] const antelope::Delivery& delivery() const noexcept { return delivery_; }

    std::uint32_t block_number() const override { return block.number; }
    Time block_time() const override { return block.time(); }
    FeatureSet features() const override { return state_.features; }
    const Parameters& parameters() const override { return state_.parameters; }
    std::span<const Producer> active_producers() const override { return block.producers; }
    Bytes packed_transaction() const override { return transaction_->packed; }
    std::optional<Bytes> context_free_data(std::uint32_t index) const override;
    Time publication_time() const override { return published_; }
    bool has_account(Name account) const override;
    std::optional<AccountInfo> account(Name account) const override;
    std::optional<Time> permission_last_used(PermissionLevel level) const override;
    bool satisfies(const Credentials& credentials, PermissionLevel level) const override;
    bool authorizes(const Credentials& credentials, const ActionList& actions) const override;
    void notify(Name recipient) override;
    void send_inline(const Action& action, bool context_free) override;
    void set_return_value(Bytes value) override;
    void send_deferred(Uint128 sender_id, Name payer, Transaction transaction, bool replace) override;
    bool cancel_deferred(Uint128 sender_id) override;
    void charge_ram(Name payer, std::int64_t bytes) override;
    void set_privileged(Name name, bool privileged) override;
    void set_resource_limits(Name account, const ResourceLimits& limits) override;
    void set_parameters(const Parameters& parameters) override;
    void preactivate(Feature feature) override;
    std::int64_t propose_producers(std::vector<Producer> producers) override;
    void propose_finalizers(std::uint64_t threshold, std::vector<Finalizer> finalizers) override;

    PendingBlock block;
    NetUsage net;                  ///< What the transaction has used. `begin` lifts its limit.
    std::optional<Bounds> bounds;  ///< Those of each transaction that begins from now on.
    MemoryBudget budget;           ///< What `bounds` leave to this one.
    std::set<Name> impersonated;   ///< A client's transaction needs no signature of these accounts.

private:
    /// Numbers the traces of a transaction from 1. It is 0 when there are none.
    using TraceNumber = std::uint32_t;

    struct Recipient {
        Name receiver;
        Name sender;
        TraceNumber trace;
    };

    struct Inline {
        Action action;
        Name sender;
        bool context_free;
        TraceNumber trace;
    };

    /// Starts the trace of a delivery that the running one asks for.
    TraceNumber schedule(const Action& action, Name receiver, bool context_free) {
        if (!log_->traced()) return 0;
        log_->actions.push_back({receiver, action, running_, context_free});
        return static_cast<TraceNumber>(log_->actions.size() - start_.actions);
    }
    /// Fills in what the running delivery did.
    ActionTrace& end_trace();

    void run(const Action& action, Recipient first, bool context_free, std::uint32_t depth);
    void run_inline_actions(std::size_t first, std::uint32_t depth);
    void deliver(const Account& receiver);
    void run_code(const antelope::Contract& contract);
    /// Fails if that is more than the transaction has left.
    void use_fuel(std::uint64_t fuel);
    [[noreturn]] void run_out_of_fuel(Trap trap) const;
    void check_ram_restrictions() const;
    void write_receipt(const Account& receiver, const Account& contract);
    std::span<const AuthSequence> advance_auth_sequences();
    [[nodiscard]] bool checks_authority() const noexcept {
        return checks_.authority && writable_ != nullptr && !delivery_.privileged;
    }
    /// Checks that the receiver's code may send the actions. `excused` counts as satisfied.
    void check_sent_actions(const ActionList& actions, Time delay, std::span<const PermissionLevel> excused) const;

    const State& state_;
    State* writable_ = nullptr;
    Contracts& contracts_;
    antelope::Runner runner_;
    bool is_metered_ = contracts_.engine().is_metered();
    std::uint64_t fuel_ever_used_ = 0;

    // The transaction.
    const InputTransaction* transaction_ = nullptr;
    Time published_ = 0;
    Checks checks_;
    ReceiptLog* log_ = nullptr;
    LogMark start_;
    Proposals proposals_;
    std::uint64_t fuel_used_ = 0;
    std::uint64_t fuel_limit_ = 0;
    std::vector<const Account*> quotas_to_check_;
    std::vector<Inline> inline_actions_;  ///< A stack: each level of depth owns a part of it.

    // The action and the delivery.
    std::vector<Recipient> recipients_;
    antelope::Delivery delivery_;
    TraceNumber running_ = 0;
    mutable std::optional<Name> missed_account_;
    Blob return_value_;
    std::string console_;
    std::vector<RamDelta> ram_deltas_;
    std::uint64_t fuel_before_ = 0;  ///< What the transaction had used when the traced delivery began.
    std::uint64_t net_before_ = 0;
};

}  // namespace oribi::chain
