#pragma once

// Transactions and their traces as nodeos writes and reads them.

#include "tools/api/queries.hpp"
#include "tools/api/signed_transaction.hpp"

namespace oribi::api {

/// Adds a transaction's status and its bill.
void add_receipt_header(JsonWriter& out, const chain::TransactionReceipt& receipt);
void write_packed(JsonWriter& out, const chain::PackedTransaction& packed);
/// Writes a packed transaction with its id, and with its actions decoded.
void write_decoded(JsonWriter& out, const Query& query, const chain::TransactionReceipt& receipt);
void write_transaction(JsonWriter& out, const Query& query, const antelope::Transaction& transaction);

enum class TraceForm : std::uint8_t {
    flat,
    nested,  ///< An action's trace holds those of the actions that it caused, as `push_transaction` has it.
    costed,  ///< Flat, and with what the transaction and each action cost, if the engine counts fuel.
};

void write_trace(const Query& query, const chain::Execution& execution, TraceForm form);
/// What the delivery that failed had printed.
[[nodiscard]] std::string_view pending_console(const chain::Execution& execution);

// These two throw `std::invalid_argument` and `antelope::Error`.

/// Without a query, an action's data must be hex.
[[nodiscard]] antelope::Blob transaction_from(const Json& transaction, const Query* query);
[[nodiscard]] SignedTransaction signed_transaction_from(const Json& packed, const Query& query);

}  // namespace oribi::api
