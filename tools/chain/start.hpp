#pragma once

#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/chain_state.hpp"

namespace oribi::chain {

[[nodiscard]] bool starts_at_genesis(const BlockLog& log);

/// The chain at block 1 of a log. Throws `InputError` if the log starts later, and `Divergence`.
[[nodiscard]] std::unique_ptr<ChainState> start_from_genesis(const BlockLog& log, Network network,
                                                             const std::filesystem::path& folder);

/// Throws `InputError` unless the log carries on from the chain that `snapshot` held.
void check_continuity(const ChainState& chain, const std::filesystem::path& snapshot, const BlockLog& log);

}  // namespace oribi::chain
