#pragma once

#include "support/folder_lock.hpp"
#include "tools/chain/observer.hpp"
#include "tools/history/deflate.hpp"
#include "tools/history/log_series.hpp"

#include <future>

namespace oribi::history {

/// Where a replay begins to report.
struct Opening {
    std::uint32_t block = 0;
    /// It resumes, so the logs must have the blocks before that one. The finality log must only under Savanna.
    bool resumed = false;
    bool savanna = false;
};

/// Writes the state-history logs of a folder. It passes over the blocks that a log has already, and never changes a
/// whole entry. One thread at a time may call it. It throws `InputError`, and `std::system_error` with a file's name.
class StateHistory {
public:
    /// Refuses logs that these blocks would not continue, before it writes to any. With no `workers` it compresses on
    /// the calling thread.
    StateHistory(HistoryOptions options, const BlockLog& blocks, const Opening& opening, unsigned workers);

    [[nodiscard]] bool writes(Log log) const noexcept { return logs_[static_cast<std::size_t>(log)].has_value(); }
    /// The next block's entry in `chain_state_history` must come from `add_whole_state`.
    [[nodiscard]] bool lacks_whole_state() const noexcept { return lacks_whole_state_; }

    /// `deltas` is empty if there are none to write.
    void add(const BlockTraces& traces, Bytes deltas, const std::optional<FinalityRecord>& finality,
             const Digest& action_root);
    void add_whole_state(const Digest& id, const std::function<void(const ByteSink&)>& produce);

    /// Hands all that was added to the system.
    void flush();
    /// The same, and waits for the disk.
    void sync();

private:
    /// Entries that are compressed together, on a thread of their own.
    struct Parcel {
        struct Entry {
            Log log;
            Digest id;
            std::size_t inflated_end;
            std::size_t deflated_end;
        };

        std::vector<Entry> entries;
        Buffer inflated;
        Buffer deflated;
        Deflater deflater;
        std::future<void> done;  ///< Last, so that it waits before the rest goes.
    };

    struct OpenLog {
        LogSeries series;
        std::uint32_t had = 0;  ///< The last block that it had at the start.
        std::optional<PartWriter> head;
    };

    [[nodiscard]] OpenLog& open_log(Log log) { return *logs_[static_cast<std::size_t>(log)]; }
    void add(Log log, const Digest& id, const auto& write);
    /// Starts on compressing the parcel that is being filled, and frees the oldest for filling.
    void dispatch();
    void write_out(Parcel& parcel);
    void split_if_due(OpenLog& log) const;

    HistoryOptions options_;
    FolderLock lock_;
    std::array<std::optional<OpenLog>, log_names.size()> logs_;
    bool lacks_whole_state_ = false;
    std::launch policy_;
    std::vector<Parcel> ring_;
    std::size_t filling_ = 0;
};

}  // namespace oribi::history
