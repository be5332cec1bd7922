#pragma once

// The options that the commands which run a chain share. Those that nodeos has keep its names.

#include "tools/chain/blocks/log_folders.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/devnode/options.hpp"
#include "tools/history/entry_filter.hpp"
#include "tools/history/options.hpp"
#include "tools/net/http_server.hpp"

namespace oribi::cli {

void add_log_folder_options(Command& command, chain::LogFolders& folders);
void add_history_options(Command& command, history::HistoryOptions& history);
/// Throws `std::invalid_argument`.
void check_history_options(const history::HistoryOptions& history);
void add_stream_options(Command& command, std::optional<std::string>& address, history::EntryFilter& filter);
void add_http_options(Command& command, net::HttpOptions& http);
/// `--time`, with this help, and `--cpu-scale`.
void add_producer_options(Command& command, devnode::ChainOptions& chain, const std::string& time_help);

/// Makes a limit on the size of files an error that names the file, as a full disk is.
void report_file_size_limits();

}  // namespace oribi::cli
