#include "tools/replay/execution/transaction_runner.hpp"

#include "tools/replay/execution/authorization.hpp"
#include "tools/replay/execution/deferred.hpp"

namespace oribi::replay {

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
    finish(cost);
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

void TransactionRunner::apply_deferred(const Digest& id, Status status, Cost cost, ReceiptLog& log) {
    const Deferred* found = state_.find_deferred(id);
    require(found != nullptr, ErrorCode::tx_not_found, "no such transaction is stored");
    const Deferred stored = *found;
    retire(actions_, *found);
    const Time now = actions_.block.time();
    const bool expired = stored.expires < now || state_.features.has(Feature::disable_deferred_trxs_stage_1);
    require(expired ? status == Status::expired : stored.due <= now && status < Status::delayed,
            ErrorCode::transaction_exception, "its status cannot be ", to_string(status), " at this time");
    if (expired) return log.end_transaction(id, status);

    // Its hash is not its id if it replaced another before REPLACE_DEFERRED.
    InputTransaction original{.id = sha256(stored.packed)};
    original.decode(log.arena.copy(stored.packed), log.arena);
    const bool reported = status != Status::executed && stored.sender != Name{};
    const InputTransaction input = reported ? error_report(stored, log.arena) : original;
    actions_.begin(input, stored.published, Checks::validate, log);
    if (status == Status::hard_fail) {
        visit_authorizers(original.view, false);
    } else {
        for (const Action& action : input.view.actions)
            actions_.run(action, reported ? stored.sender : action.account, false);
        visit_authorizers(input.view, false);
    }
    finish(cost);
    log.end_transaction(reported ? input.id : id, status);
}

InputTransaction TransactionRunner::error_report(const Deferred& failed, Arena& arena) const {
    const PermissionLevel sender{failed.sender, active_permission};
    return implicit({system_account, "onerror"_n, {&sender, 1}, to_bytes(failed.sender_id, failed.packed)}, arena);
}

void TransactionRunner::apply_onblock(const Header& parent, ReceiptLog& log) {
    static constexpr PermissionLevel system_active{system_account, active_permission};
    const Action action{system_account, "onblock"_n, {&system_active, 1}, log.arena.store(parent)};
    const InputTransaction input = implicit(action, log.arena);
    const std::size_t receipts = log.receipts.size();
    try {
        Session session{state_};
        actions_.begin(input, actions_.block.time(), Checks::validate, log);
        actions_.run(action, system_account, false);
        visit_authorizers(input.view, false);
        finish({.cpu = state_.parameters.config.min_transaction_cpu_usage});
        log.end_transaction(input.id, Status::executed);
        session.keep();
    } catch (const Error&) {
        log.truncate(receipts);
    }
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

void TransactionRunner::finish(Cost cost) {
    actions_.finish();
    state_.bill(payers_, cost, actions_.block.slot);
}

}  // namespace oribi::replay
