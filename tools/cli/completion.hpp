#pragma once

#include "tools/cli/command_line.hpp"

// Scripts that complete the commands, their options and the values that have a choice. Any other word is a file.
namespace oribi::cli {

[[nodiscard]] std::string bash_completion(const Usage& program);
[[nodiscard]] std::string zsh_completion(const Usage& program);
[[nodiscard]] std::string fish_completion(const Usage& program);

}  // namespace oribi::cli
