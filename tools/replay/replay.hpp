#pragma once

#include "tools/chain/blocks/log_folders.hpp"
#include "tools/chain/snapshot/origin.hpp"
#include "tools/chain/snapshot/version.hpp"
#include "tools/history/options.hpp"
#include "tools/history/trace_filter.hpp"

#include <oribi/antelope/digest.hpp>
#include <oribi/antelope/name.hpp>
#include <oribi/engine.hpp>

#include <atomic>
#include <map>

namespace oribi::chain {
struct ChainState;
}

namespace oribi::replay {

using chain::Origin, chain::StateHashes;

/// How far a replay is, for another thread to read.
struct Progress {
    /// What takes the whole state, and so may take long.
    enum class Task : std::uint8_t { none, loading, hashing, writing };

    std::atomic<Task> task;
    std::atomic<double> task_part;  ///< From 0 to 1.
    std::atomic<std::uint64_t> blocks_done;
    std::atomic<std::uint64_t> blocks_in_all;  ///< 0 until the state is loaded.
    std::atomic<std::uint64_t> actions;
    std::atomic<std::uint32_t> block;  ///< The latest that was verified.
};

/// What a replay must know that is a slice of a longer run. It leaves its history pending, and no checkpoint.
struct SliceOptions {
    std::uint32_t start = 0;
    history::BlockRange whole;                       ///< The blocks of all slices.
    std::optional<antelope::Digest> expected_start;  ///< The hash that the slice before it must end with.
    std::function<void(const Origin&)> on_start;
};

struct ReplayOptions {
    std::filesystem::path blocks;             ///< A block log or its directory. A snapshot may do without.
    std::optional<std::uint32_t> to;          ///< The last block to apply.
    std::optional<std::uint32_t> from;        ///< The first block to report.
    std::optional<std::uint32_t> time_after;  ///< The last block before the clock starts.
    std::filesystem::path traces;             ///< Where to write them, if anywhere. `-` is standard output.
    std::filesystem::path trials;             ///< Transactions to try on top of their blocks.
    std::filesystem::path trial_results;
    chain::Network network = chain::Network::antelope;
    chain::Validation validation = chain::Validation::signed_blocks;
    LogSink log;
    std::optional<bool> threaded;  ///< By default, whenever there is a second core.

    std::filesystem::path snapshot;  ///< What to start from, in place of genesis.
    std::filesystem::path write_snapshot;
    /// The version of the written snapshot, and of the integrity hashes.
    chain::SnapshotVersion snapshot_version = chain::SnapshotVersion::spring;
    bool hash_on_start = false;  ///< Log the integrity hash as nodeos does.
    bool hash_on_stop = false;   ///< The same, and return it.
    bool count_by_contract = false;

    std::filesystem::path checkpoints;  ///< A folder to resume from and to keep snapshots in.
    /// By default a minute, or ten times what writing one takes.
    std::optional<std::chrono::nanoseconds> checkpoint_interval;
    const std::atomic<bool>* stop = nullptr;  ///< Setting it ends the replay after a checkpoint.
    Progress* progress = nullptr;             ///< Several replays may add to one.

    history::TraceFilter trace_filter;
    history::HistoryOptions history;
    std::optional<std::uint32_t> snapshot_every;  ///< Write one at each multiple of this block, and their manifest.
    std::filesystem::path snapshots;              ///< The folder for those.
    std::filesystem::path state_folder;           ///< Keeps the state in a file there.
    chain::LogFolders log_folders;
    std::optional<SliceOptions> slice;
    /// Takes the last state, for a caller that is about to exit: freeing millions of accounts takes seconds.
    std::function<void(std::unique_ptr<chain::ChainState>)> keep_state;

    [[nodiscard]] bool traces_to_standard_output() const { return traces == "-"; }
    /// How many threads may work beside the one that executes.
    [[nodiscard]] unsigned helpers() const;
};

struct ReplayResult {
    std::uint32_t head = 0;
    antelope::Digest head_id{};
    std::uint32_t confirmed = 0;  ///< No header vouches yet for the actions of the blocks after this one.
    std::uint64_t actions = 0;    ///< Deliveries in the timed blocks.
    double seconds = 0;
    std::uint64_t interpreted_actions = 0;  ///< In the reported blocks.
    std::optional<antelope::Digest> integrity_hash;
    std::map<antelope::Name, std::uint64_t> actions_by_contract;  ///< By receiver, in the timed blocks.
    bool stopped = false;                                         ///< It was asked to, before the last block.
};

/// Applies a block log and checks each block against its header. Throws `Divergence` or `InputError`, and
/// `ResourceError` when memory runs out.
[[nodiscard]] ReplayResult replay(const Engine& engine, const ReplayOptions& options);

}  // namespace oribi::replay
