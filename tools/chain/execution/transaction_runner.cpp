#include "tools/chain/execution/transaction_runner.hpp"

#include "tools/chain/blocks/signing.hpp"
#include "tools/chain/execution/authorization.hpp"
#include "tools/chain/execution/deferred.hpp"

namespace oribi::chain {

std::uint64_t net_of(const PackedTransaction& packed, const Config& config) {
    constexpr std::uint64_t envelope = 16;
    const std::uint64_t share = config.context_free_discount_net_usage_num,
                        of = config.context_free_discount_net_usage_den;
    const std::uint64_t prunable =
        packed_size(VarUint{packed.signature_count}) + packed.signatures.size() + packed.context_free_data.size();
    return config.base_per_transaction_net_usage + envelope + packed.transaction.size() +
           (share < of ? (prunable * share + of - 1) / of : prunable);
}

class TransactionRunner::Budgeted {
public:
    explicit Budgeted(TransactionRunner& runner) noexcept : journal_{runner.state_.journal} {
        if (runner.actions_.bounds) journal_.budget = &runner.actions_.budget;
    }
    Budgeted(const Budgeted&) = delete;
    Budgeted& operator=(const Budgeted&) = delete;
    ~Budgeted() { journal_.budget = nullptr; }

private:
    Journal& journal_;
};

// The checks are in a node's order, so that a transaction with two faults has the same error.
Cost TransactionRunner::apply(const TransactionReceipt& receipt, Checks checks, ReceiptLog& log) {
    const InputTransaction& input = receipt.input;
    const Transaction& transaction = input.view;
    const bool is_delayed = status_of(transaction) == Status::delayed;
    const LogMark start = log.mark();
    actions_.begin(input, actions_.block.time(), checks, log);
    const Budgeted budgeted{*this};

    std::vector<PublicKey> keys;
    if (checks.signers) keys = receipt.keys != nullptr ? *receipt.keys : signing_keys(state_.chain_id, receipt);
    check_form(transaction, checks);
    if (checks.freshness) check_expiration_and_reference(transaction);
    if (checks.authority) check_references(state_, transaction);
    if (!state_.recent_transactions.add({transaction.expiration, input.id}, state_.journal))
        fail(ErrorCode::tx_duplicate, "duplicate transaction ", to_hex(input.id));
    std::optional<Meter> meter;
    if (checks.limits) meter.emplace(state_, transaction, receipt.cpu, actions_.block.slot);
    if (meter || !state_.journal.observers.empty()) {
        visit_authorizers(transaction, false);
        state_.announce_payers(payers_);
    }
    if (meter) {
        const Config& config = state_.parameters.config;
        actions_.limit_cpu(meter->cpu_limit());
        actions_.net = meter->allowance(payers_);
        actions_.net.add(net_of(receipt.packed.value(), config));
        // A delayed transaction pays ahead for the receipt that will retire it.
        if (is_delayed) actions_.net.add(config.base_per_transaction_net_usage + sizeof(Digest));
    }
    if (checks.authority) check_authority(transaction, std::move(keys), checks);

    actions_.run(transaction.context_free_actions, is_delayed ? ActionList{} : transaction.actions);
    visit_authorizers(transaction, true);
    std::optional<RamDelta> stored;
    if (is_delayed) stored = store_delayed(actions_, input, payers_.empty() ? Name{} : payers_.front()->name);
    actions_.finish();
    const Cost cost = meter ? meter->final_bill(payers_, actions_.net, actions_.cpu_used()) : receipt.cost();
    state_.bill(payers_, cost, actions_.block.slot);
    if (log.traced())
        log.add({input.id, transaction, start, log.mark(), status_of(transaction), cost, cost.net, false, stored,
                 actions_.fuel_used()});
    return cost;
}

void TransactionRunner::check_form(const Transaction& transaction, Checks checks) const {
    // A node turns away a client's delayed transaction even where a block may still hold one.
    const bool is_from_client = checks.producing && checks.limits;
    require(
        transaction.delay_sec == 0 || !(is_from_client || state_.features.has(Feature::disable_deferred_trxs_stage_1)),
        ErrorCode::transaction_exception, "transaction cannot be delayed");
    require(transaction.extensions.empty(), ErrorCode::subjective_block_production_exception,
            "an input transaction has extensions");
}

void TransactionRunner::check_authority(const Transaction& transaction, std::vector<PublicKey> keys,
                                        Checks checks) const {
    Authorization authorization{state_};
    for (const Action& action : transaction.actions) authorization.declare(action);
    if (!checks.signatures) return;
    const Credentials credentials{.keys = std::move(keys), .delay = transaction.delay_sec * one_second};
    // Some clients cannot send a transaction without signing it with some key, which is then no fault.
    if (checks.producing && authorization.excuse([&](Name actor) { return actions_.impersonated.contains(actor); }))
        (void)authorization.required_keys(credentials);
    else
        authorization.check_satisfied(credentials);
}

void TransactionRunner::check_expiration_and_reference(const Transaction& transaction) const {
    const Time expires = transaction.expiration * one_second, now = actions_.block.time();
    const std::uint32_t lifetime = state_.parameters.config.max_transaction_lifetime;
    require(expires >= now, ErrorCode::expired_tx_exception, "expired transaction: it ended ", (now - expires) / 1000,
            " ms before its block");
    require(expires <= now + lifetime * one_second, ErrorCode::tx_exp_too_far_exception,
            "the transaction expires more than ", lifetime, " seconds after its block");
    const Digest& id = state_.block_ids[transaction.ref_block_num];
    require(static_cast<std::uint16_t>(Header::number_of(id)) == transaction.ref_block_num &&
                block_prefix(id) == transaction.ref_block_prefix,
            ErrorCode::invalid_ref_block_exception, "the transaction refers to a block that is not in this chain");
}

TransactionRunner::Retirement TransactionRunner::apply_deferred(const Digest& id, std::uint64_t cpu, ReceiptLog& log) {
    const Deferred* found = state_.find_deferred(id);
    require(found != nullptr, ErrorCode::tx_not_found, "no such transaction is stored");
    const Deferred stored = *found;
    const RamDelta refund = retire(actions_, *found);
    const auto end = [&](TransactionTrace trace, Status status, std::optional<Error> cause) -> Retirement {
        const std::uint64_t net = trace.billed.net;
        trace.status = status;
        trace.billed.cpu = cpu;
        trace.ram_delta = refund;
        log.add(std::move(trace));
        return {status, net, std::move(cause)};
    };

    // Its hash is not its id if it replaced another before REPLACE_DEFERRED.
    InputTransaction original{.id = sha256(stored.packed)};
    original.decode(log.arena.copy(stored.packed), log.arena);
    const Time now = actions_.block.time();
    if (stored.expires < now || state_.features.has(Feature::disable_deferred_trxs_stage_1)) {
        return end({.id = id, .transaction = original.view, .start = log.mark(), .end = log.mark(), .deferred = true},
                   Status::expired, std::nullopt);
    }
    require(stored.due <= now, ErrorCode::transaction_exception, "it is not due yet");

    auto [trace, cause] = attempt(original, std::nullopt, stored.published, cpu, log);
    trace.id = id;
    trace.deferred = true;
    if (!cause) return end(std::move(trace), Status::executed, std::nullopt);

    if (Bounds::caused(*cause) && actions_.bounds) throw Error{*cause};

    // There are none if the bill was over the transaction's limit, and then only the block bears it.
    const std::vector<const Account*> payers = payers_;
    if (stored.sender != Name{}) {
        auto failed = std::make_unique<TransactionTrace>(std::move(trace));
        Attempt report = attempt(error_report(stored, log.arena), stored.sender, stored.published, cpu, log);
        if (report.error && Bounds::caused(*report.error) && actions_.bounds) throw Error{*report.error};
        trace = std::move(report.trace);
        trace.cause = std::move(failed);
        if (!trace.failure) return end(std::move(trace), Status::soft_fail, std::move(cause));
    }
    state_.announce_payers(payers);
    state_.bill(payers, {.cpu = cpu}, actions_.block.slot);
    return end(std::move(trace), Status::hard_fail, std::move(cause));
}

TransactionRunner::Attempt TransactionRunner::attempt(const InputTransaction& input, std::optional<Name> receiver,
                                                      Time published, std::uint64_t cpu, ReceiptLog& log) {
    Attempt result{{.id = input.id, .transaction = input.view, .start = log.mark()}};
    TransactionTrace& trace = result.trace;
    payers_.clear();
    actions_.begin(input, published, checks::validate, log);
    try {
        const Budgeted budgeted{*this};
        const Meter meter{state_, input.view, cpu, actions_.block.slot};
        Session session{state_};
        visit_authorizers(input.view, false);
        state_.announce_payers(payers_);
        actions_.net = meter.allowance(payers_);
        actions_.run({}, input.view.actions, receiver);
        actions_.finish();
        trace.billed = meter.final_bill(payers_, actions_.net);
        state_.bill(payers_, trace.billed, actions_.block.slot);
        session.keep();
    } catch (const Error& error) {
        result.error = error;
        Failure& failure = trace.failure.emplace(Failure::of(error));
        if (log.detail >= Detail::console) {
            const std::string message = concat(error.name(), ": ", error.what());
            failure.message = log.arena.copy(std::as_bytes(std::span{message}));
        }
        actions_.trace_failure(failure);
    }
    trace.end = log.mark();
    trace.net_used = actions_.net.bytes;
    trace.fuel = actions_.fuel_used();
    if (result.error) log.undo(trace, state_.features);
    return result;
}

InputTransaction TransactionRunner::error_report(const Deferred& failed, Arena& arena) const {
    const PermissionLevel sender{failed.sender, active_permission};
    return implicit({system_account, "onerror"_n, {&sender, 1}, to_bytes(failed.sender_id, failed.packed)}, arena);
}

std::optional<Error> TransactionRunner::apply_onblock(const Header& parent, ReceiptLog& log) {
    static constexpr PermissionLevel system_active{system_account, active_permission};
    const Action action{system_account, "onblock"_n, {&system_active, 1}, log.arena.store(parent)};
    const InputTransaction input = implicit(action, log.arena);
    const std::uint64_t cpu = state_.parameters.config.min_transaction_cpu_usage;
    Attempt result = attempt(input, std::nullopt, actions_.block.time(), cpu, log);
    if (!result.error) log.add(std::move(result.trace));
    return std::move(result.error);
}

InputTransaction TransactionRunner::implicit(const Action& action, Arena& arena) const {
    InputTransaction input{.view = {.actions = {arena.store(action), 1}}};
    actions_.block.stamp(input.view, state_.features);
    input.packed = arena.store(input.view);
    input.id = sha256(input.packed);
    return input;
}

void TransactionRunner::visit_authorizers(const Transaction& transaction, bool used) {
    const bool only_first = state_.features.has(Feature::only_bill_first_authorizer);
    payers_.clear();
    std::optional<PermissionLevel> previous;
    for (const Action& action : transaction.actions) {
        for (const PermissionLevel level : action.authorization) {
            if (std::exchange(previous, level) == level) continue;
            if (used) state_.edit(state_.permission(level).last_used) = actions_.block.time();
            if (only_first && !payers_.empty()) continue;
            const Account* payer = &state_.account(level.actor);
            if (std::ranges::find(payers_, payer) == payers_.end()) payers_.push_back(payer);
        }
    }
}

}  // namespace oribi::chain
