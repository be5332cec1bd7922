#pragma once

// Work on a batch that needs no state, so that another thread can do it before the batch is executed. A wrong guess
// costs time and changes no result.

#include "tools/chain/blocks/block.hpp"
#include "tools/chain/execution/contracts.hpp"

#include <oribi/antelope/known_keys.hpp>

namespace oribi::chain {

/// Shows each action that a batch's transactions hold, with its block, and the code if it is a well-formed `setcode`.
/// Transactions under `least_size` bytes are passed over.
void for_each_action(const BlockBatch& batch, std::size_t least_size,
                     const std::function<void(const Block&, const Action&, Bytes code)>& visit);

/// Validates and loads the large contracts that a batch sets, for a chain that probably has these features and limits.
[[nodiscard]] std::vector<NewCode> load_new_code(const Engine& engine, const BlockBatch& batch, FeatureSet features,
                                                 const Limits& limits);

/// Recovers the keys that a batch's contracts are likely to ask for, in place of those of the last one.
void guess_keys(const BlockBatch& batch, antelope::KnownKeys& keys);

}  // namespace oribi::chain
