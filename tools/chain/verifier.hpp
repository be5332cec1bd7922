#pragma once

#include "tools/chain/block_runner.hpp"
#include "tools/chain/chain_state.hpp"
#include "tools/chain/observer.hpp"

namespace oribi::chain {

/// Checks the signatures of applied blocks, and compares the hashes of their receipts with the headers. Of the chain it
/// touches only the finality tree, so it can run behind the replay on another thread.
class Verifier {
public:
    Verifier(ChainState& chain, Observer& observer);

    /// Throws `Divergence`.
    void verify(const BlockBatch& batch, std::span<const AppliedBlock> applied, const ReceiptLog& log);

    /// The last block whose actions some header has confirmed.
    std::uint32_t confirmed;

private:
    /// A block's receipts, kept past their batch since a Savanna header shows a difference only later.
    struct Unconfirmed {
        std::uint32_t block = 0;
        std::vector<ActionReceipt> receipts;  ///< Their views are stale, except for their sizes.
        std::vector<AuthSequence> auth_sequences;
        std::vector<Digest> digests;

        void keep(std::uint32_t number, std::span<const ActionReceipt> all, std::span<const Digest> their_digests);
        void report(Observer& observer, Divergence& divergence) const;
    };

    void check_legacy(const Header& header, std::span<const ActionReceipt> receipts);
    void check_savanna(const Header& header, const FinalityRecord& record);

    Observer& observer_;
    FinalityTree& finality_;
    ReceiptHasher hasher_;
    std::array<Unconfirmed, 8> unconfirmed_;  ///< A ring, by block number.
};

}  // namespace oribi::chain
