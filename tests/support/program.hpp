#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace oribi::test {

struct ProgramResult {
    int status = 0;  ///< The exit status, or minus the signal that ended it.
    std::string out;
    std::string err;
};

std::ostream& operator<<(std::ostream& stream, const ProgramResult& result);

/// Runs a command with no input and a home directory of its own, and waits. `settings` such as `NAME=value` are added
/// to its environment.
[[nodiscard]] ProgramResult run_program(std::vector<std::string> command, std::vector<std::string> settings = {});

[[nodiscard]] std::string oribi_path();

/// The same for the `oribi` of this build.
[[nodiscard]] ProgramResult run_oribi(std::vector<std::string> arguments, std::vector<std::string> settings = {});

}  // namespace oribi::test
