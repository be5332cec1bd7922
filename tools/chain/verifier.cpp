#include "tools/chain/verifier.hpp"

namespace oribi::chain {

Verifier::Verifier(ChainState& chain, Observer& observer)
    : confirmed{chain.head.header().proper() ? chain.head.savanna->claimed() : chain.block()},
      observer_{observer},
      finality_{chain.finality} {}

void Verifier::verify(const BlockBatch& batch, std::span<const AppliedBlock> applied, const ReceiptLog& log) {
    std::size_t first_receipt = 0;
    std::size_t first_trace = 0;
    for (std::size_t i = 0; i < applied.size(); ++i) {
        const AppliedBlock& block = applied[i];
        const Header& header = batch.blocks[i].header;
        const auto receipts = std::span{log.receipts}.first(block.receipts_end).subspan(first_receipt);
        hasher_.digest(receipts, block.features);
        const BlockTraces traces{
            .block = batch.blocks[i],
            .entries = batch.transactions_of(batch.blocks[i]),
            .transactions = std::span{log.transactions}.first(block.transactions_end).subspan(first_trace),
            .log = log,
            .first_receipt = first_receipt,
            .action_digests = hasher_.action_digests()};
        if (log.traced()) observer_.on_traces(traces);
        if (header.proper()) {
            check_savanna(header, *block.finality);
            unconfirmed_[header.number() % unconfirmed_.size()].keep(header.number(), receipts,
                                                                     hasher_.action_digests());
        } else {
            check_legacy(header, receipts);
        }
        // A changed header has a wrong signature too, but the root that differs says more.
        if (block.endorsement) block.endorsement->verify(batch.blocks[i]);
        const Digest action_root = block.finality ? hasher_.root(Tree::savanna) : Digest{};
        if (block.finality) finality_.append(header, *block.finality, action_root);
        observer_.on_verified(traces, block.finality, action_root);
        first_receipt = block.receipts_end;
        first_trace = block.transactions_end;
    }
}

void Verifier::check_legacy(const Header& header, std::span<const ActionReceipt> receipts) try {
    expect_hash(header.number(), "action root", header.action_root, hasher_.root(Tree::legacy));
    confirmed = header.number();
} catch (Divergence& divergence) {
    for (std::size_t i = 0; i < receipts.size(); ++i)
        observer_.on_suspect(divergence, header.number(), receipts[i], hasher_.action_digests()[i]);
    throw;
}

void Verifier::check_savanna(const Header& header, const FinalityRecord& record) try {
    const std::uint32_t claimed = record.claimed.value_or(0);
    const Digest root = finality_.claimed_root(header, record);
    if (root != header.action_root)
        expect_hash(header.number(), concat("finality root, which covers the actions up to block ", claimed, ","),
                    header.action_root, root);
    confirmed = std::max(confirmed, claimed);
} catch (Divergence& divergence) {
    for (std::uint32_t block = confirmed + 1; block <= record.claimed; ++block)
        if (const Unconfirmed& kept = unconfirmed_[block % unconfirmed_.size()]; kept.block == block)
            kept.report(observer_, divergence);
    throw;
}

void Verifier::Unconfirmed::keep(std::uint32_t number, std::span<const ActionReceipt> all,
                                 std::span<const Digest> their_digests) {
    block = number;
    receipts.assign(all.begin(), all.end());
    digests.assign(their_digests.begin(), their_digests.end());
    auth_sequences.clear();
    for (const ActionReceipt& receipt : all)
        for (const AuthSequence& entry : receipt.auth_sequence) auth_sequences.push_back(entry);
}

void Verifier::Unconfirmed::report(Observer& observer, Divergence& divergence) const {
    std::span<const AuthSequence> rest = auth_sequences;
    for (std::size_t i = 0; i < receipts.size(); ++i) {
        ActionReceipt receipt = receipts[i];
        receipt.auth_sequence = rest.first(receipt.auth_sequence.size());
        rest = rest.subspan(receipt.auth_sequence.size());
        observer.on_suspect(divergence, block, receipt, digests[i]);
    }
}

}  // namespace oribi::chain
