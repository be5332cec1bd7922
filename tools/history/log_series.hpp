#pragma once

#include "tools/chain/blocks/block_log.hpp"
#include "tools/history/log_part.hpp"
#include "tools/history/options.hpp"

namespace oribi::history {

/// The files of one log in a folder, under a node's names: the finished ones as `retained/NAME-FIRST-LAST.log`, and the
/// one that grows as `NAME.log`. Its methods throw `InputError` and `std::system_error`.
class LogSeries {
public:
    /// Looks at the files, and changes nothing.
    LogSeries(std::filesystem::path folder, Log log);

    [[nodiscard]] std::filesystem::path head_path() const;
    [[nodiscard]] std::filesystem::path retained_path(const LogPart& part) const;

    /// The last block that follows `block` without a gap. It is `block` itself if the next is not here.
    [[nodiscard]] std::uint32_t reach(std::uint32_t block) const;

    /// Refuses files whose blocks are not those of the block log.
    void check_chain(const BlockLog& blocks) const;
    /// Refuses a gap between the first file and `block`.
    void check_reaches(std::uint32_t block) const;
    [[noreturn]] void reject(std::string_view cause) const;

    LogPart head;
    std::vector<LogPart> parts;  ///< Those that have entries, the head too, by their first blocks.

private:
    std::filesystem::path folder_;
    std::string name_;
};

/// Removes `retained/` from a folder of logs, unless it holds files.
void remove_empty_retained(const std::filesystem::path& folder);

/// Waits until the names of the files in a folder of logs are on the disk.
void sync_names(const std::filesystem::path& folder);

}  // namespace oribi::history
