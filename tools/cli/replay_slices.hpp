#pragma once

#include "tools/replay/replay.hpp"

namespace oribi::cli {

/// `oribi replay --manifest`.
struct ManifestOptions {
    std::filesystem::path file;
    std::optional<unsigned> jobs;
    std::optional<std::size_t> slice;  ///< The only one to run.
    std::filesystem::path results;
    bool list = false;
    bool gather = false;
};

/// Replays, lists or gathers the slices, prints the verdict and returns the exit status. `common` applies to each.
int run_manifest(const Engine& engine, const ManifestOptions& options, replay::ReplayOptions common, bool json);

}  // namespace oribi::cli
