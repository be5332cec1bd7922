#pragma once

#include "tools/chain/execution/receipts.hpp"

#include <oribi/module.hpp>

namespace oribi::chain {

/// What a block did, with everything that its traces show. The views end with the call that is given them.
struct BlockTraces {
    std::uint32_t block;
    FeatureSet features;
    std::span<const TransactionTrace> transactions;
    std::size_t first_receipt;  ///< In `log`.
    const ReceiptLog& log;
    std::span<const Digest> action_digests;
};

/// How a driver watches a chain. Each call comes on the thread that does the work, and by default does nothing.
class Observer {
public:
    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    /// From the `Verifier`, before it checks a block that was applied with a detailed log.
    virtual void on_traces(const BlockTraces& /*traces*/) {}

    /// From the `Verifier`, for each receipt that may be why it is about to throw `divergence`.
    virtual void on_suspect(Divergence& /*divergence*/, std::uint32_t /*block*/, const ActionReceipt& /*receipt*/,
                            const Digest& /*action_digest*/) {}

    /// From `Contracts`, before it waits for optimised code. This may do other work meanwhile, or cancel it.
    virtual void on_waiting(const Module& /*module*/) {}
};

}  // namespace oribi::chain
