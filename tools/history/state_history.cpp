#include "tools/history/state_history.hpp"

#include "tools/history/entries.hpp"

namespace oribi::history {
namespace {

using namespace chain;

/// Enough work to be worth a thread.
constexpr std::size_t batch_size = 512 * 1024;

/// Faults that are no further apart share a pending file, which then also has copies of the good entries between them.
constexpr std::uint32_t most_copied_in_a_row = 1000;

}  // namespace

StateHistory::StateHistory(const PendingHistory& pending, const BlockLog& blocks, const Opening& opening,
                           unsigned workers)
    : options_{pending.options()},
      folder_{pending.folder()},
      lock_{folder_, FolderLock::Wait::briefly},
      lacks_whole_state_{opening.with_whole_state},
      policy_{workers == 0 ? std::launch::deferred : std::launch::async} {
    if (!lock_) throw InputError{options_.folder.string() + ": another replay writes this history"};
    pending.begin(opening.resumed_after);
    const FolderLock listing{options_.folder, FolderLock::Wait::forever};
    for (const Log log : options_.logs()) {
        LogSeries series{options_.folder, log};
        series.check_chain(blocks);
        OpenLog& open = logs_[static_cast<std::size_t>(log)].emplace(std::move(series));
        // Going on with the file that was being written spares a copy when it is published.
        const LogSeries own{folder_, log};
        if (const LogPart* const last = own.part_with(opening.resumed_after.value_or(0))) {
            open.file.emplace(*last);
            open.is_published = open.published.series.part_with(last->last()) != nullptr;
        }
    }
    lacks_whole_state_ &= writes(Log::deltas);
    for (unsigned i = 0; i <= workers; ++i) ring_.push_back({.deflater = Deflater{options_.compression}});
}

void StateHistory::add(Log log, const Digest& id, const auto& write) {
    if (!writes(log)) return;
    Batch& batch = ring_[filling_];
    write(batch.inflated);
    batch.entries.push_back({log, id, batch.inflated.size()});
}

void StateHistory::add(const BlockTraces& traces, Bytes deltas, const std::optional<FinalityRecord>& finality,
                       const Digest& action_root) {
    const Digest& id = traces.block.id;
    add(Log::traces, id, [&](Buffer& out) { pack_traces(out, traces, options_.debug_mode); });
    if (!deltas.empty()) add(Log::deltas, id, [&](Buffer& out) { pack(out, Verbatim{deltas}); });
    if (finality) add(Log::finality, id, [&](Buffer& out) { pack_finality(out, *finality, action_root); });
    if (ring_[filling_].inflated.size() >= batch_size) dispatch();
}

void StateHistory::add_whole_state(const Digest& id, const std::function<void(const ByteSink&)>& produce) {
    file_for(open_log(Log::deltas), Header::number_of(id)).append_first(id, [&](const ByteSink& emit) {
        return deflate_stream(options_.compression, produce, emit);
    });
    lacks_whole_state_ = false;
}

void StateHistory::dispatch() {
    if (Batch& batch = ring_[filling_]; !batch.entries.empty()) {
        batch.done = std::async(policy_, [this, &batch] {
            std::size_t start = 0;
            for (Batch::Entry& entry : batch.entries) {
                const Bytes ours = batch.inflated.bytes().first(entry.inflated_end).subspan(start);
                entry.same = open_log(entry.log).published.find(Header::number_of(entry.id));
                if (entry.same && compare(entry.log, entry.same, entry.id, ours) != Finding::same) entry.same.reset();
                if (!entry.same) batch.deflater.deflate(ours, batch.deflated);
                entry.deflated_end = batch.deflated.size();
                start = entry.inflated_end;
            }
        });
    }
    filling_ = (filling_ + 1) % ring_.size();
    write_out(ring_[filling_]);
}

void StateHistory::write_out(Batch& batch) {
    if (!batch.done.valid()) return;
    batch.done.get();
    std::size_t inflated_start = 0, deflated_start = 0;
    for (const Batch::Entry& entry : batch.entries) {
        OpenLog& open = open_log(entry.log);
        const std::uint32_t block = Header::number_of(entry.id);
        open.same_in_a_row = entry.same ? open.same_in_a_row + 1 : 0;
        if (!entry.same) {
            file_for(open, block)
                .append(entry.id, entry.inflated_end - inflated_start,
                        batch.deflated.bytes().first(entry.deflated_end).subspan(deflated_start));
        } else if (open.file && open.is_published && open.same_in_a_row <= most_copied_in_a_row) {
            file_for(open, block).copy(*entry.same->file, entry.same->entry);
        } else {
            close_file(open);
        }
        inflated_start = entry.inflated_end;
        deflated_start = entry.deflated_end;
    }
    batch.entries.clear();
    batch.inflated.truncate(0);
    batch.deflated.truncate(0);
}

PartWriter& StateHistory::file_for(OpenLog& log, std::uint32_t block) const {
    // A file of new blocks that ends where the stride does needs only a new name to be published.
    const bool is_published = log.published.series.part_with(block) != nullptr;
    if (std::exchange(log.is_published, is_published) != is_published || options_.ends_file(block - 1)) close_file(log);
    if (!log.file) {
        const std::string_view name = name_of(log.published.series.log());
        const std::filesystem::path first = folder_ / concat(name, ".log");
        log.file.emplace(LogPart{exists(first) ? folder_ / concat(name, "-", block, ".log") : first});
    }
    return *log.file;
}

void StateHistory::close_file(OpenLog& log) {
    if (log.file) log.file->sync();
    log.file.reset();
}

void StateHistory::flush() {
    for (std::size_t i = 0; i < ring_.size(); ++i) dispatch();
    for (const Log log : options_.logs())
        if (auto& file = open_log(log).file) file->flush();
}

void StateHistory::sync() {
    flush();
    for (const Log log : options_.logs())
        if (auto& file = open_log(log).file) file->sync();
    sync_folder(folder_);
    sync_folder(options_.folder);
}

}  // namespace oribi::history
