#pragma once

#include "tools/abi/abi.hpp"
#include "tools/abi/chain_json.hpp"
#include "tools/chain/execution/receipt_log.hpp"

namespace oribi::abi {

/// What JSON can say of a delivery.
enum class TraceField : std::uint8_t {
    receiver,
    account,
    name,
    authorization,
    data,  ///< Decoded if the ABI allows, and otherwise hex.
    hex_data,
    action,   ///< An object of the five before it.
    receipt,  ///< Null unless the delivery finished.
    console,
    hex_console,
    result,  ///< The return value as `data` is written, or null if there is none.
    hex_result,
    ram_deltas,
    context_free,
    depth,
    microseconds,
    expense,
    ordinal,  ///< The delivery's number in its transaction, from 1.
    creator_ordinal,
    transaction_id,
    block,
    block_time,
};

/// A report's form is a list of these.
struct TraceMember {
    std::string_view key;
    TraceField field;
};

/// The ABI that an account has. The result need last only until the next call.
using AbiOf = std::function<const Abi&(antelope::Name)>;

/// Writes the traces of one transaction, for every report and API that shows them.
class TraceWriter {
public:
    TraceWriter(JsonWriter& out, const chain::TransactionView& transaction, const AbiOf& abi_of, Style style)
        : out_{out}, transaction_{transaction}, abi_of_{abi_of}, style_{style} {}

    /// Adds members to the object that is open. `trace` is one of the transaction's.
    void add(const chain::ActionTrace& trace, std::span<const TraceMember> form);

    /// Call it when an ABI has changed.
    void forget_decoded() noexcept { decoded_ = nullptr; }

    /// Empty unless the delivery finished.
    [[nodiscard]] Bytes result_of(const chain::ActionTrace& trace) const {
        return trace.receipt ? transaction_.receipts[*trace.receipt].return_value : Bytes{};
    }

private:
    void write(const chain::ActionTrace& trace, TraceField field);
    void write_data(const antelope::Action& action);

    JsonWriter& out_;
    const chain::TransactionView& transaction_;
    const AbiOf& abi_of_;
    Style style_;
    const antelope::Action* decoded_ =
        nullptr;  ///< The action whose data was last written, which its notifications share.
    std::string data_;
};

void write_expense(JsonWriter& out, const chain::Expense& expense);
void write_receipt(JsonWriter& out, const chain::ActionReceipt& receipt, const antelope::Digest& action_digest);

/// Writes an action as a node does, in a trace or in a transaction.
void write_action(JsonWriter& out, const antelope::Action& action, const Abi& abi);

}  // namespace oribi::abi
