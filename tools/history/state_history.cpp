#include "tools/history/state_history.hpp"

#include "tools/history/entries.hpp"

namespace oribi::history {
namespace {

/// Enough work to be worth a thread.
constexpr std::size_t parcel_size = 512 * 1024;

void check_continues(const LogSeries& series, Log log, const Opening& opening) {
    const bool has_entries_by_now = log != Log::finality || opening.savanna;
    if (series.parts.empty()) {
        if (opening.resumed && has_entries_by_now) {
            series.reject(
                concat("there would be a gap, since it lacks the blocks before the checkpoint; to start it at "
                       "block ",
                       opening.block, " all the same, give --from ", opening.block));
        }
        return;
    }
    const LogPart& latest = series.parts.back();
    series.check_reaches(std::max(opening.block - 1, latest.last()));
    if (series.head.count != 0 && series.head.path != latest.path)
        series.reject(concat("it comes before ", latest.path.string()));
    if (const std::uint32_t first = series.parts.front().first; first > opening.block && has_entries_by_now)
        series.reject(concat("it starts at block ", first, ", so block ", opening.block, " cannot be added"));
}

}  // namespace

StateHistory::StateHistory(HistoryOptions options, const BlockLog& blocks, const Opening& opening, unsigned workers)
    : options_{std::move(options)},
      lock_{options_.folder, FolderLock::Wait::briefly},
      policy_{workers == 0 ? std::launch::deferred : std::launch::async} {
    if (!lock_) throw InputError{options_.folder.string() + ": another replay writes its history here"};
    for (const Log log : options_.logs()) {
        LogSeries series{options_.folder, log};
        series.check_chain(blocks);
        check_continues(series, log, opening);
        const std::uint32_t had = series.parts.empty() ? 0 : series.parts.back().last();
        logs_[static_cast<std::size_t>(log)].emplace(OpenLog{std::move(series), had});
    }
    for (const Log log : options_.logs()) {
        OpenLog& open = open_log(log);
        open.head.emplace(open.series.head);
        split_if_due(open);
    }
    lacks_whole_state_ = options_.opens_with_state && writes(Log::deltas) && open_log(Log::deltas).had == 0;
    for (unsigned i = 0; i <= workers; ++i) ring_.push_back({.deflater = Deflater{options_.compression}});
}

void StateHistory::add(Log log, const Digest& id, const auto& write) {
    if (!writes(log) || Header::number_of(id) <= open_log(log).had) return;
    Parcel& parcel = ring_[filling_];
    write(parcel.inflated);
    parcel.entries.push_back({log, id, parcel.inflated.size()});
}

void StateHistory::add(const BlockTraces& traces, Bytes deltas, const std::optional<FinalityRecord>& finality,
                       const Digest& action_root) {
    const Digest& id = traces.block.id;
    add(Log::traces, id, [&](Buffer& out) { pack_traces(out, traces); });
    if (!deltas.empty()) add(Log::deltas, id, [&](Buffer& out) { pack(out, Verbatim{deltas}); });
    if (finality) add(Log::finality, id, [&](Buffer& out) { pack_finality(out, *finality, action_root); });
    if (ring_[filling_].inflated.size() >= parcel_size) dispatch();
}

void StateHistory::add_whole_state(const Digest& id, const std::function<void(const ByteSink&)>& produce) {
    OpenLog& open = open_log(Log::deltas);
    open.head->append_first(id,
                            [&](const ByteSink& emit) { return deflate_stream(options_.compression, produce, emit); });
    lacks_whole_state_ = false;
    split_if_due(open);
}

void StateHistory::dispatch() {
    if (Parcel& parcel = ring_[filling_]; !parcel.entries.empty()) {
        parcel.done = std::async(policy_, [&parcel] {
            std::size_t start = 0;
            for (Parcel::Entry& entry : parcel.entries) {
                parcel.deflater.deflate(parcel.inflated.bytes().first(entry.inflated_end).subspan(start),
                                        parcel.deflated);
                entry.deflated_end = parcel.deflated.size();
                start = entry.inflated_end;
            }
        });
    }
    filling_ = (filling_ + 1) % ring_.size();
    write_out(ring_[filling_]);
}

void StateHistory::write_out(Parcel& parcel) {
    if (!parcel.done.valid()) return;
    parcel.done.get();
    Parcel::Entry before{};
    for (const Parcel::Entry& entry : parcel.entries) {
        OpenLog& open = open_log(entry.log);
        open.head->append(entry.id, entry.inflated_end - before.inflated_end,
                          parcel.deflated.bytes().first(entry.deflated_end).subspan(before.deflated_end));
        split_if_due(open);
        before = entry;
    }
    parcel.entries.clear();
    parcel.inflated.truncate(0);
    parcel.deflated.truncate(0);
}

void StateHistory::split_if_due(OpenLog& log) const {
    if (log.head->part().count == 0 || !options_.ends_file(log.head->part().last())) return;
    log.head->sync();
    LogPart full = log.head->part();
    full.rename(log.series.retained_path(full));
    log.head.emplace(LogPart{log.series.head_path()});
}

void StateHistory::flush() {
    for (std::size_t i = 0; i < ring_.size(); ++i) dispatch();
    for (const Log log : options_.logs()) open_log(log).head->flush();
}

void StateHistory::sync() {
    flush();
    for (const Log log : options_.logs()) open_log(log).head->sync();
    sync_names(options_.folder);
}

}  // namespace oribi::history
