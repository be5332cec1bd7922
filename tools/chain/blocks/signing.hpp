#pragma once

// The signatures of transactions and of blocks. These functions throw `Error`.

#include "tools/chain/blocks/block.hpp"

namespace oribi::chain {

[[nodiscard]] Digest signing_digest(const Digest& chain_id, const InputTransaction& input);

/// Sorted. It fails if a signature is damaged or a key signs twice.
[[nodiscard]] std::vector<PublicKey> signing_keys(std::span<const Signature> signatures, const Digest& digest);
/// Those of a transaction in a block.
[[nodiscard]] std::vector<PublicKey> signing_keys(const Digest& chain_id, const TransactionReceipt& receipt);

/// Recovers the keys of a batch's transactions, so that the thread that executes them need not. It throws nothing.
void recover_keys(const Digest& chain_id, std::span<BlockBatch* const> batches, unsigned threads);

/// A node takes a K1 signature only if each of its two numbers has exactly 32 bytes in DER.
[[nodiscard]] bool is_canonical(const Signature& signature) noexcept;
void require_canonical(std::span<const Signature> signatures);

}  // namespace oribi::chain
