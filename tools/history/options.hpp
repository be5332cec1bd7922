#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace oribi::history {

enum class Log : std::uint8_t { traces, deltas, finality };

inline constexpr std::array<std::string_view, 3> log_names{"trace_history", "chain_state_history",
                                                           "finality_data_history"};

[[nodiscard]] constexpr std::string_view name_of(Log log) { return log_names.at(static_cast<std::size_t>(log)); }

/// The blocks after `start`, up to `end`.
struct BlockRange {
    std::uint32_t start = 0;
    std::uint32_t end = 0;

    [[nodiscard]] bool empty() const noexcept { return end <= start; }
    [[nodiscard]] bool contains(std::uint32_t block) const noexcept { return block > start && block <= end; }
};

/// Which state-history logs to write, and how.
struct HistoryOptions {
    static constexpr unsigned max_compression = 9;

    std::filesystem::path folder;                 ///< Empty for none.
    std::array<bool, log_names.size()> chosen{};  ///< By `Log`. With none chosen, all are.
    std::optional<std::uint32_t> stride;          ///< A file ends with each block that is a multiple of this.
    unsigned compression = 1;
    bool debug_mode = false;  ///< The traces have each action's console.

    friend bool operator==(const HistoryOptions&, const HistoryOptions&) = default;

    [[nodiscard]] std::vector<Log> logs() const {
        std::vector<Log> list;
        for (std::size_t i = 0; i < chosen.size(); ++i)
            if (chosen[i] || chosen == decltype(chosen){}) list.push_back(static_cast<Log>(i));
        return list;
    }

    [[nodiscard]] bool ends_file(std::uint32_t block) const noexcept { return stride && block % *stride == 0; }
};

}  // namespace oribi::history
