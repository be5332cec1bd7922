#include "tools/history/pending.hpp"

#include "support/record.hpp"
#include "support/sha256.hpp"

namespace oribi::history {
namespace {

using namespace chain;
namespace fs = std::filesystem;

constexpr std::string_view record_name = "origin.json";

/// Reading all of a log would take days, so a mark stands for so many entries, and for so much of each.
constexpr std::uint32_t marked_entries = 256;
constexpr std::size_t marked_bytes = 16 * 1024;

/// A log as it will be once the pending entries are in it.
class Overlay {
public:
    Overlay(const fs::path& logs, const fs::path& pending, Log log)
        : published_{{logs, log}}, pending_{{pending, log}} {}

    [[nodiscard]] std::optional<SeriesReader::Found> find(std::uint32_t block) const {
        return is_pending(block) ? pending_.find(block) : published_.find(block);
    }
    [[nodiscard]] bool is_pending(std::uint32_t block) const { return pending_.series.part_with(block) != nullptr; }
    [[nodiscard]] bool is_published(std::uint32_t block) const { return published_.series.part_with(block) != nullptr; }

    /// The blocks at the end of the range that have entries.
    [[nodiscard]] BlockRange tail_of(BlockRange range) const {
        std::uint32_t start = range.end;
        while (start > range.start && (is_pending(start) || is_published(start)))
            start = (is_pending(start) ? pending_.series : published_.series).part_with(start)->first - 1;
        return {std::max(start, range.start), range.end};
    }

private:
    SeriesReader published_;
    SeriesReader pending_;
};

/// The last bytes of a body are zlib's checksum of the inflated entry, however that was compressed.
std::string checksum_of(const std::optional<SeriesReader::Found>& found) {
    std::array<std::byte, 4> checksum{};
    if (!found || found->entry.body_size < checksum.size()) return {};
    return to_hex(found->file->read(found->entry, found->entry.body_size - checksum.size(), checksum));
}

std::string sample_of(const Overlay& log, BlockRange range) {
    sha::Sha256 hasher;
    Blob buffer(marked_bytes);
    const std::uint32_t step = (range.end - range.start) / marked_entries + 1;
    for (std::int64_t block = range.end; block > range.start; block -= step) {
        const std::optional<SeriesReader::Found> found = log.find(static_cast<std::uint32_t>(block));
        if (found) pack(hasher, found->entry.id, found->file->read(found->entry, 0, buffer), checksum_of(found));
    }
    return to_hex(hasher.finish());
}

Json mark_of(const Overlay& log, BlockRange held) {
    Json mark = Json::object();
    mark.add("after", Json::number(held.start));
    if (held.empty()) return mark;
    // The first entry is apart, since a whole state there is replaced when earlier blocks are added.
    mark.add("first", Json::string(checksum_of(log.find(held.start + 1))));
    return mark.add("others", Json::string(sample_of(log, {held.start + 1, held.end})));
}

}  // namespace

bool PendingHistory::is_ours() const try {
    // The first release kept no record in the folder of a slice.
    const Json record = read_record(folder_ / record_name);
    return record.kind == Json::Kind::null || record["origin"].text == origin_;
} catch (const InputError&) {
    return false;
}

Json PendingHistory::mark(BlockRange range) const {
    Json marks = Json::object();
    marks.add("after", Json::number(range.start)).add("debug_mode", Json::number(int{options_.debug_mode}));
    for (const Log log : options_.logs()) {
        const Overlay overlay{options_.folder, folder_, log};
        marks.add(std::string{name_of(log)}, mark_of(overlay, overlay.tail_of(range)));
    }
    return marks;
}

bool PendingHistory::has(const Json& marked, BlockRange range) const {
    if (marked["after"].text != std::to_string(range.start) || !is_ours()) return false;
    return std::ranges::all_of(options_.logs(), [&](Log log) {
        if (log == Log::traces && number_in(marked["debug_mode"]) < std::uint64_t{options_.debug_mode}) return false;
        const Overlay overlay{options_.folder, folder_, log};
        const Json &then = marked[name_of(log)], now = mark_of(overlay, overlay.tail_of(range));
        const bool was_backfilled = overlay.is_published(range.start) && !overlay.is_pending(range.start + 1);
        return then["after"].text == now["after"].text && then["others"].text == now["others"].text &&
               (then["first"].text == now["first"].text || (log == Log::deltas && was_backfilled));
    });
}

bool PendingHistory::reaches(BlockRange range, bool savanna) const {
    return is_ours() && std::ranges::all_of(options_.logs(), [&](Log log) {
               const BlockRange held = Overlay{options_.folder, folder_, log}.tail_of(range);
               // The finality log starts only with Savanna.
               return held.start == range.start || (log == Log::finality && (!savanna || !held.empty()));
           });
}

void PendingHistory::begin(std::optional<std::uint32_t> kept) const {
    if (!is_ours()) kept.reset();
    const std::vector<Log> written = options_.logs();
    std::vector<fs::path> wanted{folder_ / "lock"};
    for (const Log log : kept ? written : std::vector<Log>{}) {
        LogSeries series{folder_, log};
        series.end_with(*kept);
        series.tidy();
        for (const LogPart& part : series.parts) wanted.insert(wanted.end(), {part.path, part.index_path()});
    }
    std::ranges::sort(wanted);
    // No kill may leave another replay's entries under this one's record, nor only some of them under a note.
    std::vector<fs::path> unwanted;
    for (const fs::path& file : fs::recursive_directory_iterator{folder_})
        if (is_regular_file(file) && file.filename() != record_name && !std::ranges::binary_search(wanted, file))
            unwanted.push_back(file);
    if (!kept) disown();
    for (const fs::path& file : unwanted) fs::remove(file);
    write_record(folder_ / record_name, Json::object().add("origin", Json::string(origin_)));
}

void PendingHistory::complete(const Json& note) const {
    create_directories(folder_);
    write_record(folder_ / record_name, Json::object().add("origin", Json::string(origin_)).add("note", note));
}

Json PendingHistory::note() const try { return read_record(folder_ / record_name)["note"]; } catch (const InputError&) {
    return {};
}

void PendingHistory::disown() const {
    create_directories(folder_);
    write_record(folder_ / record_name, Json::object().add("origin", Json::string("")));
}

void PendingHistory::discard() const {
    if (!exists(folder_)) return;
    disown();
    remove_all(folder_);
}

}  // namespace oribi::history
