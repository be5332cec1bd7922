#pragma once

#include "support/memory_left.hpp"
#include "tools/api/transaction_tracker.hpp"
#include "tools/follower/block_tree.hpp"
#include "tools/follower/data_folder.hpp"
#include "tools/history/live_history.hpp"

#include <shared_mutex>

namespace oribi::follower {

/// A follower's controller, with the block log, the checkpoints and the history that it keeps in step. One thread
/// changes it, and others read it between blocks.
class FollowedChain final : public api::Node {
public:
    /// What the chain has done so far. Any thread may read it.
    struct Counts {
        std::atomic<std::uint32_t> head;
        std::atomic<chain::BlockSlot> head_slot;
        /// That of the best block known, when last there was nothing more to apply. In the irreversible mode it is
        /// later.
        std::atomic<chain::BlockSlot> newest_slot;
        std::atomic<std::uint32_t> irreversible;
        std::atomic<std::uint64_t> blocks;
        std::atomic<std::uint64_t> transactions;
        std::atomic<std::uint64_t> popped_blocks;
        std::atomic<std::uint64_t> relayed_transactions;
    };

    /// `goes_on` is asked between blocks.
    using GoesOn = std::function<bool()>;

    FollowedChain(const Engine& engine, const FollowOptions& options);

    /// Applies the blocks of the log that are after the state. Throws `Divergence`.
    void replay_log(const GoesOn& goes_on);
    /// Moves to the tree's best branch, or as far as `goes_on` allows. It returns a reversible block that has failed,
    /// if one has, and the tree then knows. Throws `Divergence` if a final block fails.
    [[nodiscard]] std::optional<std::pair<ConnectionId, chain::Fault>> follow(BlockTree& tree, const GoesOn& goes_on);
    void checkpoint_if_due();
    /// Goes back to the irreversible block, and saves that state. No other thread may be reading.
    void close();

    /// Keeps the chain as it is for as long as the lock lives. Throws `Error` if a block has left it half changed.
    [[nodiscard]] std::shared_lock<std::shared_mutex> lock_to_read() const;
    [[nodiscard]] std::unique_lock<std::shared_mutex> lock_to_write();

    [[nodiscard]] const chain::ChainState& chain() const noexcept { return controller_.chain(); }
    [[nodiscard]] const Counts& counts() const noexcept { return counts_; }
    /// Null if none is kept.
    [[nodiscard]] history::LiveHistory* history() noexcept { return history_ ? &*history_ : nullptr; }
    [[nodiscard]] std::uint32_t last_logged_block() const { return folder_.last_block(); }
    [[nodiscard]] bool is_at_last_block() const noexcept { return counts_.head >= options_.last_block.value_or(~0U); }

    /// Gets the message for each transaction that a client has sent and that has passed.
    std::function<void(antelope::Blob)> relay;

private:
    antelope::Blob block(std::uint32_t number) override;
    std::uint32_t earliest_block() const override { return folder_.inherited().first(); }
    api::BlockStamp irreversible() const override { return api::BlockStamp::of(controller_.committed()); }
    api::BlockStamp best_known() const override;
    const api::TransactionTracker& transactions() const override { return transactions_; }
    void submit(const chain::PackedTransaction& transaction, api::Purpose purpose, chain::ChainView& view,
                const std::function<void(const chain::Execution&)>& report) override;

    /// Runs a block that needs no undo.
    void execute(const chain::Block& block, chain::Receipts receipts, chain::SharedHeaderState header);
    [[nodiscard]] std::optional<chain::Fault> apply(const SharedBlock& block, bool is_final);
    void pop_to(std::size_t kept);
    /// Moves the applied blocks up to this one into the log.
    void commit_through(std::uint32_t block);
    void count(chain::Receipts receipts);
    void publish();

    const FollowOptions& options_;
    DataFolder folder_;
    chain::Contracts contracts_;
    chain::Controller controller_;
    chain::ReceiptLog log_;
    api::TransactionTracker transactions_;
    chain::Subscription<chain::Observer> tracking_ = controller_.watch(transactions_);
    MemoryWatch memory_;
    Counts counts_{};
    bool is_broken_ = false;
    chain::SharedHeaderState best_known_;

    mutable std::mutex branch_mutex_;
    std::deque<SharedBlock> branch_;  ///< The blocks that have been applied and are not in the log.
    std::optional<history::LiveHistory> history_;

    /// Whoever waits for `readers_` holds this, so that neither the readers nor the writer can starve the other.
    mutable std::mutex turn_;
    mutable std::shared_mutex readers_;
};

}  // namespace oribi::follower
