#include "tools/cli/chain_options.hpp"

#include "tools/abi/builtin_types.hpp"
#include "tools/chain/types.hpp"

#include <cmath>
#include <csignal>

namespace oribi::cli {
namespace {

/// An empty value has a meaning of its own, as it has for nodeos.
Setter folder_into(std::optional<std::filesystem::path>& folder) {
    return [&folder](const std::string& text) { folder = text; };
}

antelope::Time parse_block_time(const std::string& text) {
    // The type also takes a count of slots, which would be mistaken for one of seconds.
    const std::optional<antelope::Blob> slot = abi::encode_builtin("block_timestamp_type", text);
    if (text.find('T') == std::string::npos || !slot)
        throw std::invalid_argument{"a time in UTC such as 2030-01-31T23:59:59, in half seconds from 2000 to 2067"};
    return chain::time_of(antelope::from_bytes<chain::BlockSlot>(*slot));
}

chain::Tariff parse_tariff(const std::string& text) {
    double factor = -1;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), factor);
    if (error != std::errc{} || end != text.data() + text.size() ||
        !(factor == 0 || (factor >= 0.001 && factor <= 1000)))
        throw std::invalid_argument{"0, or a factor from 0.001 to 1000 such as 1.5"};
    return {static_cast<std::uint32_t>(std::lround(factor * chain::Tariff::whole))};
}

}  // namespace

void add_log_folder_options(Command& command, chain::LogFolders& folders) {
    command.option("--blocks-retained-dir", "DIR", folder_into(folders.retained),
                   "Where a node keeps the files that it split off its log");
    command.option("--blocks-archive-dir", "DIR", folder_into(folders.archive),
                   "Where a node moves the oldest of those");
}

void add_history_options(Command& command, history::HistoryOptions& history) {
    const auto chosen = [&](history::Log log) -> bool& { return history.chosen.at(static_cast<std::size_t>(log)); };
    command.option("--state-history-dir", "DIR", into(history.folder), "Write nodeos's state-history logs there");
    command.flag("--trace-history", chosen(history::Log::traces), "Write this log (default: all three)");
    command.flag("--chain-state-history", chosen(history::Log::deltas), "Write this log");
    command.flag("--finality-data-history", chosen(history::Log::finality), "Write this log");
    command.flag("--trace-history-debug-mode", history.debug_mode, "Keep each action's console in the traces");
    command.option("--state-history-stride", "N", into(history.stride), "Split the logs at each multiple of block N");
    command.option("--state-history-compression", "LEVEL", into(history.compression),
                   "From 0 for none to 9 for the smallest (default: 1)");
}

void check_history_options(const history::HistoryOptions& history) {
    if (history.stride == 0U) throw std::invalid_argument{"--state-history-stride must be at least 1"};
    if (history.compression > history::HistoryOptions::max_compression)
        throw std::invalid_argument{"--state-history-compression must be from 0 to 9"};
}

void add_stream_options(Command& command, std::optional<std::string>& address, history::EntryFilter& filter) {
    const auto add_wanted = [&filter](const std::string& text) {
        const std::optional<history::EntryFilter::Wanted> wanted = history::EntryFilter::parse(text);
        if (!wanted) throw std::invalid_argument{"CONTRACT or CONTRACT:TABLE"};
        filter.wanted.push_back(*wanted);
    };
    command.option("--state-history-endpoint", "HOST:PORT", into(address), "Stream the state history there");
    command.option("--state-history-filter", "CONTRACT[:TABLE]", add_wanted,
                   "Stream only this contract or table; may be repeated", Command::Count::any);
}

void add_http_options(Command& command, net::HttpOptions& http) {
    command.option("--http-server-address", "HOST:PORT", into(http.address),
                   "Where to listen (default: 127.0.0.1:8888); port 0 takes a free one");
    command.option("--http-alias", "HOST", into(http.aliases), "Another name that clients reach this server by",
                   Command::Count::any);
    command.option("--access-control-allow-origin", "ORIGIN", into(http.origins),
                   "Let web pages of this origin call, or of any with *", Command::Count::any);
}

void add_producer_options(Command& command, devnode::ChainOptions& chain, const std::string& time_help) {
    command.option(
        "--time", "T", [&chain](const std::string& text) { chain.time = parse_block_time(text); },
        time_help + " in UTC, such as 2030-01-31T23:59:59");
    command.option(
        "--cpu-scale", "FACTOR", [&chain](const std::string& text) { chain.tariff = parse_tariff(text); },
        "Multiply the CPU that fuel is billed as; 0 bills the least (default: 1)");
}

void report_file_size_limits() {
    if (std::signal(SIGXFSZ, SIG_IGN) == SIG_ERR) throw std::system_error{errno, std::generic_category()};
}

}  // namespace oribi::cli
