#pragma once

#include "tools/chain/consensus/finality_tree.hpp"
#include "tools/chain/observer.hpp"

namespace oribi::chain {

/// A block whose transactions have run, and whose roots are still to be checked.
struct ExecutedBlock {
    const Block* block = nullptr;
    Receipts entries;
    SharedHeaderState header;
    const ReceiptLog* log = nullptr;
    // The block's part of that log.
    std::size_t first_receipt = 0;
    std::size_t receipt_count = 0;
    std::size_t first_trace = 0;
    std::size_t trace_count = 0;
};

/// Compares the hashes of a block's receipts with the headers. Of the chain it touches only the finality tree, so it
/// can run behind the transactions on another thread.
class Verifier {
public:
    Verifier(const HeaderState& head, FinalityTree& finality, const std::vector<Observer*>& observers);

    /// Throws `Divergence`.
    void verify(const ExecutedBlock& executed);

    /// The last block whose actions some header has confirmed.
    std::uint32_t confirmed;

private:
    /// A block's receipts, kept past their log since a Savanna header shows a difference only later.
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

    const std::vector<Observer*>& observers_;
    FinalityTree& finality_;
    ReceiptHasher hasher_;
    std::array<Unconfirmed, 8> unconfirmed_;  ///< A ring, by block number.
};

}  // namespace oribi::chain
