#include "tools/replay/execution/transaction_runner.hpp"

namespace oribi::replay {

Status TransactionRunner::apply(const InputTransaction& input, Cost cost, Checks checks, ReceiptLog& log) {
    const Transaction& transaction = input.view;
    if (transaction.delay_sec != 0) throw std::runtime_error{"delayed transactions are not built yet"};
    require(state_.recent_transactions.add({transaction.expiration, input.id}, state_.journal), ErrorCode::tx_duplicate,
            "the transaction was applied before");
    actions_.begin(input, actions_.block.time(), checks, log);
    for (const Action& action : transaction.context_free_actions) actions_.run(action, action.account, true);
    for (const Action& action : transaction.actions) actions_.run(action, action.account, false);
    visit_authorizers(transaction, true);
    finish(cost);
    log.end_transaction(input.id, Status::executed);
    return Status::executed;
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
    if (!state_.features.has(Feature::no_duplicate_deferred_id)) {
        const PendingBlock& block = actions_.block;
        input.view.expiration = static_cast<std::uint32_t>((block.time() + one_second - 1) / one_second);
        input.view.ref_block_num = static_cast<std::uint16_t>(block.number - 1);
        input.view.ref_block_prefix = from_bytes<std::uint32_t>(Bytes{block.previous}.subspan(8));
    }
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
