#include "tools/chain/execution/transaction_runner.hpp"

#include "tools/chain/blocks/signing.hpp"
#include "tools/chain/execution/authorization.hpp"
#include "tools/chain/execution/deferred.hpp"

namespace oribi::chain {
namespace {

/// Signatures and context-free data may be pruned later, so they cost less.
std::uint64_t net_of(const PackedTransaction& packed, const Config& config) {
    constexpr std::uint64_t envelope = 16;
    const std::uint64_t share = config.context_free_discount_net_usage_num,
                        of = config.context_free_discount_net_usage_den;
    const std::uint64_t prunable =
        packed_size(VarUint{packed.signature_count}) + packed.signatures.size() + packed.context_free_data.size();
    return config.base_per_transaction_net_usage + envelope + packed.transaction.size() +
           (share < of ? (prunable * share + of - 1) / of : prunable);
}

Status status_of(const Transaction& transaction) {
    return transaction.delay_sec == 0 ? Status::executed : Status::delayed;
}

}  // namespace

Status TransactionRunner::apply(const InputTransaction& input, Cost cost, Checks checks, ReceiptLog& log) {
    const Transaction& transaction = input.view;
    const Status status = status_of(transaction);
    check_input(transaction, checks);
    require(state_.recent_transactions.add({transaction.expiration, input.id}, state_.journal), ErrorCode::tx_duplicate,
            "the transaction was applied before");
    if (state_.journal.observer != nullptr) {
        visit_authorizers(transaction, false);
        state_.announce_payers(payers_);
    }
    const LogMark start = log.mark();
    actions_.begin(input, actions_.block.time(), checks, log);
    const std::optional<RamDelta> stored = run_or_store(input);
    state_.bill(payers_, cost, actions_.block.slot);
    if (log.traced()) log.add({input.id, transaction, start, log.mark(), status, cost, cost.net, false, stored});
    return status;
}

std::optional<RamDelta> TransactionRunner::run_or_store(const InputTransaction& input) {
    const Transaction& transaction = input.view;
    const bool is_delayed = status_of(transaction) == Status::delayed;
    actions_.run(transaction.context_free_actions, is_delayed ? ActionList{} : transaction.actions);
    visit_authorizers(transaction, true);
    std::optional<RamDelta> stored;
    if (is_delayed) stored = store_delayed(actions_, input, payers_.empty() ? Name{} : payers_.front()->name);
    actions_.finish();
    return stored;
}

Cost TransactionRunner::produce(const TransactionReceipt& sent, const std::optional<Credentials>& credentials,
                                ReceiptLog& log) {
    require(sent.input.view.delay_sec == 0, ErrorCode::transaction_exception, "a transaction cannot be delayed");
    return run_checked(sent, credentials, state_.parameters.config.min_transaction_cpu_usage, Checks::produce, log)
        .billed;
}

Status TransactionRunner::validate(const TransactionReceipt& receipt, ReceiptLog& log) {
    const Transaction& transaction = receipt.input.view;
    const Credentials credentials{.keys = signing_keys(state_.chain_id, receipt),
                                  .delay = transaction.delay_sec * one_second};
    TransactionTrace trace = run_checked(receipt, credentials, receipt.cpu, Checks::validate, log);
    require(trace.billed.net == receipt.cost().net, ErrorCode::transaction_exception, "it uses ", trace.billed.net,
            " bytes of NET, but the block says ", receipt.cost().net);
    // A replay with fewer checks does not run context-free actions, and its traces must be the same.
    for (ActionTrace& action : std::span{log.actions}.subspan(trace.start.actions))
        if (action.context_free) action.console = {};
    if (log.traced()) log.add(std::move(trace));
    return status_of(transaction);
}

TransactionTrace TransactionRunner::run_checked(const TransactionReceipt& sent,
                                                const std::optional<Credentials>& credentials, std::uint64_t cpu,
                                                Checks checks, ReceiptLog& log) {
    const InputTransaction& input = sent.input;
    const Transaction& transaction = input.view;
    const Config& config = state_.parameters.config;
    check_input(transaction, Checks::replay);
    check_expiration_and_reference(transaction);
    check_references(state_, transaction);
    require(state_.recent_transactions.add({transaction.expiration, input.id}, state_.journal), ErrorCode::tx_duplicate,
            "duplicate transaction ", to_hex(input.id));

    const Meter meter{state_, transaction, cpu, actions_.block.slot};
    visit_authorizers(transaction, false);
    if (checks == Checks::validate) state_.announce_payers(payers_);
    const LogMark start = log.mark();
    actions_.begin(input, actions_.block.time(), checks, log);
    actions_.net = meter.allowance(payers_);
    actions_.net.add(net_of(sent.packed.value(), config));
    // A delayed transaction pays ahead for the receipt that will retire it.
    if (transaction.delay_sec != 0) actions_.net.add(config.base_per_transaction_net_usage + sizeof(Digest));
    Authorization authorization{state_};
    for (const Action& action : transaction.actions) authorization.declare(action);
    if (credentials) authorization.check_satisfied(*credentials);

    const std::optional<RamDelta> stored = run_or_store(input);
    const Cost cost = meter.settle(payers_, actions_.net);
    state_.bill(payers_, cost, actions_.block.slot);
    return {input.id, transaction, start, log.mark(), status_of(transaction), cost, cost.net, false, stored};
}

void TransactionRunner::read(const InputTransaction& input, ReceiptLog& log) {
    const Transaction& transaction = input.view;
    require(transaction.delay_sec == 0 && transaction.context_free_actions.empty(), ErrorCode::transaction_exception,
            "a read-only transaction has a delay or context-free actions");
    for (const Action& action : transaction.actions) {
        (void)state_.account(action.account, ErrorCode::transaction_exception);
        require(action.authorization.empty(), ErrorCode::transaction_exception,
                "a read-only action has authorizations");
    }
    actions_.begin(input, actions_.block.time(), Checks::produce, log);
    actions_.run({}, transaction.actions);
}

void TransactionRunner::check_expiration_and_reference(const Transaction& transaction) const {
    const Time expires = transaction.expiration * one_second, now = actions_.block.time();
    const std::uint32_t lifetime = state_.parameters.config.max_transaction_lifetime;
    require(expires >= now, ErrorCode::expired_tx_exception, "the transaction expired ", (now - expires) / 1000,
            " ms before its block");
    require(expires <= now + lifetime * one_second, ErrorCode::tx_exp_too_far_exception,
            "the transaction expires more than ", lifetime, " seconds after its block");
    const Digest& id = state_.block_ids[transaction.ref_block_num];
    require(static_cast<std::uint16_t>(Header::number_of(id)) == transaction.ref_block_num &&
                block_prefix(id) == transaction.ref_block_prefix,
            ErrorCode::invalid_ref_block_exception, "the transaction refers to a block that is not in this chain");
}

void TransactionRunner::check_input(const Transaction& transaction, Checks checks) const {
    require(transaction.delay_sec == 0 || !state_.features.has(Feature::disable_deferred_trxs_stage_1),
            ErrorCode::transaction_exception, "this chain no longer delays transactions");
    require(transaction.extensions.empty(), ErrorCode::subjective_block_production_exception,
            "an input transaction has extensions");
    if (checks == Checks::replay) return;
    check_references(state_, transaction);
    Authorization authorization{state_};
    for (const Action& action : transaction.actions) authorization.declare(action);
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

    // There are none if the bill was over the transaction's limit, and then only the block bears it.
    const std::vector<Account*> payers = payers_;
    if (stored.sender != Name{}) {
        auto failed = std::make_unique<TransactionTrace>(std::move(trace));
        trace = attempt(error_report(stored, log.arena), stored.sender, stored.published, cpu, log).trace;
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
    actions_.begin(input, published, Checks::validate, log);
    try {
        const Meter meter{state_, input.view, cpu, actions_.block.slot};
        Session session{state_};
        visit_authorizers(input.view, false);
        state_.announce_payers(payers_);
        actions_.net = meter.allowance(payers_);
        actions_.run({}, input.view.actions, receiver);
        actions_.finish();
        trace.billed = meter.settle(payers_, actions_.net);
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
    if (result.error) log.undo(trace, state_.features);
    return result;
}

InputTransaction TransactionRunner::error_report(const Deferred& failed, Arena& arena) const {
    const PermissionLevel sender{failed.sender, active_permission};
    return implicit({system_account, "onerror"_n, {&sender, 1}, to_bytes(failed.sender_id, failed.packed)}, arena);
}

void TransactionRunner::apply_onblock(const Header& parent, ReceiptLog& log) {
    static constexpr PermissionLevel system_active{system_account, active_permission};
    const Action action{system_account, "onblock"_n, {&system_active, 1}, log.arena.store(parent)};
    const InputTransaction input = implicit(action, log.arena);
    const std::uint64_t cpu = state_.parameters.config.min_transaction_cpu_usage;
    Attempt result = attempt(input, std::nullopt, actions_.block.time(), cpu, log);
    if (!result.error) log.add(std::move(result.trace));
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
            Account* payer = &state_.account(level.actor);
            if (std::ranges::find(payers_, payer) == payers_.end()) payers_.push_back(payer);
        }
    }
}

}  // namespace oribi::chain
