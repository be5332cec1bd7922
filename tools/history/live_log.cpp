#include "tools/history/live_log.hpp"

#include "support/file_users.hpp"

namespace oribi::history {

using namespace chain;

LiveLog::LiveLog(HistoryOptions options, Log log) : options_{std::move(options)}, series_{options_.folder, log} {
    if (is_being_written(series_.head_path())) series_.reject("a running node writes it");
    series_.check_no_gap({});
    create_directories(options_.folder);
    reopen(~0U);
    inherited_ = range().end;
}

void LiveLog::reopen(std::uint32_t last_kept) {
    const std::scoped_lock lock{mutex_};
    reader_.reset();
    writer_.reset();
    series_ = {options_.folder, series_.log()};
    series_.end_with(last_kept);
    series_.tidy();
    if (LogPart* const last = series_.parts.empty() ? nullptr : &series_.parts.back()) {
        if (options_.ends_file(last->last()))
            last->rename(series_.retained_path(last->range()));
        else if (last_kept != ~0U)
            last->rename(series_.head_path());
    }
    // A file that is open for writing also tells other processes that the logs are in use.
    writer_.emplace(LogPart::inspect(series_.head_path()));
}

BlockRange LiveLog::range() const {
    const std::scoped_lock lock{mutex_};
    return series_.parts.empty() ? BlockRange{}
                                 : BlockRange{series_.parts.front().first - 1, series_.parts.back().last()};
}

std::optional<SeriesReader::Found> LiveLog::find(std::uint32_t block) const {
    const std::scoped_lock lock{mutex_};
    if (series_.part_with(block) == nullptr) return std::nullopt;
    if (!reader_ || reader_->series.part_with(block) == nullptr) reader_.emplace(series_);
    std::optional<SeriesReader::Found> found = reader_->find(block);
    if (!found) series_.reject(concat("the entry of block ", block, " is damaged; `oribi replay` can write it again"));
    return found;
}

void LiveLog::check_start(const Digest& id) const {
    const std::uint32_t block = Header::number_of(id);
    if (const BlockRange held = range(); !held.empty() && held.end < block)
        series_.reject(concat("it ends at block ", held.end, ", and the chain goes on after block ", block,
                              "; fill the gap with `oribi replay`, or move the logs away"));
    if (const auto found = find(block); found && found->entry.id != id)
        series_.reject(concat("it is from another chain: the id of block ", block, " is ", to_hex(found->entry.id),
                              " there but ", to_hex(id), " here"));
}

bool LiveLog::make_way_for(const Digest& id, bool may_keep) {
    // A fork that lost is a few hundred blocks long at most.
    constexpr std::uint32_t longest_lost = 1000;
    const std::uint32_t block = Header::number_of(id);
    const BlockRange held = range();
    if (held.empty() || block > held.end) return true;
    if (block <= held.start) return false;

    std::optional<SeriesReader::Found> found;
    try {
        found = find(block);
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a power cut can leave such an entry.
    }
    if (found && found->entry.id == id && may_keep &&
        found->file->inflate(found->entry, [](Bytes /*piece*/) { return true; }))
        return false;
    if (found && found->entry.id != id && inherited_ >= block + longest_lost) check_start(id);
    reopen(block - 1);
    inherited_ = std::min(inherited_, block - 1);
    return true;
}

void LiveLog::append(const Digest& id, Bytes inflated) {
    deflated_.truncate(0);
    deflater_.deflate(inflated, deflated_);
    writer_->append(id, inflated.size(), deflated_.bytes());
    finish_entry();
}

void LiveLog::append_first(const Digest& id, const std::function<void(const ByteSink&)>& produce) {
    writer_->append_first(id,
                          [&](const ByteSink& emit) { return deflate_stream(options_.compression, produce, emit); });
    // No restart checks this entry, since its block is not applied again.
    writer_->sync();
    finish_entry();
}

void LiveLog::finish_entry() {
    writer_->flush();
    const LogPart& part = writer_->part();
    if (options_.ends_file(part.last())) {
        writer_->sync();
        return reopen(~0U);
    }
    const std::scoped_lock lock{mutex_};
    if (part.count == 1) series_.parts.emplace_back();
    series_.parts.back() = part;
}

void LiveLog::sync() {
    writer_->sync();
    sync_names(options_.folder);
}

}  // namespace oribi::history
