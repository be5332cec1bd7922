#include "tools/chain/execution/deferred.hpp"

#include "tools/chain/execution/authorization.hpp"

namespace oribi::chain {
namespace {

std::int64_t billed_bytes(const Deferred& stored) { return 272 + std::ssize(stored.packed); }

/// Returns what the payer owes for it.
std::int64_t store(ActionRunner& runner, const DeferredKey& key, const Digest& id, Name payer,
                   const Transaction& transaction) {
    State& state = runner.state();
    const Time now = runner.block.time();
    const Time due = now + transaction.delay_sec * one_second;
    const Time expires = due + state.parameters.config.deferred_trx_expiration_window * one_second;
    return billed_bytes(
        state.add_deferred({id, key.first, key.second, payer, due, expires, now, serialize(transaction)}));
}

/// Puts the origin into a transaction, where the contract may have put it already.
void mark_origin(const DeferredOrigin& origin, std::vector<Extension>& extensions) {
    if (extensions.empty()) add_extension(extensions, DeferredOrigin::extension_id, to_bytes(origin));
    require(extensions.size() == 1 && extensions.front().id == DeferredOrigin::extension_id,
            ErrorCode::invalid_transaction_extension, "a deferred transaction has an unknown extension");
    require(from_bytes<DeferredOrigin>(extensions.front().data) == origin,
            ErrorCode::ill_formed_deferred_transaction_generation_context,
            "a deferred transaction states another origin than it has");
}

void check_payer(const antelope::Delivery& delivery, Name payer, FeatureSet features) {
    if (payer == delivery.receiver) return;
    const bool restricted = features.has(Feature::ram_restrictions);
    const ErrorCode code = restricted ? ErrorCode::action_validate_exception : ErrorCode::missing_auth_exception;
    require(!restricted || delivery.receiver == delivery.action.account, code, "a notification cannot make ", payer,
            " pay for a deferred transaction");
    require(delivery.action.authorized_by(payer), code, payer, " did not authorize paying for a deferred transaction");
}

}  // namespace

void ActionRunner::send_deferred(Uint128 sender_id, Name payer, Transaction transaction, bool replace) {
    const DeferredKey key{delivery_.receiver, sender_id};
    check_references(state(), transaction);
    if (state_.features.has(Feature::no_duplicate_deferred_id))
        mark_origin({transaction_->id, sender_id, key.first}, transaction.extensions);
    block.stamp(transaction, state_.features);
    // The sender pays for the receipt that will one day retire it, which holds an id.
    net.add(state_.parameters.config.base_per_transaction_net_usage + sizeof(Digest));
    if (checks_authority()) {
        check_payer(delivery_, payer, state_.features);
        check_sent_actions(transaction.actions, transaction.delay_sec * one_second, {});
    }

    Digest id = hash_of(transaction);
    if (const Deferred* old = state_.find_deferred(key)) {
        require(replace, ErrorCode::deferred_tx_duplicate, "the sender id of a deferred transaction is in use");
        if (state_.features.has(Feature::replace_deferred)) {
            cancel(*this, key);
        } else {
            // Nodes once kept the old id and forgot the refund. They note the amount, to return it later.
            id = old->id;
            state().owe_ram(old->payer, billed_bytes(*old));
            state().remove_deferred(*old);
        }
    }
    charge_ram(payer, store(*this, key, id, payer, transaction));
}

bool ActionRunner::cancel_deferred(Uint128 sender_id) { return cancel(*this, {delivery_.receiver, sender_id}); }

RamDelta store_delayed(ActionRunner& runner, const InputTransaction& transaction, Name payer) {
    Account& account = runner.state().account(payer);
    const std::int64_t bytes = store(runner, key_of_delayed(transaction.id), transaction.id, payer, transaction.view);
    runner.change_ram(account, bytes);
    return {payer, bytes};
}

bool cancel(ActionRunner& runner, const DeferredKey& key) {
    const Deferred* stored = runner.state().find_deferred(key);
    if (stored == nullptr) return false;
    runner.charge_ram(stored->payer, -billed_bytes(*stored));
    runner.state().remove_deferred(*stored);
    return true;
}

RamDelta retire(ActionRunner& runner, const Deferred& stored) {
    const RamDelta refund{stored.payer, -billed_bytes(stored)};
    runner.change_ram(runner.state().account(refund.account), refund.bytes);
    runner.state().remove_deferred(stored);
    return refund;
}

DeferredKey key_of_delayed(const Digest& id) { return {Name{}, from_bytes<Uint128>(Bytes{id}.last(sizeof(Uint128)))}; }

void refund_replaced_transactions(State& state) {
    for (const auto* entry : in_creation_order(state.ram_owed)) {
        Account& account = state.account(entry->first);
        const std::uint64_t refund = std::min(account.ram_usage, entry->second->bytes);
        if (refund != 0) state.modifying(account, AccountPart::usage);
        state.edit(account.ram_usage) -= refund;
    }
    state.edit(state.ram_owed).clear();
}

void drop_deferred_transactions(ActionRunner& runner) {
    for (const auto& stored = runner.state().deferred(); !stored.empty();) retire(runner, *stored.begin()->second);
}

}  // namespace oribi::chain
