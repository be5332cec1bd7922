#pragma once

#include "tools/api/signed_transaction.hpp"
#include "tools/chain/chain_state.hpp"

namespace oribi::devnode {

/// A new chain takes these blocks to activate its features: one for the boot transaction, and one for what that
/// proposed.
inline constexpr chain::BlockSlot boot_blocks = 2;

/// nodeos's own genesis, unless the chain's first block after booting is to be before that.
[[nodiscard]] chain::Genesis genesis_before(std::optional<antelope::Time> first_block);

/// The first transaction of a new chain, signed with the development key. It pre-activates every feature but the one
/// that allows this, if it `has_features`, and gives `eosio` the key, if there is one.
[[nodiscard]] api::SignedTransaction boot_transaction(const chain::ChainState& chain, chain::BlockSlot slot,
                                                      bool has_features, const std::optional<antelope::PublicKey>& key);

/// A transaction that is fresh in the block after `head`, which has this slot.
[[nodiscard]] antelope::Transaction transaction_for(const chain::HeaderState& head, chain::BlockSlot slot,
                                                    antelope::ActionList actions);

/// Whether it is a boot transaction that activates the features.
[[nodiscard]] bool is_boot_transaction(const antelope::Transaction& transaction);

}  // namespace oribi::devnode
