#pragma once

#include "tools/replay/execution/receipts.hpp"

#include <filesystem>

namespace oribi::replay {

/// Appends a receipt as a JSON object.
void append_receipt(std::string& json, const ActionReceipt& receipt, const Digest& action_digest);

/// Appends a line of JSON with a receipt, its block and its action's name.
void append_receipt_line(std::string& json, std::uint32_t block, const ActionReceipt& receipt, const Digest& digest);

/// How many bytes at the start of a file of traces are the whole lines of blocks up to `last`.
[[nodiscard]] std::uint64_t traces_size_up_to(const std::filesystem::path& file, std::uint32_t last);

/// The receipts of one block, with everything that its traces show.
struct BlockTraces {
    std::uint32_t block;
    FeatureSet features;
    std::span<const TransactionTrace> transactions;
    std::size_t first_receipt;  ///< In `log`.
    const ReceiptLog& log;
    std::span<const Digest> action_digests;
};

/// Appends one line of JSON for each transaction.
void append_traces(std::string& json, const BlockTraces& traces);

}  // namespace oribi::replay
