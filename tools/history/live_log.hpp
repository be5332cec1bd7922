#pragma once

#include "tools/history/deflate.hpp"
#include "tools/history/log_series.hpp"

namespace oribi::history {

/// A state-history log that one thread adds to while others read it. It throws `InputError` and `std::system_error`.
class LiveLog {
public:
    LiveLog(HistoryOptions options, Log log);

    [[nodiscard]] BlockRange range() const;
    /// Nothing if the block is outside the range.
    [[nodiscard]] std::optional<SeriesReader::Found> find(std::uint32_t block) const;

    /// Refuses a log that cannot go on from this block.
    void check_start(const antelope::Digest& id) const;
    /// Makes the log ready for a block's entry, by cutting off those that it would replace. False if none is wanted:
    /// the log starts later, or has a sound one of that block that it may keep.
    [[nodiscard]] bool make_way_for(const antelope::Digest& id, bool may_keep);
    void append(const antelope::Digest& id, Bytes inflated);
    /// The log must be empty. `produce` hands the entry over in pieces.
    void append_first(const antelope::Digest& id, const std::function<void(const ByteSink&)>& produce);
    /// Waits for the disk.
    void sync();

private:
    /// Lists the files again, and cuts off the entries after a block.
    void reopen(std::uint32_t last_kept);
    void finish_entry();

    HistoryOptions options_;
    Deflater deflater_{options_.compression};
    Buffer deflated_;
    std::optional<PartWriter> writer_;
    std::uint32_t inherited_ = 0;  ///< The last block whose entry is from before this process.

    mutable std::mutex mutex_;
    LogSeries series_;
    mutable std::optional<SeriesReader> reader_;  ///< It has a copy of `series_`, which may lack the latest entries.
};

}  // namespace oribi::history
