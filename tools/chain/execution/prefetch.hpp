#pragma once

#include "tools/chain/blocks/block.hpp"
#include "tools/chain/state/state.hpp"

namespace oribi::chain {

/// Asks the processor for the start of some bytes.
void prefetch_bytes(Bytes bytes) noexcept;

/// Brings into the CPU's caches what these transactions will probably use. It only reads, so a wrong guess costs time
/// and changes no result. Execution waits for one miss after another, but these look-ups do not depend on each other,
/// and overlap.
void prefetch(const State& state, std::span<const TransactionReceipt> transactions);

}  // namespace oribi::chain
