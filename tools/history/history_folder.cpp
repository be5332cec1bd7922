#include "tools/history/history_folder.hpp"

#include "support/file_users.hpp"
#include "support/folder_lock.hpp"
#include "support/record.hpp"
#include "tools/history/repair.hpp"

#include <ranges>
#include <set>

namespace oribi::history {
namespace {

using namespace chain;
namespace fs = std::filesystem;

constexpr std::string_view record_prefix = "published-";

std::vector<fs::path> files_in(const fs::path& folder) {
    std::vector<fs::path> files;
    if (exists(folder)) std::ranges::copy(fs::directory_iterator{folder}, std::back_inserter(files));
    return files;
}

bool is_record(const fs::path& file) { return file.filename().string().starts_with(record_prefix); }

BlockRange range_in(const Json& file) {
    return {static_cast<std::uint32_t>(number_in(file["first"]) - 1),
            static_cast<std::uint32_t>(number_in(file["last"]))};
}

/// A file that a replay has published, and that is not joined yet.
struct Published {
    fs::path record;
    std::string log;
    BlockRange range;
};

std::vector<Published> published_in(const fs::path& folder) {
    std::vector<Published> files;
    for (const fs::path& record : files_in(folder / retained_folder)) {
        const Json content = is_record(record) && record.extension() == ".json" ? read_record(record) : Json{};
        for (const Json& file : content["files"].items) files.push_back({record, file["log"].text, range_in(file)});
    }
    return files;
}

std::optional<bool> has_whole_state_at(const LogSeries& deltas, std::uint32_t block) {
    const std::optional<SeriesReader::Found> found = SeriesReader{deltas}.find(block);
    return found ? is_whole_state(*found) : std::nullopt;
}

/// A log from which a node has dropped its oldest files starts with no whole state, and needs none.
bool needs_whole_state(const LogSeries& deltas, BlockRange range) {
    return deltas.part_with(range.start) == nullptr && has_whole_state_at(deltas, range.start + 1).value_or(true);
}

/// Refuses to put earlier blocks before a whole state that the run would leave as it is.
void check_end(const LogSeries& deltas, BlockRange range) {
    const std::uint32_t next = range.end + 1;
    if (range.empty() || deltas.part_with(range.end) != nullptr || !has_whole_state_at(deltas, next).value_or(false))
        return;
    deltas.reject(concat("its entry of block ", next,
                         " is a whole state, which must not follow earlier entries; replay up to block ", next,
                         " or further, so that it is replaced"));
}

/// Refuses to go on from a slice that still waits for those before it, since the log would never get its whole state.
void check_opening(const LogSeries& deltas, BlockRange range, std::span<const Published> published) {
    if (deltas.parts.empty()) return;
    const std::uint32_t first = deltas.parts.front().first;
    const auto opens_log = [&](const Published& file) {
        return file.log == name_of(Log::deltas) && file.range.start + 1 == first;
    };
    if (range.start + 1 >= first && std::ranges::any_of(published, opens_log) &&
        !has_whole_state_at(deltas, first).value_or(true))
        deltas.reject(concat("it starts at block ", first, " with a slice; run the slices before that one first"));
}

void report(const Repair& repair, const LogSink& log) {
    const auto say = [&](const std::string& blocks, std::string_view what) {
        if (!blocks.empty()) log(LogLevel::warning, concat(name_of(repair.pending.log()), ", ", blocks, ": ", what));
    };
    say(repair.blocks_with(Finding::damaged), "damaged, and written again");
    say(repair.blocks_with(Finding::differs), "different from the replay, and written again");
    say(repair.blocks_with(Finding::lacks_console), "not from the debug mode, and written again");
    say(repair.blocks_with(Finding::whole_state), "a whole state, and written again as the block's changes");
}

/// Joins the files that overlap, and those that meet at one of `seams` unless the stride ends a file there. Files that
/// start or end at one of `apart` keep their ends and their names.
void join_files(const LogSeries& series, const std::set<std::uint32_t>& seams, const std::set<std::uint32_t>& apart,
                const HistoryOptions& options) {
    for (auto next = series.parts.begin(); next != series.parts.end();) {
        LogPart joined = *next++;
        const auto joins = [&](const LogPart& part, std::uint32_t last) {
            return part.first <= last || (part.first == last + 1 && seams.contains(last) && !apart.contains(last) &&
                                          !options.ends_file(last));
        };
        if (apart.contains(joined.first - 1) && apart.contains(joined.last()) && joined.path != series.head_path())
            continue;
        const bool is_new = seams.contains(joined.first - 1) || seams.contains(joined.last());
        const bool grows = next != series.parts.end() && joins(*next, joined.last());
        if (grows) {
            PartWriter writer{joined};
            for (; next != series.parts.end() && joins(*next, writer.part().last()); ++next) {
                writer.append_rest(*next);
                writer.sync();
                next->remove();
            }
            joined = writer.part();
        }
        // What a node or an earlier run has retained stays as it is, but a node appends only after its last block.
        const bool is_last = next == series.parts.end();
        if (!is_new && !grows && (is_last || joined.path != series.head_path())) continue;
        joined.rename(is_last && !options.ends_file(joined.last()) ? series.head_path()
                                                                   : series.retained_path(joined.range()));
    }
    if (const LogPart head = LogPart::inspect(series.head_path()); head.count == 0 && !head.is_tidy())
        PartWriter{head}.sync();
}

}  // namespace

HistoryFolder::HistoryFolder(HistoryOptions options, BlockRange whole, LogSink log)
    // Block 1 follows from the genesis state, and has no entries.
    : options_{std::move(options)}, whole_{std::max(whole.start, 1U), whole.end}, log_{std::move(log)} {}

fs::path HistoryFolder::record_of(BlockRange range) const {
    return options_.folder / retained_folder / concat(record_prefix, range.start, "-", range.end, ".json");
}

void HistoryFolder::check_unused() const {
    const auto refuse = [&](const fs::path& file, std::string_view cause) {
        throw InputError{concat(file.string(), ": ", cause, "; stop the node first, or write to another folder")};
    };
    const fs::path state =
        absolute(options_.folder / "").lexically_normal().parent_path().parent_path() / "state/shared_memory.bin";
    // A node with the plugin always has a file of some log, and a node without it leaves the folder alone.
    const bool node_is_running = is_locked(state);
    for (const fs::path& place : {options_.folder, options_.folder / retained_folder}) {
        for (const fs::path& file : files_in(place)) {
            if (file.extension() != ".log" && file.extension() != ".index") continue;
            if (is_being_written(file)) refuse(file, "another process has it open");
            if (node_is_running) refuse(options_.folder, concat("a running node holds the lock on ", state.string()));
        }
    }
}

void HistoryFolder::check(const BlockLog& blocks) const {
    const FolderLock lock{options_.folder, FolderLock::Wait::forever};
    check_unused();
    for (const Log log : options_.logs()) {
        LogSeries series{options_.folder, log};
        series.check_chain(blocks);
        if (log == Log::deltas) {
            check_opening(series, whole_, published_in(options_.folder));
            check_end(series, whole_);
        }
        // The finality log starts only with Savanna, so the run may have nothing for it.
        const bool ends_before =
            log == Log::finality && !series.parts.empty() && series.parts.front().first > whole_.end;
        series.check_no_gap({ends_before ? BlockRange{} : whole_});
    }
}

bool HistoryFolder::opens_with_state() const {
    const FolderLock lock{options_.folder, FolderLock::Wait::forever};
    return std::ranges::count(options_.logs(), Log::deltas) != 0 &&
           needs_whole_state(LogSeries{options_.folder, Log::deltas}, whole_);
}

bool HistoryFolder::publish(const PendingHistory& pending, BlockRange range, bool is_proven,
                            const BlockLog* blocks) const {
    const FolderLock lock{options_.folder, FolderLock::Wait::forever};
    // Another process may have published it meanwhile.
    const Json note = pending.note();
    if (note.kind == Json::Kind::null) return true;
    check_unused();

    std::vector<Repair> repairs;
    std::vector<std::string> forks;
    for (const Log log : options_.logs()) {
        LogSeries series{options_.folder, log};
        if (const auto fork = blocks != nullptr ? series.check_chain(*blocks) : std::nullopt)
            forks.push_back(concat(name_of(log), ", from block ", *fork, ": of a fork that lost, and removed"));
        const Repair& repair = repairs.emplace_back(std::move(series), LogSeries{pending.folder(), log});
        if (const std::string differing = repair.blocks_with(Finding::differs); !differing.empty() && !is_proven) {
            throw Contradiction{concat(
                repair.published.head_path().string(), ": it differs from the replay in ", differing,
                ". Either the log or the snapshot is wrong, so nothing was changed. A replay from genesis writes those "
                "entries again, and so does a slice whose manifest gives the hash that the slice before it ends with")};
        }
        if (repair.needs_earlier_blocks()) return false;
        // The logs may have changed since the replay looked at them.
        const std::uint32_t first = whole_.start + 1;
        if (log == Log::deltas && repair.pending.part_with(first) != nullptr &&
            has_whole_state_at(repair.pending, first) != needs_whole_state(repair.published, whole_)) {
            pending.discard();
            repair.published.reject("its start changed while the replay ran; run the replay again");
        }
        std::vector<BlockRange> added;
        std::ranges::transform(repair.pending.parts, std::back_inserter(added), &LogPart::range);
        if (range.start <= whole_.start && range.end >= whole_.end) repair.published.check_no_gap(added);
    }

    // The record comes first, so that a kill leaves no file without one.
    Json files = read_record(record_of(range))["files"];
    files.kind = Json::Kind::array;
    for (const Repair& repair : repairs) {
        for (const LogPart& part : repair.pending.parts) {
            if (repair.published.holds(part.range())) continue;
            Json& file = files.items.emplace_back(Json::object());
            file.add("log", Json::string(std::string{name_of(repair.pending.log())}));
            file.add("first", Json::number(part.first)).add("last", Json::number(part.last()));
        }
    }
    if (!files.items.empty()) {
        create_directories(record_of(range).parent_path());
        write_record(
            record_of(range),
            Json::object().add("origin", Json::string(pending.origin())).add("note", note).add("files", files));
    }

    for (const std::string& fork : forks) log_(LogLevel::warning, fork);
    for (Repair& repair : repairs) {
        // Other slices may have come first, and then nothing is amiss.
        if (const std::string missing = repair.missing_blocks();
            !missing.empty() && exists(repair.published.head_path()))
            log_(LogLevel::info, concat(name_of(repair.pending.log()), ", ", missing, ": missing, and written"));
        repair.pending.tidy();
        repair.published.tidy();
        for (LogPart& part : repair.pending.parts)
            if (!repair.published.holds(part.range())) part.rename(repair.published.retained_path(part.range()));
        // This comes last, so that a kill leaves no log that lacks both its whole state and the earlier blocks.
        repair.apply();
        report(repair, log_);
    }
    sync_names(options_.folder);
    pending.discard();
    return true;
}

Json HistoryFolder::note_of(BlockRange range) const { return read_record(record_of(range))["note"]; }

void HistoryFolder::withdraw(BlockRange range, std::string_view name) const {
    const FolderLock lock{options_.folder, FolderLock::Wait::forever};
    const Json record = read_record(record_of(range));
    if (record.kind == Json::Kind::null) return;
    check_unused();
    const PendingHistory pending{options_, name, record["origin"].text};
    // A later replay of the same blocks may have the folder, and then only the files go.
    const bool is_free = !exists(pending.folder());
    if (is_free) pending.disown();
    for (std::size_t i = 0; i < log_names.size(); ++i) {
        const LogSeries series{options_.folder, static_cast<Log>(i)};
        for (const Json& file : record["files"].items) {
            LogPart part{series.retained_path(range_in(file))};
            if (file["log"].text != log_names[i] || !exists(part.path)) continue;
            is_free ? part.rename(pending.folder() / part.path.filename()) : part.remove();
        }
    }
    if (is_free) pending.complete(record["note"]);
    fs::remove(record_of(range));
    std::error_code in_use;
    fs::remove(options_.folder / retained_folder, in_use);
    sync_names(options_.folder);
}

// The finality log starts only with Savanna, so it need not go back as far.
bool HistoryFolder::holds_whole() const {
    return std::ranges::all_of(options_.logs(), [&](Log log) {
        const LogSeries series{options_.folder, log};
        // A whole state must not be joined to earlier entries. The slice that has its block replaces it.
        const auto interrupts = [&](const LogPart& part) {
            return whole_.contains(part.first - 1) && has_whole_state_at(series, part.first).value_or(false);
        };
        if (log == Log::deltas && std::ranges::any_of(series.parts, interrupts)) return false;
        if (log != Log::finality) return series.holds(whole_);
        return series.parts.empty() || series.holds({std::max(whole_.start, series.parts.front().first), whole_.end});
    });
}

bool HistoryFolder::join(std::span<const std::uint32_t> cuts) const {
    const FolderLock lock{options_.folder, FolderLock::Wait::forever};
    if (!holds_whole()) return false;
    check_unused();
    const std::vector<Log> logs = options_.logs();
    const std::vector<Published> published = published_in(options_.folder);
    // What this run has not gone over stays apart, since it may yet be withdrawn.
    const auto is_covered = [&](const Published& file) {
        return std::ranges::count(logs, file.log, name_of) != 0 && whole_.contains(file.range.start + 1) &&
               whole_.contains(file.range.end);
    };
    for (const Log log : logs) {
        LogSeries series{options_.folder, log};
        std::set<std::uint32_t> seams, apart;
        // Files that were collected from other machines may have come without their records.
        if (!exists(series.head_path())) seams.insert(cuts.begin(), cuts.end());
        for (const Published& file : published)
            if (file.log == name_of(log)) (is_covered(file) ? seams : apart).insert({file.range.start, file.range.end});
        series.tidy();
        join_files(series, seams, apart, options_);
    }
    sync_names(options_.folder);
    std::set<fs::path> waiting;
    for (const Published& file : published)
        if (!is_covered(file)) waiting.insert(file.record);
    for (const fs::path& record : files_in(options_.folder / retained_folder))
        if (is_record(record) && !waiting.contains(record)) fs::remove(record);
    remove_leftovers();
    return true;
}

void HistoryFolder::remove_leftovers() const {
    const fs::path retained = options_.folder / retained_folder;
    for (const fs::path& place : {options_.folder, retained}) {
        for (const fs::path& file : files_in(place)) {
            const std::string name = file.filename();
            const auto is_of = [&](std::string_view log) { return name.starts_with(concat(log, "-")); };
            const bool is_orphan = file.extension() == ".index" && std::ranges::any_of(log_names, is_of) &&
                                   !exists(fs::path{file}.replace_extension(".log"));
            if (is_orphan || name.starts_with("rewritten-")) fs::remove(file);
        }
    }
    std::error_code in_use;
    fs::remove(retained, in_use);

    // What an abandoned replay has pending is of no use once this run has gone over the same blocks.
    const std::vector<Log> logs = options_.logs();
    for (const fs::path& folder : files_in(options_.folder)) {
        const std::string name = folder.filename();
        if (!is_directory(folder) || !(name.starts_with("pending-") || name.starts_with("slice-"))) continue;
        const FolderLock lock{folder, FolderLock::Wait::never};
        const auto is_redone = [&](std::size_t i) {
            return std::ranges::all_of(LogSeries{folder, static_cast<Log>(i)}.parts, [&](const LogPart& part) {
                return std::ranges::count(logs, static_cast<Log>(i)) != 0 && whole_.contains(part.first) &&
                       whole_.contains(part.last());
            });
        };
        const PendingHistory pending{options_, name, {}};
        if (lock && pending.note().kind == Json::Kind::null &&
            std::ranges::all_of(std::views::iota(std::size_t{0}, log_names.size()), is_redone))
            pending.discard();
    }
}

}  // namespace oribi::history
