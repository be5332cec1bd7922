#pragma once

#include "support/folder_lock.hpp"
#include "tools/chain/observer.hpp"
#include "tools/history/comparison.hpp"
#include "tools/history/deflate.hpp"
#include "tools/history/pending.hpp"

#include <future>

namespace oribi::history {

/// Where a replay begins to report.
struct Opening {
    std::optional<std::uint32_t> resumed_after;  ///< The pending entries up to this block are kept.
    bool with_whole_state = false;               ///< Its first entry in `chain_state_history` opens that log.
};

/// Makes a replay's entries for the state-history logs, and checks those that the logs hold against them. It changes
/// no log: what they lack or have otherwise is pending until `HistoryFolder` publishes it. One thread at a time may
/// call it. It throws `InputError`, and `std::system_error` with a file's name.
class StateHistory {
public:
    /// With no `workers` it compresses and compares on the calling thread.
    StateHistory(const PendingHistory& pending, const chain::BlockLog& blocks, const Opening& opening,
                 unsigned workers);

    [[nodiscard]] bool writes(Log log) const noexcept { return logs_[static_cast<std::size_t>(log)].has_value(); }
    /// The next block's entry in `chain_state_history` must come from `add_whole_state`.
    [[nodiscard]] bool lacks_whole_state() const noexcept { return lacks_whole_state_; }

    /// `deltas` is empty if there are none to write.
    void add(const chain::BlockTraces& traces, Bytes deltas, const std::optional<chain::FinalityRecord>& finality,
             const antelope::Digest& action_root);
    void add_whole_state(const antelope::Digest& id, const std::function<void(const ByteSink&)>& produce);

    /// Hands all that was added to the system.
    void flush();
    /// The same, and waits for the disk.
    void sync();

private:
    /// Entries that are compressed together, on a thread of their own.
    struct Batch {
        struct Entry {
            Log log;
            antelope::Digest id;
            std::size_t inflated_end;
            std::size_t deflated_end;
            std::optional<SeriesReader::Found> same;  ///< The log's own entry, if it is as good as this one.
        };

        std::vector<Entry> entries;
        Buffer inflated;
        Buffer deflated;
        Deflater deflater;
        std::future<void> done;  ///< Last, so that it waits before the rest goes.
    };

    struct OpenLog {
        explicit OpenLog(LogSeries series) : published{std::move(series)} {}

        SeriesReader published;
        std::optional<PartWriter> file;  ///< The pending file that the next entry continues, if it is to.
        bool is_published = false;       ///< The log holds the blocks of that file.
        std::uint32_t same_in_a_row = 0;
    };

    [[nodiscard]] OpenLog& open_log(Log log) { return *logs_[static_cast<std::size_t>(log)]; }
    void add(Log log, const antelope::Digest& id, const auto& write);
    /// Starts on compressing the batch that is being filled, and frees the oldest for filling.
    void dispatch();
    void write_out(Batch& batch);
    /// The file for the entry of a block.
    [[nodiscard]] PartWriter& file_for(OpenLog& log, std::uint32_t block) const;
    static void close_file(OpenLog& log);

    HistoryOptions options_;
    std::filesystem::path folder_;
    FolderLock lock_;
    std::array<std::optional<OpenLog>, log_names.size()> logs_;
    bool lacks_whole_state_ = false;
    std::launch policy_;
    std::vector<Batch> ring_;
    std::size_t filling_ = 0;
};

}  // namespace oribi::history
