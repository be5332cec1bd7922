#pragma once

#include "tools/chain/blocks/block_log.hpp"
#include "tools/chain/blocks/log_writer.hpp"
#include "tools/chain/snapshot/checkpoints.hpp"
#include "tools/follower/options.hpp"

namespace oribi::follower {

/// A follower's folder: a block log of the irreversible blocks, and checkpoints of the state. A checkpoint counts only
/// once its block is in the log, so whatever a crash leaves is a chain to go on from. It throws `InputError` and
/// `std::system_error`.
class DataFolder {
public:
    /// Takes the folder for this process, and finds the state to start from.
    explicit DataFolder(const FollowOptions& options);

    /// The latest state that the log goes on from. This can be called once.
    [[nodiscard]] std::unique_ptr<chain::ChainState> take_first_state() { return std::move(first_); }
    /// The blocks that were there at the start.
    [[nodiscard]] const chain::BlockLog& inherited() const { return inherited_.value(); }
    [[nodiscard]] std::uint32_t last_block() const { return writer_->last(); }

    /// The serialised block, or nothing. Any thread may call it.
    [[nodiscard]] antelope::Blob find(std::uint32_t block) const;
    void append(Bytes block) { writer_->append(block); }

    /// Whether a checkpoint should be started. Until the last one is known to be irreversible, none should.
    [[nodiscard]] bool wants_checkpoint();
    /// The state may be that of a reversible block.
    void start_checkpoint(const chain::ChainState& chain);
    /// That block has been popped.
    void forget_checkpoints_from(std::uint32_t block);
    /// Ends with a checkpoint of an irreversible state.
    void close(const chain::ChainState& chain);

private:
    using Clock = std::chrono::steady_clock;

    void refuse_other_nodes() const;
    void open_log();
    void cut_unsynced_damage();
    [[nodiscard]] std::unique_ptr<chain::ChainState> from_checkpoint();
    [[nodiscard]] std::unique_ptr<chain::ChainState> from_the_start();
    void check_options() const;
    /// Waits until the log is on the disk, and records how far that is.
    void sync();
    void plan_checkpoint(Clock::duration cost);

    const FollowOptions& options_;
    std::filesystem::path log_file_;
    FolderLock lock_;
    std::optional<chain::Genesis> genesis_;
    std::optional<chain::BlockLog> inherited_;
    std::optional<chain::Checkpoints> checkpoints_;
    std::unique_ptr<chain::ChainState> first_;
    std::optional<chain::BlockLogWriter> writer_;
    std::uint32_t checkpoint_block_ = 0;
    Clock::time_point checkpoint_start_;
    Clock::time_point next_checkpoint_;
};

}  // namespace oribi::follower
