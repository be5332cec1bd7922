#pragma once

#include "support/json.hpp"
#include "tools/history/log_series.hpp"

namespace oribi::history {

/// The entries that a replay has for the logs, and that are not in them yet. They wait in a folder of their own within
/// that of the logs, which no node looks into, until the replay has passed. The folder says what they came from.
/// Its methods throw `InputError` and `std::system_error`.
class PendingHistory {
public:
    /// `origin` is any text that is equal exactly for replays that start from one state.
    PendingHistory(HistoryOptions options, std::string_view name, std::string origin)
        : options_{std::move(options)}, folder_{options_.folder / name}, origin_{std::move(origin)} {}

    [[nodiscard]] const HistoryOptions& options() const noexcept { return options_; }
    [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }
    [[nodiscard]] const std::string& origin() const noexcept { return origin_; }

    /// Stands for the entries of these blocks, wherever each is by now.
    [[nodiscard]] Json mark(BlockRange range) const;
    /// Whether the entries are still those that were marked, in each log that is written now.
    [[nodiscard]] bool has(const Json& marked, BlockRange range) const;
    /// Whether every block has its entries. It is all that can be said for a checkpoint that has no record.
    [[nodiscard]] bool reaches(BlockRange range, bool savanna) const;

    /// Makes the folder this replay's own, with only the entries up to a block. Without one, it keeps none.
    void begin(std::optional<std::uint32_t> kept) const;
    /// Notes that the replay has come to its end, with what whoever publishes the entries must know.
    void complete(const Json& note) const;
    /// Null until then.
    [[nodiscard]] Json note() const;
    /// Marks the folder as nobody's, so that no later run trusts what a kill leaves in it.
    void disown() const;
    void discard() const;

private:
    /// False if another replay has taken the folder.
    [[nodiscard]] bool is_ours() const;

    HistoryOptions options_;
    std::filesystem::path folder_;
    std::string origin_;
};

}  // namespace oribi::history
