#pragma once

#include "tools/chain/blocks/signing.hpp"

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

}  // namespace oribi::node
