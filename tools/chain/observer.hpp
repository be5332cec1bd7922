#pragma once

#include "tools/chain/consensus/savanna_state.hpp"
#include "tools/chain/execution/receipt_log.hpp"

#include <oribi/module.hpp>

namespace oribi::chain {

/// What a block did, with everything that its traces show. The views end with the call that is given them.
struct BlockTraces {
    const Block& block;
    std::span<const TransactionReceipt> entries;     ///< As the block has them.
    std::span<const TransactionTrace> transactions;  ///< One for each entry, after that of `onblock` unless it failed.
    const ReceiptLog& log;
    std::size_t first_receipt;  ///< In `log`.
    std::span<const Digest> action_digests;

    [[nodiscard]] std::span<const ActionTrace> actions_of(const TransactionTrace& trace) const {
        return std::span{log.actions}.first(trace.end.actions).subspan(trace.start.actions);
    }

    /// The receipt of a delivery that finished, and its action digest.
    [[nodiscard]] std::pair<const ActionReceipt&, const Digest&> receipt_of(const TransactionTrace& trace,
                                                                            const ActionTrace& action) const {
        if (trace.failure) return {trace.undone[*action.receipt], trace.undone_digests[*action.receipt]};
        const std::size_t place = trace.start.receipts + *action.receipt;
        return {log.receipts[place], action_digests[place - first_receipt]};
    }
};

/// How a driver watches a chain. Each call comes on the thread that does the work, and by default does nothing.
class Observer {
public:
    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    /// From the `Verifier`, before it checks a block that was applied with a log of traces.
    virtual void on_traces(const BlockTraces& /*traces*/) {}

    /// From the `Verifier`, once a block has passed. Under Savanna, `action_root` is the root of the block's own
    /// actions.
    virtual void on_verified(const BlockTraces& /*traces*/, const std::optional<FinalityRecord>& /*finality*/,
                             const Digest& /*action_root*/) {}

    /// From the `Verifier`, for each receipt that may be why it is about to throw `divergence`.
    virtual void on_suspect(Divergence& /*divergence*/, std::uint32_t /*block*/, const ActionReceipt& /*receipt*/,
                            const Digest& /*action_digest*/) {}

    /// From `Contracts`, before it waits for optimised code. This may do other work meanwhile, or cancel it.
    virtual void on_waiting(const Module& /*module*/) {}
};

}  // namespace oribi::chain
