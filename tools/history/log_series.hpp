#pragma once

#include "tools/chain/blocks/block_log.hpp"
#include "tools/history/log_part.hpp"

#include <mutex>

namespace oribi::history {

inline constexpr std::string_view retained_folder = "retained";

/// The files of one log in a folder, under a node's names: the finished ones as `retained/NAME-FIRST-LAST.log`, and the
/// one that grows as `NAME.log`. Its methods throw `InputError` and `std::system_error`.
class LogSeries {
public:
    /// Looks at the files, and changes nothing.
    LogSeries(std::filesystem::path folder, Log log);

    [[nodiscard]] Log log() const noexcept { return log_; }
    [[nodiscard]] std::filesystem::path head_path() const;
    [[nodiscard]] std::filesystem::path retained_path(BlockRange range) const;

    /// The last block that follows `block` without a gap. It is `block` itself if the next is not here.
    [[nodiscard]] std::uint32_t reach(std::uint32_t block) const;
    [[nodiscard]] bool holds(BlockRange range) const { return reach(range.start) >= range.end; }
    /// Null if no file has that block.
    [[nodiscard]] const LogPart* part_with(std::uint32_t block) const;

    /// Refuses files of another chain than the block log's. A node also writes entries for blocks that may yet lose to
    /// a fork. If the log ends in such, this forgets them, and returns the first of their blocks.
    std::optional<std::uint32_t> check_chain(const chain::BlockLog& blocks);
    /// Refuses a gap that the files would have even with these blocks.
    void check_no_gap(std::vector<BlockRange> added) const;
    [[noreturn]] void reject(std::string_view cause) const;

    /// Forgets the entries after a block.
    void end_with(std::uint32_t block);
    /// Removes or cuts off what was forgotten or torn, and completes the indexes.
    void tidy();

    std::vector<LogPart> parts;  ///< Those that have entries, the head too, by their first blocks.

private:
    std::filesystem::path folder_;
    Log log_;
    std::vector<LogPart> forgotten_;
};

/// Finds the entries of a series, and keeps one file open for that. Any thread may use it.
class SeriesReader {
public:
    struct Found {
        std::shared_ptr<const PartReader> file;
        Entry entry;
    };

    explicit SeriesReader(LogSeries files) : series{std::move(files)} {}

    /// Nothing if there is no such entry, or its framing is damaged.
    [[nodiscard]] std::optional<Found> find(std::uint32_t block) const;

    const LogSeries series;

private:
    mutable std::mutex mutex_;
    mutable std::shared_ptr<const PartReader> open_;
};

/// Waits until the names of the files in a folder of logs are on the disk.
void sync_names(const std::filesystem::path& folder);

}  // namespace oribi::history
