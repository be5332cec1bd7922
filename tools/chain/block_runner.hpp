#pragma once

#include "tools/chain/consensus/header_rules.hpp"
#include "tools/chain/execution/transaction_runner.hpp"

namespace oribi::chain {

/// What is left to check of a block once it has been applied.
struct AppliedBlock {
    FeatureSet features;
    std::size_t receipts_end = 0;  ///< In the log. They start where those of the block before it end.
    std::size_t transactions_end = 0;
    std::optional<FinalityRecord> finality;
    std::optional<Endorsement> endorsement;
};

/// Applies blocks to a state, one after another.
class BlockRunner {
public:
    /// `head` is the last block that `state` reflects. The two move on together.
    BlockRunner(State& state, HeaderState& head, Contracts& contracts,
                Validation validation = Validation::unsigned_blocks);

    /// Throws `Divergence`, after which the state is of no use.
    AppliedBlock apply(const Block& block, std::span<const TransactionReceipt> transactions, ReceiptLog& log);

    /// The two halves of `apply`, between which a producer fills in the roots. They also throw `Error`.
    void execute(const Header& header, std::span<const TransactionReceipt> transactions, ReceiptLog& log);
    std::optional<FinalityRecord> seal(const Block& block);

    // What a producer needs between the two.
    [[nodiscard]] TransactionRunner& transactions() noexcept { return transactions_; }
    /// Adds a transaction that a block holds. Throws `Divergence`.
    void apply(const TransactionReceipt& receipt, ReceiptLog& log);
    /// The schedule that the header must announce.
    [[nodiscard]] const std::optional<Schedule>& announced() const noexcept { return announced_; }

    /// Goes on from an earlier head, to which a `Session` takes the state back.
    void rewind(HeaderState head);

    /// Runs a transaction as the producer of the next block would, and undoes it. Throws `Error` if it is refused.
    void attempt(Bytes packed);

private:
    void check_link(const Header& header) const;
    /// `execute`, for a header that has passed `check_link`.
    void execute_linked(const Header& header, std::span<const TransactionReceipt> transactions, ReceiptLog& log);
    /// Does all that comes before a block's transactions.
    void open(HeaderState& head, const Header& next, std::span<const Digest> features, ReceiptLog& log);
    void open_legacy(LegacyState& legacy, const Header& next);
    std::optional<FinalityRecord> close(const Block& block);
    void activate(const Digest& feature, std::uint32_t block);

    /// Brings the sorted list in a header state up to date.
    void list_features(std::optional<std::vector<Digest>>& digests) const;
    void follow_producers(std::span<const Producer> producers);
    void apply_deferred(const TransactionReceipt& receipt, ReceiptLog& log);

    State& state_;
    TransactionRunner transactions_;
    HeaderState& head_;
    Validation validation_;
    Digest finality_digest_{};           ///< Of the head, under Savanna.
    std::optional<Schedule> announced_;  ///< The schedule that the open block makes pending.
};

}  // namespace oribi::chain
