#include "tools/replay/verifier.hpp"

#include "tools/replay/traces.hpp"

namespace oribi::replay {

void Verifier::verify(std::span<const Block> blocks, std::span<const AppliedBlock> applied, const ReceiptLog& log) {
    AppliedBlock before;
    for (std::size_t i = 0; i < applied.size(); before = applied[i++]) {
        const AppliedBlock& block = applied[i];
        const Header& header = blocks[i].header;
        hasher_.digest(std::span{log.receipts}.first(block.receipts_end).subspan(before.receipts_end), block.features);
        if (log.detailed) {
            const auto transactions =
                std::span{log.transactions}.first(block.transactions_end).subspan(before.transactions_end);
            json_.clear();
            append_traces(json_, {header.number(), transactions, before.receipts_end, log, hasher_.action_digests()});
            traces->append(json_);
        }
        check_roots(header, block.finality);
    }
}

void Verifier::check_roots(const Header& header, const std::optional<FinalityRecord>& record) {
    if (!header.proper()) {
        expect_hash(header.number(), "action root", header.action_root, hasher_.root(Tree::legacy));
        confirmed = header.number();
    } else {
        const std::uint32_t claimed = record->claimed.value_or(0);
        const Digest root = finality.claimed_root(header, *record);
        if (root != header.action_root)
            expect_hash(header.number(), concat("finality root, which covers the actions up to block ", claimed, ","),
                        header.action_root, root);
        confirmed = std::max(confirmed, claimed);
    }
    if (record) finality.append(header, *record, hasher_.root(Tree::savanna));
}

}  // namespace oribi::replay
