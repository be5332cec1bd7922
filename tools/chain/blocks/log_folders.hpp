#pragma once

#include <filesystem>
#include <optional>

namespace oribi::chain {

/// Where a node puts the files that it splits off its block log: nodeos's `--blocks-retained-dir` and
/// `--blocks-archive-dir`. A relative path starts at the folder of `blocks.log`.
struct LogFolders {
    /// An empty path is the folder of `blocks.log`. Without a value, `retained` is searched if it exists.
    std::optional<std::filesystem::path> retained;
    /// An empty path means that there is no archive. Without a value, `archive` is searched if it exists.
    std::optional<std::filesystem::path> archive;
};

}  // namespace oribi::chain
