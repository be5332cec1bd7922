#include "tools/history/log_series.hpp"

#include "support/folder_lock.hpp"

namespace oribi::history {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view retained = "retained";

/// Nothing if the log has no such block.
std::optional<Digest> id_in(const BlockLog& blocks, std::uint32_t block) try {
    if (block > blocks.last() || block + 1 < blocks.first()) return std::nullopt;
    return block < blocks.first() ? blocks.header_of(block + 1).previous : blocks.header_of(block).id();
} catch (const InputError&) {
    // The replay reports a gap or damage, if it needs that block.
    return std::nullopt;
}

}  // namespace

LogSeries::LogSeries(fs::path folder, Log log)
    : folder_{std::move(folder)}, name_{log_names.at(static_cast<std::size_t>(log))} {
    head = LogPart::inspect(head_path());
    parts = {head};
    for (const fs::path& place : {folder_, folder_ / retained}) {
        if (!exists(place)) continue;
        // A name may be stale after a kill, so the range is taken from the content.
        for (const fs::path& file : fs::directory_iterator{place})
            if (file.extension() == ".log" && file.filename().string().starts_with(name_ + '-'))
                parts.push_back(LogPart::inspect(file));
    }
    std::erase_if(parts, [](const LogPart& part) { return part.count == 0; });
    std::ranges::sort(parts, {}, [](const LogPart& part) { return std::pair{part.first, ~part.count}; });
}

fs::path LogSeries::head_path() const { return folder_ / (name_ + ".log"); }

fs::path LogSeries::retained_path(const LogPart& part) const {
    return folder_ / retained / concat(name_, "-", part.first, "-", part.last(), ".log");
}

std::uint32_t LogSeries::reach(std::uint32_t block) const {
    for (const LogPart& part : parts)
        if (part.first <= block + 1) block = std::max(block, part.last());
    return block;
}

void LogSeries::check_chain(const BlockLog& blocks) const {
    for (const LogPart& part : parts) {
        const std::uint32_t block = std::min(part.last(), blocks.last());
        const std::optional<Digest> id = block >= part.first ? id_in(blocks, block) : std::nullopt;
        if (id && *id != part.id_of(block)) {
            throw InputError{concat(part.path.string(),
                                    ": it is from another chain than the block log: the id of block ", block, " is ",
                                    to_hex(part.id_of(block)), " here but ", to_hex(*id), " there")};
        }
    }
}

void LogSeries::check_reaches(std::uint32_t block) const {
    if (parts.empty()) return;
    if (const std::uint32_t last = reach(parts.front().last()); last < block)
        reject(concat("there would be a gap after block ", last, ", since it lacks block ", last + 1));
}

void LogSeries::reject(std::string_view cause) const { throw InputError{concat(head_path().string(), ": ", cause)}; }

void remove_empty_retained(const fs::path& folder) {
    std::error_code in_use;
    fs::remove(folder / retained, in_use);
}

void sync_names(const fs::path& folder) {
    if (exists(folder / retained)) sync_folder(folder / retained);
    sync_folder(folder);
}

}  // namespace oribi::history
