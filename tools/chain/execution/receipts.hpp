#pragma once

#include "tools/chain/blocks/block.hpp"
#include "tools/chain/blocks/merkle.hpp"

#include <chrono>

namespace oribi::chain {

struct [[gnu::packed]] AuthSequence {
    Name actor;
    std::uint64_t sequence;
};

/// The record of one delivery. Hashing it is left for later, so that another thread can do it.
struct ActionReceipt {
    Name receiver{};
    Action action;
    std::uint64_t global_sequence = 0;
    std::uint64_t recv_sequence = 0;
    std::span<const AuthSequence> auth_sequence;  ///< Ascending by actor.
    VarUint code_sequence;
    VarUint abi_sequence;
    Bytes return_value;
};

struct RamDelta {
    Name account{};
    std::int64_t bytes = 0;
};

/// What a trace tells of a delivery besides its receipt.
struct ActionDetail {
    std::string console;
    std::vector<RamDelta> ram_deltas;  ///< Ascending by account.
    std::uint32_t depth = 0;           ///< Of inline actions.
    std::chrono::nanoseconds elapsed{};
};

struct TransactionTrace {
    Digest id{};
    Status status = Status::executed;
    std::size_t end = 0;  ///< Its receipts end here, and start where those of the one before it end.
    /// After a hard failure, the deliveries that had finished. A trace shows them, but no root covers them.
    std::vector<ActionReceipt> undone;
    std::vector<ActionDetail> undone_details;
};

/// What a run of transactions did. The receipts are views of the transactions and of `arena`.
struct ReceiptLog {
    bool detailed = false;  ///< Fill `details` and `transactions` too.
    Arena arena;
    std::vector<ActionReceipt> receipts;
    std::vector<ActionDetail> details;
    std::vector<TransactionTrace> transactions;
    std::uint64_t interpreted = 0;  ///< Deliveries that the interpreter ran.

    /// Forgets the receipts of a failed transaction.
    void truncate(std::size_t size) {
        receipts.resize(size);
        if (detailed) details.resize(size);
    }

    void end_transaction(const Digest& id, Status status) {
        if (detailed) transactions.push_back({id, status, receipts.size()});
    }

    /// Ends a hard failure, whose receipts start at `first`.
    void end_undone_transaction(const Digest& id, std::size_t first) {
        if (detailed) {
            const auto start = static_cast<std::ptrdiff_t>(first);
            transactions.push_back({id,
                                    Status::hard_fail,
                                    first,
                                    {receipts.begin() + start, receipts.end()},
                                    {details.begin() + start, details.end()}});
        }
        truncate(first);
    }

    void clear() noexcept {
        arena.clear();
        receipts.clear();
        details.clear();
        transactions.clear();
        interpreted = 0;
    }
};

/// Computes action digests and action roots.
class ReceiptHasher {
public:
    /// Starts on the receipts of a block. They must outlive the calls of `root`.
    void digest(std::span<const ActionReceipt> receipts, FeatureSet features);

    /// One for each receipt.
    [[nodiscard]] std::span<const Digest> action_digests() const noexcept { return digests_; }
    [[nodiscard]] Digest root(Tree tree);

private:
    Sha256Batch sha_;
    std::span<const ActionReceipt> receipts_;
    std::vector<Digest> digests_;
    std::vector<Digest> scratch_;
};

}  // namespace oribi::chain
