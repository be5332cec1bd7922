#pragma once

#include "tools/history/history_folder.hpp"
#include "tools/replay/replay.hpp"
#include "tools/replay/slice_verdict.hpp"

namespace oribi::replay {

/// The state history of a manifest's slices, which other processes may be running too. What a slice has written carries
/// its result as a note, so whoever ends last can judge it. Its methods throw `InputError` and `std::system_error`.
class SliceHistory {
public:
    /// Refuses slices with a gap or an overlap, and logs that they could not be published to. `blocks` may be null.
    SliceHistory(const ReplayOptions& options, std::span<const Slice> slices, const chain::BlockLog* blocks);

    /// Whether what the slice wrote is still there.
    [[nodiscard]] bool has(const Slice& slice, const SliceResult& result) const;
    /// After its replay. It adds the mark to the result.
    void complete(const Slice& slice, SliceResult& result) const;

    /// Publishes the slices that pass, and withdraws those that no longer do. A slice that contradicts the logs gets an
    /// error in its result. Returns false if any slice differs.
    [[nodiscard]] bool publish(std::span<SliceResult> results) const;
    /// Does nothing, and returns false, while a block is missing.
    [[nodiscard]] bool join() const;

private:
    [[nodiscard]] history::PendingHistory pending(const Slice& slice, const SliceResult& result) const;
    [[nodiscard]] std::optional<SliceResult> result_in(const Json& note, const Slice& slice) const;
    void withdraw_failed(std::vector<SliceResult> known) const;

    const ReplayOptions& options_;
    std::span<const Slice> slices_;
    const chain::BlockLog* blocks_;
    history::HistoryFolder folder_;
};

/// From the first block of any slice to the last.
[[nodiscard]] history::BlockRange blocks_of(std::span<const Slice> slices);

}  // namespace oribi::replay
