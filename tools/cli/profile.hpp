#pragma once

#include <oribi/profiler.hpp>
#include "tools/cli/command_line.hpp"

namespace oribi::cli {

void add_profile_option(Command& command, bool& wanted);

/// `--profile`: if wanted, profiles the modules that an engine loads from now on. It reports on standard error when it
/// is destroyed, so a command that fails has a profile too.
class ProfileReport {
public:
    ProfileReport(const Engine& engine, bool wanted);
    ProfileReport(const ProfileReport&) = delete;
    ProfileReport& operator=(const ProfileReport&) = delete;
    ~ProfileReport();

private:
    std::optional<Profiler> profiler_;
};

}  // namespace oribi::cli
