#pragma once

#include "support/folder_lock.hpp"
#include "tools/chain/blocks/block_log.hpp"
#include "tools/devnode/block_store.hpp"
#include "tools/devnode/options.hpp"
#include "tools/devnode/state_file.hpp"

#include <set>

namespace oribi::devnode {

/// Finds out which development chain the options and a folder mean, and keeps others from writing to that folder.
///
/// A folder may have `state.bin`, which `push` leaves, and a block log, which `serve` starts and both add to. The chain
/// is that state, or else the snapshot or the genesis that the log began with, and then the log's later blocks. It
/// throws `InputError`, `std::invalid_argument` and `std::system_error`.
class ChainFolder {
public:
    ChainFolder(const ChainOptions& options, Use use);

    /// The chain before the blocks of `log`. This can be called once.
    [[nodiscard]] std::unique_ptr<chain::ChainState> take_first_state() { return std::move(first_); }
    /// The blocks that the chain had, or null.
    [[nodiscard]] const chain::BlockLog* log() const noexcept { return log_ ? &*log_ : nullptr; }
    [[nodiscard]] bool is_fork() const noexcept { return fork_.has_value(); }
    /// Whether the chain starts from a genesis, and so may need booting.
    [[nodiscard]] const std::optional<chain::Genesis>& genesis() const noexcept { return genesis_; }
    /// What the chain was started with, where the folder says so, and otherwise what the options ask for.
    [[nodiscard]] const ChainOptions& settings() const noexcept { return settings_; }
    /// Refuses options that would have no effect on the chain as it now is.
    void check_options(const chain::State& state) const;

    /// Opens the log for writing, or starts one after the head. `next_slot` is that of the next block.
    [[nodiscard]] BlockStore open_store(const chain::ChainState& chain, chain::BlockSlot next_slot);
    void save_state(const chain::ChainState& chain) const;

    /// The accounts that were impersonated one by one. Without a folder these two do nothing.
    [[nodiscard]] std::set<antelope::Name> read_impersonated() const;
    void write_impersonated(const std::set<antelope::Name>& accounts) const;

    /// Whether a folder holds a chain.
    [[nodiscard]] static bool has_chain(const std::filesystem::path& folder);

private:
    void lock(Use use);
    /// Refuses the log unless a development chain wrote it.
    void read_record();
    void choose_first_state(std::optional<SavedChain> saved);
    void set_aside_torn_end() const;
    [[nodiscard]] chain::BlockLogWriter start_log(const std::filesystem::path& file,
                                                  const chain::ChainState& chain) const;

    const ChainOptions& options_;
    ChainOptions settings_;
    std::optional<FolderLock> turn_;
    std::optional<FolderLock> log_lock_;
    std::optional<chain::BlockLog> log_;
    std::unique_ptr<chain::ChainState> first_;
    std::optional<chain::Genesis> genesis_;
    std::optional<ForkPoint> fork_;
    bool is_new_ = false;
    bool has_record_ = false;
    bool has_outdated_state_ = false;
};

}  // namespace oribi::devnode
