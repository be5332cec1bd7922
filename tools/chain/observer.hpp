#pragma once

#include "tools/chain/consensus/header_state.hpp"
#include "tools/chain/execution/receipt_log.hpp"

namespace oribi::chain {

/// What a block did, with everything that its traces show. The views end with the call that is given them.
struct BlockTraces {
    const Block& block;
    Receipts entries;                                ///< As the block has them.
    std::span<const TransactionTrace> transactions;  ///< One for each entry, after that of `onblock` unless it failed.
    const ReceiptLog& log;
    std::size_t first_receipt;  ///< In `log`.
    std::span<const Digest> action_digests;

    [[nodiscard]] TransactionView view_of(const TransactionTrace& trace) const {
        const std::size_t count = trace.end.receipts - trace.start.receipts;
        return {trace.id,
                block.header.number(),
                block.header.slot,
                std::span{log.actions}.first(trace.end.actions).subspan(trace.start.actions),
                trace.failure ? std::span{trace.undone} : std::span{log.receipts}.subspan(trace.start.receipts, count),
                trace.failure ? std::span{trace.undone_digests}
                              : action_digests.subspan(trace.start.receipts - first_receipt, count)};
    }
};

/// Watches the blocks of a `Controller`. Each call comes on the thread that does the work, and by default does nothing.
class Observer {
public:
    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    /// A block has run with a log of traces, and its roots are about to be checked.
    virtual void on_traces(const BlockTraces& /*traces*/) {}

    /// A block has passed. Under Savanna, `action_root` is the root of the block's own actions.
    virtual void on_verified(const BlockTraces& /*traces*/, const std::optional<FinalityRecord>& /*finality*/,
                             const Digest& /*action_root*/) {}

    /// This receipt may be why `divergence` is about to be thrown.
    virtual void on_suspect(Divergence& /*divergence*/, std::uint32_t /*block*/, const ActionReceipt& /*receipt*/,
                            const Digest& /*action_digest*/) {}

    /// A block that had passed has been undone.
    virtual void on_popped(const HeaderState& /*popped*/) {}
};

}  // namespace oribi::chain
