#pragma once

#include "tools/replay/execution/transaction_runner.hpp"
#include "tools/replay/state/genesis.hpp"

namespace oribi::replay {

/// What is left to check of a block once it has been applied.
struct AppliedBlock {
    FeatureSet features;
    std::size_t receipts_end = 0;  ///< In the log. They start where those of the block before it end.
    std::size_t transactions_end = 0;
};

/// Applies blocks to a state, one after another.
class BlockRunner {
public:
    /// Starts a chain. Its first block is not executed.
    BlockRunner(State& state, Contracts& contracts, const Genesis& genesis);

    /// Throws `Divergence`, after which the state is of no use.
    AppliedBlock apply(const Block& block, std::span<const TransactionReceipt> transactions, ReceiptLog& log);

    [[nodiscard]] const Digest& head_id() const noexcept { return head_id_; }
    [[nodiscard]] std::uint32_t head_number() const noexcept { return head_.number(); }

private:
    void activate_features(const Header& header);
    void apply(const TransactionReceipt& receipt, ReceiptLog& log);

    State& state_;
    TransactionRunner transactions_;
    Header head_;
    Digest head_id_;
};

}  // namespace oribi::replay
