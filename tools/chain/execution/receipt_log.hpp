#pragma once

#include "tools/chain/execution/receipts.hpp"

#include <chrono>

namespace oribi::chain {

/// Whether a node counts an error as the chain's own, and not as one of its libraries.
[[nodiscard]] constexpr bool is_chain_error(ErrorCode code) noexcept {
    return static_cast<std::uint32_t>(code) >= 3'000'000;
}

struct [[gnu::packed]] RamDelta {
    Name account;
    std::int64_t bytes;
};

/// What a trace keeps of an error.
struct Failure {
    /// That of `eosio_assert_code`, or `first_reserved_code` for another error of the chain, or one more than that if
    /// the contract asserted with a reserved code. A node's libraries give none.
    std::optional<std::uint64_t> code;
    Bytes message{};  ///< It is in the log's arena, and kept only from `Detail::console` on.

    [[nodiscard]] static Failure of(const Error& error);
};

/// What a delivery or a transaction has cost, where the engine counts fuel.
struct Expense {
    std::uint64_t fuel = 0;
    std::uint64_t cpu = 0;  ///< Microseconds.
    std::uint64_t net = 0;  ///< Bytes.
    std::int64_t ram = 0;   ///< Bytes, over all payers.
};

/// A delivery that was asked for, whether or not it came to run.
struct ActionTrace {
    Name receiver{};
    Action action;
    std::uint32_t creator = 0;  ///< The delivery that asked for it, counting from 1 in its transaction.
    bool context_free = false;

    std::uint32_t depth = 0;               ///< How many inline actions it is nested in.
    std::optional<std::uint32_t> receipt;  ///< Its place among those of its transaction, if it finished.
    std::optional<Failure> failure;
    std::span<const RamDelta> ram_deltas;  ///< Ascending by account.
    Bytes console;
    std::chrono::nanoseconds elapsed{};
    Expense expense;
};

/// The traces of one transaction that finished, in the order in which they did.
[[nodiscard]] std::vector<const ActionTrace*> finished(std::span<const ActionTrace> actions);

/// A place in a `ReceiptLog`.
struct LogMark {
    std::size_t receipts = 0;
    std::size_t actions = 0;
};

struct TransactionTrace {
    Digest id{};
    Transaction transaction;
    LogMark start;
    LogMark end;
    Status status = Status::executed;
    Cost billed;
    std::uint64_t net_used = 0;  ///< After a failure it is not billed.
    bool deferred = false;
    std::optional<RamDelta> ram_delta;  ///< For storing the transaction itself.
    std::optional<std::uint64_t> fuel;  ///< If the engine counts it.
    std::optional<Failure> failure;
    /// After a failure, the receipts that it had and their action digests. No root covers them.
    std::vector<ActionReceipt> undone;
    std::vector<Digest> undone_digests;
    std::unique_ptr<TransactionTrace> cause;  ///< For an `onerror` transaction, the trace of the one that failed.
};

/// What one transaction did, for whoever reports it.
struct TransactionView {
    Digest id{};
    std::uint32_t block = 0;
    BlockSlot slot = 0;
    std::span<const ActionTrace> actions;
    std::span<const ActionReceipt> receipts;
    std::span<const Digest> action_digests;  ///< One for each receipt.
};

/// How much is kept of what transactions do. Each level takes in those before it.
enum class Detail : std::uint8_t { receipts, traces, console, timing };

/// What a run of transactions did. It holds views of the transactions and of `arena`.
struct ReceiptLog {
    Detail detail = Detail::receipts;
    Arena arena;
    std::vector<ActionReceipt> receipts;
    std::vector<ActionTrace> actions;  ///< In the order in which they were asked for.
    std::vector<TransactionTrace> transactions;
    std::uint64_t interpreted = 0;  ///< Deliveries that the interpreter ran.

    [[nodiscard]] bool traced() const noexcept { return detail >= Detail::traces; }
    [[nodiscard]] LogMark mark() const noexcept { return {receipts.size(), actions.size()}; }

    /// Moves the receipts of the latest transaction, which failed, into its trace.
    void undo(TransactionTrace& trace, FeatureSet features);

    void add(TransactionTrace trace) {
        if (traced()) transactions.push_back(std::move(trace));
    }

    void clear() noexcept {
        arena.clear();
        receipts.clear();
        actions.clear();
        transactions.clear();
        interpreted = 0;
    }
};

}  // namespace oribi::chain
