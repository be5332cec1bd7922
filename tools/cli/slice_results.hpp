#pragma once

#include "tools/replay/manifest.hpp"

namespace oribi::cli {

using replay::Slice;

/// What became of a slice, as it is kept in a folder of results.
struct SliceResult {
    std::optional<antelope::Digest> hash;  ///< Nothing if the replay failed.
    std::string error;
    bool diverged = false;  ///< The error is in the blocks, and not in the input or the machine.
};

void write_result(const std::filesystem::path& folder, const Slice& slice, const SliceResult& result);
/// A result that is missing or unreadable comes back as an error.
[[nodiscard]] SliceResult read_result(const std::filesystem::path& folder, const Slice& slice);

}  // namespace oribi::cli
