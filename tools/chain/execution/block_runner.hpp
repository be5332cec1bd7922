#pragma once

#include "tools/chain/execution/transaction_runner.hpp"

namespace oribi::chain {

/// What a local chain does to a block beyond the network's rules. A block that was built with one must be applied with
/// the same.
struct Intervention {
    bool skips_onblock = false;
    std::optional<Bounds> onblock_bounds;
    std::function<void(State&)> edit;  ///< Changes the state directly, before the block's transactions.
};

/// Does to the state what a block does, in three steps: `open`, its transactions, and `close`. They throw `Divergence`
/// and leave the work half done.
class BlockRunner {
public:
    BlockRunner(State& state, Contracts& contracts) : state_{state}, transactions_{state, contracts} {}

    /// Does all that comes before the transactions. `next` is the header state that was opened for `header`, and must
    /// outlive the block. Returns the error of `onblock`, if that failed.
    std::optional<Error> open(const HeaderState& parent, const HeaderState& next, const Header& header,
                              const Intervention& intervention, ReceiptLog& log);

    /// Applies the transactions that a block holds, which must end as their receipts say.
    void apply(Receipts receipts, Checks checks, ReceiptLog& log);
    [[nodiscard]] TransactionRunner& transactions() noexcept { return transactions_; }

    /// The schedule that the header must announce, by the transactions so far.
    [[nodiscard]] std::optional<Schedule> schedule_to_announce() const;

    /// Checks that the header states what the transactions proposed, and does what follows them.
    void close(const HeaderState& parent, const HeaderState& next, Validation validation);

private:
    void activate(const Digest& feature, std::uint32_t block);
    void open_legacy(const LegacyState& parent, const LegacyState& next);
    void follow_producers(std::span<const Producer> producers);
    void apply(const TransactionReceipt& receipt, Checks checks, ReceiptLog& log);
    void apply_deferred(const TransactionReceipt& receipt, ReceiptLog& log);

    State& state_;
    TransactionRunner transactions_;
    std::optional<Schedule> announced_;  ///< The schedule that the open block makes pending.
};

}  // namespace oribi::chain
