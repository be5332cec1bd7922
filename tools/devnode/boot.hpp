#pragma once

#include "tools/api/signed_transaction.hpp"
#include "tools/chain/chain_state.hpp"

namespace oribi::node {

/// Of a chain that starts now, under the development key.
[[nodiscard]] chain::Genesis new_genesis(chain::BlockSlot slots_ago);

/// The first transaction of such a chain. It pre-activates every feature but the one that allows this, and gives
/// `eosio` the key.
[[nodiscard]] SignedTransaction boot_transaction(const chain::ChainState& chain, const antelope::PublicKey& key);

}  // namespace oribi::node
