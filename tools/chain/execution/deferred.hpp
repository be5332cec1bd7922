#pragma once

// Transactions that wait in the state: those that a contract sent, and input transactions with a delay.

#include "tools/chain/execution/action_runner.hpp"

namespace oribi::chain {

/// The extension that makes the id of a deferred transaction unique.
struct DeferredOrigin {
    static constexpr std::uint16_t extension_id = 0;

    Digest transaction;
    Uint128 sender_id;
    Name sender;

    friend bool operator==(const DeferredOrigin&, const DeferredOrigin&) = default;
};

/// Stores a delayed input transaction, at the cost of its first authorizer.
RamDelta store_delayed(ActionRunner& runner, const InputTransaction& transaction, Name payer);

/// Removes the entry of a sender, with a refund that the current delivery shows. False if there is none.
bool cancel(ActionRunner& runner, const DeferredKey& key);

/// Removes an entry whose time has come, with a refund that no delivery shows.
RamDelta retire(ActionRunner& runner, const Deferred& stored);

[[nodiscard]] DeferredKey key_of_delayed(const Digest& id);

/// What REPLACE_DEFERRED does on activation.
void refund_replaced_transactions(State& state);

/// What DISABLE_DEFERRED_TRXS_STAGE_2 does on activation.
void drop_deferred_transactions(ActionRunner& runner);

}  // namespace oribi::chain
