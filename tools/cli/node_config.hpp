#pragma once

#include "tools/cli/command_line.hpp"

namespace oribi::cli {

/// Gives a command the settings of a nodeos `config.ini`, and logs the names of those that it has no use for. Throws
/// `InputError`.
void apply_node_config(const Command& command, const std::filesystem::path& file);

}  // namespace oribi::cli
