#pragma once

#include "tools/history/log_series.hpp"

namespace oribi::history {

/// The blocks after `start`, up to `end`.
struct BlockRange {
    std::uint32_t start = 0;
    std::uint32_t end = 0;
};

/// The state history of a run that is cut into slices, which other processes and machines may be running.
///
/// A slice writes in a folder of its own. Once it has passed, its files move to `retained/`. When all have, they are
/// joined into the files that one long run leaves. Each step may be killed and repeated. The methods throw `InputError`
/// and `std::system_error`.
class SlicedHistory {
public:
    /// `slices` are all those of the run.
    SlicedHistory(HistoryOptions options, std::vector<BlockRange> slices);

    /// Refuses logs that the slices would not continue.
    void check(const BlockLog& blocks) const;

    /// What the replay of a slice is to write.
    [[nodiscard]] HistoryOptions options_for(BlockRange slice) const;
    void publish(BlockRange slice) const;
    /// For a slice that ended in a wrong state.
    void discard(BlockRange slice) const;
    [[nodiscard]] bool published(BlockRange slice) const;

    /// Does nothing, and returns false, until every slice is published.
    bool join() const;

private:
    [[nodiscard]] std::filesystem::path folder_of(BlockRange slice) const;
    [[nodiscard]] bool holds(BlockRange range) const;
    void join(const LogSeries& series) const;

    HistoryOptions options_;
    BlockRange whole_;
};

}  // namespace oribi::history
