#include "tools/history/sliced_history.hpp"

#include "support/folder_lock.hpp"

#include <ranges>

namespace oribi::history {
namespace {

namespace fs = std::filesystem;

/// Block 1 follows from the genesis state and has no entries.
BlockRange without_genesis(BlockRange range) { return {std::max(range.start, 1U), range.end}; }

}  // namespace

SlicedHistory::SlicedHistory(HistoryOptions options, std::vector<BlockRange> slices) : options_{std::move(options)} {
    std::ranges::sort(slices, {}, &BlockRange::start);
    whole_ = without_genesis({slices.at(0).start, slices.back().end});
    for (std::size_t i = 1; i < slices.size(); ++i) {
        if (slices[i].start != slices[i - 1].end) {
            throw InputError{concat("state history can have no gap and no overlap, but a slice ends at block ",
                                    slices[i - 1].end, " and the next starts from block ", slices[i].start)};
        }
    }
}

void SlicedHistory::check(const BlockLog& blocks) const {
    const FolderLock lock{options_.folder, FolderLock::Wait::forever};
    for (const Log log : options_.logs()) {
        const LogSeries series{options_.folder, log};
        series.check_chain(blocks);
        series.check_reaches(whole_.start);
        if (series.head.count != 0 && series.head.first > whole_.end + 1)
            series.reject(concat("there would be a gap, since it starts at block ", series.head.first));
    }
}

fs::path SlicedHistory::folder_of(BlockRange slice) const {
    return options_.folder / concat("slice-", slice.start, "-", slice.end);
}

HistoryOptions SlicedHistory::options_for(BlockRange slice) const {
    const FolderLock lock{options_.folder, FolderLock::Wait::forever};
    HistoryOptions options = options_;
    options.folder = folder_of(slice);
    const LogSeries deltas{options_.folder, Log::deltas};
    const bool continues = !deltas.parts.empty() && deltas.parts.front().first <= whole_.start;
    options.opens_with_state = without_genesis(slice).start == whole_.start && !continues;
    return options;
}

void SlicedHistory::publish(BlockRange slice) const {
    const FolderLock lock{options_.folder, FolderLock::Wait::forever};
    for (const Log log : options_.logs()) {
        const LogSeries shared{options_.folder, log};
        LogSeries own{folder_of(slice), log};
        // The last goes first, so that what a kill leaves is the start of the slice.
        for (LogPart& part : own.parts | std::views::reverse)
            if (shared.reach(part.first - 1) < part.last()) part.rename(shared.retained_path(part));
    }
    sync_names(options_.folder);
    discard(slice);
}

void SlicedHistory::discard(BlockRange slice) const { remove_all(folder_of(slice)); }

bool SlicedHistory::published(BlockRange slice) const {
    const FolderLock lock{options_.folder, FolderLock::Wait::forever};
    return !exists(folder_of(slice)) && holds(without_genesis(slice));
}

// The finality log starts only with Savanna, so it need not go back as far.
bool SlicedHistory::holds(BlockRange range) const {
    return std::ranges::all_of(options_.logs(), [&](Log log) {
        const LogSeries series{options_.folder, log};
        if (log != Log::finality) return series.reach(range.start) >= range.end;
        return series.parts.empty() || series.reach(std::max(range.start, series.parts.front().first)) >= range.end;
    });
}

bool SlicedHistory::join() const {
    const FolderLock lock{options_.folder, FolderLock::Wait::forever};
    if (!holds(whole_)) return false;
    for (const Log log : options_.logs()) join(LogSeries{options_.folder, log});
    sync_names(options_.folder);
    remove_empty_retained(options_.folder);
    return true;
}

void SlicedHistory::join(const LogSeries& series) const {
    // What an earlier run retained stays as it is.
    std::vector<LogPart> parts = series.parts;
    std::erase_if(parts, [&](const LogPart& part) {
        return part.path != series.head_path() && (part.last() <= whole_.start || part.first > whole_.end);
    });
    for (auto next = parts.begin(); next != parts.end();) {
        PartWriter writer{*next++};
        const auto joins = [&](const LogPart& part) {
            const std::uint32_t last = writer.part().last();
            return part.first <= last || (part.first == last + 1 && !options_.ends_file(last));
        };
        for (; next != parts.end() && joins(*next); ++next) {
            writer.append_rest(*next);
            writer.sync();
            next->remove();
        }
        writer.sync();
        LogPart joined = writer.part();
        const bool grows = joined.last() == series.reach(joined.last()) && !options_.ends_file(joined.last());
        joined.rename(grows ? series.head_path() : series.retained_path(joined));
    }
    PartWriter{LogPart::inspect(series.head_path())}.sync();
}

}  // namespace oribi::history
