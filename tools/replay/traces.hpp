#pragma once

#include "tools/replay/execution/receipts.hpp"

namespace oribi::replay {

/// Appends a receipt as a JSON object.
void append_receipt(std::string& json, const ActionReceipt& receipt, const Digest& action_digest);

/// The receipts of one block, with everything that its traces show.
struct BlockTraces {
    std::uint32_t block;
    std::span<const TransactionTrace> transactions;
    std::size_t first_receipt;  ///< In `log`.
    const ReceiptLog& log;
    std::span<const Digest> action_digests;
};

/// Appends one line of JSON for each transaction.
void append_traces(std::string& json, const BlockTraces& traces);

}  // namespace oribi::replay
