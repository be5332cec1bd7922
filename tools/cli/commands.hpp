#pragma once

#include "tools/chain/state/network.hpp"
#include "tools/cli/command_line.hpp"

#include <oribi/engine.hpp>

namespace oribi::cli {

void add_replay_command(CommandLine& command_line);
void add_follow_command(CommandLine& command_line);
void add_diff_command(CommandLine& command_line);
void add_run_command(CommandLine& command_line);
void add_wast_command(CommandLine& command_line);
void add_push_command(CommandLine& command_line);
void add_table_command(CommandLine& command_line);
void add_serve_command(CommandLine& command_line);
void add_compile_command(CommandLine& command_line);
void add_validate_command(CommandLine& command_line);
void add_info_command(CommandLine& command_line);
void add_manual_command(CommandLine& command_line);

// What several commands share.

/// Waits for native code, keeps it in the user's cache, and logs to standard error.
[[nodiscard]] EngineOptions default_engine_options();
[[nodiscard]] inline EngineOptions metered(EngineOptions options, bool wanted = true) {
    options.metered = wanted;
    return options;
}

void add_engine_option(Command& command, EngineOptions& options);
void add_chain_option(Command& command, chain::Network& network);

/// `FILE` and `--rules`.
struct ModuleFile {
    std::filesystem::path path;
    Rules rules = Rules::wasm3;
};

void add_module_options(Command& command, ModuleFile& module);

}  // namespace oribi::cli
