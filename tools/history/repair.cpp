#include "tools/history/repair.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace oribi::history {
namespace {

using namespace chain;
namespace fs = std::filesystem;

std::string describe(const std::vector<BlockRange>& ranges) {
    constexpr std::size_t most_shown = 8;
    if (ranges.empty()) return {};
    std::uint64_t count = 0;
    std::string text;
    for (std::size_t i = 0; const BlockRange range : ranges) {
        count += range.end - range.start;
        if (i++ >= most_shown) continue;
        text += concat(i == 1 ? "" : ", ", range.start + 1);
        if (range.end != range.start + 1) text += concat(" to ", range.end);
    }
    if (ranges.size() > most_shown) text += concat(" and others, ", count, " in all");
    return (count == 1 ? "block " : "blocks ") + text;
}

/// The node may run as another user than this process, and must still be able to write.
void copy_owner(const fs::path& from, const fs::path& to) {
    struct stat status{};
    if (::stat(from.c_str(), &status) != 0 ||
        (::chown(to.c_str(), status.st_uid, status.st_gid) != 0 && errno != EPERM))
        throw std::system_error{errno, std::generic_category(), from.string()};
    fs::permissions(to, fs::status(from).permissions());
}

}  // namespace

Repair::Repair(LogSeries published_log, LogSeries pending_log)
    : published{std::move(published_log)}, pending{std::move(pending_log)} {
    const SeriesReader theirs{published};
    for (const LogPart& part : pending.parts) {
        const auto file = std::make_shared<const PartReader>(part);
        for (const LogPart& other : published.parts) {
            for (std::uint32_t block = std::max(part.first, other.first) - 1;
                 block++ < std::min(part.last(), other.last());)
                note(block, compare(pending.log(), theirs.find(block), {file, file->get(block)}));
        }
    }
}

void Repair::note(std::uint32_t block, Finding finding) {
    if (finding == Finding::same || (!faults_.empty() && faults_.back().blocks.end >= block)) return;
    if (faults_.empty() || faults_.back().finding != finding || faults_.back().blocks.end + 1 != block)
        faults_.push_back({{block - 1}, finding});
    faults_.back().blocks.end = block;
}

std::string Repair::blocks_with(Finding finding) const {
    std::vector<BlockRange> ranges;
    for (const Fault& fault : faults_)
        if (fault.finding == finding) ranges.push_back(fault.blocks);
    return describe(ranges);
}

std::string Repair::missing_blocks() const {
    std::vector<BlockRange> ranges;
    for (const LogPart& part : pending.parts) {
        if (published.parts.empty() || published.parts.back().first < part.first || published.holds(part.range()))
            continue;
        if (ranges.empty() || ranges.back().end + 1 != part.first) ranges.push_back(part.range());
        ranges.back().end = part.last();
    }
    return describe(ranges);
}

bool Repair::needs_earlier_blocks() const {
    return std::ranges::any_of(faults_, [&](const Fault& fault) {
        return fault.finding == Finding::whole_state && published.part_with(fault.blocks.start) == nullptr &&
               pending.part_with(fault.blocks.start) == nullptr;
    });
}

void Repair::apply() {
    const SeriesReader ours{pending};
    for (LogPart& part : published.parts) {
        const auto is_in_part = [&](const Fault& fault) {
            return fault.blocks.start < part.last() && fault.blocks.end >= part.first;
        };
        if (std::ranges::any_of(faults_, is_in_part)) rewrite(part, ours);
    }
}

void Repair::rewrite(LogPart& part, const SeriesReader& ours) const {
    const PartReader old{part};
    // No log has a name that starts like this, so nothing reads the copy before it is whole.
    const LogPart draft{part.path.parent_path() / concat("rewritten-", name_of(pending.log()), ".log")};
    try {
        PartWriter writer{draft};
        auto fault = faults_.begin();
        std::optional<Entry> entry;
        for (std::uint32_t block = part.first - 1; block++ < part.last();) {
            const std::optional<Entry> indexed = old.find(block);
            entry = indexed || !entry ? indexed : old.after(*entry);
            while (fault != faults_.end() && fault->blocks.end < block) ++fault;
            if (fault != faults_.end() && fault->blocks.contains(block)) {
                const SeriesReader::Found found = ours.find(block).value();
                writer.copy(*found.file, found.entry);
            } else {
                writer.copy(old, entry ? *entry : old.get(block));
            }
        }
        writer.sync();
        for (const fs::path& file : {draft.path, draft.index_path()}) copy_owner(part.path, file);
        LogPart whole = writer.part();
        whole.rename(part.path);
        part = std::move(whole);
    } catch (...) {
        draft.remove();
        throw;
    }
}

}  // namespace oribi::history
