#pragma once

#include "tools/chain/blocks/block.hpp"
#include "tools/chain/blocks/merkle.hpp"

namespace oribi::chain {

struct [[gnu::packed]] AuthSequence {
    Name actor;
    std::uint64_t sequence;
};

/// The record of one delivery. Hashing it is left for later, so that another thread can do it.
struct ActionReceipt {
    Name receiver{};
    Action action;
    std::uint64_t global_sequence = 0;
    std::uint64_t recv_sequence = 0;
    std::span<const AuthSequence> auth_sequence;  ///< Ascending by actor.
    VarUint code_sequence;
    VarUint abi_sequence;
    Bytes return_value;
};

/// Computes action digests and action roots.
class ReceiptHasher {
public:
    /// Starts on the receipts of a block. They must outlive the calls of `root`.
    void digest(std::span<const ActionReceipt> receipts, FeatureSet features);

    /// One for each receipt.
    [[nodiscard]] std::span<const Digest> action_digests() const noexcept { return digests_; }
    [[nodiscard]] Digest root(Tree tree);

private:
    Sha256Batch sha_;
    std::span<const ActionReceipt> receipts_;
    std::vector<Digest> digests_;
    std::vector<Digest> scratch_;
};

}  // namespace oribi::chain
