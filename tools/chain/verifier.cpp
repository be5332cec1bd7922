#include "tools/chain/verifier.hpp"

namespace oribi::chain {

Verifier::Verifier(const HeaderState& head, FinalityTree& finality, const std::vector<Observer*>& observers)
    : confirmed{head.header().proper() ? head.savanna->claimed() : head.number()},
      observers_{observers},
      finality_{finality} {}

void Verifier::verify(const ExecutedBlock& executed) {
    const Header& header = executed.block->header;
    const std::optional<FinalityRecord>& finality = executed.header->finality;
    const ReceiptLog& log = *executed.log;
    const auto receipts = std::span{log.receipts}.subspan(executed.first_receipt, executed.receipt_count);
    hasher_.digest(receipts, executed.header->features);
    const BlockTraces traces{
        .block = *executed.block,
        .entries = executed.entries,
        .transactions = std::span{log.transactions}.subspan(executed.first_trace, executed.trace_count),
        .log = log,
        .first_receipt = executed.first_receipt,
        .action_digests = hasher_.action_digests()};
    if (log.traced())
        for (Observer* const observer : observers_) observer->on_traces(traces);
    if (header.proper()) {
        check_savanna(header, *finality);
        unconfirmed_[header.number() % unconfirmed_.size()].keep(header.number(), receipts, hasher_.action_digests());
    } else {
        check_legacy(header, receipts);
    }
    const Digest action_root = finality ? hasher_.root(Tree::savanna) : Digest{};
    if (finality) finality_.append(header, *finality, action_root);
    for (Observer* const observer : observers_) observer->on_verified(traces, finality, action_root);
}

void Verifier::check_legacy(const Header& header, std::span<const ActionReceipt> receipts) try {
    BlockCheck{header.number()}.equal(Rule::action_root, header.action_root, hasher_.root(Tree::legacy));
    confirmed = header.number();
} catch (Divergence& divergence) {
    for (Observer* const observer : observers_)
        for (std::size_t i = 0; i < receipts.size(); ++i)
            observer->on_suspect(divergence, header.number(), receipts[i], hasher_.action_digests()[i]);
    throw;
}

void Verifier::check_savanna(const Header& header, const FinalityRecord& record) try {
    const std::uint32_t claimed = record.claimed.value_or(0);
    BlockCheck{header.number()}.equal(Rule::finality_root, header.action_root,
                                      finality_.claimed_root(header, record.claimed), claimed);
    confirmed = std::max(confirmed, claimed);
} catch (Divergence& divergence) {
    for (Observer* const observer : observers_)
        for (std::uint32_t block = confirmed + 1; block <= record.claimed; ++block)
            if (const Unconfirmed& kept = unconfirmed_[block % unconfirmed_.size()]; kept.block == block)
                kept.report(*observer, divergence);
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
