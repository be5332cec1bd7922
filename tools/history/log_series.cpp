#include "tools/history/log_series.hpp"

#include "support/folder_lock.hpp"

namespace oribi::history {
namespace {

using namespace chain;
namespace fs = std::filesystem;

/// A fork that lost is a few hundred blocks long at most. Logs that differ for longer than this are of another chain.
constexpr std::uint32_t longest_fork = 4096;

/// Nothing if the log has no such block.
std::optional<Digest> id_in(const BlockLog& blocks, std::uint32_t block) try {
    if (block > blocks.last() || block + 1 < blocks.first()) return std::nullopt;
    return block < blocks.first() ? blocks.header_of(block + 1).previous : blocks.header_of(block).id();
} catch (const InputError&) {
    // The replay reports a gap or damage, if it needs that block.
    return std::nullopt;
}

}  // namespace

LogSeries::LogSeries(fs::path folder, Log log) : folder_{std::move(folder)}, log_{log} {
    parts = {LogPart::inspect(head_path())};
    for (const fs::path& place : {folder_, folder_ / retained_folder}) {
        if (!exists(place)) continue;
        // A name may be stale after a kill, so the range is taken from the content.
        for (const fs::path& file : fs::directory_iterator{place})
            if (file.extension() == ".log" && file.filename().string().starts_with(concat(name_of(log), "-")))
                parts.push_back(LogPart::inspect(file));
    }
    std::erase_if(parts, [](const LogPart& part) { return part.count == 0; });
    std::ranges::sort(parts, {}, [](const LogPart& part) { return std::pair{part.first, ~part.count}; });
}

fs::path LogSeries::head_path() const { return folder_ / concat(name_of(log_), ".log"); }

fs::path LogSeries::retained_path(BlockRange range) const {
    return folder_ / retained_folder / concat(name_of(log_), "-", range.start + 1, "-", range.end, ".log");
}

std::uint32_t LogSeries::reach(std::uint32_t block) const {
    for (const LogPart& part : parts)
        if (part.first - 1 <= block) block = std::max(block, part.last());
    return block;
}

const LogPart* LogSeries::part_with(std::uint32_t block) const {
    const auto after = std::ranges::upper_bound(parts, block, {}, &LogPart::first);
    // Two files overlap only while one is being copied to the end of the other.
    for (auto part = after; part != parts.begin() && after - part < 2;)
        if ((--part)->last() >= block) return &*part;
    return nullptr;
}

std::optional<std::uint32_t> LogSeries::check_chain(const BlockLog& blocks) {
    if (parts.empty()) return std::nullopt;
    const SeriesReader reader{*this};
    const std::uint32_t end = std::ranges::max(parts, {}, &LogPart::last).last();
    std::optional<std::uint32_t> fork;
    for (const LogPart& part : parts) {
        // Back from the end of the file to a block that both have.
        const std::uint32_t latest = std::min(part.last(), blocks.last());
        if (latest < part.first) continue;
        std::optional<SeriesReader::Found> other;
        std::optional<Digest> ours;
        std::uint32_t block = latest;
        for (; latest - block < longest_fork && part_with(block) != nullptr && (ours = id_in(blocks, block)); --block) {
            const std::optional<SeriesReader::Found> found = reader.find(block);
            if (found && found->entry.id == *ours) break;
            if (found) other = found;
            ours.reset();
        }
        if (!other) continue;
        const std::uint32_t differing = other->entry.block();
        if (!ours) {
            throw InputError{concat(other->file->part().path.string(),
                                    ": it is from another chain than the block log: the id of block ", differing,
                                    " is ", to_hex(other->entry.id), " here but ",
                                    to_hex(id_in(blocks, differing).value_or(Digest{})), " there")};
        }
        // Anywhere else, an id that differs is damage, which the replay of that block mends.
        if (latest == std::min(end, blocks.last()) && end - block <= longest_fork) fork = block + 1;
    }
    if (fork) end_with(*fork - 1);
    return fork;
}

void LogSeries::check_no_gap(std::vector<BlockRange> added) const {
    std::erase_if(added, [](BlockRange range) { return range.empty(); });
    std::ranges::transform(parts, std::back_inserter(added), &LogPart::range);
    std::ranges::sort(added, {}, &BlockRange::start);
    for (std::uint32_t last = added.empty() ? 0 : added.front().end; const BlockRange range : added) {
        if (range.start > last)
            reject(concat("there would be a gap after block ", last, ", since neither the logs nor this replay have ",
                          last + 1 == range.start ? "block " : concat("blocks ", last + 1, " to "), range.start));
        last = std::max(last, range.end);
    }
}

void LogSeries::reject(std::string_view cause) const { throw InputError{concat(head_path().string(), ": ", cause)}; }

void LogSeries::end_with(std::uint32_t block) {
    for (; !parts.empty() && parts.back().first > block; parts.pop_back()) forgotten_.push_back(parts.back());
    for (LogPart& part : parts)
        if (part.last() > block) part.end_with(block);
}

void LogSeries::tidy() {
    for (const LogPart& part : std::exchange(forgotten_, {})) part.remove();
    for (LogPart& part : parts) {
        // An index cannot say that an entry is lost, so such a file stays as it is until it is written again.
        if (part.is_tidy() || std::ranges::count(part.unindexed, LogPart::lost) != 0) continue;
        PartWriter writer{part};
        writer.sync();
        part = writer.part();
        if (part.path.parent_path().filename() == retained_folder) part.rename(retained_path(part.range()));
    }
}

std::optional<SeriesReader::Found> SeriesReader::find(std::uint32_t block) const try {
    const LogPart* const part = series.part_with(block);
    if (part == nullptr) return std::nullopt;
    std::unique_lock lock{mutex_};
    if (!open_ || open_->part().path != part->path) open_ = std::make_shared<PartReader>(*part);
    std::shared_ptr<const PartReader> file = open_;
    lock.unlock();
    const std::optional<Entry> entry = file->find(block);
    return entry ? std::optional{Found{std::move(file), *entry}} : std::nullopt;
} catch (const InputError&) {
    // Another replay may have moved the file since it was listed.
    return std::nullopt;
}

void sync_names(const fs::path& folder) {
    if (exists(folder / retained_folder)) sync_folder(folder / retained_folder);
    sync_folder(folder);
}

}  // namespace oribi::history
