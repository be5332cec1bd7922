#pragma once

#include "support/temporary_folder.hpp"
#include "tools/api/transaction_tracker.hpp"
#include "tools/chain/open_block.hpp"
#include "tools/devnode/chain_clock.hpp"
#include "tools/devnode/chain_folder.hpp"
#include "tools/devnode/edits.hpp"
#include "tools/devnode/row_changes.hpp"
#include "tools/history/live_history.hpp"

#include <set>

namespace oribi::devnode {

/// The development chain of `push`, `table` and `serve`: a controller with a producer on top.
///
/// A transaction joins the open block, which is sealed when its half second has passed or somebody needs it. With a
/// folder, whatever has been acknowledged is on the disk. Its methods throw `std::system_error` if the disk fails, and
/// the chain is then as it was.
class DevChain {
public:
    /// Clients refer to a block a few behind the head, so a server has at least this many, and they are recent.
    static constexpr std::uint32_t lead_blocks = 8;
    static constexpr std::size_t max_marks = 10'000;

    /// Unless the use is to read, the engine must be metered. Throws as `ChainFolder` does.
    DevChain(const Engine& engine, ChainOptions options, Use use);
    ~DevChain();

    /// With the transactions of the open block.
    [[nodiscard]] const chain::ChainState& chain() const noexcept { return controller_.chain(); }
    [[nodiscard]] const chain::HeaderState& head() const noexcept { return controller_.head(); }
    [[nodiscard]] const ChainOptions& options() const noexcept { return options_; }
    [[nodiscard]] bool is_fork() const noexcept { return folder_.is_fork(); }
    [[nodiscard]] const api::TransactionTracker& transactions() const noexcept { return transactions_; }
    [[nodiscard]] chain::Controller& controller() noexcept { return controller_; }
    /// Only a server has one.
    [[nodiscard]] const BlockStore& blocks() const { return store_.value(); }

    /// The options must ask for it.
    [[nodiscard]] history::LiveHistory& history() { return history_.value(); }

    /// Makes the blocks whose time has come.
    void catch_up();
    /// Seals the open block if its time has come and it has a transaction.
    void seal_if_due();
    [[nodiscard]] chain::BlockSlot next_slot() const;

    /// Opens a block at a given slot, with direct changes to the state. None may be open.
    void open(chain::BlockSlot slot, std::vector<Edit> edits = {});
    [[nodiscard]] bool has_open_block() const noexcept { return open_ != nullptr; }
    /// Seals the open block, if there is one. If that is before its time, the clock moves on to there.
    void seal();

    /// Runs a transaction in the open block, and opens one if need be. A failure changes nothing. `rows` gets the rows
    /// that a success changed, and `on_start` is called right before each try. Throws `Error` only for bytes that are
    /// no transaction.
    chain::Execution submit(const chain::PackedTransaction& transaction, chain::OpenBlock::Keep keep,
                            std::vector<RowChange>& rows, const std::function<void()>& on_start = {});

    /// Makes a block that has these changes alone. Throws as `Edit::apply` does, and then makes none.
    void edit(std::vector<Edit> edits);
    /// Sets whether an account's declared authorizations count as signed.
    void impersonate(antelope::Name account, bool wanted);
    [[nodiscard]] const std::set<antelope::Name>& impersonated() noexcept { return controller_.actions().impersonated; }

    /// Seals the open block and saves the state in the folder, as `push` ends.
    void save();

    /// Moves the clock and the head to a later slot. Deferred transactions get their blocks on the way.
    void advance_to(chain::BlockSlot slot);
    /// Makes so many blocks, and moves the clock with them. It fails part of the way if that takes too long.
    void make_blocks(std::uint32_t count);
    [[nodiscard]] ChainClock& clock() noexcept { return clock_; }

    /// The next block will activate these. Throws `Error` unless they can be activated without pre-activation.
    void schedule_features(std::vector<antelope::Digest> features);
    [[nodiscard]] const std::vector<antelope::Digest>& scheduled_features() const noexcept { return scheduled_; }

    /// Returns a number for `revert`.
    [[nodiscard]] std::uint64_t mark();
    /// Goes back to a mark, which stays, and drops the later ones. False if there is no such mark.
    [[nodiscard]] bool revert(std::uint64_t number);

private:
    /// Time as the chain estimates it from its work, so that no clock decides which blocks are made.
    using Effort = std::chrono::microseconds;

    struct Mark {
        std::uint64_t number;
        std::uint32_t block;
        std::set<antelope::Name> impersonated;
    };

    [[nodiscard]] Effort effort();
    void set_impersonated(std::set<antelope::Name> accounts);
    void start_clock();
    void publish_history();
    void boot(chain::BlockSlot slot);
    /// Builds the open block again from what the folder has of it, if that follows the head. False if it does not.
    bool restore_open_block(const chain::BlockBatch& records);
    void start_block(chain::BlockSlot slot, chain::Bounds onblock);
    void run_deferred();
    /// The CPU to bill a stored transaction that is due. Nothing if it passes the limit on a transaction.
    [[nodiscard]] std::optional<std::uint32_t> price_deferred(const antelope::Digest& id);
    void make_block(chain::BlockSlot slot);
    /// Makes the blocks up to `slot`: the last `recent` of them, and those in which a deferred transaction falls due.
    void make_blocks_to(chain::BlockSlot slot, std::uint32_t recent, Effort patience);
    chain::Execution push(const chain::PackedTransaction& transaction, chain::Checks checks,
                          chain::OpenBlock::Keep keep, std::vector<RowChange>& rows);

    ChainOptions options_;
    Use use_;
    ChainFolder folder_;
    chain::Contracts contracts_;
    chain::Controller controller_;
    api::TransactionTracker transactions_;
    chain::Subscription<chain::Observer> tracking_ = controller_.watch(transactions_);
    std::optional<BlockStore> store_;
    std::optional<TemporaryFolder> history_folder_;
    std::optional<history::LiveHistory> history_;
    ChainClock clock_;

    std::vector<antelope::Digest> scheduled_;
    std::unique_ptr<chain::OpenBlock> open_;
    LocalChanges open_changes_;
    std::size_t stored_receipts_ = 0;  ///< How many of the open block's are on the disk.
    bool onblock_overran_ = false;     ///< It did so in the last block, and so gets little fuel in the next.
    std::set<antelope::Digest> overrunning_deferred_;  ///< These are left to expire.

    std::uint64_t blocks_opened_ = 0;

    std::vector<Mark> marks_;
    std::uint64_t marks_made_ = 0;
};

}  // namespace oribi::devnode
