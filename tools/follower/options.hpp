#pragma once

#include "tools/chain/blocks/log_folders.hpp"
#include "tools/chain/state/network.hpp"
#include "tools/history/entry_filter.hpp"
#include "tools/history/options.hpp"
#include "tools/net/http_server.hpp"

#include <oribi/engine.hpp>

namespace oribi::follower {

enum class ReadMode : std::uint8_t { head, irreversible };
enum class ValidationMode : std::uint8_t { full, light };

struct FollowOptions {
    std::filesystem::path folder;
    std::filesystem::path blocks_folder = "blocks";  ///< A relative path starts at `folder`, as does that of `history`.
    chain::LogFolders log_folders;
    std::filesystem::path genesis;
    std::filesystem::path snapshot;
    std::filesystem::path state_folder;
    chain::Network network = chain::Network::antelope;
    /// By default five minutes, or ten times what writing one takes.
    std::optional<std::chrono::nanoseconds> checkpoint_interval;

    std::vector<std::string> peers;  ///< `HOST:PORT`, and then `:blk` or `:trx` for a peer that is only for those.
    /// The times that a peer is given are multiples of this.
    std::chrono::nanoseconds patience = std::chrono::seconds{5};
    ReadMode read_mode = ReadMode::head;
    ValidationMode validation = ValidationMode::full;
    std::optional<std::uint32_t> last_block;
    bool hash_on_start = false;
    bool hash_on_stop = false;

    net::HttpOptions http;
    history::HistoryOptions history;
    std::optional<std::string> history_address;
    history::EntryFilter history_filter;
    LogSink log = [](LogLevel /*level*/, std::string_view /*text*/) {};

    [[nodiscard]] bool keeps_history() const { return history_address || history.chosen != decltype(history.chosen){}; }
};

}  // namespace oribi::follower
