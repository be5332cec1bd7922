#include "tools/chain/execution/transaction_runner.hpp"

#include "tools/chain/execution/authorization.hpp"
#include "tools/chain/execution/deferred.hpp"

namespace oribi::chain {

Status TransactionRunner::apply(const InputTransaction& input, Cost cost, Checks checks, ReceiptLog& log) {
    const Transaction& transaction = input.view;
    const Status status = transaction.delay_sec == 0 ? Status::executed : Status::delayed;
    check_input(transaction, checks);
    require(state_.recent_transactions.add({transaction.expiration, input.id}, state_.journal), ErrorCode::tx_duplicate,
            "the transaction was applied before");
    actions_.begin(input, actions_.block.time(), checks, log);
    for (const Action& action : transaction.context_free_actions) actions_.run(action, action.account, true);
    if (status == Status::executed)
        for (const Action& action : transaction.actions) actions_.run(action, action.account, false);
    visit_authorizers(transaction, true);
    if (status == Status::delayed) store_delayed(actions_, input, payers_.empty() ? Name{} : payers_.front()->name);
    actions_.finish();
    state_.bill(payers_, cost, actions_.block.slot);
    log.end_transaction(input.id, status);
    return status;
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
    retire(actions_, *found);
    const Time now = actions_.block.time();
    if (stored.expires < now || state_.features.has(Feature::disable_deferred_trxs_stage_1)) {
        log.end_transaction(id, Status::expired);
        return {Status::expired};
    }
    require(stored.due <= now, ErrorCode::transaction_exception, "it is not due yet");

    // Its hash is not its id if it replaced another before REPLACE_DEFERRED.
    InputTransaction original{.id = sha256(stored.packed)};
    original.decode(log.arena.copy(stored.packed), log.arena);
    const std::size_t first = log.receipts.size();
    Attempt last = attempt(original, std::nullopt, stored.published, cpu, log);
    if (!last.error) {
        log.end_transaction(id, Status::executed);
        return {Status::executed, last.net};
    }

    // There are none if the bill was over the transaction's limit, and then only the block bears it.
    const std::vector<Account*> payers = payers_;
    Digest traced_id = id;
    std::optional<Error> cause = std::move(last.error);
    if (stored.sender != Name{}) {
        log.truncate(first);
        const InputTransaction report = error_report(stored, log.arena);
        traced_id = report.id;
        last = attempt(report, stored.sender, stored.published, cpu, log);
        if (!last.error) {
            log.end_transaction(traced_id, Status::soft_fail);
            return {Status::soft_fail, last.net, std::move(cause)};
        }
    }
    state_.bill(payers, {.cpu = cpu}, actions_.block.slot);
    log.end_undone_transaction(traced_id, first);
    return {Status::hard_fail, 0, std::move(cause)};
}

TransactionRunner::Attempt TransactionRunner::attempt(const InputTransaction& input, std::optional<Name> receiver,
                                                      Time published, std::uint64_t cpu, ReceiptLog& log) try {
    payers_.clear();
    const Meter meter{state_, input.view, cpu, actions_.block.slot};
    Session session{state_};
    visit_authorizers(input.view, false);
    actions_.begin(input, published, Checks::validate, log);
    actions_.net = meter.allowance(payers_);
    for (const Action& action : input.view.actions) actions_.run(action, receiver.value_or(action.account), false);
    actions_.finish();
    const Cost cost = meter.settle(payers_, actions_.net);
    state_.bill(payers_, cost, actions_.block.slot);
    session.keep();
    return {cost.net};
} catch (const Error& error) {
    return {.error = error};
}

InputTransaction TransactionRunner::error_report(const Deferred& failed, Arena& arena) const {
    const PermissionLevel sender{failed.sender, active_permission};
    return implicit({system_account, "onerror"_n, {&sender, 1}, to_bytes(failed.sender_id, failed.packed)}, arena);
}

void TransactionRunner::apply_onblock(const Header& parent, ReceiptLog& log) {
    static constexpr PermissionLevel system_active{system_account, active_permission};
    const Action action{system_account, "onblock"_n, {&system_active, 1}, log.arena.store(parent)};
    const InputTransaction input = implicit(action, log.arena);
    const std::size_t first = log.receipts.size();
    if (attempt(input, std::nullopt, actions_.block.time(), state_.parameters.config.min_transaction_cpu_usage, log)
            .error)
        log.truncate(first);
    else
        log.end_transaction(input.id, Status::executed);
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
