#pragma once

#include <oribi/antelope/digest.hpp>

#include <filesystem>

namespace oribi::cli {

/// A range of blocks to replay and check by itself.
struct Slice {
    std::uint32_t start = 0;  ///< The block of the snapshot.
    std::uint32_t end = 0;
    std::filesystem::path snapshot;  ///< Empty to start from genesis.
    std::optional<antelope::Digest> expected_hash;

    /// Such as `110-810`.
    [[nodiscard]] std::string range() const { return std::to_string(start) + '-' + std::to_string(end); }
};

/// Reads the JSON of eosnetworkfoundation/replay-test. Throws `std::runtime_error` with the file, slice and field.
[[nodiscard]] std::vector<Slice> read_manifest(const std::filesystem::path& file);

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
