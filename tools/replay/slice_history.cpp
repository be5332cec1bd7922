#include "tools/replay/slice_history.hpp"

#include "tools/replay/history_output.hpp"

namespace oribi::replay {
namespace {

using namespace chain;
using history::BlockRange;

/// Block 1 follows from the genesis state, and has no entries.
BlockRange entries_of(const Slice& slice) { return {std::max(slice.start, 1U), slice.end}; }

std::string name_of(const Slice& slice) { return pending_name({slice.start, slice.end}); }

}  // namespace

BlockRange blocks_of(std::span<const Slice> slices) {
    return {std::ranges::min(slices, {}, &Slice::start).start, std::ranges::max(slices, {}, &Slice::end).end};
}

SliceHistory::SliceHistory(const ReplayOptions& options, std::span<const Slice> slices, const BlockLog* blocks)
    : options_{options}, slices_{slices}, blocks_{blocks}, folder_{options.history, blocks_of(slices), options.log} {
    for (std::uint32_t end = blocks_of(slices).start; const std::size_t i : in_order(slices)) {
        if (slices[i].start != end) {
            throw InputError{concat("state history can have no gap and no overlap, but a slice ends at block ", end,
                                    " and the next starts from block ", slices[i].start)};
        }
        end = slices[i].end;
    }
    if (blocks != nullptr) folder_.check(*blocks);
}

history::PendingHistory SliceHistory::pending(const Slice& slice, const SliceResult& result) const {
    return {options_.history, name_of(slice), result.origin ? result.origin->key() : ""};
}

bool SliceHistory::has(const Slice& slice, const SliceResult& result) const {
    const FolderLock lock{options_.history.folder, FolderLock::Wait::forever};
    const history::PendingHistory own = pending(slice, result);
    return (!exists(own.folder()) || result_in(own.note(), slice)) && own.has(result.history, entries_of(slice));
}

void SliceHistory::complete(const Slice& slice, SliceResult& result) const {
    const FolderLock lock{options_.history.folder, FolderLock::Wait::forever};
    const history::PendingHistory own = pending(slice, result);
    if (!result.passes_alone(slice)) return own.discard();
    result.history = own.mark(entries_of(slice));
    own.complete(result.to_json());
}

std::optional<SliceResult> SliceHistory::result_in(const Json& note, const Slice& slice) const {
    SliceResult result = SliceResult::from(note);
    if (!result.end || !result.origin || (blocks_ != nullptr && !result.is_of(*blocks_, slice))) return std::nullopt;
    return result;
}

// Where two slices do not meet, only the second is withdrawn, since a snapshot is wrong far more often than a replay.
void SliceHistory::withdraw_failed(std::vector<SliceResult> known) const {
    std::vector<std::size_t> published;
    for (std::size_t i = 0; i < slices_.size(); ++i) {
        std::optional<SliceResult> noted = result_in(folder_.note_of(entries_of(slices_[i])), slices_[i]);
        if (!noted) continue;
        known[i] = std::move(*noted);
        published.push_back(i);
    }
    const std::vector<Verdict> verdicts = judge(slices_, known);
    for (const std::size_t i : published) {
        if (verdicts[i].kind != Verdict::Kind::wrong && verdicts[i].kind != Verdict::Kind::wrong_start) continue;
        folder_.withdraw(entries_of(slices_[i]), name_of(slices_[i]));
        options_.log(LogLevel::warning, concat("the history of slice ", i, " is taken back: ", verdicts[i].text));
    }
}

bool SliceHistory::publish(std::span<SliceResult> results) const {
    std::vector<SliceResult> known{results.begin(), results.end()};
    const auto read_notes = [&] {
        std::vector<bool> is_pending(slices_.size());
        for (std::size_t i = 0; i < slices_.size(); ++i) {
            std::optional<SliceResult> noted = result_in(pending(slices_[i], {}).note(), slices_[i]);
            is_pending[i] = noted.has_value();
            if (!noted) noted = result_in(folder_.note_of(entries_of(slices_[i])), slices_[i]);
            if (noted) known[i] = std::move(*noted);
        }
        return is_pending;
    };
    read_notes();
    withdraw_failed(known);
    const std::vector<bool> is_pending = read_notes();
    const std::vector<Verdict> verdicts = judge(slices_, known);
    bool agree = std::ranges::none_of(verdicts, &Verdict::differs);
    for (const std::size_t i : in_order(slices_)) {
        if (!is_pending[i] || !verdicts[i].passed()) continue;
        try {
            agree &=
                folder_.publish(pending(slices_[i], known[i]), entries_of(slices_[i]), verdicts[i].is_proven, blocks_);
        } catch (const history::HistoryFolder::Contradiction& error) {
            results[i] = {.origin = results[i].origin, .error = error.what()};
            agree = false;
        }
    }
    return agree;
}

bool SliceHistory::join() const {
    std::vector<std::uint32_t> cuts;
    std::ranges::transform(slices_, std::back_inserter(cuts), &Slice::end);
    return folder_.join(cuts);
}

}  // namespace oribi::replay
