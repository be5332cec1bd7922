#pragma once

#include "tools/chain/blocks/block.hpp"

namespace oribi::node {

/// A transaction as a client sends it.
struct SignedTransaction {
    /// Views it, and what is inflated in `arena`. Throws `Error`.
    [[nodiscard]] chain::TransactionReceipt decode(chain::BlockDecoder& decoder, chain::Arena& arena) const;

    std::vector<antelope::Signature> signatures;
    std::uint8_t compression = 0;
    antelope::Blob context_free_data;
    antelope::Blob transaction;
};

[[nodiscard]] antelope::Digest signing_digest(const antelope::Digest& chain_id, const chain::InputTransaction& input);

/// Sorted. Throws `Error` if a signature is damaged or a key signs twice.
[[nodiscard]] std::vector<antelope::PublicKey> signing_keys(std::span<const antelope::Signature> signatures,
                                                            const antelope::Digest& digest);

}  // namespace oribi::node
